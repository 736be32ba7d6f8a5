package reconciler_test

import (
	"fmt"
	"sync/atomic"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/flotilla/flotilla/libs/apis/common"
	"github.com/flotilla/flotilla/libs/apis/infrastructure/v1alpha1"
	"github.com/flotilla/flotilla/libs/kit/kittest"
	"github.com/flotilla/flotilla/libs/kit/reconciler"
)

// createdStates and closedStates count the values of testState.
var createdStates, closedStates atomic.Int32

type testState struct {
	serial int32
}

func (*testState) Close() { closedStates.Add(1) }

// reportState puts the serial number of the resource's state into the Ready message.
func reportState(pass *reconciler.Pass) error {
	state := reconciler.StateOf(pass, func() *testState {
		return &testState{serial: createdStates.Add(1)}
	})
	pass.SetReadyMessage(fmt.Sprint("state ", state.serial))
	return nil
}

var _ = Describe("StateOf", func() {
	It("keeps a value for each resource until that is suspended or deleted", func() {
		cleanupDone.Store(true)
		namespace := kittest.Namespace(ctx, cluster)
		cluster.Run(ctx, testApp, namespace, "testdata/role.yaml")

		create := func(name string) *v1alpha1.Mcrouter {
			resource := &v1alpha1.Mcrouter{ObjectMeta: metav1.ObjectMeta{Namespace: namespace, Name: name}}
			resource.Spec.Route = "state"
			resource.Spec.Pools = map[string]v1alpha1.Pool{"a": {Servers: []string{"host:1"}}}
			Expect(cluster.Create(ctx, resource)).To(Succeed())
			return resource
		}
		readyMessage := func(resource *v1alpha1.Mcrouter) string {
			GinkgoHelper()
			return kittest.Await(ctx, cluster, resource, common.Ready, "Ready").Message
		}

		first := create("first")
		Expect(readyMessage(first)).To(Equal("state 1"))
		Expect(readyMessage(create("second"))).To(Equal("state 2"))

		By("keeping it through a change of the spec")
		kittest.Edit(ctx, cluster, first, func() { first.Spec.PriorityClassName = "other" })
		Expect(readyMessage(first)).To(Equal("state 1"))
		Expect(closedStates.Load()).To(BeZero())

		By("dropping it on suspension")
		kittest.Edit(ctx, cluster, first, func() { first.Spec.Suspend = true })
		kittest.Await(ctx, cluster, first, common.Ready, "Suspended")
		Expect(closedStates.Load()).To(BeEquivalentTo(1))
		kittest.Edit(ctx, cluster, first, func() { first.Spec.Suspend = false })
		Expect(readyMessage(first)).To(Equal("state 3"))

		By("dropping it on deletion")
		Expect(cluster.Delete(ctx, first)).To(Succeed())
		Eventually(closedStates.Load).Should(BeEquivalentTo(2))
		Expect(readyMessage(create("first"))).To(Equal("state 4"))
	})
})
