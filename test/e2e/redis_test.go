package e2e

import (
	"fmt"
	"regexp"
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/flotilla/flotilla/libs/apis/common"
	"github.com/flotilla/flotilla/test/internal/harness"
)

// plannedChanges is the title of the container in this file, and of the Serial one in redis_restarts_test.go.
const plannedChanges = "A Redis cluster under planned changes"

// startShopRedis starts the cluster that the specs of planned changes use.
func startShopRedis() *harness.Redis {
	GinkgoHelper()
	r := harness.NewSandbox().Redis("shop")
	r.Passwords = []string{"first", `se"cond' \ $(x)`}
	r.Spec.OverlapSeconds = new(int32(0))
	r.Spec.Exporter.Enabled = new(true)
	r.Spec.Resources = memoryLimit("300Mi")
	// Redis reports both of these values in another form.
	r.Spec.Config = map[string]string{"repl-backlog-size": "16MB", "notify-keyspace-events": "Ex"}
	return r.Start()
}

// configValues returns the value of a setting on each member.
func configValues(r *harness.Redis, name string) []string {
	GinkgoHelper()
	var values []string
	for _, pod := range r.Members() {
		// The reply reads "[name value]".
		reply := r.Do(&pod, "CONFIG", "GET", name)
		values = append(values, strings.Trim(strings.TrimPrefix(reply, "["+name), " ]"))
	}
	return values
}

// countSwitchovers counts the changes of master that one Sentinel has seen.
func countSwitchovers(r *harness.Redis) int {
	GinkgoHelper()
	return strings.Count(r.Box.Kubectl("logs", r.Sentinels()[0].Name), "+switch-master")
}

// This is the longest container that runs in parallel, so it starts first.
var _ = Describe(plannedChanges, Ordered, ContinueOnFailure, SpecPriority(1), harness.Needs(redis), func() {
	var r *harness.Redis
	BeforeAll(func() { r = startShopRedis() })
	BeforeEach(func() { r.Settle() })

	It("says who leads, derives maxmemory, and exports what the alerts name", func() {
		Expect(r.Status.Members).To(ConsistOf(
			HaveField("State", "Serving"),
			HaveField("State", "Synced"),
			HaveField("State", "Synced"),
		))
		Expect(r.LabelledMasters()).To(ConsistOf(r.Status.Master))
		Expect(configValues(r, "maxmemory")).To(HaveEach(fmt.Sprint(200 << 20)))
		r.Await("Protected", "NoVolumes")
		expectSentinelRefusesAdminCommands(r)

		var metrics string
		for _, pod := range r.Members() {
			metrics += scrapePod(pod, 9121)
		}
		queries := r.Box.Kubectl("get", "prometheusrule/redis-cluster-shop", "--output", "jsonpath={..expr}")
		names := regexp.MustCompile(`redis_\w+`).FindAllString(queries, -1)
		Expect(names).NotTo(BeEmpty())
		for _, name := range names {
			Expect(metrics).To(MatchRegexp(`(?m)^%s[{ ]`, name))
		}
	})

	It("loses no write when the master pod is deleted", func() {
		r.ExpectNoLostWrites(func() { harness.Replace(r.Master()) })
	})

	DescribeTable("restarts nothing when its StatefulSets are deleted",
		func(cascade string) {
			containers := harness.ContainerIDs(r.Box.PodsOf(redis))
			r.ExpectNoLostWrites(func() {
				old := membersStatefulSet(r)
				r.Box.Kubectl("delete", "statefulsets", "--all", "--cascade="+cascade, "--wait=false")
				awaitNewStatefulSet(r, old)
			})
			Expect(harness.ContainerIDs(r.Box.PodsOf(redis))).To(Equal(containers))
		},
		Entry(nil, "background"),
		Entry(nil, "foreground"),
	)

	It("rolls with one switchover and no loss, wherever the master is", func() {
		for ordinal := range 3 {
			r.SwitchTo(r.MemberName(ordinal))
			switchovers := countSwitchovers(r)
			containers := harness.ContainerIDs(r.Members())

			r.ExpectNoLostWrites(r.Roll)

			Expect(countSwitchovers(r)).To(Equal(switchovers + 1))
			Expect(harness.ContainerIDs(r.Members())).NotTo(ContainElement(BeElementOf(containers)))
		}
	})

	It("scales up, and down off the master, with no loss", func() {
		r.Box.Kubectl("scale", "rediscluster/shop", "--replicas=4")
		r.Settle()
		r.SwitchTo(r.MemberName(3))

		r.ExpectNoLostWrites(func() { r.Box.Kubectl("scale", "rediscluster/shop", "--replicas=3") })
		Expect(r.Status.Members).To(HaveLen(3))
	})

	It("changes and reverts settings, names a misspelt one, and rolls for a start-only one", harness.Slow, func() {
		containers := harness.ContainerIDs(r.Members())

		By("changing settings")
		r.Edit(func() {
			r.Spec.Config["hz"] = "12"
			r.Spec.Sentinel.CustomConfig = []string{"parallel-syncs 1"}
		})
		r.Settle()
		Expect(configValues(r, "hz")).To(HaveEach("12"))
		Expect(r.Do(&r.Sentinels()[2], "SENTINEL", "MASTER", "mymaster")).To(ContainSubstring("parallel-syncs 1"))

		By("removing one")
		r.Edit(func() { delete(r.Spec.Config, "hz") })
		r.Settle()
		Expect(configValues(r, "hz")).To(HaveEach("10"))
		Expect(harness.ContainerIDs(r.Members())).To(Equal(containers))

		By("misspelling one")
		r.Edit(func() { r.Spec.Config["maxmemroy"] = "1gb" })
		Expect(r.Await(common.Stalled, "SettingRefused")).To(ContainSubstring("maxmemroy"))
		harness.Replace(r.Master())
		r.AwaitSameData()

		By("changing one that Redis reads only at start")
		r.ExpectNoLostWrites(func() {
			r.Edit(func() {
				delete(r.Spec.Config, "maxmemroy")
				r.Spec.Config["databases"] = "4"
			})
		})
		Expect(configValues(r, "databases")).To(HaveEach("4"))
	})

	It("moves onto volumes with no loss", harness.Slow, func() {
		r.SwitchTo(r.MemberName(0))
		r.ExpectNoLostWrites(func() {
			r.Edit(func() { r.WithVolumes() })
		})

		hasClaim := HaveField("Spec.Volumes", ContainElement(HaveField("PersistentVolumeClaim", Not(BeNil()))))
		Expect(r.Members()).To(HaveEach(hasClaim))
		r.Await("Protected", "AllPromises")
	})
})

var _ = DescribeTable("Another server keeps the promises", harness.Slow, harness.Needs(redis),
	func(imagePosition int) {
		r := harness.NewSandbox().Redis("other").WithVolumes()
		r.Spec.Image = redisImage(imagePosition)
		r.Spec.Sentinel.Image = r.Spec.Image
		r.Passwords = []string{"secret"}
		r.Start()
		r.Await("Protected", "AllPromises")
		expectSentinelRefusesAdminCommands(r)

		r.ExpectNoLostWrites(func() {
			r.Edit(func() {
				r.Spec.Password = "secret"
				r.Spec.Config = map[string]string{"hz": "12"}
			})
			r.Settle()
			harness.Replace(r.Master())
		})

		By("failing over by Sentinel alone")
		data := r.AwaitSameData()
		master := r.Master()
		r.Suspend()
		restore := harness.ProcessOf(master, "redis").CutOff()
		Eventually(r.Do).
			WithArguments(&r.Sentinels()[0], "SENTINEL", "GET-MASTER-ADDR-BY-NAME", "mymaster").
			ShouldNot(ContainSubstring(master.Status.PodIP + " "))

		restore()
		r.Resume()
		r.Settle()
		Expect(r.AwaitSameData()).To(Equal(data))
	},
	Entry("Redis 6.2", redis6Image),
	Entry("Valkey", valkeyImage),
)
