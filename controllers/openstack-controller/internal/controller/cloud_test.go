package controller

import (
	"database/sql"
	"strings"
	"time"

	"github.com/go-sql-driver/mysql"
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	appsv1 "k8s.io/api/apps/v1"
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	networkingv1 "k8s.io/api/networking/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/flotilla/flotilla/controllers/openstack-controller/internal/build"
	"github.com/flotilla/flotilla/controllers/openstack-controller/internal/database"
	"github.com/flotilla/flotilla/controllers/openstack-controller/internal/keys"
	"github.com/flotilla/flotilla/libs/apis/common"
	"github.com/flotilla/flotilla/libs/apis/infrastructure/v1alpha1"
	"github.com/flotilla/flotilla/libs/kit/kittest"
)

// execute runs a statement as a service would.
func execute(service, statement string) error {
	account, config := accountOf(service), mysql.NewConfig()
	config.Net, config.Addr, config.User, config.Passwd, config.DBName = "tcp", account.Address, account.User, account.Password, account.Database
	connector, err := mysql.NewConnector(config)
	if err != nil {
		return err
	}
	db := sql.OpenDB(connector)
	defer db.Close()
	_, err = db.ExecContext(ctx, statement)
	return err
}

// expectRestricted has admission check a template against the restricted Pod Security Standard.
func expectRestricted(template corev1.PodTemplateSpec) {
	GinkgoHelper()
	Expect(cluster.Create(ctx, &corev1.Pod{ObjectMeta: named("trial"), Spec: template.Spec}, client.DryRunAll)).To(Succeed())
}

// deployed finishes Jobs until a Deployment exists, and returns it.
func deployed(name string) *appsv1.Deployment {
	GinkgoHelper()
	deployment := &appsv1.Deployment{ObjectMeta: named(name)}
	Eventually(func() error {
		service, _, _ := strings.Cut(name, "-")
		finishJobs(service)
		return kittest.Reload(ctx, cluster, deployment)
	}).Should(Succeed())
	return deployment
}

// configOf returns a file that the pods of a Deployment get.
func configOf(deployment, file string) string {
	GinkgoHelper()
	return string(secret(deployed(deployment).Spec.Template.Spec.Volumes[0].Secret.SecretName).Data[file])
}

func expectAbsent(object client.Object) {
	GinkgoHelper()
	Expect(kittest.Reload(ctx, cluster, object)).To(MatchError(apierrors.IsNotFound, "not found"))
}

// No pod here turns Ready, so the controller asks no API. The suite on kind covers that.
var _ = Describe("A cloud", func() {
	var (
		controller *kittest.Controller
		cloud      *v1alpha1.OpenStack
	)
	await := func(condition, reason string) string {
		GinkgoHelper()
		return kittest.Await(ctx, cluster, cloud, condition, reason).Message
	}
	edit := func(change func()) { GinkgoHelper(); kittest.Edit(ctx, cluster, cloud, change) }

	BeforeEach(func() { controller = cluster.Run(ctx, App(noEnv), namespace, role) })

	It("gets a database, steps and restricted pods for each service, and then no more writes", func() {
		certificate := createSecret("wildcard", map[string]string{"tls.crt": "mine"})
		cloud = submit(`keystone: {replicas: 2, ingress: {host: a.b, tlsSecretName: wildcard}}, placement: {}, barbican: {}, heat: {},
  glance: {ingress: {host: c.d, tlsSecretName: wildcard}}, horizon: {ingress: {host: e.f, tlsSecretName: wildcard}}`)
		await("KeystoneReady", "JobRunning")
		Expect(jobs("keystone")).To(ConsistOf(HaveField("Name", HavePrefix("keystone-db-sync-"))))
		expectRestricted(jobs("keystone")[0].Spec.Template)
		expectAbsent(&appsv1.Deployment{ObjectMeta: named("keystone")})

		for _, name := range []string{"keystone", "placement", "glance", "barbican", "heat-api", "heat-engine", "horizon", "rabbitmq-heat"} {
			expectRestricted(deployed(name).Spec.Template)
		}
		expectRestricted(kittest.Fetch[batchv1.CronJob](ctx, cluster, namespace, "heat").Spec.JobTemplate.Spec.Template)
		Expect(execute("glance", "CREATE TABLE t (a INT)")).To(Succeed())
		Expect(execute("glance", "CREATE TABLE `"+accountOf("keystone").Database+"`.t (a INT)")).To(MatchError(ContainSubstring("denied")))

		Eventually(func(g Gomega) {
			g.Expect(kittest.Reload(ctx, cluster, cloud)).To(Succeed())
			g.Expect(cloud.Status.Services).To(ContainElement(And(HaveField("URL", "https://c.d"), HaveField("Steps", HaveLen(2)), HaveField("Populated", true))))
		}).Should(Succeed())
		Expect(cloud.Status.Endpoint).To(Equal("https://a.b/v3"))
		controller.ExpectNoWrites("--keystone-image=newer")
		Expect(secret("wildcard")).To(Equal(certificate))
		Expect(kittest.Fetch[networkingv1.Ingress](ctx, cluster, namespace, "keystone").Annotations).NotTo(HaveKey(ContainSubstring("issuer")))
	})

	It("reports the last lines of a failed step without secrets, and goes on with the other services", func() {
		cloud = submit("keystone: {}, placement: {}")
		await("PlacementReady", "JobRunning")
		job, account := jobs("placement")[0], accountOf("placement")
		job.Spec.Template.Labels[batchv1.JobNameLabel] = job.Name
		pod := cluster.RunPod(ctx, namespace, "step", job.Spec.Template, "")
		pod.Status.ContainerStatuses = []corev1.ContainerStatus{{Name: "placement", RestartCount: 2, LastTerminationState: corev1.ContainerState{
			Terminated: &corev1.ContainerStateTerminated{ExitCode: 1, Message: "2026-01-01 10:00:00.123 7 ERROR no such column\nwith " + account.Password +
				"\nat /etc/a.conf:3, No ':' or '=' found in assignment: 'password mine'"},
		}}}
		Expect(cluster.Status().Update(ctx, pod)).To(Succeed())
		Expect(await(common.Stalled, "JobFailed")).To(HaveSuffix("ERROR no such column | with *** | at /etc/a.conf:3, No ':' or '=' found in assignment"))
		deployed("keystone")
		expectAbsent(&appsv1.Deployment{ObjectMeta: named("placement")})
	})

	It("keeps the old pods and their files until the steps of a new image are done", func() {
		cloud = submit("keystone: {}")
		before, config := deployed("keystone"), configOf("keystone", "keystone.conf")
		edit(func() { cloud.Spec.Keystone.Image, cloud.Spec.Keystone.TokenLifetimeSeconds = "newer", 600 })
		await("KeystoneReady", "JobRunning")
		Expect(kittest.Fetch[appsv1.Deployment](ctx, cluster, namespace, "keystone")).To(Equal(before))
		Expect(secret(before.Spec.Template.Spec.Volumes[0].Secret.SecretName).Data).To(HaveKeyWithValue("keystone.conf", []byte(config)))
		Eventually(func() string { return deployed("keystone").Spec.Template.Spec.Containers[0].Image }).Should(Equal("newer"))
	})

	It("does not take over another's user on an outside server", func() {
		theirs := database.Account{Address: root.Address, User: namespace + "_keystone", Password: "theirs", Database: namespace + "_keystone"}
		Expect(theirs.Provide(ctx, root, false)).To(Succeed())
		cloud = submit("keystone: {}")
		Expect(await(common.Stalled, "DatabaseRefused")).To(ContainSubstring("Secret keystone-mysql"))
		Expect(theirs.Inspect(ctx)).To(BeZero())
	})

	It("claims nothing about a service that it does not check, and keeps its region", func() {
		cloud = submit("keystone: {}")
		await("KeystoneReady", "JobRunning")
		edit(func() {
			cloud.Spec.Keystone.TokenLifetimeSeconds, cloud.Spec.Keystone.KeyRotationSeconds = 2592000, 600
		})
		await("KeystoneReady", "NotChecked")
		edit(func() { cloud.Spec.Suspend = true })
		await("KeystoneReady", "Suspended")
		cloud.Spec.Region = "other"
		Expect(cluster.Update(ctx, cloud)).To(MatchError(ContainSubstring("spec.region")))
	})

	DescribeTable("takes keystone-config for the user's unless the predecessor wrote it",
		func(manager, start string) {
			written := &corev1.Secret{ObjectMeta: named("keystone-config"), StringData: map[string]string{"keystone.conf": "[theirs]"}}
			Expect(cluster.Create(ctx, written, client.FieldOwner(manager))).To(Succeed())
			cloud = submit("keystone: {}")
			Expect(configOf("keystone", "keystone.conf")).To(HavePrefix(start))
		},
		Entry(nil, "kubectl", "[theirs]"), Entry(nil, build.Predecessor, "[DEFAULT]"),
	)

	DescribeTable("never makes a key again while its database has tables",
		func(service, deployment, condition, name string) {
			cloud = submit("keystone: {}, barbican: {}, heat: {}")
			before := deployed(deployment)
			Expect(execute(service, "CREATE TABLE t (a INT)")).To(Succeed())
			// A pass that began before the table was there could still make a key.
			Eventually(func() ([]v1alpha1.ServiceStatus, error) {
				err := kittest.Reload(ctx, cluster, cloud)
				return cloud.Status.Services, err
			}).Should(ContainElement(HaveField("Populated", true)))
			key := secret(name)
			Expect(key.OwnerReferences).To(BeEmpty())
			Expect(cluster.Delete(ctx, key)).To(Succeed())
			Expect(await(condition, "KeyMissing")).To(HavePrefix("Secret " + name + " is missing"))
			expectAbsent(key.DeepCopy())

			createSecret(name, build.Entries(key))
			Eventually(func(g Gomega) {
				g.Expect(kittest.Reload(ctx, cluster, cloud)).To(Succeed())
				g.Expect(cloud.Status.Conditions).NotTo(ContainElement(HaveField("Reason", "KeyMissing")))
			}).Should(Succeed())
			Expect(deployed(deployment)).To(Equal(before))
		},
		Entry(nil, "barbican", "barbican", "BarbicanReady", "barbican-kek"),
		Entry(nil, "keystone", "keystone", "KeystoneReady", "keystone-credential"),
		Entry(nil, "heat", "heat-api", "HeatReady", "heat-encryption"),
	)

	It("rolls a service when the user's file changes, and deletes an Ingress that is removed", func() {
		written := createSecret("keystone-config", map[string]string{"policy.yaml": "a"})
		cloud = submit("keystone: {ingress: {host: a.b}}")
		Expect(configOf("keystone", "policy.yaml")).To(Equal("a"))
		ingress := kittest.Fetch[networkingv1.Ingress](ctx, cluster, namespace, "keystone")
		kittest.Edit(ctx, cluster, written, func() { written.Data["policy.yaml"] = []byte("b") })
		Eventually(configOf).WithArguments("keystone", "policy.yaml").Should(Equal("b"))
		edit(func() { cloud.Spec.Keystone.Ingress = nil })
		kittest.AwaitGone(ctx, cluster, ingress)
	})

	It("leaves Ceilometer's number of pods to its autoscaler, and keeps all but the node agents restricted", func() {
		cloud = submit("keystone: {}, neutron: {}, nova: {}, cinder: {}, magnum: {}, ceilometer: {}")
		for _, name := range []string{"neutron", "neutron-rpc-server", "nova-novncproxy", "cinder-volume", "magnum-conductor", "ceilometer-agent-notification"} {
			expectRestricted(deployed(name).Spec.Template)
		}
		agent := deployed("ceilometer-agent-notification")
		kittest.Edit(ctx, cluster, agent, func() { agent.Spec.Replicas = new(int32(3)) })
		controller.ExpectNoWrites()
		Expect(deployed(agent.Name).Spec.Replicas).To(HaveValue(BeEquivalentTo(3)))
	})

	It("removes the workload of a removed section, and keeps the data and keys", func() {
		cloud = submit("keystone: {}, glance: {}, barbican: {}")
		workloads := []client.Object{deployed("glance"), deployed("barbican"), &corev1.Service{ObjectMeta: named("glance")}, &v1alpha1.Memcached{ObjectMeta: named("glance")}}
		key := secret("barbican-kek")
		Expect(configOf("barbican", "barbican.conf")).To(And(ContainSubstring("kek = "+string(key.Data["kek"])), MatchRegexp(`kek = \S{43}=\n`)))
		edit(func() { cloud.Spec.Glance, cloud.Spec.Barbican = nil, nil })
		for _, object := range workloads {
			kittest.AwaitGone(ctx, cluster, object)
		}
		await("KeystoneReady", "JobRunning")
		Expect(cloud.Status.Conditions).NotTo(ContainElement(HaveField("Type", "GlanceReady")))
		Expect(secret("barbican-kek")).To(Equal(key))
		Expect(kittest.Fetch[corev1.PersistentVolumeClaim](ctx, cluster, namespace, "glance")).To(And(HaveField("DeletionTimestamp", BeNil()), HaveField("OwnerReferences", BeEmpty())))
		Expect(execute("glance", "SELECT 1")).To(Succeed())
	})

	It("rotates the Fernet keys once when due, however late, and restarts nothing", func() {
		cloud = submit("keystone: {}")
		before, fernet := deployed("keystone"), secret("keystone-fernet")
		kittest.Edit(ctx, cluster, fernet, func() { fernet.Annotations[rotatedAnnotation] = time.Now().Add(-5 * time.Hour).Format(time.RFC3339) })
		Eventually(func() map[string][]byte { return secret("keystone-fernet").Data }).Should(HaveKey("2"))
		controller.ExpectNoWrites()
		Expect(secret("keystone-fernet").Data).To(And(HaveLen(3), HaveKeyWithValue("1", fernet.Data["1"]), HaveKeyWithValue("2", fernet.Data["0"])))
		Expect(deployed("keystone")).To(Equal(before))
	})

	It("takes over the predecessor's keys, so that they outlive its DaemonSet", func() {
		theirs := &corev1.Secret{ObjectMeta: named("keystone-fernet"), Data: keys.NewRepository()}
		theirs.OwnerReferences = []metav1.OwnerReference{{APIVersion: "apps/v1", Kind: "DaemonSet", Name: "keystone", UID: "1"}}
		Expect(cluster.Create(ctx, theirs)).To(Succeed())
		cloud = submit("keystone: {}")
		deployed("keystone")
		Expect(secret("keystone-fernet")).To(And(HaveField("Data", theirs.Data), HaveField("OwnerReferences", BeEmpty())))
	})

	DescribeTable("sets a database password as it is",
		func(password string) {
			createSecret("keystone-mysql", map[string]string{"USER": namespace + "'", "PASSWORD": password, "DATABASE": namespace + "`%"})
			cloud = submit("keystone: {}")
			await("KeystoneReady", "JobRunning")
			Expect(execute("keystone", "CREATE TABLE t (a INT)")).To(Succeed())
		},
		Entry(nil, "abc #def"), Entry(nil, "123456"), Entry(nil, "a$b'c@/%"), Entry(nil, `?\'; --`),
	)

	DescribeTable("stalls with the cause and the fix",
		func(existing client.Object, spec, reason, message string) {
			if existing != nil {
				existing.SetNamespace(namespace)
				Expect(cluster.Create(ctx, existing)).To(Succeed())
			}
			cloud = submit(spec)
			Expect(await(common.Stalled, reason)).To(ContainSubstring(message))
		},
		Entry("no password", nil, "keystone: {}, admin: {passwordSecretRef: {name: mine}}", "SecretMissing", "Secret mine does not exist"),
		Entry("no store", nil, "keystone: {}, glance: {storage: {enabled: false}}", "InvalidSpec", "spec.glance.storage.enabled is false"),
		Entry("no logo", nil, "keystone: {}, horizon: {logo: mine}", "FileMissing", "ConfigMap mine"),
		Entry("one host twice", nil, "keystone: {ingress: {host: a.b}}, glance: {ingress: {host: a.b}}", "InvalidSpec", "spec.glance.ingress"),
		Entry("a wrong password for the server", &corev1.Secret{ObjectMeta: named("root"), StringData: map[string]string{"username": "root", "password": "wrong"}},
			"keystone: {}", "DatabaseRefused", "refuses the password of root"),
		Entry("a damaged key", &corev1.Secret{ObjectMeta: named("barbican-kek"), StringData: map[string]string{"kek": "short"}},
			"keystone: {}, barbican: {}", "SecretInvalid", "is not 32 bytes"),
		Entry("the predecessor's database gone", &corev1.Secret{ObjectMeta: named("keystone-mysql"), StringData: map[string]string{"ROOT_PASSWORD": "a"}},
			"keystone: {}", "DatabaseLost", "keystone-mysql-master"),
		Entry("another cloud", &v1alpha1.OpenStack{ObjectMeta: named("a-cloud")}, "keystone: {}", "NamespaceTaken", "OpenStack a-cloud"),
	)

	It("runs its own restricted database server, refuses to shrink it, and goes at once though Keystone never came up", func() {
		cloud = &v1alpha1.OpenStack{ObjectMeta: named("cloud"), Spec: v1alpha1.OpenStackSpec{Keystone: &v1alpha1.Keystone{}}}
		Expect(cluster.Create(ctx, cloud)).To(Succeed())
		await("KeystoneReady", "DatabaseStarting")
		server := kittest.Fetch[appsv1.StatefulSet](ctx, cluster, namespace, "mariadb")
		expectRestricted(server.Spec.Template)
		controller.ExpectNoWrites()

		By("keeping the server as it is while a new image is on trial, or an outside server does not work")
		edit(func() { cloud.Spec.Database.Image = "newer" })
		await(common.Reconciling, "JobRunning")
		expectRestricted(jobs("mariadb-trial")[0].Spec.Template)
		edit(func() {
			cloud.Spec.Database = v1alpha1.Database{External: &v1alpha1.ExternalDatabase{Host: "127.0.0.1", AdminSecretName: "absent"}}
		})
		await(common.Stalled, "SecretMissing")
		Expect(kittest.Fetch[appsv1.StatefulSet](ctx, cluster, namespace, "mariadb")).To(Equal(server))

		bindClaim("mariadb")
		edit(func() { cloud.Spec.Database.External, cloud.Spec.Database.Size = nil, new(resource.MustParse("1Gi")) })
		Expect(await(common.Stalled, "VolumeUnchanged")).To(HavePrefix("spec.database.size: volumes cannot shrink"))

		controller.Stop()
		Expect(cluster.Delete(ctx, cloud)).To(Succeed())
		expectAbsent(cloud)
		Expect(secret("mariadb").OwnerReferences).To(BeEmpty())
	})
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
	Expect(kittest.Await(ctx, bare, cloud, "LibvirtdExporterReady", "Ready").Message).To(ContainSubstring("no node is picked"))
	kittest.Await(ctx, bare, cloud, common.Monitored, "CRDsMissing")
})

var _ = Describe("A Rabbitmq", func() {
	It("waits for its login, keeps it out of the pod, and restarts when it changes", func() {
		controller := cluster.Run(ctx, App(noEnv), namespace, role)
		broker := &v1alpha1.Rabbitmq{ObjectMeta: named("a"), Spec: v1alpha1.RabbitmqSpec{AuthSecret: "login"}}
		Expect(cluster.Create(ctx, broker)).To(Succeed())
		kittest.Await(ctx, cluster, broker, common.Stalled, "SecretMissing")

		login := createSecret("login", map[string]string{"username": "user", "password": "abc #def"})
		kittest.Edit(ctx, cluster, broker, func() { broker.Labels = map[string]string{"team": "a"} })
		kittest.Await(ctx, cluster, broker, common.Reconciling, "RollingOut")
		before := deployed("rabbitmq-a").Spec.Template
		Expect(before.String()).NotTo(ContainSubstring("abc #def"))
		Expect(kittest.Fetch[corev1.PersistentVolumeClaim](ctx, cluster, namespace, "rabbitmq-a").OwnerReferences).To(BeEmpty())
		controller.ExpectNoWrites()

		kittest.Edit(ctx, cluster, login, func() { login.Data["password"] = []byte("123456") })
		Eventually(func() corev1.PodTemplateSpec { return deployed("rabbitmq-a").Spec.Template }).ShouldNot(Equal(before))
	})
})
