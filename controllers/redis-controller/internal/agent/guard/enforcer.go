package guard

import (
	"cmp"
	"context"
	"fmt"
	"log"
	"sync/atomic"
	"time"

	"github.com/flotilla/flotilla/controllers/redis-controller/internal/agent/fence"
	"github.com/flotilla/flotilla/controllers/redis-controller/internal/conn"
	"github.com/flotilla/flotilla/controllers/redis-controller/internal/server"
)

// checkInterval is how often the server is checked against the decision, and how often a fenced
// master disconnects its clients: few of them look for another master after a NOREPLICAS error.
const checkInterval = time.Second

// enforcer makes the server refuse or accept writes. It has a connection of its own, with nothing waiting
// on it, so that a stopped server reads the command to refuse together with the first writes.
type enforcer struct {
	address string
	config  *atomic.Pointer[Config]
	client  *server.Client

	// fenced is what the server was last set to, and checked is when.
	fenced  bool
	checked time.Time
}

// run enforces what decide returns, until ctx ends. sampled signals each answer of the server.
func (e *enforcer) run(ctx context.Context, sampled <-chan struct{}, decide func() bool) {
	defer e.disconnect()

	lastError := ""
	for {
		answering := false
		select {
		case <-ctx.Done():
			return
		case <-sampled:
			answering = true
		case <-time.After(fence.Poll):
			// The server is silent, which is when the fence has to be ready for its return.
		}

		err := e.enforce(ctx, decide(), answering)
		if err != nil && err.Error() != lastError && ctx.Err() == nil {
			lastError = err.Error()
			log.Print(err)
		}
	}
}

// enforce makes the server follow the decision. answering is true when the server has just answered.
func (e *enforcer) enforce(ctx context.Context, fenced, answering bool) error {
	checkDue := answering && time.Since(e.checked) >= checkInterval
	if fenced == e.fenced && !checkDue {
		return nil
	}

	if e.client == nil {
		client, err := dialLocal(ctx, e.config.Load().Settings, e.address)
		if err != nil {
			return fmt.Errorf("connecting the fence: %w", err)
		}
		e.client = client
	}

	var err error
	if fenced {
		err = e.fence(ctx)
	} else {
		err = e.client.Unfence(ctx, cmp.Or(e.config.Load().MinReplicas, "0"))
	}
	if err != nil {
		if !conn.IsBusy(err) {
			e.disconnect()
		}
		return fmt.Errorf("setting the fence: %w", err)
	}

	e.fenced = fenced
	e.checked = time.Now()
	return nil
}

// fence repeats the command while a script runs. It does not pause between attempts: the server's own
// replies pace it, and the command has to be waiting when the script ends.
func (e *enforcer) fence(ctx context.Context) error {
	for {
		err := e.client.Fence(ctx, e.config.Load().Settings)
		if !conn.IsBusy(err) {
			return err
		}
	}
}

func (e *enforcer) disconnect() {
	if e.client != nil {
		_ = e.client.Close()
		e.client = nil
	}
}
