package lifecycle

import (
	"fmt"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/flotilla/flotilla/controllers/arango-replication-controller/internal/syncmaster"
	replicationv1 "github.com/flotilla/flotilla/libs/apis/replication/v1"
)

// Action is a change to a datacenter.
type Action string

// The actions. All but DropOutgoing go to the destination.
const (
	Configure    Action = "configure the replication"
	ResetShards  Action = "reset the failed shards"
	PlaceBarrier Action = "make the source read-only"
	LiftBarrier  Action = "make the source writable"
	Stop         Action = "stop the replication"
	DropOutgoing Action = "drop the source's entry for the destination"
)

// Verdict is how the resource stands.
type Verdict int

// The verdicts. Released lets a deleted resource go.
const (
	Waiting Verdict = iota
	Stalled
	Ready
	Released
)

// Event is something to tell the user.
type Event struct {
	Warning         bool
	Reason, Message string
}

// Decision is what to save, then do, then report.
type Decision struct {
	State replicationv1.Lifecycle

	Action Action
	// Stop goes with the action Stop, and its SourceMode with DropOutgoing of OutgoingID.
	Stop       syncmaster.Stop
	OutgoingID string

	Verdict         Verdict
	Reason, Message string
	// Ours is true if the destination answered, and its figures describe this resource.
	Ours   bool
	Events []Event
	// Again is when to look again. After a Fault, the caller waits longer each time.
	Again time.Duration
	Fault bool

	// overdue is true for a clean stop that has outlasted its timeout, and is not forced.
	overdue bool
}

// machine builds one decision.
type machine struct {
	Decision
	view *View
}

// Decide returns what follows from a state and a view.
func Decide(state replicationv1.Lifecycle, view *View) Decision {
	m := &machine{Decision{State: state}, view}
	if view.Deleted {
		m.Again = view.Stopping
		m.stop()
	} else {
		m.Again = view.Moving
		m.run()
	}
	return m.Decision
}

// Settle returns the decision once its action has ended with err.
func Settle(decision Decision, view *View, err error) Decision {
	m := &machine{decision, view}
	m.Action, m.Events = "", nil
	if err != nil {
		m.Fault = true
		m.say(verdictOn(err), "CallFailed", "cannot %s: %s", decision.Action, err)
	}
	switch decision.Action {
	case Configure:
		m.configured(err)
	case PlaceBarrier:
		m.placed(err)
	case Stop:
		m.stopped(err)
	case LiftBarrier:
		m.lifted(err)
	case DropOutgoing:
		m.dropped(err)
	default:
	}
	if err != nil && m.overdue {
		m.stallOverdue()
	}
	return m.Decision
}

func verdictOn(err error) Verdict {
	if syncmaster.Lasting(err) {
		return Stalled
	}
	return Waiting
}

func (m *machine) enter(step replicationv1.Step) {
	if m.State.Step != step {
		m.State.Step, m.State.Since = step, m.stamp()
	}
}

// stamp is the present as status stores it.
func (m *machine) stamp() metav1.Time { return metav1.NewTime(m.view.Now.Truncate(time.Second)) }

func (m *machine) inStep() time.Duration { return m.view.Now.Sub(m.State.Since.Time) }

func (m *machine) say(verdict Verdict, reason, format string, args ...any) {
	m.Verdict, m.Reason, m.Message = verdict, reason, fmt.Sprintf(format, args...)
}

func (m *machine) note(reason, format string, args ...any) {
	m.Events = append(m.Events, Event{false, reason, fmt.Sprintf(format, args...)})
}

func (m *machine) warn(reason, format string, args ...any) {
	m.Events = append(m.Events, Event{true, reason, fmt.Sprintf(format, args...)})
}

func (m *machine) report(problem *Problem) {
	verdict := Stalled
	if problem.Passing {
		verdict = Waiting
	}
	m.Fault = true
	m.say(verdict, problem.Reason, "%s", problem.Message)
}

// wonder says why it is unclear whose replication the destination has.
func (m *machine) wonder() {
	switch view := m.view; {
	case view.Rival.Pending:
		m.say(Waiting, "Queued", "%s names the same destination, and is looked at first", view.Rival.Name)
	case view.Destination.Problem != nil:
		m.report(view.Destination.Problem)
	case syncmaster.Denied(view.StatusErr):
		m.report(&Problem{Reason: "DestinationRefused", Message: fmt.Sprintf("check the destination's credentials and CA: %s", view.StatusErr)})
	case view.StatusErr != nil:
		m.report(&Problem{"DestinationSilent", fmt.Sprintf("check the destination's syncmasters, and the way to them: %s", view.StatusErr), !syncmaster.Lasting(view.StatusErr)})
	default:
		m.say(Waiting, "Initializing", "the destination is %s, and does not name its source yet", view.Status.State)
	}
}

// claim records the destination's replication as this resource's.
func (m *machine) claim() {
	m.Ours = true
	m.State.Destination = m.view.Addresses
	// Not one that an annotation merely allows to be replaced.
	if source := m.view.Status.Source; syncmaster.Overlap(source, m.view.Source.Endpoints) || syncmaster.Overlap(source, m.State.Source) {
		m.State.Source = source
	}
}
