package agent

import (
	"cmp"
	"context"
	"log"
	"time"

	"github.com/flotilla/flotilla/controllers/redis-controller/internal/guard"
	"github.com/flotilla/flotilla/controllers/redis-controller/internal/server"
	"github.com/flotilla/flotilla/controllers/redis-controller/internal/settings"
	"github.com/flotilla/flotilla/controllers/redis-controller/internal/topology"
)

// stuckPatience is how long a master that has been replaced may stay silent before it is restarted.
const stuckPatience = 30 * time.Second

// newGuard returns the guard of the member's server.
func (m *member) newGuard() *guard.Guard {
	return &guard.Guard{
		Local:   server.Address("127.0.0.1", settings.RedisPort),
		Address: server.Address(m.ip, settings.RedisPort),
		Lookup:  lookUpSentinels,
		Trusts:  server.Trusts,
	}
}

// configureGuard passes the current settings on.
func (m *member) configureGuard() {
	minReplicas := cmp.Or(m.wanted.printed["min-replicas-to-write"], m.wanted.printed[server.MinReplicasSetting])
	m.guard.Configure(guard.Config{Settings: m.settings, MinReplicas: minReplicas})
}

// restartIfStuck ends a server that has been replaced as master and still does not answer, such as
// one in an endless script. It could never be made a replica, and no probe takes it for dead.
func (m *member) restartIfStuck(ctx context.Context) {
	for !m.process.endsWithin(tickSettled) {
		silence, wasMaster := m.guard.Silence()
		if !wasMaster || silence < stuckPatience {
			continue
		}
		ours := topology.Redis{HasData: true, Position: m.report.Load().Position}
		address := m.servingMaster(ctx, m.guard.Settings(), m.guard.Sentinels(), ours)
		if address != "" {
			log.Printf("Restarting the server: it has been silent for %s, and %s is master", silence.Round(time.Second), address)
			_ = m.process.Kill() // It may have just ended.
			return
		}
	}
}
