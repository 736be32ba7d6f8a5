package lifecycle

import replicationv1 "github.com/flotilla/flotilla/libs/apis/replication/v1"

// holdIfStopped holds a resource whose inactive destination may have been failed over to.
// Such a destination takes writes, and configuring it would erase them.
func (m *machine) holdIfStopped() {
	view := m.view
	switch {
	case m.wasInterrupted():
		m.warn("StoppedByOthers", "The replication has stopped, and the destination may take writes. It is left as it is")
		m.hold()
		// An annotation from before the stop says nothing about what was written since.
		m.State.OverwriteSpent = view.Overwrite
	case view.Status.Aborted && m.State.Step != replicationv1.Held && !view.Holds(m.State):
		// A forced stop is how a disaster ends. A deployment tool may have put the resource
		// back, or an edit may have pointed it at that cluster.
		isNew := m.State.Step == ""
		m.hold()
		m.State.OverwriteSpent = view.Overwrite && !isNew
	}
}

// wasInterrupted reports whether this resource had a replication to the inactive
// destination, and is not in the middle of a restart that it can finish.
func (m *machine) wasInterrupted() bool {
	view := m.view
	switch m.State.Step {
	case replicationv1.Inherited:
		return true
	case replicationv1.Replicating, replicationv1.Failed:
		return view.Holds(m.State)
	case replicationv1.Restarting:
		// If the source has died since our stop, the destination is the only copy.
		sourceLost := view.SourceErr != nil && !view.Overwrite
		return view.Holds(m.State) && (!m.State.Stop.Sent || sourceLost)
	default:
		return false
	}
}

func (m *machine) sayHeld() {
	const cause = "the destination's earlier replication has stopped, so it may now be a primary; " +
		"delete this resource, or "
	if m.State.OverwriteSpent {
		m.say(Stalled, "Held", cause+"remove the annotation %s, which is from before the stop, and then follow this message",
			replicationv1.OverwriteAnnotation)
		return
	}
	m.say(Stalled, "Held", cause+"annotate it with %s=true to have it overwritten", replicationv1.OverwriteAnnotation)
}
