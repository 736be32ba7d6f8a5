package bench

import (
	"fmt"
	"io"
	"net"
	"sync/atomic"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	appsv1 "k8s.io/api/apps/v1"

	"github.com/flotilla/flotilla/libs/apis/redis/v1beta1"
	"github.com/flotilla/flotilla/libs/kit/kittest"
)

// hungHost is the loopback address of every hung server.
const hungHost = "127.76.0.1"

// startHungServers accepts connections on the ports of Redis, Sentinel and their agents, and never answers.
// It returns the number of connections so far.
func startHungServers() *atomic.Int64 {
	GinkgoHelper()
	var connections atomic.Int64
	for _, port := range []string{"6379", "6380", "26379", "26380"} {
		listener := must((&net.ListenConfig{}).Listen(ctx, "tcp", net.JoinHostPort(hungHost, port)))
		DeferCleanup(listener.Close)
		go acceptAndIgnore(listener, &connections)
	}
	return &connections
}

func acceptAndIgnore(listener net.Listener, connections *atomic.Int64) {
	for {
		conn, err := listener.Accept()
		if err != nil {
			return
		}

		connections.Add(1)
		go func() {
			_, _ = io.Copy(io.Discard, conn)
			_ = conn.Close()
		}()
	}
}

// createHungPods creates the pods of a StatefulSet, and marks them Ready at hungHost.
func createHungPods(s *server, statefulSet string) {
	GinkgoHelper()
	s.createPodsOf(kittest.Fetch[appsv1.StatefulSet](ctx, s, namespace, statefulSet), hungHost)
}

func awaitNoWrites(c *controller) {
	GinkgoHelper()
	Eventually(func() float64 {
		before := countWrites(c)
		time.Sleep(quietPeriod)
		return countWrites(c) - before
	}, 10*time.Minute).Should(BeZero())
}

var _ = It("Redis, with a tenth of its clusters hung", func() {
	const (
		clusters = 200
		// The first clusters are the ones that hang.
		hung    = 20
		healthy = clusters - hung
	)
	clusterName := func(i int) string { return fmt.Sprint("store", i) }

	s := newServer()
	concurrently(clusters, func(i int) {
		Expect(s.Create(ctx, &v1beta1.RedisCluster{ObjectMeta: objectMeta(clusterName(i))})).To(Succeed())
	})
	redis := startController("redis", s.Config)
	redis.awaitReconciles(clusters)
	awaitNoWrites(redis)
	// A cluster is checked several times a second in its first minute without a master. That would slow down only
	// the first measurement, and hide any growth in the second.
	time.Sleep(time.Minute)

	var budgets []string
	for i := range 2 * healthy {
		budgets = append(budgets, "redis-cluster-"+clusterName(hung+i%healthy))
	}
	before := s.timeRepairs(budgets)

	connections := startHungServers()
	concurrently(hung, func(i int) {
		createHungPods(s, "redis-cluster-"+clusterName(i))
		createHungPods(s, "redis-sentinel-"+clusterName(i))
	})
	awaitNoWrites(redis)

	earlierConnections := connections.Load()
	after := s.timeRepairs(budgets)
	Expect(connections.Load()).To(BeNumerically(">", earlierConnections), "the controller did not call the hung servers")

	reportFigure("Repair among 200 Redis clusters: median, 99th percentile", medianAndPercentile99(before))
	// Two runs differ by up to a fifth.
	limit := before.Median()*6/5 + time.Millisecond
	reportTarget("The same with 20 others hung", medianAndPercentile99(after), "No growth", after.Median() <= limit)
	reportMemory("Peak memory of redis-controller, loaded", redis.memory("VmHWM"), loadedMemoryTarget)
})
