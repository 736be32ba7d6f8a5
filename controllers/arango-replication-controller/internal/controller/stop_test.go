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

// freeze deletes a resource whose destination lags, and waits until the source is read-only.
func (s *site) freeze() {
	GinkgoHelper()
	s.west.Edit(lagging)
	s.delete()
	Eventually(s.status).Should(HaveField("Lifecycle.Stop.Barrier", replicationv1.BarrierFrozen))
	Expect(s.east.State().ReadOnly).To(BeTrue())
}

func (s *site) expectCleanStop() {
	GinkgoHelper()
	s.awaitGone()
	Expect(s.west.State()).To(And(HaveField("Status", "inactive"), HaveField("Stops", ConsistOf(And(HaveField("Force", false), HaveField("Drained", true))))))
}

func (s *site) expectForcedStop() {
	GinkgoHelper()
	s.awaitGone()
	Expect(s.west.State()).To(And(HaveField("Status", "inactive"), HaveField("Stops", ContainElement(HaveField("Force", true)))))
	Expect(s.awaitEvent("Forced")).To(ContainSubstring("may be lost"))
}

func (s *site) timeOut() {
	GinkgoHelper()
	s.edit(func(r *replication) { r.Spec.Cancellation.TimeoutSeconds = new(int32(1)) })
}

var _ = Describe("Deleting a replication", func() {
	var s *site
	BeforeEach(func() { s = newSite(cluster).run(quick) })

	eachAlternative(func(_ bool, assume func(*double.Behaviour)) {
		BeforeEach(func() {
			s.west.Edit(assume)
			s.createReady()
		})

		It("stops once no shard lags, reports meanwhile, and resumes after a restart (scenario 4, faults 9 and 18)", func() {
			s.edit(func(r *replication) { r.Spec.Cancellation.SourceReadOnly = new(true) })
			s.freeze()
			Expect(s.await(replicationv1.EnsuredInSync, "Consistent").Status).To(Equal(metav1.ConditionFalse))
			Expect(s.await(common.Ready, "Draining").Message).To(ContainSubstring("If the source is dead, the stop is forced at 20"))
			s.ExpectNoWrites()
			Expect(s.west.State().Stops).To(BeEmpty())

			s.west.Edit(caughtUp)
			s.expectCleanStop()
			Expect(s.east.State()).To(And(HaveField("ReadOnly", true), HaveField("Writes", s.west.State().Received), HaveField("Outgoing", BeEmpty())))
		})

		It("is forced after the timeout when the source is dead (fault 3)", func() {
			s.east.Edit(dead)
			s.delete()
			Eventually(s.status).Should(HaveField("Lifecycle.Step", replicationv1.Draining))
			Consistently(s.west.State, 500*time.Millisecond).Should(HaveField("Stops", BeEmpty()))
			s.timeOut()
			s.expectForcedStop()
			Expect(s.awaitEvent("SourceModeUnknown")).To(ContainSubstring("arangosync abort outgoing sync"))
		})

		It("is forced at once by the annotation", func() {
			s.east.Edit(dead)
			s.annotate(replicationv1.ForceStopAnnotation, "true")
			Consistently(s.west.State, 300*time.Millisecond).Should(HaveField("Stops", BeEmpty()), "before the deletion")
			s.delete()
			s.expectForcedStop()
			Expect(s.west.State().Calls).NotTo(ContainElement(placeBarrier))
		})
	})

	It("leaves the source writable by default, and needs no Secret that was deleted with it", func() {
		s.createReady()
		s.freeze()
		for _, name := range []string{"east-auth", "east-ca", "west-auth", "west-ca"} {
			s.dropSecret(name)
		}
		s.west.Edit(caughtUp)
		s.expectCleanStop()
		Expect(s.east.State().ReadOnly).To(BeFalse())
	})

	It("sets no barrier without ensureInSync, and forces a stop that is stuck", func() {
		s.resource.Spec.Cancellation.EnsureInSync = new(false)
		s.createReady()
		s.east.Edit(dead)
		s.delete()
		Eventually(s.west.State).Should(HaveField("Status", "cancelling"))
		s.west.Edit(func(b *double.Behaviour) { b.Paused = true })
		s.annotate(replicationv1.ForceStopAnnotation, "yes")
		Eventually(func() string { return s.await(common.Ready, "Stopping").Message }).Should(ContainSubstring(`"yes" is neither true nor false`))
		s.annotate(replicationv1.ForceStopAnnotation, "true")
		Expect(s.await(replicationv1.Aborted, "Forced").Status).To(Equal(metav1.ConditionTrue))
		s.west.Edit(func(b *double.Behaviour) { b.Paused = false })
		s.expectForcedStop()
		Expect(s.west.State().Calls).To(Equal([]string{configure, stop, stop}))
	})

	It("survives a stop that fails, and sends it again (fault 1)", func() {
		s.createReady()
		s.west.Answer(stop, 500, `{"Error":"the agency is busy"}`)
		s.delete()
		Expect(s.await(common.Ready, "CallFailed").Message).To(ContainSubstring("the agency is busy"))
		Expect(s.await(replicationv1.EnsuredInSync, "Consistent").Status).To(Equal(metav1.ConditionTrue))
		s.west.Mend()
		s.expectCleanStop()
	})

	It("ends when the destination's deployment is gone, and thaws the source (fault 2)", func() {
		deployment := s.deployment("west", s.west)
		s.resource.Spec.Destination = replicationv1.Datacenter{DeploymentName: "west"}
		s.createReady()
		s.freeze()
		s.west.Edit(dead)
		Expect(cluster.Delete(ctx, deployment)).To(Succeed())
		s.awaitGone()
		Expect(s.east.State().ReadOnly).To(BeFalse())
	})

	DescribeTable("does not wait for the timeout when the source's deployment is being deleted", func(serves bool) {
		deployment := s.deployment("east", s.east)
		deployment.SetFinalizers([]string{"example.com/hold"})
		Expect(cluster.Update(ctx, deployment)).To(Succeed())
		s.resource.Spec.Source = replicationv1.Datacenter{DeploymentName: "east", Auth: s.resource.Spec.Source.Auth}
		s.createReady()
		Expect(cluster.Delete(ctx, deployment)).To(Succeed())
		s.east.Edit(func(b *double.Behaviour) { b.Dead = !serves })
		s.delete()
		if serves {
			s.expectCleanStop()
		} else {
			s.expectForcedStop()
		}
	}, Entry("and stops cleanly while that still serves", true), Entry("and is forced once that is dead", false))

	It("completes with no shards (fault 4)", func() {
		s.west.Edit(func(b *double.Behaviour) { b.Shards = 0 })
		s.createReady()
		s.delete()
		s.expectCleanStop()
	})

	It("does not freeze the source for a barrier that would miss shards", func() {
		s.createReady()
		s.west.Edit(func(b *double.Behaviour) { b.Unassigned = 1 })
		s.delete()
		Expect(s.await(common.Ready, "Draining").Message).To(ContainSubstring("first synchronization"))
		Expect(s.west.State().Calls).To(HaveLen(1))
	})

	It("sends a stop when the replication has failed with its source (fault 8)", func() {
		s.createReady()
		s.west.Answer(configure, 500, "")
		s.west.Alter(func(state *double.State) { state.Status = "failed" })
		s.east.Edit(dead)
		s.delete()
		s.expectForcedStop()
	})

	It("finishes though the destination feeds a third cluster (fault 13)", func() {
		s.createReady()
		s.west.Alter(func(state *double.State) {
			state.Outgoing = []double.Outgoing{{ID: "third", Endpoint: []string{"https://third:8629"}}}
		})
		s.delete()
		s.expectCleanStop()
	})

	DescribeTable("finishes when empty lists are (scenario 6)", func(empty string) {
		s.west.Edit(func(b *double.Behaviour) { b.Empty = empty })
		s.createReady()
		s.delete()
		s.expectCleanStop()
	}, Entry("absent", ""), Entry("null", "null"), Entry("[]", "[]"))

	It("asks for a person where the syncmaster is too old for a barrier", func() {
		s.west.Edit(func(b *double.Behaviour) { b.Old = true })
		s.createReady()
		s.delete()
		s.await(common.Stalled, "BarrierUnsupported")
		s.edit(func(r *replication) { r.Spec.Cancellation.EnsureInSync = new(false) })
		s.awaitGone()
		Expect(s.west.State().Calls).To(Equal([]string{configure, stop}))
	})

	It("lets go without stopping by the other annotation, and lifts its barrier", func() {
		s.createReady()
		s.freeze()
		s.annotate(replicationv1.OrphanAnnotation, "true")
		s.awaitGone()
		Expect(s.west.State()).To(And(HaveField("Status", "running"), HaveField("Stops", BeEmpty())))
		Expect(s.east.State().ReadOnly).To(BeFalse())
	})

	DescribeTable("tells a source that only the controller can reach", func(cancellation replicationv1.Cancellation, readOnly bool, entries int) {
		s.resource.Spec.Cancellation, s.resource.Annotations = cancellation, map[string]string{replicationv1.ForceStopAnnotation: "true"}
		s.createReady()
		s.west.Alter(func(state *double.State) { state.Credentials = double.Credentials{} })
		s.delete()
		s.expectForcedStop()
		Expect(s.east.State()).To(And(HaveField("ReadOnly", readOnly), HaveField("Outgoing", HaveLen(entries))))
	},
		Entry("nothing by default", replicationv1.Cancellation{}, false, 1),
		Entry("to drop its entry", replicationv1.Cancellation{CleanUpSource: true}, false, 0),
		Entry("to turn read-only", replicationv1.Cancellation{SourceReadOnly: new(true)}, true, 0),
	)

	It("ends at once if it never had a replication", func() {
		s.west.Edit(dead)
		s.create()
		s.await(common.Ready, "DestinationSilent")
		s.delete()
		s.awaitGone()
		s.awaitEvent("NothingStopped")
	})

	It("says so when sourceReadOnly is set after the stop was sent", func() {
		s.resource.Spec.Cancellation.EnsureInSync = new(false)
		s.createReady()
		s.east.Edit(dead)
		s.delete()
		Eventually(s.west.State).Should(HaveField("Status", "cancelling"))
		s.edit(func(r *replication) { r.Spec.Cancellation.SourceReadOnly = new(true) })
		s.await(common.Ready, "Stopping")
		s.east.Edit(alive)
		Expect(s.awaitEvent("StoppedEarlier")).To(HaveSuffix("the source's mode is default"))
	})
})

var _ = DescribeTable("Giving up on a stop thaws the source (fault 4)", func(fault func(*site)) {
	impatient := quick
	impatient.timing.GiveUp = time.Second
	s := newSite(cluster).run(impatient)
	s.createReady()
	s.freeze()
	fault(s)
	s.timeOut()
	s.awaitGone()
	Expect(s.east.State().ReadOnly).To(BeFalse())
	Expect(s.awaitEvent("StopAbandoned")).To(ContainSubstring("may still run"))
},
	Entry("through a destination that refuses the stop", func(s *site) {
		s.west.Answer(stop, 500, "")
		s.edit(func(r *replication) { r.Spec.Cancellation.ForceAfterTimeout = true })
	}),
	Entry("directly when the destination is dead", func(s *site) { s.west.Edit(dead) }),
)
