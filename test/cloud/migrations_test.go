package cloud

import (
	"context"
	"fmt"
	"os/exec"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"

	"github.com/flotilla/flotilla/libs/apis/infrastructure/v1alpha1"
	"github.com/flotilla/flotilla/test/internal/harness"
)

// startDrain runs kubectl drain until it ends, or the spec does. The channel gets its result.
func startDrain(node string) <-chan error {
	ctx, cancel := context.WithCancel(context.Background())
	DeferCleanup(func() {
		cancel()
		harness.Kubectl("uncordon", node)
	})

	result := make(chan error, 1)
	go func() {
		output, err := exec.CommandContext(ctx, "kubectl", "drain", node, "--ignore-daemonsets").CombinedOutput()
		if err != nil {
			err = fmt.Errorf("draining: %w: %s", err, output)
		}
		result <- err
	}()
	return result
}

func hypervisorStatus(node string) string {
	GinkgoHelper()
	return admin.Run(`openstack compute service list --service nova-compute --host "$1" -f value -c Status`, node)
}

func serversOn(node string) string {
	GinkgoHelper()
	return admin.Run(`openstack server list --all-projects --host "$1" -f value -c ID`, node)
}

func confirmResize(server string) {
	GinkgoHelper()
	admin.Run(`openstack server resize confirm "$1"`, server)
	Eventually(serverStatus).WithArguments(admin, server).Should(Equal("ACTIVE"))
}

var _ = Describe("A guest that moves", harness.Needs(openstack), func() {
	It("keeps its disk through a cold migration, a resize and a live migration, while the keys are rotated", func() {
		moved := bootGuest(firstNode, "")
		expectFileIn := moved.writeFile()

		const secret = "nova-migration"
		key := func() []byte { return harness.Fetch[corev1.Secret](namespace, secret).Data["key"] }
		before := key()
		const overdue = "flotilla.dev/rotated-at=2020-01-01T00:00:00Z"
		harness.KubectlIn(namespace, "annotate", "--overwrite", "secret", secret, overdue)
		Eventually(key).ShouldNot(Equal(before))

		admin.Run(`openstack server migrate --wait "$1"`, moved.id)
		confirmResize(moved.id)
		Expect(hostOf(moved.id)).To(Equal(secondNode))
		moved.awaitLogin()
		expectFileIn(moved)

		By("resizing it once the pods have the new key")
		for _, node := range []string{firstNode, secondNode} {
			Eventually(runOn).WithArguments(node, "nova-compute", "cat /etc/ssh/ssh_config.d/key").
				Should(WithTransform(func(mounted string) string { return mounted + "\n" }, BeEquivalentTo(key())))
		}
		Expect(runOn(firstNode, "nova-compute", `ssh "$1" hostname`, secondNode)).To(Equal(secondNode))
		admin.Run("openstack flavor create --ram 160 --disk 2 --vcpus 2 larger")
		DeferCleanup(func() { admin.Run("openstack flavor delete larger") })
		admin.Run(`openstack server resize --wait --flavor larger "$1"`, moved.id)
		confirmResize(moved.id)
		moved.awaitLogin()
		Expect(moved.run("nproc")).To(Equal("2"))

		By("moving it live with the new key")
		source := hostOf(moved.id)
		admin.Run(`openstack server migrate --live-migration --wait "$1"`, moved.id)
		Expect(hostOf(moved.id)).NotTo(Equal(source))
		expectFileIn(moved)
	})
})

var _ = Describe("A drain", harness.Needs(openstack), func() {
	BeforeEach(func() { Eventually(hypervisorStatus).WithArguments(secondNode).Should(Equal("enabled")) })

	It("moves three guests with their open connections, which a cordon does not", func() {
		volume := createVolume("")
		guests := []guest{bootGuest(secondNode, ""), bootGuest(secondNode, "--use-config-drive"), bootGuest(secondNode, "")}
		guests[2].attach(volume)
		expectFileIn := guests[0].writeFile()

		var checks []func()
		var pings []func() gaps
		for _, each := range guests {
			bootID := each.bootID()
			checks = append(checks, each.holdConnection(), func() { Expect(each.bootID()).To(Equal(bootID)) })
			pings = append(pings, each.startPing())
		}

		By("cordoning")
		servers := serversOn(secondNode)
		harness.Kubectl("cordon", secondNode)
		Eventually(hypervisorStatus).WithArguments(secondNode).Should(Equal("disabled"))
		Consistently(serversOn).WithArguments(secondNode).WithTimeout(30 * time.Second).Should(Equal(servers))

		By("draining")
		began := time.Now()
		Eventually(startDrain(secondNode)).WithTimeout(10 * time.Minute).Should(Receive(BeNil()))
		reportGaps(fmt.Sprintf("Three guests are drained in %s", time.Since(began).Round(time.Second)), pings...)
		Expect(runOn(secondNode, "libvirt", "virsh list --all --name")).To(BeEmpty())
		for _, check := range checks {
			check()
		}
		expectFileIn(guests[0])

		harness.Kubectl("uncordon", secondNode)
		Eventually(hypervisorStatus).WithArguments(secondNode).Should(Equal("enabled"))
	})

	It("waits for a guest that cannot move, moves a stopped one, and leaves what an administrator disabled", func() {
		stopped := bootGuest(secondNode, "")
		expectFileIn := stopped.writeFile()
		admin.Run(`openstack server stop "$1"`, stopped.id)
		stuck := bootServer(admin, "stuck", "--image guest --no-network --host "+secondNode)

		const setStatus = `openstack compute service set "$1" "$2" nova-compute`
		for _, node := range []string{firstNode, secondNode} {
			admin.Run(setStatus, "--disable", node)
			DeferCleanup(func() { admin.Run(setStatus, "--enable", node) })
		}

		drain := startDrain(secondNode)
		Eventually(harness.Await).WithArguments(cloud, v1alpha1.HypervisorsDrained, v1alpha1.ReasonGuestCannotMove).
			Should(MatchRegexp(`server "stuck" \(` + stuck + `\) on ` + secondNode + ` cannot move: No valid host`))
		Consistently(drain).WithTimeout(15 * time.Second).ShouldNot(Receive())

		By("making room")
		admin.Run(setStatus, "--enable", firstNode)
		Eventually(drain).WithTimeout(10 * time.Minute).Should(Receive(BeNil()))
		Expect(serversOn(secondNode)).To(BeEmpty())
		Eventually(serverStatus).WithArguments(admin, stopped.id).Should(Equal("SHUTOFF"))
		admin.Run(`openstack server start "$1"`, stopped.id)
		stopped.awaitLogin()
		expectFileIn(stopped)

		harness.Kubectl("uncordon", secondNode)
		Consistently(hypervisorStatus).WithArguments(secondNode).WithTimeout(40 * time.Second).Should(Equal("disabled"))
	})
})
