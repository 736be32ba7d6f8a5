package cloud

import (
	"strings"
	"sync"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/flotilla/flotilla/libs/apis/infrastructure/v1alpha1"
	"github.com/flotilla/flotilla/libs/kit/labels"
	"github.com/flotilla/flotilla/test/internal/harness"
)

// takeLock prints whether it got one of Cinder's locks, and holds it while a file exists.
const takeLock = `import os, time
from cinder import coordination
from oslo_config import cfg
from oslo_db import options
options.set_defaults(cfg.CONF)
cfg.CONF([], project="cinder")
coordination.COORDINATOR.start()
lock = coordination.COORDINATOR.get_lock("longer-than-mysql-allows-" * 9)
print(lock.acquire(blocking=False))
while os.path.exists("/tmp/hold"):
    time.sleep(0.1)`

// callBesideOldQueue makes a queue that is not durable, and then serves and calls through it as Heat's pods would.
const callBesideOldQueue = `import kombu, oslo_messaging as messaging
from oslo_config import cfg
cfg.CONF([], project="heat")
transport = messaging.get_rpc_transport(cfg.CONF)
old = kombu.Connection(cfg.CONF.transport_url.replace("rabbit:", "amqp:"))
exchange = kombu.Exchange("old", "topic", durable=False)
kombu.Queue("old", exchange, "old", durable=False)(old).declare()
class Endpoint:
    def echo(self, context, word):
        return word
target = messaging.Target(exchange="old", topic="old", server="new")
server = messaging.get_rpc_server(transport, target, [Endpoint()], executor="threading")
server.start()
print(messaging.get_rpc_client(transport, target).call({}, "echo", word="heard"))
server.stop()
server.wait()`

var _ = Describe("The processes of a service", harness.Needs(openstack), func() {
	It("share Cinder's locks", func() {
		inside("cinder-api", `touch hold; python3 -uc "$1" >held 2>held.log &`, takeLock)
		DeferCleanup(func() { inside("cinder-api", "rm -f hold") })
		Eventually(inside).WithArguments("cinder-api", "cat held").Should(Equal("True"))
		take := func() string { return inside("cinder-volume", `python3 -c "$1"`, takeLock) }
		Expect(take()).To(Equal("False"))
		inside("cinder-api", "rm hold")
		Eventually(take).Should(Equal("True"))
	})

	It("lose no request that waits in a broker as it restarts", func() {
		conductor := harness.ProcessOf(&pods(client.MatchingLabels{labels.Instance: "nova-conductor"})[0], "nova")
		conductor.Signal("STOP")
		// The frozen process gets the request in its socket. Only its successor shows that the broker kept it.
		replaceConductor := sync.OnceFunc(func() { conductor.Signal("KILL") })
		DeferCleanup(replaceConductor)
		server := shell.Run("openstack server create --flavor tiny --image empty --no-network -f value -c id queued")
		DeferCleanup(func() { shell.Run(`openstack server delete --wait "$1"`, server) })
		queues := inside("nova-cell1", "rabbitmqctl list_queues --quiet name durable messages_persistent")
		Expect(strings.Split(queues, "\n")).To(ContainElement(MatchRegexp(`^conductor\ttrue\t[1-9]`)))

		harness.Delete(namespace, "pods", "--selector", labels.Instance+"=nova-cell1")
		harness.AwaitReady(&v1alpha1.Rabbitmq{ObjectMeta: metav1.ObjectMeta{Namespace: namespace, Name: "nova-cell1"}})
		replaceConductor()
		Eventually(func() string { return shell.Run(`openstack server show -f value -c status "$1"`, server) }).
			Should(Equal("ACTIVE"))
	})

	It("work through a queue that was not made durable", func() {
		Expect(inside("heat-engine", `python3 -c "$1"`, callBesideOldQueue)).To(Equal("heard"))
	})
})
