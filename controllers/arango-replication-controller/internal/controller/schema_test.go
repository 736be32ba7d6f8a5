package controller

import (
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"k8s.io/apimachinery/pkg/api/meta"

	replicationv1 "github.com/flotilla/flotilla/libs/apis/replication/v1"
	"github.com/flotilla/flotilla/libs/kit/kittest"
)

// specOf joins fields into one YAML object.
func specOf(fields ...string) string {
	return "{" + strings.Join(fields, ", ") + "}"
}

var _ = Describe("The schema", func() {
	const (
		source      = `source: {deploymentName: a, auth: {keyfileSecretName: key}}`
		destination = `destination: {deploymentName: b}`
	)
	var namespace string
	BeforeEach(func() { namespace = kittest.Namespace(ctx, cluster) })

	submit := func(version, spec string) error {
		kind := replicationv1.GroupVersion.WithKind("ArangoDeploymentReplication")
		kind.Version = version
		return cluster.Submit(ctx, kind, namespace, "copy", spec)
	}

	DescribeTable("accepts",
		func(version, spec string) {
			Expect(submit(version, spec)).To(Succeed())
			stored := kittest.Fetch[replication](ctx, cluster, namespace, "copy")
			Expect(stored.Spec.Source.Auth.KeyfileSecretName).To(BeEquivalentTo("key"))
		},
		Entry("two deployments", "v1", specOf(source, destination)),
		Entry("the version v2alpha1", "v2alpha1", specOf(source, destination)),
		Entry("a deployment together with an endpoint and a CA", "v1", specOf(
			`source: {deploymentName: a, masterEndpoint: ["https://[::1]:1/x"], `+
				`auth: {keyfileSecretName: key}, tls: {caSecretName: ca}}`,
			destination,
		)),
		Entry("empty objects and nulls", "v1", specOf(
			source,
			`destination: {deploymentName: b, auth: {}, tls: {}}`,
			`cancellation: {ensureInSync: null, sourceReadOnly: null}`,
		)),
	)

	DescribeTable("refuses",
		func(spec, message string) {
			Expect(submit("v1", spec)).To(MatchError(ContainSubstring(message)))
		},
		Entry("no destination",
			specOf(source),
			"spec.destination: Required"),
		Entry("a datacenter with no address",
			specOf(source, `destination: {masterEndpoint: []}`),
			"set deploymentName or masterEndpoint"),
		Entry("a source with no keyfile",
			specOf(`source: {deploymentName: a}`, destination),
			"spec.source.auth.keyfileSecretName"),
		Entry("a source with no CA",
			specOf(`source: {masterEndpoint: ["https://a"], auth: {keyfileSecretName: key}}`, destination),
			"spec.source.tls.caSecretName"),
		Entry("a destination with only a user",
			specOf(source, `destination: {masterEndpoint: ["https://b"], auth: {userSecretName: u}, tls: {caSecretName: ca}}`),
			"spec.destination.auth.keyfileSecretName"),
		Entry("a destination with no CA",
			specOf(source, `destination: {masterEndpoint: ["https://b"], auth: {keyfileSecretName: key}}`),
			"spec.destination.tls.caSecretName"),
		Entry("plain HTTP",
			specOf(source, `destination: {deploymentName: b, masterEndpoint: ["http://b"]}`),
			"spec.destination.masterEndpoint[0]"),
		Entry("a placeholder for a name",
			specOf(source, `destination: {deploymentName: <name>}`),
			"spec.destination.deploymentName"),
		Entry("the same deployment twice",
			specOf(source, `destination: {deploymentName: a}`),
			"must differ from the source"),
		Entry("a timeout of zero",
			specOf(source, destination, `cancellation: {timeoutSeconds: 0}`),
			"spec.cancellation.timeoutSeconds"),
	)

	It("does not serve v1alpha", func() {
		Expect(submit("v1alpha", specOf(source, destination))).To(Satisfy(meta.IsNoMatchError))
	})

	DescribeTable("refuses a change of deploymentName",
		func(change func(*replicationv1.Spec)) {
			Expect(submit("v1", specOf(source, destination))).To(Succeed())
			resource := kittest.Fetch[replication](ctx, cluster, namespace, "copy")

			change(&resource.Spec)
			Expect(cluster.Update(ctx, resource)).To(MatchError(ContainSubstring("is immutable")))
		},
		Entry("to another name", func(spec *replicationv1.Spec) {
			spec.Source.DeploymentName = "c"
		}),
		Entry("to an endpoint", func(spec *replicationv1.Spec) {
			spec.Destination = replicationv1.Datacenter{
				MasterEndpoint: []string{"https://b"},
				Auth:           replicationv1.Auth{KeyfileSecretName: "key"},
				TLS:            replicationv1.TLS{CASecretName: "ca"},
			}
		}),
	)
})
