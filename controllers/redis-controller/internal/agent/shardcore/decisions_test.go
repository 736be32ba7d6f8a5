package shardcore

import (
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/flotilla/flotilla/controllers/redis-controller/internal/gossip"
	"github.com/flotilla/flotilla/controllers/redis-controller/internal/protocol"
)

var _ = Describe("A master that has crashed", func() {
	const nodeTimeout = 5 * time.Second
	volume := Volume{
		Nodes:   serverOf("a").Nodes,
		HasData: true,
		Record:  protocol.Record{AOF: true, Position: protocol.Position{History: []string{"stream"}, Offset: 90}},
	}

	DescribeTable("is held while a replica may have newer data",
		func(peers []Server, waited time.Duration, wanted Hold) {
			Expect(DecideHold(volume, peers, waited, nodeTimeout)).To(Equal(wanted))
		},
		Entry("two stayed up", servers(serverOf("a1", unlinked, atOffset(101)), serverOf("a2", unlinked)),
			time.Hour, Hold{Held: true, Promote: "a1"}),
		Entry("one has yet to hear of the failover", servers(serverOf("a1", seesFailover), serverOf("a2", unlinked)),
			time.Hour, Hold{Held: true}),
		Entry("one does not answer", servers(Server{}), nodeTimeout, Hold{Held: true}),
		Entry("one has not answered for long", servers(Server{}), 2*nodeTimeout, Hold{}),
		Entry("one is not running", servers(Server{Refused: true}), time.Second, Hold{}),
		Entry("one has restarted too", servers(serverOf("a1", restarted)), time.Second, Hold{}),
		Entry("one had fallen behind", servers(serverOf("a1", unlinked, atOffset(89))), time.Second, Hold{}),
		Entry("one has taken over", servers(serverOf("a1", seesFailover), Server{}), time.Second, Hold{}),
	)
})

var _ = DescribeTable("A new node asks for a successor only if its pod was the master's",
	func(peers []Server, wanted string) {
		successor, _ := SuccessorOfPod(peers, 2)
		Expect(successor.Address).To(Equal(wanted))
	},
	Entry("all have lost it", servers(serverOf("a1", unlinked), serverOf("a2", unlinked, atOffset(99))), "a1"),
	Entry("the furthest has restarted", servers(serverOf("a1", restarted), serverOf("a2", unlinked, atOffset(9))), "a2"),
	Entry("a pod is silent", servers(serverOf("a1", unlinked), Server{}), ""),
	Entry("one still copies it", servers(serverOf("a1", unlinked), serverOf("a2")), ""),
	Entry("it answers", servers(serverOf("a1", unlinked), serverOf("a")), ""),
	Entry("none has been in sync", servers(serverOf("a1", restarted), serverOf("a2", restarted)), ""),
)

var _ = Describe("A silent master", func() {
	long := Silence{For: 5 * time.Second, NodeTimeout: 5 * time.Second}
	// waiting has a voter's last ping be unanswered for some milliseconds.
	waiting := func(id string, milliseconds int64) Server {
		ping := sees("a", func(node *gossip.Node) { node.PingSent = 10000 - milliseconds })
		return serverOf(id, ping, shows("server_time_usec", "10000000"))
	}
	majority := servers(waiting("b", 2000), waiting("c", 2000))

	DescribeTable("is replaced once a majority of the masters wait for it too",
		func(others []Server, silence Silence, wanted string) {
			successor, _ := SuccessorOfSilent(serverOf("a1"), others, silence)
			Expect(successor.Address).To(Equal(wanted))
		},
		Entry("both others", majority, long, "a1"),
		Entry("by the furthest replica", append(servers(serverOf("a2", atOffset(101))), majority...), long, "a2"),
		Entry("not if one has just pinged it", servers(waiting("b", 2000), waiting("c", 10)), long, ""),
		Entry("not if one hears from it", servers(waiting("b", 2000), serverOf("c")), long, ""),
		Entry("not before the node timeout", majority, Silence{For: 5 * time.Second, NodeTimeout: time.Minute}, ""),
		Entry("not before it has fenced itself", majority, Silence{For: time.Second, NodeTimeout: time.Second}, ""),
	)
})

func memberAfter(polls ...Server) *Member {
	var m Member
	for _, poll := range polls {
		m.Observe(poll)
	}
	return &m
}

var _ = Describe("A member", func() {
	It("replaces a master without an address only if it has been in sync with that", func() {
		orphan := serverOf("a1", unlinked, seesNoAddr)
		Expect(memberAfter(serverOf("a1"), orphan).LostMaster()).To(Equal("a"))
		Expect(memberAfter(orphan).LostMaster()).To(BeEmpty())
		Expect(memberAfter(serverOf("a1"), serverOf("a1", unlinked)).LostMaster()).To(BeEmpty())
	})

	It("feeds replicas only with data that is theirs", func() {
		followed := sees("a2", func(node *gossip.Node) { node.Follows = "spare" })
		Expect(new(Member).MayFeed()).To(BeFalse())
		Expect(memberAfter(serverOf("spare")).MayFeed()).To(BeFalse())
		Expect(memberAfter(serverOf("a1", unlinked)).MayFeed()).To(BeFalse())

		Expect(memberAfter(serverOf("spare", followed)).MayFeed()).To(BeTrue())
		Expect(memberAfter(serverOf("b")).MayFeed()).To(BeTrue())
		Expect(memberAfter(serverOf("a1")).MayFeed()).To(BeTrue())
	})

	It("notices that it looks for its master at an old address", func() {
		at := func(host string, changes ...change) *Member {
			return memberAfter(serverOf("a1", append(changes, shows("master_host", host), shows("master_port", "6381"))...))
		}
		Expect(at("10.0.0.9", unlinked).MisdirectedFrom(6381)).To(Equal("a"))
		Expect(at("10.0.0.1", unlinked).MisdirectedFrom(6379)).To(Equal("a"))
		Expect(at("10.0.0.1", unlinked).MisdirectedFrom(6381)).To(BeEmpty())
		Expect(at("10.0.0.9", unlinked, seesFailure).MisdirectedFrom(6381)).To(BeEmpty())
	})

	It("is not saved until the append-only file has been rewritten after a full sync", func() {
		aof, rewriting := shows("aof_enabled", "1"), shows("aof_rewrite_in_progress", "1")
		m := memberAfter(serverOf("a1", aof, unlinked), serverOf("a1", aof, loading), serverOf("a1", aof, rewriting))
		Expect(m.IsSaved()).To(BeFalse())
		m.Observe(serverOf("a1", aof))
		Expect(m.IsSaved()).To(BeTrue())
	})

	DescribeTable("is ready",
		func(s Server, around Surroundings, wanted bool) {
			Expect(memberAfter(s).Ready(around)).To(Equal(wanted))
		},
		Entry("as a master", serverOf("a"), Surroundings{ClusterOK: true}, true),
		Entry("not while fenced", serverOf("a"), Surroundings{ClusterOK: true, Fenced: true}, false),
		Entry("not while the cluster is down", serverOf("a"), Surroundings{}, false),
		Entry("as a replica in sync", serverOf("a1"), Surroundings{}, true),
		Entry("not without a link", serverOf("a1", unlinked), Surroundings{}, false),
		Entry("in a shard without slots", serverOf("spare"), Surroundings{Peers: servers(serverOf("spare"))}, true),
		Entry("not as a spare beside a replica", serverOf("spare"), Surroundings{Peers: servers(serverOf("a1"))}, false),
	)
})

var _ = Describe("A master that is being stopped", func() {
	openSlot := sees("a", func(node *gossip.Node) { node.Migrating = map[int]string{1: "b"} })
	successorOf := func(d Departure) string {
		successor, _ := d.Successor()
		return successor.Address
	}

	DescribeTable("passes over a replica that",
		func(flaw change) {
			replicas := servers(serverOf("a1", flaw, atOffset(101)), serverOf("a2"))
			Expect(successorOf(Departure{Master: serverOf("a"), Replicas: replicas})).To(Equal("a2"))
		},
		Entry("is leaving", change(leaving)),
		Entry("has no link", unlinked),
		Entry("has another view of its slots", seesOldSlot),
	)

	It("waits for a move to end, but not for ever", func() {
		for _, d := range []Departure{{Master: serverOf("a", openSlot)}, {Master: serverOf("a"), Moving: true}} {
			d.Replicas = servers(serverOf("a1"))
			Expect(successorOf(d)).To(BeEmpty())
			d.Waited = openSlotTimeout
			Expect(successorOf(d)).To(Equal("a1"))
		}
	})

	running := servers(serverOf("b"), serverOf("c"))
	stopping := servers(serverOf("b", leaving), Server{})
	DescribeTable("waits for a successor",
		func(d Departure, wanted bool) { Expect(d.ShouldWait()).To(Equal(wanted)) },
		Entry("while its replica restarts", Departure{WantsReplicas: true, Voters: running}, true),
		Entry("while its replica syncs", Departure{Replicas: servers(serverOf("a1", unlinked)), Voters: stopping}, true),
		Entry("while it has the only copy", Departure{WantsReplicas: true, Volatile: true, Voters: stopping}, true),
		Entry("not if every pod stops",
			Departure{WantsReplicas: true, Replicas: servers(serverOf("a1", leaving)), Voters: stopping}, false),
		Entry("not if none will come", Departure{Volatile: true, Voters: running}, false),
		Entry("not if the cluster is deleted", Departure{WantsReplicas: true, Volatile: true, Deleted: true}, false),
		Entry("not beyond the grace period", Departure{WantsReplicas: true, Volatile: true, Waited: LeaveTimeout}, false),
	)

	It("goes without votes only to a replica that has everything", func() {
		Expect(HasAllWrites(serverOf("a1"), serverOf("a"))).To(BeTrue())
		for _, flaw := range []change{atOffset(99), unlinked, seesOldSlot, shows("master_replid", "other")} {
			Expect(HasAllWrites(serverOf("a1", flaw), serverOf("a"))).To(BeFalse())
		}
	})
})

var _ = Describe("The bus", func() {
	It("takes no step before every peer has taken the last", func() {
		at := func(step protocol.BusStep) Server {
			return Server{Report: protocol.Report{Shard: protocol.ShardReport{Bus: step}}}
		}
		peers := servers(at(protocol.BusPrepared), at(protocol.BusSecure))
		Expect(NextBusStep(protocol.BusPrepared, peers)).To(Equal(protocol.BusSwitched))
		Expect(NextBusStep(protocol.BusSwitched, peers)).To(Equal(protocol.BusSwitched))
	})
})

var _ = DescribeTable("Clients are given host names",
	func(other gossip.Node, want bool) {
		Expect(AllHaveHostNames(gossip.Nodes{{Myself: true}, other})).To(Equal(want))
	},
	Entry("once every master has one", gossip.Node{Master: true, Slots: gossip.SlotsOf(1), HostName: "a"}, true),
	Entry("not before", gossip.Node{Master: true, Slots: gossip.SlotsOf(1)}, false),
	Entry("also while a new replica has none", gossip.Node{Follows: "a"}, true),
)
