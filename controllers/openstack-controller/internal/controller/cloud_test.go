package controller

import (
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	appsv1 "k8s.io/api/apps/v1"
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	networkingv1 "k8s.io/api/networking/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/flotilla/flotilla/controllers/openstack-controller/internal/build"
	"github.com/flotilla/flotilla/libs/apis/common"
	"github.com/flotilla/flotilla/libs/apis/infrastructure/v1alpha1"
	"github.com/flotilla/flotilla/libs/kit/kittest"
)

// No pod here becomes Ready, so the controller never calls an API. The suite on kind covers that.
var _ = Describe("A cloud", func() {
	var controller *kittest.Controller
	BeforeEach(func() { controller = runController() })

	It("gets a database, steps and restricted pods for each service, and then no more writes", func() {
		certificate := createSecret("wildcard", map[string]string{"tls.crt": "mine"})
		cloud := submit(`keystone: {replicas: 2, ingress: {host: a.b, tlsSecretName: wildcard}},
  placement: {}, barbican: {}, heat: {},
  glance: {ingress: {host: c.d, tlsSecretName: wildcard}},
  horizon: {ingress: {host: e.f, tlsSecretName: wildcard}}`)

		await(cloud, "KeystoneReady", "JobRunning")
		Expect(jobs("keystone")).To(ConsistOf(HaveField("Name", HavePrefix("keystone-db-sync-"))))
		expectRestricted(jobs("keystone")[0].Spec.Template)
		expectAbsent(&appsv1.Deployment{ObjectMeta: named("keystone")})

		for _, name := range []string{
			"keystone", "placement", "glance", "barbican", "heat-api", "heat-engine", "horizon",
		} {
			expectRestricted(deployed(name).Spec.Template)
		}
		expectRestricted(kittest.Fetch[batchv1.CronJob](ctx, cluster, namespace, "heat").Spec.JobTemplate.Spec.Template)

		By("letting each service into its own database only")
		Expect(execute("glance", createTable)).To(Succeed())
		inKeystones := "CREATE TABLE `" + accountOf("keystone").Database + "`.t (a INT)"
		Expect(execute("glance", inKeystones)).To(MatchError(ContainSubstring("denied")))

		awaitServiceStatus(cloud,
			HaveField("URL", "https://c.d"), HaveField("Steps", HaveLen(2)), HaveField("Populated", true))
		Expect(cloud.Status.Endpoint).To(Equal("https://a.b/v3"))

		controller.ExpectNoWrites("--keystone-image=newer")
		Expect(fetchSecret("wildcard")).To(Equal(certificate))
		ingress := kittest.Fetch[networkingv1.Ingress](ctx, cluster, namespace, "keystone")
		Expect(ingress.Annotations).NotTo(HaveKey(ContainSubstring("issuer")))
	})

	It("reports the last lines of a failed step without secrets, and goes on with the other services", func() {
		cloud := submit("keystone: {}, placement: {}")
		await(cloud, "PlacementReady", "JobRunning")

		job := jobs("placement")[0]
		job.Spec.Template.Labels[batchv1.JobNameLabel] = job.Name
		output := "2026-01-01 10:00:00.123 7 ERROR no such column\n" +
			"with " + accountOf("placement").Password + "\n" +
			"at /etc/a.conf:3, No ':' or '=' found in assignment: 'password mine'"
		pod := cluster.RunPod(ctx, namespace, "step", job.Spec.Template, "")
		pod.Status.ContainerStatuses = []corev1.ContainerStatus{{
			Name:         "placement",
			RestartCount: 2,
			LastTerminationState: corev1.ContainerState{
				Terminated: &corev1.ContainerStateTerminated{ExitCode: 1, Message: output},
			},
		}}
		Expect(cluster.Status().Update(ctx, pod)).To(Succeed())

		Expect(await(cloud, common.Stalled, "JobFailed")).To(
			HaveSuffix("ERROR no such column | with *** | at /etc/a.conf:3, No ':' or '=' found in assignment"))
		deployed("keystone")
		expectAbsent(&appsv1.Deployment{ObjectMeta: named("placement")})
	})

	It("keeps the old pods and their files until the steps of a new image are done", func() {
		cloud := submit("keystone: {}")
		before := deployed("keystone")
		config := configOf("keystone", "keystone.conf")

		edit(cloud, func() {
			cloud.Spec.Keystone.Image = "newer"
			cloud.Spec.Keystone.TokenLifetimeSeconds = 600
		})
		await(cloud, "KeystoneReady", "JobRunning")
		Expect(fetchDeployment("keystone")).To(Equal(before))
		Expect(filesOf(before.Spec.Template).Data).To(HaveKeyWithValue("keystone.conf", []byte(config)))

		Eventually(func() string { return imageOf(deployed("keystone")) }).Should(Equal("newer"))
	})

	It("runs no step for a new public URL", func() {
		cloud := submit("keystone: {}")
		deployed("keystone")
		await(cloud, "KeystoneReady", "MemcachedNotReady")
		endpoint := func() (string, error) {
			err := kittest.Reload(ctx, cluster, cloud)
			return cloud.Status.Endpoint, err
		}

		edit(cloud, func() { cloud.Spec.Keystone.Ingress = &v1alpha1.Ingress{Host: "a.b"} })
		Eventually(endpoint).Should(Equal("https://a.b/v3"))
		Expect(jobs("keystone")).To(BeEmpty())

		edit(cloud, func() { cloud.Spec.Keystone.PublicURL = "https://c.d" })
		Eventually(endpoint).Should(Equal("https://c.d/v3"))
		Expect(jobs("keystone")).To(BeEmpty())
	})

	It("claims nothing about a service that it does not check, and keeps its region", func() {
		cloud := submit("keystone: {}")
		await(cloud, "KeystoneReady", "JobRunning")

		// This would need too many Fernet keys.
		edit(cloud, func() {
			cloud.Spec.Keystone.TokenLifetimeSeconds = 2592000
			cloud.Spec.Keystone.KeyRotationSeconds = 600
		})
		await(cloud, "KeystoneReady", "NotChecked")

		edit(cloud, func() { cloud.Spec.Suspend = true })
		await(cloud, "KeystoneReady", "Suspended")

		cloud.Spec.Region = "other"
		Expect(cluster.Update(ctx, cloud)).To(MatchError(ContainSubstring("spec.region")))
	})

	DescribeTable("takes keystone-config for the user's, unless the predecessor wrote it",
		func(fieldManager, wantedStart string) {
			files := &corev1.Secret{
				ObjectMeta: named("keystone-config"),
				StringData: map[string]string{"keystone.conf": "[theirs]"},
			}
			Expect(cluster.Create(ctx, files, client.FieldOwner(fieldManager))).To(Succeed())
			submit("keystone: {}")
			Expect(configOf("keystone", "keystone.conf")).To(HavePrefix(wantedStart))
		},
		Entry(nil, "kubectl", "[theirs]"),
		Entry(nil, build.Predecessor, "[DEFAULT]"),
	)

	It("replaces a service's pods when the user's file changes, and deletes an Ingress that is removed", func() {
		files := createSecret("keystone-config", map[string]string{"policy.yaml": "a"})
		cloud := submit("keystone: {ingress: {host: a.b}}")
		Expect(configOf("keystone", "policy.yaml")).To(Equal("a"))
		ingress := kittest.Fetch[networkingv1.Ingress](ctx, cluster, namespace, "keystone")

		edit(files, func() { files.Data["policy.yaml"] = []byte("b") })
		Eventually(configOf).WithArguments("keystone", "policy.yaml").Should(Equal("b"))

		edit(cloud, func() { cloud.Spec.Keystone.Ingress = nil })
		kittest.AwaitGone(ctx, cluster, ingress)
	})

	It("leaves Ceilometer's number of pods to its autoscaler, and keeps all but the node agents restricted", func() {
		submit("keystone: {}, neutron: {}, nova: {}, cinder: {}, magnum: {}, ceilometer: {}")
		for _, name := range []string{
			"neutron", "neutron-rpc-server", "nova-novncproxy", "cinder-volume", "magnum-conductor",
			"ceilometer-agent-notification",
		} {
			expectRestricted(deployed(name).Spec.Template)
		}

		agent := deployed("ceilometer-agent-notification")
		edit(agent, func() { agent.Spec.Replicas = new(int32(3)) })
		controller.ExpectNoWrites()
		Expect(deployed(agent.Name).Spec.Replicas).To(HaveValue(BeEquivalentTo(3)))

		By("scaling it to zero, which an autoscaler never undoes")
		edit(agent, func() { agent.Spec.Replicas = new(int32(0)) })
		Eventually(deployed).WithArguments(agent.Name).Should(HaveField("Spec.Replicas", HaveValue(BeEquivalentTo(1))))
		controller.ExpectNoWrites()
	})

	It("removes the workload of a removed section, and keeps the data and keys", func() {
		cloud := submit("keystone: {}, glance: {}, barbican: {}")
		children := []client.Object{
			deployed("glance"),
			deployed("barbican"),
			&corev1.Service{ObjectMeta: named("glance")},
			&v1alpha1.Memcached{ObjectMeta: named("glance")},
		}
		key := fetchSecret("barbican-kek")
		config := configOf("barbican", "barbican.conf")
		Expect(config).To(ContainSubstring("kek = " + string(key.Data["kek"])))
		Expect(config).To(MatchRegexp(`kek = \S{43}=\n`))

		edit(cloud, func() {
			cloud.Spec.Glance = nil
			cloud.Spec.Barbican = nil
		})
		for _, child := range children {
			kittest.AwaitGone(ctx, cluster, child)
		}
		await(cloud, "KeystoneReady", "JobRunning")
		Expect(cloud.Status.Conditions).NotTo(ContainElement(HaveField("Type", "GlanceReady")))

		Expect(fetchSecret("barbican-kek")).To(Equal(key))
		claim := fetchClaim("glance")
		Expect(claim.DeletionTimestamp).To(BeNil())
		Expect(claim.OwnerReferences).To(BeEmpty())
		Expect(execute("glance", "SELECT 1")).To(Succeed())
	})

	secretWith := func(name string, entries map[string]string) *corev1.Secret {
		return &corev1.Secret{ObjectMeta: named(name), StringData: entries}
	}
	DescribeTable("stalls with the cause and the fix",
		func(existing client.Object, spec, reason, message string) {
			if existing != nil {
				existing.SetNamespace(namespace)
				Expect(cluster.Create(ctx, existing)).To(Succeed())
			}
			Expect(await(submit(spec), common.Stalled, reason)).To(ContainSubstring(message))
		},
		Entry("no password", nil,
			"keystone: {}, admin: {passwordSecretRef: {name: mine}}", "SecretMissing", "Secret mine does not exist"),
		Entry("no store", nil,
			"keystone: {}, glance: {storage: {enabled: false}}", "InvalidSpec", "spec.glance.storage.enabled is false"),
		Entry("no logo", nil,
			"keystone: {}, horizon: {logo: mine}", "FileMissing", "ConfigMap mine"),
		Entry("one host twice", nil,
			"keystone: {ingress: {host: a.b}}, glance: {ingress: {host: a.b}}", "InvalidSpec", "spec.glance.ingress"),
		Entry("a wrong password for the server",
			secretWith("root", map[string]string{"username": "root", "password": "wrong"}),
			"keystone: {}", "DatabaseRefused", "refuses the password of root"),
		Entry("a damaged key", secretWith("barbican-kek", map[string]string{"kek": "short"}),
			"keystone: {}, barbican: {}", "SecretInvalid", "is not 32 bytes"),
		Entry("the predecessor's database gone", secretWith("keystone-mysql", map[string]string{"ROOT_PASSWORD": "a"}),
			"keystone: {}", "DatabaseLost", "keystone-mysql-master"),
		Entry("another cloud", &v1alpha1.OpenStack{ObjectMeta: named("a-cloud")},
			"keystone: {}", "NamespaceTaken", "OpenStack a-cloud"),
	)
})

var _ = It("runs the exporter without Prometheus's CRDs, and without Keystone", func() {
	bare := kittest.Start(cluster.Scheme(), crds)
	cloud := &v1alpha1.OpenStack{
		ObjectMeta: metav1.ObjectMeta{Namespace: kittest.Namespace(ctx, bare), Name: "cloud"},
		Spec:       v1alpha1.OpenStackSpec{LibvirtdExporter: &v1alpha1.NodeAgent{}},
	}
	bare.Run(ctx, App(noEnv), cloud.Namespace, role)
	Expect(bare.Create(ctx, cloud)).To(Succeed())

	set := kittest.Fetch[appsv1.DaemonSet](ctx, bare, cloud.Namespace, "libvirtd-exporter")
	set.Status.ObservedGeneration = set.Generation
	Expect(bare.Status().Update(ctx, set)).To(Succeed())

	ready := kittest.Await(ctx, bare, cloud, "LibvirtdExporterReady", "Ready")
	Expect(ready.Message).To(ContainSubstring("no node is picked"))
	kittest.Await(ctx, bare, cloud, common.Monitored, "CRDsMissing")
})
