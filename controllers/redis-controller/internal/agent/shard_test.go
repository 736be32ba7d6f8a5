package agent

import (
	"context"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/flotilla/flotilla/controllers/redis-controller/internal/conn"
	"github.com/flotilla/flotilla/controllers/redis-controller/internal/gossip"
	"github.com/flotilla/flotilla/controllers/redis-controller/internal/protocol"
	"github.com/flotilla/flotilla/controllers/redis-controller/internal/psync"
	"github.com/flotilla/flotilla/controllers/redis-controller/internal/replication"
	"github.com/flotilla/flotilla/controllers/redis-controller/internal/server"
	"github.com/flotilla/flotilla/controllers/redis-controller/internal/sharded/move"
)

func (p *shardPod) asMaster(ctx context.Context) move.Master {
	peerAddress := conn.Address(p.ip, p.report().Shard.PeerPort)
	return move.Master{ID: p.myself(ctx).ID, Address: p.address(), PeerAddress: peerAddress}
}

// requestSnapshot asks for a server's data as one of the users that replicate.
func requestSnapshot(ctx context.Context, user string, from *shardPod) error {
	s := from.cluster.settings
	login := conn.Login{User: user, Password: s.PasswordOf(protocol.ReplicaUser)}
	link, err := psync.Dial(ctx, conn.ToMembers(s).As(login), from.address(), "")
	if err != nil {
		return err
	}
	defer link.Close()
	_, err = link.RequestSnapshot()
	return err
}

// The specs share a cluster, because one takes seconds to form. Each leaves it ready.
var _ = Describe("A sharded cluster", Ordered, func() {
	var c *shardedPods
	BeforeAll(func(ctx context.Context) {
		s := shardSettings()
		s.Users = []protocol.User{{Name: "app", Password: "app", Rights: protocol.Rights{Rules: []string{"~*", "+get"}}}}
		c = startShards(ctx, s)
	})

	// rejoin does what the controller does for a pod that is back as a new node.
	rejoin := func(ctx context.Context, pod, master *shardPod, oldID string) {
		GinkgoHelper()
		c.introduce(ctx)
		pod.follow(ctx, master)
		for _, each := range c.pods {
			_ = each.trySend(ctx, "CLUSTER", "FORGET", oldID) // The new node has never heard of it.
		}
		c.awaitReady()
		c.awaitPorts(ctx)
	}

	It("reports on each server", func(ctx context.Context) {
		for _, pod := range c.pods {
			var report protocol.Report
			eventually(func(g Gomega) {
				var err error
				report, err = conn.ToMembers(c.settings).FetchReport(ctx, pod.address())
				g.Expect(err).NotTo(HaveOccurred())
				g.Expect(report.Shard.Offset).NotTo(BeNil())
			})

			report.Shard.Offset = nil
			Expect(report.Shard).To(Equal(protocol.ShardReport{
				Number: pod.shard, NodeID: pod.myself(ctx).ID, PeerPort: protocol.PeerPort, Bus: protocol.BusSecure,
			}))
			Expect(report.Live).To(BeTrue())
			Expect(report.Reasons).To(BeEmpty())
			Expect(report.Revision).To(Equal(protocol.Revision(c.settings.Encode())))
		}
	})

	It("sends a settled server nothing that changes it", func(ctx context.Context) {
		// Redis 6 counts no subcommands, and MONITOR leaves these out. The slow log has them all.
		client := c.pods[0].client(ctx)
		Eventually(client.Send, patience).WithArguments(ctx, "SET", "{b}settled", "1").Should(Succeed())
		Expect(client.SetConfig(ctx, "slowlog-log-slower-than", "0")).To(Succeed())
		DeferCleanup(client.SetConfig, "slowlog-log-slower-than", "10000")
		Expect(client.SetConfig(ctx, "slowlog-max-len", "10000")).To(Succeed())
		Expect(client.Send(ctx, "SLOWLOG", "RESET")).To(Succeed())

		var commands []string
		eventually(func(g Gomega) {
			commands = nil
			for _, entry := range client.SlowLogGet(ctx, 10000).Val() {
				commands = append(commands, strings.ToLower(strings.Join(entry.Args, " ")))
			}
			g.Expect(strings.Count(strings.Join(commands, ","), "acl list")).To(BeNumerically(">", 2))
		})
		const harmless = `^(info|config get|acl list|cluster (nodes|info)|slowlog|replconf|auth|hello|\(redacted)`
		Expect(commands).To(HaveEach(MatchRegexp(harmless)))
	})

	It("lets clients read the topology, and not change it", func(ctx context.Context) {
		replica := c.pods[3]
		for user, password := range map[string]string{"default": c.settings.Password, "app": "app"} {
			client := loggedIn(ctx, replica.address(), protocol.SystemUser, c.settings.SystemPassword)
			Expect(client.Send(ctx, "AUTH", user, password)).To(Succeed())

			for _, allowed := range c.program.clusterClientCommands() {
				words := strings.Split(strings.Replace(allowed, "keyslot", "keyslot|a", 1), "|")
				Expect(client.Send(ctx, words...)).To(Succeed(), allowed)
			}
			for _, denied := range []string{"FAILOVER", "RESET", "BUMPEPOCH", "DELSLOTS 1", "SETSLOT 1 STABLE", "FORGET a"} {
				Expect(client.Send(ctx, strings.Fields("CLUSTER "+denied)...)).To(MatchError(ContainSubstring("NOPERM")))
			}
		}

		exporter := loggedIn(ctx, filepath.Join(replica.dir, "exporter.sock"), "", "")
		Expect(exporter.IsClusterOK(ctx)).To(BeTrue())

		binary, err := filepath.EvalSymlinks(c.program.path)
		Expect(err).NotTo(HaveOccurred())
		cli := filepath.Join(filepath.Dir(binary), "redis-cli")
		eventually(func(g Gomega) {
			check := exec.CommandContext(ctx, cli, "-a", c.settings.Password, "--cluster", "check", replica.address())
			output, err := check.CombinedOutput()
			g.Expect(err).NotTo(HaveOccurred(), "%s", output)
			g.Expect(string(output)).To(ContainSubstring("All 16384 slots covered"))
		})
	})

	It("gives its data to a backup, but not to the replica of another shard", func(ctx context.Context) {
		for _, replica := range c.pods[3:] {
			Expect(requestSnapshot(ctx, protocol.ReplicaUser, replica)).To(Succeed())
		}
		Expect(requestSnapshot(ctx, protocol.ShardUser(1), c.pods[1])).To(Succeed())
		Expect(requestSnapshot(ctx, protocol.ShardUser(0), c.pods[1])).NotTo(Succeed())
	})

	It("lets the mover take a slot to another shard and back", func(ctx context.Context) {
		w := c.keepWriting(nil)
		slot := gossip.SlotsOf(int(c.pods[0].client(ctx).ClusterKeySlot(ctx, keyOf(0)).Val()))
		login := conn.Login{User: protocol.MoverUser, Password: c.settings.PasswordOf(protocol.MoverUser)}
		mover := conn.ToMembers(c.settings).As(login)

		for _, ends := range [][2]*shardPod{{c.pods[0], c.pods[1]}, {c.pods[1], c.pods[0]}} {
			way := move.Move{Dialer: mover, Source: ends[0].asMaster(ctx), Target: ends[1].asMaster(ctx)}
			Expect(way.Run(ctx, slot, patience)).To(Succeed())
			Expect(ends[1].myself(ctx).Slots.SharedWith(slot)).To(Equal(slot))
		}
		Expect(c.pods[0].client(ctx).InfoSections(ctx, "commandstats")).To(WithTransform(
			func(info replication.Info) bool { return info["cmdstat_migrate"] == "" },
			Equal(c.program.atLeast(8, 4) && (!c.program.valkey || c.program.atLeast(9, 0)))), "whether it was atomic")
		w.expectNoLoss(ctx)
	})

	It("keeps a stranger's server out, with TLS or without", func(ctx context.Context) {
		expectStrangersKeptOut(ctx, c, newCredentials())
	})

	// These two come before the hand-overs, because a master votes on the same node only once in two node timeouts.
	It("replaces a master that is back empty, and holds one that has crashed", func(ctx context.Context) {
		w := c.keepWriting(nil)
		w.stop()
		emptied, emptiedReplica := c.rolesOf(ctx, 0)
		crashed, crashedReplica := c.rolesOf(ctx, 2)
		oldID := emptied.myself(ctx).ID

		By("losing the data, but not the ID")
		emptied.awaitCopies(ctx)
		emptied.kill()
		Expect(emptied.volume.removeData()).To(Succeed())
		emptied.start()
		emptiedReplica.awaitSlots(ctx)
		Expect(emptied.myself(ctx).ID).NotTo(Equal(oldID))
		Expect(emptied.isReady()).To(BeFalse())
		rejoin(ctx, emptied, emptiedReplica, oldID)

		By("losing the end of the append-only file")
		crashed.awaitCopies(ctx)
		crashed.kill()
		truncateAppendOnlyFiles(crashed.volume)
		crashed.start()
		crashed.awaitServer()
		Expect(crashedReplica.myself(ctx).Master).To(BeTrue())
		c.awaitReady()
		w.expectStored(ctx, c.clusterClient(nil))
	})

	It("restarts a server that stays silent, once another is master", func(ctx context.Context) {
		master, replica := c.rolesOf(ctx, 1)
		Expect(master.agent.process.Signal(syscall.SIGSTOP)).To(Succeed())
		Eventually(master.exited, patience).Should(BeClosed())
		Expect(replica.myself(ctx).Slots.IsEmpty()).To(BeFalse())

		master.start()
		c.awaitReady()
	})

	It("lets a restarted server join after the system password has changed", func(ctx context.Context) {
		c.change(func(s *protocol.Settings) { s.SystemPassword = "another" })
		_, replica := c.rolesOf(ctx, 0)
		replica.kill()
		replica.start()
		replica.awaitServer()
		c.awaitReady()
	})

	It("has a replica take over when a spare gets the address of its master", func(ctx context.Context) {
		w := c.keepWriting(nil)
		w.stop()
		master, replica := c.rolesOf(ctx, 1)
		oldID := master.myself(ctx).ID
		master.awaitCopies(ctx)
		master.kill()
		master.wipe()

		// With these settings the new agent cannot tell that the master ran in its pod.
		s := c.settings
		s.Sharding.Replicas = 2
		master.writeSettings(s)
		master.start()
		master.awaitServer()
		Expect(requestSnapshot(ctx, protocol.ShardUser(1), master)).NotTo(Succeed())

		replica.awaitSlots(ctx)
		master.writeSettings(c.settings)
		rejoin(ctx, master, replica, oldID)
		w.expectStored(ctx, c.clusterClient(nil))
	})

	It("finishes an open slot, and hands two masters over at once", func(ctx context.Context) {
		w := c.keepWriting(nil)
		source, sourceReplica := c.rolesOf(ctx, 0)
		other, otherReplica := c.rolesOf(ctx, 1)
		target, _ := c.rolesOf(ctx, 2)

		// Of the slot's two keys, one has been moved.
		const stays, moved = "{f}stays", "{f}moved"
		slot := int(source.client(ctx).ClusterKeySlot(ctx, stays).Val())
		source.send(ctx, "MSET", stays, "1", moved, "2")
		target.send(ctx, "CLUSTER", "SETSLOT", strconv.Itoa(slot), "IMPORTING", source.myself(ctx).ID)
		source.send(ctx, "CLUSTER", "SETSLOT", strconv.Itoa(slot), "MIGRATING", target.myself(ctx).ID)
		source.send(ctx, "MIGRATE", target.ip, strconv.Itoa(protocol.PeerPort), moved, "0", "60000",
			"AUTH2", protocol.SystemUser, c.settings.SystemPassword)
		mover := loggedIn(ctx, source.address(), protocol.MoverUser, c.settings.PasswordOf(protocol.MoverUser))

		source.terminate()
		other.terminate()
		sourceReplica.awaitSlots(ctx)
		otherReplica.awaitSlots(ctx)
		Expect(source.report().Shard.Leaving).To(BeTrue())
		Expect(source.isReady()).To(BeFalse())
		Expect(mover.Send(ctx, "PING")).NotTo(Succeed())
		Expect(target.client(ctx).MGet(ctx, stays, moved).Result()).To(Equal([]any{"1", "2"}))

		for _, pod := range []*shardPod{source, other} {
			pod.awaitExit()
			pod.changeAddress()
			pod.start()
		}
		c.awaitReady()
		w.expectNoLoss(ctx)
	})

	It("hands over without votes when the other masters give none", func(ctx context.Context) {
		w := c.keepWriting(nil)
		master, replica := c.rolesOf(ctx, 0)
		var voters []*process
		for _, shard := range []int{1, 2} {
			voter, _ := c.rolesOf(ctx, shard)
			voters = append(voters, voter.agent.process)
			Expect(voter.agent.process.Signal(syscall.SIGSTOP)).To(Succeed())
		}

		master.terminate()
		replica.awaitSlots(ctx)
		for _, voter := range voters {
			Expect(voter.Signal(syscall.SIGCONT)).To(Succeed())
		}
		master.awaitExit()
		master.start()
		c.awaitReady()
		w.expectNoLoss(ctx)
	})

	It("keeps a stopping master serving until its only replica is back", func(ctx context.Context) {
		w := c.keepWriting(nil)
		master, replica := c.rolesOf(ctx, 2)
		replica.kill()
		master.terminate()
		eventually(func(g Gomega) { g.Expect(master.report().Shard.Leaving).To(BeTrue()) })
		w.awaitProgress()

		replica.changeAddress()
		replica.start()
		replica.awaitSlots(ctx)
		master.awaitExit()
		master.start()
		c.awaitReady()
		w.expectNoLoss(ctx)
	})

	It("fences a master that reaches neither its replica nor the other masters", func(ctx context.Context) {
		master, _ := c.rolesOf(ctx, 0)
		signalOthers := func(signal syscall.Signal) {
			for _, pod := range c.pods {
				if pod != master {
					Expect(pod.agent.process.Signal(signal)).To(Succeed())
				}
			}
		}
		write := func() error { return master.trySend(ctx, "SET", "{b}fence", "1") }

		signalOthers(syscall.SIGSTOP)
		Eventually(write, patience).Should(MatchError(ContainSubstring("NOREPLICAS")))
		Expect(master.isReady()).To(BeFalse())
		signalOthers(syscall.SIGCONT)
		Eventually(write, patience).Should(Succeed())
		c.awaitReady()
	})

	It("keeps clients out while it is closed", func(ctx context.Context) {
		pod := c.pods[0]
		application := loggedIn(ctx, pod.address(), "", c.settings.Password)
		closed := c.settings
		closed.Sharding.Closed = true

		pod.writeSettings(closed)
		Eventually(pod.isReady, patience).Should(BeFalse())
		Expect(application.Send(ctx, "PING")).NotTo(Succeed())
		Expect(server.FetchInfo(ctx, conn.ToMembers(closed), pod.address())).NotTo(BeEmpty())

		pod.writeSettings(c.settings)
		c.awaitReady()
		Expect(application.Send(ctx, "PING")).To(Succeed())
	})

	It("keeps every write, and its masters, when every pod is stopped at once", func(ctx context.Context) {
		w := c.keepWriting(nil)
		var masters []*shardPod
		for shard := range 3 {
			master, replica := c.rolesOf(ctx, shard)
			masters = append(masters, master)
			// The masters come last, or they could still hand over.
			replica.terminate()
			eventually(func(g Gomega) { g.Expect(replica.report().Shard.Leaving).To(BeTrue()) })
		}
		for _, master := range masters {
			master.terminate()
		}
		for _, pod := range c.pods {
			pod.awaitExit()
		}
		w.stop()

		for _, pod := range c.pods {
			pod.changeAddress()
			pod.start()
		}
		c.introduce(ctx)
		c.awaitReady()
		for _, master := range masters {
			Expect(master.myself(ctx).Master).To(BeTrue())
		}
		w.expectStored(ctx, c.clusterClient(nil))
	})
})

// truncateAppendOnlyFiles drops the writes since the last rewrite.
func truncateAppendOnlyFiles(v volume) {
	GinkgoHelper()
	files, err := filepath.Glob(v.path(aofDir + "/*.incr.aof"))
	Expect(err).NotTo(HaveOccurred())
	if v.has(aofFile) {
		files = append(files, v.path(aofFile))
	}

	Expect(files).NotTo(BeEmpty())
	for _, file := range files {
		Expect(os.Truncate(file, 0)).To(Succeed())
	}
}

// expectStrangersKeptOut has two servers try to meet the cluster. The one with TLS trusts the cluster's certificates.
func expectStrangersKeptOut(ctx context.Context, c *shardedPods, credentials protocol.Credentials) {
	GinkgoHelper()
	peers, err := c.settings.PeerCredentials()
	Expect(err).NotTo(HaveOccurred())
	dir := GinkgoT().TempDir()
	Expect(newTLSFiles(credentials, peers.Authority+credentials.Authority).write(dir)).To(Succeed())

	var strangers []*server.Client
	for i, withTLS := range []bool{false, true} {
		home := shortTempDir()
		config := tlsFileSettings(dir)
		maps.Copy(config, map[string]string{
			"bind": c.subnet + strconv.Itoa(250+i), "dir": home, "unixsocket": filepath.Join(home, "sock"),
			"port": "7000", "tls-port": "7001", "cluster-enabled": "yes", "tls-cluster": yesOrNo(withTLS),
			protocol.NodeTimeoutSetting: "1000",
		})
		file := filepath.Join(home, "conf")
		Expect(os.WriteFile(file, []byte(configLines(config)), 0o600)).To(Succeed())
		runUntilCleanup(c.program.path, file)
		Eventually(conn.Dialer{}.Responds, patience).WithArguments(ctx, config["unixsocket"]).Should(BeTrue())

		stranger := loggedIn(ctx, config["unixsocket"], "", "")
		Expect(stranger.Send(ctx, "CLUSTER", "MEET", c.pods[0].ip, strconv.Itoa(protocol.RedisPort))).To(Succeed())
		strangers = append(strangers, stranger)
	}

	// A server forgets a node whose handshake has failed.
	for _, stranger := range strangers {
		Eventually(stranger.Nodes, patience).WithArguments(ctx).Should(HaveLen(1))
	}
}
