package controller

import (
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/flotilla/flotilla/controllers/arango-replication-controller/test/double"
	"github.com/flotilla/flotilla/libs/apis/common"
	replicationv1 "github.com/flotilla/flotilla/libs/apis/replication/v1"
)

// expectHeld checks that the destination is left inactive, also after a restart of the controller.
func (s *site) expectHeld() string {
	GinkgoHelper()
	message := s.await(common.Stalled, "Held").Message
	calls := s.west.State().Calls
	s.ExpectNoWrites()
	Expect(s.west.State()).To(And(HaveField("Status", "inactive"), HaveField("Calls", calls)))
	return message
}

var _ = Describe("A replication that a person has aborted", func() {
	var s *site
	BeforeEach(func() { s = newSite(cluster).run(quick) })

	DescribeTable("is held until the user asks for it again", func(before func()) {
		s.createReady()
		before()
		s.west.Abort()
		s.east.Edit(alive)
		Expect(s.expectHeld()).To(ContainSubstring(replicationv1.OverwriteAnnotation + "=true"))
		s.awaitEvent("StoppedByOthers")

		s.annotate(replicationv1.OverwriteAnnotation, "true")
		s.await(common.Ready, "Ready")
	},
		Entry("while it ran", func() {}),
		Entry("after it had failed", func() {
			s.east.Edit(dead)
			s.west.Alter(func(state *double.State) { state.Status = "failed" })
			s.await(common.Stalled, "SourceSilent")
		}),
		Entry("while a restart waited for the source", func() {
			s.west.Edit(func(b *double.Behaviour) { b.RefusesNewCredentials = true })
			s.east.Edit(dead)
			s.secret("east-auth", "tls.keyfile", s.east.Client())
			s.await(common.Stalled, "SourceSilent")
		}),
	)

	It("is not started by an annotation from before", func() {
		s.resource.Annotations = map[string]string{replicationv1.OverwriteAnnotation: "true"}
		s.createReady()
		s.west.Abort()
		Expect(s.expectHeld()).To(ContainSubstring("remove the annotation"))

		s.annotate(replicationv1.OverwriteAnnotation, "false")
		Eventually(s.status).Should(HaveField("Lifecycle.OverwriteSpent", false))
		s.annotate(replicationv1.OverwriteAnnotation, "true")
		s.await(common.Ready, "Ready")
	})

	It("is not started by a resource that comes back", func() {
		s.createReady()
		s.west.Abort()
		s.delete()
		s.awaitGone()
		s.resource = s.replication("back", "east", "west")
		s.create()
		s.expectHeld()
	})
})

var _ = Describe("A planned failover that outlasts its timeout", func() {
	var s *site
	BeforeEach(func() {
		// Long enough that a busy machine is not taken for a dead source.
		patient := quick
		patient.timing.Grace = time.Hour
		s = newSite(cluster).run(patient)
		s.resource.Spec.Cancellation.TimeoutSeconds = new(int32(3))
		s.createReady()
	})

	It("is Stalled while the source is alive, and loses no write when the destination catches up", func() {
		s.freeze()
		Expect(s.await(common.Stalled, "StopOverdue").Message).To(
			ContainSubstring(replicationv1.ForceStopAnnotation + "=true"))
		s.ExpectNoWrites()
		Expect(s.west.State().Stops).To(BeEmpty())

		s.edit(func(r *replication) { r.Spec.Cancellation.SourceReadOnly = new(true) })
		s.await(common.Stalled, "StopOverdue")
		s.west.Edit(caughtUp)
		s.expectCleanStop()
		Expect(s.west.State().Received).To(Equal(s.east.State().Writes))
	})

	It("is not forced while the destination hears a source that the controller cannot reach", func() {
		s.edit(func(r *replication) { r.Spec.Source.Auth.KeyfileSecretName = "missing" })
		s.freeze()
		s.await(common.Stalled, "StopOverdue")
		Consistently(s.west.State, 4*time.Second).Should(HaveField("Stops", BeEmpty()))

		s.east.Edit(dead)
		s.expectForcedStop()
	})

	It("is forced if the spec asks", func() {
		s.edit(func(r *replication) { r.Spec.Cancellation.ForceAfterTimeout = true })
		s.west.Edit(lagging)
		s.delete()
		s.expectForcedStop()
	})

	It("waits for a person if the replication has failed and the source is alive", func() {
		s.west.Answer(configure, 500, "")
		s.west.Alter(func(state *double.State) { state.Status = "failed" })
		s.delete()
		s.await(common.Stalled, "Failed")
		Expect(s.west.State().Stops).To(BeEmpty())
		s.annotate(replicationv1.ForceStopAnnotation, "true")
		s.expectForcedStop()
	})
})
