package restore_test

import (
	"fmt"
	"strings"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"github.com/redis/go-redis/v9"

	"github.com/flotilla/flotilla/controllers/redis-controller/internal/gossip"
	"github.com/flotilla/flotilla/controllers/redis-controller/internal/protocol"
	"github.com/flotilla/flotilla/controllers/redis-controller/internal/redistest"
	"github.com/flotilla/flotilla/controllers/redis-controller/internal/restore"
	"github.com/flotilla/flotilla/controllers/redis-controller/internal/snapshot"
	"github.com/flotilla/flotilla/controllers/redis-controller/internal/transfer"
)

// shardedCluster is a running cluster, as the pods of redis-backup see it.
type shardedCluster struct {
	redistest.Shards
	transfer.Cluster
}

// startSharded returns a cluster that is closed to clients. The specs reach it as the system user.
func startSharded(masters, replicas int) *shardedCluster {
	GinkgoHelper()
	c := &shardedCluster{Shards: redistest.StartShards(masters, replicas)}
	var servers []*redistest.Server
	for _, node := range c.Nodes() {
		node.Do("ACL", "SETUSER", "default", "off")
		options := *node.Client.Options()
		options.Username, options.Password = protocol.SystemUser, redistest.Settings.SystemPassword
		node.Client = redis.NewClient(&options)
		DeferCleanup(node.Client.Close)
		servers = append(servers, node.Server)
	}

	c.Cluster = redistest.ClusterOf(servers...)
	return c
}

func (c *shardedCluster) masters() []*redistest.Server {
	var masters []*redistest.Server
	for _, shard := range c.Shards {
		masters = append(masters, shard.Master.Server)
	}
	return masters
}

func (c *shardedCluster) client() *redis.ClusterClient {
	client := redis.NewClusterClient(&redis.ClusterOptions{
		Addrs: []string{c.Shards[0].Master.Address}, Protocol: 2, ReadTimeout: redistest.Timeout,
		Username: protocol.SystemUser, Password: redistest.Settings.SystemPassword,
	})
	DeferCleanup(client.Close)
	return client
}

func newScratch() string {
	return redistest.Start("repl-diskless-load swapdb", "replica-serve-stale-data no", "min-replicas-to-write 1").Address
}

func (c *shardedCluster) save(task protocol.Task, passphrase string) (protocol.Saved, error) {
	job := snapshot.Job{Cluster: c.Cluster, Task: task, Passphrase: passphrase, Scratch: newScratch()}
	return snapshot.SaveShards(ctx, job)
}

func (c *shardedCluster) fill(task protocol.Task, passphrase string) (protocol.Filled, error) {
	scratch := snapshot.Scratch(newScratch())
	return restore.Filler{Cluster: c.Cluster, Task: task, Passphrase: passphrase, Scratch: scratch}.Fill(ctx)
}

// keyIn returns a key in a slot.
func keyIn(slot int) string {
	for n := 0; ; n++ {
		if name := fmt.Sprint("in", n); gossip.SlotOfKey(name) == slot {
			return name
		}
	}
}

// writeVariedKeys writes keys of every core type to database 0, with names that try the rules for slots.
func writeVariedKeys(client redis.UniversalClient) {
	GinkgoHelper()
	later := time.Now().Add(time.Hour)
	_, err := client.Pipelined(ctx, func(pipeline redis.Pipeliner) error {
		for n := range 2500 {
			pipeline.Set(ctx, fmt.Sprint("plain", n), n, 0)
		}
		for n, name := range []string{"{a}b", "{}a", "a{b", "{{a}}", "a{}{b}", "}a{", "\r\n$1\r\n\x00\xff", "ü"} {
			pipeline.Set(ctx, name, "a\r\n*1\r\n$4\r\nPING\r\n\x00\xff", 0)
			pipeline.PExpireAt(ctx, name, later.Add(time.Duration(n)*1001*time.Millisecond))
		}
		for n := range 4 {
			name := func(kind string) string { return fmt.Sprint(kind, n) }
			pipeline.Set(ctx, name("large"), strings.Repeat(name("text"), 600000), 0)
			pipeline.RPush(ctx, name("list"), "a", "b")
			pipeline.SAdd(ctx, name("set"), 1, "b")
			pipeline.ZAdd(ctx, name("sorted"), redis.Z{Score: 1.5, Member: "a"})
			pipeline.HSet(ctx, name("hash"), "a", "b")
			pipeline.PExpireAt(ctx, name("hash"), later.AddDate(1, 0, 0))
			pipeline.XAdd(ctx, &redis.XAddArgs{Stream: name("stream"), Values: []string{"a", "b"}})
			pipeline.XGroupCreate(ctx, name("stream"), "group", "0")
			pipeline.XReadGroup(ctx, &redis.XReadGroupArgs{
				Group: "group", Consumer: "reader", Streams: []string{name("stream"), ">"}, Block: -1,
			})
		}
		return nil
	})
	Expect(err).NotTo(HaveOccurred())
}

// contentsOf describes each key of some servers by its value, its expiry, and a stream's unacknowledged entries.
func contentsOf(servers ...*redistest.Server) map[string]string {
	GinkgoHelper()
	contents := map[string]string{}
	for _, server := range servers {
		names, err := server.Client.Keys(ctx, "*").Result()
		Expect(err).NotTo(HaveOccurred())

		replies, err := server.Client.Pipelined(ctx, func(pipeline redis.Pipeliner) error {
			for _, name := range names {
				pipeline.Do(ctx, "DEBUG", "DIGEST-VALUE", name)
				pipeline.Do(ctx, "PTTL", name)
			}
			return nil
		})
		Expect(err).NotTo(HaveOccurred())

		for i, name := range names {
			if contents[name] != "" {
				Fail("two servers have the key " + name)
			}
			contents[name] = replies[2*i].String()
			if replies[2*i+1].(*redis.Cmd).Val() != int64(-1) {
				contents[name] += " until " + expiryOf(server, name)
			}
			if strings.HasPrefix(name, "stream") {
				contents[name] += server.Do("XPENDING", name, "group")
			}
		}
	}
	return contents
}

// expiryOf asks Redis 6, which has no PEXPIRETIME, until it answers within one millisecond.
func expiryOf(server *redistest.Server, name string) string {
	GinkgoHelper()
	if reply, err := server.Client.Do(ctx, "PEXPIRETIME", name).Result(); err == nil {
		return fmt.Sprint(reply)
	}

	for {
		before := time.Now().UnixMilli()
		left := server.Client.PTTL(ctx, name).Val()
		if time.Now().UnixMilli() == before {
			return fmt.Sprint(before + left.Milliseconds())
		}
	}
}

// expectContents names the first keys that differ, where Equal would print thousands.
func expectContents(want map[string]string, servers ...*redistest.Server) {
	GinkgoHelper()
	got := contentsOf(servers...)
	for name, content := range want {
		Expect(got[name]).To(Equal(content), "key %q", name)
	}
	for name := range want {
		delete(got, name)
	}
	Expect(got).To(BeEmpty())
}

const library = "#!lua name=shop\nredis.register_function('greet', function() return 'hello' end)"
