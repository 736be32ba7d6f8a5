package controller

import (
	"fmt"
	"maps"
	"regexp"
	"time"

	"github.com/flotilla/flotilla/controllers/redis-controller/internal/topology"
)

const (
	// longestRetry bounds the backoff of a step, which starts at recheckUrgent.
	longestRetry = 15 * time.Second
	// reportedFailures is how often a step fails before the status says so. Fewer are usual while a pod goes.
	reportedFailures = 3
)

// attempt is a step on one server under one leader. With another of either, it starts afresh.
type attempt struct {
	topology.Step
	leader, address, runID string
}

func attemptOf(view topology.View, leader string, step topology.Step) attempt {
	member := memberNamed(view, step.Pod)
	a := attempt{Step: step, leader: leader, address: member.Address, runID: member.RunID}
	for _, sentinel := range view.Sentinels {
		if sentinel.Name == step.Pod {
			a.address = sentinel.Address
		}
	}
	return a
}

type stepFailure struct {
	count   int
	retryAt time.Time
	err     error
}

// stepFailures holds the steps that failed lately. Its zero value is ready for use.
type stepFailures struct {
	byAttempt map[attempt]stepFailure
}

// record notes how an attempt ended.
func (f *stepFailures) record(a attempt, err error, now time.Time) {
	// By age, and not by leaving the plan: a failed switchover leaves it for a moment, while its target catches up.
	maps.DeleteFunc(f.byAttempt, func(_ attempt, old stepFailure) bool { return now.Sub(old.retryAt) > time.Minute })
	if err == nil {
		delete(f.byAttempt, a)
		return
	}
	if f.byAttempt == nil {
		f.byAttempt = map[attempt]stepFailure{}
	}
	count := f.byAttempt[a].count
	wait := min(recheckUrgent<<min(count, 10), longestRetry)
	f.byAttempt[a] = stepFailure{count: count + 1, retryAt: now.Add(wait), err: err}
}

// due returns the steps of a plan that may be tried now.
func (f *stepFailures) due(view topology.View, plan topology.Plan, now time.Time) []topology.Step {
	var steps []topology.Step
	for _, step := range plan.Steps {
		if !f.byAttempt[attemptOf(view, plan.Leader, step)].retryAt.After(now) {
			steps = append(steps, step)
		} else if movesMaster(step) {
			break
		}
	}
	return steps
}

// localPort matches our end of a connection in an error. It differs every time, and would rewrite the status.
var localPort = regexp.MustCompile(`\S+:\d+->`)

// reportFailingStep puts the error of a step that keeps failing in the status, and has it tried again.
func (r *run) reportFailingStep(view topology.View, plan topology.Plan) {
	for _, step := range plan.Steps {
		failure, failed := r.memory.failures.byAttempt[attemptOf(view, plan.Leader, step)]
		if !failed {
			continue
		}
		r.RequeueAfter(max(time.Until(failure.retryAt), recheckUrgent))
		if failure.count >= reportedFailures {
			cause := localPort.ReplaceAllString(failure.err.Error(), "")
			r.MarkWaiting("StepFailing", fmt.Sprintf("the step %s keeps failing on pod %s: %s", step.Action, step.Pod, cause))
		}
	}
}

// polling slows down while a cluster waits for the same thing. Pods and Sentinels wake a pass sooner.
type polling struct {
	hold  topology.Hold
	since time.Time
}

// interval returns how long to wait before the servers are asked again.
func (p *polling) interval(hold topology.Hold, now time.Time) time.Duration {
	if hold != p.hold {
		*p = polling{hold: hold, since: now}
	}
	return min(max(now.Sub(p.since)/8, recheckUnsettled), recheckSettled)
}
