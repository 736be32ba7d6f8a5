package agent

import (
	"context"
	"slices"

	"github.com/flotilla/flotilla/controllers/redis-controller/internal/server"
	"github.com/flotilla/flotilla/controllers/redis-controller/internal/settings"
	"github.com/flotilla/flotilla/controllers/redis-controller/internal/topology"
)

// track follows how new the data is, and keeps that on the volume.
func (m *member) track(ctx context.Context, info server.Info) error {
	before := m.state
	m.state = info.Member(settings.Report{Live: before.Live, Position: before.Position})
	if m.state.Loading {
		m.rewriting = m.rewriting || m.loaded
		return nil
	}
	if !m.loaded && !m.state.Live {
		m.state.Position = placeLoaded(m.record, m.state.HasData, info)
	}
	m.loaded = true

	// With the master's history too, this member can vouch for more than it has seen itself.
	if id := m.state.Position.ID(); m.state.Linked && id != m.inherited {
		if report, err := server.Ask(ctx, m.state.Follows); err == nil && report.Position.ID() == id {
			m.state.Position, m.inherited = m.state.Position.Through(report.Position.History...), id
			m.state.Position.Filled = report.Position.Filled
		}
	}

	busy := info.Int("aof_rewrite_in_progress")+info.Int("aof_rewrite_scheduled") > 0 || info["aof_last_bgrewrite_status"] == "err"
	syncing := info.Int("master_sync_in_progress") == 1
	m.rewriting = syncing || busy && (m.rewriting || m.state.Linked && !before.Linked)
	if m.rewriting {
		return nil
	}
	next := record{Position: m.state.Position, Empty: !m.state.HasData, AOF: info.Int("aof_enabled") == 1 && (m.record.AOF || !busy)}
	turned := next.AOF != m.record.AOF || !slices.Equal(next.Position.History, m.record.Position.History)
	if !turned && next.Position.Offset == m.record.Position.Offset && next.Empty == m.record.Empty && !m.leaving {
		return nil
	}
	if err := m.volume.write(next, turned || m.leaving); err != nil {
		return err
	}
	m.record = next
	return nil
}

// placeLoaded returns the position of the data that a server has just read.
func placeLoaded(r record, hasData bool, info server.Info) topology.Position {
	if id := info["master_replid"]; !r.AOF && info.Offset() > 0 {
		// A snapshot says where it was taken, which can be long before the record.
		history := r.Position.History[:max(0, slices.Index(r.Position.History, id))]
		return topology.Position{History: history, Offset: info.Offset(), Filled: hasData}.Through(id)
	}
	if hasData || r.AOF && r.Empty {
		return r.Position
	}
	// The record has outlived the data.
	return topology.Position{}
}
