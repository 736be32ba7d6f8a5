package controller

import (
	"fmt"
	"os"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/yaml"

	"github.com/flotilla/flotilla/controllers/arango-replication-controller/internal/syncmaster"
	"github.com/flotilla/flotilla/controllers/arango-replication-controller/test/double"
	"github.com/flotilla/flotilla/controllers/arango-replication-controller/test/loopback"
	"github.com/flotilla/flotilla/libs/apis/common"
	replicationv1 "github.com/flotilla/flotilla/libs/apis/replication/v1"
	"github.com/flotilla/flotilla/libs/kit/kittest"
)

// replicateByHand starts a replication that no resource made.
func replicateByHand(from, to *loopback.Syncmaster) {
	GinkgoHelper()
	keyfile, err := syncmaster.ParseKeyfile(from.Client())
	Expect(err).NotTo(HaveOccurred())
	destination := syncmaster.New(syncmaster.Config{Endpoints: []string{to.URL}, JWTSecret: to.JWTSecret, CA: to.CA, Dial: loopback.Dial})
	Expect(destination.Configure(ctx, []string{from.URL}, keyfile, from.CA)).To(Succeed())
	to.Alter(func(state *double.State) { state.Calls = nil })
}

var _ = Describe("Two resources for one destination (fault 11)", func() {
	var s *site
	BeforeEach(func() {
		s = newSite(cluster)
		s.datacenter("south")
	})

	DescribeTable("do not fight, and deleting the second stops nothing", func(source, address string) {
		s.run(quick).createReady()
		second := s.replication("another", source, "west")
		if address != "" {
			second.Spec.Destination.MasterEndpoint = []string{address}
		}
		Expect(cluster.Create(ctx, second)).To(Succeed())
		Expect(kittest.Await(ctx, cluster, second, common.Stalled, "Conflict").Message).To(HavePrefix(s.namespace + "/copy has this destination"))
		kittest.Await(ctx, cluster, second, replicationv1.Configured, "Invalid")
		s.ExpectNoWrites()

		Expect(cluster.Delete(ctx, second)).To(Succeed())
		kittest.AwaitGone(ctx, cluster, second)
		s.await(common.Ready, "Ready")
		Expect(s.west.State().Calls).To(Equal([]string{configure}))
	},
		Entry("with different sources", "south", ""),
		Entry("with the same source", "east", ""),
		Entry("under different addresses", "east", "https://alias:8629"),
	)

	It("take turns by age when they are seen at once", func() {
		s.create()
		var later []*replication
		for i := range 5 {
			later = append(later, s.replication(fmt.Sprint("later", i), "south", "west"))
			Expect(cluster.Create(ctx, later[i])).To(Succeed())
		}
		s.run(quick).await(common.Ready, "Ready")
		for _, resource := range later {
			kittest.Await(ctx, cluster, resource, common.Stalled, "Conflict")
		}
		s.delete()
		s.awaitGone()

		// That was a failover, for all that the others know.
		s.resource = later[2]
		s.await(common.Stalled, "Held")
		Expect(s.west.State()).To(And(HaveField("Status", "inactive"), HaveField("Stops", ConsistOf(HaveField("Drained", true)))))
		s.annotate(replicationv1.OverwriteAnnotation, "true")
		s.await(common.Ready, "Ready")
		Expect(s.west.State().Source).To(Equal([]string{s.url("south")}))
	})
})

var _ = Describe("A replication that no resource made", func() {
	var s *site
	BeforeEach(func() {
		s = newSite(cluster).run(quick)
		replicateByHand(s.datacenter("south"), s.west)
		s.create()
		Expect(s.await(common.Stalled, "OtherSource").Message).To(ContainSubstring(s.url("south")))
	})

	It("is not stopped by deleting a resource of another source, even by force", func() {
		s.annotate(replicationv1.ForceStopAnnotation, "true")
		s.delete()
		s.awaitGone()
		Expect(s.west.State().Calls).To(BeEmpty())
	})

	It("is a stranger's again when that annotation is withdrawn in time", func() {
		s.dropSecret("east-auth")
		s.annotate(replicationv1.ReplaceSourceAnnotation, s.url("south"))
		s.await(common.Stalled, "SecretMissing")
		s.await(replicationv1.Configured, "Invalid")
		s.annotate("withdrawn", "")
		s.delete()
		s.awaitGone()
		Expect(s.west.State().Calls).To(BeEmpty())
	})

	It("is replaced when an annotation names its source", func() {
		s.annotate(replicationv1.ReplaceSourceAnnotation, s.url("south"))
		s.await(common.Ready, "Ready")
		Expect(s.west.State().Source).To(Equal([]string{s.east.URL}))
	})
})

var _ = It("Takes over from kube-arangodb, with its CRD and what it stored (fault 7)", func() {
	old := kittest.Start(cluster.Scheme(), "testdata/predecessor.yaml")
	running, failed, promoted, invalid := newSite(old), newSite(old), newSite(old), newSite(old)
	for s, rest := range map[*site]string{
		running: `status: {source: {databases: [{name: db, collections: [{name: c, shards: [{status: running}]}]}]}, destination: {}, cancel-failures: 2,
			incoming-synchronization: {progress: 0.5, databases: {gone: {shards-total: 2, shards-in-sync: 1, errors: null}}},
			conditions: [{type: Configured, status: "True", reason: Active, lastUpdateTime: "2024-01-01T00:00:00Z", lastTransitionTime: "2024-01-01T00:00:00Z", hash: h}]}`,
		failed:   `status: {phase: Failed, reason: timed out, conditions: [{type: Aborted, status: "True", reason: Cancellation type, lastTransitionTime: null}]}`,
		promoted: `status: {phase: Failed}`,
		invalid:  `status: {}`,
	} {
		address := s.west.URL
		if s == invalid {
			address = "west:8629"
		}
		s.object(`{apiVersion: replication.database.arangodb.com/v1, kind: ArangoDeploymentReplication, metadata: {name: copy, finalizers: [%s]},
			spec: {source: {masterEndpoint: [%q], auth: {keyfileSecretName: east-auth}, tls: {caSecretName: east-ca}},
			destination: {masterEndpoint: [%q], auth: {keyfileSecretName: west-auth}, tls: {caSecretName: west-ca}},
			cancellation: {ensureInSync: null, sourceReadOnly: null}}, %s}`, replicationv1.Finalizer, s.east.URL+"/path", address, rest)
		replicateByHand(s.east, s.west)
	}
	failed.delete()
	promoted.west.Alter(func(state *double.State) { state.Status, state.Source = "inactive", nil })

	text, err := os.ReadFile(generated + "crds/arangodeploymentreplications.yaml")
	Expect(err).NotTo(HaveOccurred())
	crd := &unstructured.Unstructured{}
	Expect(yaml.Unmarshal(text, &crd.Object)).To(Succeed())
	Expect(old.Status().Patch(ctx, crd.DeepCopy(), client.RawPatch("application/merge-patch+json", []byte(`{"status":{"storedVersions":["v1alpha","v1"]}}`)))).To(Succeed())
	Expect(old.Apply(ctx, client.ApplyConfigurationFromUnstructured(crd), client.FieldOwner("helm"), client.ForceOwnership)).To(Succeed())

	running.run(quick).await(common.Ready, "Ready")
	Expect(running.status()).To(And(HaveField("CancelFailures", BeZero()), HaveField("Incoming.Databases", Not(HaveKey("gone")))))
	Expect(running.west.State().Calls).To(BeEmpty())
	running.Stop()

	failed.run(quick).expectCleanStop()
	failed.Stop()

	promoted.run(quick).await(common.Stalled, "Held")
	Expect(promoted.west.State().Calls).To(BeEmpty())
	promoted.Stop()

	Expect(invalid.run(quick).await(common.Stalled, "InvalidSpec").Message).To(HavePrefix("spec.destination.masterEndpoint[0] must be"))
	invalid.delete()
	invalid.awaitGone()
})
