package agent

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"strconv"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/flotilla/flotilla/controllers/redis-controller/internal/conn"
	"github.com/flotilla/flotilla/controllers/redis-controller/internal/gossip"
	"github.com/flotilla/flotilla/controllers/redis-controller/internal/protocol"
	"github.com/flotilla/flotilla/controllers/redis-controller/internal/server"
)

// runPredecessor runs a server on a pod's volume as the predecessor did, with no append-only file.
// FLOTILLA_REDIS_5 can name the binary of its default image.
func runPredecessor(ctx context.Context, pod *shardPod) (*process, *server.Client) {
	GinkgoHelper()
	password := pod.cluster.settings.Password
	Expect(os.WriteFile(pod.volume.path(predecessorPasswordFile), []byte(password), 0o600)).To(Succeed())

	running := runUntilCleanup(cmp.Or(os.Getenv("FLOTILLA_REDIS_5"), pod.cluster.program.path),
		"--bind", pod.ip, "--cluster-announce-ip", pod.ip, "--dir", string(pod.volume), "--cluster-enabled", "yes",
		"--requirepass", password, "--masterauth", password, "--save", "900", "1", "--repl-diskless-sync-delay", "0")
	Eventually(conn.Dialer{}.Responds, patience).WithArguments(ctx, pod.address()).Should(BeTrue())
	return running, loggedIn(ctx, pod.address(), "", password)
}

var _ = Describe("The start of a sharded cluster's server", func() {
	It("loads the predecessor's snapshot, writes an append-only file, and feeds its pods", func(ctx context.Context) {
		s := shardSettings()
		s.Isolated = false
		s.Sharding.SecureBus = false
		c := newShardedPods(ctx, s)
		master, replica := c.add(0), c.add(0)

		running, old := runPredecessor(ctx, master)
		Expect(old.ClusterAddSlots(ctx, gossip.AllSlots().List()...).Err()).To(Succeed())
		Eventually(old.Send, patience).WithArguments(ctx, "SET", "key", "saved").Should(Succeed())
		id := old.Do(ctx, "CLUSTER", "MYID").Val()
		Expect(running.stop()).To(Succeed())

		master.start()
		Expect(master.myself(ctx).ID).To(Equal(id))
		Expect(master.volume.has(predecessorPasswordFile)).To(BeFalse())

		_, follower := runPredecessor(ctx, replica)
		Expect(follower.Send(ctx, "CLUSTER", "MEET", master.ip, strconv.Itoa(protocol.RedisPort))).To(Succeed())
		Eventually(follower.Send, patience).WithArguments(ctx, "CLUSTER", "REPLICATE", fmt.Sprint(id)).Should(Succeed())
		eventually(func(g Gomega) {
			g.Expect(follower.DBSize(ctx).Result()).To(BeEquivalentTo(1))
			g.Expect(master.volume.readRecord(false).AOF).To(BeTrue())
		})
	})

	DescribeTable("stays up without a server, and says why",
		func(ctx context.Context, version, reason string) {
			c := newShardedPods(ctx, shardSettings())
			// This server refuses every configuration that has TLS, as one that was built without it does.
			script := "#!/bin/sh\n" +
				`[ "$1" = --version ] && echo "Redis server v=` + version + ` sha=0" && exit` + "\n" +
				`grep -q '^tls-' "$1" && echo 'Bad directive' && exit 1` + "\n" +
				"exec " + c.program.path + ` "$@"` + "\n"
			path := filepath.Join(GinkgoT().TempDir(), "redis-server")
			Expect(os.WriteFile(path, []byte(script), 0o700)).To(Succeed())
			var err error
			c.program, err = inspectProgram(ctx, path)
			Expect(err).NotTo(HaveOccurred())

			pod := c.add(0)
			pod.start()
			Eventually(pod.report, patience).Should(HaveField("Shard.Unfit", ContainSubstring(reason)))
			Expect(pod.agent.isAlive(ctx)).To(BeTrue())
			Expect(pod.isReady()).To(BeFalse())
			Expect(os.ReadDir(string(pod.volume))).To(BeEmpty())
			pod.terminate()
			pod.awaitExit()
		},
		Entry("before 6.2", "5.0.4", "Redis 5.0.4, and a sharded cluster needs 6.2"),
		Entry("without TLS", "7.0.1", "Redis 7.0.1 refuses TLS"),
	)

	It("refuses the settings that are wrong or are the agent's, and applies the others", func(ctx context.Context) {
		s := shardSettings()
		s.Redis["cluster-slave-validity-factor"] = "0"
		s.Redis["cluster-allow-reads-when-down"] = "maybe"
		pod := newShardedPods(ctx, s).add(0)
		pod.start()
		pod.awaitServer()

		Expect(pod.report().Rejected).To(ConsistOf("cluster-slave-validity-factor", "cluster-allow-reads-when-down"))
		Expect(pod.client(ctx).GetConfig(ctx, "cluster-slave-validity-factor", protocol.NodeTimeoutSetting)).
			To(ConsistOf("10", "5000"))
	})

	It("does not take a snapshot for what a clean stop left in an append-only file", func() {
		v := volume(GinkgoT().TempDir())
		Expect(os.WriteFile(v.path(snapshotFile), nil, 0o600)).To(Succeed())
		Expect(v.markStopped(protocol.Record{AOF: true})).To(Succeed())
		Expect(v.inspect(v.readRecord(true))).To(HaveField("Stopped", false))

		Expect(os.WriteFile(v.path(aofFile), nil, 0o600)).To(Succeed())
		Expect(v.inspect(v.readRecord(true))).To(HaveField("Stopped", true))
		Expect(v.markRunning()).To(Succeed())
		Expect(v.inspect(v.readRecord(true))).To(HaveField("Stopped", false))
	})
})
