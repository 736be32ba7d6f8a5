package core

import "github.com/flotilla/flotilla/controllers/redis-controller/internal/replication"

// beginRepair runs when the server cannot start from its volume, before the container restarts.
// While the volume is full the agent stays up, so that the controller can name the volume instead
// of seeing only a crash loop.
func (m *Member) beginRepair() []Action {
	m.stage = stageRepairing
	return []Action{SuspendLiveness{}, FindMaster{}, AwaitFreeSpace{}}
}

// clearIfReplaceable removes the files only if following the master would replace them anyway.
func (m *Member) clearIfReplaceable(master NamedMaster) []Action {
	record := m.history.record
	ours := replication.ServerState{HasData: !record.Empty, Position: record.Position}
	if !master.MayReplace(ours) {
		return nil
	}

	return []Action{
		logf("The server does not start, and %s serves the data: clearing the volume", master.Address),
		ClearVolume{},
	}
}
