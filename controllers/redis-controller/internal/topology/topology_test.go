package topology

import (
	"fmt"
	"strings"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
)

// stored is a restarted member with data. history is its replication IDs, a letter each.
func stored(history string, offset int64) Redis {
	return Redis{Answered: true, HasData: true, Position: Position{History: strings.Split(history, ""), Offset: offset, Filled: true}}
}

func with(r Redis, change func(*Redis)) Redis {
	change(&r)
	return r
}

var (
	blank   = Redis{Answered: true}
	absent  = Redis{}
	led     = func(r *Redis) { r.Position.Led = true }
	emptied = func(r *Redis) { r.HasData = false }
	alive   = func(r *Redis) { r.Live = true }
	leading = func(r *Redis) { r.Live, r.Master = true, true }
)

var _ = DescribeTable("With no Sentinel to go by, the outcome is",
	func(want string, members ...Redis) {
		view := View{Size: 3, Quorum: 2, DownAfter: 5 * time.Second, Durable: true, Sentinels: make([]Sentinel, 3)}
		for i, member := range members {
			view.Members = append(view.Members, Member{Pod{Name: fmt.Sprint("m", i), Address: fmt.Sprint("ip", i)}, member})
		}
		plan := Decide(view)
		if plan.Leader == "" {
			Expect(plan.Steps).To(BeEmpty())
			Expect(plan.Hold.Reason).To(Equal(want))
		} else {
			Expect(plan.Leader).To(Equal(want))
		}
	},
	Entry("the first of a new cluster", "m0", blank, blank, blank),
	Entry("the only one with data", "m2", blank, blank, stored("", 0)),
	Entry("the highest offset of one history", "m1", stored("a", 5), stored("a", 9), stored("a", 7)),
	Entry("the last master, whose recorded offset lags", "m2", stored("a", 9), stored("a", 9), with(stored("a", 8), led)),
	Entry("the later history, whatever the offsets", "m1", with(stored("a", 900), led), stored("abc", 3), stored("ab", 500)),
	Entry("a replica that stayed up, over its restarted master", "m1", with(stored("a", 8), led), with(stored("a", 8), alive), blank),
	Entry("a replica that stayed up, without waiting for the master", "m1", absent, with(stored("a", 8), alive), blank),
	Entry("a full member, over a master that came up empty", "m1", with(blank, leading), stored("a", 1), blank),
	Entry("a master that was flushed", "m0", with(with(stored("a", 9), emptied), leading), stored("a", 1), blank),
	Entry("to wait for a volume", "AwaitingMembers", absent, stored("a", 8), stored("a", 8)),
	Entry("to wait, if the replica that stayed up was long cut off", "AwaitingMembers",
		absent, absent, with(stored("a", 8), func(r *Redis) { r.Live, r.LinkDown = true, time.Hour })),
	Entry("to wait for a load", "Loading", stored("a", 9), with(stored("a", 1), func(r *Redis) { r.Loading = true }), blank),
	Entry("to stop at unrelated data", "NewestDataUnclear", stored("a", 9), stored("b", 1), blank),
	Entry("to stop at histories that forked", "NewestDataUnclear", stored("ab", 9), stored("ac", 1), stored("a", 1)),
	Entry("to stop when the newest is empty", "NewestDataUnclear", with(stored("ab", 9), emptied), stored("a", 1), blank),
)

var _ = Describe("A settled cluster", func() {
	var w *world
	BeforeEach(func() {
		w = newWorld(1)
		w.settle()
	})

	It("gets no step", func() {
		Expect(Decide(w.view())).To(Equal(Plan{Leader: w.lastMaster, Route: w.lastMaster, MayShrink: true}))
	})

	It("keeps a master that only the controller cannot reach, for as long as that lasts", func() {
		view := w.view()
		view.member(w.lastMaster).Redis, view.Leaderless = Redis{}, time.Hour
		Expect(Decide(view)).To(And(HaveField("Route", w.lastMaster), HaveField("Steps", BeEmpty()), HaveField("Hold.Reason", "MasterUnreachable")))
	})

	It("demotes a replica that was promoted by hand", func() {
		w.write()
		w.tick()
		stray := w.members[(int(w.lastMaster[1]-'0')+1)%3]
		w.promote(stray)
		Expect(Decide(w.view())).To(And(HaveField("Leader", w.lastMaster), HaveField("Steps", ConsistOf(Step{Follow, stray.name}))))
	})
})
