package e2e

import (
	"fmt"
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"

	"github.com/flotilla/flotilla/libs/apis/common"
	"github.com/flotilla/flotilla/libs/apis/redis/v1beta1"
	"github.com/flotilla/flotilla/libs/kit/labels"
	"github.com/flotilla/flotilla/test/internal/harness"
)

var _ = Describe("Taking over the predecessor's Redis cluster", harness.Slow, harness.Needs(redis), func() {
	var (
		r *harness.Redis
		// These are what the predecessor left.
		image      string
		sentinelIP string
	)

	createAsPredecessor := func(imagePosition int) {
		GinkgoHelper()
		image = redisImage(imagePosition)
		harness.Create(r.RedisCluster)
		predecessorRedis{r: r, image: image}.create()
		sentinelIP = harness.Fetch[corev1.Service](r.Namespace, "redis-sentinel-old").Spec.ClusterIP
	}

	// takeOver asks for the takeover under load, and waits for the condition Protected to have that reason.
	takeOver := func(protectedReason string) {
		GinkgoHelper()
		r.Resume()
		Expect(r.Await(common.Stalled, "TakeoverNotRequested")).To(ContainSubstring(v1beta1.TakeoverAnnotation))
		Expect(r.Box.PodsOf(redis)).To(BeEmpty())

		// The clients need the master Service, which comes with the takeover. A missing ConfigMap holds back the
		// rolling update until they have started.
		r.Edit(func() { r.Spec.ShutdownConfigMap = "not-there" })
		r.Annotate(v1beta1.TakeoverAnnotation, "true")
		r.Await(common.Stalled, "ShutdownScriptMissing")

		r.ExpectNoLostWrites(func() {
			r.Edit(func() { r.Spec.ShutdownConfigMap = "" })
			r.Await("Protected", protectedReason)
		})
		Expect(r.Do(r.Master(), "GET", "old")).To(Equal("data"))
	}

	expectTakenOver := func() {
		GinkgoHelper()
		r.AwaitSameData()
		Expect(r.Status.SentinelIP).To(Equal(sentinelIP))

		for _, pod := range r.Box.PodsOf(redis) {
			Expect(pod.Spec.Containers[0].Image).To(Equal(image))
			Expect(pod.Spec.SecurityContext.RunAsNonRoot).To(HaveValue(BeTrue()))
		}
		for _, pod := range r.Members() {
			Eventually(r.Info).WithArguments(&pod, "aof_enabled", "aof_last_").Should(ContainElements(
				"aof_enabled:1", "aof_last_write_status:ok", "aof_last_bgrewrite_status:ok"))
		}
		Expect(r.Box.Kubectl("get", "configmaps,pvc", "--output", "yaml")).NotTo(ContainSubstring("ownerReferences"))
	}

	BeforeEach(func() {
		r = harness.NewSandbox().Redis("old")
		// The predecessor's pods run as root.
		harness.Kubectl("label", "namespace", r.Namespace, "--overwrite", "pod-security.kubernetes.io/enforce=baseline")

		// The predecessor put these labels in its selectors.
		r.Labels = map[string]string{"team": "shop", labels.ManagedBy: "Helm"}
		r.Spec.Password = "secret"
		r.Passwords = []string{"secret"}
		r.Spec.Suspend = true
	})

	It("loses nothing without volumes", func() {
		// This is not the default image, so the spec can see that it is kept. It also has the oldest file layout.
		createAsPredecessor(redis6Image)
		takeOver("NoVolumes")
		expectTakenOver()
	})

	It("loses nothing with volumes whose files are root's", func() {
		r.WithVolumes()
		r.Spec.Config = map[string]string{"maxmemory-policy": "allkeys-lru"}
		r.Spec.Resources = memoryLimit("210Mi")
		createAsPredecessor(redis8Image)

		// This is more than two thirds of the limit, which the predecessor allowed.
		const megabytes = 150
		writeMegabytes(r, r.Box.Pod(r.MemberName(1)), "large", megabytes)
		takeOver("NoMaxMemory")

		By("giving it the default maxmemory only once the data fits")
		Expect(strings.Fields(r.Do(r.Master(), "KEYS", "large*"))).To(HaveLen(megabytes))
		r.Do(r.Master(), "EVAL", `return redis.call('DEL', unpack(redis.call('KEYS', 'large*')))`, 0)
		r.Await("Protected", "AllPromises")
		Eventually(r.Info).WithArguments(r.Master(), "maxmemory:").Should(ConsistOf(fmt.Sprint("maxmemory:", 140<<20)))

		expectTakenOver()
	})
})
