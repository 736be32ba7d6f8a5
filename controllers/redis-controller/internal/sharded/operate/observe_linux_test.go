package operate

import (
	"context"
	"encoding/json"
	"net"
	"net/http"
	"net/http/httptest"
	"strconv"
	"sync/atomic"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/flotilla/flotilla/controllers/redis-controller/internal/conn"
	"github.com/flotilla/flotilla/controllers/redis-controller/internal/protocol"
	"github.com/flotilla/flotilla/controllers/redis-controller/internal/replication"
	"github.com/flotilla/flotilla/controllers/redis-controller/internal/sharded/topology"
)

// serveReports stands in for a pod's agent, and returns the report that it gives.
func serveReports(p *pod) *atomic.Pointer[protocol.Report] {
	GinkgoHelper()
	ip, portText := conn.SplitAddress(p.Address)
	port, _ := strconv.Atoi(portText)
	var config net.ListenConfig
	listener, err := config.Listen(context.Background(), "tcp", conn.Address(ip, port+protocol.AgentPortOffset))
	Expect(err).NotTo(HaveOccurred())

	report := &atomic.Pointer[protocol.Report]{}
	agent := &httptest.Server{Listener: listener, Config: &http.Server{
		Handler: http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
			_ = json.NewEncoder(w).Encode(report.Load())
		}),
	}}
	agent.Start()
	DeferCleanup(agent.Close)
	p.HasAgent = true
	return report
}

var _ = Describe("Observe", func() {
	var l *loopback
	var p *pod
	BeforeEach(func() {
		l = newLoopback(1, 0, false)
		p = l.pods[0]
	})
	observe := func() topology.Server { return Observe(context.Background(), settings, p.Pod) }

	It("counts a server only once this cluster's agent reports its run ID", func() {
		runID := replication.ParseInfo(l.do(p, "INFO", "server"))["run_id"]
		ip, _ := conn.SplitAddress(p.Address)
		report := serveReports(p)

		held := protocol.Report{Shard: protocol.ShardReport{Held: true}}
		report.Store(&held)
		Expect(observe()).To(Equal(topology.Server{Report: held}))

		report.Store(&protocol.Report{RunID: "an earlier process"})
		Expect(observe().Answered).To(BeFalse())

		report.Store(&protocol.Report{RunID: runID, Identity: "another cluster's"})
		Expect(observe().Refusal).To(ContainSubstring("is not this cluster's"))

		elsewhere := protocol.ShardReport{Number: p.Shard + 1}
		report.Store(&protocol.Report{RunID: runID, Identity: settings.IdentityOf(ip), Shard: elsewhere})
		Expect(observe().Refusal).To(ContainSubstring("is another shard's"))

		report.Store(&protocol.Report{RunID: runID, Identity: settings.IdentityOf(ip)})
		Expect(observe().Nodes.Myself().ID).To(Equal(l.self(p).ID))
	})

	It("says that a server refuses the password", func() {
		l.do(p, "CONFIG", "SET", "requirepass", "another")
		Expect(observe().Refusal).To(ContainSubstring("refuses the controller's password"))
	})

	It("tells the memory that would move with the keys from the rest", func() {
		const size = 20 << 20
		l.settle()
		l.do(p, "CONFIG", "SET", "maxmemory", "100mb")
		l.do(p, "SETRANGE", "large", size, "x")

		memory := observe().Memory
		Expect(memory.Max).To(BeEquivalentTo(100 << 20))
		Expect(memory.Data).To(And(BeNumerically(">=", size), BeNumerically("<", memory.Used)))
	})
})
