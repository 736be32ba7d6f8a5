package controller

import (
	"context"
	"fmt"
	"net"
	"strings"
	"sync/atomic"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	monitoringv1 "github.com/prometheus-operator/prometheus-operator/pkg/apis/monitoring/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/flotilla/flotilla/controllers/arango-replication-controller/test/double"
	"github.com/flotilla/flotilla/controllers/arango-replication-controller/test/loopback"
	"github.com/flotilla/flotilla/libs/apis/common"
	replicationv1 "github.com/flotilla/flotilla/libs/apis/replication/v1"
	"github.com/flotilla/flotilla/libs/kit/kittest"
)

var _ = Describe("A replication", func() {
	var f *fixture
	BeforeEach(func() { f = newRunningFixture(fastSettings) })

	// expectBackoff checks that, during work, the destination gets about one changing call in each
	// ReadyInterval at most, and up to slack more.
	expectBackoff := func(slack int, work func()) {
		GinkgoHelper()
		callsBefore := len(f.destination.State().Calls)
		start := time.Now()

		work()

		calls := len(f.destination.State().Calls) - callsBefore
		intervals := int(time.Since(start) / fastSettings.timing.ReadyInterval)
		Expect(calls).To(BeNumerically("<=", intervals+slack))
	}

	It("is configured once, gets in sync, has alerts, and then causes no writes", func() {
		f.createAndAwaitReady()
		Expect(f.await(replicationv1.Configured, "Active").Status).To(Equal(metav1.ConditionTrue))
		Expect(f.resource.Finalizers).To(ConsistOf("replication.database.arangodb.com/stop-sync"))

		incoming := f.status().Incoming
		Expect(incoming.Progress).To(Equal(1.0))
		Expect(incoming.AllInSync).To(BeTrue())
		Expect(incoming.Lag).To(Equal("<1m"))
		Expect(incoming.Databases).To(HaveKeyWithValue("db0", replicationv1.Database{ShardsTotal: 4, ShardsInSync: 4}))

		rule := kittest.Fetch[monitoringv1.PrometheusRule](ctx, cluster, f.namespace, "arango-replication-copy")
		Expect(rule.Spec.Groups[0].Rules).To(HaveLen(4))

		By("changing the lag, which shows only in the metrics")
		f.destination.EditBehaviour(func(b *double.Behaviour) { b.Lag = 7 * time.Second })
		awaitMetric(metricPrefix+"lag_seconds", 7)
		lastMessage := metricValue(metricPrefix + "last_message_timestamp_seconds")
		Expect(lastMessage).To(BeNumerically("~", time.Now().Unix(), 60))

		f.controller.ExpectNoWrites()
		Expect(f.destination.State().Calls).To(Equal([]string{double.ConfigureCall}))
		Expect(f.source.State().Calls).To(BeEmpty())
	})

	It("shows why configuring fails, backs off, and recovers", func() {
		f.destination.OverrideAnswer(double.ConfigureCall, 400, `{"Error":"complaint 400"}`)
		f.create()
		Eventually(f.awaitMessage).WithArguments(replicationv1.Configured, "Invalid").Should(HaveSuffix("complaint 400"))

		f.destination.OverrideAnswer(double.ConfigureCall, 500, `{"Error":"complaint 500"}`)
		Eventually(f.awaitMessage).WithArguments(replicationv1.Configured, "Invalid").Should(HaveSuffix("complaint 500"))
		f.controller.ExpectNoWrites()

		By("giving a different error each time, so that each attempt writes status")
		expectBackoff(2, func() {
			for i := range 100 {
				f.destination.OverrideAnswer(double.ConfigureCall, 500, fmt.Sprint("request ", i))
				time.Sleep(10 * time.Millisecond)
			}
		})

		f.destination.ClearOverride()
		f.awaitReady()
	})

	It("keeps backing off when a Secret that it no longer uses is deleted", func() {
		f.destination.OverrideAnswer(double.ConfigureCall, 500, "")
		f.create()
		f.await(common.Ready, "ConfigureFailed")

		f.putSecret("newer", "tls.keyfile", f.source.NewClientKeyfile())
		f.edit(func(r *replication) { r.Spec.Source.Auth.KeyfileSecretName = "newer" })
		f.await(common.Ready, "ConfigureFailed")

		f.deleteSecret("east-auth")
		expectBackoff(4, func() { time.Sleep(2 * time.Second) })
	})

	It("reports failed shards, and resets them only when asked", func() {
		f.createAndAwaitReady()
		f.destination.EditBehaviour(func(b *double.Behaviour) { b.FailedShards = 2 })

		f.await(common.Stalled, "ShardsFailed")
		Expect(f.status().Incoming.Databases["db0"].Errors).To(ContainElement(replicationv1.ShardError{
			Collection: "things",
			Shard:      "1",
			Message:    "shard sync failed: the disk is full",
		}))
		Expect(f.destination.State().Calls).To(HaveLen(1))

		f.edit(func(r *replication) { r.Spec.ResetFailedShards = true })
		f.awaitReady()
	})

	It("changes nothing while suspended, and still stops when deleted", func() {
		f.createAndAwaitReady()
		f.edit(func(r *replication) { r.Spec.Suspend = true })

		f.await(common.Ready, "Suspended")
		Expect(f.await(replicationv1.Configured, "Suspended").Status).To(Equal(metav1.ConditionUnknown))
		Expect(f.status().Incoming.AllInSync).To(BeFalse())

		f.putSecret("east-auth", "tls.keyfile", f.source.NewClientKeyfile())
		Consistently(f.destination.State, 500*time.Millisecond).Should(HaveField("Calls", HaveLen(1)))

		f.delete()
		f.awaitGone()
		Expect(f.destination.State().Status).To(Equal(double.Inactive))
	})

	It("runs without alerts if its name is too long for a label", func() {
		f.resource.Name = strings.Repeat("n", 253)
		f.createAndAwaitReady()
		f.await(common.Monitored, "NameTooLong")
	})
})

var _ = It("One hung syncmaster among 200 resources delays none of the others", func() {
	const healthy = 199
	f := newFixture(cluster)
	f.destination.EditBehaviour(func(b *double.Behaviour) { b.Hung = true })
	f.create()

	for i := range healthy {
		name := fmt.Sprint("other", i)
		master := loopback.Start(time.Second, f.urlOf(name))
		f.putSecret(name+"-auth", "tls.keyfile", master.NewClientKeyfile())

		other := f.newReplication(name, "east", name)
		other.Spec.Destination.TLS = replicationv1.TLS{InsecureSkipVerify: true}
		other.Spec.Monitoring.Enabled = new(false)
		Expect(cluster.Create(ctx, other)).To(Succeed())
	}

	// The hung call lasts until its reconcile times out, which is later than this spec waits.
	patient := fastSettings
	patient.callTimeout = time.Hour
	patient.timing.ReadyInterval = time.Hour

	var callsToHung atomic.Int32
	patient.dial = func(ctx context.Context, network, address string) (net.Conn, error) {
		if "https://"+address == f.destination.URL {
			callsToHung.Add(1)
		}
		return loopback.Dial(ctx, network, address)
	}
	f.startController(patient)

	countInSync := func() (int, error) {
		var all replicationv1.ArangoDeploymentReplicationList
		if err := cluster.List(ctx, &all, client.InNamespace(f.namespace)); err != nil {
			return 0, err
		}

		inSync := 0
		for _, resource := range all.Items {
			if resource.Status.Incoming.AllInSync {
				inSync++
			}
		}
		return inSync, nil
	}
	Eventually(countInSync, 110*time.Second, time.Second).Should(Equal(healthy))
	Expect(callsToHung.Load()).To(BeEquivalentTo(1))
})
