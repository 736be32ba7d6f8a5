package sharded

import (
	"context"
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"net"
	"net/http"
	"os"
	"path/filepath"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/flotilla/flotilla/controllers/redis-controller/internal/conn"
	"github.com/flotilla/flotilla/controllers/redis-controller/internal/protocol"
	"github.com/flotilla/flotilla/controllers/redis-controller/internal/redistest"
	"github.com/flotilla/flotilla/controllers/redis-controller/internal/restore"
	"github.com/flotilla/flotilla/controllers/redis-controller/internal/server"
	"github.com/flotilla/flotilla/controllers/redis-controller/internal/snapshot"
	"github.com/flotilla/flotilla/controllers/redis-controller/internal/transfer"
	"github.com/flotilla/flotilla/libs/apis/common"
	"github.com/flotilla/flotilla/libs/apis/redis/v1alpha1"
	"github.com/flotilla/flotilla/libs/apis/redis/v1beta1"
	"github.com/flotilla/flotilla/libs/kit/kittest"
)

// These specs give each pod a real server, and a stand-in for its agent. The ports are fixed, so each takes a loopback
// address of its own, which only Linux has. The specs themselves run what a Job's pod would.

type closedCluster struct {
	*fixture
	settings  protocol.Settings
	addresses []string
}

// startClosed creates a cluster that is to be restored, and gives it pods that no client can log in to.
func startClosed(spec string) *closedCluster {
	GinkgoHelper()
	c := &closedCluster{fixture: newFixture()}
	c.create(spec)
	c.settings = c.agentSettings()
	Expect(c.settings.Sharding.Closed).To(BeTrue())

	for number := range 3 {
		for ordinal := range c.Replicas() + 1 {
			c.startPod(number, ordinal)
		}
	}
	return c
}

func (c *closedCluster) startPod(number, ordinal int) {
	GinkgoHelper()
	host := fmt.Sprintf("127.79.%d.%d", rand.IntN(256), 1+rand.IntN(254))
	dir := GinkgoT().TempDir()
	file := filepath.Join(dir, "redis.conf")
	config := fmt.Sprintf(`bind %[1]s
cluster-announce-ip %[1]s
dir %[2]s
user default off
user flotilla on >%[3]s ~* &* +@all
user flotilla-mover on >%[4]s ~* &* +@all
masteruser flotilla
masterauth %[3]s
save ""
repl-diskless-sync-delay 0
cluster-enabled yes
cluster-allow-replica-migration no
loglevel warning
`, host, dir, c.settings.SystemPassword, c.settings.PasswordOf(protocol.MoverUser))
	Expect(os.WriteFile(file, []byte(config), 0o600)).To(Succeed())

	address := conn.Address(host, protocol.RedisPort)
	DeferCleanup(kittest.StartServer(address, redistest.Program(), file).Kill)
	c.addresses = append(c.addresses, address)
	c.serveReport(host, number)

	set := c.shard(number)
	pod := &corev1.Pod{ObjectMeta: set.Spec.Template.ObjectMeta, Spec: set.Spec.Template.Spec}
	pod.Namespace = namespace
	pod.Name = fmt.Sprint(set.Name, "-", ordinal)
	Expect(cluster.Create(ctx, pod)).To(Succeed())
	before := pod.DeepCopy()
	pod.Status = corev1.PodStatus{Phase: corev1.PodRunning, PodIP: host}
	Expect(cluster.Status().Patch(ctx, pod, client.MergeFrom(before))).To(Succeed())
}

func (c *closedCluster) serveReport(host string, shard int) {
	GinkgoHelper()
	var config net.ListenConfig
	listener, err := config.Listen(ctx, "tcp", conn.Address(host, protocol.RedisPort+protocol.AgentPortOffset))
	Expect(err).NotTo(HaveOccurred())

	agent := &http.Server{ReadHeaderTimeout: time.Minute}
	agent.Handler = http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		info, _ := server.FetchInfo(ctx, conn.ToMembers(c.settings), conn.Address(host, protocol.RedisPort))
		_ = json.NewEncoder(w).Encode(protocol.Report{
			Protocol: protocol.Version,
			RunID:    info["run_id"],
			Users:    true,
			Live:     info.IsMaster() || info["master_link_status"] == "up",
			Identity: c.settings.IdentityOf(host),
			Revision: protocol.Revision(c.settings.Encode()),
			Shard:    protocol.ShardReport{Number: shard},
		})
	})
	go func() { _ = agent.Serve(listener) }()
	DeferCleanup(agent.Close)
}

func (c *closedCluster) members() transfer.Cluster {
	return transfer.Cluster{
		Settings:  func() protocol.Settings { return c.settings },
		Addresses: func(context.Context) []string { return c.addresses },
	}
}

// nextJob waits for a Job other than the last, which can be nil.
func (c *closedCluster) nextJob(last *batchv1.Job) *batchv1.Job {
	GinkgoHelper()
	if last != nil {
		Eventually(func() any { return c.nextJob(nil).UID }, redistest.Timeout).ShouldNot(Equal(last.UID))
	}
	job := &batchv1.Job{}
	key := client.ObjectKey{Namespace: namespace, Name: "drc-restore-shop"}
	Eventually(func() error { return cluster.Get(ctx, key, job) }, redistest.Timeout).Should(Succeed())
	return job
}

// fill does a Job's work, with a local folder as the store, and returns its message.
func (c *closedCluster) fill(job *batchv1.Job, folder string) string {
	GinkgoHelper()
	filler := restore.Filler{Cluster: c.members(), Task: taskOf(job), Scratch: snapshot.Scratch(redistest.Start().Address)}
	filler.Task.Folder = folder
	filled, err := filler.Fill(ctx)
	Expect(err).NotTo(HaveOccurred())

	message, err := json.Marshal(filled)
	Expect(err).NotTo(HaveOccurred())
	return string(message)
}

func (c *closedCluster) status() v1alpha1.DistributedRedisClusterStatus {
	GinkgoHelper()
	Expect(kittest.Reload(ctx, cluster, c.DistributedRedisCluster)).To(Succeed())
	return c.Status
}

var _ = It("restores once, through failed attempts, and then backs up on schedule while no slot moves", func() {
	GinkgoT().Setenv("PATH", filepath.Dir(kittest.Tool("bin/rclone")))
	source := redistest.Start()
	source.Do("DEBUG", "POPULATE", 1000)
	source.Do("SAVE")
	c := startClosed("{restore: {url: 's3://b', file: wrong.rdb}, backup: {url: 's3://b'}, " +
		"resources: {limits: {memory: 1Gi}}}")

	By("reporting a failure, and starting again when the spec changes")
	job := c.nextJob(nil)
	scratch := job.Spec.Template.Spec.InitContainers[1].Resources
	Expect(scratch.Requests.Memory().String()).To(Equal("1Gi"))
	Expect(scratch.Limits.Memory().String()).To(Equal("3Gi"))
	c.await(common.Ready, v1beta1.ReasonRestoring)
	endJob(job, 1, "copying the keys: "+protocol.FailureTooLarge)
	c.await(common.Ready, v1beta1.ReasonDataTooLarge)
	c.edit(func() { c.Spec.Restore.File = "dump.rdb" })

	By("starting again if a master is not the one that was filled")
	job = c.nextJob(job)
	message := c.fill(job, source.Dir)
	shards, err := c.members().ObserveShards(ctx)
	Expect(err).NotTo(HaveOccurred())
	Expect(server.With(ctx, c.members().Dialer(), shards[0].Replicas[0].Address, func(replica *server.Client) error {
		return replica.Send(ctx, "CLUSTER", "FAILOVER")
	})).To(Succeed())
	Eventually(func() (transfer.Shards, error) { return c.members().ObserveShards(ctx) }, redistest.Timeout).Should(
		ContainElement(HaveField("Master.ID", shards[0].Replicas[0].ID)))
	endJob(job, 0, message)
	job = c.nextJob(job)
	Expect(c.status().Bootstrap.Phase).To(Equal(v1beta1.BootstrapLoading))
	Expect(c.Status.HadKeys).To(BeFalse(), "losing a pod would count as losing data")
	Expect(c.Status.Backup.LastStart).To(BeNil())
	Expect(c.agentSettings().Sharding.Closed).To(BeTrue())

	By("completing with the result of a Job that ended while the controller was away")
	c.controller.Stop()
	endJob(job, 0, c.fill(job, source.Dir))
	c.controller.Start()
	Eventually(c.agentSettings, redistest.Timeout).Should(HaveField("Sharding.Closed", false))
	Expect(c.status().Bootstrap).To(And(HaveField("Phase", v1beta1.BootstrapCompleted), HaveField("Backup", "dump.rdb")))
	Expect(c.Status.HadKeys).To(BeTrue())
	kittest.AwaitGone(ctx, cluster, job)
	var keys int64
	for _, member := range c.members().Observe(ctx) {
		keys += member.Info.KeyCounts()["db0"]
	}
	Expect(keys).To(BeEquivalentTo(2 * 1000))

	By("holding moves for the first backup")
	var list v1alpha1.RedisClusterBackupList
	Eventually(func() ([]v1alpha1.RedisClusterBackup, error) {
		err := cluster.List(ctx, &list, client.InNamespace(namespace))
		return list.Items, err
	}).Should(ConsistOf(HaveField("Status.Phase", v1alpha1.PhaseRunning)))
	job = kittest.Fetch[batchv1.Job](ctx, cluster, namespace, "redis-backup-"+list.Items[0].Name)
	Expect(taskOf(job)).To(And(HaveField("Manual", false), HaveField("Keep", 7)))

	c.edit(func() { c.Spec.MasterSize = 4 })
	c.startPod(3, 0)
	c.startPod(3, 1)
	Eventually(func() string { return c.await(common.Ready, v1alpha1.ReasonResharding) }, redistest.Timeout).Should(
		ContainSubstring("no slot moves during a backup"))
	next := createBackup(namespace, "next", "{redisClusterName: shop}")
	Expect(kittest.Await(ctx, cluster, next, common.Ready, v1beta1.ReasonAwaitingCluster).Message).To(
		HaveSuffix("moving slots between its shards"))
	Expect(c.status().SlotsToMove).To(BeEquivalentTo(4096))

	endJob(job, 0, fmt.Sprintf(`{"name": "stored", "time": %q}`, time.Now().Format(time.RFC3339)))
	c.await(v1beta1.BackedUp, v1beta1.ReasonUpToDate)
	Eventually(c.status, redistest.Timeout).Should(HaveField("SlotsToMove", BeNumerically("<", 4096)))
})

var _ = It("does not restore over keys, and serves them once spec.restore is removed", func() {
	c := startClosed("{clusterReplicas: 0, restore: {url: 's3://b'}}")
	c.nextJob(nil)
	shards, err := c.members().ObserveShards(ctx)
	Expect(err).NotTo(HaveOccurred())

	// This leaves what a new resource finds on the volumes of an earlier one.
	c.controller.Stop()
	Expect(server.With(ctx, c.members().Dialer(), shards[0].Master.Address, func(master *server.Client) error {
		return master.Send(ctx, "SET", "b", "kept")
	})).To(Succeed())
	job := c.nextJob(nil)
	c.status()
	c.Status.Bootstrap = nil
	Expect(cluster.Status().Update(ctx, c.DistributedRedisCluster)).To(Succeed())
	c.controller.Start()

	Expect(c.await(common.Ready, v1beta1.ReasonDataExists)).To(ContainSubstring("remove spec.restore"))
	Expect(c.Status.Bootstrap).To(BeNil())
	kittest.AwaitGone(ctx, cluster, job)
	c.edit(func() { c.Spec.Restore = nil })
	Eventually(c.agentSettings).Should(HaveField("Sharding.Closed", false))
})
