package controller

import (
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/flotilla/flotilla/controllers/arango-replication-controller/test/double"
	"github.com/flotilla/flotilla/libs/apis/common"
	replicationv1 "github.com/flotilla/flotilla/libs/apis/replication/v1"
	"github.com/flotilla/flotilla/libs/kit/kittest"
)

var _ = Describe("A running replication", func() {
	var f *fixture
	BeforeEach(func() {
		f = newRunningFixture(fastSettings)
		f.createAndAwaitReady()
	})

	It("moves to the source that an edit names, without making the old one read-only", func() {
		south := f.startDatacenter("south")
		f.edit(func(r *replication) { r.Spec.Source = f.datacenterSpec("south") })
		f.awaitReady()

		Expect(f.destination.State().Source).To(Equal([]string{south.URL}))
		Expect(f.destination.State().Calls).NotTo(ContainElement(double.PlaceBarrierCall))
		Expect(f.source.State().ReadOnly).To(BeFalse())
		Expect(f.source.State().Outgoing).To(BeEmpty())
	})

	It("is not stopped for a new source that does not answer, unless the user insists", func() {
		f.edit(func(r *replication) { r.Spec.Source.MasterEndpoint = []string{"https://mistyped:8629"} })
		f.await(common.Stalled, "SourceSilent")
		Expect(f.destination.State().Stops).To(BeEmpty())

		f.annotate(replicationv1.OverwriteAnnotation, "true")
		Eventually(f.destination.State).ShouldNot(HaveField("Stops", BeEmpty()))
	})

	It("is not stopped for new credentials that do not work with the source", func() {
		f.destination.EditBehaviour(func(b *double.Behaviour) { b.RefusesNewCredentials = true })
		f.putSecret("east-ca", "ca.crt", f.destination.CA)
		f.await(common.Stalled, "SourceRefused")

		f.putSecret("east-ca", "ca.crt", f.source.CA)
		f.awaitReady()
		Expect(f.destination.State().Stops).To(BeEmpty())
	})

	It("does not have its source overwritten by a resource or an edit that swaps the datacenters", func() {
		reversed := f.newReplication("back", "west", "east")
		Expect(cluster.Create(ctx, reversed)).To(Succeed())
		kittest.Await(ctx, cluster, reversed, common.Stalled, "Reversed")

		f.edit(func(r *replication) { r.Spec = reversed.Spec })
		f.await(common.Stalled, "Reversed")
		Expect(f.source.State().Calls).To(BeEmpty())
	})

	forBothAssumptions(func(assumptions double.Assumptions) {
		BeforeEach(func() {
			f.destination.EditBehaviour(func(b *double.Behaviour) { b.Assumptions = assumptions })
		})

		It("gets the source's rotated keyfile, without making the source read-only", func() {
			keyfileInUse := func() string {
				credentials := f.destination.State().Credentials
				return credentials.Certificate + credentials.Key
			}

			rotated := f.source.NewClientKeyfile()
			f.putSecret("east-auth", "tls.keyfile", rotated)
			Eventually(keyfileInUse).Should(Equal(string(rotated)))
			Eventually(f.destination.State).Should(HaveField("Status", double.Running))
			f.awaitReady()

			restarted := len(f.destination.State().Stops) > 0
			Expect(restarted).To(Equal(assumptions.RefusesNewCredentials))
			Expect(f.destination.State().Calls).NotTo(ContainElement(double.PlaceBarrierCall))
			f.controller.ExpectNoWrites()
		})

		It("shows a failure in its phase, and recovers once the source answers", func() {
			f.source.EditBehaviour(dead)
			f.destination.Fail()
			f.await(common.Stalled, "SourceSilent")
			Expect(f.status().Phase).To(Equal("Failed"))
			Expect(f.destination.State().Calls).To(HaveLen(1))

			f.source.EditBehaviour(alive)
			f.awaitReady()
			Expect(f.status().Phase).To(BeEmpty())
		})
	})
})
