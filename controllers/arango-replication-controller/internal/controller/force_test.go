package controller

import (
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/flotilla/flotilla/controllers/arango-replication-controller/test/double"
	"github.com/flotilla/flotilla/libs/apis/common"
	replicationv1 "github.com/flotilla/flotilla/libs/apis/replication/v1"
)

var _ = Describe("A stop", func() {
	var f *fixture
	BeforeEach(func() { f = newRunningFixture(fastSettings) })

	forBothAssumptions(func(assumptions double.Assumptions) {
		BeforeEach(func() {
			f.destination.EditBehaviour(func(b *double.Behaviour) { b.Assumptions = assumptions })
			f.createAndAwaitReady()
			f.source.EditBehaviour(dead)
		})

		It("is forced after the timeout when the source is dead", func() {
			f.delete()
			Eventually(f.status).Should(HaveField("Lifecycle.Step", replicationv1.Draining))
			Consistently(f.destination.State, 500*time.Millisecond).Should(HaveField("Stops", BeEmpty()))

			f.shortenStopTimeout()
			f.expectForcedStop()
			Expect(f.awaitEvent("SourceModeUnknown")).To(ContainSubstring("arangosync abort outgoing sync"))
		})

		It("is forced at once by the annotation, but only after the deletion", func() {
			f.annotate(replicationv1.ForceStopAnnotation, "true")
			Consistently(f.destination.State, 300*time.Millisecond).Should(HaveField("Stops", BeEmpty()))

			f.delete()
			f.expectForcedStop()
			Expect(f.destination.State().Calls).NotTo(ContainElement(double.PlaceBarrierCall))
		})
	})

	It("needs no barrier without ensureInSync, and can be forced when it is stuck", func() {
		f.resource.Spec.Cancellation.EnsureInSync = new(false)
		f.createAndAwaitReady()
		f.source.EditBehaviour(dead)
		f.delete()
		Eventually(f.destination.State).Should(HaveField("Status", double.Cancelling))

		// This keeps the resource around for long enough to see its conditions.
		f.destination.EditBehaviour(func(b *double.Behaviour) { b.Paused = true })

		By("giving the annotation an invalid value")
		f.annotate(replicationv1.ForceStopAnnotation, "yes")
		Eventually(f.awaitMessage).WithArguments(common.Ready, "Stopping").
			Should(ContainSubstring(`"yes" is neither true nor false`))

		By("correcting it")
		f.annotate(replicationv1.ForceStopAnnotation, "true")
		Expect(f.await(replicationv1.Aborted, "Forced").Status).To(Equal(metav1.ConditionTrue))

		f.destination.EditBehaviour(func(b *double.Behaviour) { b.Paused = false })
		f.expectForcedStop()
		Expect(f.destination.State().Calls).To(Equal([]string{double.ConfigureCall, double.StopCall, double.StopCall}))
	})

	It("is forced when the replication has failed and the source is dead", func() {
		f.createAndAwaitReady()
		f.destination.OverrideAnswer(double.ConfigureCall, 500, "")
		f.destination.Fail()
		f.source.EditBehaviour(dead)

		f.delete()
		f.expectForcedStop()
	})

	Context("when the source's ArangoDeployment is being deleted", func() {
		BeforeEach(func() {
			deployment := f.createDeployment("east", f.source)
			deployment.SetFinalizers([]string{"example.com/hold"})
			Expect(cluster.Update(ctx, deployment)).To(Succeed())

			f.resource.Spec.Source = replicationv1.Datacenter{DeploymentName: "east", Auth: f.resource.Spec.Source.Auth}
			f.createAndAwaitReady()
			Expect(cluster.Delete(ctx, deployment)).To(Succeed())
		})

		It("is clean while the source still serves", func() {
			f.delete()
			f.expectCleanStop()
		})

		It("is forced without waiting for the timeout once the source is dead", func() {
			f.source.EditBehaviour(dead)
			f.delete()
			f.expectForcedStop()
		})
	})

	DescribeTable("that is forced while only the controller can reach the source",
		func(cancellation replicationv1.Cancellation, wantReadOnly bool, wantEntries int) {
			f.resource.Spec.Cancellation = cancellation
			f.resource.Annotations = map[string]string{replicationv1.ForceStopAnnotation: "true"}
			f.createAndAwaitReady()

			// Without credentials, the destination cannot notify the source.
			f.destination.EditState(func(state *double.State) { state.Credentials = double.Credentials{} })
			f.delete()
			f.expectForcedStop()

			Expect(f.source.State().ReadOnly).To(Equal(wantReadOnly))
			Expect(f.source.State().Outgoing).To(HaveLen(wantEntries))
		},
		Entry("leaves the source alone by default", replicationv1.Cancellation{}, false, 1),
		Entry("removes its entry with cleanUpSource", replicationv1.Cancellation{CleanUpSource: true}, false, 0),
		Entry("makes it read-only with sourceReadOnly", replicationv1.Cancellation{SourceReadOnly: new(true)}, true, 0),
	)
})

var _ = DescribeTable("Giving up on a stop makes the source writable",
	func(injectFault func(*fixture)) {
		impatient := fastSettings
		impatient.timing.GiveUpAfter = time.Second
		f := newRunningFixture(impatient)
		f.createAndAwaitReady()
		f.deleteWhileLagging()

		injectFault(f)
		f.shortenStopTimeout()

		f.awaitGone()
		Expect(f.source.State().ReadOnly).To(BeFalse())
		Expect(f.awaitEvent("StopAbandoned")).To(ContainSubstring("may still run"))
	},
	Entry("through the destination, if that only refuses the stop", func(f *fixture) {
		f.destination.OverrideAnswer(double.StopCall, 500, "")
		f.edit(func(r *replication) { r.Spec.Cancellation.ForceAfterTimeout = true })
	}),
	Entry("directly, if the destination is dead", func(f *fixture) {
		f.destination.EditBehaviour(dead)
	}),
)
