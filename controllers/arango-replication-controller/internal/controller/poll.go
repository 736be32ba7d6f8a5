package controller

import (
	"context"
	"errors"
	"fmt"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/flotilla/flotilla/controllers/arango-replication-controller/internal/access"
	"github.com/flotilla/flotilla/controllers/arango-replication-controller/internal/lifecycle"
	"github.com/flotilla/flotilla/controllers/arango-replication-controller/internal/syncmaster"
	replicationv1 "github.com/flotilla/flotilla/libs/apis/replication/v1"
	"github.com/flotilla/flotilla/libs/kit/reconciler"
)

// pollAndReport polls if that is due, and then sets the status from the latest poll.
func (c *controller) pollAndReport(ctx context.Context, pass *reconciler.Pass, resource *replication) error {
	state := reconciler.StateOf(pass, func() *pollState { return newPollState(resource, c.cache) })

	if state.inputsChanged(ctx, resource) {
		state.resetSchedule()
	}
	if state.isDue() {
		if err := c.poll(ctx, pass, resource, state); err != nil {
			return err
		}
	}

	state.result.report(pass, resource)
	// A delay of zero would mean no requeue at all.
	pass.RequeueAfter(max(time.Until(state.nextPoll), time.Millisecond))
	return nil
}

// poll advances the state machine once, and leaves the result in state. After an error, the poll is
// still due.
func (c *controller) poll(ctx context.Context, pass *reconciler.Pass, resource *replication, state *pollState) error {
	saved := savedLifecycle(resource)
	obs := c.newObservation(ctx, pass, resource, state)
	destination := syncmaster.New(obs.Destination.Config)
	destination.PreferredEndpoint = state.preferredEndpoint

	lifecycle.Observe(ctx, saved, obs, destination)
	if err := checkShutdown(ctx); err != nil {
		return err
	}
	// The calls can have taken long.
	obs.Now = time.Now()

	decision, err := c.owners.decide(ctx, resource, saved, obs)
	if err != nil {
		return err
	}

	if decision.Action != lifecycle.NoAction {
		if err := saveBeforeAction(ctx, pass, resource, decision); err != nil {
			return err
		}
		actionErr := lifecycle.Act(ctx, decision, obs, destination)
		if err := checkShutdown(ctx); err != nil {
			return err
		}
		decision = lifecycle.HandleResult(decision, obs, actionErr)
	}
	recordEvents(pass, decision.Events)

	state.inputs = inputsOf(resource)
	state.preferredEndpoint = destination.PreferredEndpoint
	state.result = newPollResult(obs, decision, state.result.lastContact)
	c.metrics.record(resource, state.result)

	progressed := !equality.Semantic.DeepEqual(saved, decision.State)
	state.scheduleNextPoll(obs, decision, progressed)
	return nil
}

// newObservation fills in the part of an observation that comes from Kubernetes.
func (c *controller) newObservation(
	ctx context.Context, pass *reconciler.Pass, resource *replication, state *pollState,
) *lifecycle.Observation {
	obs := &lifecycle.Observation{Now: time.Now(), Timing: c.settings.timing, Intent: intentOf(resource)}

	// Deleting a namespace, or a folder of manifests, also deletes the Secrets that the stop needs.
	state.secrets.ServeStale = obs.Intent.Deleted
	resolver := access.Resolver{Reader: pass.Reader(), Namespace: resource.Namespace, Secrets: &state.secrets}
	obs.Source, obs.Destination = resolver.Resolve(ctx, &resource.Spec)

	for _, datacenter := range []*lifecycle.Datacenter{&obs.Source, &obs.Destination} {
		datacenter.Timeout = c.settings.callTimeout
		datacenter.Dial = c.settings.dial
	}
	return obs
}

// saveBeforeAction writes the state of a decision to status, so that the controller knows after a
// crash which request it may have sent. It fails with a conflict if the decision is out of date.
func saveBeforeAction(
	ctx context.Context, pass *reconciler.Pass, resource *replication, decision lifecycle.Decision,
) error {
	// The user may have changed the resource while the syncmasters were being asked. Saving does not
	// always notice that, because it writes nothing if the status is unchanged.
	latest := &replication{}
	if err := pass.Reader().Get(ctx, client.ObjectKeyFromObject(resource), latest); err != nil {
		return fmt.Errorf("reading the resource again before acting: %w", err)
	}
	if inputsOf(latest) != inputsOf(resource) {
		groupResource := replicationv1.GroupVersion.WithResource("arangodeploymentreplications").GroupResource()
		return apierrors.NewConflict(groupResource, resource.Name, errors.New("it has changed"))
	}

	// The events go first, so that a crash repeats one and does not lose it.
	recordEvents(pass, decision.Events)
	resource.Status.Lifecycle = decision.State
	return pass.SaveStatus(ctx)
}

// checkShutdown returns an error if the controller is shutting down. The calls that this has
// cancelled must not be mistaken for a syncmaster that does not answer.
func checkShutdown(ctx context.Context) error {
	if errors.Is(ctx.Err(), context.Canceled) {
		return context.Canceled
	}
	return nil
}

// savedLifecycle returns a copy of the state machine's state. A resource that kube-arangodb may have
// configured begins in the step Inherited, so that deleting it stops that replication even if this
// controller has never seen it run.
func savedLifecycle(resource *replication) replicationv1.Lifecycle {
	status := &resource.Status
	saved := *status.Lifecycle.DeepCopy()

	// Our conditions have an observedGeneration, and those of kube-arangodb do not.
	configured := meta.FindStatusCondition(status.Conditions, replicationv1.Configured)
	polledBefore := configured != nil && configured.ObservedGeneration > 0
	if saved.Step != "" || polledBefore {
		return saved
	}

	deleted := resource.DeletionTimestamp != nil
	switch {
	case status.Phase == replicationv1.PhaseFailed && !deleted:
		// kube-arangodb ignored a resource once it had failed, so people have probably acted by hand. In the
		// step Held, the controller leaves the destination alone until the user allows it to be overwritten.
		saved.Step = replicationv1.Held
	case configured != nil || status.Phase != "" || deleted:
		saved.Step = replicationv1.Inherited
	}
	return saved
}

func recordEvents(pass *reconciler.Pass, events []lifecycle.Event) {
	for _, event := range events {
		eventType := corev1.EventTypeNormal
		if event.Warning {
			eventType = corev1.EventTypeWarning
		}
		pass.Event(eventType, event.Reason, event.Message)
	}
}
