package sentinel

import (
	"fmt"
	"maps"
	"regexp"
	"time"

	"github.com/flotilla/flotilla/controllers/redis-controller/internal/sentinel/topology"
	"github.com/flotilla/flotilla/libs/apis/redis/v1beta1"
)

const (
	// maxRetryDelay bounds the backoff of a step, which starts at recheckUrgent.
	maxRetryDelay = 15 * time.Second
	// failureLifetime is how long a failure is remembered after its step was due again.
	failureLifetime = time.Minute
	// failuresToReport is how often a step fails before the status says so. Fewer are usual while a pod stops.
	failuresToReport = 3
)

// attempt is a step on one server process under one leader. If either changes, the backoff starts again.
type attempt struct {
	topology.Step
	leader  string
	address string
	runID   string
}

func newAttempt(view topology.View, leader string, step topology.Step) attempt {
	return attempt{
		Step:    step,
		leader:  leader,
		address: view.AddressOf(step.Pod),
		runID:   view.MemberNamed(step.Pod).RunID,
	}
}

type stepFailure struct {
	count   int
	retryAt time.Time
	err     error
}

// stepFailures holds the steps that failed recently. Its zero value is ready for use.
type stepFailures struct {
	byAttempt map[attempt]stepFailure
}

// record notes how an attempt ended.
func (f *stepFailures) record(a attempt, err error, now time.Time) {
	// A failure expires by age, and not when its step leaves the plan. A failed switchover leaves
	// the plan for a moment, while its target catches up.
	maps.DeleteFunc(f.byAttempt, func(_ attempt, old stepFailure) bool {
		return now.Sub(old.retryAt) > failureLifetime
	})

	if err == nil {
		delete(f.byAttempt, a)
		return
	}
	if f.byAttempt == nil {
		f.byAttempt = map[attempt]stepFailure{}
	}

	earlier := f.byAttempt[a].count
	doublings := min(earlier, 10) // More could overflow.
	delay := min(recheckUrgent<<doublings, maxRetryDelay)
	f.byAttempt[a] = stepFailure{count: earlier + 1, retryAt: now.Add(delay), err: err}
}

// dueSteps returns the steps of a plan that may be tried now.
func (f *stepFailures) dueSteps(view topology.View, plan topology.Plan, now time.Time) []topology.Step {
	var due []topology.Step
	for _, step := range plan.Steps {
		backingOff := f.byAttempt[newAttempt(view, plan.Leader, step)].retryAt.After(now)
		if !backingOff {
			due = append(due, step)
		} else if step.MovesMaster() {
			break
		}
	}
	return due
}

// localEndpoint matches our end of a connection in an error. It differs every time, and would rewrite the status.
var localEndpoint = regexp.MustCompile(`\S+:\d+->`)

// reportFailingSteps schedules the retry of each failed step, and reports one that keeps failing.
func (p *clusterPass) reportFailingSteps(view topology.View, plan topology.Plan) {
	for _, step := range plan.Steps {
		failure, failed := p.state.failures.byAttempt[newAttempt(view, plan.Leader, step)]
		if !failed {
			continue
		}

		p.RequeueAfter(max(time.Until(failure.retryAt), recheckUrgent))
		if failure.count >= failuresToReport {
			cause := localEndpoint.ReplaceAllString(failure.err.Error(), "")
			p.MarkWaiting(v1beta1.ReasonStepFailing,
				fmt.Sprintf("the step %s keeps failing on pod %s: %s", step.Action, step.Pod, cause))
		}
	}
}

// polling slows down while a cluster keeps waiting for the same thing. Pods and Sentinels trigger a pass sooner.
type polling struct {
	waitingFor topology.NotReady
	since      time.Time
}

// interval returns how long to wait before the servers are asked again.
func (p *polling) interval(waitingFor topology.NotReady, now time.Time) time.Duration {
	if waitingFor != p.waitingFor {
		p.waitingFor = waitingFor
		p.since = now
	}

	interval := now.Sub(p.since) / 8
	return min(max(interval, recheckUnsettled), recheckSettled)
}
