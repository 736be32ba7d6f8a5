package reconciler_test

import (
	"context"
	"errors"
	"sync"
	"sync/atomic"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	monitoringv1 "github.com/prometheus-operator/prometheus-operator/pkg/apis/monitoring/v1"
	"github.com/prometheus/client_golang/prometheus/testutil"
	corev1 "k8s.io/api/core/v1"
	eventsv1 "k8s.io/api/events/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/manager"
	"sigs.k8s.io/controller-runtime/pkg/metrics"

	"github.com/flotilla/flotilla/libs/apis/common"
	"github.com/flotilla/flotilla/libs/apis/infrastructure/v1alpha1"
	"github.com/flotilla/flotilla/libs/kit/app"
	"github.com/flotilla/flotilla/libs/kit/kittest"
	"github.com/flotilla/flotilla/libs/kit/labels"
	"github.com/flotilla/flotilla/libs/kit/monitoring"
	"github.com/flotilla/flotilla/libs/kit/reconciler"
)

var (
	ctx     = context.Background()
	cluster *kittest.Cluster
	// cleanupDone is what the test controller's finalizer waits for.
	cleanupDone atomic.Bool
	// forgotten counts the calls of Forget.
	forgotten atomic.Int32
	// passGate blocks a pass, and blockedPasses counts the passes that reached it.
	passGate      sync.Mutex
	blockedPasses atomic.Int32
)

// reconcile is a small controller. It borrows the Mcrouter kind: each pool becomes
// a ConfigMap and an unowned Secret, and the route says how the pass ends.
func reconcile(ctx context.Context, pass *reconciler.Pass, resource *v1alpha1.Mcrouter) error {
	switch resource.Spec.Route {
	case "stall":
		return reconciler.Stall("Asked", "the route says so")
	case "fail":
		return errors.New("the route says so")
	case "hang":
		<-ctx.Done()
		return ctx.Err()
	case "hold":
		blockedPasses.Add(1)
		passGate.Lock()
		defer passGate.Unlock()
	case "state":
		return reportState(pass)
	case "workloads":
		return applyWorkloads(ctx, pass, resource)
	case "wait":
		pass.MarkWaiting("First", "the route says so")
		pass.MarkWaiting("Second", "so does this")
	}
	id := labels.Identity{Controller: "test", Parent: resource, Selector: map[string]string{"app": resource.Name}}
	for pool := range resource.Spec.Pools {
		if err := pass.Apply(
			ctx, &corev1.ConfigMap{ObjectMeta: id.Meta(pool), Data: map[string]string{"key": "ours"}},
		); err != nil {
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

var testApp = app.App{
	Name:        "test",
	AddToScheme: v1alpha1.AddToScheme,
	Resources:   []client.Object{&v1alpha1.Mcrouter{}},
	Setup: func(ctx context.Context, mgr manager.Manager) error {
		return reconciler.Controller[*v1alpha1.Mcrouter]{
			Name:      "test",
			Children:  append([]client.Object{&corev1.ConfigMap{}, &corev1.Secret{}}, workloadKinds...),
			Reconcile: reconcile,
			Forget:    func(client.ObjectKey) { forgotten.Add(1) },
			Finalize: func(_ context.Context, pass *reconciler.Pass, _ *v1alpha1.Mcrouter) error {
				if !cleanupDone.Load() {
					pass.MarkWaiting("CleaningUp", "not yet")
					pass.RequeueAfter(100 * time.Millisecond)
				}
				return nil
			},
		}.Register(ctx, mgr)
	},
}

var _ = BeforeSuite(func() {
	scheme, err := testApp.Scheme()
	Expect(err).NotTo(HaveOccurred())
	cluster = kittest.Start(scheme, "../../../deploy/mcrouter-controller/chart/generated/crds")
})

var _ = Describe("The loop", func() {
	var (
		namespace  string
		controller *kittest.Controller
		resource   *v1alpha1.Mcrouter
	)
	create := func(name, route string, pools ...string) *v1alpha1.Mcrouter {
		created := &v1alpha1.Mcrouter{
			ObjectMeta: metav1.ObjectMeta{Namespace: namespace, Name: name},
			Spec:       v1alpha1.McrouterSpec{Route: route, Pools: map[string]v1alpha1.Pool{}},
		}
		for _, pool := range pools {
			created.Spec.Pools[pool] = v1alpha1.Pool{Servers: []string{"host:1"}}
		}
		Expect(cluster.Create(ctx, created)).To(Succeed())
		return created
	}
	await := func(condition, reason string) metav1.Condition {
		GinkgoHelper()
		return kittest.Await(ctx, cluster, resource, condition, reason)
	}
	child := func(name string) *corev1.ConfigMap {
		GinkgoHelper()
		return kittest.Fetch[corev1.ConfigMap](ctx, cluster, namespace, name)
	}
	events := func() ([]eventsv1.Event, error) {
		var list eventsv1.EventList
		err := cluster.List(ctx, &list, client.InNamespace(namespace))
		return list.Items, err
	}

	BeforeEach(func() {
		cleanupDone.Store(false)
		namespace = kittest.Namespace(ctx, cluster)
		controller = cluster.Run(ctx, testApp, namespace, "testdata/role.yaml")
		resource = create("parent", "ready", "a", "b")
		await(common.Ready, "Ready")
	})

	It("writes each thing once, and then nothing", func() {
		Eventually(events).Should(ConsistOf(HaveField("Reason", "Ready")))
		// A finalizer, four children, the status and the event.
		Expect(controller.Take()).To(HaveLen(7))
		controller.ExpectNoWrites()
	})

	It("repairs a child that is edited, unlabelled or deleted, and says so", func() {
		edited := child("a")
		kittest.Edit(ctx, cluster, edited, func() { edited.Data["key"] = "theirs" })
		Eventually(func() map[string]string { return child("a").Data }).Should(HaveKeyWithValue("key", "ours"))
		Eventually(events).Should(ContainElement(HaveField("Note", "Repaired ConfigMap a: data was changed or removed")))

		kittest.Edit(ctx, cluster, edited, func() { edited.Labels = nil })
		Eventually(func() map[string]string { return child("a").Labels }).Should(HaveKey(labels.Controller))

		Expect(cluster.Delete(ctx, edited)).To(Succeed())
		Expect(child("a").UID).NotTo(Equal(edited.UID))
	})

	It("forgets a resource that is replaced during a pass", func() {
		passGate.Lock()
		release := sync.OnceFunc(passGate.Unlock)
		defer release()
		kittest.Edit(ctx, cluster, resource, func() { resource.Spec.Route = "hold" })
		Eventually(blockedPasses.Load).Should(BeEquivalentTo(1))
		before := forgotten.Load()
		kittest.Edit(ctx, cluster, resource, func() { resource.Finalizers = nil })
		Expect(cluster.Delete(ctx, resource)).To(Succeed())
		resource = create("parent", "ready", "c")
		release()
		await(common.Ready, "Ready")
		Expect(forgotten.Load()).To(BeNumerically(">", before))
	})

	It("prunes an unwanted child, but not an unowned one", func() {
		unwanted := child("b")
		kittest.Edit(ctx, cluster, resource, func() { delete(resource.Spec.Pools, "b") })
		kittest.AwaitGone(ctx, cluster, unwanted)
		await(common.Ready, "Ready")
		Expect(kittest.Fetch[corev1.Secret](ctx, cluster, namespace, "b").OwnerReferences).To(BeEmpty())
	})

	DescribeTable("reports how a pass ended, prunes nothing it did not reach, and recovers",
		func(route, condition, reason string) {
			before := child("a")
			kittest.Edit(ctx, cluster, resource, func() { resource.Spec.Route = route })
			Expect(await(condition, reason)).To(And(
				HaveField("Status", metav1.ConditionTrue), HaveField("Message", "the route says so"),
			))
			controller.ExpectNoWrites()
			Expect(child("a").UID).To(Equal(before.UID))

			kittest.Edit(ctx, cluster, resource, func() { resource.Spec.Route = "ready" })
			await(common.Ready, "Ready")
		},
		Entry("stalled", "stall", common.Stalled, "Asked"),
		Entry("failed", "fail", common.Reconciling, "Retrying"),
		Entry("waiting", "wait", common.Reconciling, "First"),
	)

	It("reports someone else's object, leaves it alone, and goes on once it is gone", func() {
		theirs := &corev1.ConfigMap{ObjectMeta: metav1.ObjectMeta{Namespace: namespace, Name: "taken"}}
		Expect(cluster.Create(ctx, theirs)).To(Succeed())
		resource = create("second", "ready", "taken")
		Expect(await(common.Stalled, "NameTaken").Message).To(HavePrefix("ConfigMap taken exists"))
		Expect(child("taken").ResourceVersion).To(Equal(theirs.ResourceVersion))

		Expect(cluster.Delete(ctx, theirs)).To(Succeed())
		await(common.Ready, "Ready")
	})

	It("stalls on a child that the server refuses", func() {
		resource = create("second", "ready", "Not_A_Name")
		Expect(await(common.Stalled, "ChildRefused").Message).To(ContainSubstring("metadata.name"))
	})

	It("is not held up by resources that hang", func() {
		for _, name := range []string{"h0", "h1", "h2", "h3", "h4", "h5", "h6", "h7", "h8", "h9"} {
			create(name, "hang")
		}
		resource = create("second", "ready", "c")
		await(common.Ready, "Ready")
	})

	It("repairs nothing while suspended, but still finalizes", func() {
		kittest.Edit(ctx, cluster, resource, func() { resource.Spec.Suspend = true })
		Expect(await(common.Ready, "Suspended").Status).To(Equal(metav1.ConditionUnknown))
		Expect(await(common.Monitored, "Suspended").Status).To(Equal(metav1.ConditionUnknown))
		deleted := child("a")
		Expect(cluster.Delete(ctx, deleted)).To(Succeed())
		controller.ExpectNoWrites()
		kittest.AwaitGone(ctx, cluster, deleted)

		Expect(cluster.Delete(ctx, resource)).To(Succeed())
		Eventually(events).Should(ContainElement(HaveField("Reason", "CleaningUp")))
		cleanupDone.Store(true)
		kittest.AwaitGone(ctx, cluster, resource)
	})

	It("forgets, once resumed, a condition that no longer applies", func() {
		kittest.Edit(ctx, cluster, resource, func() { resource.Spec.Suspend = true })
		await(common.Ready, "Suspended")
		meta.SetStatusCondition(&resource.Status.Conditions, metav1.Condition{Type: "Rare", Status: "True", Reason: "Seen"})
		Expect(cluster.Status().Update(ctx, resource)).To(Succeed())
		Expect(await("Rare", "Suspended").Status).To(Equal(metav1.ConditionUnknown))

		kittest.Edit(ctx, cluster, resource, func() { resource.Spec.Suspend = false })
		await(common.Ready, "Ready")
		Expect(resource.Status.Conditions).NotTo(ContainElement(HaveField("Reason", "Suspended")))
	})

	It("sets Ready to false after a pass that has run out of time", func() {
		controller.Stop()
		DeferCleanup(reconciler.SetPassTimeout(time.Second))
		controller.Start()
		kittest.Edit(ctx, cluster, resource, func() { resource.Spec.Route = "hang" })
		Expect(await(common.Ready, "Retrying").Message).To(ContainSubstring("deadline exceeded"))
	})

	It("exports conditions as a metric for as long as the resource exists", func() {
		series := func() (int, error) { return testutil.GatherAndCount(metrics.Registry, "flotilla_resource_condition") }
		controller.ExpectNoWrites()
		before, err := series()
		Expect(err).NotTo(HaveOccurred())

		resource = create("second", "ready")
		Eventually(series).Should(Equal(before + 4))
		cleanupDone.Store(true)
		Expect(cluster.Delete(ctx, resource)).To(Succeed())
		Eventually(series).Should(Equal(before))
	})

	It("follows the monitoring CRDs as they come, go and come again", func() {
		for range 2 {
			await(common.Monitored, "CRDsMissing")
			remove := cluster.InstallCRDs(kittest.Tool("monitoring-crds"))
			await(common.Monitored, "Applied")

			monitor := kittest.Fetch[monitoringv1.PodMonitor](ctx, cluster, namespace, "parent")
			Expect(cluster.Delete(ctx, monitor)).To(Succeed())
			Expect(kittest.Fetch[monitoringv1.PodMonitor](ctx, cluster, namespace, "parent").UID).NotTo(Equal(monitor.UID))

			kittest.Edit(ctx, cluster, resource, func() { resource.Spec.Monitoring.Enabled = new(false) })
			kittest.AwaitGone(ctx, cluster, monitor)
			kittest.Edit(ctx, cluster, resource, func() { resource.Spec.Monitoring.Enabled = nil })
			await(common.Monitored, "Applied")
			remove()
		}
		await(common.Monitored, "CRDsMissing")
		await(common.Ready, "Ready")
	})
})
