package guard

import (
	"cmp"
	"context"
	"fmt"
	"time"

	"github.com/flotilla/flotilla/controllers/redis-controller/internal/server"
)

// checkInterval is how often the server is checked against the decision, and how often a fenced
// master disconnects its clients: few of them look for another master after a NOREPLICAS error.
const checkInterval = time.Second

// gate makes the server refuse or take writes. It has a connection of its own, with nothing waiting
// on it, so that a stopped server reads the order to refuse together with the first writes.
type gate struct {
	guard *Guard
	conn  *server.Conn
	// closed is what the server was last set to, and checked is when.
	closed  bool
	checked time.Time
}

// set makes the server follow the decision. answering is true when it has just been heard from.
func (g *gate) set(ctx context.Context, closed, answering bool) error {
	checkDue := answering && time.Since(g.checked) >= checkInterval
	if closed == g.closed && !checkDue {
		return nil
	}
	if g.conn == nil {
		conn, err := g.guard.dialLocal(ctx)
		if err != nil {
			return fmt.Errorf("connecting the fence: %w", err)
		}
		g.conn = conn
	}

	var err error
	if closed {
		err = g.close(ctx)
	} else {
		err = g.conn.Unfence(ctx, cmp.Or(g.guard.config.Load().MinReplicas, "0"))
	}
	if err != nil {
		if !server.IsBusy(err) {
			g.disconnect()
		}
		return fmt.Errorf("setting the fence: %w", err)
	}
	g.closed = closed
	g.checked = time.Now()
	return nil
}

// close insists while a script runs. It does not pause between tries: the server's own answers pace
// it, and an order has to be waiting when the script ends.
func (g *gate) close(ctx context.Context) error {
	for {
		err := g.conn.Fence(ctx)
		if !server.IsBusy(err) {
			return err
		}
	}
}

func (g *gate) disconnect() {
	if g.conn != nil {
		_ = g.conn.Close()
		g.conn = nil
	}
}
