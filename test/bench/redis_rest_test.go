package bench

import (
	"flag"
	"fmt"
	"syscall"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/flotilla/flotilla/libs/apis/redis/v1beta1"
	"github.com/flotilla/flotilla/libs/kit/kittest"
	"github.com/flotilla/flotilla/test/internal/harness"
)

// The servers and agents of 200 clusters need more than 2 cores.
var redisCount = flag.Int("clusters", 100, "how many Ready Redis clusters to measure at")

// startRedis creates a cluster and runs its pods.
func (k *kubelet) startRedis(name string, size int32) *v1beta1.RedisCluster {
	GinkgoHelper()
	cluster := &v1beta1.RedisCluster{ObjectMeta: objectMeta(name)}
	cluster.Spec.Size = size
	Expect(k.Create(ctx, cluster)).To(Succeed())
	// The children are written before the status.
	Eventually(func(g Gomega) {
		g.Expect(kittest.Reload(ctx, k, cluster)).To(Succeed())
		g.Expect(cluster.Status.ObservedGeneration).NotTo(BeZero())
	}, time.Minute, 20*time.Millisecond).Should(Succeed())

	k.run(kittest.Fetch[appsv1.StatefulSet](ctx, k, namespace, "redis-cluster-"+name))
	k.run(kittest.Fetch[appsv1.StatefulSet](ctx, k, namespace, "redis-sentinel-"+name))
	return cluster
}

// masterOf returns the pod that a cluster's master Service selects, or "" unless that is exactly one.
func (k *kubelet) masterOf(cluster *v1beta1.RedisCluster) string {
	var pods corev1.PodList
	selector := client.MatchingLabels{"app.kubernetes.io/instance": cluster.Name, v1beta1.RoleLabel: "master"}
	Expect(k.List(ctx, &pods, selector)).To(Succeed())
	if len(pods.Items) != 1 {
		return ""
	}
	return pods.Items[0].Name
}

// timeFailovers freezes the master several times, and returns how long the master Service took to select another pod.
func (k *kubelet) timeFailovers(cluster *v1beta1.RedisCluster) harness.Times {
	GinkgoHelper()
	var times harness.Times
	for range 5 {
		// Sentinel starts no failover soon after another.
		time.Sleep(15 * time.Second)
		k.awaitReady(cluster)
		master := k.masterOf(cluster)
		Expect(master).NotTo(BeEmpty())

		began := time.Now()
		k.signal(master, syscall.SIGSTOP)
		Eventually(k.masterOf, 2*time.Minute, 100*time.Millisecond).WithArguments(cluster).
			ShouldNot(BeElementOf("", master))
		times = append(times, time.Since(began))
		k.signal(master, syscall.SIGCONT)
	}
	return times
}

var _ = It("Ready Redis clusters at rest, and a failover among them", func() {
	k := newServer().startKubelet()
	redis := startController("redis", k.Config)
	first := k.startRedis("first", 3)
	alone := k.timeFailovers(first)

	// To spare CPU, only every twentieth cluster has replicas and Sentinels.
	clusters := []*v1beta1.RedisCluster{first}
	for i := 1; i < *redisCount; i++ {
		size := int32(1)
		if i%20 == 0 {
			size = 3
		}
		clusters = append(clusters, k.startRedis(fmt.Sprint("store", i), size))
	}
	for _, cluster := range clusters {
		k.awaitReady(cluster)
	}
	measureRest(redis)

	among := k.timeFailovers(first)
	describe := func(times harness.Times) string {
		return fmt.Sprintf("%.1f s, %.1f s", times.Median().Seconds(), times.Worst().Seconds())
	}
	reportFigure("Failover of a frozen master, alone: median, worst", describe(alone))
	// Sentinel's own timers vary by up to a second.
	reportTarget("The same among the others", describe(among), "No growth", among.Median() <= alone.Median()+time.Second)
})
