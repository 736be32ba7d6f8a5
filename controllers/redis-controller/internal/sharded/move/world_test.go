package move_test

import (
	"bufio"
	"context"
	"fmt"
	"io"
	"math/rand/v2"
	"net"
	"strconv"
	"sync"
	"sync/atomic"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"github.com/redis/go-redis/v9"

	"github.com/flotilla/flotilla/controllers/redis-controller/internal/conn"
	"github.com/flotilla/flotilla/controllers/redis-controller/internal/gossip"
	"github.com/flotilla/flotilla/controllers/redis-controller/internal/protocol"
	"github.com/flotilla/flotilla/controllers/redis-controller/internal/redistest"
	"github.com/flotilla/flotilla/controllers/redis-controller/internal/sharded/move"
)

var (
	ctx    = context.Background()
	system = conn.ToMembers(redistest.Settings)
	mover  = system.As(conn.Login{User: protocol.MoverUser, Password: redistest.Settings.PasswordOf(protocol.MoverUser)})
)

// world is a cluster, of which the first master is the source and the second the target.
type world struct {
	shards redistest.Shards
	source *redistest.Node
	target *redistest.Node
	client *redis.ClusterClient

	tags int
	used gossip.Slots
}

// slot is a slot and a hash tag of its keys.
type slot struct {
	number int
	tag    string
}

func (s slot) key(name any) string {
	return fmt.Sprintf("{%s}\x00\xff\r\n %v", s.tag, name)
}

func newWorld(shards redistest.Shards) *world {
	w := &world{shards: shards, source: shards[0].Master, target: shards[1].Master}
	w.client = redis.NewClusterClient(&redis.ClusterOptions{
		Addrs: []string{w.source.Address, w.target.Address}, MaxRedirects: 20, ReadTimeout: redistest.Timeout,
	})
	DeferCleanup(w.client.Close)
	return w
}

func masterOf(node *redistest.Node) move.Master {
	return move.Master{ID: node.ID, Address: node.Address, PeerAddress: node.Address}
}

func (w *world) move() move.Move {
	return move.Move{
		Dialer:    mover,
		PeerLogin: conn.Login{User: protocol.SystemUser, Password: redistest.Settings.SystemPassword},
		Source:    masterOf(w.source),
		Target:    masterOf(w.target),
	}
}

// newSlot returns a slot of the source that no spec has used.
func (w *world) newSlot() slot {
	free := w.source.View().Myself().Slots.Without(w.used)
	for {
		w.tags++
		tag := strconv.Itoa(w.tags)
		if number := int(w.source.Client.ClusterKeySlot(ctx, tag).Val()); free.Has(number) {
			w.used.Add(number)
			return slot{number: number, tag: tag}
		}
	}
}

func (w *world) open(s slot) {
	GinkgoHelper()
	w.target.Do("CLUSTER", "SETSLOT", s.number, "IMPORTING", w.source.ID)
	w.source.Do("CLUSTER", "SETSLOT", s.number, "MIGRATING", w.target.ID)
}

func (w *world) migrate(key string, options ...any) {
	GinkgoHelper()
	host, port := conn.SplitAddress(w.target.Address)
	w.source.Do(append([]any{"MIGRATE", host, port, key, 0, 5000}, options...)...)
}

// runToEnd calls Run as the controller does.
func (w *world) runToEnd(slots gossip.Slots) {
	GinkgoHelper()
	Eventually(func() string {
		// On a busy machine, a large key can make a replica lag or a master slow to answer.
		Expect(w.move().Run(ctx, slots, 200*time.Millisecond)).
			To(Or(Succeed(), MatchError(MatchRegexp("does not keep up|connecting: .*timeout"))))
		return slots.SharedWith(w.source.View().Myself().Slots).String()
	}, redistest.Timeout).Should(BeEmpty())
	w.expectMoved(slots)
}

func (w *world) expectMoved(slots gossip.Slots) {
	GinkgoHelper()
	Expect(slots.Without(w.target.View().Myself().Slots).String()).To(BeEmpty())
	Expect(slots.SharedWith(w.source.View().Myself().Slots).String()).To(BeEmpty())
	w.expectClosed()
}

func (w *world) expectClosed() {
	GinkgoHelper()
	for _, node := range []*redistest.Node{w.source, w.target} {
		self := node.View().Myself()
		Expect(self.Migrating).To(BeEmpty())
		Expect(self.Importing).To(BeEmpty())
	}
}

// keepWriting increments, deletes and creates keys in some slots, and compares each reply with what went before.
// check stops that, and compares all keys.
func (w *world) keepWriting(slots ...slot) (check func()) {
	GinkgoHelper()
	var keys []string
	counters := map[string]int64{}
	for _, s := range slots {
		for i := range 8 {
			keys = append(keys, s.key(i))
			counters[s.key(i)] = 100
			Expect(w.client.Set(ctx, s.key(i), 100, 0).Err()).To(Succeed())
		}
	}

	random := rand.New(rand.NewPCG(uint64(GinkgoRandomSeed()), 0))
	stop := redistest.Run(func(running context.Context) {
		for running.Err() == nil {
			time.Sleep(200 * time.Microsecond)
			key := keys[random.IntN(len(keys))]
			if random.IntN(4) == 0 {
				Expect(w.client.Del(ctx, key).Result()).To(Equal(min(counters[key], 1)), "deleting %q", key)
				counters[key] = 0
			} else {
				counters[key]++
				Expect(w.client.Incr(ctx, key).Result()).To(Equal(counters[key]), "incrementing %q", key)
			}
		}
	})

	return func() {
		GinkgoHelper()
		stop()
		for _, key := range keys {
			Expect(w.client.IncrBy(ctx, key, 0).Result()).To(Equal(counters[key]), "reading %q", key)
		}
	}
}

// tap stands between a caller and its servers. It passes on a command if allow returns true, and else hangs up.
type tap struct {
	allow func(command []string) bool
	open  sync.WaitGroup
}

// crashAfter returns a tap that passes on that many commands, to all servers together.
func crashAfter(commands int) *tap {
	var seen atomic.Int64
	return &tap{allow: func([]string) bool { return seen.Add(1) <= int64(commands) }}
}

// before returns an address that leads to a server.
func (t *tap) before(address string) string {
	GinkgoHelper()
	var config net.ListenConfig
	listener, err := config.Listen(ctx, "tcp", conn.LocalAddress(0))
	Expect(err).NotTo(HaveOccurred())
	DeferCleanup(listener.Close)

	go func() {
		for {
			caller, err := listener.Accept()
			if err != nil {
				return
			}
			t.open.Go(func() { t.relay(caller, address) })
		}
	}()
	return listener.Addr().String()
}

func (t *tap) relay(caller net.Conn, address string) {
	defer GinkgoRecover()
	defer caller.Close()
	socket, err := system.DialSocket(ctx, address)
	Expect(err).NotTo(HaveOccurred())
	defer socket.Close()

	go func() {
		defer GinkgoRecover()
		commands := bufio.NewReader(caller)
		for {
			command, err := conn.ReadCommand(commands)
			if err != nil || !t.allow(command) {
				// The server still runs what it has been sent.
				_ = socket.(*net.TCPConn).CloseWrite()
				return
			}
			_, _ = io.WriteString(socket, conn.EncodeCommand(command))
		}
	}()
	_, _ = io.Copy(caller, socket)
}

func (t *tap) around(m move.Move) move.Move {
	m.Source.Address = t.before(m.Source.Address)
	m.Target.Address = t.before(m.Target.Address)
	return m
}
