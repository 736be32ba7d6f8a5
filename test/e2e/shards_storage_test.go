package e2e

import (
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"

	"github.com/flotilla/flotilla/libs/apis/common"
	redisv1alpha1 "github.com/flotilla/flotilla/libs/apis/redis/v1alpha1"
	"github.com/flotilla/flotilla/libs/apis/redis/v1beta1"
	"github.com/flotilla/flotilla/test/internal/harness"
)

// deleteWithClaims deletes pods and their claims. Their StatefulSet makes both anew.
func deleteWithClaims(box harness.Sandbox, pods []corev1.Pod) {
	GinkgoHelper()
	for _, pod := range pods {
		var volume corev1.Volume
		Expect(pod.Spec.Volumes).To(ContainElement(HaveField("PersistentVolumeClaim", Not(BeNil())), &volume))
		harness.Delete(&corev1.PersistentVolumeClaim{ObjectMeta: box.Meta(volume.PersistentVolumeClaim.ClaimName)})
	}
	// One command, so that no pod is back before the last is told to stop.
	command := []string{"delete", "pods", "--wait=false"}
	for _, pod := range pods {
		command = append(command, pod.Name)
	}
	box.Kubectl(command...)
}

var _ = Describe(shardedRedis, harness.Slow, harness.Needs(redis), func() {
	It("stalls when a shard's volumes are lost, until a person lets it start empty", func() {
		r := harness.NewSandbox().Sharded("shop").WithVolumes().Start()
		r.Clients().Fill(shardData)
		keys := r.CountKeys()
		Eventually(func() (bool, error) {
			err := harness.Reload(r.DistributedRedisCluster)
			return r.Status.HadKeys, err
		}).Should(BeTrue())

		deleteWithClaims(r.Box, r.Shard(1))
		message := r.Await(common.Stalled, redisv1alpha1.ReasonShardDataMissing)
		Expect(message).To(And(ContainSubstring(r.ShardName(1)), ContainSubstring(v1beta1.PromoteAnnotation)))

		By("serving the other shards alone")
		// These keys are in the slots 3300 and 7365, of the first and the second shard.
		r.Do(r.Master(0), "EXISTS", "b")
		Consistently(func(g Gomega) {
			for _, pod := range r.Shard(1) {
				g.Expect(r.TryAs(&pod, "", "", "SET", "c", "too early").Err()).To(HaveOccurred())
			}
		}, "10s", "1s").Should(Succeed())

		harness.Plugin(r.Namespace, "promote", r.Name, r.ShardName(1)+"-0", "--yes")
		r.Settle()
		r.ExpectWhole()
		Expect(r.CountKeys()).To(Equal([]int{keys[0], 0, keys[2]}))
		Expect(r.Status.DataLostAt).NotTo(BeNil())
		r.Do(r.Master(1), "SET", "c", "new")
	})

	It("has its data again when the resource is deleted and created anew", func() {
		box := harness.NewSandbox()
		r := box.Sharded("shop").WithVolumes().Start()
		r.Clients().Fill(shardData)
		// The master of this shard is then not the pod that a new cluster would choose.
		harness.Replace(r.Master(0))
		r.Settle()

		r.Remove()
		Expect(box.Claims()).To(And(HaveLen(6), HaveEach(HaveField("DeletionTimestamp", BeNil()))))

		again := box.Sharded("shop").WithVolumes()
		again.Spec.Storage.DeleteClaim = true
		again.Start().ExpectWhole()
		again.Clients().ExpectData(shardData)

		By("deleting it with deleteClaim")
		again.Remove()
		Eventually(box.Claims).Should(BeEmpty())
	})

	It("is backed up to S3, and restored into another number of shards", func() {
		box, _ := sandboxWithBucket()
		r := box.Sharded("shop").WithPassword()
		r.Spec.Backup = &v1beta1.Backup{URL: harness.RedisBucketURL, StoreAccess: harness.StoreAccess()}
		r.Start().Await(v1beta1.BackedUp, v1beta1.ReasonUpToDate)
		r.Clients().Fill(shardData)

		backup := &redisv1alpha1.RedisClusterBackup{ObjectMeta: box.Meta("full")}
		backup.Spec.RedisClusterName = "shop"
		harness.CreateReady(backup)
		Expect(backup.Status.Keys).To(HaveValue(BeEquivalentTo(shardData.Keys + 1)))

		By("restoring from the store alone")
		harness.Delete(backup)
		r.Remove()
		restored := box.Sharded("restored").WithPassword().WithVolumes()
		restored.Spec.MasterSize = 4
		restored.Spec.Restore = &v1beta1.Restore{
			URL: harness.RedisBucketURL, StoreAccess: harness.StoreAccess(), ClusterName: "shop",
		}
		restored.Start().ExpectWhole()
		restored.Clients().ExpectData(shardData)
	})

	It("is restored from a RedisCluster's backup", func() {
		const keys = 3000
		box, _ := sandboxWithBucket()
		single := singleRedis(box, "single").WithBackups(harness.RedisBucketURL)
		single.Spec.Backup.Continuous = new(false)
		single.Start().Await(v1beta1.BackedUp, v1beta1.ReasonUpToDate)
		fillRedis(single, "key", keys)
		single.Do(single.Master(), "SET", "b", "expiring", "EX", 3600)
		harness.CreateReady(single.NewBackup("full"))

		r := box.Sharded("shop")
		r.Spec.Restore = &v1beta1.Restore{BackupName: "full"}
		r.Start().ExpectWhole()

		counts := r.CountKeys()
		Expect(counts[0] + counts[1] + counts[2]).To(Equal(keys + 1))
		value, err := harness.CLI(r.Master(0), "", "-c", "GET", "key17")
		Expect(err).NotTo(HaveOccurred())
		Expect(value).To(ContainSubstring(single.Do(single.Master(), "GET", "key17")))
		Expect(r.TryAs(r.Master(0), "", "", "TTL", "b").Int()).To(BeNumerically("~", 3300, 300))
	})
})
