package sentinel

import (
	"errors"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/flotilla/flotilla/controllers/redis-controller/internal/sentinel/build"
	"github.com/flotilla/flotilla/controllers/redis-controller/internal/sentinel/topology"
	"github.com/flotilla/flotilla/libs/apis/redis/v1beta1"
)

var _ = Describe("A step that fails", func() {
	var (
		failures stepFailures
		view     topology.View
		began    = time.Now()
		promote  = topology.Step{Action: topology.Promote, Pod: "a"}
		follow   = topology.Step{Action: topology.Follow, Pod: "b"}
		plan     = topology.Plan{Leader: "a", Steps: []topology.Step{promote, follow}}
	)
	fail := func(step topology.Step, at time.Time) {
		failures.record(newAttempt(view, "a", step), errors.New("no"), at)
	}
	BeforeEach(func() {
		failures = stepFailures{}
		view = topology.View{Members: []topology.Member{{Pod: topology.Pod{Name: "a"}}, {Pod: topology.Pod{Name: "b"}}}}
	})

	It("is tried less and less often, but never given up", func() {
		var tries []time.Duration
		for after := time.Duration(0); after < time.Hour; after += recheckUrgent {
			if len(failures.dueSteps(view, plan, began.Add(after))) == 2 {
				tries = append(tries, after)
				fail(follow, began.Add(after))
			}
		}
		Expect(tries[:4]).To(Equal([]time.Duration{0, recheckUrgent, 3 * recheckUrgent, 7 * recheckUrgent}))
		Expect(tries[len(tries)-1] - tries[len(tries)-2]).To(Equal(maxRetryDelay))
		Expect(tries[len(tries)-1]).To(BeNumerically(">=", time.Hour-maxRetryDelay))
	})

	It("holds back the steps that depend on it, until its server restarts", func() {
		fail(promote, began)
		Expect(failures.dueSteps(view, plan, began)).To(BeEmpty())
		view.Members[0].RunID = "another"
		Expect(failures.dueSteps(view, plan, began)).To(Equal(plan.Steps))
	})
})

var _ = It("A cluster is polled less often while it waits for the same thing", func() {
	var p polling
	began := time.Now()
	stuck := topology.NotReady{Reason: "MembersNotReady", Message: "a cannot pull"}
	Expect(p.interval(stuck, began)).To(Equal(recheckUnsettled))
	Expect(p.interval(stuck, began.Add(time.Minute))).To(Equal(recheckSettled))
	Expect(p.interval(topology.NotReady{Reason: "FailingOver"}, began.Add(time.Minute))).To(Equal(recheckUnsettled))
})

var _ = DescribeTable("The switchover annotation asks for",
	func(value, want string) {
		shop := build.Cluster{RedisCluster: &v1beta1.RedisCluster{Spec: v1beta1.RedisClusterSpec{Size: 3}}}
		shop.Name = "shop"
		Expect(switchoverTarget(shop, value)).To(Equal(want))
	},
	Entry(nil, "redis-cluster-shop-2", "redis-cluster-shop-2"),
	Entry(nil, "1798675200", topology.AnyReplica),
	Entry(nil, "2026-12-31", topology.AnyReplica),
	Entry(nil, "2026-12-31T00:40:11-05", topology.AnyReplica),
	Entry(nil, "Thu Dec 31 00:40:11 UTC 2026", topology.AnyReplica),
	Entry(nil, "now", topology.AnyReplica),
	Entry(nil, "OPS-1234", topology.AnyReplica),
	Entry(nil, "redis-cluster-shop-3", ""),
	Entry(nil, "redis-cluster-shpo-2", ""),
	Entry(nil, "redis-cluster-shop2", ""),
	Entry(nil, "reids-cluster-shop-2", ""),
	Entry(nil, "redis-sentinel-shop-1", ""),
	Entry(nil, "pod/redis-cluster-shop-2", ""),
	Entry(nil, "shop-2", ""),
)
