package agent

import (
	"cmp"
	"context"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strconv"
	"sync"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/flotilla/flotilla/controllers/redis-controller/internal/agent/shardcore"
	"github.com/flotilla/flotilla/controllers/redis-controller/internal/conn"
	"github.com/flotilla/flotilla/controllers/redis-controller/internal/gossip"
	"github.com/flotilla/flotilla/controllers/redis-controller/internal/protocol"
	"github.com/flotilla/flotilla/controllers/redis-controller/internal/server"
	"github.com/flotilla/flotilla/libs/kit/kittest"
)

// The fixtures in this file run whole agents of a sharded cluster, each with the real ports on a loopback address of
// its own. There is no controller: the specs send what it would.

// patience only ends a spec that has failed.
const patience = 60 * time.Second

func eventually(check func(Gomega)) {
	GinkgoHelper()
	Eventually(check, patience, 50*time.Millisecond).Should(Succeed())
}

// shardedPods are the pods of one cluster.
type shardedPods struct {
	program  program
	settings protocol.Settings
	// subnet begins each address, and lastHost ends the latest.
	subnet   string
	lastHost int

	// mutex guards pods, and their addresses.
	mutex sync.Mutex
	pods  []*shardPod
}

type shardPod struct {
	cluster *shardedPods
	shard   int
	ip      string
	// dir holds its settings, and volume its data.
	dir    string
	volume volume

	agent     *shardMember
	terminate context.CancelFunc
	// exited is closed when the agent has returned result.
	exited chan struct{}
	result error
}

func shardSettings() protocol.Settings {
	s := specSettings(map[string]string{
		"appendonly": "yes", "cluster-require-full-coverage": "no", protocol.NodeTimeoutSetting: "5000",
		"repl-diskless-sync-delay": "0", "databases": "4",
	})
	s.Sharding = protocol.Sharding{SecureBus: true, Replicas: 1}
	return s
}

func newShardedPods(ctx context.Context, s protocol.Settings) *shardedPods {
	GinkgoHelper()
	redis, err := inspectProgram(ctx, cmp.Or(os.Getenv("FLOTILLA_REDIS_SERVER"), kittest.Tool("bin/redis-server")))
	Expect(err).NotTo(HaveOccurred())

	c := &shardedPods{program: redis, settings: s, subnet: fmt.Sprintf("127.%d.%d.", 1+rand.IntN(250), rand.IntN(250))}
	DeferCleanup(func() {
		for _, pod := range c.pods {
			pod.kill()
			Expect(os.RemoveAll(pod.dir)).To(Succeed())
		}
	})
	return c
}

// startShards returns a ready cluster of three shards.
func startShards(ctx context.Context, s protocol.Settings) *shardedPods {
	GinkgoHelper()
	c := newShardedPods(ctx, s)
	for range s.Sharding.Replicas + 1 {
		for shard := range 3 {
			c.add(shard).start()
		}
	}

	masters := c.pods[:3]
	for shard, master := range masters {
		master.awaitServer()
		slots := gossip.SlotsIn(gossip.Range{First: shard * gossip.SlotCount / 3, Last: (shard+1)*gossip.SlotCount/3 - 1})
		Expect(master.client(ctx).ClusterAddSlots(ctx, slots.List()...).Err()).To(Succeed())
		master.send(ctx, "CLUSTER", "SET-CONFIG-EPOCH", strconv.Itoa(shard+1))
	}
	c.introduce(ctx)
	for _, replica := range c.pods[3:] {
		replica.follow(ctx, masters[replica.shard])
	}
	c.awaitReady()
	c.awaitPorts(ctx)
	return c
}

// add returns a pod that is yet to start.
func (c *shardedPods) add(shard int) *shardPod {
	GinkgoHelper()
	dir, err := os.MkdirTemp("/tmp", "shard")
	Expect(err).NotTo(HaveOccurred())

	pod := &shardPod{cluster: c, shard: shard, dir: dir, volume: volume(filepath.Join(dir, "data"))}
	Expect(os.Mkdir(string(pod.volume), 0o700)).To(Succeed())
	pod.changeAddress()
	pod.writeSettings(c.settings)

	c.mutex.Lock()
	defer c.mutex.Unlock()
	c.pods = append(c.pods, pod)
	return pod
}

func (c *shardedPods) introduce(ctx context.Context) {
	GinkgoHelper()
	for i, pod := range c.pods {
		pod.awaitServer()
		for _, other := range c.pods[:i] {
			// A fenced master closes the connections that have yet to log in.
			Eventually(pod.trySend, patience).
				WithArguments(ctx, "CLUSTER", "MEET", other.ip, strconv.Itoa(protocol.RedisPort)).Should(Succeed())
		}
	}
}

func (c *shardedPods) awaitReady() {
	GinkgoHelper()
	eventually(func(g Gomega) {
		for _, pod := range c.pods {
			g.Expect(pod.isReady()).To(BeTrue(), pod.ip)
		}
	})
}

// awaitPorts waits for the first ping of each node that was met over TLS. Its plaintext port shows as 0 until then.
func (c *shardedPods) awaitPorts(ctx context.Context) {
	GinkgoHelper()
	eventually(func(g Gomega) {
		for _, pod := range c.pods {
			g.Expect(shardcore.Reachable(pod.nodes(ctx))).To(HaveEach(HaveField("Port", protocol.RedisPort)))
		}
	})
}

// change gives each pod new settings in turn, and waits until all have acknowledged them.
func (c *shardedPods) change(edit func(*protocol.Settings)) {
	GinkgoHelper()
	edit(&c.settings)
	for _, pod := range c.pods {
		pod.writeSettings(c.settings)
	}
	eventually(func(g Gomega) {
		for _, pod := range c.pods {
			g.Expect(pod.report().Revision).To(Equal(protocol.Revision(c.settings.Encode())), pod.ip)
		}
	})
}

// rolesOf returns the master of a shard with one replica, and that.
func (c *shardedPods) rolesOf(ctx context.Context, shard int) (master, replica *shardPod) {
	GinkgoHelper()
	master, replica = c.pods[shard], c.pods[shard+3]
	if replica.myself(ctx).Master {
		return replica, master
	}
	return master, replica
}

func (c *shardedPods) addressesOf(shard int) []string {
	c.mutex.Lock()
	defer c.mutex.Unlock()

	var addresses []string
	for _, pod := range c.pods {
		if pod.shard == shard {
			addresses = append(addresses, pod.address())
		}
	}
	return addresses
}

func (p *shardPod) address() string {
	return conn.Address(p.ip, protocol.RedisPort)
}

func (p *shardPod) changeAddress() {
	p.cluster.mutex.Lock()
	defer p.cluster.mutex.Unlock()
	p.cluster.lastHost++
	p.ip = p.cluster.subnet + strconv.Itoa(p.cluster.lastHost)
}

// writeSettings replaces the file in one step, as the kubelet does.
func (p *shardPod) writeSettings(s protocol.Settings) {
	GinkgoHelper()
	next := filepath.Join(p.dir, "next")
	Expect(os.WriteFile(next, s.Encode(), 0o600)).To(Succeed())
	Expect(os.Rename(next, filepath.Join(p.dir, protocol.SettingsFile))).To(Succeed())
}

func (p *shardPod) start() {
	GinkgoHelper()
	a := &agent{
		program:       p.cluster.program,
		command:       []string{"--bind", p.ip},
		ip:            p.ip,
		settingsDir:   p.dir,
		runDir:        p.dir,
		listenAddress: p.address(),
		localAddress:  filepath.Join(p.dir, "server.sock"),
	}
	Expect(a.reloadSettings()).To(Succeed())
	a.report.Store(&protocol.Report{})

	p.agent = newShardMember(a, string(p.volume), p.shard)
	p.agent.output = GinkgoWriter
	p.agent.linger = 500 * time.Millisecond
	p.agent.settledPoll = 200 * time.Millisecond
	p.agent.lookUpShard = func(context.Context) []string { return p.cluster.addressesOf(p.shard) }

	stopping, terminate := context.WithCancel(context.Background())
	p.terminate = terminate
	p.exited = make(chan struct{})
	go func() {
		defer close(p.exited)
		p.result = p.agent.run(stopping)
	}()
}

func (p *shardPod) report() protocol.Report {
	return *p.agent.report.Load()
}

func (p *shardPod) isReady() bool {
	return p.agent.isReady()
}

func (p *shardPod) awaitServer() {
	GinkgoHelper()
	eventually(func(g Gomega) {
		g.Expect(p.report().RunID).NotTo(BeEmpty(), p.ip)
	})
}

// awaitExit waits until the agent has ended without an error.
func (p *shardPod) awaitExit() {
	GinkgoHelper()
	Eventually(p.exited, patience).Should(BeClosed())
	Expect(p.result).To(Succeed())
}

// kill ends the container at once, if it runs.
func (p *shardPod) kill() {
	GinkgoHelper()
	if p.agent == nil {
		return
	}
	eventually(func(g Gomega) {
		if p.agent.preparing.Load() {
			p.terminate()
		} else if p.agent.process != nil {
			_ = p.agent.process.Kill() // It may have exited.
		}
		g.Expect(p.exited).To(BeClosed())
	})
}

// wipe gives the pod an empty volume.
func (p *shardPod) wipe() {
	GinkgoHelper()
	Expect(p.volume.remove("*")).To(Succeed())
}

// client connects as the system user, through the socket.
func (p *shardPod) client(ctx context.Context) *server.Client {
	GinkgoHelper()
	return loggedIn(ctx, p.agent.localAddress, protocol.SystemUser, p.cluster.settings.SystemPassword)
}

func (p *shardPod) send(ctx context.Context, words ...string) {
	GinkgoHelper()
	Expect(p.trySend(ctx, words...)).To(Succeed())
}

func (p *shardPod) trySend(ctx context.Context, words ...string) error {
	return p.with(ctx, func(client *server.Client) error { return client.Send(ctx, words...) })
}

func (p *shardPod) with(ctx context.Context, use func(*server.Client) error) error {
	return server.With(ctx, conn.ToLocalMember(p.cluster.settings).WithReplyTimeout(patience), p.agent.localAddress, use)
}

func (p *shardPod) nodes(ctx context.Context) gossip.Nodes {
	GinkgoHelper()
	var nodes gossip.Nodes
	eventually(func(g Gomega) {
		g.Expect(p.with(ctx, func(client *server.Client) error {
			var err error
			nodes, err = client.Nodes(ctx)
			return err
		})).To(Succeed())
	})
	return nodes
}

func (p *shardPod) myself(ctx context.Context) gossip.Node {
	GinkgoHelper()
	return p.nodes(ctx).Myself()
}

func (p *shardPod) follow(ctx context.Context, master *shardPod) {
	GinkgoHelper()
	id := master.myself(ctx).ID
	eventually(func(g Gomega) { g.Expect(p.trySend(ctx, "CLUSTER", "REPLICATE", id)).To(Succeed()) })
}

func (p *shardPod) awaitSlots(ctx context.Context) {
	GinkgoHelper()
	eventually(func(g Gomega) { g.Expect(p.myself(ctx).Slots.Count()).NotTo(BeZero()) })
}
