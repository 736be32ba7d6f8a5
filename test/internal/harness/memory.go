package harness

import (
	"strconv"
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

// watchMemory prints the most memory that the processes in the container of process $0 have held together, in bytes,
// once that has ended or it is told to stop. It samples the container's cgroup, of either version, 20 times a
// second. The page cache does not count, because the kernel takes that back when it needs to.
const watchMemory = `cd /proc/$0/root/sys/fs/cgroup
if [ -d memory ]; then cd memory; fi
peak=0
while [ -e /proc/$0/root ] && [ ! -e /tmp/stop-watching-$0 ]; do
  while read -r name bytes; do
    case $name in anon | rss) if [ "$bytes" -gt $peak ]; then peak=$bytes; fi ;; esac
  done <memory.stat
  sleep 0.05
done 2>/dev/null
echo $peak`

// WatchMemory waits for a container to run in the pod with some labels, and watches its memory in the background.
// peak returns the most that it has held.
func (s Sandbox) WatchMemory(podLabels client.MatchingLabels, container string) (peak func() int64) {
	GinkgoHelper()
	var running []corev1.Pod
	isRunning := HaveField("Status.ContainerStatuses", ContainElement(HaveField("State.Running", Not(BeNil()))))
	Eventually(func() []corev1.Pod { return Pods(s.Namespace, podLabels) }).WithPolling(FastPolling).
		Should(ContainElement(isRunning, &running))
	process := ProcessOf(&running[0], container)

	output := make(chan string, 1)
	go func() {
		// A failure shows in the output.
		text, _ := Run(Env("FLOTILLA_ENGINE"), "exec", process.node, "sh", "-c", watchMemory, process.pid)
		output <- text
	}()

	return func() int64 {
		GinkgoHelper()
		OnNode(process.node, "touch", "/tmp/stop-watching-"+process.pid)
		bytes, err := strconv.ParseInt(strings.TrimSpace(<-output), 10, 64)
		Expect(err).NotTo(HaveOccurred())
		Expect(bytes).To(BeNumerically(">", 0))
		return bytes
	}
}
