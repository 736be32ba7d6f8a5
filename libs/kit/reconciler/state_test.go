package reconciler_test

import (
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/flotilla/flotilla/libs/apis/common"
	"github.com/flotilla/flotilla/libs/apis/infrastructure/v1alpha1"
	"github.com/flotilla/flotilla/libs/kit/kittest"
)

var _ = Describe("StateOf", func() {
	// Each spec starts with a resource that has the first state.
	var (
		namespace string
		resource  *v1alpha1.Mcrouter
	)

	// reportedState waits until a resource is Ready, and returns which state its last pass had.
	reportedState := func(resource *v1alpha1.Mcrouter) string {
		GinkgoHelper()
		return kittest.Await(ctx, cluster, resource, common.Ready, "Ready").Message
	}

	BeforeEach(func() {
		cleanupDone.Store(true)
		createdStates.Store(0)
		closedStates.Store(0)

		namespace = kittest.Namespace(ctx, cluster)
		startController(namespace)
		resource = createResource(namespace, "first", routeState, "a")
		Expect(reportedState(resource)).To(Equal("state 1"))
	})

	It("keeps a separate value for each resource, through a change of the spec", func() {
		second := createResource(namespace, "second", routeState, "a")
		Expect(reportedState(second)).To(Equal("state 2"))

		kittest.Edit(ctx, cluster, resource, func() { resource.Spec.PriorityClassName = "other" })
		Expect(reportedState(resource)).To(Equal("state 1"))
		Expect(closedStates.Load()).To(BeZero())
	})

	It("drops the value when the resource is suspended", func() {
		kittest.Edit(ctx, cluster, resource, func() { resource.Spec.Suspend = true })
		kittest.Await(ctx, cluster, resource, common.Ready, "Suspended")
		Expect(closedStates.Load()).To(BeEquivalentTo(1))

		kittest.Edit(ctx, cluster, resource, func() { resource.Spec.Suspend = false })
		Expect(reportedState(resource)).To(Equal("state 2"))
	})

	It("drops the value when the resource is deleted", func() {
		Expect(cluster.Delete(ctx, resource)).To(Succeed())
		Eventually(closedStates.Load).Should(BeEquivalentTo(1))

		again := createResource(namespace, "first", routeState, "a")
		Expect(reportedState(again)).To(Equal("state 2"))
	})

	It("drops the value when the resource is replaced, even if no pass sees it deleted", func() {
		replacement := newResource(namespace, "first", routeState, "a")
		replaceDuringPass(resource, replacement)

		Expect(reportedState(replacement)).To(Equal("state 2"))
		Expect(closedStates.Load()).To(BeEquivalentTo(1))
	})
})
