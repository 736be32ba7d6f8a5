package faults

import (
	"fmt"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/flotilla/flotilla/libs/apis/infrastructure/v1alpha1"
	"github.com/flotilla/flotilla/libs/kit/labels"
	kitmemcached "github.com/flotilla/flotilla/libs/kit/memcached"
	"github.com/flotilla/flotilla/test/internal/harness"
)

// timeOf returns how long action takes.
func timeOf(action func()) time.Duration {
	start := time.Now()
	action()
	return time.Since(start)
}

// timeDeletes sends deletes for 6 s. It returns the time of the slowest, and when the last slow one ended.
func timeDeletes(router harness.Memcached, key string) (slowest, slowUntil time.Duration) {
	GinkgoHelper()
	start := time.Now()
	for time.Since(start) < 6*time.Second {
		took := timeOf(func() { Expect(router.Send("delete " + key)).To(BeElementOf("DELETED", "NOT_FOUND")) })
		slowest = max(slowest, took)
		if took > 500*time.Millisecond {
			slowUntil = time.Since(start)
		}
	}
	return slowest, slowUntil
}

var _ = Describe("A cache", Ordered, ContinueOnFailure, harness.Needs(memcached, mcrouter), func() {
	var (
		box     harness.Sandbox
		cache   *v1alpha1.Memcached
		routers []harness.Memcached
		// The faults hit the first shard.
		keyOfFirstShard  string
		keyOfSecondShard string
	)

	awaitFirstShardInUse := func() {
		GinkgoHelper()
		for _, router := range routers {
			Eventually(router.Set).WithArguments(keyOfFirstShard).WithPolling(harness.FastPolling).Should(Equal("STORED"))
		}
	}

	BeforeAll(func() {
		box = harness.NewSandbox()
		cache = box.Cache("carts")
		harness.CreateReady(cache)
		for _, pod := range box.PodsOf(mcrouter) {
			routers = append(routers, box.Memcached(pod.Status.PodIP+":11211"))
		}

		keys := routers[0].Fill(50)
		keyOfFirstShard = box.Memcached(cache.Status.Servers[0]).Hits(keys)[0]
		keyOfSecondShard = box.Memcached(cache.Status.Servers[1]).Hits(keys)[0]
	})

	It("serves from a replaced shard", func() {
		var times harness.Times
		for range *runs {
			harness.Replace(box.Pod("memcached-carts-0"))
			times = append(times, timeOf(awaitFirstShardInUse))
		}
		expectWithin(5*time.Second, "A replaced shard turns Ready, until every router uses it", times)
	})

	It("bounds what a frozen shard costs", func() {
		shard := harness.ProcessOf(box.Pod("memcached-carts-0"), "memcached")
		DeferCleanup(shard.Signal, "CONT")
		writeToFrozen := func() { Expect(routers[0].Set(keyOfFirstShard)).To(HavePrefix("SERVER_ERROR")) }
		writeToOther := func() { Expect(routers[0].Set(keyOfSecondShard)).To(Equal("STORED")) }

		var frozenTimes, otherTimes, thawTimes harness.Times
		for range *runs {
			shard.Signal("STOP")
			frozenAt := time.Now()
			var slowestFrozen, slowestOther time.Duration
			for time.Since(frozenAt) < 5*time.Second {
				slowestFrozen = max(slowestFrozen, timeOf(writeToFrozen))
				slowestOther = max(slowestOther, timeOf(writeToOther))
			}
			frozenTimes = append(frozenTimes, slowestFrozen)
			otherTimes = append(otherTimes, slowestOther)

			shard.Signal("CONT")
			thawTimes = append(thawTimes, timeOf(awaitFirstShardInUse))
		}

		expectWithin(2*time.Second, "A shard is frozen: the slowest request for it", frozenTimes)
		expectWithin(500*time.Millisecond, "A shard is frozen: the slowest request for another", otherTimes)
		expectWithin(5*time.Second, "It is thawed, until every router uses it", thawTimes)
	})

	It("bounds what a frozen replica costs", func() {
		replicated := box.Cache("sessions")
		replicated.Spec.Mode = v1alpha1.ModeReplicated
		harness.CreateReady(replicated)

		router := box.Memcached(replicated.Status.Endpoint)
		member := box.Memcached(replicated.Status.Servers[0])
		otherMember := box.Memcached(replicated.Status.Servers[1])
		process := harness.ProcessOf(box.Pod("memcached-sessions-0"), "memcached")
		DeferCleanup(process.Signal, "CONT")

		// The other members hold a marker key for as long as this one may have stale data.
		awaitMarkerGone := func() {
			Eventually(otherMember.Send).
				WithArguments("mg " + kitmemcached.MarkPrefix + "0").
				WithPolling(harness.FastPolling).
				Should(Equal("EN"))
		}

		var slowestTimes, slowPeriods, rejoinTimes harness.Times
		for range *runs {
			Expect(router.Set("missed")).To(Equal("STORED"))
			process.Signal("STOP")
			slowest, slowUntil := timeDeletes(router, "missed")
			slowestTimes = append(slowestTimes, slowest)
			slowPeriods = append(slowPeriods, slowUntil)

			process.Signal("CONT")
			rejoinTimes = append(rejoinTimes, timeOf(awaitMarkerGone))
			Expect(member.Send("mg missed")).To(Equal("EN"))
			harness.AwaitReady(replicated)
		}

		expectWithin(2*time.Second, "A replica is frozen: the slowest request", slowestTimes)
		expectWithin(5*time.Second, "A replica is frozen, until requests are fast again", slowPeriods)
		expectWithin(10*time.Second, "It is thawed, until it is flushed and serves reads", rejoinTimes)
	})

	It("gets a new pool to every router", func() {
		router := box.Router("front", cache.Status.Servers[1])
		harness.CreateReady(router)

		var connections []harness.Memcached
		ofRouter := client.MatchingLabels{labels.Controller: string(mcrouter), labels.Instance: router.Name}
		for _, pod := range harness.Pods(box.Namespace, ofRouter) {
			connections = append(connections, box.Memcached(pod.Status.PodIP+":11211"))
		}
		Expect(connections).To(HaveLen(2))
		shards := []harness.Memcached{box.Shard(cache, 0), box.Shard(cache, 1)}

		var times harness.Times
		for run := range *runs {
			position := run % 2
			// A router looks for new files once a second, and the last run ended just after it did. This spreads
			// the edits over that second.
			time.Sleep(time.Second * time.Duration(run) / time.Duration(*runs))

			start := time.Now()
			harness.Edit(router, func() {
				router.Spec.Pools["default"] = v1alpha1.Pool{Servers: []string{cache.Status.Servers[position]}}
			})

			for i, connection := range connections {
				key := fmt.Sprintf("run-%d-%d", run, i)
				Eventually(func() []string {
					Expect(connection.Set(key)).To(Equal("STORED"))
					return shards[position].Hits([]string{key})
				}).WithPolling(harness.FastPolling).Should(HaveLen(1))
			}
			times = append(times, time.Since(start))
			harness.AwaitReady(router)
		}
		expectWithin(3*time.Second, "A pool is edited, until every router uses it", times)
	})
})
