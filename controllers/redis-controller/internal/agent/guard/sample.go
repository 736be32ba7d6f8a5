package guard

import (
	"context"
	"time"

	"github.com/flotilla/flotilla/controllers/redis-controller/internal/agent/fence"
	"github.com/flotilla/flotilla/controllers/redis-controller/internal/conn"
	"github.com/flotilla/flotilla/controllers/redis-controller/internal/replication"
	"github.com/flotilla/flotilla/controllers/redis-controller/internal/server"
)

// watchServer samples the local server until ctx ends, and signals each sample.
func (g *Guard) watchServer(ctx context.Context, sampled chan<- struct{}) {
	var client *server.Client
	for sleep(ctx, fence.Tick) {
		if client == nil {
			dialed, err := g.dialLocal(ctx)
			if err != nil {
				continue
			}
			client = dialed
		}

		info, err := client.InfoSections(ctx, "replication", "persistence")
		if conn.IsBusy(err) {
			continue
		}
		if err != nil {
			_ = client.Close()
			client = nil
			continue
		}

		g.record(ctx, info)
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
