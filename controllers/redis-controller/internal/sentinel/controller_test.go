package sentinel

import (
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	storagev1 "k8s.io/api/storage/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/flotilla/flotilla/libs/apis/common"
	"github.com/flotilla/flotilla/libs/apis/redis/v1beta1"
	"github.com/flotilla/flotilla/libs/kit/kittest"
)

// These specs cover the API. Those that need servers are in servers_linux_test.go, or run on kind.

var _ = Describe("The RedisCluster CRD", func() {
	It("accepts every field of the predecessor's, and fills in the defaults", func() {
		const pods = `image: a, imagePullPolicy: Always, imagePullSecrets: [{name: a}],
  resources: {limits: {cpu: 1}}, command: [a],
  affinity: {}, securityContext: {sysctls: [{name: a, value: b}]}, nodeSelector: {a: b}, annotations: {a: b}`
		Expect(submit(strings.Repeat("a", 37), `{`+pods+`, password: a, config: {hz: "1"},
  disablePersistence: true, shutdownConfigMap: a,
  toleRations: [{key: a}], exporter: {enabled: true, image: a, imagePullPolicy: Never},
  storage: {keepAfterDeletion: true, emptyDir: {},
    persistentVolumeClaim: {metadata: {name: a}, spec: {storageClassName: a}}},
  sentinel: {`+pods+`, tolerations: [{key: a}], customConfig: [quorum 2]}}`)).To(Succeed())
		Expect(submit("bare", "null")).To(Succeed())
		Expect(kittest.Fetch[v1beta1.RedisCluster](ctx, cluster, namespace, "bare").Spec).To(And(
			HaveField("Size", BeEquivalentTo(3)), HaveField("Sentinel.Replicas", BeEquivalentTo(3))))
	})

	DescribeTable("refuses, naming the field",
		func(name, spec, field string) { Expect(submit(name, spec)).To(MatchError(ContainSubstring(field))) },
		Entry(nil, "a", "{size: 0}", "spec.size"),
		Entry(nil, "a", "{tls: {}, sentinel: {command: [a]}}", "spec.tls"),
		Entry(nil, "a", "{tls: {dnsNames: ['a b']}}", "spec.tls.dnsNames[0]"),
		Entry(nil, "a", "{users: [{name: default, rules: +get}]}", "spec.defaultUser"),
		Entry(nil, "a", "{users: [{name: flotilla-replica, rules: +get}]}", "spec.users[0].name"),
		Entry(nil, "a", "{users: [{name: 'a b', rules: +get}]}", "spec.users[0].name"),
		Entry(nil, "a", "{users: [{name: a}]}", "spec.users[0].rules"),
		Entry(nil, "a", "{overlapSeconds: -1}", "spec.overlapSeconds"),
		Entry(nil, "a", "{services: {master: {type: ExternalName}}}", "spec.services.master.type"),
		Entry(nil, "a", "{size: 11}", "spec.size"),
		Entry(nil, "a", "{sentinel: {replicas: 2}}", "spec.sentinel.replicas"),
		Entry(nil, "a", "{sentinel: {customConfig: [quorum]}}", "spec.sentinel.customConfig[0]"),
		Entry(nil, "a", "{password: a, passwordSecretRef: {name: a}}", "at most one of spec.password"),
		Entry("a long name", strings.Repeat("a", 38), "{}", "metadata.name must have at most 37"),
	)
})

var _ = Describe("redis-controller", func() {
	var f *fixture
	BeforeEach(func() { f = newFixture() })

	It("makes restricted pods that show no password, and waits for them quietly", func() {
		f.create("{password: hunter2, exporter: {enabled: true}}")
		f.await(common.Reconciling, "MembersNotReady")
		f.await(common.Monitored, "Applied")
		f.controller.ExpectNoWrites("--redis-image=next", "--agent-image=next")
		f.controller.Stop()
		for _, set := range []*appsv1.StatefulSet{f.members(), f.sentinels()} {
			Expect(set.String()).NotTo(ContainSubstring("hunter2"))
			cluster.RunPod(ctx, namespace, set.Name+"-0", set.Spec.Template, "")
		}
	})

	DescribeTable("tells the agents whether the data goes with their pods",
		func(spec string, volatile bool) {
			f.create(spec)
			Expect(f.agentSettings()).To(And(
				HaveField("Volatile", volatile),
				HaveField("Host", "redis-sentinel-shop."+namespace+".svc")))
		},
		Entry(nil, "{}", true),
		Entry(nil, "{storage: {persistentVolumeClaim: {spec: {resources: {requests: {storage: 1Gi}}}}}}", false),
		Entry(nil, "{storage: {persistentVolumeClaim: {spec: {resources: {requests: {storage: 1Gi}}}}}, "+
			"disablePersistence: true}", true),
	)

	It("takes an override that comes with the manifest as done", func() {
		f.controller.Stop()
		f.create("{}")
		f.edit(func() { f.Annotations = map[string]string{v1beta1.PromoteAnnotation: "redis-cluster-shop-1"} })
		f.controller.Start()
		f.await(common.Reconciling, "MembersNotReady")
		Expect(f.Status.Promote).To(Equal("redis-cluster-shop-1"))
	})

	It("starts nothing without the password, and everything once its Secret is there", func() {
		f.create("{passwordSecretRef: {name: auth}}")
		Expect(f.await(common.Stalled, "PasswordMissing")).To(ContainSubstring(`Secret "auth" does not exist`))
		Expect(f.Status.Endpoint).To(BeEmpty())
		Expect(cluster.Create(ctx, &corev1.Secret{
			ObjectMeta: metav1.ObjectMeta{Namespace: namespace, Name: "auth"},
			StringData: map[string]string{"password": "hunter2"},
		})).To(Succeed())
		Expect(f.agentSettings().Password).To(Equal("hunter2"))
	})

	It("keeps the last good settings, and its own password through the loss of its Secret", func() {
		f.create("{config: {hz: '12'}}")
		before := f.agentSettings()
		f.edit(func() { f.Spec.Config = map[string]string{"port": "1"} })
		Expect(f.await(common.Stalled, "InvalidSpec")).To(ContainSubstring("port"))
		Expect(cluster.Delete(ctx, f.secret())).To(Succeed())
		Expect(f.agentSettings()).To(Equal(before))
	})

	DescribeTable("grows claims if it can, and never shrinks them", func(expandable bool) {
		Expect(cluster.Create(ctx, &storagev1.StorageClass{
			ObjectMeta: metav1.ObjectMeta{Name: namespace}, Provisioner: "test", AllowVolumeExpansion: &expandable,
		})).To(Succeed())
		f.create("{storage: {persistentVolumeClaim: {spec: {storageClassName: " + namespace +
			", accessModes: [ReadWriteOnce], resources: {requests: {storage: 2Gi}}}}}}")
		claim := f.members().Spec.VolumeClaimTemplates[0].DeepCopy()
		claim.Namespace = namespace
		claim.Name = "redis-data-redis-cluster-shop-0"
		Expect(cluster.Create(ctx, claim)).To(Succeed())
		claim.Status.Phase = corev1.ClaimBound
		Expect(cluster.Status().Update(ctx, claim)).To(Succeed())
		resize := func(size string) {
			f.edit(func() {
				requests := f.Spec.Storage.PersistentVolumeClaim.Spec.Resources.Requests
				requests[corev1.ResourceStorage] = resource.MustParse(size)
			})
		}

		By("going on with the rest of the spec")
		resize("1Gi")
		f.edit(func() { f.Spec.Size = 5 })
		Eventually(f.members).Should(HaveField("Spec.Replicas", HaveValue(BeEquivalentTo(5))))
		Expect(f.await(common.Stalled, "VolumeCannotShrink")).To(ContainSubstring("2Gi or more"))
		resize("3Gi")
		if expandable {
			f.await(common.Reconciling, "ReplacingChild")
			Expect(kittest.Reload(ctx, cluster, claim)).To(Succeed())
			Expect(claim.Spec.Resources.Requests.Storage().String()).To(Equal("3Gi"))
		} else {
			f.await(common.Stalled, "VolumeCannotGrow")
			f.edit(func() { f.Spec.Size = 6 })
			Eventually(f.members).Should(HaveField("Spec.Replicas", HaveValue(BeEquivalentTo(6))))
			resize("2Gi")
			f.await(common.Reconciling, "MembersNotReady")
			f.controller.ExpectNoWrites()
		}
	}, Entry("in a class that expands", true), Entry("in one that does not", false))
})
