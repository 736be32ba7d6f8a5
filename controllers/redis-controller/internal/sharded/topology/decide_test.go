package topology

import (
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/flotilla/flotilla/controllers/redis-controller/internal/gossip"
)

const (
	briefly = time.Second
	long    = time.Minute
)

// decides checks the plan for a cluster of three shards with a replica each, after a change.
func decides(change func(*scene), reason string, expected ...string) {
	s := settled(3, 1)
	change(s)
	plan := Decide(s.view())
	Expect(actions(plan)).To(HaveExactElements(expected))
	Expect(plan.NotReady.Reason).To(Equal(reason), plan.NotReady.Message)
}

var _ = Describe("Decide", func() {
	DescribeTable("is Ready only when all is in order", decides,
		Entry("a settled cluster", func(*scene) {}, ""),
		Entry("a silent replica", func(s *scene) { s.silence("drc-1-1", long) }, "MembersNotReady"),
		Entry("a replica that is not in sync", func(s *scene) { s.restart("drc-1-1") }, "ReplicaNotSynced"),
		Entry("a replica that is loading", func(s *scene) { s.member("drc-1-1").Loading = true }, "Loading"),
		Entry("a fenced master", func(s *scene) { s.member("drc-1-0").Report.Fenced = true }, "MasterFenced"),
		Entry("a server that refuses clients", func(s *scene) { s.member("drc-1-0").Down = true }, "NodesDisagree"),
		Entry("a server that would send clients to port 0", func(s *scene) {
			s.distortions["drc-2-1"] = func(nodes gossip.Nodes) { nodes[0].Port = 0 }
		}, "NodesDisagree"),
		Entry("a server that suspects another", func(s *scene) {
			s.distortions["drc-2-1"] = func(nodes gossip.Nodes) { nodes[0].Suspected = true }
		}, "NodesDisagree"),
	)

	DescribeTable("replaces a master", decides,
		Entry("not while gossip can", func(s *scene) { s.silence("drc-0-0", briefly) }, "FailingOver"),
		Entry("when gossip has not", func(s *scene) { s.silence("drc-0-0", long) },
			"Promoting", "Promote drc-0-1 with CLUSTER FAILOVER FORCE"),
		Entry("at once if it is back empty, and attaches nobody to it", func(s *scene) { s.backEmpty("drc-0-0") },
			"Promoting", "Promote drc-0-1 with CLUSTER FAILOVER FORCE"),
		Entry("at once if another has its address", func(s *scene) {
			s.silence("drc-0-0", briefly)
			s.node("drc-0-0").NoAddress = true
		}, "Promoting", "Promote drc-0-1 with CLUSTER FAILOVER FORCE"),
		Entry("not while only the controller misses it", func(s *scene) {
			s.member("drc-0-0").Server, s.member("drc-0-0").SilentFor = Server{}, long
		}, "MasterUnreachable"),
		Entry("without a majority, once it is fenced", func(s *scene) {
			s.silence("drc-0-0", long)
			s.silence("drc-1-0", briefly)
		}, "FailingOver", "Promote drc-0-1 with CLUSTER FAILOVER TAKEOVER"),
		Entry("not while the majority may be alive beyond a partition", func(s *scene) {
			for _, name := range []string{"drc-0-0", "drc-1-0"} {
				s.silence(name, long)
				s.member(name).Ready = true
			}
		}, "MasterUnreachable"),
		Entry("not while it is held, and its agent can ask for an election", func(s *scene) { hold(s, "drc-0-0") },
			"FailingOver"),
		Entry("at once if it is held, and there is no majority", func(s *scene) {
			hold(s, "drc-0-0")
			hold(s, "drc-1-0")
		}, "Promoting", "Promote drc-1-1 with CLUSTER FAILOVER TAKEOVER", "Promote drc-0-1 with CLUSTER FAILOVER TAKEOVER"),
		Entry("not by a replica that has restarted", func(s *scene) {
			s.silence("drc-0-0", long)
			s.restart("drc-0-1")
		}, "AwaitingMembers"),
		Entry("by such a replica if the user says so", func(s *scene) {
			s.silence("drc-0-0", long)
			s.restart("drc-0-1")
			s.Override = "drc-0-1"
		}, "Promoting", "Promote drc-0-1 with CLUSTER FAILOVER TAKEOVER"),
		Entry("by such a replica if it has the only copy", func(s *scene) {
			s.backEmpty("drc-0-0")
			s.restart("drc-0-1")
		}, "Promoting", "Promote drc-0-1 with CLUSTER FAILOVER TAKEOVER"),
		Entry("by the replica with the newest data", func(s *scene) {
			*s = *settled(3, 2)
			s.backEmpty("drc-0-0")
			s.member("drc-0-2").Offset = 1
		}, "Promoting", "Promote drc-0-2 with CLUSTER FAILOVER FORCE"),
		Entry("in a shard whose members follow each other", func(s *scene) {
			*s.node("drc-0-0") = gossip.Node{Port: 6379, ID: "drc-0-0", IP: "10.0.0.0", Follows: "drc-0-1", Connected: true}
			s.member("drc-0-1").Linked, s.member("drc-0-1").Offset = false, 1
		}, "SlotsUnserved", "Promote drc-0-1 with CLUSTER FAILOVER TAKEOVER"),
	)

	It("keeps a promoted replica from claiming slots that have moved away while it was down", func() {
		s := settled(3, 1)
		s.give("drc-0-0", "drc-1-0", gossip.SlotsOf(7))
		s.backEmpty("drc-0-0")
		s.distortions["drc-0-1"] = func(nodes gossip.Nodes) { nodes[0].Slots.Add(7) }
		Expect(Decide(s.view()).Steps).To(ConsistOf(HaveField("Stale", gossip.SlotsOf(7))))
	})

	Describe("when a shard's data is gone", func() {
		var s *scene
		BeforeEach(func() {
			s = settled(3, 0)
			s.backEmpty("drc-1-0")
		})

		It("stalls, and names the fix", func() {
			plan := Decide(s.view())
			Expect(plan.Steps).To(BeEmpty())
			Expect(plan.NotReady.Reason).To(Equal("ShardDataMissing"))
			Expect(plan.NotReady.Stalled).To(BeTrue())
			Expect(plan.NotReady.Message).To(And(ContainSubstring("5461-10921"), ContainSubstring("promote=drc-1-0")))
		})

		DescribeTable("starts its slots empty",
			func(expectsData bool, override string, steps int) {
				s.ExpectsData, s.Override = expectsData, override
				plan := Decide(s.view())
				Expect(plan.LosesData).To(Equal(steps > 0))
				Expect(plan.Steps).To(HaveLen(steps))
			},
			Entry("if no data is expected", false, "", 1),
			Entry("if the user names its pod", true, "drc-1-0", 1),
			Entry("not if the user names another shard's", true, "drc-0-0", 0),
		)

		It("waits until the new master has heard the others' epochs", func() {
			s.ExpectsData = false
			s.distortions["drc-1-0"] = func(nodes gossip.Nodes) { nodes[2].Epoch = 0 }
			Expect(Decide(s.view()).Steps).To(BeEmpty())
		})

		It("does not give the named pod the slots of another shard that is only silent", func() {
			s = settled(3, 1)
			s.backEmpty("drc-1-0")
			for _, name := range []string{"drc-1-1", "drc-2-0", "drc-2-1"} {
				s.silence(name, long)
			}
			s.Override = "drc-1-0"
			Expect(Decide(s.view()).Steps).To(BeEmpty())
		})

		It("waits for a silent pod that may have it, even if no data is expected", func() {
			s = settled(3, 1)
			s.ExpectsData = false
			s.backEmpty("drc-1-0")
			s.silence("drc-1-1", long)
			plan := Decide(s.view())
			Expect(plan.Steps).To(BeEmpty())
			Expect(plan.NotReady.Message).To(ContainSubstring("pod drc-1-1 does not answer"))

			s.Override = "drc-1-0"
			Expect(actions(Decide(s.view()))).To(ConsistOf("Give slots 5461-10921 to drc-1-0"))
		})
	})

	DescribeTable("keeps the list of members", decides,
		Entry("by giving a changed address", func(s *scene) {
			s.distortions["drc-2-1"] = func(nodes gossip.Nodes) { nodes[0].IP = "10.9.9.9" }
		}, "NodesDisagree", "Introduce drc-2-1 to drc-0-0"),
		Entry("by attaching a new replica before it forgets the old", func(s *scene) {
			s.backEmpty("drc-0-1")
			s.silence("drc-2-1", briefly)
		}, "MembersNotReady", "Make drc-0-1 a replica of drc-0-0"),
		Entry("by resetting a pod that is back with the files of a forgotten node", func(s *scene) {
			for _, m := range s.Members[:5] {
				s.distortions[m.Name] = func(nodes gossip.Nodes) { nodes[5].Handshake, nodes[5].IP = true, "" }
			}
		}, "NodesDisagree", "Reset drc-2-1, whose slots others serve, so that it can join its shard"),
		Entry("without meeting another cluster's server at a pod's address", func(s *scene) {
			s.strangers = []string{"drc-2-1"}
			s.member("drc-2-1").HasAgent = false
			s.foreign = "drc-2-1"
		}, "MembersNotReady"),
	)

	DescribeTable("repairs slots", decides,
		Entry("that are open on the target alone", func(s *scene) {
			s.node("drc-1-0").Importing = map[int]string{7: "a former master"}
		}, "Resharding", "Finish moving slot 7 from drc-0-0 to drc-1-0"),
		Entry("whose target has become a replica", func(s *scene) {
			s.node("drc-0-0").Migrating = map[int]string{7: "drc-1-1"}
		}, "Resharding", "Finish moving slot 7 from drc-0-0 to drc-1-0"),
		Entry("whose target is gone", func(s *scene) { s.node("drc-0-0").Migrating = map[int]string{7: "gone"} },
			"Resharding", "Close slot 7, which was left open on drc-0-0"),
		Entry("but not on a pod that is being stopped", func(s *scene) {
			s.node("drc-1-0").Importing = map[int]string{7: "drc-0-0"}
			s.member("drc-0-0").Terminating = true
		}, "Resharding"),
		Entry("that nobody claims", func(s *scene) {
			s.node("drc-0-0").Slots = s.node("drc-0-0").Slots.Without(gossip.SlotsOf(7))
		}, "SlotsUnserved", "Give slot 7 to drc-0-0"),
		Entry("that two claim, by leaving that to gossip", func(s *scene) { s.node("drc-1-0").Slots.Add(7) },
			"NodesDisagree"),
		Entry("that one server gives to a former master with a higher epoch", func(s *scene) {
			s.distortions["drc-1-1"] = func(nodes gossip.Nodes) {
				nodes[0].Slots = nodes[0].Slots.Without(gossip.SlotsOf(7))
				nodes[4].Slots.Add(7)
			}
		}, "NodesDisagree", "Renew the claim of drc-0-0 to its slots"),
	)

	DescribeTable("updates pods", decides,
		Entry("the replicas first", func(s *scene) { s.outdate("drc-0-0", "drc-0-1", "drc-1-0", "drc-1-1") },
			"RollingUpdate", "Replace drc-0-1", "Replace drc-1-1"),
		Entry("one of a shard at a time", func(s *scene) {
			*s = *settled(3, 2)
			s.outdate("drc-0-1", "drc-0-2", "drc-1-2")
			s.restart("drc-1-1")
		}, "RollingUpdate", "Replace drc-0-1"),
		Entry("one master at a time", func(s *scene) { s.outdate("drc-0-0", "drc-1-0") },
			"RollingUpdate", "Replace drc-0-0"),
		Entry("no master while another hands over", func(s *scene) {
			s.outdate("drc-0-0", "drc-1-0")
			s.member("drc-0-0").Terminating = true
		}, "RollingUpdate"),
		Entry("no master without a replica in sync", func(s *scene) {
			s.outdate("drc-0-0")
			s.restart("drc-0-1")
		}, "RollingUpdate"),
		Entry("none during an atomic move", func(s *scene) {
			s.outdate("drc-0-0", "drc-1-1")
			s.member("drc-2-0").Moving = true
		}, "RollingUpdate"),
		Entry("the predecessor's master after a switchover", func(s *scene) {
			s.outdate("drc-0-0")
			s.member("drc-0-0").HasAgent = false
		}, "RollingUpdate", "Switch over to drc-0-1"),
		Entry("those that a broken template keeps down", func(s *scene) {
			s.silence("drc-0-0", long)
			s.silence("drc-0-1", long)
			s.outdate("drc-0-0", "drc-0-1")
		}, "SlotsUnserved", "Replace drc-0-0", "Replace drc-0-1"),
		Entry("but not if their emptyDir may have the only copy", func(s *scene) {
			s.silence("drc-0-0", long)
			s.silence("drc-0-1", long)
			s.outdate("drc-0-0", "drc-0-1")
			s.Durable = false
		}, "SlotsUnserved"),
	)

	DescribeTable("spreads the masters", decides,
		Entry("off a crowded node", func(s *scene) { s.place("abacbc") }, "SwitchingOver", "Switch over to drc-1-1"),
		Entry("by first making room", func(s *scene) { s.place("ababbc") }, "SwitchingOver", "Switch over to drc-2-1"),
		Entry("not if that is no better", func(s *scene) { s.place("ababba") }, ""),
		Entry("over zones", func(s *scene) {
			s.place("abcdef")
			for i, zone := range []string{"x", "x", "x", "y", "z", "x"} {
				s.Members[i].Zone = zone
			}
		}, "SwitchingOver", "Switch over to drc-1-1"),
	)

	It("forms a cluster in one pass, with distinct epochs and its masters on different nodes", func() {
		s := blank(3, 1)
		s.place("abacab")
		plan := Decide(s.view())
		Expect(plan.NotReady.Reason).To(Equal("Forming"))
		Expect(plan.LosesData).To(BeFalse())

		var nodes []string
		var epochs []int64
		var slots gossip.Slots
		for _, step := range plan.Steps[:3] {
			assign := step.(Assign)
			nodes, epochs = append(nodes, s.member(assign.Master.Pod).Node), append(epochs, assign.Epoch)
			slots = slots.With(assign.Slots)
		}
		Expect(nodes).To(ConsistOf("a", "b", "c"))
		Expect(epochs).To(ConsistOf(int64(1), int64(2), int64(3)))
		Expect(slots).To(Equal(gossip.AllSlots()))
		Expect(plan.Steps[3:]).To(HaveEach(BeAssignableToTypeOf(Meet{})))
	})
})

func hold(s *scene, name string) {
	s.silence(name, briefly)
	s.member(name).Report.Shard.NodeID, s.member(name).Report.Shard.Held = name, true
}

var _ = It("records a loss when the user promotes a replica that may be behind", func() {
	s := settled(3, 1)
	s.silence("drc-0-0", long)
	s.restart("drc-0-1")
	Expect(s.member("drc-0-1").Keys).To(BeNumerically(">", 0))
	s.Override = "drc-0-1"
	Expect(Decide(s.view()).LosesData).To(BeTrue())
})
