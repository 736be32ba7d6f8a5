package engine_test

import (
	"context"
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"net"
	"os"
	"regexp"
	"strconv"
	"strings"
	"sync"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/flotilla/flotilla/libs/apis/infrastructure/v1alpha1"
	"github.com/flotilla/flotilla/libs/kit/memcached"
)

const notANumber = "CLIENT_ERROR cannot increment or decrement non-numeric value"

// stat returns one of a server's counters.
func (c client) stat(name string) int {
	GinkgoHelper()
	parts := regexp.MustCompile("STAT " + name + ` (\d+)`).FindStringSubmatch(c.say("stats", "stats proxy"))
	Expect(parts).To(HaveLen(2), name)
	value, err := strconv.Atoi(parts[1])
	Expect(err).NotTo(HaveOccurred())
	return value
}

// sendInPieces writes text on a connection of its own, cut at random bytes, and waits until
// the router has dealt with all of it or hung up.
func sendInPieces(address, text string, random *rand.Rand) {
	GinkgoHelper()
	conn, err := (&net.Dialer{}).DialContext(ctx, "tcp", address)
	Expect(err).NotTo(HaveOccurred())
	defer conn.Close()
	Expect(conn.SetDeadline(time.Now().Add(2 * time.Minute))).To(Succeed())
	for text != "" {
		size := min(len(text), 1+random.IntN(200+len(text)/4))
		if _, err := io.WriteString(conn, text[:size]); err != nil {
			break
		}
		text = text[size:]
		if random.IntN(4) == 0 {
			// Or the pieces would arrive as one.
			time.Sleep(200 * time.Microsecond)
		}
	}
	if tcp, ok := conn.(*net.TCPConn); ok {
		_ = tcp.CloseWrite()
	}
	_, err = io.Copy(io.Discard, conn)
	Expect(errors.Is(err, os.ErrDeadlineExceeded)).To(BeFalse(), "the router neither answered nor hung up")
}

// work has other clients write, read and count through a router until stop is called.
func work(address string) (stop func()) {
	working, cancel := context.WithCancel(ctx)
	var workers sync.WaitGroup
	for worker := range 4 {
		other, key := connect(address), fmt.Sprint("worker", worker)
		Expect(other.set(key+"count", "0")).To(Equal("STORED"))
		workers.Go(func() {
			defer GinkgoRecover()
			for round := 1; round == 1 || working.Err() == nil; round++ {
				value := fmt.Sprintf("%06d", round)
				Expect(other.say("set "+key+" 0 0 6", value, "incr "+key+"count 1", "get "+key)).To(Equal(
					fmt.Sprintf("STORED / %d / VALUE %s 0 6 / %s / END", round, key, value)))
			}
		})
	}
	stop = sync.OnceFunc(func() {
		cancel()
		workers.Wait()
	})
	DeferCleanup(stop)
	return stop
}

var _ = Describe("Whatever one client sends", func() {
	var r rig
	BeforeEach(func() { r = newRig() })

	DescribeTable("the others see no error, and no key is lost",
		func(fields string) {
			router := serve(v1alpha1.McrouterSpec{Config: r.config(fields)})
			for _, key := range keys(500) {
				Expect(router.set(key, "x")).To(Equal("STORED"))
			}
			stop := work(router.address)

			var senders sync.WaitGroup
			for sender := range 2 {
				watcher := connect(router.address)
				senders.Go(func() {
					defer GinkgoRecover()
					random := rand.New(rand.NewPCG(uint64(GinkgoRandomSeed()), uint64(sender)))
					source := garbage{random, fmt.Sprint("bad", sender)}
					for range 400 {
						var text strings.Builder
						for range 8 {
							text.WriteString(source.command())
						}
						sendInPieces(router.address, text.String(), random)
						Expect(watcher.stat("proxy_backend_failed")).To(BeZero(), "after %.3000q", text.String())
					}
				})
			}
			senders.Wait()
			stop()

			Expect(strings.Count(router.say("get "+strings.Join(keys(500), " ")), "VALUE")).To(Equal(500))
			if strings.Contains(fields, "Replicated") {
				for position := range 3 {
					Expect(r.values(fmt.Sprint(memcached.MarkPrefix, position))).To(Equal(",,"))
				}
			}
			Expect(router.stat("cmd_ma")).To(BeNumerically(">", 100), "the router hung up before most commands")
		},
		Entry("Sharded", `"route": "PoolRoute|abc"`),
		Entry("Replicated", `"route": "ReplicatedRoute|abc"`),
		Entry("through several routes", `"routes": {"/././": {"type": "AllSyncRoute", "children": [
			{"type": "L1L2CacheRoute", "l1": "Pool|a", "l2": "Pool|b", "upgradingL1Exptime": 0},
			{"type": "ModifyExptimeRoute", "target": "Pool|c", "exptime": 900}]}}`),
	)

	DescribeTable("it gets its error, and no server's connection is dropped",
		func(want string, lines ...string) {
			for _, written := range []string{`"PoolRoute|abc"`, `"ReplicatedRoute|abc"`} {
				router := r.route(written)
				router.set("text", "x")
				Expect(router.say(lines...)).To(Equal(want), written)
				Expect(router.stat("proxy_backend_failed")).To(BeZero(), written)
			}
		},
		Entry("incr on a text", notANumber, "incr text 1"),
		Entry("ma on a text", notANumber, "ma text N0"),
		Entry("a fraction as expiry", "CLIENT_ERROR bad command line format", "set k1 0 1.5 1", "x"),
		Entry("a negative step", "CLIENT_ERROR invalid numeric delta argument", "decr text -1"),
		Entry("a long key", "CLIENT_ERROR bad command line format", "get "+strings.Repeat("k", 251)),
		Entry("an unknown flag", "CLIENT_ERROR invalid flag", "mg text Z"),
		Entry("a key that would end the reply", "CLIENT_ERROR a key with a line feed cannot be returned", "mg YQ0KSEQ= b k N9"),
		Entry("a text between two counts", "STORED / 2 / STORED / "+notANumber,
			"set n 0 0 1", "1", "incr n 1", "set n 0 0 1", "x", "incr n 1"),
	)

	DescribeTable("its requests for a key keep their order",
		func(written string) {
			Expect(r.route(written).say(
				"incr n 1", "add n 0 0 1", "1", "incr n 1 noreply", "incr n 5", "get n", "append n 0 0 1", "0", "decr n 1",
				"delete n", "get n",
			)).To(Equal("NOT_FOUND / STORED / 7 / VALUE n 0 1 / 7 / END / STORED / 69 / DELETED / END"))
		},
		Entry(nil, `"PoolRoute|abc"`), Entry(nil, `"ReplicatedRoute|abc"`), Entry(nil, over("FailoverRoute", "dead", "a")),
	)

	DescribeTable("a key of the greatest length works",
		func(written string) {
			key := strings.Repeat("k", 250)
			Expect(r.route(written).say("set "+key+" 0 0 1 noreply", "1", "incr "+key+" 1", "delete "+key)).To(Equal("2 / DELETED"))
		},
		Entry(nil, `"PoolRoute|abc"`), Entry(nil, `"ReplicatedRoute|abc"`),
	)

	It("a value that arrives in pieces behind another is stored", func() {
		router := r.route(`"PoolRoute|abc"`)
		Expect(io.WriteString(router.conn, "set a 0 0 1\r\nx\r\nset b 0 0 4\r\nyy")).Error().NotTo(HaveOccurred())
		Eventually(r.values).WithArguments("a").Should(ContainSubstring("x"))
		Expect(router.say("yy", "get b")).To(Equal("STORED / STORED / VALUE b 0 4 / yyyy / END"))
	})
})

var _ = Describe("A request with noreply", func() {
	var r rig
	BeforeEach(func() { r = newRig() })
	// The alert reads this counter.
	dropped := func(router client) int { return router.stat("delete_misses") }

	DescribeTable("gets no reply, and is counted if it fails",
		func(written string) {
			router := r.route(written)
			Expect(router.say("set k 0 0 1 noreply", "x", "delete none noreply", "add k 0 0 1 noreply", "y")).To(BeEmpty())
			Expect(dropped(router)).To(BeZero())

			Expect(router.say("incr k 1 noreply", "touch k x noreply", "set k 0 1.5 1 noreply", "y", "incr k noreply")).To(BeEmpty())
			Expect(dropped(router)).To(Equal(4))

			for _, member := range []*backend{r.a, r.b, r.c} {
				member.cut(true)
			}
			Expect(router.say("delete k noreply", "set k 0 0 1 noreply", "y")).To(BeEmpty())
			Expect(dropped(router)).To(Equal(6))
		},
		Entry(nil, `"PoolRoute|abc"`), Entry(nil, `"ReplicatedRoute|abc"`),
	)

	It("leaves a mark against a replica that it misses", func() {
		router := r.route(`"ReplicatedRoute|abc"`)
		router.set("k", "x")
		r.a.cut(true)
		Expect(router.say("delete k noreply")).To(BeEmpty())
		Expect(r.values(memcached.MarkPrefix + "0")).To(Equal(",x,x"))
		Expect(dropped(router)).To(BeZero())
	})

	DescribeTable("that the router does not serve gets no line that could pass for the next reply",
		func(line string) {
			sender := connect(r.route(`"PoolRoute|abc"`).address)
			Expect(io.WriteString(sender.conn, line+"\r\nquit\r\n")).Error().NotTo(HaveOccurred())
			Expect(io.ReadAll(sender.replies)).To(BeEmpty())
		},
		Entry(nil, "flush_all noreply"), Entry(nil, "flush_all 5 noreply"), Entry(nil, "verbosity 1 noreply"),
	)
})
