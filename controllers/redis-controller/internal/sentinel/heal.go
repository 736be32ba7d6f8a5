package sentinel

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/log"

	"github.com/flotilla/flotilla/controllers/redis-controller/internal/conn"
	"github.com/flotilla/flotilla/controllers/redis-controller/internal/replication"
	"github.com/flotilla/flotilla/controllers/redis-controller/internal/sentinel/switchover"
	"github.com/flotilla/flotilla/controllers/redis-controller/internal/sentinel/topology"
	"github.com/flotilla/flotilla/controllers/redis-controller/internal/server"
	"github.com/flotilla/flotilla/libs/apis/redis/v1beta1"
)

// heal observes the cluster, decides what to do, and does it. It returns what it last saw and planned.
func (p *clusterPass) heal(ctx context.Context) (observation, topology.Plan, error) {
	p.ignoreInitialPromoteAnnotation()
	earlyErr := p.labelRolesEarly(ctx)

	first := p.observe(ctx)
	firstPlan := topology.Decide(first.View)
	p.state.updateLeaderlessSince(firstPlan.IsServing())
	p.state.subscriptions.update(conn.ToSentinels(p.settings), answeringSentinels(first.View))
	labelErr := p.labelRoles(ctx, first.View, firstPlan.ServiceTarget)
	labelErr = errors.Join(earlyErr, labelErr)

	due := p.state.failures.dueSteps(first.View, firstPlan, time.Now())
	if len(due) == 0 {
		return first, firstPlan, labelErr
	}
	p.RequeueAfter(recheckUrgent)

	// A view is not of one instant: one taken during a switchover shows no master, or two.
	// So a step is taken only if a second view calls for it too.
	second := p.observe(ctx)
	// Both plans must count the same time without a master, or the second would wait again for what the first has
	// already waited for.
	second.Leaderless = first.Leaderless
	plan := topology.Decide(second.View)
	if plan.Leader != firstPlan.Leader {
		return second, plan, labelErr
	}

	for _, step := range plan.Steps {
		if !slices.Contains(due, step) {
			continue
		}
		if err := p.saveStatusBeforeStep(ctx, second.View, firstPlan.Leader, step); err != nil {
			return second, plan, errors.Join(labelErr, err)
		}

		succeeded := p.tryStep(ctx, second.View, plan.Leader, step)
		if !step.MovesMaster() {
			continue
		}
		if !succeeded {
			break
		}

		// This sets every label again, so the earlier errors no longer count.
		labelErr = p.labelRoles(ctx, second.View, step.Pod)
		p.cluster.Status.Master = step.Pod
		p.divertAliases(ctx)
		// After a switchover, the plan still names the old master, which must not get into the status. A plan
		// with a Promote step already names the promoted member, and the next pass confirms that it serves.
		if step.Action == topology.SwitchTo {
			plan.Leader = step.Pod
			plan.ServiceTarget = step.Pod
		}
	}
	return second, plan, labelErr
}

// saveStatusBeforeStep saves the facts that could not be observed after the step: who was master before a
// switchover, or that a promoted member had lost the keys.
func (p *clusterPass) saveStatusBeforeStep(
	ctx context.Context, view topology.View, leader string, step topology.Step,
) error {
	switch step.Action {
	case topology.SwitchTo:
		return p.beginSwitchover(ctx, view, leader)
	case topology.Promote:
		return p.recordDataLoss(ctx, view, step.Pod)
	default:
		return nil
	}
}

// tryStep reports whether a step succeeded. A failure does not fail the pass: servers come and go,
// and the next pass sees what is still to do.
func (p *clusterPass) tryStep(ctx context.Context, view topology.View, leader string, step topology.Step) bool {
	logger := log.FromContext(ctx).WithValues("step", step.Action, "pod", step.Pod)
	logger.Info("Acting", "master", leader)

	err := p.takeStep(ctx, view, leader, step)
	p.state.failures.record(newAttempt(view, leader, step), err, time.Now())
	if err != nil {
		logger.Info("A step failed", "error", err.Error())
	}
	return err == nil
}

func (p *clusterPass) takeStep(ctx context.Context, view topology.View, leader string, step topology.Step) error {
	address := view.AddressOf(step.Pod)

	switch step.Action {
	case topology.Promote:
		return p.promote(ctx, view.MemberNamed(step.Pod))
	case topology.Follow:
		return p.follow(ctx, view.MemberNamed(step.Pod), view.AddressOf(leader))
	case topology.Tell:
		return server.Announce(ctx, p.settings, address, newAnnouncement(view, leader))
	case topology.Overrule:
		announcement := newAnnouncement(view, leader)
		announcement.Epoch = replication.NextEpoch(announcement.Epoch, time.Now())
		return server.Announce(ctx, p.settings, address, announcement)
	case topology.Reset:
		return p.resetSentinel(ctx, address, newAnnouncement(view, leader))
	case topology.SwitchTo:
		return p.switchOver(ctx, view, leader, step.Pod)
	case topology.Replace:
		return p.DeletePod(ctx, cmp.Or(p.members.pod(step.Pod), p.sentinels.pod(step.Pod)))
	default:
		return fmt.Errorf("there is no action %q", step.Action)
	}
}

func (p *clusterPass) promote(ctx context.Context, member topology.Member) error {
	err := server.With(ctx, conn.ToMembers(p.settings), member.Address, func(c *server.Client) error {
		return c.Promote(ctx)
	})
	if err != nil {
		return err
	}

	p.Event(corev1.EventTypeNormal, v1beta1.ReasonPromoted, "Made "+member.Name+" master")
	return nil
}

func (p *clusterPass) follow(ctx context.Context, member topology.Member, masterAddress string) error {
	return server.With(ctx, conn.ToMembers(p.settings), member.Address, func(c *server.Client) error {
		if err := c.Follow(ctx, masterAddress); err != nil {
			return err
		}
		if member.Master || member.SteppedDown {
			return c.DisconnectClients(ctx, p.settings)
		}
		return nil
	})
}

// newAnnouncement returns what to tell a Sentinel: the leader's address, the configuration epoch that the
// Sentinels already have, and its peers, which are the Sentinels that are not terminating.
func newAnnouncement(view topology.View, leader string) server.Announcement {
	_, epoch := replication.NamedMasters(view.Sentinels)
	announcement := server.Announcement{Master: view.AddressOf(leader), Epoch: epoch}

	for _, sentinel := range view.Sentinels {
		if !sentinel.Terminating {
			peer := replication.Sentinel{Address: sentinel.Address, SentinelState: sentinel.SentinelState}
			announcement.Peers = append(announcement.Peers, peer)
		}
	}
	return announcement
}

func (p *clusterPass) resetSentinel(ctx context.Context, address string, announcement server.Announcement) error {
	return server.With(ctx, conn.ToSentinels(p.settings), address, func(c *server.Client) error {
		if err := c.ResetSentinel(ctx); err != nil {
			return err
		}
		return c.Announce(ctx, p.settings, announcement)
	})
}

func (p *clusterPass) switchOver(ctx context.Context, view topology.View, leader, target string) error {
	move := switchover.Switchover{
		Settings:  p.settings,
		Master:    view.AddressOf(leader),
		Target:    view.AddressOf(target),
		Sentinels: answeringSentinels(view),
	}
	if err := move.Run(ctx); err != nil {
		return err
	}

	message := fmt.Sprintf("Moved the master from %s to %s", leader, target)
	p.Event(corev1.EventTypeNormal, v1beta1.ReasonSwitchedOver, message)
	return nil
}
