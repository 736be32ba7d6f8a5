package move_test

import (
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/flotilla/flotilla/controllers/redis-controller/internal/gossip"
	"github.com/flotilla/flotilla/controllers/redis-controller/internal/protocol"
	"github.com/flotilla/flotilla/controllers/redis-controller/internal/redistest"
	"github.com/flotilla/flotilla/controllers/redis-controller/internal/server"
	"github.com/flotilla/flotilla/controllers/redis-controller/internal/sharded/move"
	"github.com/flotilla/flotilla/libs/kit/kittest"
)

func inProgress(node *redistest.Node) bool {
	GinkgoHelper()
	client, err := server.Dial(ctx, system, node.Address)
	Expect(err).NotTo(HaveOccurred())
	defer client.Close()

	running, err := move.InProgress(ctx, client)
	Expect(err).NotTo(HaveOccurred())
	return running
}

// The other specs use the oldest server, which has no atomic moves.
var _ = DescribeTableSubtree("An atomic move", Ordered, ContinueOnFailure, describeAtomicMove,
	Entry("on Redis", "redis-newest"),
	Entry("on Valkey", "valkey-newest"),
)

func describeAtomicMove(tool string) {
	var w *world
	var isValkey bool
	var listJobs []any

	BeforeAll(func() {
		GinkgoT().Setenv("FLOTILLA_REDIS_SERVER", kittest.Tool(tool+"/bin/redis-server"))
		probe := redistest.StartNode()
		var lines []string
		listJobs = []any{"CLUSTER", "MIGRATION", "STATUS", "ALL"}
		if isValkey = probe.Info().ValkeyVersion() != ""; isValkey {
			lines = []string{"cluster-databases 4"}
			listJobs = []any{"CLUSTER", "GETSLOTMIGRATIONS"}
		}

		Expect(inProgress(probe)).To(BeFalse())
		Expect(probe.Client.Do(ctx, listJobs...).Err()).To(Succeed())
		w = newWorld(redistest.StartShards(2, 0, lines...))
	})

	It("outlasts a call, and is not started twice", func() {
		s, other := w.newSlot(), w.newSlot()
		check := w.keepWriting(s)
		// This holds up the job's snapshot.
		w.source.Do("CONFIG", "SET", "rdb-key-save-delay", 200_000)
		w.source.Do("EVAL", "for i = 1, 10 do redis.call('SET', KEYS[1] .. i, i) end return 1", 1, s.key("slow"))

		Expect(w.move().Run(ctx, gossip.SlotsOf(s.number), 0)).To(Succeed())
		Expect(w.move().Run(ctx, gossip.SlotsOf(s.number, other.number), 200*time.Millisecond)).To(Succeed())
		Eventually(inProgress, redistest.Timeout).WithArguments(w.source).Should(BeTrue())
		Expect(inProgress(w.target)).To(BeTrue())
		Expect(w.target.Client.Do(ctx, listJobs...).Slice()).To(HaveLen(1))
		w.expectClosed()

		w.source.Do("CONFIG", "SET", "rdb-key-save-delay", 0)
		w.runToEnd(gossip.SlotsOf(s.number))
		check()
		Eventually(inProgress, redistest.Timeout).WithArguments(w.source).Should(BeFalse())
	})

	It("reports each failure with the server's reason, and succeeds once that is gone", func() {
		s := w.newSlot()
		slots := gossip.SlotsOf(s.number)
		check := w.keepWriting(s)

		// Valkey's source logs in as a replica. Redis's source refuses a job while it has a slot open.
		repair := func() { w.target.Do("ACL", "SETUSER", protocol.ReplicaUser, "on") }
		reason := "WRONGPASS"
		if isValkey {
			w.target.Do("ACL", "SETUSER", protocol.ReplicaUser, "off")
		} else {
			open := w.newSlot().number
			w.source.Do("CLUSTER", "SETSLOT", open, "MIGRATING", w.target.ID)
			repair = func() { w.source.Do("CLUSTER", "SETSLOT", open, "STABLE") }
			reason = "STABLE"
		}

		for range 2 {
			Expect(w.move().Run(ctx, slots, redistest.Timeout)).To(MatchError(ContainSubstring(reason)))
			Expect(inProgress(w.target)).To(BeFalse())
		}
		Expect(w.move().Run(ctx, slots, 0)).To(MatchError(ContainSubstring("trying again")))

		repair()
		Eventually(func() error { return w.move().Run(ctx, slots, redistest.Timeout) }, redistest.Timeout).Should(Succeed())
		check()
		w.expectMoved(slots)
	})

	It("moves the slots also if the user that replicates may do nothing else", func() {
		w := newWorld(redistest.StartShards(2, 0))
		w.target.Do("ACL", "SETUSER", protocol.ReplicaUser, "-@all", "+psync")
		s := w.newSlot()
		check := w.keepWriting(s)
		w.runToEnd(gossip.SlotsOf(s.number))
		check()
	})

	It("takes the keys of every database along, as a move key by key does", func() {
		database := 0
		if isValkey {
			database = 3
		}
		source, target := w.source.Client.Conn(), w.target.Client.Conn()
		defer source.Close()
		defer target.Close()
		Expect(source.Select(ctx, database).Err()).To(Succeed())
		Expect(target.Select(ctx, database).Err()).To(Succeed())

		atomic, byKey := w.newSlot(), w.newSlot()
		for _, s := range []slot{atomic, byKey} {
			Expect(source.Set(ctx, s.key("a"), "there", 0).Err()).To(Succeed())
		}
		w.runToEnd(gossip.SlotsOf(atomic.number))
		Expect(w.move().Finish(ctx, byKey.number)).To(Succeed())
		for _, s := range []slot{atomic, byKey} {
			Expect(target.Get(ctx, s.key("a")).Result()).To(Equal("there"))
		}
	})
}
