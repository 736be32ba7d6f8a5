// Package lifecycle is the state machine that starts, watches and stops one replication.
//
// Its state is status.lifecycle, so it resumes after a crash at any point. The controller advances
// it by polling. One poll is:
//
//  1. [Observe] reads from the syncmasters.
//  2. [Decide] turns the state and that [Observation] into a [Decision], with at most one [Action].
//  3. If there is an action, the controller saves the new state, and [Act] then sends the request.
//  4. [HandleResult] updates the decision with the result of that request.
//
// Decide and HandleResult are pure. Start reading at Decide.
//
// # Before deletion
//
// run.go handles a resource that is not being deleted. The usual paths between its steps are:
//
//	(none)              -> Configuring  the destination is inactive
//	(none), Inherited   -> Replicating  it already replicates from the source, so that is adopted
//	Configuring         -> Replicating  it has accepted the configuration
//	Replicating        <-> Failed       it reports a failure, and is configured again (restart.go)
//	Replicating, Failed -> Restarting   it cannot be reconfigured without a stop (restart.go)
//	Restarting          -> Configuring  it has stopped
//	any                 -> Held         someone else has stopped it, or is using it (hold.go)
//	Held                -> Configuring  the user has set the overwrite annotation
//
// # After deletion
//
// stop.go handles a resource that is being deleted. A clean stop takes only the first two steps:
//
//	Draining  make the source read-only, and wait for the destination to catch up (drain.go)
//	Stopping  ask the destination to stop, and wait until it is inactive (clean_stop.go)
//	Forcing   stop without the source, if the user asks or the source is dead (force.go)
//	Thawing   make sure that the source is not left in the wrong mode (thaw.go)
//
// # Safety rules
//
// Configuring a destination erases its data, and forcing a stop loses the writes that have not
// arrived. Most conditions in this package serve one of these rules, which simulation_test.go checks:
//
//   - A replication that is not this resource's is never changed (ownership.go).
//   - A destination that someone has stopped may be the new primary, so it is not configured.
//   - A replication is not restarted while the source is down, when the destination is the only copy.
//   - Only a deletion makes the source read-only, and it is not left so without a warning.
//   - A stop is forced only if the user has accepted the loss, or the source is dead.
package lifecycle
