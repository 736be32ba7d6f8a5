package cloud

import (
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/flotilla/flotilla/libs/kit/kittest"
	"github.com/flotilla/flotilla/libs/kit/labels"
	"github.com/flotilla/flotilla/test/internal/harness"
)

// throughProxy logs in to a console as a browser would, and prints the name of the guest that answers.
const throughProxy = `import socket, sys, urllib.parse
url = urllib.parse.urlparse(sys.argv[1])
path = urllib.parse.parse_qs(url.query)["path"][0]
connection = socket.create_connection((url.hostname, 80), 60)
stream = connection.makefile("rb")
connection.sendall(f"GET /{path} HTTP/1.1\r\nHost: {url.hostname}\r\nUpgrade: websocket\r\nConnection: Upgrade\r\n"
    "Sec-WebSocket-Version: 13\r\nSec-WebSocket-Key: AAAAAAAAAAAAAAAAAAAAAA==\r\n\r\n".encode())
while stream.readline().strip():
    pass
def receive():
    return stream.read(stream.read(2)[1])
for message in (b"RFB 003.008\n", b"\x01", b"\x01"):
    receive()
    connection.sendall(bytes([0x82, 0x80 + len(message), 0, 0, 0, 0]) + message)
seen = b""
while b")" not in seen[24:]:
    seen += receive()
print(seen[24:].decode())`

func consoleTitle(server string) string {
	GinkgoHelper()
	return shell.Run(`python3 -c "$1" "$(openstack console url show -f value -c url "$2")"`, throughProxy, server)
}

// consolePort returns where QEMU listens for a server's console.
func consolePort(server string) string {
	GinkgoHelper()
	return inside("libvirt", `virsh dumpxml "$1" | sed -n "s/.*<graphics type='vnc' port='\([0-9]*\)'.*/\1/p"`, server)
}

var _ = Describe("A pod in another namespace", Ordered, ContinueOnFailure, harness.Needs(openstack), func() {
	var (
		stranger   harness.Stranger
		hypervisor string
	)
	refused := HaveEach("refused")
	BeforeAll(func() {
		stranger = harness.NewSandbox().Stranger()
		hypervisor = pods(client.MatchingLabels{labels.Instance: "nova-compute"})[0].Status.HostIP
	})

	It("gets nothing from the caches, which the services do use", func() {
		stranger.ExpectCachesClosed(namespace)
		for service, process := range map[string]string{"keystone": "keystone", "glance": "glance", "nova": "nova-compute-api"} {
			stored := inside(process, `python3 -c 'import memcache, sys
print(memcache.Client([sys.argv[1]]).get_stats()[0][1]["proxy_conn_requests"])' "$1"`, "mcrouter-memcached-"+service+":11211")
			Expect(stored).To(MatchRegexp(`^[1-9]\d+$`), service)
		}
	})

	It("cannot join a broker, whose own pod can with the Secret's cookie", func() {
		for _, pod := range pods(client.MatchingLabels{labels.Name: "rabbitmq"}) {
			Expect(stranger.Ask(pod.Status.PodIP, "4369", "")).To(refused, pod.Name)
			Expect(stranger.Ask(pod.Status.PodIP, "25672", "")).To(refused, pod.Name)
		}
		config := kittest.Fetch[corev1.Secret](ctx, harness.Cluster, namespace, "rabbitmq-nova-cell1")
		Expect(inside("nova-cell1", `rabbitmqctl eval 'erlang:get_cookie().'`)).
			To(ContainSubstring(string(config.Data["erlang-cookie"])))
	})

	It("cannot open a console, which the proxy can", func() {
		server := shell.Run("openstack server show -f value -c id first")
		Expect(stranger.Ask(hypervisor, consolePort(server), "")).To(refused)
		Expect(stranger.Ask(hypervisor, "5899", "\x17\x0cmore")).To(HaveEach(Not(Or(Equal("refused"), ContainSubstring("RFB")))))
		Expect(consoleTitle(server)).To(ContainSubstring("QEMU (instance-"))
	})

	It("loses a console that was open, with no restart of the server", func() {
		server := boot("--image empty --network private")
		inside("libvirt", `virsh dumpxml --inactive "$1" | sed "/<graphics\|<listen/s/127.0.0.1/0.0.0.0/" >/tmp/open.xml
			virsh destroy "$1"; virsh define /tmp/open.xml; virsh start "$1"`, server)
		port, run := consolePort(server), inside("libvirt", `virsh domid "$1"`, server)
		Expect(strings.Join(stranger.Ask(hypervisor, port, ""), "")).To(ContainSubstring("RFB"))

		harness.Delete(namespace, "pods", "--selector", labels.Instance+"=nova-compute")
		Eventually(stranger.Ask).WithArguments(hypervisor, port, "").Should(refused)
		Expect(inside("libvirt", `virsh domid "$1"`, server)).To(Equal(run))
		Expect(inside("libvirt", `virsh dumpxml --inactive "$1"`, server)).NotTo(ContainSubstring("0.0.0.0"))
		Eventually(func() string { return shell.Run(`openstack console url show "$1" 2>&1 || true`, server) }).
			Should(ContainSubstring("novnc"))
		Expect(consoleTitle(server)).To(ContainSubstring("QEMU (instance-"))
	})
})
