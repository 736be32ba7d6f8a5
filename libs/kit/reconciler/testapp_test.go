package reconciler_test

import (
	"context"
	"errors"
	"fmt"
	"sync/atomic"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/wait"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/manager"

	"github.com/flotilla/flotilla/libs/apis/common"
	"github.com/flotilla/flotilla/libs/apis/infrastructure/v1alpha1"
	"github.com/flotilla/flotilla/libs/kit/app"
	"github.com/flotilla/flotilla/libs/kit/labels"
	"github.com/flotilla/flotilla/libs/kit/monitoring"
	"github.com/flotilla/flotilla/libs/kit/reconciler"
	"github.com/flotilla/flotilla/libs/kit/workload"
)

// This file is the controller that the specs run. It borrows the Mcrouter kind, and gives its fields
// another meaning: spec.route says what a pass does.

const (
	// routeReady makes a ConfigMap and an unowned Secret for each entry of spec.pools.
	routeReady = "ready"
	// routeWait does the same, and marks the resource as waiting.
	routeWait = "wait"

	// These three end the pass at once with an error, or when it times out.
	routeStall = "stall"
	routeFail  = "fail"
	routeHang  = "hang"

	// routeAwaitReplacement blocks until the informer cache has another resource of the same name.
	routeAwaitReplacement = "await-replacement"
	// routeState puts the serial number of the resource's testState into the Ready message.
	routeState = "state"
	// routeWorkloads makes a workload of each kind, and never stops waiting.
	routeWorkloads = "workloads"
	// routeOwnSet makes a StatefulSet that is named like the resource, and never stops waiting.
	routeOwnSet = "own-set"
)

const (
	routeMessage = "the route says so"
	// defaultUser is the ID that the workloads run as by default.
	defaultUser = 999
)

var (
	// cleanupDone is what the finalizer waits for.
	cleanupDone atomic.Bool

	forgetCalls               atomic.Int32
	passesAwaitingReplacement atomic.Int32
	createdStates             atomic.Int32
	closedStates              atomic.Int32
)

var testApp = app.App{
	Name:        "test",
	AddToScheme: v1alpha1.AddToScheme,
	Resources:   []client.Object{&v1alpha1.Mcrouter{}},
	Setup:       register,
}

func register(ctx context.Context, mgr manager.Manager) error {
	controller := reconciler.Controller[*v1alpha1.Mcrouter]{
		Name: "test",
		Children: []client.Object{
			&corev1.ConfigMap{},
			&corev1.Secret{},
			&appsv1.StatefulSet{},
			&appsv1.Deployment{},
			&batchv1.Job{},
		},
		Reconcile: reconcile,
		Finalize:  finalize,
		Forget:    func(client.ObjectKey) { forgetCalls.Add(1) },
	}
	return controller.Register(ctx, mgr)
}

func reconcile(ctx context.Context, pass *reconciler.Pass, resource *v1alpha1.Mcrouter) error {
	switch resource.Spec.Route {
	case routeReady:
		return applyPools(ctx, pass, resource)
	case routeWait:
		pass.MarkWaiting("First", routeMessage)
		pass.MarkWaiting("Second", "so does this")
		return applyPools(ctx, pass, resource)
	case routeStall:
		return reconciler.Stall("Asked", routeMessage)
	case routeFail:
		return errors.New(routeMessage)
	case routeHang:
		<-ctx.Done()
		return ctx.Err()
	case routeAwaitReplacement:
		return awaitReplacement(ctx, pass, resource)
	case routeState:
		state := reconciler.StateOf(pass, newTestState)
		pass.SetReadyMessage(fmt.Sprint("state ", state.serial))
		return nil
	case routeWorkloads:
		return applyWorkloads(ctx, pass, resource)
	case routeOwnSet:
		pass.MarkWaiting("Starting", "the pods are on their way")
		return pass.Apply(ctx, statefulSet(resource, resource.Name))
	default:
		return fmt.Errorf("unknown route %q", resource.Spec.Route)
	}
}

func finalize(_ context.Context, pass *reconciler.Pass, _ *v1alpha1.Mcrouter) error {
	if !cleanupDone.Load() {
		pass.MarkWaiting("CleaningUp", "not yet")
		pass.RequeueAfter(100 * time.Millisecond)
	}
	return nil
}

func identity(resource *v1alpha1.Mcrouter, part string) labels.Identity {
	return labels.Identity{Controller: "test", Parent: resource, Selector: map[string]string{"part": part}}
}

func applyPools(ctx context.Context, pass *reconciler.Pass, resource *v1alpha1.Mcrouter) error {
	id := identity(resource, "pools")
	for pool := range resource.Spec.Pools {
		configMap := &corev1.ConfigMap{ObjectMeta: id.Meta(pool), Data: map[string]string{"key": "ours"}}
		if err := pass.Apply(ctx, configMap); err != nil {
			return err
		}
		if err := pass.ApplyUnowned(ctx, &corev1.Secret{ObjectMeta: id.Meta(pool)}); err != nil {
			return err
		}
	}
	pass.SetReadyMessage("done")

	target := monitoring.Target{Identity: id, Name: resource.Name, Port: "metrics", Interval: time.Minute}
	return pass.Monitor(ctx, target, resource.Spec.Monitoring, true)
}

func awaitReplacement(ctx context.Context, pass *reconciler.Pass, resource *v1alpha1.Mcrouter) error {
	passesAwaitingReplacement.Add(1)

	isReplaced := func(ctx context.Context) (bool, error) {
		var cached v1alpha1.Mcrouter
		err := pass.Client().Get(ctx, client.ObjectKeyFromObject(resource), &cached)
		return err == nil && cached.UID != resource.UID, client.IgnoreNotFound(err)
	}
	if err := wait.PollUntilContextCancel(ctx, 20*time.Millisecond, true, isReplaced); err != nil {
		return err
	}
	return reconciler.Wait("Replaced", routeMessage)
}

type testState struct {
	serial int32
}

func newTestState() *testState {
	return &testState{serial: createdStates.Add(1)}
}

func (*testState) Close() {
	closedStates.Add(1)
}

func statefulSet(resource *v1alpha1.Mcrouter, name string) *appsv1.StatefulSet {
	id := identity(resource, "set")
	return &appsv1.StatefulSet{
		ObjectMeta: id.Meta(name),
		Spec: appsv1.StatefulSetSpec{
			Replicas: new(int32(2)),
			Selector: id.LabelSelector(),
			Template: podTemplate(id, resource.Spec.PodSettings),
		},
	}
}

// applyWorkloads makes workloads with the names "set", "deployment" and "job".
func applyWorkloads(ctx context.Context, pass *reconciler.Pass, resource *v1alpha1.Mcrouter) error {
	settings := resource.Spec.PodSettings
	set := statefulSet(resource, "set")

	id := identity(resource, "deployment")
	deployment := &appsv1.Deployment{
		ObjectMeta: id.Meta("deployment"),
		Spec:       appsv1.DeploymentSpec{Selector: id.LabelSelector(), Template: podTemplate(id, settings)},
	}

	id = identity(resource, "job")
	job := &batchv1.Job{
		ObjectMeta: id.Meta("job"),
		Spec:       batchv1.JobSpec{Template: podTemplate(id, settings)},
	}
	job.Spec.Template.Spec.RestartPolicy = corev1.RestartPolicyNever

	pass.MarkWaiting("Starting", "the pods are on their way")
	return pass.Apply(ctx, set, deployment, job)
}

func podTemplate(id labels.Identity, settings common.PodSettings) corev1.PodTemplateSpec {
	pod := corev1.PodSpec{Containers: []corev1.Container{{Name: "main", Image: "none"}}}
	return workload.Template(id, pod, defaultUser, settings)
}
