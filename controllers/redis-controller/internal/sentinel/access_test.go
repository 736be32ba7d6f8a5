package sentinel

import (
	"crypto/tls"
	"crypto/x509"
	"strings"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/flotilla/flotilla/controllers/redis-controller/internal/protocol"
	"github.com/flotilla/flotilla/controllers/redis-controller/internal/sentinel/build"
	"github.com/flotilla/flotilla/libs/apis/common"
	"github.com/flotilla/flotilla/libs/apis/redis/v1beta1"
	"github.com/flotilla/flotilla/libs/kit/certs"
	"github.com/flotilla/flotilla/libs/kit/kittest"
)

func fetchSecret(name string) *corev1.Secret {
	GinkgoHelper()
	return kittest.Fetch[corev1.Secret](ctx, cluster, namespace, name)
}

func createSecret(name string, data map[string][]byte) *corev1.Secret {
	GinkgoHelper()
	secret := &corev1.Secret{ObjectMeta: metav1.ObjectMeta{Namespace: namespace, Name: name}, Data: data}
	Expect(cluster.Create(ctx, secret)).To(Succeed())
	return secret
}

// pretendServed makes the status that of a cluster that has had a master.
func (f *fixture) pretendServed() {
	GinkgoHelper()
	f.await(common.Reconciling, "MembersNotReady")
	f.controller.Stop()
	f.status()
	f.Status.Master = "redis-cluster-shop-0"
	Expect(cluster.Status().Update(ctx, f.RedisCluster)).To(Succeed())
	f.controller.Start()
}

func requiredNames() []string {
	shop := &v1beta1.RedisCluster{ObjectMeta: metav1.ObjectMeta{Namespace: namespace, Name: "shop"}}
	return build.Cluster{RedisCluster: shop}.RequiredHostNames()
}

var _ = Describe("A cluster with TLS", func() {
	var f *fixture
	BeforeEach(func() { f = newFixture() })

	It("needs only tls: {}, keeps its CA's key from the pods, and is then quiet", func() {
		f.create("{tls: {dnsNames: [redis.example.com]}}")
		settings := f.agentSettings().TLS
		Expect(settings.Stage).To(Equal(protocol.TLSRequired))
		connection := fetchSecret("redis-connection-shop").Data
		Expect(string(connection["uri"])).To(Equal("rediss://redis-master-shop." + namespace + ".svc:6379"))

		roots := x509.NewCertPool()
		Expect(roots.AppendCertsFromPEM(connection["ca.crt"])).To(BeTrue())
		for _, name := range []string{string(connection["host"]), settings.HostNameOf("10.0.0.7"), "redis.example.com"} {
			_, err := leafOf(settings.Current).Verify(x509.VerifyOptions{Roots: roots, DNSName: name})
			Expect(err).NotTo(HaveOccurred(), name)
		}
		client, err := tls.X509KeyPair(connection["tls.crt"], connection["tls.key"])
		Expect(err).NotTo(HaveOccurred())
		Expect(client.Leaf.ExtKeyUsage).To(ConsistOf(x509.ExtKeyUsageClientAuth))

		authorityKey := strings.Split(string(fetchSecret("redis-ca-shop").Data["tls.key"]), "\n")[1]
		Expect(string(f.secret().Data[protocol.SettingsFile])).NotTo(ContainSubstring(authorityKey))

		f.await(common.Reconciling, "MembersNotReady")
		f.await(common.Monitored, "Applied")
		Expect(f.Status.Binding).To(HaveField("Name", "redis-connection-shop"))
		Expect(f.Status.TLS.ExpiresAt.Time).To(BeTemporally("~", time.Now().AddDate(1, 0, 0), 48*time.Hour))
		f.controller.ExpectNoWrites()
		Expect(f.agentSettings().TLS).To(Equal(settings))
	})

	It("offers a new CA when the Secret of the last one is deleted", func() {
		f.create("{tls: {}}")
		before := f.agentSettings().TLS.Current
		f.pretendServed()
		Expect(cluster.Delete(ctx, fetchSecret("redis-ca-shop"))).To(Succeed())

		Eventually(f.agentSettings).Should(HaveField("TLS.Phase", protocol.Offering))
		Expect(f.agentSettings().TLS.Current).To(Equal(before))
		Eventually(func() int {
			return strings.Count(string(fetchSecret("redis-connection-shop").Data["ca.crt"]), "BEGIN CERTIFICATE")
		}).Should(Equal(2))
	})

	It("keeps its CA through a mistake in the name of another Secret", func() {
		f.create("{tls: {}}")
		before := fetchSecret("redis-ca-shop")
		f.pretendServed()
		f.edit(func() { f.Spec.TLS.SecretName = "misspelt" })
		f.await(common.Stalled, "TLSSecretUnfit")
		Expect(fetchSecret("redis-ca-shop").UID).To(Equal(before.UID))
	})

	It("can do without it at once, if it has never started", func() {
		f.create("{tls: {}}")
		f.agentSettings()
		f.edit(func() { f.Spec.TLS = nil })
		Eventually(f.agentSettings).Should(HaveField("TLS", BeZero()))
	})

	It("starts nothing without its certificate", func() {
		f.create("{tls: {secretName: mine}}")
		Expect(f.await(common.Stalled, "TLSSecretUnfit")).To(ContainSubstring(`Secret "mine" does not exist`))
		Expect(f.Status.Endpoint).To(BeEmpty())
	})

	It("accepts a certificate as Windows saves it", func() {
		data := kittest.NewAuthority().Issue(time.Hour, requiredNames()...)
		for key, text := range data {
			data[key] = []byte("\ufeff" + strings.ReplaceAll(string(text), "\n", "\r\n"))
		}
		createSecret("mine", data)
		f.create("{tls: {secretName: mine}}")
		Expect(leafOf(f.agentSettings().TLS.Current).DNSNames).To(Equal(requiredNames()))
	})

	DescribeTable("keeps its certificate, and says what is wrong with the next",
		func(spoil func(kittest.Authority) map[string][]byte, message string) {
			authority := kittest.NewAuthority()
			secret := createSecret("mine", authority.Issue(time.Hour, requiredNames()...))
			f.create("{tls: {secretName: mine}}")
			before := f.agentSettings().TLS

			kittest.Edit(ctx, cluster, secret, func() { secret.Data = spoil(authority) })
			f.edit(func() { f.Spec.Config = map[string]string{"hz": "12"} })
			Expect(f.await(common.Stalled, "TLSSecretUnfit")).To(ContainSubstring(message))
			Expect(f.agentSettings()).To(And(HaveField("TLS", before), HaveField("Redis", HaveKey("hz"))))
		},
		Entry("a missing name", func(a kittest.Authority) map[string][]byte {
			return a.Issue(time.Hour, requiredNames()[:3]...)
		}, "not valid for *."),
		Entry("an expired one", func(a kittest.Authority) map[string][]byte {
			return a.Issue(-time.Hour, requiredNames()...)
		}, "renew it"),
		Entry("another's key", func(a kittest.Authority) map[string][]byte {
			data := a.Issue(time.Hour, requiredNames()...)
			data["tls.key"] = a.Issue(time.Hour)["tls.key"]
			return data
		}, "does not match"),
		Entry("a CA that is no root", func(a kittest.Authority) map[string][]byte {
			data := a.Issue(time.Hour, requiredNames()...)
			data["ca.crt"] = data["tls.crt"]
			return data
		}, "no root certificate"),
	)
})

var _ = Describe("A cluster's users", func() {
	var f *fixture
	BeforeEach(func() { f = newFixture() })
	users := func() []protocol.User { return f.agentSettings().Users }

	It("keep a generated password until its Secret is deleted, and lose that Secret with the user", func() {
		f.create("{users: [{name: app, rules: '~* +get'}]}")
		stored := fetchSecret("redis-password-shop.app")
		first := string(stored.Data["password"])
		Expect(users()).To(ConsistOf(HaveField("Password", first)))
		f.await(common.Reconciling, "MembersNotReady")
		f.await(common.Monitored, "Applied")
		f.controller.ExpectNoWrites()

		By("naming a Secret that does not exist")
		f.edit(func() { f.Spec.Users[0].PasswordSecretRef = &v1beta1.SecretKey{Name: "misspelt"} })
		f.await(common.Stalled, "PasswordMissing")
		Expect(fetchSecret(stored.Name).UID).To(Equal(stored.UID))
		f.edit(func() { f.Spec.Users[0].PasswordSecretRef = nil })

		Expect(cluster.Delete(ctx, stored)).To(Succeed())
		Eventually(users).Should(ConsistOf(And(
			HaveField("Password", Not(Equal(first))),
			HaveField("OldPasswords", protocol.OldPasswords{{Password: first}}))))

		stored = fetchSecret(stored.Name)
		f.edit(func() { f.Spec.Users = nil })
		kittest.AwaitGone(ctx, cluster, stored)
		Expect(users()).To(BeEmpty())
	})

	It("are made although one has a bad rule and another has no password", func() {
		f.create(`{users: [{name: bad, rules: '+config'}, {name: good, rules: '+get'},
  {name: late, rules: '+get', passwordSecretRef: {name: late}}]}`)
		Expect(f.await(common.Stalled, "RuleRefused")).To(HavePrefix(`spec.users[bad].rules: rule 1: "+config"`))
		Expect(users()).To(ConsistOf(HaveField("Name", "good")))

		f.edit(func() { f.Spec.Users = f.Spec.Users[1:] })
		Expect(f.await(common.Stalled, "PasswordMissing")).To(HavePrefix("spec.users[late].passwordSecretRef"))
		createSecret("late", map[string][]byte{"password": []byte("secret")})
		Eventually(users).Should(HaveLen(2))
	})

	It("get their password although the API server refuses a Service", func() {
		f.create("{password: first, overlapSeconds: 0, services: {master: {annotations: {'not valid': a}}}}")
		f.members()
		f.edit(func() { f.Spec.Password = "second" })
		Eventually(fetchSecret).WithArguments("redis-connection-shop").
			Should(HaveField("Data", HaveKeyWithValue("password", BeEquivalentTo("second"))))
	})

	It("start nothing while the default user's limit has a mistake", func() {
		f.create("{defaultUser: {rules: 'off'}}")
		Expect(f.await(common.Stalled, "RuleRefused")).To(HavePrefix("spec.defaultUser.rules"))
		Expect(f.Status.Endpoint).To(BeEmpty())
	})

	It("do not turn the default user on without its limit", func() {
		f.create("{defaultUser: {enabled: false}}")
		f.agentSettings()
		f.edit(func() { f.Spec.DefaultUser = v1beta1.DefaultUser{Rules: "get"} })
		f.await(common.Stalled, "RuleRefused")
		Expect(f.agentSettings().DefaultRights.Disabled).To(BeTrue())
	})

	It("get new internal passwords when the default user is limited, but not while its old password works", func() {
		f.create("{password: first}")
		f.agentSettings()
		f.edit(func() { f.Spec.Password = "second" })
		Eventually(f.agentSettings).Should(HaveField("Password", "second"))
		Expect(f.agentSettings().Rotation).To(BeZero())
		Expect(fetchSecret("redis-connection-shop").Data["password"]).To(BeEquivalentTo("first"))

		f.edit(func() { f.Spec.DefaultUser.Rules = "~* +get" })
		Eventually(f.agentSettings).Should(HaveField("Rotation.Phase", protocol.Offering))
	})
})

func leafOf(credentials protocol.Credentials) *x509.Certificate {
	return certs.ParseAll([]byte(credentials.Certificate))[0]
}
