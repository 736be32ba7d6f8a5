package e2e

import (
	"slices"
	"strings"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"

	"github.com/flotilla/flotilla/libs/apis/common"
	"github.com/flotilla/flotilla/libs/apis/redis/v1beta1"
	"github.com/flotilla/flotilla/test/internal/harness"
)

// writeCommandStats are the lines of INFO for the commands that change a server. PUBLISH is not among them,
// because Sentinels send their hello messages all the time.
var writeCommandStats = []string{
	"cmdstat_config|set", "cmdstat_config|rewrite", "cmdstat_slaveof", "cmdstat_replicaof",
	"cmdstat_acl|setuser", "cmdstat_client|kill", "cmdstat_client|pause",
	"cmdstat_sentinel|set", "cmdstat_sentinel|reset", "cmdstat_sentinel|remove",
	"cmdstat_sentinel|monitor", "cmdstat_sentinel|failover", "cmdstat_sentinel|debug",
}

// countWriteCommands returns how often each server has run each of those commands.
func countWriteCommands(r *harness.Redis) []string {
	GinkgoHelper()
	var counts []string
	for _, pod := range slices.Concat(r.Members(), r.Sentinels()) {
		for _, line := range r.Info(&pod, writeCommandStats...) {
			calls, _, _ := strings.Cut(line, ",")
			counts = append(counts, pod.Name+" "+calls)
		}
	}
	return counts
}

// expectPassword checks that the servers in pods accept a password and, unless it is empty, require one.
func expectPassword(r *harness.Redis, pods []corev1.Pod, password string) {
	GinkgoHelper()
	for _, pod := range pods {
		Expect(r.Try(&pod, password, "PING").Err()).To(Succeed())
		if password != "" {
			Expect(r.Try(&pod, "", "PING").Err()).To(MatchError(ContainSubstring("NOAUTH")))
		}
	}
}

// Serial, because each spec stops or restarts the controller.
var _ = Describe(plannedChanges, Ordered, Serial, ContinueOnFailure, harness.Slow, harness.Needs(redis), func() {
	var r *harness.Redis
	BeforeAll(func() { r = startShopRedis() })
	BeforeEach(func() { r.Settle() })

	It("gets no API write and no write command at rest, nor after a restart of the controller", func() {
		var before []string
		harness.ExpectNoWrites(r.Namespace, func() {
			before = countWriteCommands(r)
			time.Sleep(20 * time.Second)
			redis.Restart()
			time.Sleep(10 * time.Second)
		})
		Expect(countWriteCommands(r)).To(And(Not(BeEmpty()), Equal(before)))
	})

	It("loses no write when every member is deleted in turn while the controller is down", func() {
		r.ExpectNoLostWrites(func() {
			redis.WhileStopped(func() {
				for _, pod := range slices.Concat(r.Sentinels()[:1], r.Members()) {
					harness.Replace(&pod)
				}
			})
		})
	})

	It("sets, changes and removes passwords under load, and still fails over", func() {
		firstPassword := r.Passwords[0]
		secondPassword := r.Passwords[1]
		master := r.Master()
		containers := harness.ContainerIDs(r.Box.PodsOf(redis))
		syncs := r.Info(master, "sync_")

		By("setting a password")
		r.ExpectNoLostWrites(func() {
			r.Edit(func() { r.Spec.Password = firstPassword })
		})
		expectPassword(r, r.Members(), firstPassword)
		Expect(r.Info(master, "sync_")).To(Equal(syncs))
		Expect(harness.ContainerIDs(r.Box.PodsOf(redis))).To(Equal(containers))

		By("keeping the password while its Secret is missing")
		r.Edit(func() {
			r.Spec.Password = ""
			r.Spec.PasswordSecretRef = &v1beta1.SecretKey{Name: "auth"}
			r.Spec.Sentinel.PasswordSecretRef = &v1beta1.SecretKey{Name: "auth"}
		})
		Expect(r.Await(common.Stalled, "PasswordMissing")).To(ContainSubstring(`Secret "auth" does not exist`))
		expectPassword(r, r.Members(), firstPassword)

		By("restarting the controller and a replica midway")
		r.ExpectNoLostWrites(func() {
			harness.Create(&corev1.Secret{
				ObjectMeta: r.Box.Meta("auth"),
				StringData: map[string]string{"password": secondPassword},
			})
			harness.Delete(r.Replica())
			redis.Restart()
		})
		expectPassword(r, r.Members(), secondPassword)
		expectPassword(r, r.Sentinels(), secondPassword)
		Expect(r.Try(master, firstPassword, "PING").Err()).To(MatchError(ContainSubstring("WRONGPASS")))

		By("moving the label off a frozen master, whose pod keeps running")
		server := harness.ProcessOf(master, "redis").Child()
		server.Signal("STOP")
		DeferCleanup(server.Signal, "CONT")
		awaitFailover(r, master)
		server.Signal("CONT")
		r.Settle()

		By("removing the passwords")
		r.ExpectNoLostWrites(func() {
			r.Edit(func() {
				r.Spec.PasswordSecretRef = nil
				r.Spec.Sentinel.PasswordSecretRef = nil
			})
		})
		expectPassword(r, r.Members(), "")
		expectPassword(r, r.Sentinels(), "")
	})
})
