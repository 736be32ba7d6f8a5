package faults

import (
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"

	"github.com/flotilla/flotilla/libs/apis/infrastructure/v1alpha1"
	"github.com/flotilla/flotilla/test/internal/harness"
)

// withTransport begins a program that talks to Neutron's broker as Neutron's own processes do.
const withTransport = `import threading, oslo_messaging as messaging
from oslo_config import cfg
cfg.CONF([], project="neutron")
transport = messaging.get_notification_transport(cfg.CONF)
`

const sendNotifications = withTransport + `
notifier = messaging.Notifier(transport, "test", "messagingv2", topics=["notifications"])
for number in range(500):
    notifier.info({}, "kept", number)`

// callBesideOldQueue creates a queue that is not durable, as the first release did, and serves and calls through it.
const callBesideOldQueue = withTransport + `import kombu
old = kombu.Connection(cfg.CONF.transport_url.replace("rabbit:", "amqp:"))
exchange = kombu.Exchange("old", "topic", durable=False)
kombu.Queue("old", exchange, "old", durable=False)(old).declare()
class Endpoint:
    def echo(self, context, word):
        return word
transport = messaging.get_rpc_transport(cfg.CONF)
target = messaging.Target(exchange="old", topic="old", server="new")
server = messaging.get_rpc_server(transport, target, [Endpoint()], executor="threading")
server.start()
print(messaging.get_rpc_client(transport, target).call({}, "echo", word="heard"))
server.stop()
server.wait()`

// receiveNotifications prints how many different ones arrive before ten seconds pass without any.
const receiveNotifications = withTransport + `seen, arrived = set(), threading.Event()
class Endpoint:
    def info(self, context, publisher, event, payload, metadata):
        if event == "kept":
            seen.add(payload)
        arrived.set()
target = messaging.Target(topic="notifications")
listener = messaging.get_notification_listener(transport, [target], [Endpoint()], "threading")
listener.start()
while arrived.wait(10):
    arrived.clear()
print(len(seen))
listener.stop()
listener.wait()`

var _ = Describe("A cloud with the layout of the first release", harness.Needs(openstack), func() {
	It("moves to one broker, TLS and high availability by an edit, with its data and its queued messages", func() {
		box := harness.NewSandbox()
		// The controller writes this for a cloud that it finds running.
		harness.Create(&corev1.Secret{
			ObjectMeta: box.Meta("flotilla-layout"),
			StringData: map[string]string{"layout.json": `{"tls": "Off"}`},
		})
		cloud := &haCloud{box: box, OpenStack: &v1alpha1.OpenStack{ObjectMeta: box.Meta("cloud")}}
		spec := &cloud.Spec
		spec.Keystone = &v1alpha1.Keystone{}
		spec.Neutron = &v1alpha1.APIService{}
		spec.Nodes = v1alpha1.Nodes{Network: noNodes, Compute: noNodes}
		spec.Cache = v1alpha1.Cache{Replicas: 1, Megabytes: 32}
		spec.Database.Tolerations = harness.AnyNode
		spec.Messaging.Tolerations = harness.AnyNode
		for _, pods := range []*v1alpha1.ServicePods{&spec.Keystone.ServicePods, &spec.Neutron.ServicePods} {
			// The services are replaced four times, so one pod of each has to do.
			pods.Workers = 1
			pods.Replicas = 1
		}
		harness.Create(cloud.OpenStack)
		harness.AwaitCloud(cloud.OpenStack)

		inNeutron := harness.Shell{Namespace: box.Namespace, Pod: "deployment/neutron"}.Python
		shell := box.StartShell(cloud.OpenStack)
		shell.Run("openstack network create kept")
		Expect(inNeutron(callBesideOldQueue)).To(Equal("heard"))
		inNeutron(sendNotifications)
		Expect(box.Kubectl("get", "rabbitmqs", "--output=name")).To(HaveSuffix("/neutron\n"))

		began := time.Now()
		cloud.change(func() {
			cloud.Spec.HighAvailability = true
			cloud.Spec.TLS.Enabled = new(true)
		})
		GinkgoWriter.Println("The move took", time.Since(began).Round(time.Second))

		Expect(cloud.Status.Layout).To(Equal(v1alpha1.Layout{
			TLS: v1alpha1.TLSRequired, SharedBroker: true, HighAvailability: true,
		}))
		Expect(harness.SQL(box.Namespace, "SHOW STATUS LIKE 'wsrep_cluster_size'")).To(HaveSuffix("3\n"))
		Expect(box.Kubectl("get", "rabbitmqs", "--output=name")).To(HaveSuffix("/openstack\n"))
		Expect(inNeutron(receiveNotifications)).To(Equal("500"))

		// The shell's variables are from before TLS, but the kubelet keeps its files up to date.
		Eventually(shell.Run).WithArguments("cat /etc/openstack/OS_AUTH_URL").Should(HavePrefix("https://"))
		Expect(shell.Run("env -i HOME=/tmp openstack --os-cloud cloud network list -f value -c Name")).To(Equal("kept"))
	})
})
