package sentinel

import (
	"slices"
	"time"

	"github.com/flotilla/flotilla/controllers/redis-controller/internal/agents"
	"github.com/flotilla/flotilla/controllers/redis-controller/internal/protocol"
	"github.com/flotilla/flotilla/controllers/redis-controller/internal/statefulsets"
)

// failoverMargin is how long beyond down-after a failover is likely to take.
const failoverMargin = 10 * time.Second

// clusterState is what the controller keeps between the passes over one cluster. Losing it only
// makes the controller wait longer.
type clusterState struct {
	// leaderlessSince is zero while there is a master.
	leaderlessSince time.Time
	// silentPods names the pods that did not answer last time.
	silentPods []string
	// settings are the last that were chosen, in case their Secret is deleted.
	settings protocol.Settings
	agents   agents.Memory
	zones    statefulsets.Zones

	// cutOver is the last attempt at one that failed.
	cutOver stepFailure
	// savingRetriedAt is when a member that could not save restored or imported data was last told to try again.
	savingRetriedAt time.Time
	// archivedUntil is the end of the archive when the archiver last answered.
	archivedUntil time.Time

	failures      stepFailures
	polling       polling
	subscriptions *subscriptions
}

// Close is called when the state is dropped.
func (s *clusterState) Close() {
	s.subscriptions.cancelAll()
}

// updateLeaderlessSince clears leaderlessSince while a master is serving, and otherwise sets it once.
func (s *clusterState) updateLeaderlessSince(serving bool) {
	if serving {
		s.leaderlessSince = time.Time{}
	} else if s.leaderlessSince.IsZero() {
		s.leaderlessSince = time.Now()
	}
}

// leaderless returns for how long no master has been seen.
func (s *clusterState) leaderless() time.Duration {
	if s.leaderlessSince.IsZero() {
		return 0
	}
	return time.Since(s.leaderlessSince)
}

// isFailingOver reports whether a failover is likely in progress.
func (s *clusterState) isFailingOver() bool {
	leaderless := s.leaderless()
	return leaderless > 0 && leaderless < s.settings.DownAfter()+failoverMargin
}

// isSilentDuringFailover reports whether a pod did not answer last time, and a failover is likely in progress.
func (s *clusterState) isSilentDuringFailover(pod string) bool {
	return s.isFailingOver() && slices.Contains(s.silentPods, pod)
}
