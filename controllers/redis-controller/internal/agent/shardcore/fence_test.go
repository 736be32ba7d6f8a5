package shardcore

import (
	"math/rand/v2"
	"slices"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/flotilla/flotilla/controllers/redis-controller/internal/agent/fence"
	"github.com/flotilla/flotilla/controllers/redis-controller/internal/gossip"
)

// fenceRun is the fence of master a, on a clock of its own.
type fenceRun struct {
	Fence
	clock time.Time
}

func newFenceRun(first Server) *fenceRun {
	r := &fenceRun{Fence: Fence{WantsReplicas: true}, clock: time.Unix(1, 0)}
	r.Tick(r.clock)
	r.SawServer(first.Nodes)
	return r
}

// pass lets time go by, in which some witnesses keep answering.
func (r *fenceRun) pass(duration time.Duration, witnesses ...Server) {
	for range duration / fence.Tick {
		r.clock = r.clock.Add(fence.Tick)
		now := r.Tick(r.clock)
		for _, witness := range witnesses {
			r.SawWitness(now, witness)
		}
	}
}

var _ = Describe("The fence of a shard's master", func() {
	DescribeTable("is up unless all replicas or a majority of the masters confirm it",
		func(witnesses []Server, fenced bool) {
			r := newFenceRun(serverOf("a"))
			r.pass(time.Second, witnesses...)
			Expect(r.Fenced()).To(Equal(fenced))
		},
		Entry("all replicas", servers(serverOf("a1"), serverOf("a2")), false),
		Entry("one other master", servers(serverOf("b")), false),
		Entry("nobody, from the start", servers(), true),
		Entry("one replica of two", servers(serverOf("a1"), serverOf("a2", unlinked)), true),
		Entry("a replica that may stand for election", servers(serverOf("a1"), serverOf("a2", seesFailure)), true),
		Entry("a master that would vote", servers(serverOf("b", seesFailure)), true),
		Entry("a master that knows its successor", servers(serverOf("b", seesFailover)), true),
		Entry("a master without a vote", servers(serverOf("spare")), true),
	)

	It("trusts a new master for a lease, and then a master that has yet to hear of it", func() {
		r := newFenceRun(serverOf("a1"))
		r.SawServer(serverOf("a1", seesFailover).Nodes)
		r.pass(lease)
		Expect(r.Fenced()).To(BeFalse())
		r.pass(fence.Tick)
		Expect(r.Fenced()).To(BeTrue())
		r.pass(fence.Tick, serverOf("b"))
		Expect(r.Fenced()).To(BeFalse())
	})

	It("gives a new replica a lease to answer in", func() {
		r := newFenceRun(serverOf("b"))
		r.WantsReplicas = false
		r.pass(time.Minute)
		r.SawServer(serverOf("b", sees("a2", func(node *gossip.Node) { node.Follows = "b" })).Nodes)
		r.pass(lease)
		Expect(r.Fenced()).To(BeFalse())
		r.pass(fence.Tick)
		Expect(r.Fenced()).To(BeTrue())
	})

	It("does not count the time in which the agent did not run", func() {
		r := newFenceRun(serverOf("a"))
		r.pass(time.Second, serverOf("b"))
		r.Tick(r.clock.Add(time.Minute))
		Expect(r.Fenced()).To(BeFalse())
	})

	It("is up exactly when the last lease has had no confirmation, over random histories", func() {
		random := rand.New(rand.NewPCG(uint64(GinkgoRandomSeed()), 0))
		for range 100 {
			r := newFenceRun(serverOf("a"))
			var heard [][]string
			for range 60 {
				var witnesses []Server
				var ids []string
				for _, id := range []string{"a1", "a2", "b", "c"} {
					if random.IntN(20) == 0 {
						witnesses = append(witnesses, serverOf(id))
						ids = append(ids, id)
					}
				}
				r.pass(fence.Tick, witnesses...)
				heard = append(heard, ids)

				recent := slices.Concat(heard[max(0, len(heard)-1-int(lease/fence.Tick)):]...)
				has := func(id string) bool { return slices.Contains(recent, id) }
				confirmed := has("b") || has("c") || (has("a1") && has("a2"))
				Expect(r.Fenced()).To(Equal(!confirmed), "after %v", heard)
			}
		}
	})
})
