package e2e

import (
	"bytes"
	"encoding/json"
	"fmt"
	"slices"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"

	"github.com/flotilla/flotilla/libs/apis/common"
	"github.com/flotilla/flotilla/libs/apis/redis/v1beta1"
	"github.com/flotilla/flotilla/libs/kit/kittest"
	"github.com/flotilla/flotilla/test/internal/harness"
)

// shortOverlap is twice the time that the clients take to pick up a connection Secret.
var shortOverlap = new(int32(2 * harness.SecretDelay / time.Second))

func servers(r *harness.Redis) []corev1.Pod {
	GinkgoHelper()
	return slices.Concat(r.Members(), r.Sentinels())
}

func eventMessages(r *harness.Redis, reason string) string {
	GinkgoHelper()
	return r.Box.Kubectl("get", "events", "--field-selector=reason="+reason, "--output=jsonpath={.items[*].message}")
}

// expectPlaintext checks whether every member and Sentinel answers a client without TLS.
func expectPlaintext(r *harness.Redis, served bool) {
	GinkgoHelper()
	for _, pod := range servers(r) {
		Expect(r.TryWith(nil, &pod, "", "", "PING").Err() == nil).To(Equal(served), pod.Name)
	}
}

var _ = Describe("A running Redis cluster", Ordered, harness.Needs(redis), func() {
	var r *harness.Redis
	BeforeAll(func() {
		r = harness.NewSandbox().Redis("secured")
		r.Spec.OverlapSeconds = shortOverlap
		r.Spec.Exporter.Enabled = new(true)
		r.Spec.Users = []v1beta1.User{{Name: "app", Rules: "~load-* +@read +@write +wait"}}
		r.LoadUser = "app"
		r.Start()
	})

	It("moves to TLS, changes a user's password and loses its master, with no loss and no failed login", func() {
		containers := harness.ContainerIDs(servers(r))
		master := r.Master()
		fullSyncs := r.Info(master, "sync_full")

		r.ExpectNoLostWrites(func() {
			By("serving both kinds of client")
			r.Edit(func() { r.Spec.TLS = &v1beta1.TLS{AllowPlaintext: true} })
			r.Settle()
			expectPlaintext(r, true)
			time.Sleep(harness.SecretDelay)

			By("refusing plaintext")
			r.Edit(func() { r.Spec.TLS.AllowPlaintext = false })
			r.Settle()
			expectPlaintext(r, false)
			Expect(harness.ContainerIDs(servers(r))).To(Equal(containers))
			Expect(r.Info(master, "sync_full")).To(Equal(fullSyncs))
			Expect(scrapePod(*master, 9121)).To(ContainSubstring("\nredis_up 1"))

			By("deleting the generated password")
			old := string(r.ConnectionSecret("app").Data["password"])
			r.Box.Kubectl("delete", "secret", "redis-password-secured.app")
			r.AwaitOverlap()
			generated := harness.Fetch[corev1.Secret](r.Namespace, "redis-password-secured.app")
			r.Box.Kubectl("wait", "rediscluster/secured",
				`--for=jsonpath={.status.passwordsInForce.redis-password-secured\.app}=`+generated.ResourceVersion)
			Expect(eventMessages(r, "PasswordChanged")).To(Equal("Every server accepts the new password of user app"))
			Expect(r.TryAs(master, "app", old, "PING").Err()).To(MatchError(ContainSubstring("WRONGPASS")))

			By("deleting the master")
			harness.Replace(master)
		})
		r.AwaitSameData()
	})

	It("undoes a setting that was changed by hand, and has an event for that alone", func() {
		master := r.Master()
		r.Do(master, "CONFIG", "SET", "appendonly", "no")
		Eventually(eventMessages).WithArguments(r, "Repaired").Should(Equal(
			"Undid a change to the setting appendonly on " + master.Name + "; make such a change in the spec"))
		Expect(configValues(r, "appendonly")).To(HaveEach("yes"))
	})

	It("refuses a bad rule by name, and keeps the user's rights on a new member", harness.Slow, func() {
		password := string(r.ConnectionSecret("app").Data["password"])
		good := r.Spec.Users[0].Rules
		r.Edit(func() { r.Spec.Users[0].Rules = "~load-* +@raed" })
		Expect(r.Await(common.Stalled, "RuleRefused")).To(And(
			ContainSubstring("spec.users[app].rules"), ContainSubstring("+@raed")))

		replica := harness.Replace(r.Replica())
		Expect(r.TryAs(replica, "app", password, "EXISTS", "load-1").Err()).To(Succeed())
		r.Edit(func() { r.Spec.Users[0].Rules = good })
		r.Settle()
	})

	It("turns TLS off, and the default user too, and removes a user", harness.Slow, func() {
		r.Edit(func() { r.Spec.TLS = &v1beta1.TLS{} })
		r.Settle()
		r.ExpectNoLostWrites(func() {
			r.Edit(func() {
				r.Spec.TLS = nil
				r.Spec.DefaultUser.Enabled = new(false)
			})
			r.AwaitOverlap()
		})
		Expect(r.Status.TLS).To(BeNil())
		Expect(r.Try(r.Master(), "", "PING").Err()).To(MatchError(ContainSubstring("NOAUTH")))

		secret := r.ConnectionSecret("app")
		r.Edit(func() { r.Spec.Users = nil })
		r.Settle()
		harness.AwaitGone(secret)
		for _, pod := range r.Members() {
			err := r.TryAs(&pod, "app", string(secret.Data["password"]), "PING").Err()
			Expect(err).To(MatchError(ContainSubstring("WRONGPASS")))
		}
	})
})

var _ = Describe("A Redis cluster with the user's certificate", Ordered, harness.Slow, harness.Needs(redis), func() {
	var (
		r         *harness.Redis
		authority kittest.Authority
		secret    *corev1.Secret
	)
	awaitServed := func(certificate []byte) {
		GinkgoHelper()
		for _, pod := range servers(r) {
			Eventually(r.ServedCertificate).WithArguments(&pod).Should(Equal(certificate))
		}
		r.Settle()
	}

	BeforeAll(func() {
		r = harness.NewSandbox().Redis("certified").WithTLS()
		authority = kittest.NewAuthority()
		secret = &corev1.Secret{ObjectMeta: r.Box.Meta("tls"), Data: authority.Issue(time.Hour, r.HostNames()...)}
		harness.Create(secret)
		r.Spec.TLS.SecretName = secret.Name
		r.Spec.OverlapSeconds = shortOverlap
		r.Start()
	})

	It("keeps it while the next is unfit, and takes a renewed one with no switchover", func() {
		running := secret.Data["tls.crt"]
		master := r.Master()
		containers := harness.ContainerIDs(servers(r))

		r.ExpectNoLostWrites(func() {
			harness.Edit(secret, func() { secret.Data = authority.Issue(time.Hour, r.HostNames()[1:]...) })
			Expect(r.Await(common.Stalled, "TLSSecretUnfit")).To(ContainSubstring(r.HostNames()[0]))
			Expect(r.ServedCertificate(master)).To(Equal(running))

			harness.Edit(secret, func() { secret.Data = authority.Issue(2*time.Hour, r.HostNames()...) })
			awaitServed(secret.Data["tls.crt"])
		})
		Expect(r.Master().Name).To(Equal(master.Name))
		Expect(harness.ContainerIDs(servers(r))).To(Equal(containers))
	})

	It("moves to the controller's own CA, and then asks for client certificates", func() {
		r.ExpectNoLostWrites(func() {
			r.Edit(func() { r.Spec.TLS.SecretName = "" })
			r.AwaitOverlap()
			r.Edit(func() { r.Spec.TLS.ClientCertificates = true })
		})

		anonymous := r.TLSConfig()
		anonymous.Certificates = nil
		for _, pod := range servers(r) {
			Expect(r.Try(&pod, "", "PING").Err()).To(Succeed())
			Expect(r.TryWith(anonymous, &pod, "", "", "PING").Err()).To(HaveOccurred())
		}
	})
})

var _ = Describe("A Redis cluster with TLS", harness.Slow, harness.Needs(redis), func() {
	It("serves go-redis, redis-py and ioredis from the connection Secret alone, through a switchover", func() {
		r := harness.NewSandbox().Redis("bound").WithTLS()
		r.Spec.TLS.ClientCertificates = true
		r.Spec.Users = []v1beta1.User{{Name: "app", Rules: "~* +@read +@write +info"}}
		r.Start()

		clients := harness.Image("redis-clients:dev")
		goClient := harness.Env("FLOTILLA_TEST_CLIENT_IMAGE")
		applications := map[string]func() int{
			"go-redis": r.StartApplication("go-redis", goClient, "app", "/test-client", "redis", "bound"),
			"redis-py": r.StartApplication("redis-py", clients, "app", "python3", "/opt/clients/write.py"),
			"ioredis":  r.StartApplication("ioredis", clients, "app", "node", "/opt/clients/write.js"),
		}

		r.SwitchTo(r.Replica().Name)
		// By then the former master no longer forwards, so the clients have to have found the new one.
		time.Sleep(5 * time.Second)
		master := r.Master()
		for library, stop := range applications {
			afterSwitchover := r.Do(master, "SCARD", library+"-sentinel")
			Eventually(r.Do).WithArguments(master, "SCARD", library+"-sentinel").ShouldNot(Equal(afterSwitchover))

			written := fmt.Sprint(stop())
			Expect(r.Do(master, "SCARD", library+"-uri")).To(Equal(written), library)
			Expect(r.Do(master, "SCARD", library+"-sentinel")).To(Equal(written), library)
		}
	})

	// Serial, because the capture has the traffic of every pod on the node.
	It("shows no key and no password on the wire, in a full sync and a failover", Serial, func() {
		const key = "card-4111-1111"
		r := harness.NewSandbox().Redis("captured")
		r.Spec.Password = "client-password"
		r.Spec.Config = map[string]string{"rdbcompression": "no"}
		r.Start()

		exposed := func(action func(master *corev1.Pod)) []string {
			master := r.Master()
			stop := harness.CaptureTraffic(master.Spec.NodeName)
			r.Do(master, "SET", key, "value")
			harness.Replace(r.Replica())
			r.Settle()
			action(master)
			captured := stop()
			Expect(len(captured)).To(BeNumerically(">", 10_000))

			var settings struct{ SystemPassword string }
			stored := harness.Fetch[corev1.Secret](r.Namespace, "redis-settings-captured")
			Expect(json.Unmarshal(stored.Data["settings.json"], &settings)).To(Succeed())
			masterAuth, err := r.Try(master, r.Spec.Password, "CONFIG", "GET", "masterauth").StringSlice()
			Expect(err).NotTo(HaveOccurred())

			secrets := []string{key, r.Spec.Password, settings.SystemPassword, masterAuth[1]}
			return slices.DeleteFunc(secrets, func(text string) bool { return !bytes.Contains(captured, []byte(text)) })
		}

		By("finding them without TLS")
		Expect(exposed(func(*corev1.Pod) {})).To(HaveLen(4))

		By("not finding them with TLS")
		r.Edit(func() { r.WithTLS() })
		r.Settle()
		Expect(exposed(func(master *corev1.Pod) {
			server := harness.ProcessOf(master, "redis").Child()
			server.Signal("STOP")
			awaitFailover(r, master)
			server.Signal("CONT")
			r.Settle()
			r.AwaitSameData()
		})).To(BeEmpty())
	})
})
