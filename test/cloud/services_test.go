package cloud

import (
	"fmt"
	"strings"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/flotilla/flotilla/libs/apis/common"
	"github.com/flotilla/flotilla/libs/kit/kittest"
	"github.com/flotilla/flotilla/libs/kit/labels"
	"github.com/flotilla/flotilla/test/internal/harness"
)

var _ = Describe("All thirteen services", harness.Needs(openstack), func() {
	It("have true conditions, and then cause no write, also after a restart", func() {
		for _, name := range strings.Fields("Keystone Placement Glance Barbican Heat Horizon Neutron Nova Cinder Magnum Ceilometer Chronyd LibvirtdExporter") {
			Expect(cloud.Status.Conditions).To(ContainElement(And(HaveField("Type", name+common.Ready), HaveField("Status", metav1.ConditionTrue))))
		}
		harness.ExpectNoWrites(namespace, func() {
			openstack.Scale(0)
			openstack.Scale(1)
			time.Sleep(45 * time.Second)
		})
	})

	It("boot a server on a routed network, with a volume, and tell Ceilometer's publisher", func() {
		address, events := harness.NewSandbox().Sink()
		edit(func() { cloud.Spec.Ceilometer.Publishers = []string{"http://" + address + "/v1/events"} })
		DeferCleanup(edit, func() { cloud.Spec.Ceilometer.Publishers = nil })
		harness.AwaitCloud(cloud)

		router := shell.Run(`openstack network create routed >&2; openstack subnet create --network routed --subnet-range 203.0.113.0/24 routed >&2
			openstack router create -f value -c id routed; openstack router add subnet routed routed`)
		DeferCleanup(func() {
			shell.Run("openstack router remove subnet routed routed; openstack router delete routed; openstack network delete routed")
		})
		volume := shell.Run("openstack volume create --size 1 --image empty -f value -c id data")
		status := func() string { return shell.Run(`openstack volume show -f value -c status "$1"`, volume) }
		DeferCleanup(func() {
			Eventually(status).Should(Equal("available"))
			shell.Run(`openstack volume delete "$1"`, volume)
		})
		Eventually(status).Should(Equal("available"))
		server := boot("--image empty --network routed")
		shell.Run(`openstack server add volume "$1" "$2"`, server, volume)
		Eventually(status).Should(Equal("in-use"))

		By("running it under QEMU, on Ceph")
		Expect(inside("libvirt", `virsh domstate "$1"; virsh domblklist "$1"`, server)).To(And(HavePrefix("running"), ContainSubstring("volumes/volume-"+volume)))
		Eventually(events).Should(And(ContainSubstring("compute.instance.create.end"), ContainSubstring(server)))
		exporter := pods(client.MatchingLabels{labels.Instance: "libvirtd-exporter"})[0].Status.PodIP
		Expect(shell.Run(`python3 -c 'import sys, urllib.request as r; print(r.urlopen(sys.argv[1]).read().decode())' "$1"`, "http://"+exporter+":9474/metrics")).To(And(
			MatchRegexp(`libvirtd_info{driver="QEMU",driver_version="[1-9].*} 1`),
			ContainSubstring(fmt.Sprintf("libvirtd_domain_domain_state{uuid=%q} 1", server)),
			MatchRegexp(`libvirtd_domain_seconds{instance_type="tiny",.*%s`, server)))

		By("passing packets from the router to the DHCP server, which knows the server")
		fixed := shell.Run(`openstack port list --server "$1" -f json | grep -o '203\.[0-9.]*'`, server)
		Eventually(func() string {
			return inside("neutron-l3-agent", `ip netns exec "qrouter-$1" python3 -c 'import socket; socket.create_connection(("203.0.113.2", 53), 5)' && echo open || true`, router)
		}).Should(Equal("open"))
		Expect(inside("neutron-dhcp-agent", "cat /var/lib/neutron/dhcp/*/host")).To(ContainSubstring(fixed))

		By("serving its metadata through the agent")
		Expect(inside("neutron-metadata-agent", `python3 -c 'import socket, sys
s = socket.socket(socket.AF_UNIX); s.connect("/var/lib/neutron/metadata_proxy")
s.sendall(f"GET /openstack/latest/meta_data.json HTTP/1.0\r\nX-Forwarded-For: {sys.argv[1]}\r\nX-Neutron-Router-ID: {sys.argv[2]}\r\n\r\n".encode())
print(s.makefile().read())' "$@"`, fixed, router)).To(ContainSubstring(server))

		By("opening its console through the proxy")
		Expect(shell.Run(`python3 -c 'import socket, sys, urllib.parse as p
url = p.urlparse(sys.argv[1]); s = socket.create_connection((url.hostname, 80), 30); answer = b""
s.sendall(("GET /%s HTTP/1.1\r\nHost: %s\r\nUpgrade: websocket\r\nConnection: Upgrade\r\nSec-WebSocket-Version: 13\r\nSec-WebSocket-Key: AAAAAAAAAAAAAAAAAAAAAA==\r\n\r\n" % (p.parse_qs(url.query)["path"][0], url.hostname)).encode())
while b"RFB" not in answer and (part := s.recv(999)): answer += part
print(answer)' "$(openstack console url show -f value -c url "$1")"`, server)).To(ContainSubstring("RFB 003."))
	})

	It("list Magnum's conductor", func() {
		Expect(shell.Run(`python3 -c 'import openstack; print(openstack.connect().container_infrastructure_management.get("/mservices").json()["mservices"])'`)).
			To(And(ContainSubstring("'binary': 'magnum-conductor'"), ContainSubstring("'state': 'up'")))
	})

	It("have chronyd follow our server only, and leave the clock alone", func() {
		Expect(inside("chronyd", "chronyc -h 127.0.0.1 -p 10323 -c sources")).To(MatchRegexp(`^\^,\*,[^\n]*$`))
		Expect(harness.Do("kubectl", "logs", "--namespace", namespace, "daemonset/chronyd")).To(ContainSubstring("Disabled control of system clock"))
	})

	It("say so when an agent is silent though its pod is Ready", func() {
		pod := pods(client.MatchingLabels{labels.Instance: "nova-compute"})[0]
		process := harness.ProcessOf(&pod, "nova")
		process.Signal("STOP")
		DeferCleanup(process.Signal, "CONT")
		Expect(kittest.Await(ctx, harness.Cluster, cloud, "NovaReady", "ProcessSilent").Message).To(ContainSubstring("nova-compute on node " + pod.Spec.NodeName))
	})
})
