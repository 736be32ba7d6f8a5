package catalog

import (
	"context"
	"errors"
	"fmt"
	"time"

	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/controller/controllerutil"
	"sigs.k8s.io/controller-runtime/pkg/manager"

	"github.com/flotilla/flotilla/controllers/openstack-controller/internal/build"
	"github.com/flotilla/flotilla/controllers/openstack-controller/internal/identity"
	"github.com/flotilla/flotilla/libs/apis/common"
	identityv1 "github.com/flotilla/flotilla/libs/apis/identity/v1alpha1"
	"github.com/flotilla/flotilla/libs/apis/infrastructure/v1alpha1"
	"github.com/flotilla/flotilla/libs/kit/reconciler"
)

const (
	// resyncInterval is how soon a change that someone makes in Keystone is undone. Keystone has no watch.
	resyncInterval = time.Minute
	// predecessorFinalizer is on the resources of openstack-operator, which is not there to remove it.
	predecessorFinalizer = "kopf.zalando.org/KopfFinalizerMarker"
)

// scope is what an operation works with.
type scope struct {
	pass  *reconciler.Pass
	cloud *v1alpha1.OpenStack
	// keystone is logged in as the cloud's admin.
	keystone *identity.Session
}

// operation does one thing in Keystone for a resource.
type operation[T common.Resource] func(ctx context.Context, s scope, resource T) error

// controller reconciles one of the kinds.
type controller[T common.Resource] struct {
	// name is the kind in lower case.
	name     string
	children []client.Object
	sessions *sessionCache

	cloudRef func(resource T) identityv1.CloudRef
	// ensure makes Keystone match the resource, and remove undoes that when the resource is deleted.
	ensure operation[T]
	remove operation[T]
}

func (c controller[T]) register(ctx context.Context, mgr manager.Manager) error {
	loop := reconciler.Controller[T]{
		Name:         build.Name + "-" + c.name,
		Children:     c.children,
		Predecessors: []string{build.Predecessor},
		Reconcile:    c.reconcile,
		Finalize:     c.finalize,
	}
	return loop.Register(ctx, mgr)
}

func (c controller[T]) reconcile(ctx context.Context, pass *reconciler.Pass, resource T) error {
	pass.RequeueAfter(resyncInterval)

	err := c.run(ctx, pass, resource, c.ensure)
	if errors.Is(err, errNoKeystone) {
		ref := c.cloudRef(resource)
		return reconciler.Stall(identityv1.ReasonCloudMissing, fmt.Sprintf(
			"there is no OpenStack %s/%s with Keystone; create it, or name another in spec.cloudRef",
			ref.Namespace, ref.Name))
	}
	return err
}

func (c controller[T]) finalize(ctx context.Context, pass *reconciler.Pass, resource T) error {
	err := c.run(ctx, pass, resource, c.remove)
	if errors.Is(err, errNoKeystone) {
		// There is nothing to remove the entry from.
		return nil
	}
	return err
}

// run logs in to the resource's cloud, and calls op.
func (c controller[T]) run(ctx context.Context, pass *reconciler.Pass, resource T, op operation[T]) error {
	if controllerutil.ContainsFinalizer(resource, predecessorFinalizer) {
		return removePredecessorFinalizer(ctx, pass, resource)
	}

	ref := c.cloudRef(resource)
	cloud, err := getCloud(ctx, pass.Client(), ref)
	if errors.Is(err, errNoKeystone) {
		c.sessions.forget(ref)
	}
	if err != nil {
		return err
	}

	login, err := adminLogin(ctx, pass.Client(), cloud)
	if err != nil {
		return err
	}

	err = c.sessions.withSession(ctx, ref, login, func(session *identity.Session) error {
		return op(ctx, scope{pass: pass, cloud: cloud, keystone: session}, resource)
	})
	if _, requestFailed := errors.AsType[identity.Error](err); requestFailed {
		return keystoneUnavailable(cloud, err.Error())
	}
	return err
}

// removePredecessorFinalizer ends the pass. The patch makes the pass's copy of the resource stale, so
// the work is left to the next pass, which the patch triggers.
func removePredecessorFinalizer(ctx context.Context, pass *reconciler.Pass, resource client.Object) error {
	patched, _ := resource.DeepCopyObject().(client.Object)
	controllerutil.RemoveFinalizer(patched, predecessorFinalizer)

	patch := client.MergeFromWithOptions(resource, client.MergeFromWithOptimisticLock{})
	if err := pass.Client().Patch(ctx, patched, patch); err != nil {
		return fmt.Errorf("removing finalizer %s: %w", predecessorFinalizer, err)
	}
	return reconciler.Wait(identityv1.ReasonAdopting, "taking over from the predecessor")
}
