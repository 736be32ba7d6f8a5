package e2e

import (
	"fmt"
	"regexp"
	"strings"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"

	"github.com/flotilla/flotilla/libs/apis/common"
	"github.com/flotilla/flotilla/libs/apis/redis/v1beta1"
	"github.com/flotilla/flotilla/test/internal/harness"
)

// writeCommands counts what would change a server. Sentinel's greetings are its own business.
func writeCommands(r *harness.Redis) (counts []string) {
	GinkgoHelper()
	for _, pod := range append(r.Pods("redis"), r.Pods("sentinel")...) {
		for _, line := range r.Info(&pod, "cmdstat_config|set", "cmdstat_config|rewrite", "cmdstat_slaveof", "cmdstat_replicaof",
			"cmdstat_acl|setuser", "cmdstat_client|kill", "cmdstat_client|pause", "cmdstat_sentinel|set", "cmdstat_sentinel|reset",
			"cmdstat_sentinel|remove", "cmdstat_sentinel|monitor", "cmdstat_sentinel|failover", "cmdstat_sentinel|debug") {
			counts = append(counts, pod.Name+" "+strings.Split(line, ",")[0])
		}
	}
	return counts
}

func expectGuardedSentinel(r *harness.Redis) {
	GinkgoHelper()
	for _, command := range [][]any{{"SENTINEL", "CONFIG", "GET", "sentinel-pass"}, {"SENTINEL", "REMOVE", "mymaster"}, {"ACL", "LIST"}} {
		Expect(r.Try(&r.Pods("sentinel")[0], "", command...).Err()).To(MatchError(ContainSubstring("NOPERM")))
	}
}

// switchovers counts the promotions that a Sentinel has seen.
func switchovers(r *harness.Redis) int {
	GinkgoHelper()
	return strings.Count(harness.Do("kubectl", "logs", "--namespace", r.Namespace, r.Pods("sentinel")[0].Name), "+switch-master")
}

var _ = Describe("A Redis cluster under planned changes", Ordered, ContinueOnFailure, harness.Needs(redis), func() {
	var r *harness.Redis
	setting := func(name string) (values []string) {
		GinkgoHelper()
		for _, pod := range r.Pods("redis") {
			values = append(values, strings.Trim(strings.TrimPrefix(r.Do(&pod, "CONFIG", "GET", name), "["+name), " ]"))
		}
		return values
	}
	BeforeAll(func() {
		r = harness.NewSandbox().Redis("shop")
		r.Passwords = []string{"first", `se"cond' \ $(x)`}
		r.Spec.Exporter.Enabled = new(true)
		r.Spec.Resources = &corev1.ResourceRequirements{Limits: corev1.ResourceList{corev1.ResourceMemory: resource.MustParse("300Mi")}}
		// Redis prints both in another form.
		r.Spec.Config = map[string]string{"repl-backlog-size": "16MB", "notify-keyspace-events": "Ex"}
		r.Start()
	})
	BeforeEach(func() { r.Settle() })

	It("says who leads, derives maxmemory, and exports what the alerts name", func() {
		Expect(r.Status.Members).To(ConsistOf(HaveField("State", "Serving"), HaveField("State", "Synced"), HaveField("State", "Synced")))
		Expect(r.Routed()).To(ConsistOf(r.Status.Master))
		Expect(setting("maxmemory")).To(HaveEach(fmt.Sprint(200 << 20)))
		r.Await(v1beta1.Protected, v1beta1.NoVolumes)
		expectGuardedSentinel(r)

		var metrics string
		for _, pod := range r.Pods("redis") {
			metrics += harness.Do("kubectl", "get", "--raw", fmt.Sprintf("/api/v1/namespaces/%s/pods/%s:9121/proxy/metrics", r.Namespace, pod.Name))
		}
		rules := harness.Do("kubectl", "get", "--namespace", r.Namespace, "prometheusrule/redis-cluster-shop", "--output", "jsonpath={..expr}")
		names := regexp.MustCompile(`redis_\w+`).FindAllString(rules, -1)
		Expect(names).NotTo(BeEmpty())
		for _, name := range names {
			Expect(metrics).To(MatchRegexp(`(?m)^%s[{ ]`, name))
		}
	})

	It("gets no API write and no write command at rest, nor after a restart of the controller", harness.Slow, func() {
		var before []string
		harness.ExpectNoWrites(r.Namespace, func() {
			before = writeCommands(r)
			time.Sleep(20 * time.Second)
			redis.Scale(0)
			redis.Scale(1)
			time.Sleep(10 * time.Second)
		})
		Expect(writeCommands(r)).To(And(Not(BeEmpty()), Equal(before)))
	})

	It("loses no write when the master pod is deleted", func() {
		r.Lossless(func() { harness.Replace(r.Master()) })
	})

	DescribeTable("restarts nothing when its StatefulSets are deleted", func(cascade string) {
		lives := harness.Lives(r.Box.PodsOf(redis))
		r.Lossless(func() { deleteStatefulSets(r, cascade) })
		Expect(harness.Lives(r.Box.PodsOf(redis))).To(Equal(lives))
	}, Entry(nil, "background"), Entry(nil, "foreground"))

	It("loses no write when every member is deleted in turn while the controller is down", func() {
		r.Lossless(func() {
			redis.Scale(0)
			defer redis.Scale(1)
			for _, pod := range append(r.Pods("sentinel")[:1], r.Pods("redis")...) {
				harness.Replace(&pod)
			}
		})
	})

	It("rolls with one switchover and no loss, wherever the master is", func() {
		for ordinal := range 3 {
			r.SwitchTo(r.Member(ordinal))
			before, lives := switchovers(r), harness.Lives(r.Pods("redis"))
			r.Lossless(r.Roll)
			Expect(switchovers(r)).To(Equal(before + 1))
			Expect(harness.Lives(r.Pods("redis"))).NotTo(ContainElement(BeElementOf(lives)))
		}
	})

	It("scales up, and down off the master, with no loss", func() {
		scale := func(size int) {
			harness.Do("kubectl", "scale", "--namespace", r.Namespace, "rediscluster/shop", fmt.Sprint("--replicas=", size))
		}
		scale(4)
		r.Settle()
		r.SwitchTo(r.Member(3))
		r.Lossless(func() { scale(3) })
		Expect(r.Status.Members).To(HaveLen(3))
	})

	It("changes settings live, reverts them, names a misspelt one while healing, and rolls for a start-only one", func() {
		lives := harness.Lives(r.Pods("redis"))
		r.Edit(func() { r.Spec.Config["hz"], r.Spec.Sentinel.CustomConfig = "12", []string{"parallel-syncs 1"} })
		r.Settle()
		Expect(setting("hz")).To(HaveEach("12"))
		Expect(r.Do(&r.Pods("sentinel")[2], "SENTINEL", "MASTER", "mymaster")).To(ContainSubstring("parallel-syncs 1"))
		r.Edit(func() { delete(r.Spec.Config, "hz") })
		r.Settle()
		Expect(setting("hz")).To(HaveEach("10"))
		Expect(harness.Lives(r.Pods("redis"))).To(Equal(lives))

		r.Edit(func() { r.Spec.Config["maxmemroy"] = "1gb" })
		Expect(r.Await(common.Stalled, "SettingRefused")).To(ContainSubstring("maxmemroy"))
		harness.Replace(r.Master())
		r.Data()

		r.Lossless(func() {
			r.Edit(func() {
				delete(r.Spec.Config, "maxmemroy")
				r.Spec.Config["databases"] = "4"
			})
		})
		Expect(setting("databases")).To(HaveEach("4"))
	})

	It("sets, changes and removes passwords under load, and still fails over", func() {
		secret := &corev1.Secret{ObjectMeta: r.Box.Meta("auth"), StringData: map[string]string{"password": r.Passwords[1]}}
		ref := &v1beta1.SecretKey{Name: secret.Name}
		opens := func(component, password string) {
			GinkgoHelper()
			for _, pod := range r.Pods(component) {
				Expect(r.Try(&pod, password, "PING").Err()).To(Succeed())
				if password != "" {
					Expect(r.Try(&pod, "", "PING").Err()).To(MatchError(ContainSubstring("NOAUTH")))
				}
			}
		}
		master, lives := r.Master(), harness.Lives(r.Box.PodsOf(redis))
		syncs := r.Info(master, "sync_")

		r.Lossless(func() { r.Edit(func() { r.Spec.Password = r.Passwords[0] }) })
		opens("redis", r.Passwords[0])
		Expect(r.Info(master, "sync_")).To(Equal(syncs))
		Expect(harness.Lives(r.Box.PodsOf(redis))).To(Equal(lives))

		By("keeping the password while its Secret is missing")
		r.Edit(func() { r.Spec.Password, r.Spec.PasswordSecretRef, r.Spec.Sentinel.PasswordSecretRef = "", ref, ref })
		Expect(r.Await(common.Stalled, "PasswordMissing")).To(ContainSubstring(`Secret "auth" does not exist`))
		opens("redis", r.Passwords[0])

		By("restarting the controller and a replica midway")
		r.Lossless(func() {
			Expect(harness.Cluster.Create(ctx, secret)).To(Succeed())
			Expect(harness.Cluster.Delete(ctx, r.Replica())).To(Succeed())
			redis.Scale(0)
			redis.Scale(1)
		})
		opens("redis", r.Passwords[1])
		opens("sentinel", r.Passwords[1])
		Expect(r.Try(master, r.Passwords[0], "PING").Err()).To(MatchError(ContainSubstring("WRONGPASS")))

		By("moving the label off a frozen master, whose pod keeps running")
		frozen := harness.ProcessOf(master, "redis").Child()
		frozen.Signal("STOP")
		DeferCleanup(frozen.Signal, "CONT")
		Eventually(r.Routed, "45s").Should(ConsistOf(Not(Equal(master.Name))))
		frozen.Signal("CONT")
		r.Settle()

		r.Lossless(func() { r.Edit(func() { r.Spec.PasswordSecretRef, r.Spec.Sentinel.PasswordSecretRef = nil, nil }) })
		opens("redis", "")
		opens("sentinel", "")
	})

	It("moves onto volumes with no loss", harness.Slow, func() {
		r.SwitchTo(r.Member(0))
		r.Lossless(func() { r.Edit(func() { r.WithVolumes() }) })
		Expect(r.Pods("redis")).To(HaveEach(HaveField("Spec.Volumes", ContainElement(HaveField("PersistentVolumeClaim", Not(BeNil()))))))
		r.Await(v1beta1.Protected, "AllPromises")
	})
})

var _ = DescribeTable("Another server keeps the promises", harness.Needs(redis),
	func(position int) {
		r := harness.NewSandbox().Redis("other")
		image := strings.Fields(harness.Env("FLOTILLA_REDIS_IMAGES"))[position]
		r.Spec.Image, r.Spec.Sentinel.Image, r.Passwords = image, image, []string{"secret"}
		r.WithVolumes().Start().Await(v1beta1.Protected, "AllPromises")
		expectGuardedSentinel(r)

		r.Lossless(func() {
			r.Edit(func() { r.Spec.Password, r.Spec.Config = "secret", map[string]string{"hz": "12"} })
			r.Settle()
			harness.Replace(r.Master())
		})

		By("failing over by Sentinel alone")
		data, master := r.Data(), r.Master()
		r.Edit(func() { r.Spec.Suspend = true })
		r.Await(common.Ready, "Suspended")
		mend := harness.ProcessOf(master, "redis").CutOff()
		Eventually(r.Do).WithArguments(&r.Pods("sentinel")[0], "SENTINEL", "GET-MASTER-ADDR-BY-NAME", "mymaster").
			ShouldNot(ContainSubstring(master.Status.PodIP + " "))
		mend()
		r.Edit(func() { r.Spec.Suspend = false })
		r.Settle()
		Expect(r.Data()).To(Equal(data))
	},
	Entry("Redis 6.2", harness.Slow, 1),
	Entry("Valkey", harness.Slow, 2),
)
