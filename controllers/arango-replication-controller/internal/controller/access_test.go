package controller

import (
	"fmt"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"

	"github.com/flotilla/flotilla/controllers/arango-replication-controller/test/loopback"
	"github.com/flotilla/flotilla/libs/apis/common"
	replicationv1 "github.com/flotilla/flotilla/libs/apis/replication/v1"
	"github.com/flotilla/flotilla/libs/kit/kittest"
)

var _ = Describe("To reach a datacenter, the controller", func() {
	var f *fixture
	BeforeEach(func() { f = newRunningFixture(fastSettings) })

	It("takes the Secrets and the domain from the accepted spec of an ArangoDeployment", func() {
		north := loopback.Start(tickInterval, fmt.Sprintf("https://north-sync.%s.svc.dc2.test:8629", f.namespace))
		f.putSecret("accepted-jwt", "token", north.JWTSecret)
		f.putSecret("accepted-ca", "ca.crt", north.CA)

		// deploymentName takes precedence over masterEndpoint.
		f.resource.Spec.Destination = replicationv1.Datacenter{
			DeploymentName: "north",
			MasterEndpoint: []string{f.destination.URL},
		}
		f.create()
		message := f.awaitMessage(common.Stalled, "DeploymentMissing")
		Expect(message).To(ContainSubstring("ArangoDeployment north does not exist"))

		f.createFromYAML(`
apiVersion: database.arangodb.com/v1
kind: ArangoDeployment
metadata: {name: north}
spec: {sync: {enabled: true}}
status:
  accepted-spec:
    ClusterDomain: dc2.test
    sync:
      enabled: true
      auth: {jwtSecretName: accepted-jwt}
      tls: {caSecretName: accepted-ca}
`)
		f.awaitReady()
		Expect(north.State().Status).To(Equal("running"))
		Expect(north.State().Authenticated).To(Equal("jwt"))
		Expect(f.destination.State().Calls).To(BeEmpty())
	})

	It("needs an ArangoDeployment to run syncmasters", func() {
		f.createFromYAML(`
apiVersion: database.arangodb.com/v1
kind: ArangoDeployment
metadata: {name: west}
spec: {mode: Cluster}
`)
		f.resource.Spec.Destination = replicationv1.Datacenter{DeploymentName: "west"}
		f.create()
		f.await(common.Stalled, "SyncDisabled")
	})

	It("verifies the destination, and picks up its rotated CA and password", func() {
		By("starting with a wrong CA and a wrong password")
		f.putSecret("west-ca", "ca.crt", f.source.CA)
		user := &corev1.Secret{
			ObjectMeta: f.objectMeta("user"),
			StringData: map[string]string{"username": f.destination.User, "password": "old"},
		}
		Expect(cluster.Create(ctx, user)).To(Succeed())
		f.resource.Spec.Destination.Auth.UserSecretName = "user"
		f.create()
		Expect(f.awaitMessage(common.Stalled, "DestinationRefused")).To(ContainSubstring("unknown authority"))

		By("correcting the CA")
		f.putSecret("west-ca", "ca.crt", f.destination.CA)
		Eventually(f.awaitMessage).WithArguments(common.Stalled, "DestinationRefused").Should(ContainSubstring("401"))
		Expect(f.destination.State().Calls).To(BeEmpty())

		By("correcting the password")
		kittest.Edit(ctx, cluster, user, func() { user.Data["password"] = []byte(f.destination.Password) })
		f.awaitReady()
		Expect(f.destination.State().Authenticated).To(Equal("basic"))
	})

	It("waits for a missing or malformed Secret of the source to be corrected", func() {
		f.deleteSecret("east-auth")
		f.create()
		Expect(f.awaitMessage(common.Stalled, "SecretMissing")).To(
			Equal("spec.source: Secret east-auth does not exist; create it with the key tls.keyfile"))
		f.await(replicationv1.Configured, "Invalid")

		f.putSecret("east-auth", "tls.keyfile", f.source.CA)
		Expect(f.awaitMessage(common.Stalled, "SecretInvalid")).To(ContainSubstring("no PEM private key"))
		Expect(f.status().Phase).To(BeEmpty())

		f.putSecret("east-auth", "tls.keyfile", f.source.NewClientKeyfile())
		f.awaitReady()
	})
})
