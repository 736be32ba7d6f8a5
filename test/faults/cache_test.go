package faults

import (
	"fmt"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/flotilla/flotilla/libs/apis/infrastructure/v1alpha1"
	"github.com/flotilla/flotilla/libs/kit/kittest"
	kitmemcached "github.com/flotilla/flotilla/libs/kit/memcached"
	"github.com/flotilla/flotilla/test/internal/harness"
)

var _ = Describe("A cache", Ordered, ContinueOnFailure, harness.Needs(memcached, mcrouter), func() {
	var (
		box     harness.Sandbox
		cache   *v1alpha1.Memcached
		routers []harness.Memcached
		// mine is a key of shard 0, and other one of shard 1.
		mine, other string
	)
	report := func(event string, times harness.Times, target time.Duration) {
		GinkgoHelper()
		harness.Row(durations, event, fmt.Sprint(len(times)), times.String(), fmt.Sprint(target.Seconds(), " s"))
		Expect(times.Worst()).To(BeNumerically("<=", target))
	}
	served := func() time.Duration {
		GinkgoHelper()
		start := time.Now()
		for _, router := range routers {
			Eventually(router.Set).WithArguments(mine).WithPolling(harness.Instant).Should(Equal("STORED"))
		}
		return time.Since(start)
	}

	BeforeAll(func() {
		box = harness.NewSandbox()
		cache = box.Cache("carts")
		harness.Create(cache)
		for _, pod := range box.PodsOf(mcrouter) {
			routers = append(routers, box.Memcached(pod.Status.PodIP+":11211"))
		}
		keys := routers[0].Fill(50)
		mine, other = box.Memcached(cache.Status.Servers[0]).Holding(keys)[0], box.Memcached(cache.Status.Servers[1]).Holding(keys)[0]
	})

	It("serves from a replaced shard", func() {
		var times harness.Times
		for range *runs {
			shard := box.Pod("memcached-carts-0")
			Expect(harness.Cluster.Delete(ctx, shard)).To(Succeed())
			harness.AwaitSuccessor(shard)
			times = append(times, served())
		}
		report("A replaced shard turns Ready, until every router uses it", times, 5*time.Second)
	})

	It("bounds what a frozen shard costs", func() {
		var failing, others, thawing harness.Times
		shard := harness.ProcessOf(box.Pod("memcached-carts-0"), "memcached")
		DeferCleanup(shard.Signal, "CONT")
		for range *runs {
			shard.Signal("STOP")
			var slowestFailure, slowestOther time.Duration
			for frozen := time.Now(); time.Since(frozen) < 5*time.Second; {
				start := time.Now()
				Expect(routers[0].Set(mine)).To(HavePrefix("SERVER_ERROR"))
				failed := time.Now()
				Expect(routers[0].Set(other)).To(Equal("STORED"))
				slowestFailure, slowestOther = max(slowestFailure, failed.Sub(start)), max(slowestOther, time.Since(failed))
			}
			shard.Signal("CONT")
			failing, others, thawing = append(failing, slowestFailure), append(others, slowestOther), append(thawing, served())
		}
		report("A shard is frozen: the slowest request for it", failing, 2*time.Second)
		report("A shard is frozen: the slowest request for another", others, 500*time.Millisecond)
		report("It is thawed, until every router uses it", thawing, 5*time.Second)
	})

	It("bounds what a frozen replica costs", func() {
		replicated := box.Cache("sessions")
		replicated.Spec.Mode = v1alpha1.ModeReplicated
		harness.Create(replicated)
		router, member, witness := box.Memcached(replicated.Status.Endpoint), box.Memcached(replicated.Status.Servers[0]), box.Memcached(replicated.Status.Servers[1])
		process := harness.ProcessOf(box.Pod("memcached-sessions-0"), "memcached")
		DeferCleanup(process.Signal, "CONT")
		var slowest, slowFor, readmitting harness.Times
		for range *runs {
			Expect(router.Set("missed")).To(Equal("STORED"))
			process.Signal("STOP")
			var worst, until time.Duration
			for frozen := time.Now(); time.Since(frozen) < 6*time.Second; {
				start := time.Now()
				Expect(router.Send("delete missed")).To(BeElementOf("DELETED", "NOT_FOUND"))
				if worst = max(worst, time.Since(start)); time.Since(start) > 500*time.Millisecond {
					until = time.Since(frozen)
				}
			}
			process.Signal("CONT")
			thawed := time.Now()
			Eventually(witness.Send).WithArguments("mg " + kitmemcached.MarkPrefix + "0").WithPolling(harness.Instant).Should(Equal("EN"))
			slowest, slowFor, readmitting = append(slowest, worst), append(slowFor, until), append(readmitting, time.Since(thawed))
			Expect(member.Send("mg missed")).To(Equal("EN"))
			harness.AwaitReady(replicated)
		}
		report("A replica is frozen: the slowest request", slowest, 2*time.Second)
		report("A replica is frozen, until requests are fast again", slowFor, 5*time.Second)
		report("It is thawed, until it is flushed and serves reads", readmitting, 10*time.Second)
	})

	It("gets a new pool to every router", func() {
		router := box.Router("front", cache.Status.Servers[1])
		harness.Create(router)
		var held, shards []harness.Memcached
		for _, pod := range box.PodsOf(mcrouter) {
			if pod.Labels["app.kubernetes.io/instance"] == router.Name {
				held = append(held, box.Memcached(pod.Status.PodIP+":11211"))
			}
		}
		Expect(held).To(HaveLen(2))
		for position := range cache.Status.Servers {
			shards = append(shards, box.Shard(cache, position))
		}

		var times harness.Times
		for run := range *runs {
			start := time.Now()
			kittest.Edit(ctx, harness.Cluster, router, func() {
				router.Spec.Pools["default"] = v1alpha1.Pool{Servers: []string{cache.Status.Servers[run%2]}}
			})
			for i, connection := range held {
				key := fmt.Sprint("run-", run, "-", i)
				Eventually(func() []string {
					Expect(connection.Set(key)).To(Equal("STORED"))
					return shards[run%2].Holding([]string{key})
				}).WithPolling(harness.Instant).Should(HaveLen(1))
			}
			times = append(times, time.Since(start))
			harness.AwaitReady(router)
		}
		report("A pool is edited, until every router uses it", times, 3*time.Second)
	})
})
