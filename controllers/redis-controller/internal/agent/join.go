package agent

import (
	"context"
	"log"
	"time"

	"github.com/flotilla/flotilla/controllers/redis-controller/internal/server"
	"github.com/flotilla/flotilla/controllers/redis-controller/internal/settings"
	"github.com/flotilla/flotilla/controllers/redis-controller/internal/topology"
)

// join attaches a server that has just started to the master, so that a cluster
// regains its replicas without the controller.
func (m *member) join(ctx context.Context) error {
	detached := !m.state.Master && m.state.Follows == ""
	parked := detached && !m.state.SteppedDown && !m.state.Resting && !m.state.Loading && !m.leaving
	if !parked && time.Since(m.lookedUp) > time.Minute {
		// For a hand-over at a time when DNS is down.
		m.findSentinels(ctx)
	}
	if !parked || time.Since(m.lookedUp) < time.Second {
		return nil
	}
	address := m.servingMaster(ctx, m.settings, m.findSentinels(ctx), m.state)
	if address == "" {
		return nil
	}
	log.Print("Following ", address)
	return m.followUnlessPromoted(ctx, address)
}

// servingMaster returns the address of the master that the Sentinels name, if that is another member,
// and its data may replace ours. Otherwise it returns "".
func (m *member) servingMaster(ctx context.Context, s settings.Settings, sentinels []string, ours topology.Redis) string {
	named, _ := topology.Named(server.ObserveSentinels(ctx, sentinels, server.Logins(s, s.SentinelPassword)))
	if len(named) != 1 || named[0] == server.Address(m.ip, settings.RedisPort) {
		return ""
	}
	// A master of the predecessor's has no agent, and so no report.
	report, _ := server.Ask(ctx, named[0])
	master, _ := server.ObserveMember(ctx, named[0], server.Logins(s, s.Password), report)
	if !master.Master || report.RunID == "" && report.Users || !topology.MayFollow(ours, master) {
		return ""
	}
	return named[0]
}

// followUnlessPromoted looks at the role again, since the controller may have promoted this very
// member while the caller was asking others.
func (m *member) followUnlessPromoted(ctx context.Context, address string) error {
	info, err := m.conn.Info(ctx)
	if err != nil || info["role"] == "master" {
		return err
	}
	return m.conn.Follow(ctx, address)
}
