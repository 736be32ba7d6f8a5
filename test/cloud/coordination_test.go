package cloud

import (
	"strings"
	"sync"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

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

// callBesideOldQueue creates a queue that is not durable, and then serves and calls through it as Heat's pods would.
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
		runIn("cinder-api", `touch hold; python3 -uc "$1" >held 2>held.log &`, takeLock)
		DeferCleanup(func() { runIn("cinder-api", "rm -f hold") })
		Eventually(runIn).WithArguments("cinder-api", "cat held").Should(Equal("True"))
		Expect(pythonIn("cinder-volume", takeLock)).To(Equal("False"))

		runIn("cinder-api", "rm hold")
		Eventually(pythonIn).WithArguments("cinder-volume", takeLock).Should(Equal("True"))
	})

	It("lose no request that waits in a broker as it restarts", func() {
		conductor := harness.ProcessOf(podOf("nova-conductor"), "nova")
		conductor.Signal("STOP")
		// The frozen process has the request in its socket. Only a new process shows that the broker has kept it.
		restartConductor := sync.OnceFunc(func() { conductor.Signal("KILL") })
		DeferCleanup(restartConductor)

		server := admin.Run("openstack server create --flavor tiny --image empty --no-network -f value -c id queued")
		DeferCleanup(func() { admin.Run(`openstack server delete --wait "$1"`, server) })
		queues := runIn("nova-cell1", "rabbitmqctl list_queues --quiet name durable messages_persistent")
		Expect(strings.Split(queues, "\n")).To(ContainElement(MatchRegexp(`^conductor\ttrue\t[1-9]`)))

		harness.DeleteAndWait(namespace, "pods", "--selector", labels.Instance+"=nova-cell1")
		harness.AwaitReady(&v1alpha1.Rabbitmq{ObjectMeta: metav1.ObjectMeta{Namespace: namespace, Name: "nova-cell1"}})
		restartConductor()
		Eventually(serverStatus).WithArguments(admin, server).Should(Equal("ACTIVE"))
	})

	It("work through a queue that was not made durable", func() {
		Expect(pythonIn("heat-engine", callBesideOldQueue)).To(Equal("heard"))
	})
})
