package controller

import (
	"context"
	"encoding/json"
	"fmt"
	"net"
	"strings"
	"sync/atomic"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	monitoringv1 "github.com/prometheus-operator/prometheus-operator/pkg/apis/monitoring/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/flotilla/flotilla/controllers/arango-replication-controller/test/double"
	"github.com/flotilla/flotilla/controllers/arango-replication-controller/test/loopback"
	"github.com/flotilla/flotilla/libs/apis/common"
	replicationv1 "github.com/flotilla/flotilla/libs/apis/replication/v1"
	"github.com/flotilla/flotilla/libs/kit/kittest"
)

var _ = Describe("A replication", func() {
	var s *site
	BeforeEach(func() { s = newSite(cluster).run(quick) })

	It("is configured once, comes into sync, gets alerts, and is then quiet", func() {
		s.createReady()
		Expect(s.await(replicationv1.Configured, "Active").Status).To(Equal(metav1.ConditionTrue))
		Expect(s.resource.Finalizers).To(ConsistOf("replication.database.arangodb.com/stop-sync"))
		Expect(s.status().Incoming).To(And(HaveField("Progress", 1.0), HaveField("AllInSync", true), HaveField("Lag", "<1m"),
			HaveField("Databases", HaveKeyWithValue("db0", replicationv1.Database{ShardsTotal: 4, ShardsInSync: 4}))))
		Expect(kittest.Fetch[monitoringv1.PrometheusRule](ctx, cluster, s.namespace, "arango-replication-copy").Spec.Groups[0].Rules).To(HaveLen(4))

		// Lag that moves is no reason to write.
		s.west.Edit(func(b *double.Behaviour) { b.Lag = 7 * time.Second })
		awaitMetric(ours+"lag_seconds", 7)
		Expect(series(ours + "last_message_timestamp_seconds")).To(HaveKeyWithValue("", BeNumerically("~", time.Now().Unix(), 60)))
		s.ExpectNoWrites()
		Expect(s.west.State().Calls).To(Equal([]string{configure}))
		Expect(s.east.State().Calls).To(BeEmpty())
	})

	It("is not in sync while one shard of four is behind (scenario 1)", func() {
		s.west.Edit(func(b *double.Behaviour) { b.Behind = 1 })
		s.create()
		Eventually(s.status).Should(HaveField("Incoming", And(HaveField("State", "running"), HaveField("Progress", 0.75), HaveField("AllInSync", false))))
		s.await(common.Ready, "Synchronizing")
		s.west.Edit(func(b *double.Behaviour) { b.Behind = 0 })
		Eventually(s.status).Should(HaveField("Incoming.AllInSync", true))
	})

	It("counts shards that have no task yet, where the server does (scenario 2)", func() {
		s.west.Edit(func(b *double.Behaviour) { b.Shards, b.Unassigned = 10, 8 })
		s.create()
		Eventually(s.status).Should(HaveField("Incoming.Progress", 0.2))
		Expect(series(ours + "shards")).To(And(HaveKeyWithValue("running", 2.0), HaveKeyWithValue("pending", 8.0)))
		s.west.Edit(func(b *double.Behaviour) { b.Old = true })
		Eventually(s.status).Should(HaveField("Incoming.Progress", 1.0))
		s.west.Edit(func(b *double.Behaviour) { b.Shards, b.Unassigned = 0, 0 })
		Eventually(s.status).Should(HaveField("Incoming.Progress", 0.0))
	})

	It("shows why configuring fails, backs off, and recovers (scenario 3, faults 14 and 16)", func() {
		for _, code := range []int{400, 500} {
			s.west.Answer(configure, code, fmt.Sprintf(`{"Error":"complaint %d"}`, code))
			if code == 400 {
				s.create()
			}
			Eventually(func() string { return s.await(replicationv1.Configured, "Invalid").Message }).Should(HaveSuffix("complaint %d", code))
		}
		s.ExpectNoWrites()

		// Nor does a complaint that differs every time hurry the next try.
		calls, start := len(s.west.State().Calls), time.Now()
		for i := range 100 {
			s.west.Answer(configure, 500, fmt.Sprint("request ", i))
			time.Sleep(10 * time.Millisecond)
		}
		Expect(len(s.west.State().Calls) - calls).To(BeNumerically("<=", 2+int(time.Since(start)/quick.timing.Settled)))
		s.west.Mend()
		s.await(common.Ready, "Ready")
	})

	It("takes a deployment's Secrets and domain from its accepted spec (scenario 5)", func() {
		north := loopback.Start(tick, fmt.Sprintf("https://north-sync.%s.svc.dc2.test:8629", s.namespace))
		s.secret("accepted-jwt", "token", north.JWTSecret)
		s.secret("accepted-ca", "ca.crt", north.CA)
		s.resource.Spec.Destination = replicationv1.Datacenter{DeploymentName: "north", MasterEndpoint: []string{s.west.URL}}
		s.create()
		Expect(s.await(common.Stalled, "DeploymentMissing").Message).To(ContainSubstring("ArangoDeployment north does not exist"))

		s.object(`{apiVersion: database.arangodb.com/v1, kind: ArangoDeployment, metadata: {name: north}, spec: {sync: {enabled: true}},
			status: {accepted-spec: {ClusterDomain: dc2.test, sync: {enabled: true, auth: {jwtSecretName: accepted-jwt}, tls: {caSecretName: accepted-ca}}}}}`)
		s.await(common.Ready, "Ready")
		Expect(north.State()).To(And(HaveField("Status", "running"), HaveField("Authenticated", "jwt")))
		Expect(s.west.State().Calls).To(BeEmpty())
	})

	It("says so when a deployment has no syncmasters", func() {
		s.object(`{apiVersion: database.arangodb.com/v1, kind: ArangoDeployment, metadata: {name: west}, spec: {mode: Cluster}}`)
		s.resource.Spec.Destination = replicationv1.Datacenter{DeploymentName: "west"}
		s.create()
		s.await(common.Stalled, "SyncDisabled")
	})

	It("verifies the destination, and follows its rotated CA and password (fault 5)", func() {
		s.secret("west-ca", "ca.crt", s.east.CA)
		user := &corev1.Secret{ObjectMeta: s.meta("user"), StringData: map[string]string{"username": s.west.User, "password": "old"}}
		Expect(cluster.Create(ctx, user)).To(Succeed())
		s.resource.Spec.Destination.Auth.UserSecretName = "user"
		s.create()
		Expect(s.await(common.Stalled, "DestinationRefused").Message).To(ContainSubstring("unknown authority"))
		s.secret("west-ca", "ca.crt", s.west.CA)
		Eventually(func() string { return s.await(common.Stalled, "DestinationRefused").Message }).Should(ContainSubstring("401"))
		Expect(s.west.State().Calls).To(BeEmpty())

		kittest.Edit(ctx, cluster, user, func() { user.Data["password"] = []byte(s.west.Password) })
		s.await(common.Ready, "Ready")
		Expect(s.west.State().Authenticated).To(Equal("basic"))
	})

	It("recovers from a missing and a malformed source Secret (fault 6)", func() {
		s.dropSecret("east-auth")
		s.create()
		Expect(s.await(common.Stalled, "SecretMissing").Message).To(Equal("spec.source: Secret east-auth does not exist; create it with the key tls.keyfile"))
		s.await(replicationv1.Configured, "Invalid")
		s.secret("east-auth", "tls.keyfile", s.east.CA)
		Expect(s.await(common.Stalled, "SecretInvalid").Message).To(ContainSubstring("no PEM private key"))
		Expect(s.status().Phase).To(BeEmpty())
		s.secret("east-auth", "tls.keyfile", s.east.Client())
		s.await(common.Ready, "Ready")
	})

	It("turns unknown while the destination is silent (fault 12)", func() {
		s.createReady()
		awaitMetric(ofEach+"active", 1)
		s.west.Edit(dead)
		Expect(s.await(replicationv1.Configured, "NoContact").Status).To(Equal(metav1.ConditionUnknown))
		Expect(s.await(common.Ready, "DestinationSilent").Message).To(ContainSubstring(s.west.URL))
		Expect(s.status()).To(And(HaveField("LastContact", Not(BeNil())),
			HaveField("Incoming", And(HaveField("State", "unknown"), HaveField("AllInSync", false), HaveField("Progress", 0.0), HaveField("Databases", BeEmpty())))))
		awaitMetric(ofEach+"active", 0)
		awaitMetric(ours+"destination_up", 0)
		Expect(series(ours + "lag_seconds")).To(BeEmpty())
		s.ExpectNoWrites()
		awaitMetric(ours+"last_contact_timestamp_seconds", float64(s.status().LastContact.Unix()))

		s.west.Edit(alive)
		s.await(common.Ready, "Ready")
		Expect(s.status().LastContact).To(BeNil())
	})

	It("reports failed shards, and resets them only when asked", func() {
		s.createReady()
		s.west.Edit(func(b *double.Behaviour) { b.FailedShards = 2 })
		s.await(common.Stalled, "ShardsFailed")
		Expect(s.status().Incoming.Databases["db0"].Errors).To(ContainElement(replicationv1.ShardError{Collection: "things", Shard: "1", Message: "shard sync failed: the disk is full"}))
		Expect(s.west.State().Calls).To(HaveLen(1))
		s.edit(func(r *replication) { r.Spec.ResetFailedShards = true })
		s.await(common.Ready, "Ready")
	})

	It("keeps status small and its writes rare with 10,000 shards", func() {
		s.west.Edit(func(b *double.Behaviour) { b.Shards, b.Databases, b.Behind, b.FailedShards = 10_000, 2_000, 500, 500 })
		s.create()
		Eventually(s.status).Should(HaveField("Incoming.State", "running"))
		s.await(common.Monitored, "Applied")
		Expect(json.Marshal(s.status())).To(WithTransform(func(text []byte) int { return len(text) }, BeNumerically("<", 8<<10)))

		s.Take()
		for behind := 490; behind > 400; behind -= 10 {
			s.west.Edit(func(b *double.Behaviour) { b.Behind = behind })
			Eventually(series).WithArguments(ours + "shards").Should(HaveKeyWithValue("initial-sync", float64(behind)))
		}
		var writes []string
		Expect(append(s.Take(), "/status")).To(ContainElement(HaveSuffix("/status"), &writes))
		Expect(len(writes)-1).To(BeNumerically("<=", 1), "once a minute")
	})

	It("changes nothing while suspended, and still stops when deleted", func() {
		s.createReady()
		s.edit(func(r *replication) { r.Spec.Suspend = true })
		s.await(common.Ready, "Suspended")
		Expect(s.await(replicationv1.Configured, "Suspended").Status).To(Equal(metav1.ConditionUnknown))
		Expect(s.status().Incoming.AllInSync).To(BeFalse())
		s.secret("east-auth", "tls.keyfile", s.east.Client())
		Consistently(s.west.State, 500*time.Millisecond).Should(HaveField("Calls", HaveLen(1)))
		s.delete()
		s.awaitGone()
		Expect(s.west.State().Status).To(Equal("inactive"))
	})

	It("runs under a name too long for a label", func() {
		s.resource.Name = strings.Repeat("n", 253)
		s.createReady()
		s.await(common.Monitored, "NameTooLong")
	})

	It("moves to the source that an edit names, without freezing the old one", func() {
		s.createReady()
		south := s.datacenter("south")
		s.edit(func(r *replication) { r.Spec.Source = s.side("south") })
		s.await(common.Ready, "Ready")
		Expect(s.west.State()).To(And(HaveField("Source", []string{south.URL}), HaveField("Calls", Not(ContainElement(placeBarrier)))))
		Expect(s.east.State()).To(And(HaveField("ReadOnly", false), HaveField("Outgoing", BeEmpty())))
	})

	It("is left running by an edit to a source that does not answer, unless told", func() {
		s.createReady()
		s.edit(func(r *replication) { r.Spec.Source.MasterEndpoint = []string{"https://mistyped:8629"} })
		s.await(common.Stalled, "SourceSilent")
		Expect(s.west.State().Stops).To(BeEmpty())
		s.annotate(replicationv1.OverwriteAnnotation, "true")
		Eventually(s.west.State).ShouldNot(HaveField("Stops", BeEmpty()))
	})

	It("does not overwrite the primary when the sides are swapped", func() {
		s.createReady()
		back := s.replication("back", "west", "east")
		Expect(cluster.Create(ctx, back)).To(Succeed())
		kittest.Await(ctx, cluster, back, common.Stalled, "Reversed")
		s.edit(func(r *replication) { r.Spec = back.Spec })
		s.await(common.Stalled, "Reversed")
		Expect(s.east.State().Calls).To(BeEmpty())
	})

	It("keeps its pace when a Secret that it no longer uses is deleted", func() {
		s.west.Answer(configure, 500, "")
		s.create()
		s.await(common.Ready, "ConfigureFailed")
		s.secret("newer", "tls.keyfile", s.east.Client())
		s.edit(func(r *replication) { r.Spec.Source.Auth.KeyfileSecretName = "newer" })
		s.await(common.Ready, "ConfigureFailed")
		s.dropSecret("east-auth")
		calls, start := len(s.west.State().Calls), time.Now()
		time.Sleep(2 * time.Second)
		Expect(len(s.west.State().Calls) - calls).To(BeNumerically("<=", 4+int(time.Since(start)/quick.timing.Settled)))
	})

	It("has the seven metrics, and none outlives its resource (fault 17)", func() {
		s.createReady()
		awaitMetric(ofAll, 1)
		awaitMetric(ofAll+"_created", 1)
		Expect(series(ofAll + "_modified")[""]).To(BeNumerically(">", 1))
		s.delete()
		awaitMetric(ofAll+"_deleted", 1)

		s.resource = s.replication("failing", "east", "west")
		s.createReady()
		s.west.Answer(configure, 500, "")
		s.west.Alter(func(state *double.State) { state.Status = "failed" })
		awaitMetric(ofEach+"failed", 1)
		Eventually(func() float64 { return series(ofAll + "_failed")[""] }).Should(BeNumerically(">", 0))
		Expect(cluster.Patch(ctx, s.resource, client.RawPatch("application/merge-patch+json", []byte(`{"metadata":{"finalizers":null}}`)))).To(Succeed())
		s.delete()
		awaitMetric(ofAll, 0)
		for _, name := range []string{ofEach + "active", ofEach + "failed", ours + "destination_up", ours + "shards"} {
			Eventually(series).WithArguments(name).Should(BeEmpty(), name)
		}
	})

	eachAlternative(func(strict bool, assume func(*double.Behaviour)) {
		BeforeEach(func() {
			s.west.Edit(assume)
			s.createReady()
		})

		It("sends the source's rotated keyfile, and never freezes the source for that (fault 15)", func() {
			rotated := s.east.Client()
			s.secret("east-auth", "tls.keyfile", rotated)
			Eventually(func() string { return s.west.State().Credentials.Certificate + s.west.State().Credentials.Key }).Should(Equal(string(rotated)))
			Eventually(s.west.State).Should(HaveField("Status", "running"))
			s.await(common.Ready, "Ready")
			stopped := len(s.west.State().Stops) > 0
			Expect(stopped).To(Equal(strict))
			Expect(s.west.State().Calls).NotTo(ContainElement(placeBarrier))
			s.ExpectNoWrites()
		})

		It("shows a failure as its phase, and recovers once the source answers", func() {
			s.east.Edit(dead)
			s.west.Alter(func(state *double.State) { state.Status = "failed" })
			s.await(common.Stalled, "SourceSilent")
			Expect(s.status().Phase).To(Equal("Failed"))
			Expect(s.west.State().Calls).To(HaveLen(1))
			s.east.Edit(alive)
			s.await(common.Ready, "Ready")
			Expect(s.status().Phase).To(BeEmpty())
		})
	})

	It("does not stop a running replication for a keyfile that the source refuses", func() {
		s.west.Edit(func(b *double.Behaviour) { b.RefusesNewCredentials = true })
		s.createReady()
		s.secret("east-ca", "ca.crt", s.west.CA)
		s.await(common.Stalled, "SourceRefused")
		s.secret("east-ca", "ca.crt", s.east.CA)
		s.await(common.Ready, "Ready")
		Expect(s.west.State().Stops).To(BeEmpty())
	})
})

var _ = It("One hung syncmaster among 200 resources delays none of the others", func() {
	// The hung call lasts as long as its pass may, which is longer than the others are given.
	patient := quick
	patient.budget, patient.timing.Settled = time.Hour, time.Hour
	s := newSite(cluster)
	s.west.Edit(func(b *double.Behaviour) { b.Hung = true })
	var hung atomic.Int32
	patient.dial = func(ctx context.Context, network, address string) (net.Conn, error) {
		if "https://"+address == s.west.URL {
			hung.Add(1)
		}
		return loopback.Dial(ctx, network, address)
	}
	s.create()

	for i := range 199 {
		name := fmt.Sprint("other", i)
		master := loopback.Start(time.Second, s.url(name))
		s.secret(name+"-auth", "tls.keyfile", master.Client())
		other := s.replication(name, "east", name)
		other.Spec.Destination.TLS, other.Spec.Monitoring.Enabled = replicationv1.TLS{InsecureSkipVerify: true}, new(false)
		Expect(cluster.Create(ctx, other)).To(Succeed())
	}
	s.run(patient)
	Eventually(func() (inSync int, err error) {
		var all replicationv1.ArangoDeploymentReplicationList
		err = cluster.List(ctx, &all, client.InNamespace(s.namespace))
		for _, resource := range all.Items {
			if resource.Status.Incoming.AllInSync {
				inSync++
			}
		}
		return inSync, err
	}, 110*time.Second, time.Second).Should(Equal(199))
	Expect(hung.Load()).To(BeEquivalentTo(1), "calls to the hung syncmaster")
})
