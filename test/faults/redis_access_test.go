package faults

import (
	"crypto/rand"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"

	"github.com/flotilla/flotilla/libs/apis/redis/v1beta1"
	"github.com/flotilla/flotilla/libs/kit/kittest"
	"github.com/flotilla/flotilla/test/internal/harness"
	"github.com/flotilla/flotilla/test/internal/load"
)

// newSecuredRedis returns a cluster with TLS, whose overlap is twice the time that its clients take to pick up
// a connection Secret.
func newSecuredRedis() *harness.Redis {
	GinkgoHelper()
	r := newRedis().WithTLS()
	r.Spec.OverlapSeconds = new(int32(2 * harness.SecretDelay / time.Second))
	awaitTeardown()
	return r
}

func withEveryLogin(t target) target {
	t.everyLogin = true
	return t
}

var _ = Describe("Redis access", harness.Needs(redis), func() {
	It("TLS turned on", func() {
		r := newSecuredRedis()
		r.Spec.OverlapSeconds = new(int32(0))
		r.Start()

		measure(r, event{
			name:   "TLS turned on, then plaintext turned off",
			target: withEveryLogin(reconfigured),
			prepare: func(int) {
				r.Edit(func() { r.Spec.TLS = nil })
				r.Settle()
			},
			action: func() {
				r.Edit(func() { r.Spec.TLS = &v1beta1.TLS{AllowPlaintext: true} })
				r.Settle()
				time.Sleep(harness.SecretDelay)
				r.Edit(func() { r.Spec.TLS.AllowPlaintext = false })
			},
		})
	})

	It("CA replaced", func() {
		r := newSecuredRedis()
		r.Spec.TLS.ClientCertificates = true
		r.Start()

		measure(r, event{
			name:   "The CA replaced, with client certificates",
			target: withEveryLogin(reconfigured),
			action: func() {
				r.Box.Kubectl("delete", "secret", "redis-ca-"+r.Name)
				r.AwaitOverlap()
			},
		})
	})

	It("certificate renewed", func() {
		r := newSecuredRedis()
		authority := kittest.NewAuthority()
		secret := &corev1.Secret{ObjectMeta: r.Box.Meta("tls"), Data: authority.Issue(time.Hour, r.HostNames()...)}
		harness.Create(secret)
		r.Spec.TLS.SecretName = secret.Name
		r.Start()
		master := r.Master()
		replicationState := func() []string { return r.Info(master, "role", "sync_", "run_id", "master_replid:") }
		before := replicationState()

		measure(r, event{
			name:   "A certificate renewed",
			target: withEveryLogin(unnoticed),
			action: func() {
				harness.Edit(secret, func() { secret.Data = authority.Issue(time.Hour, r.HostNames()...) })
				Eventually(r.ServedCertificate).WithArguments(master).Should(Equal(secret.Data["tls.crt"]))
			},
		})
		Expect(replicationState()).To(Equal(before), "there was a switchover, a restart or a sync")
	})

	It("password changed", func() {
		r := newSecuredRedis()
		secret := &corev1.Secret{ObjectMeta: r.Box.Meta("app"), StringData: map[string]string{"password": "first"}}
		harness.Create(secret)
		r.Spec.Users = []v1beta1.User{{
			Name:              "app",
			Rules:             "~* +@read +@write +wait",
			PasswordSecretRef: &v1beta1.SecretKey{Name: secret.Name},
		}}
		r.LoadUser = "app"
		r.Start()

		measure(r, event{
			name:   "A user's password changed, with an overlap",
			target: withEveryLogin(unnoticed),
			action: func() {
				harness.Edit(secret, func() { secret.Data["password"] = []byte(rand.Text()) })
				r.AwaitOverlap()
			},
		})
	})

	It("one member and three", func() {
		r := newRedis().WithVolumes()
		r.Spec.Size = 1
		r.LoadOptions.ServiceOnly = true
		awaitTeardown()
		r.Start()
		want := reconfigured
		want.ignoreSentinel = true

		measure(r, event{
			name:   "1 to 3 members and back, off the master",
			target: want,
			action: func() {
				r.Edit(func() { r.Spec.Size = 3 })
				r.Settle()
				r.SwitchTo(r.MemberName(1))
				r.Edit(func() {
					r.Annotations = nil
					r.Spec.Size = 1
				})
			},
		})
	})

	It("failover without DNS", func() {
		r := newSecuredRedis()
		r.LoadOptions.NoDNS = true
		r.Start()
		scaleDNS := func(replicas string) {
			harness.KubectlIn("kube-system", "scale", "deployment/coredns", "--replicas="+replicas)
		}
		replicas := harness.KubectlIn("kube-system", "get", "deployment/coredns", "--output=jsonpath={.spec.replicas}")
		DeferCleanup(scaleDNS, replicas)

		// The clients look the Services up when they start, so each run needs DNS once.
		var results []load.Result
		for range *runs {
			scaleDNS(replicas)
			harness.KubectlIn("kube-system", "rollout", "status", "deployment/coredns")
			results = append(results, r.UnderLoad(func() {
				scaleDNS("0")
				harness.KubectlIn("kube-system", "wait", "--for=delete", "pods", "--selector=k8s-app=kube-dns")
				freezeMaster(r)
				r.Settle()
			}))
		}
		frozen.check("Master frozen, with TLS and with CoreDNS down", results)
	})
})
