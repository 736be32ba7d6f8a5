package controller

import (
	"fmt"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/flotilla/flotilla/controllers/arango-replication-controller/test/double"
	"github.com/flotilla/flotilla/libs/apis/common"
	replicationv1 "github.com/flotilla/flotilla/libs/apis/replication/v1"
	"github.com/flotilla/flotilla/libs/kit/kittest"
)

var _ = Describe("Of several resources for one destination", func() {
	var f *fixture
	BeforeEach(func() {
		f = newFixture(cluster)
		f.startDatacenter("south")
	})

	DescribeTable("the second reports a conflict, and deleting it stops nothing",
		func(source string, useAlias bool) {
			f.startController(fastSettings)
			f.createAndAwaitReady()

			second := f.newReplication("another", source, "west")
			if useAlias {
				second.Spec.Destination.MasterEndpoint = []string{destinationAlias}
			}
			Expect(cluster.Create(ctx, second)).To(Succeed())

			conflict := kittest.Await(ctx, cluster, second, common.Stalled, "Conflict")
			Expect(conflict.Message).To(HavePrefix(f.namespace + "/copy has this destination"))
			kittest.Await(ctx, cluster, second, replicationv1.Configured, "Invalid")
			f.controller.ExpectNoWrites()

			Expect(cluster.Delete(ctx, second)).To(Succeed())
			kittest.AwaitGone(ctx, cluster, second)
			f.awaitReady()
			Expect(f.destination.State().Calls).To(Equal([]string{double.ConfigureCall}))
		},
		Entry("with a different source", "south", false),
		Entry("with the same source", "east", false),
		Entry("with a different URL for the destination", "east", true),
	)

	It("the oldest gets it when all are seen at once, and the others are held after its deletion", func() {
		f.create()
		var younger []*replication
		for i := range 5 {
			resource := f.newReplication(fmt.Sprint("later", i), "south", "west")
			Expect(cluster.Create(ctx, resource)).To(Succeed())
			younger = append(younger, resource)
		}

		f.startController(fastSettings)
		f.awaitReady()
		for _, resource := range younger {
			kittest.Await(ctx, cluster, resource, common.Stalled, "Conflict")
		}

		By("deleting the owner, which may be a failover")
		f.delete()
		f.awaitGone()
		f.resource = younger[2]
		f.await(common.Stalled, "Held")
		Expect(f.destination.State().Status).To(Equal(double.Inactive))
		Expect(f.destination.State().Stops).To(ConsistOf(HaveField("Drained", true)))

		By("letting one of the others overwrite the destination")
		f.annotate(replicationv1.OverwriteAnnotation, "true")
		f.awaitReady()
		Expect(f.destination.State().Source).To(Equal([]string{f.urlOf("south")}))
	})
})

var _ = Describe("A replication from another source, which no resource started", func() {
	var f *fixture
	BeforeEach(func() {
		f = newRunningFixture(fastSettings)
		south := f.startDatacenter("south")
		f.replicateByHand(south)

		f.create()
		Expect(f.awaitMessage(common.Stalled, "OtherSource")).To(ContainSubstring(south.URL))
	})

	It("is not stopped by deleting the resource, even with force", func() {
		f.annotate(replicationv1.ForceStopAnnotation, "true")
		f.delete()
		f.awaitGone()
		Expect(f.destination.State().Calls).To(BeEmpty())
	})

	It("is replaced when the replace-source annotation names its source", func() {
		f.annotate(replicationv1.ReplaceSourceAnnotation, f.urlOf("south"))
		f.awaitReady()
		Expect(f.destination.State().Source).To(Equal([]string{f.source.URL}))
	})

	It("is left alone if that annotation is removed before it has taken effect", func() {
		f.deleteSecret("east-auth")
		f.annotate(replicationv1.ReplaceSourceAnnotation, f.urlOf("south"))
		f.await(common.Stalled, "SecretMissing")
		f.await(replicationv1.Configured, "Invalid")

		f.edit(func(r *replication) { r.Annotations = nil })
		f.delete()
		f.awaitGone()
		Expect(f.destination.State().Calls).To(BeEmpty())
	})
})
