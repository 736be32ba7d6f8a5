package reconciler_test

import (
	"fmt"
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
	"sigs.k8s.io/controller-runtime/pkg/metrics"

	"github.com/flotilla/flotilla/libs/apis/common"
	"github.com/flotilla/flotilla/libs/apis/infrastructure/v1alpha1"
	"github.com/flotilla/flotilla/libs/kit/kittest"
	"github.com/flotilla/flotilla/libs/kit/labels"
	"github.com/flotilla/flotilla/libs/kit/reconciler"
)

var _ = Describe("The loop", func() {
	// Each spec starts with a Ready resource that has the ConfigMaps and Secrets "a" and "b".
	var (
		namespace  string
		controller *kittest.Controller
		resource   *v1alpha1.Mcrouter
	)

	await := func(condition, reason string) metav1.Condition {
		GinkgoHelper()
		return kittest.Await(ctx, cluster, resource, condition, reason)
	}
	editResource := func(change func()) {
		GinkgoHelper()
		kittest.Edit(ctx, cluster, resource, change)
	}
	fetchConfigMap := func(name string) *corev1.ConfigMap {
		GinkgoHelper()
		return kittest.Fetch[corev1.ConfigMap](ctx, cluster, namespace, name)
	}
	listEvents := func() ([]eventsv1.Event, error) {
		var events eventsv1.EventList
		err := cluster.List(ctx, &events, client.InNamespace(namespace))
		return events.Items, err
	}

	BeforeEach(func() {
		cleanupDone.Store(false)
		namespace = kittest.Namespace(ctx, cluster)
		controller = startController(namespace)
		resource = createResource(namespace, "parent", routeReady, "a", "b")
		await(common.Ready, "Ready")
	})

	It("writes each object once, and then nothing", func() {
		Eventually(listEvents).Should(ConsistOf(HaveField("Reason", "Ready")))

		// The finalizer, four children, the status and the event.
		Expect(controller.Take()).To(HaveLen(7))
		controller.ExpectNoWrites()
	})

	Context("for children,", func() {
		It("repairs one that is edited, loses its labels or is deleted", func() {
			child := fetchConfigMap("a")

			By("repairing its data, with an event")
			kittest.Edit(ctx, cluster, child, func() { child.Data["key"] = "theirs" })
			Eventually(fetchConfigMap).WithArguments("a").Should(HaveField("Data", HaveKeyWithValue("key", "ours")))
			const note = "Repaired ConfigMap a: data was changed or removed"
			Eventually(listEvents).Should(ContainElement(HaveField("Note", note)))

			By("repairing its labels, without which it leaves the informer cache")
			kittest.Edit(ctx, cluster, child, func() { child.Labels = nil })
			Eventually(fetchConfigMap).WithArguments("a").Should(HaveField("Labels", HaveKey(labels.Controller)))

			By("creating it again")
			Expect(cluster.Delete(ctx, child)).To(Succeed())
			Expect(fetchConfigMap("a").UID).NotTo(Equal(child.UID))
		})

		It("prunes one that is no longer wanted, unless it is unowned", func() {
			unwanted := fetchConfigMap("b")
			editResource(func() { delete(resource.Spec.Pools, "b") })
			kittest.AwaitGone(ctx, cluster, unwanted)
			await(common.Ready, "Ready")

			unowned := kittest.Fetch[corev1.Secret](ctx, cluster, namespace, "b")
			Expect(unowned.OwnerReferences).To(BeEmpty())
		})

		It("reports someone else's object of the same name, leaves it alone, and continues once it is gone", func() {
			theirs := &corev1.ConfigMap{ObjectMeta: metav1.ObjectMeta{Namespace: namespace, Name: "taken"}}
			Expect(cluster.Create(ctx, theirs)).To(Succeed())

			resource = createResource(namespace, "second", routeReady, "taken")
			Expect(await(common.Stalled, "NameTaken").Message).To(HavePrefix("ConfigMap taken exists"))
			Expect(fetchConfigMap("taken").ResourceVersion).To(Equal(theirs.ResourceVersion))

			Expect(cluster.Delete(ctx, theirs)).To(Succeed())
			await(common.Ready, "Ready")
		})

		It("stalls on one that the API server refuses", func() {
			resource = createResource(namespace, "second", routeReady, "Not_A_Name")
			Expect(await(common.Stalled, "ChildRefused").Message).To(ContainSubstring("metadata.name"))
		})
	})

	DescribeTable("reports how a pass ended, keeps the children, and recovers",
		func(route, wantCondition, wantReason string) {
			before := fetchConfigMap("a")

			editResource(func() { resource.Spec.Route = route })
			condition := await(wantCondition, wantReason)
			Expect(condition.Status).To(Equal(metav1.ConditionTrue))
			Expect(condition.Message).To(Equal(routeMessage))
			controller.ExpectNoWrites()
			Expect(fetchConfigMap("a").UID).To(Equal(before.UID))

			editResource(func() { resource.Spec.Route = routeReady })
			await(common.Ready, "Ready")
		},
		Entry("when it stalled", routeStall, common.Stalled, "Asked"),
		Entry("when it failed", routeFail, common.Reconciling, "Retrying"),
		Entry("when it was marked as waiting twice", routeWait, common.Reconciling, "First"),
	)

	It("sets Ready to false after a pass that timed out", func() {
		controller.Stop()
		DeferCleanup(reconciler.SetPassTimeout(time.Second))
		controller.Start()

		editResource(func() { resource.Spec.Route = routeHang })
		Expect(await(common.Ready, "Retrying").Message).To(ContainSubstring("deadline exceeded"))
	})

	It("is not held up by other resources that hang", func() {
		for i := range 10 {
			createResource(namespace, fmt.Sprint("hanging-", i), routeHang)
		}

		resource = createResource(namespace, "second", routeReady, "c")
		await(common.Ready, "Ready")
	})

	It("calls Forget for a resource that is replaced during a pass", func() {
		before := forgetCalls.Load()
		replacement := newResource(namespace, resource.Name, routeReady, "c")
		replaceDuringPass(resource, replacement)

		kittest.Await(ctx, cluster, replacement, common.Ready, "Ready")
		Expect(forgetCalls.Load()).To(BeNumerically(">", before))
	})

	Context("for a suspended resource,", func() {
		BeforeEach(func() {
			editResource(func() { resource.Spec.Suspend = true })
			await(common.Ready, "Suspended")
		})

		It("repairs nothing, but still finalizes", func() {
			Expect(await(common.Ready, "Suspended").Status).To(Equal(metav1.ConditionUnknown))
			Expect(await(common.Monitored, "Suspended").Status).To(Equal(metav1.ConditionUnknown))

			child := fetchConfigMap("a")
			Expect(cluster.Delete(ctx, child)).To(Succeed())
			controller.ExpectNoWrites()
			kittest.AwaitGone(ctx, cluster, child)

			By("finalizing")
			Expect(cluster.Delete(ctx, resource)).To(Succeed())
			Eventually(listEvents).Should(ContainElement(HaveField("Reason", "CleaningUp")))
			cleanupDone.Store(true)
			kittest.AwaitGone(ctx, cluster, resource)
		})

		It("removes a condition that the controller does not set again once it is resumed", func() {
			rare := metav1.Condition{Type: "Rare", Status: metav1.ConditionTrue, Reason: "Seen"}
			meta.SetStatusCondition(&resource.Status.Conditions, rare)
			Expect(cluster.Status().Update(ctx, resource)).To(Succeed())
			Expect(await("Rare", "Suspended").Status).To(Equal(metav1.ConditionUnknown))

			editResource(func() { resource.Spec.Suspend = false })
			await(common.Ready, "Ready")
			Expect(resource.Status.Conditions).NotTo(ContainElement(HaveField("Reason", "Suspended")))
		})
	})

	It("exports conditions as a metric for as long as the resource exists", func() {
		countSeries := func() (int, error) {
			return testutil.GatherAndCount(metrics.Registry, "flotilla_resource_condition")
		}
		controller.ExpectNoWrites()
		before, err := countSeries()
		Expect(err).NotTo(HaveOccurred())

		// Ready, Reconciling, Stalled and Monitored.
		resource = createResource(namespace, "second", routeReady)
		Eventually(countSeries).Should(Equal(before + 4))

		cleanupDone.Store(true)
		Expect(cluster.Delete(ctx, resource)).To(Succeed())
		Eventually(countSeries).Should(Equal(before))
	})

	It("follows the monitoring CRDs as they are installed, removed and installed again", func() {
		fetchMonitor := func() *monitoringv1.PodMonitor {
			GinkgoHelper()
			return kittest.Fetch[monitoringv1.PodMonitor](ctx, cluster, namespace, "parent")
		}

		for range 2 {
			await(common.Monitored, "CRDsMissing")
			removeCRDs := cluster.InstallCRDs(kittest.Tool("monitoring-crds"))
			await(common.Monitored, "Applied")

			By("repairing a deleted PodMonitor")
			monitor := fetchMonitor()
			Expect(cluster.Delete(ctx, monitor)).To(Succeed())
			Expect(fetchMonitor().UID).NotTo(Equal(monitor.UID))

			By("pruning it while monitoring is turned off")
			editResource(func() { resource.Spec.Monitoring.Enabled = new(false) })
			kittest.AwaitGone(ctx, cluster, monitor)
			editResource(func() { resource.Spec.Monitoring.Enabled = nil })
			await(common.Monitored, "Applied")

			removeCRDs()
		}

		await(common.Monitored, "CRDsMissing")
		await(common.Ready, "Ready")
	})
})
