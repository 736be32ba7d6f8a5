package harness

import (
	"fmt"
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"
)

// Process is a process of a pod, as its node sees it.
type Process struct {
	node string
	pid  string
}

// ProcessOf finds the first process of a pod's container.
func ProcessOf(pod *corev1.Pod, container string) Process {
	GinkgoHelper()
	for _, status := range pod.Status.ContainerStatuses {
		_, id, started := strings.Cut(status.ContainerID, "://")
		if !started || status.Name != container {
			continue
		}

		output := OnNode(pod.Spec.NodeName,
			"crictl", "--runtime-endpoint", "unix:///run/containerd/containerd.sock",
			"inspect", "--output", "go-template", "--template", "pid={{.info.pid}}", id)
		_, pid, _ := strings.Cut(strings.TrimSpace(output), "pid=")
		Expect(pid).To(MatchRegexp(`^[1-9]\d+$`), output)
		return Process{node: pod.Spec.NodeName, pid: pid}
	}

	Fail(fmt.Sprintf("pod %s runs no container %s", pod.Name, container))
	return Process{}
}

// Child returns the only child process.
func (p Process) Child() Process {
	GinkgoHelper()
	children := strings.Fields(OnNode(p.node, "sh", "-c", "cat /proc/"+p.pid+"/task/*/children"))
	Expect(children).To(HaveLen(1))
	return Process{node: p.node, pid: children[0]}
}

// Signal sends a signal such as "STOP". It is sent from the node, because the first process of a container
// ignores signals from inside the container.
func (p Process) Signal(name string) {
	GinkgoHelper()
	OnNode(p.node, "sh", "-c", "kill -"+name+" "+p.pid)
}

// ResumeIfAlive undoes the signal STOP, unless the process has been killed since.
func (p Process) ResumeIfAlive() {
	GinkgoHelper()
	OnNode(p.node, "sh", "-c", "kill -CONT "+p.pid+" || [ ! -e /proc/"+p.pid+" ]")
}

// PeakMemory returns the largest resident size that the process has had, in bytes.
func (p Process) PeakMemory() int64 {
	GinkgoHelper()
	line := OnNode(p.node, "grep", "VmHWM", "/proc/"+p.pid+"/status")

	var kibibytes int64
	Expect(fmt.Sscanf(line, "VmHWM: %d", &kibibytes)).To(Equal(1))
	return kibibytes << 10
}
