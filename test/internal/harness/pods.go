package harness

import (
	"fmt"
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/flotilla/flotilla/libs/kit/kittest"
	"github.com/flotilla/flotilla/libs/kit/workload"
)

// Pods lists pods by name.
func Pods(namespace string, options ...client.ListOption) []corev1.Pod {
	GinkgoHelper()
	var pods corev1.PodList
	Expect(Cluster.List(ctx, &pods, append(options, client.InNamespace(namespace))...)).To(Succeed())
	return pods.Items
}

// Lives identifies the processes of pods. It changes when one is replaced or restarted.
func Lives(pods []corev1.Pod) (lives []string) {
	for _, pod := range pods {
		for _, container := range pod.Status.ContainerStatuses {
			lives = append(lives, fmt.Sprint(pod.Name, " ", container.ContainerID, " ", container.RestartCount))
		}
	}
	return lives
}

// AwaitSuccessor waits for another pod of the same name to be Ready, and returns it.
func AwaitSuccessor(old *corev1.Pod) *corev1.Pod {
	GinkgoHelper()
	pod := old.DeepCopy()
	Eventually(func() bool {
		return kittest.Reload(ctx, Cluster, pod) == nil && pod.UID != old.UID && workload.PodReady(pod)
	}).WithPolling(Instant).Should(BeTrue(), "pod %s was not replaced", old.Name)
	return pod
}

// OnNode runs a command in a node's container.
func OnNode(node string, command ...string) string {
	GinkgoHelper()
	return Do(Env("FLOTILLA_ENGINE"), append([]string{"exec", node}, command...)...)
}

// Process is the first process of a container.
type Process struct{ node, id string }

// ProcessOf finds the process of a pod's container.
func ProcessOf(pod *corev1.Pod, container string) Process {
	GinkgoHelper()
	for _, status := range pod.Status.ContainerStatuses {
		if _, id, running := strings.Cut(status.ContainerID, "://"); running && status.Name == container {
			output := OnNode(pod.Spec.NodeName, "crictl", "--runtime-endpoint", "unix:///run/containerd/containerd.sock",
				"inspect", "--output", "go-template", "--template", "pid={{.info.pid}}", id)
			_, pid, _ := strings.Cut(strings.TrimSpace(output), "pid=")
			Expect(pid).To(MatchRegexp(`^[1-9]\d+$`), output)
			return Process{pod.Spec.NodeName, pid}
		}
	}
	Fail(fmt.Sprintf("pod %s runs no container %s", pod.Name, container))
	return Process{}
}

// Signal sends a signal such as "STOP". It comes from the node, since the first
// process of a container ignores those from within.
func (p Process) Signal(name string) {
	GinkgoHelper()
	OnNode(p.node, "sh", "-c", "kill -"+name+" "+p.id)
}

// PeakMemory returns the most that the process ever had resident, in bytes.
func (p Process) PeakMemory() int64 {
	GinkgoHelper()
	var kibibytes int64
	Expect(fmt.Sscanf(OnNode(p.node, "grep", "VmHWM", "/proc/"+p.id+"/status"), "VmHWM: %d", &kibibytes)).To(Equal(1))
	return kibibytes << 10
}

// Child returns the process that p has started.
func (p Process) Child() Process {
	GinkgoHelper()
	children := strings.Fields(OnNode(p.node, "sh", "-c", "cat /proc/"+p.id+"/task/*/children"))
	Expect(children).To(HaveLen(1))
	return Process{p.node, children[0]}
}

// CutOff drops all traffic to and from the pod of p, and returns what mends that.
func (p Process) CutOff() (mend func()) {
	GinkgoHelper()
	filter := func(rules string) { OnNode(p.node, "nsenter", "--target", p.id, "--net", "sh", "-ec", rules) }
	filter("iptables -w -I INPUT ! -i lo -j DROP; iptables -w -I OUTPUT ! -o lo -j DROP")
	return func() { filter("iptables -w -F INPUT; iptables -w -F OUTPUT") }
}

// Block drops what the pod of p sends to those TCP ports, as a NetworkPolicy would, and returns what mends that.
func (p Process) Block(ports string) (mend func()) {
	GinkgoHelper()
	filter := func(rules string) { OnNode(p.node, "nsenter", "--target", p.id, "--net", "sh", "-ec", rules) }
	filter("for port in " + ports + "; do iptables -w -I OUTPUT ! -o lo -p tcp --dport $port -j DROP; done")
	return func() { filter("iptables -w -F OUTPUT") }
}

// Replace deletes a pod, and returns its successor once that is Ready.
func Replace(pod *corev1.Pod) *corev1.Pod {
	GinkgoHelper()
	Expect(Cluster.Delete(ctx, pod)).To(Succeed())
	return AwaitSuccessor(pod)
}

// AwaitRestart waits until the first container of pod has been started again.
func AwaitRestart(pod *corev1.Pod) {
	GinkgoHelper()
	now := pod.DeepCopy()
	Eventually(func() bool {
		return kittest.Reload(ctx, Cluster, now) == nil && now.Status.ContainerStatuses[0].RestartCount > pod.Status.ContainerStatuses[0].RestartCount
	}).Should(BeTrue(), "pod %s did not restart", pod.Name)
}
