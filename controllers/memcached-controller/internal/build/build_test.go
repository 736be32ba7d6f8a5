package build_test

import (
	"fmt"
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/flotilla/flotilla/controllers/memcached-controller/internal/build"
	"github.com/flotilla/flotilla/libs/apis/common"
	"github.com/flotilla/flotilla/libs/apis/infrastructure/v1alpha1"
)

func newCache(spec v1alpha1.MemcachedSpec) build.Cache {
	return build.Cache{Memcached: &v1alpha1.Memcached{
		ObjectMeta: metav1.ObjectMeta{Namespace: "shop", Name: "carts"},
		Spec:       spec,
	}}
}

func sizedCache(shards, shardMegabytes int32) build.Cache {
	return newCache(v1alpha1.MemcachedSpec{Shards: shards, ShardMegabytes: &shardMegabytes})
}

func podTemplate(cache build.Cache) corev1.PodTemplateSpec {
	return cache.StatefulSet(build.Images{}).Spec.Template
}

func serverContainer(cache build.Cache) corev1.Container {
	return podTemplate(cache).Spec.Containers[0]
}

func poolServers(cache build.Cache) []string {
	return cache.Router().Spec.Pools["default"].Servers
}

var _ = Describe("A cache's children", func() {
	var cache build.Cache
	BeforeEach(func() {
		cache = sizedCache(2, 64)
	})

	It("have the predecessor's names and selector", func() {
		set := cache.StatefulSet(build.Images{})
		service := cache.HeadlessService()

		names := []string{set.Name, set.Spec.ServiceName, service.Name, cache.Router().Name, cache.Monitoring().Name}
		Expect(names).To(HaveEach("memcached-carts"))

		selector := map[string]string{
			"app.kubernetes.io/name":       "memcached",
			"app.kubernetes.io/instance":   "carts",
			"app.kubernetes.io/managed-by": "openstack-operator",
		}
		Expect(set.Spec.Selector.MatchLabels).To(Equal(selector))
		Expect(service.Spec.Selector).To(Equal(selector))
	})

	It("have the predecessor's Service, containers and ports", func() {
		service := cache.HeadlessService().Spec
		Expect(service.ClusterIP).To(Equal("None"))
		Expect(service.PublishNotReadyAddresses).To(BeTrue())
		Expect(service.Ports).To(HaveLen(1))
		Expect(service.Ports[0].Port).To(BeEquivalentTo(11211))
		Expect(service.Ports[0].TargetPort.StrVal).To(Equal("memcached"))

		containers := podTemplate(cache).Spec.Containers
		Expect(containers).To(HaveExactElements(HaveField("Name", "memcached"), HaveField("Name", "exporter")))
		exporter := containers[1]
		Expect(exporter.Ports).To(ConsistOf(HaveField("ContainerPort", int32(9150))))
		Expect(exporter.ReadinessProbe).To(BeNil())
	})

	It("have the predecessor's route and pool", func() {
		Expect(cache.Router().Spec.Route).To(Equal("PoolRoute|default"))
		Expect(poolServers(cache)).To(HaveExactElements(
			"memcached-carts-0.memcached-carts:11211",
			"memcached-carts-1.memcached-carts:11211",
		))
	})

	It("keep the pod template and the first positions when shards are added", func() {
		larger := sizedCache(12, 64)
		Expect(podTemplate(larger)).To(Equal(podTemplate(cache)))
		for position, server := range larger.Servers() {
			Expect(server).To(Equal(fmt.Sprintf("memcached-carts-%d.memcached-carts.shop.svc:11211", position)))
		}
	})

	It("give the router the published layout during a resize, and run the pods of both layouts", func() {
		cache.Spec.Router.Engine = v1alpha1.EngineMcrouter
		cache.Status.Layout = &v1alpha1.MemcachedLayout{Shards: 3, Mode: v1alpha1.ModeReplicated}
		cache.Status.Resize = &v1alpha1.MemcachedResize{To: cache.WantedLayout(), Pods: 4}

		router := cache.Router().Spec
		Expect(router.Route).To(Equal("ReplicatedRoute|default"))
		Expect(router.Engine).To(BeEmpty())
		Expect(poolServers(cache)).To(HaveLen(3))
		Expect(cache.Servers()).To(HaveLen(3))
		Expect(cache.StatefulSet(build.Images{}).Spec.Replicas).To(HaveValue(BeEquivalentTo(4)))
	})

	It("make the router reach shards with TLS by the names in their certificate", func() {
		cache.Spec.Shards = 1
		cache.Spec.TLS = &v1alpha1.CacheTLS{SecretName: "tls"}

		Expect(cache.Router().Spec.TLS).To(Equal(cache.Spec.TLS))
		Expect(poolServers(cache)).To(ConsistOf("memcached-carts-0.memcached-carts.shop.svc:11211:ascii:ssl"))
	})

	It("leave the exporter out on request", func() {
		cache.Spec.Exporter.Enabled = new(false)
		Expect(podTemplate(cache).Spec.Containers).To(ConsistOf(HaveField("Name", "memcached")))
	})

	It("schedule the router like the shards, unless it has settings of its own", func() {
		placement := common.PodSettings{
			NodeSelector: map[string]string{"for": "both"},
			Tolerations:  []corev1.Toleration{{Key: "both"}},
		}
		cache.Spec.PodSettings = placement
		cache.Spec.Image = "for-shards"
		Expect(cache.Router().Spec.PodSettings).To(Equal(placement))

		cache.Spec.Router.NodeSelector = map[string]string{"for": "routers"}
		Expect(cache.Router().Spec.NodeSelector).To(Equal(cache.Spec.Router.NodeSelector))
	})

	It("give commonLabels to the shards and the router, below podLabels", func() {
		cache.Spec.CommonLabels = common.Labels{"team": "carts", "tier": "tin"}
		cache.Spec.PodLabels = map[string]string{"tier": "gold"}
		Expect(podTemplate(cache).Labels).To(And(HaveKeyWithValue("team", "carts"), HaveKeyWithValue("tier", "gold")))
		Expect(cache.Router().Spec.CommonLabels).To(Equal(cache.Spec.CommonLabels))
	})

	It("point clients at the router, or at every shard if there is none", func() {
		Expect(cache.Endpoint()).To(Equal("mcrouter-memcached-carts.shop.svc:11211"))

		cache.Spec.Router.Enabled = new(false)
		Expect(strings.Split(cache.Endpoint(), ",")).To(Equal(cache.Servers()))
	})
})

var _ = Describe("A shard", func() {
	DescribeTable("gets its size and its memory",
		func(spec v1alpha1.MemcachedSpec, wantMegabytes, wantMemory string) {
			server := serverContainer(newCache(spec))
			Expect(server.Args).To(HaveExactElements("-m", wantMegabytes))

			requests := server.Resources.Requests
			Expect(requests.Memory().String()).To(Equal(wantMemory))
			Expect(server.Resources.Limits).To(Equal(corev1.ResourceList{corev1.ResourceMemory: *requests.Memory()}))
		},
		Entry("from the total",
			v1alpha1.MemcachedSpec{Shards: 2, Megabytes: new(int32(128))}, "64", "128Mi"),
		Entry("from the total, rounded down",
			v1alpha1.MemcachedSpec{Shards: 3, Megabytes: new(int32(128))}, "42", "100Mi"),
		Entry("from the undivided total in a Replicated cache",
			v1alpha1.MemcachedSpec{Shards: 3, Megabytes: new(int32(96)), Mode: v1alpha1.ModeReplicated}, "96", "168Mi"),
		Entry("from shardMegabytes",
			v1alpha1.MemcachedSpec{Shards: 3, ShardMegabytes: new(int32(1024))}, "1024", "1328Mi"),
	)

	It("has a memory limit of 1.25 to 2 times its size, from 64 MiB to 64 GiB", func() {
		for megabytes := int32(64); megabytes <= 64<<10; megabytes = megabytes*3/2 + 1 {
			server := serverContainer(sizedCache(2, megabytes))
			limit := server.Resources.Limits.Memory().Value()
			size := int64(megabytes) << 20

			Expect(limit).To(BeNumerically(">=", size*5/4), "at %d MiB", megabytes)
			Expect(limit).To(BeNumerically("<=", size*2), "at %d MiB", megabytes)
		}
	})

	DescribeTable("gets memcached's options, and memory for its connections,",
		func(spec v1alpha1.MemcachedSpec, wantArgs, wantMemory string) {
			spec.Shards = 2
			spec.ShardMegabytes = new(int32(64))

			server := serverContainer(newCache(spec))
			Expect(strings.Join(server.Args, " ")).To(HavePrefix("-m 64 " + wantArgs))
			Expect(server.Resources.Limits.Memory().String()).To(Equal(wantMemory))
		},
		Entry("for an item size",
			v1alpha1.MemcachedSpec{MaxItemSize: new(resource.MustParse("4Mi"))}, "-I 4194304", "128Mi"),
		Entry("for an item size that is rounded up",
			v1alpha1.MemcachedSpec{MaxItemSize: new(resource.MustParse("2M"))}, "-I 2097152", "128Mi"),
		Entry("for connections, threads and extra arguments",
			v1alpha1.MemcachedSpec{MaxConnections: 4224, Threads: 2, ExtraArgs: []string{"-o", "no_hashexpand"}},
			"-c 4224 -t 2 -o no_hashexpand", "228Mi"),
		Entry("for TLS",
			v1alpha1.MemcachedSpec{TLS: &v1alpha1.CacheTLS{SecretName: "tls"}}, "--enable-ssl", "160Mi"),
	)
})

var _ = DescribeTable("Validate, for a resource that was stored without the CRD's rules,",
	func(name string, megabytes int, want OmegaMatcher) {
		cache := newCache(v1alpha1.MemcachedSpec{Shards: 2, Megabytes: new(int32(megabytes))})
		cache.Name = name
		Expect(cache.Validate()).To(want)
	},
	Entry("accepts the longest name and the smallest size", strings.Repeat("a", 42), 4, Succeed()),
	Entry("refuses a smaller size", "a", 1, MatchError(ContainSubstring("spec.megabytes"))),
	Entry("refuses a negative size", "a", -64, MatchError(ContainSubstring("spec.megabytes"))),
	Entry("refuses a longer name", strings.Repeat("a", 43), 64, MatchError(ContainSubstring("metadata.name"))),
)
