package move_test

import (
	"bufio"
	"context"
	"encoding/base64"
	"errors"
	"fmt"
	"io"
	"net"
	"strings"
	"sync/atomic"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"k8s.io/apimachinery/pkg/types"

	"github.com/flotilla/flotilla/controllers/memcached-controller/internal/move"
	"github.com/flotilla/flotilla/controllers/memcached-controller/internal/shard"
	"github.com/flotilla/flotilla/libs/apis/infrastructure/v1alpha1"
	"github.com/flotilla/flotilla/libs/kit/keyhash"
	"github.com/flotilla/flotilla/libs/kit/kittest"
	"github.com/flotilla/flotilla/libs/kit/memcached"
)

var (
	ctx = context.Background()

	two         = move.Placement{Shards: 2, Hashing: v1alpha1.HashingMcrouter}
	three       = move.Placement{Shards: 3, Hashing: v1alpha1.HashingMcrouter}
	threeByJump = move.Placement{Shards: 3, Hashing: v1alpha1.HashingJump}

	grow      = move.Plan{From: two, To: three, Gaining: []int{2}}
	shrink    = move.Plan{From: three, To: two, Gaining: []int{0, 1}}
	leaveJump = move.Plan{From: threeByJump, To: three, Gaining: []int{0, 1, 2}}
)

func ownerOf(key string, placement move.Placement) int {
	if placement.Hashing == v1alpha1.HashingJump {
		return keyhash.Jump(key, placement.Shards)
	}
	return keyhash.Ch3(key, placement.Shards)
}

// client is a connection to a real memcached.
type client struct {
	conn    net.Conn
	replies *bufio.Reader
}

func connect(server *memcached.Server) client {
	GinkgoHelper()
	conn, err := server.Dial(ctx)
	Expect(err).NotTo(HaveOccurred())
	DeferCleanup(conn.Close)
	return client{conn: conn, replies: bufio.NewReader(conn)}
}

// send returns the reply to a meta command, with a space in place of the line end before a value.
func (c client) send(format string, args ...any) string {
	GinkgoHelper()
	Expect(fmt.Fprintf(c.conn, format+"\r\n", args...)).Error().NotTo(HaveOccurred())
	line, err := c.replies.ReadString('\n')
	Expect(err).NotTo(HaveOccurred())

	var size int
	if _, err := fmt.Sscanf(line, "VA %d", &size); err != nil {
		return strings.TrimSpace(line)
	}
	value := make([]byte, size+len("\r\n"))
	Expect(io.ReadFull(c.replies, value)).Error().NotTo(HaveOccurred())
	return strings.TrimSpace(line) + " " + string(value[:size])
}

func (c client) set(key, value, flags string) {
	GinkgoHelper()
	Expect(c.send("ms %s %d %s\r\n%s", key, len(value), flags, value)).To(Equal("HD"))
}

// cache is three servers, with a connection to each.
type cache struct {
	servers shard.Set
	clients []client
}

func startCache(args ...string) cache {
	GinkgoHelper()
	var c cache
	for range 3 {
		process := kittest.StartMemcached(kittest.FreeAddress(), args...)
		DeferCleanup(process.Kill)
		c.servers = append(c.servers, &memcached.Server{Address: process.Address})
		c.clients = append(c.clients, connect(c.servers[len(c.servers)-1]))
	}
	return c
}

func (c cache) at(key string, placement move.Placement) client {
	return c.clients[ownerOf(key, placement)]
}

// fill stores keys that each hold their own name and a padding.
func (c cache) fill(count int, placement move.Placement, padding string) []string {
	GinkgoHelper()
	var keys []string
	for i := range count {
		key := fmt.Sprint("key", i)
		c.at(key, placement).set(key, key+padding, "")
		keys = append(keys, key)
	}
	return keys
}

// movingKey returns a key with a prefix that changes its shard.
func movingKey(prefix string, plan move.Plan) string {
	for i := 0; ; i++ {
		if key := fmt.Sprint(prefix, i); ownerOf(key, plan.From) != ownerOf(key, plan.To) {
			return key
		}
	}
}

var plans = []TableEntry{Entry("to more shards", grow), Entry("to fewer", shrink), Entry("from Jump", leaveJump)}

var _ = Describe("Copy", func() {
	DescribeTable("gives both layouts every key, and Clean then leaves only the new one",
		func(plan move.Plan) {
			c := startCache()
			keys := c.fill(1000, plan.From, "")
			leftover := movingKey("deleted", plan)
			c.at(leftover, plan.To).set(leftover, "from an earlier resize", "")

			Expect(move.Copy(ctx, c.servers, plan)).To(Succeed())
			for _, key := range keys {
				Expect(c.at(key, plan.From).send("mg %s v", key)).To(HaveSuffix(" " + key))
				Expect(c.at(key, plan.To).send("mg %s v", key)).To(HaveSuffix(" " + key))
			}
			Expect(c.at(leftover, plan.To).send("mg %s", leftover)).To(Equal("EN"))

			Expect(move.Clean(ctx, c.servers, plan.To)).To(Succeed())
			for _, key := range keys {
				for position, server := range c.clients[:plan.To.Shards] {
					isHit := server.send("mg %s", key) == "HD"
					Expect(isHit).To(Equal(position == ownerOf(key, plan.To)), key)
				}
			}
		},
		plans,
	)

	It("keeps an item's flags and bytes, and never lets it live longer", func() {
		c := startCache("-I", "4m")
		copyOf := func(key, flags string) string { return c.at(key, three).send("mg %s %s", key, flags) }
		store := func(prefix, value, flags string) string {
			key := movingKey(prefix, grow)
			c.at(key, two).set(key, value, flags)
			return key
		}

		commands := strings.Repeat("\r\nflush_all\r\n\x00", 200_000)
		large := store("large", commands, "F4294967295")
		empty := store("\tempty\xff", "", "T100")
		expiring := store("expiring", "x", "T2")
		distant := store("distant", "x", fmt.Sprint("T", time.Now().Unix()+40*24*3600))
		invalidated := store("invalidated", "x", "")
		c.at(invalidated, two).send("md %s I", invalidated)

		binary := movingKey("with a space\n", grow)
		encoded := base64.StdEncoding.EncodeToString([]byte(binary))
		c.at(binary, two).set(encoded, "x", "b")

		// mg does not record that a key which it creates is binary.
		created := movingKey("\r\nEND\r\nEN\r\n", grow)
		encodedCreated := base64.StdEncoding.EncodeToString([]byte(created))
		c.at(created, three).send("mg %s b N100", encodedCreated)

		printable := movingKey("printable", grow)
		encodedPrintable := base64.StdEncoding.EncodeToString([]byte(printable))
		c.at(printable, two).set(encodedPrintable, "x", "b")

		Expect(move.Copy(ctx, c.servers, grow)).To(Succeed())
		Expect(c.at(created, three).send("mg %s b", encodedCreated)).To(Equal("EN"))
		Expect(c.at(printable, three).send("mg %s b k", encodedPrintable)).To(Equal("HD k" + encodedPrintable + " b"))
		Expect(copyOf(large, "f t v")).To(Equal(fmt.Sprintf("VA %d f4294967295 t-1 %s", len(commands), commands)))
		Expect(copyOf(empty, "s t")).To(MatchRegexp(`^HD s0 t[89]\d$`))
		Expect(copyOf(distant, "t")).To(MatchRegexp(`^HD t345(59|60)\d\d$`))
		Expect(copyOf(expiring, "")).To(Equal("EN"))
		Expect(copyOf(invalidated, "")).To(Equal("EN"))
		Expect(c.at(binary, three).send("mg %s b", encoded)).To(Equal("HD"))
	})

	DescribeTable("leaves no copy older than its original, although clients write at the worst moment",
		func(plan move.Plan) {
			c := startCache()
			keys := c.fill(2000, plan.From, "")

			Expect(move.Copy(ctx, withRacingClient(c, plan), plan)).To(Succeed())

			changed := 0
			for _, key := range keys {
				original := c.at(key, plan.From).send("mg %s t v", key)
				if !strings.HasSuffix(original, " t-1 "+key) {
					changed++
				}
				copied := c.at(key, plan.To).send("mg %s t v", key)
				Expect(withoutSeconds(copied)).To(BeElementOf(withoutSeconds(original), "EN"), key)
			}
			Expect(changed).To(BeNumerically(">", 100))
		},
		plans,
	)

	It("stops before a full shard has lost more than a few of its own keys", func() {
		c := startCache("-m", "4")
		keys := c.fill(9000, three, strings.Repeat("x", 1000))

		Expect(move.Copy(ctx, c.servers, shrink)).To(Succeed())
		lost, gained := 0, 0
		for _, key := range keys {
			isHit := c.at(key, two).send("mg %s", key) == "HD"
			if ownerOf(key, three) < 2 && !isHit {
				lost++
			} else if ownerOf(key, three) == 2 && isHit {
				gained++
			}
		}
		Expect(lost).To(BeNumerically("<=", 2*64))
		Expect(gained).To(BeNumerically("~", 1500, 1000))
	})

	It("waits for the shards that stay to grow", func() {
		c := startCache("-m", "4")
		keys := c.fill(9000, three, strings.Repeat("x", 1000))
		plan := shrink
		plan.Megabytes = 8

		copied := make(chan error)
		go func() { copied <- move.Copy(ctx, c.servers, plan) }()
		Consistently(copied, time.Second).ShouldNot(Receive())
		Expect(c.servers.HasRoomForCopies(ctx)).To(BeFalse())
		for position := range c.servers {
			Expect(c.servers.RaiseLimit(ctx, position, 8)).To(Succeed())
		}

		Eventually(copied, time.Minute).Should(Receive(Succeed()))
		for _, key := range keys {
			Expect(c.at(key, two).send("mg %s", key)).To(Equal("HD"))
		}
	})

	It("skips a shard that leaves and does not answer, but fails if one that gains keys does not", func() {
		c := startCache()
		Expect(move.Copy(ctx, shard.Set{c.servers[0], c.servers[1], nil}, shrink)).To(Succeed())
		Expect(move.Copy(ctx, shard.Set{c.servers[0], c.servers[1], nil}, grow)).
			To(MatchError(ContainSubstring("shard 2: the shard does not answer")))
	})

	DescribeTable("is known to be impossible beforehand",
		func(want bool, args ...string) {
			Expect(startCache(args...).servers.CanListKeys(ctx)).To(Equal(want))
		},
		Entry("not by default", true),
		Entry("without the crawler", false, "-o", "no_lru_crawler"),
		Entry("with dumps turned off", false, "-X"),
	)
})

var _ = Describe("Jobs", func() {
	It("keeps a result, starts a failed job again, and ends a job before it starts another", func() {
		var jobs move.Jobs
		var runs atomic.Int32
		failOnce := func(context.Context) error {
			if runs.Add(1) == 1 {
				return errors.New("the shard went away")
			}
			return nil
		}

		Eventually(func() error {
			_, err := jobs.Poll("cache", "copy", failOnce)
			return err
		}).Should(MatchError("the shard went away"))
		Eventually(jobs.Poll).WithArguments(types.UID("cache"), "copy", failOnce).Should(BeTrue())
		Expect(jobs.Poll("cache", "copy", failOnce)).To(BeTrue())
		Expect(runs.Load()).To(BeEquivalentTo(2))

		var hasEnded atomic.Bool
		Expect(jobs.Poll("cache", "clean", func(ctx context.Context) error {
			<-ctx.Done()
			hasEnded.Store(true)
			return nil
		})).To(BeFalse())
		jobs.Stop("cache")
		Expect(hasEnded.Load()).To(BeTrue())
	})
})
