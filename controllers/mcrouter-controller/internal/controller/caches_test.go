package controller

import (
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/flotilla/flotilla/libs/apis/common"
	"github.com/flotilla/flotilla/libs/apis/infrastructure/v1alpha1"
	"github.com/flotilla/flotilla/libs/kit/kittest"
)

var _ = It("A pool follows the Memcached that it names, from before that CRD exists", func() {
	f := newFixture()
	f.router.Spec.Pools = map[string]v1alpha1.Pool{"a": {Memcached: "carts"}}
	f.create()
	Expect(f.await(common.Stalled, "CacheNotInstalled")).To(ContainSubstring("install memcached-controller"))

	removeCRDs := cluster.InstallCRDs("../../../../deploy/memcached-controller/chart/generated/crds")
	DeferCleanup(removeCRDs)
	f.await(common.Reconciling, "CacheNotFound")

	cache := &v1alpha1.Memcached{
		ObjectMeta: metav1.ObjectMeta{Namespace: namespace, Name: "carts"},
		Spec:       v1alpha1.MemcachedSpec{Megabytes: new(int32(64))},
	}
	Expect(cluster.Create(ctx, cache)).To(Succeed())

	// publish writes the cache's status, and returns the router's view of it. Each call must change the number of
	// servers, which is what shows that the router has followed.
	publish := func(layout *v1alpha1.MemcachedLayout, servers ...string) v1alpha1.FollowedCache {
		GinkgoHelper()
		cache.Status.Layout = layout
		cache.Status.Servers = servers
		Expect(cluster.Status().Update(ctx, cache)).To(Succeed())

		Eventually(func(g Gomega) {
			g.Expect(kittest.Reload(ctx, cluster, f.router)).To(Succeed())
			g.Expect(f.router.Status.Follows).To(ConsistOf(HaveField("Shards", int32(len(servers)))))
		}).Should(Succeed())
		return f.router.Status.Follows[0]
	}

	By("reading a status that has no layout")
	followed := publish(nil, "first:1", "second:1")
	Expect(followed.Mode).To(Equal(v1alpha1.ModeSharded))
	Expect(getFiles()["routes.lua"]).To(And(ContainSubstring("second"), Not(ContainSubstring("Replicated"))))
	f.controller.ExpectNoWrites()

	By("following it into mode Replicated")
	replicated := &v1alpha1.MemcachedLayout{Shards: 3, Mode: v1alpha1.ModeReplicated}
	followed = publish(replicated, "first:1", "second:1", "third:1")
	Expect(followed.Mode).To(Equal(v1alpha1.ModeReplicated))
	Expect(getFiles()["routes.lua"]).To(And(ContainSubstring("third"), ContainSubstring("ReplicatedRoute")))

	By("dialling the Service address of a shard, but only in its own namespace")
	cache.Status.Addresses = []string{"127.0.0.8", "127.0.0.9"}
	publish(nil,
		"memcached-carts-1.memcached-carts."+namespace+".svc:11211",
		"memcached-carts-0.memcached-carts.other.svc:11211",
	)
	Expect(getFiles()["routes.lua"]).To(And(ContainSubstring(`["host"]="127.0.0.9"`), Not(ContainSubstring("127.0.0.8"))))
	publish(nil, "first:1")

	By("saying when its route could not follow into mode Replicated")
	Expect(publish(nil, "first:1", "second:1").ShardedOnly).To(BeFalse())
	f.editSpec(func(spec *v1alpha1.McrouterSpec) { spec.Route = "AllSyncRoute|Pool|a" })
	Expect(publish(nil, "first:1").ShardedOnly).To(BeTrue())

	Expect(f.router.Status.Follows[0].CanMirror).To(BeFalse())

	By("taking the cache's hashing and its mirror")
	f.editSpec(func(spec *v1alpha1.McrouterSpec) { spec.Route = "PoolRoute|a" })
	cache.Status.Mirror = &v1alpha1.PoolMirror{Servers: []string{"first:1"}, Hashing: v1alpha1.HashingJump}
	sharded := &v1alpha1.MemcachedLayout{Shards: 2, Mode: v1alpha1.ModeSharded, Hashing: v1alpha1.HashingMcrouter}
	Expect(publish(sharded, "first:1", "second:1")).To(Equal(v1alpha1.FollowedCache{
		Name: "carts", Shards: 2, Mode: v1alpha1.ModeSharded, Hashing: v1alpha1.HashingMcrouter,
		CanMirror: true, MirrorShards: 1, MirrorHashing: v1alpha1.HashingJump,
	}))
	Expect(getFiles()["routes.lua"]).To(ContainSubstring("MirrorRoute"))

	By("stalling when its engine does not have the cache's hashing")
	cache.Status.Mirror = nil
	Expect(publish(nil, "first:1").Hashing).To(Equal(v1alpha1.HashingJump))
	f.editSpec(func(spec *v1alpha1.McrouterSpec) { spec.Engine = v1alpha1.EngineMcrouter })
	Expect(f.await(common.Stalled, "EngineDiffers")).To(ContainSubstring("has hashing Jump"))
})
