package controller

import (
	"context"
	"fmt"
	"testing"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"
	eventsv1 "k8s.io/api/events/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/metrics"
	"sigs.k8s.io/yaml"

	"github.com/flotilla/flotilla/controllers/arango-replication-controller/internal/lifecycle"
	"github.com/flotilla/flotilla/controllers/arango-replication-controller/test/double"
	"github.com/flotilla/flotilla/controllers/arango-replication-controller/test/loopback"
	"github.com/flotilla/flotilla/libs/apis/common"
	replicationv1 "github.com/flotilla/flotilla/libs/apis/replication/v1"
	"github.com/flotilla/flotilla/libs/kit/kittest"
)

const (
	generated = "../../../../deploy/arango-replication-controller/chart/generated/"
	tick      = 20 * time.Millisecond

	configure, stop, placeBarrier = "POST /_api/sync", "DELETE /_api/sync", "POST /_api/sync/barrier"
)

var (
	ctx     = context.Background()
	cluster *kittest.Cluster

	quick = settings{budget: 10 * time.Second, dial: loopback.Dial, timing: lifecycle.Timing{
		Settled: 200 * time.Millisecond, Moving: 100 * time.Millisecond, Stopping: 50 * time.Millisecond,
		Recover: 2 * time.Second, TellSource: time.Second, GiveUp: time.Hour, Thaw: 2 * time.Second,
		Grace: 2 * time.Second,
	}}
)

func TestSuite(t *testing.T) {
	RegisterFailHandler(Fail)
	RunSpecs(t, "Controller")
}

var _ = BeforeSuite(func() {
	scheme, err := App().Scheme()
	Expect(err).NotTo(HaveOccurred())
	cluster = kittest.Start(scheme, generated+"crds", "testdata/arangodeployments.yaml", kittest.Tool("monitoring-crds"))
})

// site is a namespace with two datacenters, and a resource that is yet to be created.
type site struct {
	*kittest.Controller
	cluster    *kittest.Cluster
	namespace  string
	east, west *loopback.Syncmaster
	resource   *replication
}

func newSite(cluster *kittest.Cluster) *site {
	s := &site{cluster: cluster, namespace: kittest.Namespace(ctx, cluster)}
	s.east, s.west = s.datacenter("east"), s.datacenter("west", "https://alias:8629")
	s.resource = s.replication("copy", "east", "west")
	return s
}

func (s *site) run(settings settings) *site {
	s.Controller = s.cluster.Run(ctx, newApp(settings), s.namespace, generated+"role.yaml")
	return s
}

func (s *site) url(name string) string { return double.Endpoint(s.namespace, name+"-sync") }

func (s *site) datacenter(name string, aliases ...string) *loopback.Syncmaster {
	master := loopback.Start(tick, append([]string{s.url(name)}, aliases...)...)
	s.secret(name+"-auth", "tls.keyfile", master.Client())
	s.secret(name+"-ca", "ca.crt", master.CA)
	return master
}

func (s *site) meta(name string) metav1.ObjectMeta {
	return metav1.ObjectMeta{Namespace: s.namespace, Name: name}
}

// secret creates or replaces a Secret.
func (s *site) secret(name, key string, value []byte) {
	GinkgoHelper()
	secret := &corev1.Secret{ObjectMeta: s.meta(name), Data: map[string][]byte{key: value}}
	if s.cluster.Update(ctx, secret) != nil {
		Expect(s.cluster.Create(ctx, secret)).To(Succeed())
	}
}

func (s *site) dropSecret(name string) {
	GinkgoHelper()
	Expect(s.cluster.Delete(ctx, &corev1.Secret{ObjectMeta: s.meta(name)})).To(Succeed())
}

func (s *site) side(name string) replicationv1.Datacenter {
	return replicationv1.Datacenter{
		MasterEndpoint: []string{s.url(name)},
		Auth:           replicationv1.Auth{KeyfileSecretName: replicationv1.ObjectName(name + "-auth")},
		TLS:            replicationv1.TLS{CASecretName: replicationv1.ObjectName(name + "-ca")},
	}
}

func (s *site) replication(name, from, to string) *replication {
	return &replication{ObjectMeta: s.meta(name), Spec: replicationv1.Spec{Source: s.side(from), Destination: s.side(to)}}
}

// object creates an object from YAML.
func (s *site) object(format string, args ...any) *unstructured.Unstructured {
	GinkgoHelper()
	object := &unstructured.Unstructured{}
	Expect(yaml.Unmarshal(fmt.Appendf(nil, format, args...), &object.Object)).To(Succeed())
	object.SetNamespace(s.namespace)
	Expect(s.cluster.Create(ctx, object)).To(Succeed())
	return object
}

// deployment gives a datacenter an ArangoDeployment, with the Secrets of the default names.
func (s *site) deployment(name string, master *loopback.Syncmaster) *unstructured.Unstructured {
	s.secret(name+"-sync-jwt", "token", master.JWTSecret)
	s.secret(name+"-sync-ca", "ca.crt", master.CA)
	return s.object(`{apiVersion: database.arangodb.com/v1, kind: ArangoDeployment, metadata: {name: %s}, spec: {sync: {enabled: true}}}`, name)
}

func (s *site) create() {
	GinkgoHelper()
	Expect(s.cluster.Create(ctx, s.resource)).To(Succeed())
}

func (s *site) await(condition, reason string) metav1.Condition {
	GinkgoHelper()
	return kittest.Await(ctx, s.cluster, s.resource, condition, reason)
}

func (s *site) createReady() {
	GinkgoHelper()
	s.create()
	s.await(common.Ready, "Ready")
}

func (s *site) status() replicationv1.Status {
	GinkgoHelper()
	Expect(kittest.Reload(ctx, s.cluster, s.resource)).To(Succeed())
	return s.resource.Status
}

func (s *site) edit(change func(*replication)) {
	GinkgoHelper()
	kittest.Edit(ctx, s.cluster, s.resource, func() { change(s.resource) })
}

func (s *site) annotate(name, value string) {
	GinkgoHelper()
	s.edit(func(r *replication) { r.Annotations = map[string]string{name: value} })
}

func (s *site) delete() {
	GinkgoHelper()
	Expect(s.cluster.Delete(ctx, s.resource)).To(Succeed())
}

func (s *site) awaitGone() {
	GinkgoHelper()
	kittest.AwaitGone(ctx, s.cluster, s.resource)
}

// awaitEvent returns the text of the event with that reason.
func (s *site) awaitEvent(reason string) string {
	GinkgoHelper()
	var found []eventsv1.Event
	Eventually(func() ([]eventsv1.Event, error) {
		var events eventsv1.EventList
		err := s.cluster.List(ctx, &events, client.InNamespace(s.namespace))
		return events.Items, err
	}).Should(ContainElement(HaveField("Reason", reason), &found))
	return found[0].Note
}

// series returns the values of a metric, by the value of its label state.
func series(name string) map[string]float64 {
	families, err := metrics.Registry.Gather()
	Expect(err).NotTo(HaveOccurred())
	values := map[string]float64{}
	for _, family := range families {
		if family.GetName() != name {
			continue
		}
		for _, metric := range family.GetMetric() {
			state := ""
			for _, label := range metric.GetLabel() {
				if label.GetName() == "state" {
					state = label.GetValue()
				}
			}
			values[state] += metric.GetGauge().GetValue() + metric.GetCounter().GetValue()
		}
	}
	return values
}

func awaitMetric(name string, value float64) {
	GinkgoHelper()
	Eventually(series).WithArguments(name).Should(HaveKeyWithValue("", value), name)
}

func lagging(b *double.Behaviour)  { b.Lag = 2 * time.Minute }
func caughtUp(b *double.Behaviour) { b.Lag = 0 }
func dead(b *double.Behaviour)     { b.Dead = true }
func alive(b *double.Behaviour)    { b.Dead = false }

// eachAlternative runs specs on doubles that behave either way where no document says how.
func eachAlternative(specs func(strict bool, assume func(*double.Behaviour))) {
	for _, strict := range []bool{false, true} {
		Context(map[bool]string{false: "on a lenient syncmaster", true: "on a strict syncmaster"}[strict], func() {
			specs(strict, func(b *double.Behaviour) {
				b.Assumptions = double.Assumptions{RefusesNewCredentials: strict, RefusesConfigureWhenFailed: strict, RefusesIdleStop: strict, WaitsForDeadSource: strict}
			})
		})
	}
}
