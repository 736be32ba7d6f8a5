package archive

import (
	"context"
	"time"

	"github.com/flotilla/flotilla/controllers/redis-controller/internal/server"
	"github.com/flotilla/flotilla/controllers/redis-controller/internal/transfer"
)

// The stream has no times in it, and reaches the archiver with a replica's delay. So the archiver keeps asking the
// master how far it is. It does that at each full second, because a restore is to one of those.

// burstLength is for how long before each full second a busy master is asked without a pause.
const burstLength = 2 * time.Millisecond

// checkpoint says that the master was at an offset at some moment between two times.
type checkpoint struct {
	offset   int64
	asked    time.Time
	answered time.Time
}

// readClock gives the spool checkpoints from the master at an address, until ctx ends.
func (a *Archiver) readClock(ctx context.Context, address, id string) {
	for {
		// Without checkpoints, the archive is soon reported as behind.
		_ = server.With(ctx, a.Cluster.Dialer(), address, func(master *server.Client) error {
			return a.takeCheckpoints(ctx, master, id)
		})
		if !transfer.Sleep(ctx, checkInterval) {
			return
		}
	}
}

func (a *Archiver) takeCheckpoints(ctx context.Context, master *server.Client, id string) error {
	for {
		asked := time.Now()
		info, err := master.InfoSections(ctx, "replication")
		if err != nil {
			return err
		}
		if info.IsMaster() && info.ID() == id {
			a.spool.addCheckpoint(checkpoint{offset: info.Offset(), asked: asked, answered: time.Now()})
		}

		wait := time.Until(asked.Truncate(time.Second).Add(time.Second))
		if a.spool.isBusy() {
			wait -= burstLength
		}
		if !transfer.Sleep(ctx, wait) {
			return nil
		}
	}
}
