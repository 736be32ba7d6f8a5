package e2e

import (
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"

	"github.com/flotilla/flotilla/libs/apis/common"
	"github.com/flotilla/flotilla/libs/apis/redis/v1beta1"
	"github.com/flotilla/flotilla/libs/kit/labels"
	"github.com/flotilla/flotilla/test/internal/harness"
)

var _ = DescribeTable(shardedRedis+" takes over from the predecessor", harness.Slow, harness.Needs(redis),
	func(imagePosition int, withVolumes bool) {
		r := harness.NewSandbox().Sharded("old").WithPassword()
		// The predecessor's pods run as root.
		harness.Kubectl("label", "namespace", r.Namespace, "--overwrite", "pod-security.kubernetes.io/enforce=baseline")
		// The predecessor put these labels in its selectors.
		r.Labels = map[string]string{"team": "shop", labels.ManagedBy: "Helm"}
		r.Spec.Suspend = true
		if withVolumes {
			r.WithVolumes().Spec.Storage.Class = "standard"
		}

		image := redisImage(imagePosition)
		harness.Create(r.DistributedRedisCluster)
		predecessorShards{r: r, image: image}.create()
		address := harness.Fetch[corev1.Service](r.Namespace, r.Name).Spec.ClusterIP
		containers := harness.ContainerIDs(r.Members())
		r.Clients().Fill(shardData)

		By("changing nothing until it is asked to")
		r.Edit(func() { r.Spec.Suspend = false })
		Expect(r.Await(common.Stalled, v1beta1.ReasonTakeoverNotRequested)).To(ContainSubstring(v1beta1.TakeoverAnnotation))
		Expect(harness.ContainerIDs(r.Members())).To(Equal(containers))

		r.ExpectNoLostWrites(r.Clients(), func() {
			r.Annotate(v1beta1.TakeoverAnnotation, "true")
			r.SettleWithin(harness.ReshardingTimeout)
		})

		r.ExpectWhole()
		r.Clients().ExpectData(shardData)
		Expect(harness.Fetch[corev1.Service](r.Namespace, r.Name).Spec.ClusterIP).To(Equal(address))
		for _, pod := range r.Members() {
			Expect(pod.Spec.Containers[0].Image).To(Equal(image))
			Expect(pod.Spec.SecurityContext.RunAsNonRoot).To(HaveValue(BeTrue()))
			Expect(r.TryAsController(&pod, "CONFIG", "GET", "tls-cluster").StringSlice()).To(ContainElement("yes"))
		}
	},
	// This is not the default image, so the spec can see that it is kept.
	Entry("without volumes", redis6Image, false),
	Entry("with volumes whose files are root's", redis8Image, true),
)
