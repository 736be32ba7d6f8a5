package lifecycle

import (
	"fmt"
	"net/http"
	"slices"
	"strings"

	"github.com/flotilla/flotilla/controllers/arango-replication-controller/internal/syncmaster"
	replicationv1 "github.com/flotilla/flotilla/libs/apis/replication/v1"
)

// Reasons that mean that the spec cannot take effect.
const (
	ReasonConflict    = "Conflict"
	ReasonOtherSource = "OtherSource"
)

// run decides for a resource that is not deleted.
func (m *machine) run() {
	view := m.view
	if !view.Overwrite {
		m.State.OverwriteSpent = false
	}
	if view.Rival.Pending {
		m.wonder()
		return
	}
	if view.Rival.Name != "" {
		m.hold()
		m.say(Stalled, ReasonConflict, "%s has this destination; delete this resource, which leaves that replication alone", view.Rival.Name)
		return
	}
	whose := view.owner(m.State)
	if whose == unclear {
		m.wonder()
		return
	}
	if whose != ours && m.reversed() {
		m.say(Stalled, "Reversed", "the destination feeds the source; undo the edit, or stop that replication and clear its entry with `arangosync abort outgoing sync`")
		return
	}
	if view.Status.State == syncmaster.Inactive {
		m.holdIfStopped()
	}
	if !view.Holds(m.State) {
		m.disown()
	}
	switch state := view.Status.State; {
	case state == syncmaster.Inactive:
		m.configure()
	case whose == ours:
		m.keep()
	case state == syncmaster.Cancelling:
		m.hold()
		m.say(Waiting, "Cancelling", "the destination is stopping another replication")
	default:
		m.hold()
		m.say(Stalled, ReasonOtherSource, "the destination replicates from %q; delete this resource, or annotate it with %s=<that URL> to have its data overwritten",
			strings.Join(view.Status.Source, ", "), replicationv1.ReplaceSourceAnnotation)
	}
}

func (m *machine) disown() {
	if len(m.State.Destination) > 0 && !m.view.Holds(m.State) {
		m.warn("DestinationChanged", "The destination is no longer %s. If that is another cluster, its replication goes on", m.State.Destination[0])
	}
	if m.State.Step != replicationv1.Held {
		m.State = replicationv1.Lifecycle{}
	}
}

func (m *machine) hold() {
	m.disown()
	m.enter(replicationv1.Held)
}

// reversed reports whether configuring would overwrite the primary with its copy.
func (m *machine) reversed() bool {
	view := m.view
	return syncmaster.Overlap(view.Addresses, m.State.Source) ||
		slices.ContainsFunc(view.Status.Outgoing, func(entry syncmaster.Outgoing) bool {
			return syncmaster.Overlap(entry.Endpoints, view.Source.Endpoints)
		})
}

// configure starts an inactive destination.
func (m *machine) configure() {
	view := m.view
	m.Ours = true
	held := m.State.Step == replicationv1.Held
	if held && (!view.Overwrite || m.State.OverwriteSpent) {
		m.sayHeld()
		return
	}
	if view.Source.Problem != nil {
		if !held {
			m.State = replicationv1.Lifecycle{}
		}
		m.report(view.Source.Problem)
		return
	}
	m.enter(replicationv1.Configuring)
	m.State.Source, m.State.Destination = syncmaster.Union(view.Source.Endpoints), view.Addresses
	m.State.Configuration, m.State.Stop = view.configuration(), replicationv1.Stop{}
	m.Action = Configure
}

func (m *machine) configured(err error) {
	switch {
	case err == nil:
		if m.State.Step == replicationv1.Replicating {
			m.note("Reconfigured", "Sent the source's new credentials or addresses to the destination")
		} else {
			// From here on, an inactive destination is one that somebody has stopped.
			m.enter(replicationv1.Replicating)
			m.say(Waiting, "Initializing", "the destination is %s", syncmaster.Initializing)
		}
		m.State.Configuration = m.view.configuration()
	case syncmaster.Is(err, http.StatusPreconditionFailed) && m.State.Step != replicationv1.Configuring:
		m.Fault = false
		m.enter(replicationv1.Restarting)
		m.say(Waiting, "Restarting", restarting)
	default:
		m.Reason = "ConfigureFailed"
	}
}

const restarting = "the replication is stopped and configured again, which leaves the source writable"

// keep looks after a replication that is this resource's.
func (m *machine) keep() {
	view, status := m.view, m.view.Status
	wanted := syncmaster.Overlap(status.Source, view.Source.Endpoints)
	unclaimed := len(m.State.Destination) == 0
	if unclaimed && wanted {
		m.note("Adopted", "The destination already replicates from the source")
	}
	m.claim()
	// No call tells which credentials a destination has, so an adopted one is taken to have these.
	if m.State.Configuration == "" {
		m.State.Configuration = view.configuration()
	}
	usable := view.Source.Problem == nil
	outdated := usable && m.State.Configuration != view.configuration()
	failed := status.State == syncmaster.Failed
	m.State.OverwriteSpent = false
	if status.State != syncmaster.Cancelling {
		// No stop of ours has been taken, so one that comes now is somebody else's.
		m.State.Stop.Sent = false
	}

	switch {
	case status.State == syncmaster.Cancelling:
		if unclaimed || m.State.Step == replicationv1.Configuring {
			m.enter(replicationv1.Replicating)
		}
		m.say(Waiting, "Cancelling", "the destination is stopping the replication")
	case usable && m.State.Step == replicationv1.Restarting && (outdated || failed || !wanted):
		m.restart(wanted)
	case usable && !wanted && !failed:
		m.enter(replicationv1.Restarting)
		m.say(Waiting, "Restarting", restarting)
	case failed:
		m.enter(replicationv1.Failed)
		m.say(Waiting, "Failed", "the destination says that the replication has failed, so it is configured again; its syncmaster's log says why")
		if !usable {
			m.report(view.Source.Problem)
		} else if m.inStep() >= view.Recover && m.sourceAnswers() {
			m.Action = Configure
		}
	default:
		m.enter(replicationv1.Replicating)
		m.describe()
		if outdated {
			m.Action = Configure
		}
	}
}

// restart stops a replication that the destination will not change in place. It sets no
// barrier, since nobody fails over, and forces, since the old source or credentials may
// be of no use any more.
func (m *machine) restart(sameSource bool) {
	if !m.sourceAnswers() {
		return
	}
	m.Action, m.Stop = Stop, syncmaster.Stop{Force: true, ForceTimeout: m.view.TellSource, SourceMode: syncmaster.Writable}
	m.State.Stop.Sent = true
	if !sameSource {
		m.Stop.SourceMode = m.sourceMode()
	}
	m.say(Waiting, "Restarting", restarting)
}

// sourceAnswers guards a new start, which with a dead source would spoil the only copy.
func (m *machine) sourceAnswers() bool {
	switch err := m.view.SourceErr; {
	case syncmaster.Denied(err):
		m.report(&Problem{Reason: "SourceRefused", Message: "the replication is left as it is; check the source's keyfile and CA: " + err.Error()})
	case err != nil && !m.view.Overwrite:
		m.report(&Problem{Reason: "SourceSilent", Message: fmt.Sprintf(
			"the replication has to start again, and waits for the source; if only the controller cannot reach that, annotate this resource with %s=true: %s",
			replicationv1.OverwriteAnnotation, err)})
	default:
		return true
	}
	return false
}

// describe gives no counts, which would have status written whenever they move.
func (m *machine) describe() {
	view, status := m.view, m.view.Status
	switch {
	case view.Source.Problem != nil:
		m.report(view.Source.Problem)
	case m.mendShards():
	case status.AllInSync():
		m.Again = view.Settled
		m.say(Ready, "Ready", "every shard replicates from %s", strings.Join(status.Source, ", "))
	case status.State == syncmaster.Initializing:
		m.say(Waiting, "Initializing", "the destination is %s", status.State)
	default:
		m.say(Waiting, "Synchronizing", "not every shard is running yet; see status.incoming-synchronization")
	}
}

// mendShards reports whether any shard has failed.
func (m *machine) mendShards() bool {
	if len(m.view.Status.ShardsIn(syncmaster.Failed)) == 0 {
		return false
	}
	if m.view.ResetShards {
		// As a fault, so that a shard that keeps failing is reset less and less often.
		m.Action, m.Fault = ResetShards, true
		m.say(Waiting, "ResettingShards", "shards have failed, and are started afresh")
	} else {
		m.say(Stalled, "ShardsFailed", "shards have failed; see status.incoming-synchronization.databases, and set spec.resetFailedShards to start them afresh")
	}
	return true
}
