package core

import (
	"time"

	"github.com/flotilla/flotilla/controllers/redis-controller/internal/replication"
)

// restartSpacing keeps Sentinels that all have to restart from doing so at once.
const restartSpacing = 3 * time.Second

// SentinelMayRestart reports whether it is the turn of the Sentinel with that ordinal to restart for
// new credentials. One that is not ready has no vote to lose, and need not wait.
func SentinelMayRestart(ordinal int, outdatedFor time.Duration, ready bool) bool {
	return !ready || outdatedFor > time.Duration(ordinal)*restartSpacing
}

// SentinelShouldAskPeers reports whether a Sentinel is to learn the master and its peers from the other Sentinels.
func SentinelShouldAskPeers(state replication.SentinelState, sinceLastAsked time.Duration) bool {
	informed := state.Master != "" && len(state.Peers) > 0
	return !informed && sinceLastAsked >= joinInterval
}
