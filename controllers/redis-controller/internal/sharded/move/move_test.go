package move_test

import (
	"crypto/rand"
	"io"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/flotilla/flotilla/controllers/redis-controller/internal/conn"
	"github.com/flotilla/flotilla/controllers/redis-controller/internal/gossip"
	"github.com/flotilla/flotilla/controllers/redis-controller/internal/protocol"
	"github.com/flotilla/flotilla/controllers/redis-controller/internal/redistest"
	"github.com/flotilla/flotilla/controllers/redis-controller/internal/server"
	"github.com/flotilla/flotilla/controllers/redis-controller/internal/sharded/move"
)

var _ = Describe("Between two masters with replicas", Ordered, ContinueOnFailure, func() {
	var w *world
	// On a busy machine, the large key would make the nodes suspect each other.
	BeforeAll(func() { w = newWorld(redistest.StartShards(2, 1, "cluster-node-timeout 60000")) })

	It("moves slots while a client writes, and the target's replica follows", func() {
		var slots []slot
		wanted := gossip.SlotsIn(gossip.Range{First: 0, Last: 40})
		for range 40 {
			slots = append(slots, w.newSlot())
			wanted.Add(slots[len(slots)-1].number)
		}
		w.source.Do("EVAL", "for i = 1, 1200 do redis.call('SET', KEYS[1] .. i, i, 'EX', 3600) end return 1",
			1, slots[0].key("many"))
		check := w.keepWriting(slots...)

		w.runToEnd(wanted)
		check()
		Expect(w.target.Client.TTL(ctx, slots[0].key("many1200")).Result()).To(BeNumerically(">", time.Minute))
		Expect(w.target.Do("CLUSTER", "COUNTKEYSINSLOT", slots[0].number)).To(Equal("1208"))
		redistest.AwaitAgreement(w.shards.Nodes()...)
		Expect(w.move().Run(ctx, wanted, 0)).To(Succeed())
	})

	It("moves a key of 50 MB", func() {
		s := w.newSlot()
		value := make([]byte, 50<<20)
		_, _ = rand.Read(value)
		w.source.Do("SET", s.key("large"), value)
		w.shards[0].Replicas[0].CatchUp(w.source.Server)
		digest := w.source.Do("DEBUG", "DIGEST-VALUE", s.key("large"))
		check := w.keepWriting(s)

		w.runToEnd(gossip.SlotsOf(s.number))
		check()
		Expect(w.target.Do("DEBUG", "DIGEST-VALUE", s.key("large"))).To(Equal(digest))
		w.target.Do("DEL", s.key("large"))
		w.shards[1].Replicas[0].CatchUp(w.target.Server)
	})

	It("resumes after a crash after any command", func() {
		for commands := 0; ; commands++ {
			s := w.newSlot()
			check := w.keepWriting(s)
			crash := crashAfter(commands)
			err := crash.around(w.move()).RunBatch(ctx, gossip.SlotsOf(s.number))
			crash.open.Wait()

			Expect(w.move().Finish(ctx, s.number)).To(Succeed(), "after %d commands", commands)
			check()
			w.expectMoved(gossip.SlotsOf(s.number))
			if err == nil {
				Expect(commands).To(BeNumerically(">", 20))
				return
			}
		}
	})

	It("lets a second caller finish the slot before any command of the first", func() {
		for commands, reached := int64(1), true; reached; commands++ {
			s := w.newSlot()
			check := w.keepWriting(s)
			w.open(s)

			var seen atomic.Int64
			overtake := &tap{allow: func([]string) bool {
				if seen.Add(1) == commands {
					Expect(w.move().Finish(ctx, s.number)).To(Succeed())
				}
				return true
			}}
			Expect(overtake.around(w.move()).Finish(ctx, s.number)).To(Succeed(), "at command %d", commands)
			overtake.open.Wait()
			check()
			w.expectMoved(gossip.SlotsOf(s.number))
			reached = seen.Load() >= commands
		}
	})

	It("lets two callers finish a slot at once", func() {
		for range 10 {
			s := w.newSlot()
			check := w.keepWriting(s)
			w.open(s)
			Expect(server.MapConcurrently([]int{s.number, s.number}, func(number int) error {
				return w.move().Finish(ctx, number)
			})).To(HaveEach(Succeed()))
			check()
			w.expectMoved(gossip.SlotsOf(s.number))
		}
	})

	It("finishes an open slot before it moves others, and keeps the source's copy of a key that both have", func() {
		s, other := w.newSlot(), w.newSlot()
		w.source.Do("SET", s.key("both"), "old")
		w.open(s)
		w.migrate(s.key("both"), "COPY")
		w.source.Do("SET", s.key("both"), "new")

		w.runToEnd(gossip.SlotsOf(s.number, other.number))
		Expect(w.target.Do("GET", s.key("both"))).To(Equal("new"))
	})

	It("brings back no key that is deleted after the target has stored it too late", func() {
		s := w.newSlot()
		w.source.Do("SET", s.key("late"), 1)

		// The target's replies are held back for longer than MIGRATE waits, while a client's DEL queues up.
		var deletion sync.WaitGroup
		var once sync.Once
		stall := &tap{allow: func(command []string) bool {
			if command[0] == "RESTORE-ASKING" {
				once.Do(func() {
					deletion.Go(func() {
						defer GinkgoRecover()
						Expect(w.client.Del(ctx, s.key("late")).Result()).To(BeEquivalentTo(1))
					})
					w.stallAfterStoring(command)
				})
			}
			return true
		}}
		m := w.move()
		m.Target.PeerAddress = stall.before(w.target.Address)

		Expect(m.RunBatch(ctx, gossip.SlotsOf(s.number))).To(Succeed())
		deletion.Wait()
		Expect(w.target.Do("EXISTS", s.key("late"))).To(Equal("0"))
	})

	It("opens no slot for a target that is full", func() {
		s := w.newSlot()
		check := w.keepWriting(s)
		w.target.Do("CONFIG", "SET", "maxmemory", 1)
		defer w.target.Do("CONFIG", "SET", "maxmemory", 0)

		Expect(w.move().Run(ctx, gossip.SlotsOf(s.number), time.Second)).To(MatchError(move.ErrTargetFull))
		w.expectClosed()
		check()
	})

	It("moves a slot into a cache that is full", func() {
		s := w.newSlot()
		w.target.Do("CONFIG", "SET", "maxmemory-policy", "allkeys-lru")
		defer w.target.Do("CONFIG", "SET", "maxmemory-policy", "noeviction")
		w.target.Do("CONFIG", "SET", "maxmemory", 1)
		defer w.target.Do("CONFIG", "SET", "maxmemory", 0)

		Expect(w.move().Run(ctx, gossip.SlotsOf(s.number), time.Minute)).To(Succeed())
		w.expectClosed()
	})

	It("keeps the keys of an open slot while the target is full", func() {
		s := w.newSlot()
		w.source.Do("SET", s.key("kept"), 1)
		w.open(s)
		w.target.Do("CONFIG", "SET", "maxmemory", 1)
		Expect(w.move().Finish(ctx, s.number)).To(MatchError(move.ErrTargetFull))
		Expect(w.source.Do("INCR", s.key("kept"))).To(Equal("2"))

		w.target.Do("CONFIG", "SET", "maxmemory", 0)
		Expect(w.move().Finish(ctx, s.number)).To(Succeed())
		Expect(w.target.Do("GET", s.key("kept"))).To(Equal("2"))
	})

	It("lets an agent take over from a caller whose user it turns off", func() {
		for _, stopping := range []*redistest.Node{w.source, w.target} {
			s := w.newSlot()
			check := w.keepWriting(s)
			w.source.Do("SET", s.key("stays"), 1)
			turnOff := &tap{allow: func(command []string) bool {
				if command[0] == "MIGRATE" {
					stopping.Do("ACL", "SETUSER", protocol.MoverUser, "off")
					stopping.Do("CLIENT", "KILL", "USER", protocol.MoverUser)
				}
				return true
			}}
			Expect(turnOff.around(w.move()).RunBatch(ctx, gossip.SlotsOf(s.number))).NotTo(Succeed())

			agent := w.move()
			agent.Dialer = system
			Expect(agent.Finish(ctx, s.number)).To(Succeed())
			check()
			w.expectMoved(gossip.SlotsOf(s.number))
			stopping.Do("ACL", "SETUSER", protocol.MoverUser, "on")
		}
	})

	It("refuses ends that are not the ones named, and slots that do not exist", func() {
		m := w.move()
		m.Target.Address = w.shards[1].Replicas[0].Address
		Expect(m.Finish(ctx, 8000)).To(MatchError(ContainSubstring("the target is node")))
		m.Target = masterOf(w.shards[1].Replicas[0])
		Expect(m.Finish(ctx, 8000)).To(MatchError(ContainSubstring("the target is a replica")))
		m.Target = m.Source
		Expect(m.Finish(ctx, 8000)).To(MatchError(ContainSubstring("the source is also the target")))
		Expect(w.move().Finish(ctx, gossip.SlotCount)).To(MatchError(ContainSubstring("no such slot")))
		w.expectClosed()
	})

	It("gives a master a slot that its predecessor took without telling it", func() {
		s := w.newSlot()
		w.source.Do("CLUSTER", "DELSLOTS", s.number)
		Expect(w.move().Finish(ctx, s.number)).To(Succeed())
		w.expectMoved(gossip.SlotsOf(s.number))
		redistest.AwaitAgreement(w.shards.Nodes()...)
	})

	It("hands a slot over only once the target's replica has its keys", func() {
		const size = 10000
		s := w.newSlot()
		w.source.Do("SET", s.key("moved"), strings.Repeat(rand.Text(), size))
		replica, err := system.DialStream(ctx, w.shards[1].Replicas[0].Address)
		Expect(err).NotTo(HaveOccurred())
		defer replica.Close()

		var before int64
		watch := &tap{allow: func(command []string) bool {
			if command[0] == "MIGRATE" {
				before = w.target.Info().Offset()
				_, _ = io.WriteString(replica, "DEBUG SLEEP 0.2\r\n")
			}
			if slices.Contains(command, "NODE") {
				Expect(w.target.Info().ReplicasHaveReached(before + size/10)).To(BeTrue())
			}
			return true
		}}
		Expect(watch.around(w.move()).RunBatch(ctx, gossip.SlotsOf(s.number))).To(Succeed())
	})

	// These come last, because they use up the replicas.
	DescribeTable("finishes a half-moved slot after a failover",
		func(shard int) {
			s := w.newSlot()
			w.source.Do("MSET", s.key("moved"), 1, s.key("left"), 2)
			w.open(s)
			w.migrate(s.key("moved"))

			old, promoted := w.shards[shard].Master, w.shards[shard].Replicas[0]
			promoted.CatchUp(old.Server)
			old.Kill()
			promoted.Do("CLUSTER", "FAILOVER", "TAKEOVER")
			w.shards[shard].Master = promoted
			w.source, w.target = w.shards[0].Master, w.shards[1].Master

			Expect(w.move().Finish(ctx, s.number)).To(Succeed())
			w.expectMoved(gossip.SlotsOf(s.number))
			redistest.AwaitAgreement(w.source, w.target)
			Expect(w.target.Do("MGET", s.key("moved"), s.key("left"))).To(Equal("[1 2]"))
		},
		Entry("of the source", 0),
		Entry("of the target", 1),
	)
})

// stallAfterStoring runs a RESTORE on the target, and returns once the source has given up waiting for its reply.
func (w *world) stallAfterStoring(restore []string) {
	GinkgoHelper()
	Expect(server.With(ctx, system, w.target.Address, func(client *server.Client) error {
		return client.Send(ctx, restore...)
	})).To(Succeed())
	w.source.Do("PING")
}

var _ = Describe("A source", func() {
	It("gives away its last slot, even if it then becomes a replica", func() {
		source := redistest.StartNode("cluster-allow-replica-migration yes")
		target := redistest.StartNode()
		source.Do("CLUSTER", "ADDSLOTS", 1)
		target.Do("CLUSTER", "ADDSLOTS", 2)
		redistest.Introduce(source, target)
		redistest.AwaitAgreement(source, target)
		w := newWorld(redistest.Shards{{Master: source}, {Master: target}})

		Expect(w.move().Run(ctx, gossip.SlotsOf(1, 3), time.Second)).
			To(MatchError(ContainSubstring("neither master serves slots 3")))

		// The source hears of the hand-over by gossip before it is told.
		var handOvers atomic.Int64
		late := &tap{allow: func(command []string) bool {
			if slices.Contains(command, "NODE") && handOvers.Add(1) == 2 {
				Eventually(func() string { return source.View().Myself().Follows }, redistest.Timeout).Should(Equal(target.ID))
			}
			return true
		}}
		Expect(late.around(w.move()).RunBatch(ctx, gossip.SlotsOf(1))).To(Succeed())
		w.expectMoved(gossip.SlotsOf(1))
		Expect(w.move().Finish(ctx, 1)).To(Succeed())
	})

	It("does not have the password quoted in an error", func() {
		w := newWorld(redistest.StartShards(2, 0, `rename-command MIGRATE ""`))
		s := w.newSlot()
		w.source.Do("SET", s.key("a"), 1)
		m := w.move()
		m.PeerLogin = conn.Login{User: "peer", Password: strings.Repeat("secret", 30)}

		Expect(m.RunBatch(ctx, gossip.SlotsOf(s.number))).
			To(MatchError(And(ContainSubstring("unknown command"), Not(ContainSubstring("secret")))))
	})
})
