package cli

import (
	"context"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"github.com/onsi/gomega/gbytes"
	rbacv1 "k8s.io/api/rbac/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/flotilla/flotilla/libs/apis/common"
	infrastructurev1 "github.com/flotilla/flotilla/libs/apis/infrastructure/v1alpha1"
	redisv1alpha1 "github.com/flotilla/flotilla/libs/apis/redis/v1alpha1"
	redisv1beta1 "github.com/flotilla/flotilla/libs/apis/redis/v1beta1"
	"github.com/flotilla/flotilla/libs/kit/kittest"
)

func createCache(name string) *infrastructurev1.Memcached {
	GinkgoHelper()
	cache := &infrastructurev1.Memcached{
		ObjectMeta: metav1.ObjectMeta{Namespace: namespace, Name: name},
		Spec:       infrastructurev1.MemcachedSpec{Megabytes: new(int32(128))},
	}
	Expect(cluster.Create(ctx, cache)).To(Succeed())
	return cache
}

var _ = Describe("status", func() {
	It("shows roles, and what is wrong once", func() {
		redis := createRedis(redisv1beta1.RedisClusterSpec{})
		reportStatus(redis, common.Stalled, "VolumeFull", noChange)

		Expect(run("status", "shop")).To(Equal(`rediscluster/shop: VolumeFull, waits for a person
! the message of VolumeFull
├─ redis-cluster-shop-0: master, Serving
├─ redis-cluster-shop-1: replica, Synced, lag unknown
└─ backups: last never
`))
	})

	It("shows the slots of each shard", func() {
		shards := &redisv1alpha1.DistributedRedisCluster{ObjectMeta: metav1.ObjectMeta{Namespace: namespace, Name: "big"}}
		Expect(cluster.Create(ctx, shards)).To(Succeed())
		reportStatus(shards, common.Ready, common.ReasonReady, func() {
			shards.Status.Nodes = []redisv1alpha1.Node{
				{PodName: "a-0", StatefulSet: "a", Role: redisv1alpha1.RoleNone},
				{PodName: "b-0", StatefulSet: "b", Role: redisv1alpha1.RoleMaster, Slots: []string{"9-20"}},
				{PodName: "a-1", StatefulSet: "a", Role: redisv1alpha1.RoleMaster, Slots: []string{"0-5", "7"}},
			}
		})

		Expect(run("status", "drc/big")).To(Equal(`distributedrediscluster/big: Ready
├─ a: slots 0-5 7
│  ├─ a-0: does not answer
│  └─ a-1: master
├─ b: slots 9-20
│  └─ b-0: master
└─ backups: last never
`))
	})

	It("does not call a resource Ready by the status of an earlier spec", func() {
		cache := createCache("carts")
		reportStatus(cache, common.Ready, common.ReasonReady, noChange)
		kittest.Edit(ctx, cluster, cache, func() { cache.Spec.Megabytes = new(int32(256)) })

		Expect(run("status", "-o", "json")).To(MatchJSON(`[{
			"name": "memcached/carts", "ready": false, "facts": ["Unknown", "Sharded"],
			"problems": ["memcached-controller has not seen the current spec yet"]
		}]`))
	})

	It("says which kinds the user may not list, and never that there are none of those", func() {
		createRedis(redisv1beta1.RedisClusterSpec{})
		name := metav1.ObjectMeta{Namespace: namespace, Name: "viewer"}
		Expect(cluster.Create(ctx, &rbacv1.Role{ObjectMeta: name, Rules: []rbacv1.PolicyRule{{
			APIGroups: []string{"*"}, Resources: []string{"memcacheds", "pods"}, Verbs: []string{"get", "list"},
		}}})).To(Succeed())
		Expect(cluster.Create(ctx, &rbacv1.RoleBinding{
			ObjectMeta: name,
			RoleRef:    rbacv1.RoleRef{Kind: "Role", Name: name.Name},
			Subjects:   []rbacv1.Subject{{Kind: "User", Name: name.Name}},
		})).To(Succeed())

		refusal := MatchRegexp("you may not list these kinds .* RedisCluster,")
		Expect(failureOf("status", "--as=viewer")).To(MatchError(refusal))
		Expect(failureOf("status", "--as=viewer", "shop")).To(MatchError(refusal))

		createCache("carts")
		Eventually(run).WithArguments("status", "--as=viewer").Should(And(refusal, ContainSubstring("memcached/carts")))
	})

	It("prints each change until it is interrupted, with --watch", func() {
		redis := createRedis(redisv1beta1.RedisClusterSpec{})
		watching, interrupt := context.WithCancel(ctx)
		DeferCleanup(interrupt)
		output, result := start(watching, "", "status", "--watch")

		Eventually(output).Should(gbytes.Say("shop: Ready"))
		reportStatus(redis, common.Reconciling, "FailingOver", noChange)
		Eventually(output).Should(gbytes.Say("shop: FailingOver"))
		interrupt()
		Eventually(result).Should(Receive(BeNil()))
	})
})

var _ = Describe("A resource on the command line", func() {
	BeforeEach(func() {
		createRedis(redisv1beta1.RedisClusterSpec{})
		createCache("shop")
	})

	DescribeTable("is found",
		func(argument string) { Expect(run("status", argument)).To(HavePrefix("rediscluster/shop:")) },
		Entry(nil, "rediscluster/shop"),
		Entry(nil, "RedisCluster/shop"),
		Entry(nil, "redisclusters.redis.kun/shop"),
	)

	DescribeTable("is refused with the cause",
		func(argument, cause string) {
			Expect(failureOf("status", argument)).To(MatchError(ContainSubstring(cause)))
		},
		Entry(nil, "shop", "give memcached/shop or rediscluster/shop"),
		Entry(nil, "shoop", `no Flotilla resource named "shoop"`),
		Entry(nil, "mcrouter/shop", "not found"),
		Entry(nil, "pod/shop", "Pod is not one of Flotilla's"),
		Entry(nil, "rediss/shop", `the kind "rediss"`),
	)

	It("is completed", func() {
		Expect(run("__complete", "restart", "red")).To(HavePrefix("rediscluster/shop\n:4\n"))
	})
})
