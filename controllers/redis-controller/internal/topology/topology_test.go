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
	Entry("a master, over its replica that was asked a moment later", "m0",
		with(stored("a", 8), leading), with(stored("a", 9), alive), with(stored("a", 8), alive)),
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

var _ = DescribeTable("An outdated pod that keeps exiting, with no master and no volume,",
	func(isNew bool, steps int) {
		crashing := Member{Pod: Pod{Name: "m0", Started: true, Outdated: true}}
		Expect(Decide(View{Size: 1, New: isNew, Members: []Member{crashing}}).Steps).To(HaveLen(steps))
	},
	Entry("is replaced in a new cluster", true, 1),
	Entry("stays if it may hold the only copy", false, 0),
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

	It("keeps a master that is cut off from the controller, one Sentinel and one replica", func() {
		view := w.view()
		view.Leaderless = time.Hour
		view.Members[(int(w.lastMaster[1]-'0')+1)%3].Redis, view.member(w.lastMaster).Redis = Redis{}, Redis{}
		view.Sentinels[0].MasterDown, view.Sentinels[1].Watch, view.Sentinels[2].Watch = true, Watch{}, Watch{}
		Expect(Decide(view)).To(And(HaveField("Route", w.lastMaster), HaveField("Steps", BeEmpty())))
	})

	Context("whose master slept through a failover", func() {
		var stale *modelMember
		BeforeEach(func() {
			stale = w.at(w.lastMaster)
			w.durable, stale.cut = true, true
			for range 40 {
				w.tick()
				w.write()
			}
			for _, m := range w.members {
				if m != stale {
					w.kill(m)
				}
			}
			stale.cut = false
		})

		It("waits for the others, if they are away when it wakes", func() {
			w.leaderless = 60
			Expect(Decide(w.view())).To(And(HaveField("Leader", ""), HaveField("Hold.Reason", "AwaitingMembers")))
		})

		It("does not let it overwrite them, should it lead all the same", func() {
			stale.data = []int{1}
			for _, s := range w.sentinels {
				s.hear(stale.address, 1e9, nil)
			}
			for _, m := range w.members {
				m.up = true
			}
			Expect(Decide(w.view())).To(And(HaveField("Steps", BeEmpty()), HaveField("Hold.Stalled", true)))
		})
	})

	It("replaces an outdated replica that runs but does not serve, since the change may be its cure", func() {
		view := w.view()
		broken := &view.Members[(int(w.lastMaster[1]-'0')+1)%3]
		broken.Redis, broken.Ready, broken.Outdated = Redis{}, false, true
		Expect(Decide(view).Steps).To(ConsistOf(Step{Replace, broken.Name}))
	})

	It("demotes a replica that was promoted by hand", func() {
		w.write()
		w.tick()
		stray := w.members[(int(w.lastMaster[1]-'0')+1)%3]
		w.promote(stray)
		Expect(Decide(w.view())).To(And(HaveField("Leader", w.lastMaster), HaveField("Steps", ConsistOf(Step{Follow, stray.name}))))
	})
})

var _ = Describe("Members that are all empty", func() {
	var view View
	BeforeEach(func() {
		view = View{Size: 3, Quorum: 2, DownAfter: 5 * time.Second, Durable: true, Sentinels: make([]Sentinel, 3)}
		for i := range 3 {
			view.Members = append(view.Members, Member{Pod{Name: fmt.Sprint("m", i), Address: fmt.Sprint("ip", i)}, blank})
		}
	})

	It("wait for an absent one, unless its volume is known to hold nothing", func() {
		view.Members[0].Redis = absent
		Expect(Decide(view).Hold.Reason).To(Equal("AwaitingMembers"))
		view.Members[0].Unused = true
		Expect(Decide(view).Leader).To(Equal("m1"))
	})

	It("stop if their volumes should have keys, until one is named", func() {
		view.ExpectsData = true
		Expect(Decide(view)).To(And(
			HaveField("Steps", BeEmpty()), HaveField("Hold.Reason", "DataMissing"), HaveField("Hold.Stalled", true)))
		view.Override = "m2"
		Expect(Decide(view).Leader).To(Equal("m2"))
	})

	It("go on if clients had deleted the keys", func() {
		view.ExpectsData = true
		view.Members[1].Redis = with(stored("a", 9), emptied)
		leader := Decide(view).Leader
		Expect(leader).NotTo(BeEmpty())
		Expect(view.StartsEmpty(leader)).To(BeFalse())
	})
})
