package e2e

import (
	"strconv"
	"strings"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"

	"github.com/flotilla/flotilla/libs/apis/common"
	"github.com/flotilla/flotilla/test/internal/harness"
)

func countFullSyncs(r *harness.Redis, master *corev1.Pod) int {
	GinkgoHelper()
	const prefix = "sync_full:"
	count, err := strconv.Atoi(strings.TrimPrefix(r.Info(master, prefix)[0], prefix))
	Expect(err).NotTo(HaveOccurred())
	return count
}

var _ = Describe("A Redis member's volume", harness.Slow, harness.Needs(redis), func() {
	It("is cleared when the server cannot start from it, while a master serves", func() {
		r := harness.NewSandbox().Redis("torn").WithVolumes().Start()
		fillRedis(r, "key", 100)
		data := r.AwaitSameData()
		replica := r.Replica()

		r.Shell(replica, `for f in $(find /data -name 'appendonly.aof*' -type f); do
			echo garbage | dd of=$f conv=notrunc
		done`)
		harness.Replace(replica)

		r.Settle()
		Expect(r.AwaitSameData()).To(Equal(data))
	})

	It("brings back no deleted key with persistence off", func() {
		r := harness.NewSandbox().Redis("cache").WithVolumes()
		r.Spec.DisablePersistence = true
		r.Start()
		r.Do(r.Master(), "SET", "deleted", "old")

		harness.Replace(r.Replica())
		r.Settle()
		Eventually(r.Shell).WithArguments(r.Replica(), "ls /data").ShouldNot(ContainSubstring(".rdb"))

		By("leaving snapshots by hand, as an earlier release did by itself")
		members := r.Members()
		for _, pod := range members {
			r.Do(&pod, "SAVE")
		}
		agents := agentsOf(members)
		r.Do(r.Master(), "DEL", "deleted")

		By("crashing all members")
		for _, agent := range agents {
			agent.Child().Signal("STOP")
		}
		for i, agent := range agents {
			agent.Signal("KILL")
			harness.AwaitRestart(&members[i])
		}
		r.Settle()
		Expect(r.AwaitSameData()).To(HavePrefix("0 keys"))
	})

	It("is named when it is full, costs the master few syncs, and is used again once it has room", func() {
		r := harness.NewSandbox().Redis("full")
		r.Spec.Config = map[string]string{"rdbcompression": "no"}
		r.Spec.Storage.EmptyDir = &corev1.EmptyDirVolumeSource{
			Medium:    corev1.StorageMediumMemory,
			SizeLimit: new(resource.MustParse("32Mi")),
		}
		r.Start()
		fillRedis(r, "key", 4000)
		data := r.AwaitSameData()
		master := r.Master()
		replica := r.Replica()
		syncsBefore := countFullSyncs(r, master)

		// This leaves 2 MB free, because the kubelet evicts a pod whose emptyDir passes its limit.
		r.Shell(replica, `head -c $(($(df -B1 --output=avail /data | tail -n 1) - 2000000)) /dev/zero >/data/ballast`)
		harness.ProcessOf(replica, "redis").Signal("KILL")
		message := r.Await(common.Stalled, "VolumeFull")
		Expect(message).To(And(ContainSubstring("redis-data"), ContainSubstring(replica.Name)))

		time.Sleep(40 * time.Second)
		Expect(countFullSyncs(r, master) - syncsBefore).To(BeNumerically("<", 50))

		r.Shell(replica, "rm /data/ballast")
		r.Settle()
		Expect(r.AwaitSameData()).To(Equal(data))
	})
})
