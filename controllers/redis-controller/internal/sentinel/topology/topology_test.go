package topology

import (
	"fmt"
	"slices"
	"strings"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/flotilla/flotilla/controllers/redis-controller/internal/protocol"
	"github.com/flotilla/flotilla/controllers/redis-controller/internal/replication"
)

type state = replication.ServerState

// stored returns a restarted member with data. history is its replication IDs, a letter each.
func stored(history string, offset int64) state {
	position := protocol.Position{History: strings.Split(history, ""), Offset: offset, HadKeys: true}
	return state{Answered: true, HasData: true, Position: position}
}

func with(s state, changes ...func(*state)) state {
	for _, change := range changes {
		change(&s)
	}
	return s
}

var (
	blank  = state{Answered: true}
	absent = state{}
)

func wasMaster(s *state)    { s.Position.WasMaster = true }
func emptied(s *state)      { s.HasData = false }
func live(s *state)         { s.Live = true }
func master(s *state)       { s.Master = true }
func stillLoading(s *state) { s.Loading = true }
func longCutOff(s *state)   { s.LinkDown = time.Hour }

// viewOf returns a cluster with volumes and those members, whose Sentinels do not answer.
func viewOf(members ...state) View {
	view := View{Size: 3, Quorum: 2, DownAfter: 5 * time.Second, Durable: true, Sentinels: make([]Sentinel, 3)}
	for i, member := range members {
		pod := Pod{Name: fmt.Sprint("m", i), Address: fmt.Sprint("ip", i)}
		view.Members = append(view.Members, Member{Pod: pod, ServerState: member})
	}
	return view
}

// aReplica returns the name of a member that is not the master.
func (w *world) aReplica() string {
	at := slices.Index(w.members, w.memberNamed(w.lastMaster))
	return w.members[(at+1)%len(w.members)].name
}

var _ = DescribeTable("With no Sentinel to go by, the outcome is",
	func(want string, members ...state) {
		plan := Decide(viewOf(members...))
		if plan.Leader == "" {
			Expect(plan.Steps).To(BeEmpty())
			Expect(plan.NotReady.Reason).To(Equal(want))
		} else {
			Expect(plan.Leader).To(Equal(want))
		}
	},
	Entry("the first of a new cluster", "m0", blank, blank, blank),
	Entry("the only one with data", "m2", blank, blank, stored("", 0)),
	Entry("the highest offset of one history", "m1", stored("a", 5), stored("a", 9), stored("a", 7)),
	Entry("the last master, whose recorded offset lags", "m2",
		stored("a", 9), stored("a", 9), with(stored("a", 8), wasMaster)),
	Entry("the later history, whatever the offsets", "m1",
		with(stored("a", 900), wasMaster), stored("abc", 3), stored("ab", 500)),
	Entry("a replica that stayed up, over its restarted master", "m1",
		with(stored("a", 8), wasMaster), with(stored("a", 8), live), blank),
	Entry("a replica that stayed up, without waiting for the master", "m1",
		absent, with(stored("a", 8), live), blank),
	Entry("a master, over its replica that was asked a moment later", "m0",
		with(stored("a", 8), live, master), with(stored("a", 9), live), with(stored("a", 8), live)),
	Entry("a full member, over a master that came up empty", "m1",
		with(blank, live, master), stored("a", 1), blank),
	Entry("a master that was flushed", "m0",
		with(stored("a", 9), emptied, live, master), stored("a", 1), blank),
	Entry("to wait for a volume", "AwaitingMembers", absent, stored("a", 8), stored("a", 8)),
	Entry("to wait, if the replica that stayed up was long cut off", "AwaitingMembers",
		absent, absent, with(stored("a", 8), live, longCutOff)),
	Entry("to wait for a load", "Loading", stored("a", 9), with(stored("a", 1), stillLoading), blank),
	Entry("to stop at unrelated data", "NewestDataUnclear", stored("a", 9), stored("b", 1), blank),
	Entry("to stop at histories that forked", "NewestDataUnclear",
		stored("ab", 9), stored("ac", 1), stored("a", 1)),
	Entry("to stop when the newest is empty", "NewestDataUnclear",
		with(stored("ab", 9), emptied), stored("a", 1), blank),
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
		Expect(Decide(w.view())).To(Equal(Plan{Leader: w.lastMaster, ServiceTarget: w.lastMaster, MayShrink: true}))
	})

	It("keeps a master that only the controller cannot reach, for as long as that lasts", func() {
		view := w.view()
		view.member(w.lastMaster).ServerState = absent
		view.Leaderless = time.Hour
		Expect(Decide(view)).To(And(HaveField("ServiceTarget", w.lastMaster), HaveField("Steps", BeEmpty()),
			HaveField("NotReady.Reason", "MasterUnreachable")))
	})

	It("keeps a master that is cut off from the controller, one Sentinel and one replica", func() {
		view := w.view()
		view.Leaderless = time.Hour
		view.member(w.lastMaster).ServerState = absent
		view.member(w.aReplica()).ServerState = absent
		view.Sentinels[0].MasterDown = true
		view.Sentinels[1].SentinelState = replication.SentinelState{}
		view.Sentinels[2].SentinelState = replication.SentinelState{}
		Expect(Decide(view)).To(And(HaveField("ServiceTarget", w.lastMaster), HaveField("Steps", BeEmpty())))
	})

	Context("whose master was frozen during a failover", func() {
		var stale *modelMember
		BeforeEach(func() {
			stale = w.at(w.lastMaster)
			w.durable = true
			stale.cut = true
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

		It("waits for the others, if they are away when it resumes", func() {
			w.leaderless = 60
			Expect(Decide(w.view())).To(And(HaveField("Leader", ""), HaveField("NotReady.Reason", "AwaitingMembers")))
		})

		It("does not let it overwrite them, should it lead all the same", func() {
			stale.data = []int{1}
			for _, s := range w.sentinels {
				s.hear(stale.address, 1e9, nil)
			}
			for _, m := range w.members {
				m.up = true
			}
			Expect(Decide(w.view())).To(And(HaveField("Steps", BeEmpty()), HaveField("NotReady.Stalled", true)))
		})
	})

	It("replaces an outdated replica that runs but does not serve, since the change may be its cure", func() {
		view := w.view()
		broken := view.member(w.aReplica())
		broken.ServerState = absent
		broken.Ready = false
		broken.Outdated = true
		Expect(Decide(view).Steps).To(ConsistOf(Step{Action: Replace, Pod: broken.Name}))
	})

	It("demotes a replica that was promoted by hand", func() {
		w.write()
		w.tick()
		stray := w.memberNamed(w.aReplica())
		w.promote(stray)
		Expect(Decide(w.view())).To(And(HaveField("Leader", w.lastMaster),
			HaveField("Steps", ConsistOf(Step{Action: Follow, Pod: stray.name}))))
	})
})

var _ = Describe("Members that are all empty", func() {
	var view View
	BeforeEach(func() { view = viewOf(blank, blank, blank) })

	It("wait for an absent one, unless its volume is known to hold nothing", func() {
		view.Members[0].ServerState = absent
		Expect(Decide(view).NotReady.Reason).To(Equal("AwaitingMembers"))
		view.Members[0].KnownEmpty = true
		Expect(Decide(view).Leader).To(Equal("m1"))
	})

	It("stop if their volumes should have keys, until one is named", func() {
		view.ExpectsData = true
		Expect(Decide(view)).To(And(
			HaveField("Steps", BeEmpty()), HaveField("NotReady.Reason", "DataMissing"),
			HaveField("NotReady.Stalled", true)))
		view.Override = "m2"
		Expect(Decide(view).Leader).To(Equal("m2"))
	})

	It("go on if clients had deleted the keys", func() {
		view.ExpectsData = true
		view.Members[1].ServerState = with(stored("a", 9), emptied)
		leader := Decide(view).Leader
		Expect(leader).NotTo(BeEmpty())
		Expect(view.StartsEmpty(leader)).To(BeFalse())
	})
})

var _ = Describe("A cluster of one", func() {
	alone := func(member state) View {
		view := viewOf(member)
		view.Size = 1
		view.Sentinels = nil
		view.Members[0].Ready = true
		return view
	}

	It("promotes its member, and is then Ready without Sentinels", func() {
		Expect(Decide(alone(stored("a", 1))).Steps).To(ConsistOf(Step{Action: Promote, Pod: "m0"}))
		Expect(Decide(alone(with(stored("a", 1), live, master)))).To(
			Equal(Plan{Leader: "m0", ServiceTarget: "m0", MayShrink: true}))
	})

	It("stops if its volume has come back empty", func() {
		view := alone(blank)
		view.ExpectsData = true
		Expect(Decide(view).NotReady.Reason).To(Equal("DataMissing"))
	})

	It("keeps a member that has crashed before its data has moved onto a volume", func() {
		view := alone(absent)
		view.Members[0].Pod = Pod{Name: "m0", Started: true, Outdated: true, LacksClaim: true}
		Expect(Decide(view).Steps).To(BeEmpty())
	})

	It("replaces its member only if the data outlives the pod", func() {
		view := alone(with(stored("a", 1), live, master))
		view.Members[0].Outdated = true
		Expect(Decide(view).Steps).To(BeEmpty())
		view.MayRestartAlone = true
		Expect(Decide(view).Steps).To(ConsistOf(Step{Action: Replace, Pod: "m0"}))
	})
})
