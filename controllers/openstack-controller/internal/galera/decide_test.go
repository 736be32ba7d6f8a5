package galera_test

import (
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/flotilla/flotilla/controllers/openstack-controller/internal/galera"
)

var names = []string{"a", "b", "c"}

func stopped(data galera.Data) galera.Report { return galera.Report{State: galera.Stopped, Data: data} }

func at(history string, seqno int64) galera.Report {
	report := stopped(galera.Replicated)
	report.Position = galera.Position{History: history, Seqno: seqno}
	report.Peers = names
	return report
}

// decisionOfFirst names the reports, and returns what the first member does.
func decisionOfFirst(all ...galera.Report) galera.Decision {
	for i := range all {
		all[i].Name = names[i]
	}
	return galera.Decide(all[0], all)
}

var _ = Describe("A stopped member", func() {
	var (
		empty      = stopped(galera.Empty)
		incomplete = stopped(galera.Incomplete)
		standalone = stopped(galera.Standalone)
		silent     = galera.Report{}
		running    = galera.Report{State: galera.Running, Position: galera.Position{History: "x"}}
	)

	DescribeTable("starts",
		func(action galera.Action, all ...galera.Report) {
			Expect(decisionOfFirst(all...)).To(Equal(galera.Decision{Action: action}))
		},
		Entry("a new cluster", galera.Bootstrap, empty, empty, empty),
		Entry("a cluster from a single server", galera.Bootstrap, standalone, empty, empty),
		Entry("a cluster from the newest data", galera.Bootstrap, at("x", 9), at("x", 8), at("x", 9)),
		Entry("a cluster that the others were copying", galera.Bootstrap, at("x", 9), incomplete, incomplete),
		Entry("by joining, without hearing from all", galera.Join, at("x", 9), silent, running),
		Entry("by joining, with a new volume", galera.Join, empty, running, running),
		Entry("by joining, with damaged data", galera.Join, stopped(galera.Unreadable), running, running),
	)

	DescribeTable("does not start, and says why",
		func(action galera.Action, reason string, all ...galera.Report) {
			decision := decisionOfFirst(all...)
			Expect(decision.Action).To(Equal(action))
			Expect(decision.Reason).To(ContainSubstring(reason))
		},
		Entry(nil, galera.Wait, "c does not answer", at("x", 9), at("x", 8), silent),
		Entry(nil, galera.Wait, "b is starting", at("x", 9), galera.Report{State: galera.Busy}, at("x", 8)),
		Entry(nil, galera.Wait, "c starts first", at("x", 9), at("x", 8), at("x", 10)),
		Entry(nil, galera.Refuse, "a has lost its data", empty, at("x", 8), at("x", 8)),
		Entry(nil, galera.Refuse, "b cannot read", at("x", 9), stopped(galera.Unreadable), at("x", 8)),
		Entry(nil, galera.Refuse, "a and b have unrelated data", at("x", 9), at("y", 8), at("x", 8)),
		Entry(nil, galera.Refuse, "a and b have unrelated data", standalone, standalone, empty),
		Entry(nil, galera.Refuse, "b was copying", empty, incomplete, empty),
		Entry(nil, galera.Refuse, "delete claim a", at("y", 9), running, running),
		Entry(nil, galera.Refuse, "delete claim a", standalone, running, running),
	)
})
