package controller

import (
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/flotilla/flotilla/controllers/arango-replication-controller/test/double"
	"github.com/flotilla/flotilla/libs/apis/common"
	replicationv1 "github.com/flotilla/flotilla/libs/apis/replication/v1"
)

var _ = Describe("A replication that a person has aborted", func() {
	var f *fixture
	BeforeEach(func() { f = newRunningFixture(fastSettings) })

	DescribeTable("is held until the user asks for it again",
		func(beforeAbort func()) {
			f.createAndAwaitReady()
			beforeAbort()

			f.destination.Abort()
			f.source.EditBehaviour(alive)
			Expect(f.expectHeld()).To(ContainSubstring(replicationv1.OverwriteAnnotation + "=true"))
			f.awaitEvent("StoppedByOthers")

			f.annotate(replicationv1.OverwriteAnnotation, "true")
			f.awaitReady()
		},
		Entry("if it was running", func() {}),
		Entry("if it had failed", func() {
			f.source.EditBehaviour(dead)
			f.destination.Fail()
			f.await(common.Stalled, "SourceSilent")
		}),
		Entry("if a restart was waiting for the source", func() {
			f.destination.EditBehaviour(func(b *double.Behaviour) { b.RefusesNewCredentials = true })
			f.source.EditBehaviour(dead)
			f.putSecret("east-auth", "tls.keyfile", f.source.NewClientKeyfile())
			f.await(common.Stalled, "SourceSilent")
		}),
	)

	It("is not started by an overwrite annotation that was set before the abort", func() {
		f.resource.Annotations = map[string]string{replicationv1.OverwriteAnnotation: "true"}
		f.createAndAwaitReady()
		f.destination.Abort()
		Expect(f.expectHeld()).To(ContainSubstring("remove the annotation"))

		f.annotate(replicationv1.OverwriteAnnotation, "false")
		Eventually(f.status).Should(HaveField("Lifecycle.OverwriteSpent", false))

		f.annotate(replicationv1.OverwriteAnnotation, "true")
		f.awaitReady()
	})

	It("is not started by a resource that is created again", func() {
		f.createAndAwaitReady()
		f.destination.Abort()
		f.delete()
		f.awaitGone()

		f.resource = f.newReplication("back", "east", "west")
		f.create()
		f.expectHeld()
	})
})

var _ = Describe("A planned failover that outlasts its timeout", func() {
	var f *fixture
	BeforeEach(func() {
		// With this, a source counts as dead only after the stop's whole timeout. That keeps a busy
		// machine from looking like a dead source.
		patient := fastSettings
		patient.timing.SourceDeadAfter = time.Hour

		f = newRunningFixture(patient)
		f.resource.Spec.Cancellation.TimeoutSeconds = new(int32(3))
		f.createAndAwaitReady()
	})

	It("is Stalled while the source is alive, and loses no write when the destination catches up", func() {
		f.deleteWhileLagging()
		message := f.awaitMessage(common.Stalled, "StopOverdue")
		Expect(message).To(ContainSubstring(replicationv1.ForceStopAnnotation + "=true"))
		f.controller.ExpectNoWrites()
		Expect(f.destination.State().Stops).To(BeEmpty())

		f.edit(func(r *replication) { r.Spec.Cancellation.SourceReadOnly = new(true) })
		f.await(common.Stalled, "StopOverdue")

		f.destination.EditBehaviour(caughtUp)
		f.expectCleanStop()
		Expect(f.destination.State().Received).To(Equal(f.source.State().Writes))
	})

	It("is not forced while the destination hears from a source that the controller cannot reach", func() {
		f.edit(func(r *replication) { r.Spec.Source.Auth.KeyfileSecretName = "missing" })
		f.deleteWhileLagging()
		f.await(common.Stalled, "StopOverdue")
		Consistently(f.destination.State, 4*time.Second).Should(HaveField("Stops", BeEmpty()))

		f.source.EditBehaviour(dead)
		f.expectForcedStop()
	})

	It("is forced if the spec asks for that", func() {
		f.edit(func(r *replication) { r.Spec.Cancellation.ForceAfterTimeout = true })
		f.destination.EditBehaviour(lagging)
		f.delete()
		f.expectForcedStop()
	})

	It("waits for the user if the replication has failed and the source is alive", func() {
		f.destination.OverrideAnswer(double.ConfigureCall, 500, "")
		f.destination.Fail()
		f.delete()
		f.await(common.Stalled, "Failed")
		Expect(f.destination.State().Stops).To(BeEmpty())

		f.annotate(replicationv1.ForceStopAnnotation, "true")
		f.expectForcedStop()
	})
})
