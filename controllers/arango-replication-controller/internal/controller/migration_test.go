package controller

import (
	"os"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/yaml"

	"github.com/flotilla/flotilla/controllers/arango-replication-controller/test/double"
	"github.com/flotilla/flotilla/libs/apis/common"
	"github.com/flotilla/flotilla/libs/kit/kittest"
)

// legacyResource is a resource as kube-arangodb stored it. The source's URL, the destination's URL
// and the status have to be filled in.
const legacyResource = `
apiVersion: replication.database.arangodb.com/v1
kind: ArangoDeploymentReplication
metadata:
  name: copy
  finalizers: [replication.database.arangodb.com/stop-sync]
spec:
  source:
    masterEndpoint: [%q]
    auth: {keyfileSecretName: east-auth}
    tls: {caSecretName: east-ca}
  destination:
    masterEndpoint: [%q]
    auth: {keyfileSecretName: west-auth}
    tls: {caSecretName: west-ca}
  cancellation: {ensureInSync: null, sourceReadOnly: null}
status: %s
`

const legacyRunningStatus = `
  source: {databases: [{name: db, collections: [{name: c, shards: [{status: running}]}]}]}
  destination: {}
  cancel-failures: 2
  incoming-synchronization:
    progress: 0.5
    databases: {gone: {shards-total: 2, shards-in-sync: 1, errors: null}}
  conditions:
    - type: Configured
      status: "True"
      reason: Active
      lastUpdateTime: "2024-01-01T00:00:00Z"
      lastTransitionTime: "2024-01-01T00:00:00Z"
      hash: h
`

const legacyFailedStatus = `
  phase: Failed
  reason: timed out
  conditions:
    - {type: Aborted, status: "True", reason: Cancellation type, lastTransitionTime: null}
`

// createLegacy stores the resource as kube-arangodb did, and starts its replication.
func (f *fixture) createLegacy(destinationURL, status string) {
	GinkgoHelper()
	f.createFromYAML(legacyResource, f.source.URL+"/path", destinationURL, status)
	f.replicateByHand(f.source)
}

// upgradeCRD applies our CRD over kube-arangodb's, on a cluster that once stored v1alpha.
func upgradeCRD(legacy *kittest.Cluster) {
	GinkgoHelper()
	text, err := os.ReadFile(generatedDir + "crds/arangodeploymentreplications.yaml")
	Expect(err).NotTo(HaveOccurred())
	crd := &unstructured.Unstructured{}
	Expect(yaml.Unmarshal(text, &crd.Object)).To(Succeed())

	storedVersions := client.RawPatch(types.MergePatchType, []byte(`{"status":{"storedVersions":["v1alpha","v1"]}}`))
	Expect(legacy.Status().Patch(ctx, crd.DeepCopy(), storedVersions)).To(Succeed())

	configuration := client.ApplyConfigurationFromUnstructured(crd)
	Expect(legacy.Apply(ctx, configuration, client.FieldOwner("helm"), client.ForceOwnership)).To(Succeed())
}

var _ = It("The controller takes over the CRD and the resources of kube-arangodb", func() {
	legacy := kittest.Start(cluster.Scheme(), "testdata/predecessor.yaml")

	running := newFixture(legacy)
	running.createLegacy(running.destination.URL, legacyRunningStatus)

	stuck := newFixture(legacy)
	stuck.createLegacy(stuck.destination.URL, legacyFailedStatus)
	stuck.delete()

	failedOver := newFixture(legacy)
	failedOver.createLegacy(failedOver.destination.URL, "{phase: Failed}")
	failedOver.destination.EditState(func(state *double.State) {
		state.Status = double.Inactive
		state.Source = nil
	})

	invalid := newFixture(legacy)
	invalid.createLegacy("west:8629", "{}")

	upgradeCRD(legacy)

	By("adopting a running replication without changing it")
	running.startController(fastSettings)
	running.awaitReady()
	status := running.status()
	Expect(status.CancelFailures).To(BeZero())
	Expect(status.Incoming.Databases).NotTo(HaveKey("gone"))
	Expect(running.destination.State().Calls).To(BeEmpty())
	running.controller.Stop()

	By("finishing a deletion that was stuck")
	stuck.startController(fastSettings)
	stuck.expectCleanStop()
	stuck.controller.Stop()

	By("holding a failed resource whose destination has been stopped by hand")
	failedOver.startController(fastSettings)
	failedOver.await(common.Stalled, "Held")
	Expect(failedOver.destination.State().Calls).To(BeEmpty())
	failedOver.controller.Stop()

	By("reporting a spec that our CRD would refuse, and letting it be deleted")
	invalid.startController(fastSettings)
	Expect(invalid.awaitMessage(common.Stalled, "InvalidSpec")).To(
		HavePrefix("spec.destination.masterEndpoint[0] must be"))
	invalid.delete()
	invalid.awaitGone()
})
