package e2e

import (
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"

	"github.com/flotilla/flotilla/libs/apis/redis/v1beta1"
	"github.com/flotilla/flotilla/test/internal/harness"
)

var _ = Describe(shardedRedis, harness.Slow, harness.Needs(redis), func() {
	It("gains TLS and a limited user under load, for clients that verify names", func() {
		// These leave out what a cluster client needs to find its way, because every user gets that.
		const rules = "~load-* +@read +@write +wait"
		r := harness.NewSandbox().Sharded("secured").WithPassword()
		r.Spec.OverlapSeconds = shortOverlap
		r.Start()
		expectPlaintext := func(served bool) {
			GinkgoHelper()
			for _, pod := range r.Members() {
				Expect(r.Box.TryPlain(&pod, r.Password, "PING").Err() == nil).To(Equal(served), pod.Name)
			}
		}

		r.ExpectNoLostWrites(r.ClientsOf("default"), func() {
			By("serving both kinds of client")
			r.Edit(func() {
				r.Spec.TLS = &v1beta1.TLS{AllowPlaintext: true}
				r.Spec.Users = []v1beta1.User{{Name: "app", Rules: rules}}
			})
			r.Settle()
			expectPlaintext(true)
			Expect(r.ConnectionSecret("app").Data).To(HaveKeyWithValue("ssl", BeEquivalentTo("true")))
			time.Sleep(harness.SecretDelay)

			r.ExpectNoLostWrites(r.ClientsOf("app"), func() {
				By("refusing plaintext")
				r.Edit(func() { r.Spec.TLS.AllowPlaintext = false })
				r.Settle()
				expectPlaintext(false)

				By("deleting a master")
				harness.Replace(r.Master(1))
				r.Settle()

				By("adding a shard, so that clients are redirected by name")
				r.Resize(4)
			})
		})

		password := string(r.ConnectionSecret("app").Data["password"])
		for _, pod := range r.Members() {
			Expect(r.TryAs(&pod, "app", password, "GET", "other").Err()).To(MatchError(ContainSubstring("NOPERM")))
		}
	})

	It("cannot be joined by a stranger's server", func() {
		r := harness.NewSandbox().Sharded("guarded").WithPassword().Start()
		stranger := r.Box.StartPlainNode("stranger", r.ServerImage())
		friend := r.Box.StartPlainNode("friend", r.ServerImage())
		ask := func(pod *corev1.Pod, command ...any) string {
			GinkgoHelper()
			reply, err := r.Box.TryPlain(pod, "", command...).Text()
			Expect(err).NotTo(HaveOccurred())
			return reply
		}
		strangerID := ask(stranger, "CLUSTER", "MYID")

		for _, pod := range append(r.Members(), *friend) {
			ask(stranger, "CLUSTER", "MEET", pod.Status.PodIP, 6379, 16379)
		}

		By("seeing that the same works on a server with no guard")
		Eventually(ask).WithArguments(friend, "CLUSTER", "NODES").Should(ContainSubstring(strangerID))

		// The stranger's own view counts, because the controller could make the members forget it again.
		Consistently(func(g Gomega) {
			known := ask(stranger, "CLUSTER", "NODES")
			for _, node := range r.Status.Nodes {
				g.Expect(known).NotTo(ContainSubstring(node.ID))
			}
		}, "10s", "500ms").Should(Succeed())
		r.ExpectWhole()
	})
})
