package harness

import (
	"fmt"
	"strings"

	. "github.com/onsi/ginkgo/v2"
	corev1 "k8s.io/api/core/v1"

	"github.com/flotilla/flotilla/libs/kit/labels"
)

// Partition cuts some pods off from all others but each other and the sandbox's client, and
// returns what mends that. The kubelet's probes still reach them.
func (s Sandbox) Partition(side ...*corev1.Pod) (mend func()) {
	GinkgoHelper()
	// A node has the first address of its pods' range.
	allowed := []string{s.Pod(clientPod).Status.PodIP}
	for _, pod := range side {
		ip := pod.Status.PodIP
		allowed = append(allowed, ip, ip[:strings.LastIndex(ip, ".")]+".1")
	}
	rules := fmt.Sprintf(`iptables-restore -w <<END
*filter
-A INPUT -i lo -j ACCEPT
-A INPUT -s %[1]s -j ACCEPT
-A INPUT -j DROP
-A OUTPUT -o lo -j ACCEPT
-A OUTPUT -d %[1]s -j ACCEPT
-A OUTPUT -j DROP
COMMIT
END`, strings.Join(allowed, ","))

	var processes []Process
	for _, pod := range side {
		processes = append(processes, ProcessOf(pod, pod.Labels[labels.Component]))
	}
	inEach := func(script string) {
		for _, p := range processes {
			OnNode(p.node, "nsenter", "--target", p.id, "--net", "sh", "-ec", script)
		}
	}
	inEach(rules)
	return func() { inEach("iptables -w -F") }
}
