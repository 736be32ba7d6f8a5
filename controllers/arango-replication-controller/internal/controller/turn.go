package controller

import (
	"context"
	"errors"
	"strconv"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/utils/ptr"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/flotilla/flotilla/controllers/arango-replication-controller/internal/access"
	"github.com/flotilla/flotilla/controllers/arango-replication-controller/internal/lifecycle"
	"github.com/flotilla/flotilla/controllers/arango-replication-controller/internal/syncmaster"
	replicationv1 "github.com/flotilla/flotilla/libs/apis/replication/v1"
	"github.com/flotilla/flotilla/libs/kit/reconciler"
)

const defaultTimeoutSeconds = 900

// advance gives the state machine a turn if one is due, and reports where it stands.
// Passes are more frequent than turns: every write of status starts one.
func (c *controller) advance(ctx context.Context, pass *reconciler.Pass, resource *replication) error {
	memory := c.memories.of(resource, c.cache)
	if memory.due(ctx, resource) {
		if err := c.turn(ctx, pass, resource, memory); err != nil {
			return err
		}
	}
	memory.outcome.report(pass, resource)
	pass.RequeueAfter(max(time.Until(memory.next), time.Millisecond))
	return nil
}

func (c *controller) turn(ctx context.Context, pass *reconciler.Pass, resource *replication, memory *memory) error {
	memory.next = time.Time{}
	before := startingState(resource)
	view := &lifecycle.View{Now: time.Now(), Timing: c.timing, Wish: wishOf(resource)}
	memory.secrets.Keep = view.Deleted
	view.Source, view.Destination = access.Resolver{Reader: pass.Reader(), Namespace: resource.Namespace, Secrets: &memory.secrets}.Resolve(ctx, &resource.Spec)
	for _, side := range []*lifecycle.Side{&view.Source, &view.Destination} {
		side.Budget, side.Dial = c.budget, c.dial
	}
	destination := syncmaster.New(view.Destination.Config)
	destination.Answered = memory.answered

	lifecycle.Observe(ctx, before, view, destination)
	view.Now = time.Now()
	if stopping(ctx) {
		return ctx.Err()
	}
	decision, err := c.claims.decide(ctx, c.cache, resource, before, view)
	if err != nil {
		return err
	}

	if decision.Action != "" {
		// Observing can take long, and the user may have asked for something else meanwhile.
		latest := &replication{}
		if err := pass.Reader().Get(ctx, client.ObjectKeyFromObject(resource), latest); err != nil {
			return err
		}
		if inputsOf(latest) != inputsOf(resource) {
			return apierrors.NewConflict(replicationv1.GroupVersion.WithResource("arangodeploymentreplications").GroupResource(), resource.Name, errors.New("it has changed"))
		}
		// First, since a crash had better repeat an event than lose it.
		announce(pass, decision)
		resource.Status.Lifecycle = decision.State
		if err := pass.SaveStatus(ctx); err != nil {
			return err
		}
		err := lifecycle.Act(ctx, decision, view, destination)
		if stopping(ctx) {
			return ctx.Err()
		}
		decision = lifecycle.Settle(decision, view, err)
	}
	announce(pass, decision)

	memory.answered = destination.Answered
	memory.remember(resource, view, decision, !equality.Semantic.DeepEqual(before, decision.State))
	c.metrics.record(resource, memory.outcome)
	return nil
}

// stopping tells the controller's own end from a server's silence.
func stopping(ctx context.Context) bool { return errors.Is(ctx.Err(), context.Canceled) }

// startingState marks a resource that kube-arangodb may have configured, so that deleting
// it stops that replication even if this controller has never seen it run.
func startingState(resource *replication) replicationv1.Lifecycle {
	status := &resource.Status
	state := *status.Lifecycle.DeepCopy()
	// kube-arangodb's conditions have no generation.
	configured := meta.FindStatusCondition(status.Conditions, replicationv1.Configured)
	hadTurn := configured != nil && configured.ObservedGeneration > 0
	if state.Step == "" && !hadTurn && (configured != nil || status.Phase != "" || resource.DeletionTimestamp != nil) {
		state.Step = replicationv1.Inherited
		// kube-arangodb ignored it from then on, so people will have acted by hand.
		if status.Phase == replicationv1.PhaseFailed && resource.DeletionTimestamp == nil {
			state.Step = replicationv1.Held
		}
	}
	return state
}

func wishOf(resource *replication) lifecycle.Wish {
	asks := func(annotation string) bool {
		yes, _ := strconv.ParseBool(resource.Annotations[annotation])
		return yes
	}
	cancellation := resource.Spec.Cancellation
	replace, _ := syncmaster.Normalize(resource.Annotations[replicationv1.ReplaceSourceAnnotation])
	return lifecycle.Wish{
		Deleted:        resource.DeletionTimestamp != nil,
		Force:          asks(replicationv1.ForceStopAnnotation),
		Orphan:         asks(replicationv1.OrphanAnnotation),
		Overwrite:      asks(replicationv1.OverwriteAnnotation),
		EnsureInSync:   ptr.Deref(cancellation.EnsureInSync, true),
		SourceReadOnly: ptr.Deref(cancellation.SourceReadOnly, false),
		CleanUpSource:  cancellation.CleanUpSource,
		ResetShards:    resource.Spec.ResetFailedShards,
		Timeout:        time.Duration(ptr.Deref(cancellation.TimeoutSeconds, defaultTimeoutSeconds)) * time.Second,
		Replace:        replace,

		ForceAfterTimeout: cancellation.ForceAfterTimeout,
	}
}

func announce(pass *reconciler.Pass, decision lifecycle.Decision) {
	for _, event := range decision.Events {
		severity := corev1.EventTypeNormal
		if event.Warning {
			severity = corev1.EventTypeWarning
		}
		pass.Event(severity, event.Reason, event.Message)
	}
}
