package e2e

import (
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/flotilla/flotilla/test/internal/harness"
)

var _ = It("The charts' NetworkPolicies admit only the listed clients", harness.Strict, harness.Needs(redis), func() {
	r := harness.NewSandbox().Redis("guarded")
	r.Spec.Size = 1
	r.Start()
	master := r.Master()

	elsewhere := harness.NewSandbox()
	outsider := &harness.Redis{RedisCluster: r.RedisCluster, Box: elsewhere}
	ping := func() error { return outsider.Try(master, "", "PING").Err() }
	Eventually(ping).Should(Succeed())

	elsewhere.Kubectl("label", "pod/client", "run-")
	Eventually(ping).ShouldNot(Succeed())
	Expect(r.Do(master, "PING")).To(Equal("PONG"))

	By("keeping the workload from other namespaces")
	const connect = `timeout 3 bash -c "echo >/dev/tcp/$0/6379" 2>/dev/null && echo open || echo closed`
	reach := func(box harness.Sandbox) string {
		server := box.StartPlainNode("plain", master.Spec.Containers[0].Image)
		return r.Box.Kubectl("exec", master.Name, "--container=redis", "--", "sh", "-c", connect, server.Status.PodIP)
	}
	Expect(reach(r.Box)).To(ContainSubstring("open"))
	Expect(reach(elsewhere)).To(ContainSubstring("closed"))
})
