package lifecycle

import (
	"fmt"

	"github.com/flotilla/flotilla/controllers/arango-replication-controller/internal/syncmaster"
	replicationv1 "github.com/flotilla/flotilla/libs/apis/replication/v1"
)

// stop decides for a deleted resource. While both sides are alive it waits for a clean stop,
// or for a person. Every other path ends in Released: the timeout leads to Forcing, GiveUp
// to Thawing, and that lasts twice Thaw at most.
func (m *machine) stop() {
	view, state := m.view, &m.State
	whose := view.owner(*state)
	if view.Rival.Pending {
		whose = unclear
	}
	// One that was made to adopt a replication may not have got that far.
	mayAdopt := whose == ours || whose == unclear && view.Force
	if state.Step == replicationv1.Held || state.Step == "" && !mayAdopt {
		if view.Status == nil && view.Rival.Name == "" && !view.Orphan && !view.Destination.Gone {
			m.warn("NothingStopped", "This resource started no replication. The destination did not answer, and may have one all the same")
		} else {
			m.note("NothingToStop", "This resource has no replication")
		}
		m.Verdict = Released
		return
	}
	if state.Stop.StartedAt.IsZero() {
		// This also forgets the stop of a restart.
		state.Stop = replicationv1.Stop{StartedAt: m.stamp()}
		if state.Step == replicationv1.Inherited {
			// kube-arangodb kept no record of a barrier that it had placed.
			state.Stop.Barrier = replicationv1.BarrierRequested
		}
	}
	if whose == ours {
		m.claim()
	}

	switch {
	case state.Step == replicationv1.Thawing:
		m.thaw(whose)
	case whose == nobody && (view.Rival.Name == "" || state.Stop.Sent):
		m.finish()
	case view.Orphan:
		m.note("Orphaned", "The replication is left as it is, as %s asks", replicationv1.OrphanAnnotation)
		m.leave()
	case view.Destination.Gone:
		m.note("DestinationGone", "The destination's ArangoDeployment is gone, so there is nothing to stop")
		m.leave()
	case whose == theirs || view.Rival.Name != "" && !view.Rival.Pending:
		m.note("NotOurs", "The destination's replication is another's, and is left as it is")
		m.leave()
	case state.Step == replicationv1.Forcing:
		m.force(whose)
	default:
		m.stopCleanly(whose)
	}
}

func (m *machine) stopCleanly(whose owner) {
	view, state := m.view, &m.State
	active := whose == ours && view.Status.State.Active()
	deadline := state.Stop.StartedAt.Add(view.Timeout)

	// A clean stop that is within reach gets its chance, however late the controller comes.
	overdue := view.Now.After(deadline) && (state.Stop.Sent || !active || !m.mayStop())
	failed := whose == ours && view.Status.State == syncmaster.Failed
	m.noteSilence()

	cause := m.causeToForce(overdue, failed)
	if cause != "" {
		loss := "Writes that the destination has not received may be lost"
		if state.Stop.Barrier == replicationv1.BarrierComplete {
			loss = "The destination had caught up, but writes may be lost if the source has taken any since"
		}
		m.warn("Forced", "Forcing the stop, because %s. %s", cause, loss)
		m.enter(replicationv1.Forcing)
		m.force(whose)
		return
	}

	if overdue && m.silentFor(state.Stop.DestinationSilentSince, view.GiveUp) {
		m.wonder()
		m.abandonStop()
		return
	}

	switch {
	case whose == unclear:
		m.wonder()
	case failed:
		m.say(Stalled, "Failed", "the replication has failed, so the destination cannot catch up")
	case !active:
		m.enter(replicationv1.Stopping)
		m.say(Waiting, "Stopping", stopping)
	case m.mayStop():
		if view.EnsureInSync {
			state.Stop.Barrier = replicationv1.BarrierComplete
		}
		m.enter(replicationv1.Stopping)
		m.send(syncmaster.Stop{})
		m.say(Waiting, "Stopping", stopping)
	default:
		m.enter(replicationv1.Draining)
		m.drain()
	}
	if overdue || failed {
		m.stallOverdue()
	} else {
		m.announceDeadline(deadline)
	}
}

const stopping = "the destination is stopping, and telling the source"

func (m *machine) mayStop() bool { return !m.view.EnsureInSync || m.drained() }

func (m *machine) send(stop syncmaster.Stop) {
	stop.SourceMode = m.sourceMode()
	m.Action, m.Stop, m.State.Stop.Sent, m.State.Stop.SourceMode = Stop, stop, true, string(stop.SourceMode)
}

func (m *machine) sourceMode() syncmaster.Mode {
	if m.view.SourceReadOnly {
		return syncmaster.ReadOnly
	}
	return syncmaster.Writable
}

func (m *machine) force(whose owner) {
	m.say(Waiting, "Forcing", "the destination is stopping, whether or not it can tell the source")
	switch {
	// Repeating a forced stop could start its wait for the source anew.
	case whose == ours && (!m.State.Stop.ForceAccepted || m.view.Status.State.Active()):
		m.State.Stop.ForceAccepted = false
		m.send(syncmaster.Stop{Force: true, ForceTimeout: m.view.TellSource})
		return
	case whose == unclear:
		m.wonder()
		m.Message += fmt.Sprintf(". The annotation %s=true lets go without stopping", replicationv1.OrphanAnnotation)
	}
	m.giveUpIfDue()
}

func (m *machine) stopped(err error) {
	switch {
	case m.State.Step == replicationv1.Forcing:
		m.State.Stop.ForceAccepted = err == nil
		// A destination that takes the stop and goes on must not hold the resource either.
		if err != nil || m.State.Stop.Sent && m.inStep() >= 2*m.view.GiveUp {
			m.giveUpIfDue()
		}
	case m.State.Step == replicationv1.Restarting && err == nil:
		m.warn("Restarted", "Forced a stop, to configure the replication again. The destination is no whole copy until it has caught up")
	}
}

func (m *machine) giveUpIfDue() {
	if m.inStep() >= m.view.GiveUp {
		m.abandonStop()
	}
}

func (m *machine) abandonStop() {
	m.warn("StopAbandoned",
		"Gave up stopping the replication, which may still run; stop it with `arangosync abort sync`. Last: %s", m.Message)
	m.leave()
}

// finish follows a destination's turning inactive.
func (m *machine) finish() {
	view, stop := m.view, &m.State.Stop
	m.Ours, stop.Finished = true, true
	forced := m.State.Step == replicationv1.Forcing
	switch {
	case !stop.Sent:
		m.note("NothingToStop", "The destination is inactive, so no stop was sent, and spec.cancellation.sourceReadOnly has no effect")
	case forced || view.Status.Aborted:
		m.warn("StoppedByForce", "The replication has stopped, and writes may be lost. If the source was not told, it keeps an entry that `arangosync abort outgoing sync` clears")
	case stop.SourceMode != string(m.sourceMode()):
		m.warn("StoppedEarlier", "The replication has stopped. spec.cancellation.sourceReadOnly changed too late, and the source's mode is %s", stop.SourceMode)
		m.Verdict = Released
		return
	case stop.Barrier != replicationv1.BarrierComplete:
		m.note("StoppedUnchecked", "The replication has stopped, with no check that the destination had caught up. The source was asked for the mode %s", stop.SourceMode)
		m.Verdict = Released
		return
	default:
		m.note("Stopped", "The replication has stopped after the destination caught up, and the source's mode is %s", stop.SourceMode)
		m.Verdict = Released
		return
	}
	m.releaseUnless(stop.Barrier != "" || stop.Sent && view.SourceReadOnly || view.CleanUpSource)
}

// leave lets go of a replication that has not been seen to stop.
func (m *machine) leave() {
	stop := m.State.Stop
	// If the stop may have been taken, a writable source would be a second primary.
	stillRuns := m.Ours && m.view.Status.State.Active()
	m.releaseUnless(stop.Barrier != "" && (stillRuns || !stop.Sent || !m.view.SourceReadOnly))
}

func (m *machine) releaseUnless(thaw bool) {
	m.Fault = false
	if !thaw {
		m.Verdict = Released
		return
	}
	m.enter(replicationv1.Thawing)
	m.say(Waiting, "Thawing", thawing)
}
