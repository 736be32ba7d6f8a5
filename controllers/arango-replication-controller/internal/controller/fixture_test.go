package controller

import (
	"fmt"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"
	eventsv1 "k8s.io/api/events/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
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

// destinationAlias is a second URL of the destination, which that does not advertise.
const destinationAlias = "https://alias:8629"

// fixture is a namespace with two doubles and their Secrets. The source is named east, and the
// destination west.
type fixture struct {
	cluster     *kittest.Cluster
	namespace   string
	source      *loopback.Syncmaster
	destination *loopback.Syncmaster

	// resource replicates from the source to the destination. The spec has to create it.
	resource *replication
	// controller is nil until startController.
	controller *kittest.Controller
}

func newFixture(cluster *kittest.Cluster) *fixture {
	f := &fixture{cluster: cluster, namespace: kittest.Namespace(ctx, cluster)}
	f.source = f.startDatacenter("east")
	f.destination = f.startDatacenter("west", destinationAlias)
	f.resource = f.newReplication("copy", "east", "west")
	return f
}

// newRunningFixture is newFixture on the suite's cluster, followed by startController.
func newRunningFixture(settings settings) *fixture {
	f := newFixture(cluster)
	f.startController(settings)
	return f
}

// startController runs the controller for this namespace, with the role that it ships with.
func (f *fixture) startController(settings settings) {
	f.controller = f.cluster.Run(ctx, newApp(settings), f.namespace, generatedDir+"role.yaml")
}

// urlOf returns a datacenter's URL, which is also the one that an ArangoDeployment of that name has.
func (f *fixture) urlOf(datacenter string) string {
	return double.Endpoint(f.namespace, datacenter+"-sync")
}

// startDatacenter starts a double, and creates its Secrets NAME-auth and NAME-ca.
func (f *fixture) startDatacenter(name string, aliases ...string) *loopback.Syncmaster {
	urls := append([]string{f.urlOf(name)}, aliases...)
	master := loopback.Start(tickInterval, urls...)

	f.putSecret(name+"-auth", "tls.keyfile", master.NewClientKeyfile())
	f.putSecret(name+"-ca", "ca.crt", master.CA)
	return master
}

// datacenterSpec refers to the URL and the Secrets of startDatacenter.
func (f *fixture) datacenterSpec(name string) replicationv1.Datacenter {
	return replicationv1.Datacenter{
		MasterEndpoint: []string{f.urlOf(name)},
		Auth:           replicationv1.Auth{KeyfileSecretName: replicationv1.ObjectName(name + "-auth")},
		TLS:            replicationv1.TLS{CASecretName: replicationv1.ObjectName(name + "-ca")},
	}
}

func (f *fixture) newReplication(name, source, destination string) *replication {
	return &replication{
		ObjectMeta: f.objectMeta(name),
		Spec:       replicationv1.Spec{Source: f.datacenterSpec(source), Destination: f.datacenterSpec(destination)},
	}
}

func (f *fixture) objectMeta(name string) metav1.ObjectMeta {
	return metav1.ObjectMeta{Namespace: f.namespace, Name: name}
}

// putSecret creates or replaces a Secret.
func (f *fixture) putSecret(name, key string, value []byte) {
	GinkgoHelper()
	secret := &corev1.Secret{ObjectMeta: f.objectMeta(name), Data: map[string][]byte{key: value}}
	err := f.cluster.Update(ctx, secret)
	if apierrors.IsNotFound(err) {
		err = f.cluster.Create(ctx, secret)
	}
	Expect(err).NotTo(HaveOccurred())
}

func (f *fixture) deleteSecret(name string) {
	GinkgoHelper()
	Expect(f.cluster.Delete(ctx, &corev1.Secret{ObjectMeta: f.objectMeta(name)})).To(Succeed())
}

// createFromYAML creates an object in the namespace. Its arguments are those of fmt.Sprintf.
func (f *fixture) createFromYAML(format string, args ...any) *unstructured.Unstructured {
	GinkgoHelper()
	object := &unstructured.Unstructured{}
	Expect(yaml.Unmarshal(fmt.Appendf(nil, format, args...), &object.Object)).To(Succeed())

	object.SetNamespace(f.namespace)
	Expect(f.cluster.Create(ctx, object)).To(Succeed())
	return object
}

// createDeployment creates an ArangoDeployment for a double, and the Secrets with its default names.
func (f *fixture) createDeployment(name string, master *loopback.Syncmaster) *unstructured.Unstructured {
	GinkgoHelper()
	f.putSecret(name+"-sync-jwt", "token", master.JWTSecret)
	f.putSecret(name+"-sync-ca", "ca.crt", master.CA)
	return f.createFromYAML(`
apiVersion: database.arangodb.com/v1
kind: ArangoDeployment
metadata: {name: %s}
spec: {sync: {enabled: true}}
`, name)
}

// replicateByHand configures the destination without a resource, and clears its list of calls.
func (f *fixture) replicateByHand(source *loopback.Syncmaster) {
	GinkgoHelper()
	keyfile, err := syncmaster.ParseKeyfile(source.NewClientKeyfile())
	Expect(err).NotTo(HaveOccurred())

	destination := syncmaster.New(syncmaster.Config{
		Endpoints: []string{f.destination.URL},
		JWTSecret: f.destination.JWTSecret,
		CA:        f.destination.CA,
		Dial:      loopback.Dial,
	})
	Expect(destination.Configure(ctx, []string{source.URL}, keyfile, source.CA)).To(Succeed())
	f.destination.EditState(func(state *double.State) { state.Calls = nil })
}

// The remaining methods act on f.resource.

func (f *fixture) create() {
	GinkgoHelper()
	Expect(f.cluster.Create(ctx, f.resource)).To(Succeed())
}

func (f *fixture) createAndAwaitReady() {
	GinkgoHelper()
	f.create()
	f.awaitReady()
}

func (f *fixture) edit(change func(*replication)) {
	GinkgoHelper()
	kittest.Edit(ctx, f.cluster, f.resource, func() { change(f.resource) })
}

// annotate sets one annotation, and removes all others.
func (f *fixture) annotate(name, value string) {
	GinkgoHelper()
	f.edit(func(r *replication) { r.Annotations = map[string]string{name: value} })
}

func (f *fixture) delete() {
	GinkgoHelper()
	Expect(f.cluster.Delete(ctx, f.resource)).To(Succeed())
}

func (f *fixture) status() replicationv1.Status {
	GinkgoHelper()
	Expect(kittest.Reload(ctx, f.cluster, f.resource)).To(Succeed())
	return f.resource.Status
}

// await waits until a condition has that reason, and returns the condition.
func (f *fixture) await(conditionType, reason string) metav1.Condition {
	GinkgoHelper()
	return kittest.Await(ctx, f.cluster, f.resource, conditionType, reason)
}

// awaitMessage is await, and returns the condition's message. It can be passed to Eventually.
func (f *fixture) awaitMessage(conditionType, reason string) string {
	GinkgoHelper()
	return f.await(conditionType, reason).Message
}

func (f *fixture) awaitReady() {
	GinkgoHelper()
	f.await(common.Ready, "Ready")
}

func (f *fixture) awaitGone() {
	GinkgoHelper()
	kittest.AwaitGone(ctx, f.cluster, f.resource)
}

// awaitEvent waits for an event with that reason in the namespace, and returns its message.
func (f *fixture) awaitEvent(reason string) string {
	GinkgoHelper()
	listEvents := func() ([]eventsv1.Event, error) {
		var events eventsv1.EventList
		err := f.cluster.List(ctx, &events, client.InNamespace(f.namespace))
		return events.Items, err
	}

	var found []eventsv1.Event
	Eventually(listEvents).Should(ContainElement(HaveField("Reason", reason), &found))
	return found[0].Note
}

// deleteWhileLagging deletes the resource, and leaves it in the step Draining with a read-only source.
func (f *fixture) deleteWhileLagging() {
	GinkgoHelper()
	f.destination.EditBehaviour(lagging)
	f.delete()

	Eventually(f.status).Should(HaveField("Lifecycle.Stop.Barrier", replicationv1.BarrierFrozen))
	Expect(f.source.State().ReadOnly).To(BeTrue())
}

// shortenStopTimeout makes a deletion overdue within a second.
func (f *fixture) shortenStopTimeout() {
	GinkgoHelper()
	f.edit(func(r *replication) { r.Spec.Cancellation.TimeoutSeconds = new(int32(1)) })
}

// expectCleanStop waits for the deletion, and checks that it sent one stop, after draining.
func (f *fixture) expectCleanStop() {
	GinkgoHelper()
	f.awaitGone()

	state := f.destination.State()
	Expect(state.Status).To(Equal(double.Inactive))
	Expect(state.Stops).To(ConsistOf(And(HaveField("Force", false), HaveField("Drained", true))))
}

// expectForcedStop waits for the deletion, and checks that it forced the stop and warned of that.
func (f *fixture) expectForcedStop() {
	GinkgoHelper()
	f.awaitGone()

	state := f.destination.State()
	Expect(state.Status).To(Equal(double.Inactive))
	Expect(state.Stops).To(ContainElement(HaveField("Force", true)))
	Expect(f.awaitEvent("Forced")).To(ContainSubstring("may be lost"))
}

// expectHeld waits for the reason Held, and returns its message. It checks that the destination is
// left inactive, also after a restart of the controller.
func (f *fixture) expectHeld() string {
	GinkgoHelper()
	message := f.awaitMessage(common.Stalled, "Held")
	callsBefore := f.destination.State().Calls

	f.controller.ExpectNoWrites()

	state := f.destination.State()
	Expect(state.Status).To(Equal(double.Inactive))
	Expect(state.Calls).To(Equal(callsBefore))
	return message
}
