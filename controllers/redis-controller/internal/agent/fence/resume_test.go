package fence

import (
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
)

var _ = DescribeTable("A new master that the Sentinels confirm late resumes",
	func(members []Member, want time.Duration) {
		now := time.Unix(1_000_000, 0)
		fence := New(now)
		var offset int64
		// tick reports whether the fence is closed one Tick later, with those Sentinels naming the master.
		tick := func(sentinels ...string) bool {
			now = now.Add(Tick)
			offset++
			fence.SawServer(Sample{At: now, IDs: []string{"ours"}, Offset: offset, Changes: offset})
			for _, member := range members {
				member.Asked = now
				member.Offset += offset
				fence.SawMember(member)
			}
			for _, address := range sentinels {
				fence.SawSentinel(Vote{Address: address, Asked: now, NamesUs: true})
			}
			return fence.Decide(now, Cluster{Members: 3, Sentinels: 3, DownAfter: downAfter}).Fenced
		}
		for range 14 {
			tick("s0")
		}
		Expect(tick("s0")).To(BeTrue())

		confirmed := now.Add(Tick)
		for tick(sentinelNames...) {
			Expect(now.Sub(confirmed)).To(BeNumerically("<", want))
		}
		Expect(now.Sub(confirmed)).To(Equal(want))
	},
	Entry("at once, if no other member is in reach", nil, settleTime),
	Entry("at once, if its one replica has its writes",
		[]Member{{Address: "a", FollowsUs: true, Eligible: true, ID: "ours"}}, settleTime),
	Entry("after giving a replica time to catch up",
		[]Member{{Address: "a", FollowsUs: true, Eligible: true, ID: "ours", Offset: -30}}, catchUpTimeout),
)
