package cloud

import (
	"fmt"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/flotilla/flotilla/libs/apis/common"
	"github.com/flotilla/flotilla/test/internal/harness"
)

const fetchURL = `import sys, urllib.request
print(urllib.request.urlopen(sys.argv[1]).read().decode())`

// fetchMetadata asks Neutron's metadata agent about an address behind a router, as its proxy would.
const fetchMetadata = `import socket, sys
address, router = sys.argv[1:]
agent = socket.socket(socket.AF_UNIX)
agent.connect("/var/lib/neutron/metadata_proxy")
agent.sendall("GET /openstack/latest/meta_data.json HTTP/1.0\r\n"
    f"X-Forwarded-For: {address}\r\nX-Neutron-Router-ID: {router}\r\n\r\n".encode())
print(agent.makefile().read())`

// reachDHCPServer prints "open" if the router $1 can connect to the DNS port of the network's DHCP server.
const reachDHCPServer = `ip netns exec "qrouter-$1" \
	python3 -c 'import socket; socket.create_connection(("203.0.113.2", 53), 5)' && echo open || true`

const listMagnumServices = `import openstack
print(openstack.connect().container_infrastructure_management.get("/mservices").json()["mservices"])`

// createRoutedNetwork creates the network "routed" for the rest of the spec, and returns the ID of its router.
func createRoutedNetwork() string {
	GinkgoHelper()
	router := admin.Run(`openstack network create routed >&2
		openstack subnet create --network routed --subnet-range 203.0.113.0/24 routed >&2
		openstack router create -f value -c id routed
		openstack router add subnet routed routed`)

	DeferCleanup(func() {
		admin.Run(`openstack router remove subnet routed routed
			openstack router delete routed
			openstack network delete routed`)
	})
	return router
}

// createVolume creates a volume for the rest of the spec, and returns its ID once it is available.
func createVolume() string {
	GinkgoHelper()
	volume := admin.Run("openstack volume create --size 1 --image empty -f value -c id data")
	DeferCleanup(func() {
		Eventually(volumeStatus).WithArguments(volume).Should(Equal("available"))
		admin.Run(`openstack volume delete "$1"`, volume)
	})

	Eventually(volumeStatus).WithArguments(volume).Should(Equal("available"))
	return volume
}

func volumeStatus(volume string) string {
	GinkgoHelper()
	return admin.Run(`openstack volume show -f value -c status "$1"`, volume)
}

func consoleURL(server string) string {
	GinkgoHelper()
	return admin.Run(`openstack console url show -f value -c url "$1"`, server)
}

var _ = Describe("All thirteen services", harness.Needs(openstack), func() {
	It("have true conditions, and then cause no write, also after a restart", func() {
		services := []string{
			"Keystone", "Placement", "Glance", "Barbican", "Heat", "Horizon", "Neutron",
			"Nova", "Cinder", "Magnum", "Ceilometer", "Chronyd", "LibvirtdExporter",
		}
		for _, service := range services {
			Expect(cloud.Status.Conditions).To(ContainElement(And(
				HaveField("Type", service+common.Ready),
				HaveField("Status", metav1.ConditionTrue),
			)))
		}

		harness.ExpectNoWrites(namespace, func() {
			openstack.Restart()
			time.Sleep(45 * time.Second)
		})
	})

	It("boot a server on a routed network, with a volume, and tell Ceilometer's publisher", func() {
		address, events := harness.NewSandbox().StartHTTPSink()
		editCloud(func() { cloud.Spec.Ceilometer.Publishers = []string{"http://" + address + "/v1/events"} })
		DeferCleanup(editCloud, func() { cloud.Spec.Ceilometer.Publishers = nil })
		harness.AwaitCloud(cloud)

		router := createRoutedNetwork()
		volume := createVolume()
		server := bootOnNetwork("routed")
		admin.Run(`openstack server add volume "$1" "$2"`, server, volume)
		Eventually(volumeStatus).WithArguments(volume).Should(Equal("in-use"))

		By("running it under QEMU, on Ceph")
		domain := runIn("libvirt", `virsh domstate "$1"; virsh domblklist "$1"`, server)
		Expect(domain).To(And(HavePrefix("running"), ContainSubstring("volumes/volume-"+volume)))

		By("reporting it in events and metrics")
		Eventually(events).Should(And(ContainSubstring("compute.instance.create.end"), ContainSubstring(server)))
		metrics := admin.Python(fetchURL, "http://"+podOf("libvirtd-exporter").Status.PodIP+":9474/metrics")
		Expect(metrics).To(And(
			MatchRegexp(`libvirtd_info{driver="QEMU",driver_version="[1-9].*} 1`),
			ContainSubstring(fmt.Sprintf("libvirtd_domain_domain_state{uuid=%q} 1", server)),
			MatchRegexp(`libvirtd_domain_seconds{instance_type="tiny",.*%s`, server),
		))

		By("passing packets from the router to the DHCP server, which knows the server")
		fixedIP := admin.Run(`openstack port list --server "$1" -f json | grep -o '203\.[0-9.]*'`, server)
		Eventually(runIn).WithArguments("neutron-l3-agent", reachDHCPServer, router).Should(Equal("open"))
		Expect(runIn("neutron-dhcp-agent", "cat /var/lib/neutron/dhcp/*/host")).To(ContainSubstring(fixedIP))

		By("serving its metadata through the agent")
		Expect(pythonIn("neutron-metadata-agent", fetchMetadata, fixedIP, router)).To(ContainSubstring(server))

		By("opening its console through the proxy")
		Expect(admin.Python(readConsoleTitle, consoleURL(server))).To(ContainSubstring("QEMU (instance-"))
	})

	It("list Magnum's conductor", func() {
		Expect(admin.Python(listMagnumServices)).To(And(
			ContainSubstring("'binary': 'magnum-conductor'"),
			ContainSubstring("'state': 'up'"),
		))
	})

	It("have chronyd follow our server only, and leave the clock alone", func() {
		// The output has to be one line, for a server (^) that is the selected source (*).
		Expect(runIn("chronyd", "chronyc -h 127.0.0.1 -p 10323 -c sources")).To(MatchRegexp(`^\^,\*,[^\n]*$`))

		log := harness.KubectlIn(namespace, "logs", "daemonset/chronyd")
		Expect(log).To(ContainSubstring("Disabled control of system clock"))
	})

	It("say so when an agent is silent though its pod is Ready", func() {
		pod := podOf("nova-compute")
		process := harness.ProcessOf(pod, "nova")
		process.Signal("STOP")
		DeferCleanup(process.Signal, "CONT")

		message := harness.Await(cloud, "NovaReady", "ProcessSilent")
		Expect(message).To(ContainSubstring("nova-compute on node " + pod.Spec.NodeName))
	})
})
