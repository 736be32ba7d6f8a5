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

var _ = Describe("A Redis member's volume", harness.Needs(redis), harness.Slow, func() {
	It("is cleared when the server cannot start from it, while a master serves", func() {
		r := harness.NewSandbox().Redis("torn").WithVolumes().Start()
		fillRedis(r, "key", 100)
		data, replica := r.Data(), r.Replica()
		r.Shell(replica, `for f in $(find /data -name 'appendonly.aof*' -type f); do echo garbage | dd of=$f conv=notrunc; done`)
		harness.Replace(replica)
		r.Settle()
		Expect(r.Data()).To(Equal(data))
	})

	It("brings back no deleted key with persistence off", func() {
		r := harness.NewSandbox().Redis("cache").WithVolumes()
		r.Spec.DisablePersistence = true
		r.Start().Do(r.Master(), "SET", "deleted", "old")
		harness.Replace(r.Replica())
		r.Settle()
		Eventually(r.Shell).WithArguments(r.Replica(), "ls /data").ShouldNot(ContainSubstring(".rdb"))

		By("leaving snapshots by hand, as an earlier release did by itself")
		pods := r.Pods("redis")
		var processes []harness.Process
		for i := range pods {
			r.Do(&pods[i], "SAVE")
			processes = append(processes, harness.ProcessOf(&pods[i], "redis"))
		}
		r.Do(r.Master(), "DEL", "deleted")
		for _, process := range processes {
			process.Child().Signal("STOP")
		}
		for i, process := range processes {
			process.Signal("KILL")
			harness.AwaitRestart(&pods[i])
		}
		r.Settle()
		Expect(r.Data()).To(HavePrefix("0 keys"))
	})

	It("is named when it is full, costs the master few syncs, and is used again once it has room", func() {
		r := harness.NewSandbox().Redis("full")
		r.Spec.Config = map[string]string{"rdbcompression": "no"}
		r.Spec.Storage.EmptyDir = &corev1.EmptyDirVolumeSource{Medium: corev1.StorageMediumMemory, SizeLimit: new(resource.MustParse("32Mi"))}
		fillRedis(r.Start(), "key", 4000)
		data, master, replica := r.Data(), r.Master(), r.Replica()
		fullSyncs := func() int {
			count, err := strconv.Atoi(strings.TrimPrefix(r.Info(master, "sync_full:")[0], "sync_full:"))
			Expect(err).NotTo(HaveOccurred())
			return count
		}
		before := fullSyncs()

		// Short of full, since the kubelet evicts a pod whose emptyDir passes its limit.
		r.Shell(replica, `head -c $(($(df -B1 --output=avail /data | tail -n 1) - 2000000)) /dev/zero >/data/ballast`)
		harness.ProcessOf(replica, "redis").Signal("KILL")
		Expect(r.Await(common.Stalled, "VolumeFull")).To(And(ContainSubstring("redis-data"), ContainSubstring(replica.Name)))
		time.Sleep(40 * time.Second)
		Expect(fullSyncs() - before).To(BeNumerically("<", 50))

		r.Shell(replica, "rm /data/ballast")
		r.Settle()
		Expect(r.Data()).To(Equal(data))
	})
})
