package controller

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	appsv1 "k8s.io/api/apps/v1"
	autoscalingv1 "k8s.io/api/autoscaling/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/flotilla/flotilla/controllers/memcached-controller/internal/build"
	"github.com/flotilla/flotilla/libs/apis/common"
	"github.com/flotilla/flotilla/libs/apis/infrastructure/v1alpha1"
	"github.com/flotilla/flotilla/libs/kit/kittest"
	"github.com/flotilla/flotilla/libs/kit/labels"
	"github.com/flotilla/flotilla/libs/kit/memcached"
	"github.com/flotilla/flotilla/libs/kit/owner"
)

var _ = Describe("A cache that changes", func() {
	var (
		running *kittest.Controller
		cache   *v1alpha1.Memcached
		servers []string
	)
	shards := func() *appsv1.StatefulSet { return kittest.Fetch[appsv1.StatefulSet](ctx, cluster, namespace, child) }
	router := func() *v1alpha1.Mcrouter { return kittest.Fetch[v1alpha1.Mcrouter](ctx, cluster, namespace, child) }
	pool := func() []string { return router().Spec.Pools["default"].Servers }
	await := func(condition, reason string) string {
		GinkgoHelper()
		return kittest.Await(ctx, cluster, cache, condition, reason).Message
	}
	awaitResizing := func(part string) {
		GinkgoHelper()
		Eventually(await).WithArguments(common.Reconciling, "Resizing").Should(ContainSubstring(part))
	}
	addShards := func(count int) {
		GinkgoHelper()
		for range count {
			servers = append(servers, server())
			cluster.RunPod(ctx, namespace, fmt.Sprintf("%s-%d", child, len(servers)-1), shards().Spec.Template, servers[len(servers)-1])
		}
		cluster.RollOut(ctx, shards())
	}
	// prove reports for a router as mcrouter-controller would.
	prove := func(name string, status v1alpha1.McrouterStatus) {
		GinkgoHelper()
		Eventually(func() error {
			proved := kittest.Fetch[v1alpha1.Mcrouter](ctx, cluster, namespace, name)
			proved.Status = status
			proved.Status.ObservedGeneration = proved.Generation
			proved.Status.Conditions = []metav1.Condition{{Type: common.Ready, Status: "True", Reason: "Ready", LastTransitionTime: metav1.Now()}}
			return cluster.Status().Update(ctx, proved)
		}).Should(Succeed())
	}
	current := v1alpha1.McrouterStatus{Features: []string{v1alpha1.FeatureReplicated, v1alpha1.FeatureTLS}}
	store := func(address, key string) {
		GinkgoHelper()
		Eventually(func() ([]string, error) {
			Expect(memcached.Query(ctx, address, "set "+key+" 0 0 1\r\nx")).To(ConsistOf("STORED"))
			return memcached.Query(ctx, address, "mg "+key)
		}).Should(ConsistOf("HD"))
	}
	fill := func() {
		GinkgoHelper()
		for _, address := range servers {
			store(address, "key")
		}
	}
	// holding tells for each shard whether it still has what fill stored.
	holding := func() (replies string) {
		GinkgoHelper()
		for _, address := range servers {
			reply, err := memcached.Query(ctx, address, "mg key")
			Expect(err).NotTo(HaveOccurred())
			replies += map[string]string{"HD": "x", "EN": "-"}[reply[0]]
		}
		return replies
	}
	settle := func(status v1alpha1.McrouterStatus) {
		GinkgoHelper()
		Expect(cluster.Create(ctx, cache)).To(Succeed())
		addShards(2)
		prove(child, status)
		await(common.Ready, "Ready")
		fill()
	}
	run := func(crd string) {
		installRouterCRD(crd)
		service := server()
		running = cluster.Run(ctx, newApp(kittest.AddressOf, func(string) string { return service }), namespace, generated+"role.yaml")
	}
	BeforeEach(func() {
		servers = nil
		cache = &v1alpha1.Memcached{ObjectMeta: metav1.ObjectMeta{Namespace: namespace, Name: "carts"}, Spec: v1alpha1.MemcachedSpec{ShardMegabytes: new(int32(16))}}
	})

	It("says that the router's CRD is too old for TLS", func() {
		crd, err := os.ReadFile(routerCRD + "/mcrouters.yaml")
		Expect(err).NotTo(HaveOccurred())
		dir := GinkgoT().TempDir()
		kittest.WriteFiles(dir, map[string]string{"old.yaml": strings.NewReplacer(" tls:\n", " other:\n", "self.tls", "self.other", ".tls\n", ".other\n").Replace(string(crd))})
		run(dir)
		cache.Spec.TLS = &v1alpha1.CacheTLS{SecretName: "tls"}
		Expect(cluster.Create(ctx, &corev1.Secret{
			ObjectMeta: metav1.ObjectMeta{Namespace: namespace, Name: "tls"}, Data: kittest.NewAuthority().Issue(time.Hour, "*."+child+"."+namespace+".svc"),
		})).To(Succeed())
		Expect(cluster.Create(ctx, cache)).To(Succeed())
		Expect(await(common.Stalled, "RouterTooOld")).To(ContainSubstring("spec.tls"))
	})

	Context("with the present CRD", func() {
		BeforeEach(func() { run(routerCRD) })

		It("grows and shrinks in order, through the scale subresource and across restarts", func() {
			settle(current)
			scale := func(replicas int32) {
				GinkgoHelper()
				Expect(cluster.SubResource("scale").Patch(ctx, cache, client.RawPatch("application/merge-patch+json", fmt.Appendf(nil, `{"spec": {"replicas": %d}}`, replicas)),
					client.WithSubResourceBody(&autoscalingv1.Scale{}))).To(Succeed())
			}
			var scaled autoscalingv1.Scale
			Expect(cluster.SubResource("scale").Get(ctx, cache, &scaled)).To(Succeed())
			Expect(scaled.Status).To(And(HaveField("Replicas", int32(2)), HaveField("Selector", ContainSubstring("app.kubernetes.io/instance=carts"))))

			By("publishing a new shard only once it answers")
			scale(3)
			awaitResizing("waiting for pod memcached-carts-2")
			Expect([][]string{pool(), cache.Status.Servers}).To(HaveEach(HaveLen(2)))
			addShards(1)
			awaitResizing("waiting for Mcrouter " + child)
			Expect([][]string{pool(), cache.Status.Servers}).To(HaveEach(HaveLen(3)))
			fill()
			prove(child, current)
			await(common.Ready, "Ready")
			Expect(holding()).To(Equal("xx-"))

			By("flushing the survivors before the routers send them more")
			follower := &v1alpha1.Mcrouter{ObjectMeta: metav1.ObjectMeta{Namespace: namespace, Name: "follower"}, Spec: v1alpha1.McrouterSpec{Route: "NullRoute"}}
			Expect(cluster.Create(ctx, follower)).To(Succeed())
			follows := func(shards int32) {
				prove(follower.Name, v1alpha1.McrouterStatus{Engine: v1alpha1.EngineMemcachedProxy, Follows: []v1alpha1.FollowedCache{{Name: "carts", Shards: shards, Mode: v1alpha1.ModeSharded}}})
			}
			follows(3)
			fill()
			scale(2)
			Eventually(pool).Should(HaveLen(2))
			Expect(holding()).To(Equal("--x"))

			By("keeping the last shard until every router has let go of it")
			fill()
			prove(child, current)
			awaitResizing("waiting for Mcrouter follower")
			running.ExpectNoWrites()
			Expect(holding()).To(Equal("xxx"))
			Expect(*shards().Spec.Replicas).To(BeEquivalentTo(3))
			follows(2)
			Eventually(func() int32 { return *shards().Spec.Replicas }).Should(BeEquivalentTo(2))
			Expect(holding()).To(Equal("--x"))
		})

		It("flushes nothing for an upgrade, and serves what it can with an older mcrouter-controller", func() {
			settle(v1alpha1.McrouterStatus{})
			running.Stop()
			cache.Status.Layout, cache.Status.Shards, cache.Status.Selector = nil, 0, ""
			Expect(cluster.Status().Update(ctx, cache)).To(Succeed())
			running.Take()
			running.Start()
			Eventually(func() any { await(common.Ready, "Ready"); return cache.Status.Layout }).ShouldNot(BeNil())
			Expect(running.Take()).To(HaveEach(HaveSuffix("/memcacheds/carts/status")))

			generation := router().Generation
			kittest.Edit(ctx, cluster, cache, func() { cache.Spec.Mode = v1alpha1.ModeReplicated })
			Expect(await(common.Stalled, "RouterTooOld")).To(ContainSubstring("upgrade it"))
			Expect(router().Generation).To(Equal(generation))
			Expect(holding()).To(Equal("xx"))

			By("resuming once that is upgraded")
			prove(child, current)
			Eventually(router).Should(HaveField("Spec.Route", build.ReplicatedRoute))
			Expect(holding()).To(Equal("--"))
		})

		It("leaves an adopted router on mcrouter, and moves it only with a flush", func() {
			adopted := current
			adopted.AdoptedEngine = v1alpha1.EngineMcrouter
			settle(adopted)
			kittest.Edit(ctx, cluster, cache, func() { cache.Spec.Mode = v1alpha1.ModeReplicated })
			Expect(await(common.Stalled, "InvalidSpec")).To(ContainSubstring("set spec.router.engine to memcached-proxy"))
			Expect(holding()).To(Equal("xx"))

			By("giving its successor the same engine")
			kittest.Edit(ctx, cluster, cache, func() { cache.Spec.Mode = v1alpha1.ModeSharded })
			await(common.Ready, "Ready")
			Expect(router().Spec.Engine).To(BeEmpty())
			Expect(cluster.Delete(ctx, router())).To(Succeed())
			Expect(router().Spec.Engine).To(Equal(v1alpha1.EngineMcrouter))
			prove(child, current)
			await(common.Ready, "Ready")
			Expect(holding()).To(Equal("xx"))

			kittest.Edit(ctx, cluster, cache, func() {
				cache.Spec.Mode, cache.Spec.Router.Engine = v1alpha1.ModeSharded, v1alpha1.EngineMemcachedProxy
			})
			Eventually(router).Should(HaveField("Spec.Engine", v1alpha1.EngineMemcachedProxy))
			Expect(holding()).To(Equal("--"))
		})

		DescribeTable("publishes nothing that a follower could not serve",
			func(change func(), engine v1alpha1.Engine, want string) {
				settle(current)
				follower := &v1alpha1.Mcrouter{ObjectMeta: metav1.ObjectMeta{Namespace: namespace, Name: "follower"}, Spec: v1alpha1.McrouterSpec{Route: "NullRoute"}}
				Expect(cluster.Create(ctx, follower)).To(Succeed())
				follows := []v1alpha1.FollowedCache{{Name: "carts", Shards: 2, Mode: v1alpha1.ModeSharded, ShardedOnly: true}}
				prove(follower.Name, v1alpha1.McrouterStatus{Engine: v1alpha1.EngineMemcachedProxy, Follows: follows})
				kittest.Edit(ctx, cluster, cache, change)
				Expect(await(common.Stalled, "FollowerCannotFollow")).To(ContainSubstring(want))
				Expect(holding()).To(Equal("xx"))

				follows[0].ShardedOnly = false
				prove(follower.Name, v1alpha1.McrouterStatus{Engine: engine, Follows: follows})
				awaitResizing("waiting for Mcrouter")
				Expect(holding()).To(Equal("--"))
			},
			Entry("a mode", func() { cache.Spec.Mode = v1alpha1.ModeReplicated }, v1alpha1.EngineMemcachedProxy, "cannot replicate"),
			Entry("an engine", func() { cache.Spec.Router.Engine = v1alpha1.EngineMcrouter }, v1alpha1.EngineMcrouter, "set its spec.engine to mcrouter"),
		)

		It("keeps the contents of a Replicated cache that shrinks, and the marks against who leaves", func() {
			cache.Spec.Mode, cache.Spec.Shards = v1alpha1.ModeReplicated, 3
			Expect(cluster.Create(ctx, cache)).To(Succeed())
			addShards(2)
			fill()
			store(servers[0], memcached.MarkPrefix+"2")
			prove(child, current)
			kittest.Edit(ctx, cluster, cache, func() { cache.Spec.Shards = 2 })
			Eventually(pool).Should(HaveLen(2))
			Expect(holding()).To(Equal("xx"))
			Expect(memcached.Query(ctx, servers[0], "mg "+memcached.MarkPrefix+"2")).To(ConsistOf("HD"))
		})

		It("flushes a replica that missed a write while the spec is refused", func() {
			cache.Spec.Mode = v1alpha1.ModeReplicated
			settle(current)
			kittest.Edit(ctx, cluster, cache, func() { cache.Spec.TLS = &v1alpha1.CacheTLS{SecretName: "mistyped"} })
			await(common.Stalled, "TLSSecretUnfit")
			store(servers[1], memcached.MarkPrefix+"0")
			Eventually(holding).Should(Equal("-x"))
		})

		It("flushes a replica that missed a write, though it learns so from a witness that then restarts", func() {
			cache.Spec.Mode = v1alpha1.ModeReplicated
			settle(current)
			running.ExpectNoWrites()
			away := kittest.Fetch[corev1.Pod](ctx, cluster, namespace, child+"-0")
			setReady := func(status corev1.ConditionStatus) {
				away.Status.Conditions[0].Status = status
				Expect(cluster.Status().Update(ctx, away)).To(Succeed())
			}
			setReady(corev1.ConditionFalse)
			await(common.Reconciling, "ShardsNotReady")
			store(servers[1], memcached.MarkPrefix+"0")
			Eventually(func() []int32 { await(common.Reconciling, "ShardsNotReady"); return cache.Status.StaleMembers }).Should(Equal([]int32{0}))

			running.Stop()
			Expect(memcached.Query(ctx, servers[1], "md "+memcached.MarkPrefix+"0")).To(ConsistOf("HD"))
			setReady(corev1.ConditionTrue)
			running.Start()
			await(common.Ready, "Ready")
			Expect(holding()).To(Equal("-x"))
			Expect(cache.Status.StaleMembers).To(BeEmpty())
		})

		It("moves off the predecessor's Deployment only once its own shards serve", func() {
			running.Stop()
			Expect(cluster.Create(ctx, cache)).To(Succeed())
			selector, name := map[string]string{labels.Name: "memcached", labels.Instance: "carts"}, metav1.ObjectMeta{Namespace: namespace, Name: child}
			old := &appsv1.Deployment{ObjectMeta: name, Spec: appsv1.DeploymentSpec{
				Selector: &metav1.LabelSelector{MatchLabels: selector},
				Template: corev1.PodTemplateSpec{
					ObjectMeta: metav1.ObjectMeta{Labels: selector},
					Spec:       corev1.PodSpec{Containers: []corev1.Container{{Name: "memcached", Image: "theirs:latest"}}},
				},
			}}
			theirs := &v1alpha1.Mcrouter{ObjectMeta: name, Spec: v1alpha1.McrouterSpec{
				Route: "PoolRoute|default", Pools: map[string]v1alpha1.Pool{"default": {Servers: []string{"192.0.2.1:11211"}}},
			}}
			for _, object := range []client.Object{old, theirs} {
				owner.Set(cache, v1alpha1.GroupVersion.WithKind("Memcached"), object)
				Expect(cluster.Create(ctx, object, client.FieldOwner(memcached.Predecessor))).To(Succeed())
			}
			running.Start()
			awaitResizing("waiting for pod memcached-carts-0")
			running.ExpectNoWrites()
			Expect(pool()).To(ConsistOf("192.0.2.1:11211"))
			Expect(shards().Spec.Template.Spec.Containers[0].Image).To(Equal("theirs:latest"))

			addShards(2)
			awaitResizing("waiting for Mcrouter")
			Expect(router()).To(And(HaveField("UID", theirs.UID), HaveField("Spec.Engine", BeEmpty())))
			Expect(pool()).To(HaveLen(2))
			Expect(kittest.Reload(ctx, cluster, old)).To(Succeed())
			prove(child, current)
			await(common.Ready, "Ready")
			kittest.AwaitGone(ctx, cluster, old)
		})

		It("finds the pods that a predecessor's StatefulSet made, and rolls them", func() {
			Expect(cluster.Create(ctx, cache)).To(Succeed())
			set := shards()
			template := set.Spec.Template
			template.Labels = set.Spec.Selector.MatchLabels
			template.OwnerReferences = []metav1.OwnerReference{*metav1.NewControllerRef(set, appsv1.SchemeGroupVersion.WithKind("StatefulSet"))}
			cluster.RunPod(ctx, namespace, child+"-0", template, server())
			last := cluster.RunPod(ctx, namespace, child+"-1", template, server())
			set.Status = appsv1.StatefulSetStatus{ObservedGeneration: set.Generation, Replicas: 2, UpdateRevision: "ours"}
			Expect(cluster.Status().Update(ctx, set)).To(Succeed())
			kittest.AwaitGone(ctx, cluster, last)
		})

		It("checks its Secret, and has the shards load a renewed certificate", func() {
			authority, dir := kittest.NewAuthority(), GinkgoT().TempDir()
			secret := &corev1.Secret{ObjectMeta: metav1.ObjectMeta{Namespace: namespace, Name: "tls"}, Data: authority.Issue(time.Hour, "other")}
			cache.Spec.Shards, cache.Spec.TLS = 1, &v1alpha1.CacheTLS{SecretName: "tls", Clients: new(false)}
			Expect(cluster.Create(ctx, secret)).To(Succeed())
			Expect(cluster.Create(ctx, cache)).To(Succeed())
			host := child + "-0." + child + "." + namespace + ".svc"
			Expect(await(common.Stalled, "TLSSecretUnfit")).To(ContainSubstring("not valid for " + host))

			// An annotation spares the test the wait for the next look at the Secret.
			reissue := func(life time.Duration) {
				kittest.Edit(ctx, cluster, secret, func() { secret.Data = authority.Issue(life, host) })
				kittest.Edit(ctx, cluster, cache, func() { cache.Annotations = map[string]string{"secret": secret.ResourceVersion} })
			}
			reissue(time.Hour)
			kittest.WriteFiles(dir, secret.Data)
			process := kittest.StartMemcached(kittest.FreeAddress(), "-Z", "-o", "ssl_chain_cert="+filepath.Join(dir, "tls.crt")+",ssl_key="+filepath.Join(dir, "tls.key"))
			cluster.RunPod(ctx, namespace, child+"-0", shards().Spec.Template, process.Address)
			cluster.RollOut(ctx, shards())
			prove(child, current)
			await(common.Ready, "Ready")

			reissue(-time.Hour)
			Expect(await(common.Stalled, "TLSSecretUnfit")).To(ContainSubstring("renew it"))
			reissue(2 * time.Hour)
			await(common.Reconciling, "RenewingCertificate")
			Expect(kittest.Fetch[corev1.Pod](ctx, cluster, namespace, child+"-0").Annotations).To(HaveKey("flotilla.dev/refresh"))
			kittest.WriteFiles(dir, secret.Data)
			await(common.Ready, "Ready")
			running.ExpectNoWrites()
		})
	})
})
