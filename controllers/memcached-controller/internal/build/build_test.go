package build_test

import (
	"strconv"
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

type spec = v1alpha1.MemcachedSpec

func cache(s spec) build.Cache {
	return build.Cache{Memcached: &v1alpha1.Memcached{ObjectMeta: metav1.ObjectMeta{Namespace: "shop", Name: "carts"}, Spec: s}}
}

func sized(shards, each int32) build.Cache { return cache(spec{Shards: shards, ShardMegabytes: &each}) }

func pod(c build.Cache) corev1.PodTemplateSpec { return c.StatefulSet(build.Images{}).Spec.Template }

var _ = Describe("A cache's children", func() {
	It("have the predecessor's names, selector and ports", func() {
		c := sized(2, 64)
		selector := map[string]string{
			"app.kubernetes.io/name": "memcached", "app.kubernetes.io/instance": "carts", "app.kubernetes.io/managed-by": "openstack-operator",
		}
		set, service, router := c.StatefulSet(build.Images{}), c.Service(), c.Router()
		Expect([]string{set.Name, set.Spec.ServiceName, service.Name, router.Name, c.Monitoring().Name}).To(HaveEach("memcached-carts"))
		Expect([]map[string]string{set.Spec.Selector.MatchLabels, service.Spec.Selector}).To(HaveEach(selector))
		Expect(service.Spec).To(And(HaveField("ClusterIP", "None"), HaveField("PublishNotReadyAddresses", true)))
		Expect(service.Spec.Ports).To(ConsistOf(And(HaveField("Port", int32(11211)), HaveField("TargetPort.StrVal", "memcached"))))
		Expect(set.Spec.Template.Spec.Containers).To(HaveExactElements(
			HaveField("Name", "memcached"),
			And(HaveField("Name", "exporter"), HaveField("Ports", ConsistOf(HaveField("ContainerPort", int32(9150)))), HaveField("ReadinessProbe", BeNil()))))
		Expect(router.Spec.Route).To(Equal("PoolRoute|default"))
		Expect(router.Spec.Pools["default"].Servers).To(HaveExactElements(
			"memcached-carts-0.memcached-carts:11211", "memcached-carts-1.memcached-carts:11211"))
	})

	DescribeTable("size each shard",
		func(s spec, megabytes, memory string) {
			shard := pod(cache(s)).Spec.Containers[0]
			Expect(shard.Args).To(HaveExactElements("-m", megabytes))
			Expect(shard.Resources.Requests.Memory().String()).To(Equal(memory))
			Expect(shard.Resources.Limits).To(Equal(corev1.ResourceList{corev1.ResourceMemory: *shard.Resources.Requests.Memory()}))
		},
		Entry("from the total", spec{Shards: 2, Megabytes: new(int32(128))}, "64", "128Mi"),
		Entry("rounding down", spec{Shards: 3, Megabytes: new(int32(128))}, "42", "100Mi"),
		Entry("from all of it when Replicated", spec{Shards: 3, Megabytes: new(int32(96)), Mode: v1alpha1.ModeReplicated}, "96", "168Mi"),
		Entry("from its own size", spec{Shards: 3, ShardMegabytes: new(int32(1024))}, "1024", "1328Mi"),
	)

	It("leave a quarter on top at every size from 64 MiB to 64 GiB", func() {
		for megabytes := int32(64); megabytes <= 64<<10; megabytes = megabytes*3/2 + 1 {
			limit := pod(sized(2, megabytes)).Spec.Containers[0].Resources.Limits.Memory().Value()
			Expect(float64(limit)/float64(int64(megabytes)<<20)).To(BeNumerically("~", 1.625, 0.375), "at %d MiB", megabytes)
		}
	})

	It("keep the pods and the first positions as they are when shards are added", func() {
		Expect(pod(sized(12, 64))).To(Equal(pod(sized(2, 64))))
		for i, server := range sized(12, 64).Servers() {
			Expect(server).To(Equal("memcached-carts-" + strconv.Itoa(i) + ".memcached-carts.shop.svc:11211"))
		}
	})

	DescribeTable("pass memcached its options, and make room for connections",
		func(s spec, args, memory string) {
			s.Shards, s.ShardMegabytes = 2, new(int32(64))
			shard := pod(cache(s)).Spec.Containers[0]
			Expect(strings.Join(shard.Args, " ")).To(HavePrefix("-m 64 " + args))
			Expect(shard.Resources.Limits.Memory().String()).To(Equal(memory))
		},
		Entry(nil, spec{MaxItemSize: new(resource.MustParse("4Mi"))}, "-I 4194304", "128Mi"),
		Entry("rounding up", spec{MaxItemSize: new(resource.MustParse("2M"))}, "-I 2097152", "128Mi"),
		Entry(nil, spec{MaxConnections: 4224, Threads: 2, ExtraArgs: []string{"-o", "no_hashexpand"}}, "-c 4224 -t 2 -o no_hashexpand", "228Mi"),
		Entry(nil, spec{TLS: &v1alpha1.CacheTLS{SecretName: "tls"}}, "--enable-ssl", "160Mi"),
	)

	It("give the router the published layout, and run the pods of both, during a resize", func() {
		c := sized(2, 64)
		c.Spec.Router.Engine = v1alpha1.EngineMcrouter
		c.Status.Layout = &v1alpha1.MemcachedLayout{Shards: 3, Mode: v1alpha1.ModeReplicated}
		c.Status.Resize = &v1alpha1.MemcachedResize{To: c.Wanted(), Pods: 4}
		router := c.Router().Spec
		Expect(router).To(And(HaveField("Route", "ReplicatedRoute|default"), HaveField("Engine", BeEmpty())))
		Expect([][]string{router.Pools["default"].Servers, c.Servers()}).To(HaveEach(HaveLen(3)))
		Expect(*c.StatefulSet(build.Images{}).Spec.Replicas).To(BeEquivalentTo(4))
	})

	It("have the router reach shards with TLS by the names in their certificate", func() {
		c := sized(1, 64)
		c.Spec.TLS = &v1alpha1.CacheTLS{SecretName: "tls"}
		Expect(c.Router().Spec.TLS).To(Equal(c.Spec.TLS))
		Expect(c.Router().Spec.Pools["default"].Servers).To(ConsistOf("memcached-carts-0.memcached-carts.shop.svc:11211:ascii:ssl"))
	})

	It("leave the exporter out on request", func() {
		c := sized(2, 64)
		c.Spec.Exporter.Enabled = new(false)
		Expect(pod(c).Spec.Containers).To(ConsistOf(HaveField("Name", "memcached")))
	})

	It("place the router with the shards, unless it has a placement of its own", func() {
		c := sized(2, 64)
		c.Spec.PodSettings = common.PodSettings{
			Image: "for-shards", NodeSelector: map[string]string{"for": "both"}, Tolerations: []corev1.Toleration{{Key: "both"}},
		}
		Expect(c.Router().Spec.PodSettings).To(Equal(common.PodSettings{NodeSelector: c.Spec.NodeSelector, Tolerations: c.Spec.Tolerations}))

		c.Spec.Router.NodeSelector = map[string]string{"for": "routers"}
		Expect(c.Router().Spec.NodeSelector).To(Equal(c.Spec.Router.NodeSelector))
	})

	It("point clients at the router, or without one at every shard", func() {
		c := sized(2, 64)
		Expect(c.Endpoint()).To(Equal("mcrouter-memcached-carts.shop.svc:11211"))
		c.Spec.Router.Enabled = new(false)
		Expect(strings.Split(c.Endpoint(), ",")).To(Equal(c.Servers()))
	})
})

var _ = DescribeTable("A resource from before the CRD had rules is checked for",
	func(name string, megabytes int32, want OmegaMatcher) {
		c := cache(spec{Shards: 2, Megabytes: &megabytes})
		c.Name = name
		Expect(c.Validate()).To(want)
	},
	Entry("nothing, if it is fine", strings.Repeat("a", 42), int32(4), Succeed()),
	Entry("a tiny size", "a", int32(1), MatchError(ContainSubstring("spec.megabytes"))),
	Entry("a negative size", "a", int32(-64), MatchError(ContainSubstring("spec.megabytes"))),
	Entry("a long name", strings.Repeat("a", 43), int32(64), MatchError(ContainSubstring("metadata.name"))),
)
