package guard

import (
	"context"
	"sync/atomic"
	"time"

	"github.com/flotilla/flotilla/controllers/redis-controller/internal/agent/fence"
	"github.com/flotilla/flotilla/controllers/redis-controller/internal/conn"
	"github.com/flotilla/flotilla/controllers/redis-controller/internal/replication"
	"github.com/flotilla/flotilla/controllers/redis-controller/internal/server"
)

// watchServer samples the local server until ctx ends, and signals each sample.
func watchServer(
	ctx context.Context, address string, config *atomic.Pointer[Config], sampled chan<- struct{},
	sample func(context.Context, *server.Client) error,
) {
	var client *server.Client
	for sleep(ctx, fence.Tick) {
		if client == nil {
			dialed, err := dialLocal(ctx, config.Load().Settings, address)
			if err != nil {
				continue
			}
			client = dialed
		}

		err := sample(ctx, client)
		if conn.IsBusy(err) {
			continue
		}
		if err != nil {
			_ = client.Close()
			client = nil
			continue
		}

		select {
		case sampled <- struct{}{}:
		default:
			// A signal is already waiting.
		}
	}
	if client != nil {
		_ = client.Close()
	}
}

func (g *Guard) sample(ctx context.Context, client *server.Client) error {
	info, err := client.InfoSections(ctx, "replication", "persistence")
	if err == nil {
		g.record(ctx, info)
	}
	return err
}

// record takes a sample, and begins or ends the server's term as master.
func (g *Guard) record(ctx context.Context, info replication.Info) {
	g.mutex.Lock()
	defer g.mutex.Unlock()

	now := time.Now()
	master := info.IsMaster()
	if !master && g.term != nil {
		g.term.end()
		g.term = nil
		if g.Demoted != nil {
			g.Demoted()
		}
	}
	if master && g.term == nil {
		// It was promoted at some time after it last answered as a replica.
		promoted := g.answered
		if promoted.IsZero() {
			promoted = now
		}
		g.term = beginTerm(ctx, g, promoted)
	}
	g.answered = now

	if master {
		g.term.sawServer(fence.Sample{
			At:       now,
			IDs:      []string{info.ID(), info.PreviousID()},
			Offset:   info.Offset(),
			Changes:  info.Int("rdb_changes_since_last_save"),
			Replicas: info.ConnectedReplicas(),
		})
	}
}
