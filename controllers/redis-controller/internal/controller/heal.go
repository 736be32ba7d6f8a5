package controller

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/log"

	"github.com/flotilla/flotilla/controllers/redis-controller/internal/build"
	"github.com/flotilla/flotilla/controllers/redis-controller/internal/server"
	"github.com/flotilla/flotilla/controllers/redis-controller/internal/topology"
	"github.com/flotilla/flotilla/libs/apis/redis/v1beta1"
)

// heal observes, decides and acts once.
func (r *run) heal(ctx context.Context) (observation, topology.Plan, error) {
	seen := r.observe(ctx)
	plan := topology.Decide(seen.View)
	r.memory.sawLeader(plan.Route != "" && plan.Route == plan.Leader)
	r.memory.listen(seen.Sentinels, server.Logins(r.settings, r.settings.SentinelPassword))
	routeErr := r.route(ctx, seen.View, plan.Route)
	due := r.memory.failures.due(seen.View, plan, time.Now())
	if len(due) == 0 {
		return seen, plan, routeErr
	}

	// A view is not of one instant. One taken across a switchover shows no master, or two.
	r.RequeueAfter(recheckUrgent)
	leader, leaderless := plan.Leader, seen.Leaderless
	seen = r.observe(ctx)
	// The first plan may have reset that clock, and the second would then begin its wait anew.
	seen.Leaderless = leaderless
	plan = topology.Decide(seen.View)
	if plan.Leader != leader {
		return seen, plan, routeErr
	}
	for _, step := range plan.Steps {
		if !slices.Contains(due, step) {
			continue
		}
		if err := r.recordBefore(ctx, seen.View, leader, step); err != nil {
			return seen, plan, errors.Join(routeErr, err)
		}
		err := r.act(ctx, seen.View, plan.Leader, step)
		r.memory.failures.record(attemptOf(seen.View, leader, step), err, time.Now())
		switch {
		case err != nil:
			// Servers come and go, and the next pass sees what is still to do.
			log.FromContext(ctx).Info("A step failed", "step", step.Action, "pod", step.Pod, "error", err.Error())
			if movesMaster(step) {
				return seen, plan, routeErr
			}
		case movesMaster(step):
			routeErr = r.route(ctx, seen.View, step.Pod)
			r.cluster.Status.Master = step.Pod
			if step.Action == topology.SwitchTo {
				plan.Leader, plan.Route = step.Pod, step.Pod
			}
		}
	}
	return seen, plan, routeErr
}

// movesMaster reports whether the steps that follow depend on this one.
func movesMaster(step topology.Step) bool {
	return step.Action == topology.Promote || step.Action == topology.SwitchTo
}

// recordBefore writes to the status what nothing would show once the step is done.
func (r *run) recordBefore(ctx context.Context, view topology.View, leader string, step topology.Step) error {
	switch step.Action {
	case topology.SwitchTo:
		return r.beginSwitchover(ctx, view, leader)
	case topology.Promote:
		return r.recordDataLoss(ctx, view, step.Pod)
	default:
		return nil
	}
}

func (r *run) act(ctx context.Context, view topology.View, leader string, step topology.Step) error {
	log.FromContext(ctx).Info("Acting", "step", step.Action, "pod", step.Pod, "master", leader)
	addresses := map[string]string{}
	var sentinels []string
	for _, member := range view.Members {
		addresses[member.Name] = member.Address
	}
	for _, sentinel := range view.Sentinels {
		if addresses[sentinel.Name] = sentinel.Address; sentinel.Answered {
			sentinels = append(sentinels, sentinel.Address)
		}
	}
	onMember := func(use func(*server.Conn) error) error {
		return server.With(ctx, addresses[step.Pod], server.Logins(r.settings, r.settings.Password), use)
	}
	onSentinel := func(use func(*server.Conn) error) error {
		return server.With(ctx, addresses[step.Pod], server.Logins(r.settings, r.settings.SentinelPassword), use)
	}
	announce := func(err error, reason, message string) error {
		if err == nil {
			r.Event(corev1.EventTypeNormal, reason, message)
		}
		return err
	}

	switch _, epoch := topology.Named(view.Sentinels); step.Action {
	case topology.Promote:
		return announce(onMember(func(conn *server.Conn) error { return conn.Promote(ctx) }), "Promoted", "Made "+step.Pod+" master")
	case topology.Follow:
		wasMaster := slices.ContainsFunc(view.Members, func(m topology.Member) bool { return m.Name == step.Pod && (m.Master || m.SteppedDown) })
		return onMember(func(conn *server.Conn) error {
			if err := conn.Follow(ctx, addresses[leader]); err != nil || !wasMaster {
				return err
			}
			return conn.DropClients(ctx)
		})
	case topology.Overrule:
		epoch = server.NewEpoch(epoch)
		fallthrough
	case topology.Tell:
		return onSentinel(func(conn *server.Conn) error {
			return conn.Tell(ctx, r.settings, addresses[leader], epoch, view.Sentinels)
		})
	case topology.Reset:
		return onSentinel(func(conn *server.Conn) error {
			if err := conn.Reset(ctx); err != nil {
				return err
			}
			return conn.Tell(ctx, r.settings, addresses[leader], epoch, view.Sentinels)
		})
	case topology.SwitchTo:
		err := server.Switchover{Settings: r.settings, Master: addresses[leader], Target: addresses[step.Pod], Sentinels: sentinels}.Run(ctx)
		return announce(err, "SwitchedOver", fmt.Sprintf("Moved the master from %s to %s", leader, step.Pod))
	case topology.Replace:
		return r.DeletePod(ctx, cmp.Or(r.members.pod(step.Pod), r.sentinels.pod(step.Pod)))
	}
	return fmt.Errorf("there is no action %q", step.Action)
}

// route points the master Service at master, which may be nobody, and the replica
// Service at those that have been in sync. The new master is labelled last: for an
// instant there may be none, but never two.
func (r *run) route(ctx context.Context, view topology.View, master string) error {
	var faults []error
	label := func(name, role string) {
		if pod := r.members.pod(name); pod != nil {
			faults = append(faults, r.Patch(ctx, pod, func() {
				if delete(pod.Labels, v1beta1.RoleLabel); role != "" {
					metav1.SetMetaDataLabel(&pod.ObjectMeta, v1beta1.RoleLabel, role)
				}
			}))
		}
	}
	for _, member := range view.Members {
		switch {
		case member.Name == master:
		case !member.Answered && member.Ready && r.members.pod(member.Name).Labels[v1beta1.RoleLabel] == build.Replica:
			// One slow answer is for readiness to judge.
		case member.Live && !member.Loading && (member.Linked || master == ""):
			label(member.Name, build.Replica)
		default:
			label(member.Name, "")
		}
	}
	label(master, build.Master)
	return errors.Join(faults...)
}
