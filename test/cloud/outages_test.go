package cloud

import (
	"fmt"
	"strings"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/flotilla/flotilla/libs/apis/infrastructure/v1alpha1"
	"github.com/flotilla/flotilla/libs/kit/labels"
	"github.com/flotilla/flotilla/test/internal/harness"
)

// askForever has a guest ask for a lease and for its metadata, and note each answer.
const askForever = `while true; do
	udhcpc -i eth0 -f -n -q -t 2 -T 1 -s /bin/true >/dev/null 2>&1 && echo lease || echo "FAILED: DHCP at $(date +%T)"
	curl --silent --show-error --fail --max-time 60 -w '\n' http://169.254.169.254/latest/meta-data/instance-id ||
		echo "FAILED: metadata at $(date +%T)"
	sleep 1
done >/run/answers 2>&1 </dev/null &
echo $! >/run/asking`

// startAsking runs askForever. It returns a function that stops that, and returns the answers.
func (g guest) startAsking() (stop func() string) {
	GinkgoHelper()
	g.run(askForever)
	return func() string {
		GinkgoHelper()
		answers := g.run(`kill "$(cat /run/asking)"; cat /run/answers`)
		GinkgoWriter.Println(strings.Count(answers, "lease"), "leases,", strings.Count(answers, "FAILED"), "failures")
		return answers
	}
}

// watchRouter notes, five times a second, what the router $1 lacks of its firewall and its forwarding.
const watchRouter = `while true; do
	ip netns exec "qrouter-$1" sh -c '
		rules=$(iptables-save)
		echo "$rules" | grep -q "169.254.169.254.*REDIRECT" || echo "no redirect for metadata"
		echo "$rules" | grep -q "scope -o qr-.*DROP" || echo "no address scopes"
		grep -q 1 /proc/sys/net/ipv6/conf/all/forwarding || echo "no IPv6 forwarding"
		echo checked'
	sleep 0.2
done >/var/lib/neutron/notes 2>&1 </dev/null &
echo $! >/var/lib/neutron/watching`

// startWatchingRouter runs watchRouter where the router is active. It returns a function that stops that, and returns
// the different notes. A guest's own requests are too rare to meet every gap.
func startWatchingRouter() (stop func() string) {
	GinkgoHelper()
	node := firstNode
	if routerStates()[secondNode] == "active" {
		node = secondNode
	}

	runOn(node, "neutron-daemons", watchRouter, admin.Run("openstack router show -f value -c id router"))
	return func() string {
		GinkgoHelper()
		return runOn(node, "neutron-daemons", `cd /var/lib/neutron; kill "$(cat watching)"; sort -u notes; rm watching notes`)
	}
}

// cutHeartbeat sets the interface on which the router $1 hears from its standby to the state $2.
const cutHeartbeat = `link=$(ip -n "qrouter-$1" -brief link | grep -o '^ha-[^ @]*')
	ip -n "qrouter-$1" link set "$link" "$2"`

func restartAnnotation() map[string]string { return map[string]string{"restart": time.Now().String()} }

func makeRouterActiveOnSecondNode() {
	GinkgoHelper()
	router := admin.Run("openstack router show -f value -c id router")
	Eventually(routerStates).Should(ConsistOf("active", "standby"))
	if routerStates()[secondNode] == "active" {
		return
	}

	runOn(firstNode, "neutron-l3-agent", cutHeartbeat, router, "down")
	Eventually(routerStates).Should(HaveKeyWithValue(secondNode, "active"))
	runOn(firstNode, "neutron-l3-agent", cutHeartbeat, router, "up")
	Eventually(routerStates).Should(Equal(map[string]string{firstNode: "standby", secondNode: "active"}))
}

// restoreNode registers a deleted node again, without the routers and guests that a new machine would not have.
func restoreNode(old *corev1.Node) {
	GinkgoHelper()
	harness.OnNode(old.Name, "sh", "-c", "ip netns list | grep -o '^q[^ ]*' | xargs -r -n 1 ip netns delete")
	harness.Create(&corev1.Node{ObjectMeta: metav1.ObjectMeta{Name: old.Name, Labels: old.Labels}, Spec: old.Spec})
	Eventually(hypervisorStatus).WithArguments(old.Name).WithTimeout(10 * time.Minute).Should(Equal("enabled"))
	harness.AwaitCloud(cloud)
}

var _ = Describe("Guests' traffic", Ordered, ContinueOnFailure, harness.Needs(openstack), func() {
	var onFirst, onSecond guest
	agents := []string{
		"nova-compute", "neutron-openvswitch-agent", "neutron-l3-agent", "neutron-dhcp-agent", "neutron-metadata-agent",
	}

	BeforeAll(func() {
		onFirst = bootGuest(firstNode, "")
		onSecond = bootGuest(secondNode, "")
	})

	It("goes on, with DHCP and metadata, while the agents alone are replaced", func() {
		stopAsking := onFirst.startAsking()
		stopWatching := startWatchingRouter()
		pings := []func() gaps{onFirst.startPing(), onSecond.startPing()}

		for _, agent := range agents {
			harness.KubectlIn(namespace, "rollout", "restart", "daemonset/"+agent)
		}
		for _, agent := range agents {
			harness.KubectlIn(namespace, "rollout", "status", "--timeout=8m", "daemonset/"+agent)
		}
		time.Sleep(15 * time.Second)

		By("deleting the metadata agents at once")
		harness.DeleteAndWait(namespace, "pods", "--selector", labels.Instance+"=neutron-metadata-agent")
		harness.AwaitCloud(cloud)
		time.Sleep(40 * time.Second)

		Expect(stopWatching()).To(Equal("checked"))
		Expect(reportGaps("Every agent is replaced", pings...)).To(BeNumerically("<=", 2*time.Second))
		Expect(stopAsking()).To(And(ContainSubstring("lease\ni-"), Not(ContainSubstring("FAILED"))))
	})

	// Metadata needs Nova's and Neutron's servers, which are too slow to answer while they all start on two cores.
	It("goes on, with DHCP, while every pod of Nova and Neutron is replaced", func() {
		stopAsking := onFirst.startAsking()
		pings := []func() gaps{onFirst.startPing(), onSecond.startPing()}

		annotation := restartAnnotation()
		editCloud(func() {
			cloud.Spec.Nova.PodAnnotations = annotation
			cloud.Spec.Neutron.PodAnnotations = annotation
		})
		harness.AwaitCloud(cloud)
		for _, agent := range agents {
			pods := runningPods(labels.Instance, agent)
			Expect(pods).To(HaveEach(HaveField("Annotations", ContainElement(annotation["restart"]))))
		}

		Expect(reportGaps("Every pod of Nova and Neutron is replaced", pings...)).To(BeNumerically("<=", 2*time.Second))
		Expect(stopAsking()).To(And(ContainSubstring("lease"), Not(ContainSubstring("FAILED: DHCP"))))
	})

	It("goes on while the whole control plane is stopped, and as it returns", func() {
		pings := []func() gaps{onFirst.startPing(), onSecond.startPing()}

		editCloud(func() { cloud.Spec.Suspend = true })
		resume := func() { editCloud(func() { cloud.Spec.Suspend = false }) }
		DeferCleanup(resume)
		openstack.Scale(0)
		controlPlane := fmt.Sprintf("%s=%s,%s!=ceph", labels.Controller, openstack, labels.Name)
		harness.KubectlIn(namespace, "scale", "deployments,statefulsets", "--replicas=0", "--selector", controlPlane)
		// Neutron takes an agent for dead after 75 s, and moves its routers after twice that.
		time.Sleep(3 * time.Minute)
		Expect(runningPods(labels.Instance, "neutron-rpc-server")).To(BeEmpty())

		openstack.Scale(1)
		resume()
		harness.AwaitCloud(cloud)
		time.Sleep(time.Minute)
		Expect(reportGaps("The control plane is stopped", pings...)).To(BeNumerically("<=", 2*time.Second))
	})
})

var _ = Describe("A node that stops", harness.Needs(openstack), func() {
	It("loses its router, holds up no rollout, and is removed once it is deleted and has no guest", func() {
		survivor := bootGuest(firstNode, "")
		lost := admin.Run(`openstack server create --wait --image guest --flavor tiny --no-network --host "$1" \
			-f value -c id lost`, secondNode)
		if hostOf("first") == secondNode {
			admin.Run("openstack server migrate --live-migration --wait first")
		}
		makeRouterActiveOnSecondNode()
		ping := survivor.startPing()

		node := harness.Fetch[corev1.Node]("", secondNode)
		resume := harness.StopNode(secondNode)
		deleted := false
		DeferCleanup(func() {
			resume()
			if deleted {
				restoreNode(node)
			}
		})
		time.Sleep(75 * time.Second)
		Expect(reportGaps("The router's node is stopped", ping)).To(BeNumerically("<=", time.Minute))
		survivor.run("udhcpc -i eth0 -f -n -q -s /bin/true; curl --fail --max-time 30 http://169.254.169.254/latest/")

		By("rolling agents out past it")
		annotation := restartAnnotation()
		editCloud(func() {
			cloud.Spec.Chronyd.PodAnnotations = annotation
			cloud.Spec.LibvirtdExporter.PodAnnotations = annotation
		})
		for _, agent := range []string{"chronyd", "libvirtd-exporter"} {
			Eventually(func() []corev1.Pod { return runningPods(labels.Instance, agent) }).Should(ContainElement(And(
				HaveField("Spec.NodeName", firstNode),
				HaveField("Annotations", ContainElement(annotation["restart"])),
			)))
		}
		Expect(harness.Await(cloud, "ChronydReady", v1alpha1.ReasonNodeDown)).To(ContainSubstring(secondNode))

		By("deleting it")
		harness.Delete(node)
		deleted = true
		Expect(harness.Await(cloud, v1alpha1.HypervisorsDrained, v1alpha1.ReasonGuestCannotMove)).To(ContainSubstring(lost))
		const listHosts = "openstack compute service list -f value -c Host; openstack network agent list -f value -c Host"
		Expect(admin.Run(listHosts)).To(ContainSubstring(secondNode))

		admin.Run(`openstack server delete --wait "$1"`, lost)
		Eventually(admin.Run).WithArguments(listHosts).WithTimeout(6 * time.Minute).WithPolling(15 * time.Second).
			ShouldNot(ContainSubstring(secondNode))
		harness.AwaitCloud(cloud)
	})
})
