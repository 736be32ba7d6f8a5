package agent

import (
	"context"
	"log"
	"slices"
	"time"

	"github.com/flotilla/flotilla/controllers/redis-controller/internal/agent/core"
	"github.com/flotilla/flotilla/controllers/redis-controller/internal/agent/shardcore"
	"github.com/flotilla/flotilla/controllers/redis-controller/internal/gossip"
	"github.com/flotilla/flotilla/controllers/redis-controller/internal/protocol"
	"github.com/flotilla/flotilla/controllers/redis-controller/internal/server"
)

// lastAnswer is what was known when the server last answered a poll.
type lastAnswer struct {
	at           time.Time
	settings     protocol.Settings
	relatives    []string
	silenceLimit time.Duration
}

// restartIfStuck kills a server that has been silent for too long, and is not its shard's master. It runs beside the
// main loop, which waits for that server, and so uses only what is safe to share.
func (m *shardMember) restartIfStuck(ctx context.Context) {
	for !m.process.exitsWithin(core.PollSettled) {
		last := m.lastAnswer.Load()
		if last == nil {
			continue
		}
		silence := min(m.guard.Silence(), time.Since(last.at))
		if silence < last.silenceLimit {
			continue
		}

		peers := m.observeShardAt(ctx, last.settings, slices.Concat(m.lookUpShard(ctx), last.relatives))
		if shardcore.IsDispensable(peers) && m.guard.Silence() >= silence {
			log.Printf("Restarting the server: it has been silent for %s, and another pod is master",
				silence.Round(time.Second))
			_ = m.process.Kill() // It may have just exited.
			return
		}
	}
}

// noteAnswer runs after each poll that the server has answered. A server that is loading does not know its size yet.
func (m *shardMember) noteAnswer() {
	if m.info.IsLoading() {
		m.lastAnswer.Store(nil)
		return
	}

	master, _ := m.state.Nodes.Find(m.state.Nodes.Myself().Follows)
	m.lastAnswer.Store(&lastAnswer{
		at:           time.Now(),
		settings:     m.settings,
		relatives:    append(m.relatives(), server.NodeAddresses(gossip.Nodes{master})...),
		silenceLimit: shardcore.SilenceLimit(m.nodeTimeout(), m.info.Int("used_memory")),
	})
}
