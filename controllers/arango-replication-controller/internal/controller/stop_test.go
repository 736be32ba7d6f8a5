package controller

import (
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/flotilla/flotilla/controllers/arango-replication-controller/test/double"
	"github.com/flotilla/flotilla/libs/apis/common"
	replicationv1 "github.com/flotilla/flotilla/libs/apis/replication/v1"
)

var _ = Describe("A clean stop", func() {
	var f *fixture
	BeforeEach(func() { f = newRunningFixture(fastSettings) })

	forBothAssumptions(func(assumptions double.Assumptions) {
		It("waits until no shard lags, reports that meanwhile, and resumes after a restart", func() {
			f.destination.EditBehaviour(func(b *double.Behaviour) { b.Assumptions = assumptions })
			f.createAndAwaitReady()
			f.edit(func(r *replication) { r.Spec.Cancellation.SourceReadOnly = new(true) })

			f.deleteWhileLagging()
			Expect(f.await(replicationv1.EnsuredInSync, "Consistent").Status).To(Equal(metav1.ConditionFalse))
			message := f.awaitMessage(common.Ready, "Draining")
			Expect(message).To(ContainSubstring("If the source is dead, the stop is forced at 20"))
			f.controller.ExpectNoWrites()
			Expect(f.destination.State().Stops).To(BeEmpty())

			f.destination.EditBehaviour(caughtUp)
			f.expectCleanStop()

			source := f.source.State()
			Expect(source.ReadOnly).To(BeTrue())
			Expect(source.Writes).To(Equal(f.destination.State().Received))
			Expect(source.Outgoing).To(BeEmpty())
		})
	})

	It("leaves the source writable by default, and survives the deletion of its Secrets", func() {
		f.createAndAwaitReady()
		f.deleteWhileLagging()
		for _, name := range []string{"east-auth", "east-ca", "west-auth", "west-ca"} {
			f.deleteSecret(name)
		}

		f.destination.EditBehaviour(caughtUp)
		f.expectCleanStop()
		Expect(f.source.State().ReadOnly).To(BeFalse())
	})

	It("is sent again after it has failed", func() {
		f.createAndAwaitReady()
		f.destination.OverrideAnswer(double.StopCall, 500, `{"Error":"the agency is busy"}`)
		f.delete()
		Expect(f.awaitMessage(common.Ready, "CallFailed")).To(ContainSubstring("the agency is busy"))
		Expect(f.await(replicationv1.EnsuredInSync, "Consistent").Status).To(Equal(metav1.ConditionTrue))

		f.destination.ClearOverride()
		f.expectCleanStop()
	})

	It("completes when there are no shards", func() {
		f.destination.EditBehaviour(func(b *double.Behaviour) { b.Shards = 0 })
		f.createAndAwaitReady()
		f.delete()
		f.expectCleanStop()
	})

	It("completes when the destination is also the source of a third datacenter", func() {
		f.createAndAwaitReady()
		f.destination.EditState(func(state *double.State) {
			state.Outgoing = []double.Outgoing{{ID: "third", Endpoint: []string{"https://third:8629"}}}
		})
		f.delete()
		f.expectCleanStop()
	})

	DescribeTable("completes when the syncmaster's empty lists are",
		func(emptyJSON string) {
			f.destination.EditBehaviour(func(b *double.Behaviour) { b.Empty = emptyJSON })
			f.createAndAwaitReady()
			f.delete()
			f.expectCleanStop()
		},
		Entry("left out", ""),
		Entry("null", "null"),
		Entry("[]", "[]"),
	)

	It("does not make the source read-only for a barrier that would miss shards", func() {
		f.createAndAwaitReady()
		f.destination.EditBehaviour(func(b *double.Behaviour) { b.Unassigned = 1 })
		f.delete()

		Expect(f.awaitMessage(common.Ready, "Draining")).To(ContainSubstring("first synchronization"))
		Expect(f.destination.State().Calls).To(HaveLen(1))
	})

	It("waits for the user if the syncmaster is too old for a barrier", func() {
		f.destination.EditBehaviour(func(b *double.Behaviour) { b.Old = true })
		f.createAndAwaitReady()
		f.delete()
		f.await(common.Stalled, "BarrierUnsupported")

		f.edit(func(r *replication) { r.Spec.Cancellation.EnsureInSync = new(false) })
		f.awaitGone()
		Expect(f.destination.State().Calls).To(Equal([]string{double.ConfigureCall, double.StopCall}))
	})

	It("warns if sourceReadOnly is set after the stop was sent", func() {
		f.resource.Spec.Cancellation.EnsureInSync = new(false)
		f.createAndAwaitReady()
		f.source.EditBehaviour(dead)
		f.delete()
		Eventually(f.destination.State).Should(HaveField("Status", double.Cancelling))

		f.edit(func(r *replication) { r.Spec.Cancellation.SourceReadOnly = new(true) })
		f.await(common.Ready, "Stopping")

		f.source.EditBehaviour(alive)
		Expect(f.awaitEvent("StoppedEarlier")).To(HaveSuffix("the source's mode is default"))
	})
})

var _ = Describe("A deletion ends without a stop", func() {
	var f *fixture
	BeforeEach(func() { f = newRunningFixture(fastSettings) })

	It("if the resource never had a replication", func() {
		f.destination.EditBehaviour(dead)
		f.create()
		f.await(common.Ready, "DestinationSilent")

		f.delete()
		f.awaitGone()
		f.awaitEvent("NothingStopped")
	})

	It("if the orphan annotation is set, and lifts its barrier", func() {
		f.createAndAwaitReady()
		f.deleteWhileLagging()

		f.annotate(replicationv1.OrphanAnnotation, "true")
		f.awaitGone()
		Expect(f.destination.State().Status).To(Equal(double.Running))
		Expect(f.destination.State().Stops).To(BeEmpty())
		Expect(f.source.State().ReadOnly).To(BeFalse())
	})

	It("if the destination's ArangoDeployment is gone, and makes the source writable", func() {
		deployment := f.createDeployment("west", f.destination)
		f.resource.Spec.Destination = replicationv1.Datacenter{DeploymentName: "west"}
		f.createAndAwaitReady()
		f.deleteWhileLagging()

		f.destination.EditBehaviour(dead)
		Expect(cluster.Delete(ctx, deployment)).To(Succeed())
		f.awaitGone()
		Expect(f.source.State().ReadOnly).To(BeFalse())
	})
})
