package controller

import (
	"context"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	monitoringv1 "github.com/prometheus-operator/prometheus-operator/pkg/apis/monitoring/v1"
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/flotilla/flotilla/controllers/mcrouter-controller/internal/engine"
	"github.com/flotilla/flotilla/libs/apis/common"
	"github.com/flotilla/flotilla/libs/apis/infrastructure/v1alpha1"
	"github.com/flotilla/flotilla/libs/kit/kittest"
	"github.com/flotilla/flotilla/libs/kit/memcached"
	"github.com/flotilla/flotilla/libs/kit/owner"
)

const (
	generated = "../../../../deploy/mcrouter-controller/chart/generated/"
	child     = "mcrouter-edge"
)

var (
	ctx       = context.Background()
	cluster   *kittest.Cluster
	namespace string
)

var _ = BeforeSuite(func() {
	scheme, err := App().Scheme()
	Expect(err).NotTo(HaveOccurred())
	cluster = kittest.Start(scheme, generated+"crds", kittest.Tool("monitoring-crds"))
})

var _ = BeforeEach(func() { namespace = kittest.Namespace(ctx, cluster) })

var _ = Describe("mcrouter-controller", func() {
	var (
		running *kittest.Controller
		router  *v1alpha1.Mcrouter
		backend string
	)
	routers := func() *appsv1.Deployment {
		GinkgoHelper()
		return kittest.Fetch[appsv1.Deployment](ctx, cluster, namespace, child)
	}
	files := func() map[string]string {
		GinkgoHelper()
		return kittest.Fetch[corev1.ConfigMap](ctx, cluster, namespace, child).Data
	}
	await := func(condition, reason string) string {
		GinkgoHelper()
		return kittest.Await(ctx, cluster, router, condition, reason).Message
	}
	setServers := func(servers ...string) { router.Spec.Pools = map[string]v1alpha1.Pool{"a": {Servers: servers}} }
	// runRouter starts a real router as a pod, and returns what refreshes its files.
	runRouter := func(name string) (refresh func()) {
		GinkgoHelper()
		dir := GinkgoT().TempDir()
		refresh = func() { kittest.WriteFiles(dir, files()) }
		refresh()
		server := kittest.StartMemcached(kittest.FreeAddress(), engine.For("", &router.Spec).Process(dir).Args...)
		DeferCleanup(server.Kill)
		cluster.RunPod(ctx, namespace, name, routers().Spec.Template, server.Address)
		return refresh
	}

	BeforeEach(func() {
		running = cluster.Run(ctx, newApp(kittest.AddressOf), namespace, generated+"role.yaml")
		backend = kittest.FreeAddress()
		router = &v1alpha1.Mcrouter{ObjectMeta: metav1.ObjectMeta{Namespace: namespace, Name: "edge"}, Spec: v1alpha1.McrouterSpec{Route: "PoolRoute|a"}}
		setServers(backend)
	})

	It("is Ready only when every router proves the current configuration", func() {
		kittest.StartMemcached(backend)
		Expect(cluster.Create(ctx, router)).To(Succeed())
		await(common.Reconciling, "RoutersNotReady")
		refreshFirst, refreshSecond := runRouter("first"), runRouter("second")
		cluster.RollOut(ctx, routers())
		await(common.Ready, "Ready")
		running.ExpectNoWrites()
		digest, generation := router.Status.ConfigDigest, routers().Generation

		kittest.Edit(ctx, cluster, router, func() { setServers(backend, kittest.StartMemcached(kittest.FreeAddress()).Address) })
		await(common.Reconciling, "LoadingConfiguration")
		Expect(kittest.Fetch[corev1.Pod](ctx, cluster, namespace, "first").Annotations).To(HaveKey("flotilla.dev/refresh"))
		refreshFirst()
		await(v1alpha1.BackendsReachable, "Reachable")
		await(common.Reconciling, "LoadingConfiguration")
		Expect(router.Status.ConfigDigest).To(Equal(digest))

		refreshSecond()
		Expect(await(common.Ready, "Ready")).To(Equal("2 of 2 routers serve configuration " + router.Status.ConfigDigest))
		Expect(router.Status.ConfigDigest).NotTo(Equal(digest))
		Expect(routers().Generation).To(Equal(generation), "a pool change must restart nothing")
	})

	It("names the servers that are missing, and notices by itself when they come", func() {
		other := kittest.FreeAddress()
		setServers(backend, other)
		router.Spec.Replicas = new(int32(1))
		Expect(cluster.Create(ctx, router)).To(Succeed())
		runRouter("only")
		cluster.RollOut(ctx, routers())
		Expect(await(v1alpha1.BackendsReachable, "AllDown")).To(And(ContainSubstring(backend), ContainSubstring(other)))
		running.ExpectNoWrites()

		kittest.StartMemcached(backend)
		Expect(await(v1alpha1.BackendsReachable, "SomeDown")).To(HaveSuffix(": " + other))
		kittest.StartMemcached(other)
		await(v1alpha1.BackendsReachable, "Reachable")
		await(common.Ready, "Ready")
	})

	DescribeTable("stalls on a route by name, and keeps the last good configuration",
		func(text, reason, message string) {
			Expect(cluster.Create(ctx, router)).To(Succeed())
			before := files()
			kittest.Edit(ctx, cluster, router, func() { router.Spec.Route = text })
			Expect(await(common.Stalled, reason)).To(ContainSubstring(message))
			Expect(files()).To(Equal(before))
		},
		Entry(nil, "HostIdRoute|Pool|a", "NotSupported", "cannot honour HostIdRoute"),
		Entry(nil, "ReplicatedRoute|a", "InvalidSpec", "only a Memcached in mode Replicated"),
		Entry(nil, "PolRoute|a", "InvalidSpec", `"PolRoute" is not a route type`),
	)

	It("serves spec.config, stalls on a fault by its line, and says when memcached is too old for a route", func() {
		router.Spec = v1alpha1.McrouterSpec{Config: `{"route": {"type": "WarmUpRoute", "cold": "NullRoute", "warm": "NullRoute"}, } // kept`}
		router.Spec.Replicas = new(int32(1))
		Expect(cluster.Create(ctx, router)).To(Succeed())
		refresh := runRouter("only")
		cluster.RollOut(ctx, routers())
		await(common.Ready, "Ready")
		version, err := engine.AskVersion(ctx, memcached.Server{Address: kittest.AddressOf(kittest.Fetch[corev1.Pod](ctx, cluster, namespace, "only"))})
		Expect(err).NotTo(HaveOccurred())
		await(v1alpha1.RouteExact, map[bool]string{true: "Exact", false: "OldProxy"}[version.Exact()])

		before := files()
		kittest.Edit(ctx, cluster, router, func() { router.Spec.Config = "{\n  \"route\": \"PoolRoute|b\"\n}" })
		Expect(await(common.Stalled, "InvalidSpec")).To(Equal(`spec.config, line 2, column 12: route: pool "b" is not in pools`))
		Expect(files()).To(Equal(before))

		kittest.Edit(ctx, cluster, router, func() { router.Spec.Config = `{"route": "NullRoute"}` })
		await(common.Reconciling, "LoadingConfiguration")
		refresh()
		await(common.Ready, "Ready")
		Expect(router.Status.Conditions).NotTo(ContainElement(HaveField("Type", v1alpha1.RouteExact)))
	})

	It("is not Ready while a terminating router serves an earlier configuration", func() {
		kittest.StartMemcached(backend)
		router.Spec.Replicas = new(int32(1))
		Expect(cluster.Create(ctx, router)).To(Succeed())
		runRouter("leaving")
		leaving := kittest.Fetch[corev1.Pod](ctx, cluster, namespace, "leaving")
		kittest.Edit(ctx, cluster, leaving, func() { leaving.Finalizers = []string{"test.flotilla.dev/drain"} })
		Expect(cluster.Delete(ctx, leaving)).To(Succeed())

		kittest.Edit(ctx, cluster, router, func() { setServers(backend, backend) })
		await(common.Reconciling, "RoutersNotReady")
		runRouter("staying")
		cluster.RollOut(ctx, routers())
		Expect(await(common.Reconciling, "LoadingConfiguration")).To(HavePrefix("pod leaving"))
		kittest.Edit(ctx, cluster, leaving, func() { leaving.Finalizers = nil })
		await(common.Ready, "Ready")
	})

	It("follows a Memcached that a pool names, from before its CRD exists", func() {
		router.Spec.Pools = map[string]v1alpha1.Pool{"a": {Memcached: "carts"}}
		Expect(cluster.Create(ctx, router)).To(Succeed())
		Expect(await(common.Stalled, "CacheNotInstalled")).To(ContainSubstring("install memcached-controller"))
		DeferCleanup(cluster.InstallCRDs("../../../../deploy/memcached-controller/chart/generated/crds"))
		await(common.Reconciling, "CacheNotFound")

		cache := &v1alpha1.Memcached{ObjectMeta: metav1.ObjectMeta{Namespace: namespace, Name: "carts"}, Spec: v1alpha1.MemcachedSpec{Megabytes: new(int32(64))}}
		Expect(cluster.Create(ctx, cache)).To(Succeed())
		publish := func(layout *v1alpha1.MemcachedLayout, servers ...string) v1alpha1.FollowedCache {
			cache.Status.Layout, cache.Status.Servers = layout, servers
			Expect(cluster.Status().Update(ctx, cache)).To(Succeed())
			Eventually(func(g Gomega) {
				g.Expect(kittest.Reload(ctx, cluster, router)).To(Succeed())
				g.Expect(router.Status.Follows).To(ConsistOf(HaveField("Shards", int32(len(servers)))))
			}).Should(Succeed())
			return router.Status.Follows[0]
		}
		By("reading the status of a controller that records no layout")
		Expect(publish(nil, "first:1", "second:1").Mode).To(Equal(v1alpha1.ModeSharded))
		Expect(files()["routes.lua"]).To(And(ContainSubstring("second"), Not(ContainSubstring("Replicated"))))
		running.ExpectNoWrites()
		Expect(publish(&v1alpha1.MemcachedLayout{Shards: 3, Mode: v1alpha1.ModeReplicated}, "first:1", "second:1", "third:1").Mode).To(Equal(v1alpha1.ModeReplicated))
		Expect(files()["routes.lua"]).To(And(ContainSubstring("third"), ContainSubstring("ReplicatedRoute")))

		By("dialling a shard's lasting address in place of its name")
		cache.Status.Addresses = []string{"127.0.0.8", "127.0.0.9"}
		publish(nil, "memcached-carts-1.memcached-carts."+namespace+".svc:11211", "memcached-carts-0.memcached-carts.other.svc:11211")
		Expect(files()["routes.lua"]).To(And(ContainSubstring(`["host"]="127.0.0.9"`), Not(ContainSubstring("127.0.0.8"))))
		publish(nil, "first:1")

		By("saying what keeps it from replicating")
		Expect(publish(nil, "first:1", "second:1").ShardedOnly).To(BeFalse())
		kittest.Edit(ctx, cluster, router, func() { router.Spec.Route = "AllSyncRoute|Pool|a" })
		Expect(publish(nil, "first:1").ShardedOnly).To(BeTrue())

		By("refusing another engine than the cache's own router has")
		cache.Status.AdoptedEngine = v1alpha1.EngineMcrouter
		Expect(cluster.Status().Update(ctx, cache)).To(Succeed())
		Expect(await(common.Stalled, "EngineDiffers")).To(ContainSubstring("engine mcrouter"))
	})

	It("gives running routers TLS only once the Secret is fit", func() {
		Expect(cluster.Create(ctx, router)).To(Succeed())
		before := routers()
		kittest.Edit(ctx, cluster, router, func() { router.Spec.TLS = &v1alpha1.CacheTLS{SecretName: "edge-tls"} })
		Expect(await(common.Stalled, "TLSSecretUnfit")).To(ContainSubstring(`"edge-tls" does not exist`))
		Expect(routers().Generation).To(Equal(before.Generation))

		Expect(cluster.Create(ctx, &corev1.Secret{
			ObjectMeta: metav1.ObjectMeta{Namespace: namespace, Name: "edge-tls"}, Data: kittest.NewAuthority().Issue(time.Hour, "edge"),
		})).To(Succeed())
		await(common.Reconciling, "RoutersNotReady")
		Expect(memcached.SpeaksTLS(cluster.RunPod(ctx, namespace, "restricted", routers().Spec.Template, backend).Spec)).To(BeTrue())
	})

	It("asks for client certificates with the present tunnel, and replaces the routers for a new authority", func() {
		secret := &corev1.Secret{
			ObjectMeta: metav1.ObjectMeta{Namespace: namespace, Name: "edge-tls"}, Data: kittest.NewAuthority().Issue(time.Hour, "edge"),
		}
		Expect(cluster.Create(ctx, secret)).To(Succeed())
		router.Spec.TLS = &v1alpha1.CacheTLS{SecretName: secret.Name}
		Expect(cluster.Create(ctx, router)).To(Succeed())
		await(common.Reconciling, "RoutersNotReady")
		running.ExpectNoWrites("--tunnel-image=tunnel:next")

		kittest.Edit(ctx, cluster, router, func() { router.Spec.TLS.ClientCertificates = true })
		await(common.Reconciling, "RoutersNotReady")
		template := routers().Spec.Template
		Expect(template.Spec.Containers[0].Args).To(ContainElement(HaveSuffix("ssl_verify_mode=2")))
		Expect(template.Spec.InitContainers).To(ConsistOf(And(
			HaveField("Image", "tunnel:next"), HaveField("Args", ContainElement("--client-certificate")))))

		kittest.Edit(ctx, cluster, secret, func() { secret.Data = kittest.NewAuthority().Issue(time.Hour, "edge") })
		Eventually(routers).ShouldNot(HaveField("Spec.Template.Annotations", template.Annotations))

		By("keeping them when the Secret goes")
		generation := routers().Generation
		Expect(cluster.Delete(ctx, secret)).To(Succeed())
		await(common.Stalled, "TLSSecretUnfit")
		Expect(routers().Generation).To(Equal(generation))
	})

	It("gives each router in a namespace a PodMonitor of its own", func() {
		second := router.DeepCopy()
		second.Name = "second"
		for _, each := range []*v1alpha1.Mcrouter{router, second} {
			Expect(cluster.Create(ctx, each)).To(Succeed())
			monitor := kittest.Fetch[monitoringv1.PodMonitor](ctx, cluster, namespace, "mcrouter-"+each.Name)
			Expect(monitor.Spec.Selector.MatchLabels).To(HaveKeyWithValue("app.kubernetes.io/instance", each.Name))
		}
	})

	It("adopts the predecessor's router with its engine, image and selector, until the spec names an engine", func() {
		running.Stop()
		Expect(cluster.Create(ctx, router)).To(Succeed())
		selector := map[string]string{"app.kubernetes.io/name": "mcrouter", "app.kubernetes.io/instance": "edge"}
		old := &appsv1.Deployment{
			ObjectMeta: metav1.ObjectMeta{Namespace: namespace, Name: child},
			Spec: appsv1.DeploymentSpec{Selector: &metav1.LabelSelector{MatchLabels: selector}, Template: corev1.PodTemplateSpec{
				ObjectMeta: metav1.ObjectMeta{Labels: selector},
				Spec:       corev1.PodSpec{Containers: []corev1.Container{{Name: "mcrouter", Image: "theirs:latest", WorkingDir: "/old"}}},
			}},
		}
		owner.Set(router, v1alpha1.GroupVersion.WithKind("Mcrouter"), old)
		Expect(cluster.Create(ctx, old, client.FieldOwner(memcached.Predecessor))).To(Succeed())
		running.Start()

		await(common.Reconciling, "RoutersNotReady")
		running.ExpectNoWrites()
		Expect(router.Status.Engine).To(Equal(v1alpha1.EngineMcrouter))
		adopted := routers()
		Expect(adopted.UID).To(Equal(old.UID))
		Expect(adopted.Spec.Selector.MatchLabels).To(Equal(selector))
		Expect(adopted.Spec.Template.Spec.Containers[0]).To(And(HaveField("Image", "theirs:latest"), HaveField("WorkingDir", "")))
		cluster.RunPod(ctx, namespace, "restricted", adopted.Spec.Template, kittest.FreeAddress())

		selected := func() map[string]string {
			return kittest.Fetch[corev1.Service](ctx, cluster, namespace, child).Spec.Selector
		}
		Expect(selected()).To(Equal(selector), "the predecessor's pods have to go on serving")

		By("never having both engines behind the Service")
		kittest.Edit(ctx, cluster, router, func() { router.Spec.Engine = v1alpha1.EngineMemcachedProxy })
		await(common.Reconciling, "ChangingEngine")
		Expect(routers().Spec.Template.Spec.Containers[0].Image).To(Equal(memcached.Image))
		Expect(files()).To(And(HaveKey("config.json"), HaveKey("routes.lua")), "the old routers still need their file")
		theirs := kittest.Fetch[corev1.Pod](ctx, cluster, namespace, "restricted")
		Expect([]map[string]string{selected(), theirs.Labels}).To(HaveEach(HaveKeyWithValue(engineLabel, "mcrouter")))

		cluster.RunPod(ctx, namespace, "proxy", routers().Spec.Template, kittest.FreeAddress())
		Eventually(selected).Should(HaveKeyWithValue(engineLabel, "memcached-proxy"))
		Expect(kittest.Fetch[corev1.Pod](ctx, cluster, namespace, "proxy").Labels).To(HaveKeyWithValue(engineLabel, "memcached-proxy"))
		Expect(cluster.Delete(ctx, theirs)).To(Succeed())
		cluster.RollOut(ctx, routers())
		Eventually(selected).Should(Equal(selector))
		Eventually(files).ShouldNot(HaveKey("config.json"))
	})
})
