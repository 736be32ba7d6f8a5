package e2e

import (
	"archive/zip"
	"io/fs"
	"regexp"
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/flotilla/flotilla/libs/apis/common"
	"github.com/flotilla/flotilla/libs/apis/redis/v1beta1"
	"github.com/flotilla/flotilla/libs/kit/labels"
	"github.com/flotilla/flotilla/libs/kit/workload"
	"github.com/flotilla/flotilla/test/internal/harness"
)

// pluginIn returns a function that runs `kubectl flotilla` in a sandbox.
func pluginIn(box harness.Sandbox) func(command string, args ...string) string {
	return func(command string, args ...string) string {
		GinkgoHelper()
		return harness.Plugin(box.Namespace, command, args...)
	}
}

// The specs of promote are in redis_recovery_test.go and shards_storage_test.go, and that of a cloud in test/cloud.
var _ = Describe("kubectl flotilla", func() {
	It("shows a RedisCluster, logs in, moves the master, and reports without the password", harness.Needs(redis), func() {
		box := harness.NewSandbox()
		plugin := pluginIn(box)
		r := box.Redis("shop").WithTLS()
		r.Spec.Password = `it's "$secret"`
		r.Spec.Users = []v1beta1.User{{Name: "reader", Rules: "~* +@read"}}
		r.Start()

		Expect(plugin("cli", "shop", "--", "SET", "a key", "$HOME")).To(Equal("OK\n"))
		Expect(plugin("cli", "shop", "--redis-user", "reader", "--", "DEL", "a key")).To(ContainSubstring("NOPERM"))
		Eventually(harness.Pods).WithArguments(box.Namespace, client.MatchingLabels{labels.ManagedBy: "kubectl-flotilla"}).
			Should(BeEmpty())

		replica := r.Replica().Name
		Expect(plugin("status", "rdc/shop")).To(MatchRegexp(replica + `: replica, Synced, lag \d+ bytes`))
		plugin("switchover", "shop", replica)
		Expect(r.Do(box.Pod(replica), "GET", "a key")).To(Equal("$HOME"))
		Expect(r.LabelledMasters()).To(ConsistOf(replica))

		plugin("suspend", "shop")
		Expect(plugin("status", "shop")).To(HavePrefix("rediscluster/shop: Suspended"))
		plugin("resume", "shop")

		path := GinkgoT().TempDir() + "/report.zip"
		Expect(plugin("report", "shop", "--file", path)).To(Equal("Wrote " + path + ".\n"))
		archive, err := zip.OpenReader(path)
		Expect(err).NotTo(HaveOccurred())
		DeferCleanup(archive.Close)
		Expect(fs.ReadFile(archive, "pods/"+replica+"/redis.log")).To(ContainSubstring("Ready to accept connections"))
		var controllerLogs []byte
		for _, file := range archive.File {
			content, err := fs.ReadFile(archive, file.Name)
			Expect(err).NotTo(HaveOccurred())
			Expect(content).NotTo(ContainSubstring("$secret"), file.Name)
			if strings.HasPrefix(file.Name, "controller/") {
				controllerLogs = append(controllerLogs, content...)
			}
		}
		Expect(controllerLogs).To(ContainSubstring(box.Namespace))
	})

	It("backs a RedisCluster up, restores it, and restarts it", harness.Slow, harness.Needs(redis), func() {
		box, _ := sandboxWithBucket()
		plugin := pluginIn(box)
		r := box.Redis("shop").WithBackups(harness.RedisBucketURL).Start()
		fillRedis(r, "key", 100)
		r.AwaitArchiving()

		backup := regexp.MustCompile(`shop-manual-\w+`).FindString(plugin("backup", "shop"))
		fillRedis(r, "later", 1)
		plugin("restore", "shop", "--into", "copy", "--backup", backup)
		Expect(plugin("cli", "copy", "--", "DBSIZE")).To(Equal("100\n"))

		plugin("backup", "shop")
		plugin("restore", "shop", "--into", "newest")
		Expect(plugin("cli", "newest", "--", "DBSIZE")).To(Equal("101\n"))

		before := harness.ContainerIDs(append(r.Members(), r.Sentinels()...))
		plugin("restart", "shop")
		Expect(harness.ContainerIDs(append(r.Members(), r.Sentinels()...))).NotTo(ContainElement(BeElementOf(before)))
		Expect(r.AwaitSameData()).To(HavePrefix("101 keys"))
	})

	It("cuts an import over", harness.Slow, harness.Needs(redis), func() {
		r := singleRedis(harness.NewSandbox(), "shop").Importing(false)
		harness.Create(r.RedisCluster)
		r.Do(r.StartSource().Master, "SET", "key", "old")
		r.ConsentToTakeover()
		r.Await(common.Ready, v1beta1.ReasonAwaitingCutOver)

		plugin := pluginIn(r.Box)
		plugin("cutover", "shop", "--yes")
		Expect(plugin("cli", "shop", "--", "GET", "key")).To(Equal("old\n"))
	})

	It("shows the slots of a sharded cluster, and follows its redirections", harness.Slow, harness.Needs(redis), func() {
		box := harness.NewSandbox()
		plugin := pluginIn(box)
		box.Sharded("big").WithPassword().Start()

		Expect(plugin("status", "big")).To(And(ContainSubstring("slots 0-"), MatchRegexp(`: replica, lag \d+ bytes`)))
		for _, key := range []string{"a", "b", "c"} {
			Expect(plugin("cli", "big", "--", "SET", key, "1")).To(Equal("OK\n"))
		}
	})

	It("backs a sharded cluster up, restarts it, and restores it", harness.Slow, harness.Needs(redis), func() {
		box, _ := sandboxWithBucket()
		plugin := pluginIn(box)
		r := box.Sharded("big")
		r.Spec.Backup = &v1beta1.Backup{URL: harness.RedisBucketURL, StoreAccess: harness.StoreAccess()}
		r.Start().Clients().Fill(shardData)
		plugin("backup", "big")

		before := harness.ContainerIDs(r.Members())
		plugin("restart", "big")
		Expect(harness.ContainerIDs(r.Members())).NotTo(ContainElement(BeElementOf(before)))
		r.Clients().ExpectData(shardData)

		plugin("restore", "big", "--into", "copy")
		restored := box.Sharded("copy")
		restored.Settle()
		restored.Clients().ExpectData(shardData)
	})

	It("restarts a cloud's services, and not its database", Serial, harness.Slow, harness.Needs(openstack), func() {
		cloud := newKeystoneCloud(harness.NewSandbox())
		harness.Create(cloud.OpenStack)
		cloud.awaitReady()
		services, database := cloud.containerIDs("keystone"), cloud.containerIDs("mariadb")
		Expect(database).NotTo(BeEmpty())

		pluginIn(cloud.box)("restart", "openstack/cloud")
		Expect(cloud.containerIDs("keystone")).To(And(Not(BeEmpty()), Not(ContainElement(BeElementOf(services)))))
		Expect(cloud.containerIDs("mariadb")).To(Equal(database))
	})

	It("shows a cache with its router, and asks before it restarts that", harness.Needs(memcached, mcrouter), func() {
		box := harness.NewSandbox()
		plugin := pluginIn(box)
		harness.CreateReady(box.Cache("carts"))
		Expect(plugin("status", "carts")).To(MatchRegexp(`(?s)^memcached/carts: Ready.*mcrouter/memcached-carts: Ready`))

		path := GinkgoT().TempDir() + "/report.zip"
		plugin("report", "carts", "--file", path)
		archive, err := zip.OpenReader(path)
		Expect(err).NotTo(HaveOccurred())
		DeferCleanup(archive.Close)
		Expect(fs.Glob(archive, "pods/mcrouter-*/mcrouter.log")).To(HaveLen(2))
		Expect(fs.Glob(archive, "controller/mcrouter-controller-*")).NotTo(BeEmpty())

		routers := harness.ContainerIDs(box.PodsOf(mcrouter))
		plugin("restart", "mcrouter/memcached-carts")
		// A pod whose containers have ended is listed for a moment longer.
		restarted := harness.ContainerIDs(workload.NotTerminating(box.PodsOf(mcrouter)))
		Expect(restarted).To(And(HaveLen(len(routers)), Not(ContainElement(BeElementOf(routers)))))

		shards := func() []corev1.Pod { return box.PodsOf(memcached) }
		before := harness.ContainerIDs(shards())
		output, err := harness.Run("kubectl", "flotilla", "restart", "--namespace", box.Namespace, "carts")
		Expect(err).To(HaveOccurred())
		Expect(output).To(ContainSubstring("nothing was changed"))

		plugin("restart", "carts", "--yes")
		Expect(harness.ContainerIDs(shards())).To(And(HaveLen(len(before)), Not(ContainElement(BeElementOf(before)))))
	})
})
