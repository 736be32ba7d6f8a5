package harness

import (
	"fmt"
	"slices"
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	coordinationv1 "k8s.io/api/coordination/v1"
	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/flotilla/flotilla/libs/kit/labels"
	"github.com/flotilla/flotilla/libs/kit/workload"
)

// System is the namespace of the controllers.
const System = "flotilla-system"

// Controller is the short name of an installed controller, such as "redis".
//
// All specs share the controllers. So the methods that change one fail in a spec that is not Serial,
// if the suite runs in several processes.
type Controller string

// Release returns the name of the controller's Helm release, Deployment and folder under deploy/.
func (c Controller) Release() string {
	return string(c) + "-controller"
}

// Install installs or upgrades the chart as `make up` does, with extra settings such as "replicas=2",
// and waits for a leader.
func (c Controller) Install(settings ...string) {
	GinkgoHelper()
	requireSerial()
	args := []string{
		"upgrade", "--install", c.Release(), Root + "deploy/" + c.Release() + "/chart",
		"--namespace", System,
		"--values", Root + ".cluster/values/" + c.Release() + ".yaml",
		"--force-conflicts", "--wait",
	}
	for _, setting := range settings {
		args = append(args, "--set", setting)
	}

	MustRun("helm", args...)
	c.Leader()
}

// RollBack returns the chart to its previous revision.
func (c Controller) RollBack() {
	GinkgoHelper()
	requireSerial()
	MustRun("helm", "rollback", c.Release(), "--namespace", System, "--force-conflicts", "--wait")
	Eventually(c.pods).Should(HaveLen(1))
	c.Leader()
}

// Uninstall removes the chart, which leaves the CRDs.
func (c Controller) Uninstall() {
	GinkgoHelper()
	requireSerial()
	MustRun("helm", "uninstall", c.Release(), "--namespace", System, "--wait")
	Eventually(c.pods).Should(BeEmpty())
}

// Scale sets the number of the controller's pods, and waits for that many and for a leader among them.
func (c Controller) Scale(replicas int) {
	GinkgoHelper()
	requireSerial()
	KubectlIn(System, "scale", "deployment/"+c.Release(), fmt.Sprintf("--replicas=%d", replicas))
	Eventually(c.pods).Should(HaveLen(replicas))
	if replicas > 0 {
		c.Leader()
	}
}

// Restart stops the controller, and then starts one pod of it.
func (c Controller) Restart() {
	GinkgoHelper()
	c.Scale(0)
	c.Scale(1)
}

// WhileStopped stops the controller, runs action, and starts the controller again even if action fails.
func (c Controller) WhileStopped(action func()) {
	GinkgoHelper()
	c.Scale(0)
	defer c.Scale(1)
	action()
}

// Kill sends SIGKILL to the leader.
func (c Controller) Kill() {
	GinkgoHelper()
	requireSerial()
	leader := c.Leader()
	ProcessOf(leader, leader.Spec.Containers[0].Name).Signal("KILL")
	// A new pod starts without the kubelet's restart backoff.
	Delete(leader)
}

// Leader waits for a Ready pod to hold the controller's Lease, and returns it.
func (c Controller) Leader() *corev1.Pod {
	GinkgoHelper()
	var leader *corev1.Pod
	Eventually(func(g Gomega) {
		holder := Fetch[coordinationv1.Lease](System, c.Release()+".flotilla.dev").Spec.HolderIdentity
		g.Expect(holder).NotTo(BeNil())

		pods := ReadyPods(workload.NotTerminating(c.pods()))
		index := slices.IndexFunc(pods, func(pod corev1.Pod) bool { return strings.HasPrefix(*holder, pod.Name+"_") })
		g.Expect(index).To(BeNumerically(">=", 0), "no pod holds the Lease")
		leader = &pods[index]
	}).Should(Succeed())
	return leader
}

func (c Controller) pods() []corev1.Pod {
	return Pods(System, client.MatchingLabels{labels.Name: c.Release()})
}

// requireSerial fails a spec that could disturb the specs of another Ginkgo process.
func requireSerial() {
	GinkgoHelper()
	spec := CurrentSpecReport()
	if spec.RunningInParallel && !spec.IsSerial {
		Fail("this spec changes a controller that other specs use: mark it, or its Ordered container, Serial")
	}
}
