package guard

import (
	"context"
	"time"

	"github.com/flotilla/flotilla/controllers/redis-controller/internal/fence"
	"github.com/flotilla/flotilla/controllers/redis-controller/internal/server"
)

// watchServer samples the local server until ctx ends, and signals each sample.
func (g *Guard) watchServer(ctx context.Context, sampled chan<- struct{}) {
	var conn *server.Conn
	for sleep(ctx, fence.Tick) {
		var err error
		if conn == nil {
			conn, err = g.dialLocal(ctx)
			if err != nil {
				continue
			}
		}
		info, err := conn.Sections(ctx, "replication", "persistence")
		if server.IsBusy(err) {
			continue
		}
		if err != nil {
			_ = conn.Close()
			conn = nil
			continue
		}
		g.record(ctx, info)
		select {
		case sampled <- struct{}{}:
		default:
		}
	}
	if conn != nil {
		_ = conn.Close()
	}
}

// record takes a sample, and begins or ends the server's term as master.
func (g *Guard) record(ctx context.Context, info server.Info) {
	g.mutex.Lock()
	defer g.mutex.Unlock()
	now := time.Now()
	master := info["role"] == "master"
	if !master && g.term != nil {
		g.term.end()
		g.term = nil
	}
	if master && g.term == nil {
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
			IDs:      []string{info["master_replid"], info["master_replid2"]},
			Offset:   info.Offset(),
			Changes:  info.Int("rdb_changes_since_last_save"),
			Replicas: info.Connected(),
		})
	}
}
