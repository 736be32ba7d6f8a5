package agent

import (
	"context"
	"log"
	"time"

	"github.com/flotilla/flotilla/controllers/redis-controller/internal/topology"
)

// repairVolume runs after the server has failed to start, before the container does so again.
func (m *member) repairVolume(stopping context.Context) {
	m.preparing.Store(true)
	defer m.preparing.Store(false)
	ctx := context.WithoutCancel(stopping)

	// Following that master would replace the files anyway.
	ours := topology.Redis{HasData: !m.record.Empty, Position: m.record.Position}
	if address := m.servingMaster(ctx, m.settings, m.findSentinels(ctx), ours); address != "" {
		log.Printf("The server does not start, and %s serves the data: clearing the volume", address)
		m.complain(m.volume.clear())
	}

	// Staying up lets the controller name the volume, where it would only see a crash loop.
	for m.volume.full() && stopping.Err() == nil {
		report := *m.report.Load()
		report.VolumeFull = true
		m.report.Store(&report)
		time.Sleep(tickSettled)
	}
}
