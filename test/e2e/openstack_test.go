package e2e

import (
	"regexp"
	"slices"
	"strings"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/intstr"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/flotilla/flotilla/libs/apis/common"
	"github.com/flotilla/flotilla/libs/apis/infrastructure/v1alpha1"
	"github.com/flotilla/flotilla/libs/kit/kittest"
	"github.com/flotilla/flotilla/libs/kit/labels"
	"github.com/flotilla/flotilla/libs/kit/workload"
	"github.com/flotilla/flotilla/test/internal/harness"
)

var _ = Describe("A cloud of Keystone and Glance", Ordered, harness.Needs(openstack), func() {
	const odd = "a$b'c@/%"
	var (
		box   harness.Sandbox
		shell harness.Shell
		cloud *v1alpha1.OpenStack
		// token and access are a token and an EC2 credential from before any disturbance.
		token, access string
	)
	edit := func(change func()) { GinkgoHelper(); kittest.Edit(ctx, harness.Cluster, cloud, change) }
	await := func(condition, reason string) string {
		GinkgoHelper()
		return kittest.Await(ctx, harness.Cluster, cloud, condition, reason).Message
	}
	secret := func(name string) *corev1.Secret {
		GinkgoHelper()
		return kittest.Fetch[corev1.Secret](ctx, harness.Cluster, box.Namespace, name)
	}
	pods := func(instance string) []corev1.Pod {
		return slices.DeleteFunc(workload.NotTerminating(box.PodsOf(openstack)), func(pod corev1.Pod) bool { return pod.Labels[labels.Instance] != instance })
	}
	kubectl := func(args ...string) string {
		GinkgoHelper()
		return harness.Do("kubectl", append([]string{"--namespace", box.Namespace}, args...)...)
	}
	expectCredentialsWork := func() {
		GinkgoHelper()
		Expect(shell.Run(`env -i HOME=/tmp openstack --os-auth-type admin_token --os-endpoint $OS_AUTH_URL --os-token "$1" credential list -f value`, token)).
			To(And(ContainSubstring(access), ContainSubstring(`"secret"`)))
	}
	expectImageIntact := func() {
		GinkgoHelper()
		shell.Run("rm -f fetched; openstack image save --file fetched disk; cmp disk fetched")
	}
	small := func() *v1alpha1.Glance {
		glance := &v1alpha1.Glance{}
		glance.Workers = 1
		return glance
	}

	BeforeAll(func() {
		box = harness.NewSandbox()
		for name, entries := range map[string]map[string]string{
			"mine":            {"password": odd},
			"mariadb":         {"password": "123456"},
			"glance-keystone": {"password": "abc #def" + odd},
			"glance-mysql":    {"USER": "glance", "PASSWORD": odd, "DATABASE": "glance"},
			"keystone-mysql":  {"USER": "keystone", "PASSWORD": "abc #def", "DATABASE": "keystone"},
		} {
			Expect(harness.Cluster.Create(ctx, &corev1.Secret{ObjectMeta: box.Meta(name), StringData: entries})).To(Succeed())
		}
		cloud = &v1alpha1.OpenStack{ObjectMeta: box.Meta("cloud"), Spec: v1alpha1.OpenStackSpec{
			Keystone: &v1alpha1.Keystone{}, Glance: small(),
			Admin: v1alpha1.Admin{PasswordSecretRef: &v1alpha1.SecretKey{Name: "mine"}},
			Cache: v1alpha1.Cache{Replicas: 1, Megabytes: 32},
		}}
		cloud.Spec.Keystone.Workers = 1
	})

	It("comes up with odd passwords, though its controller is killed on the way", func() {
		Expect(harness.Cluster.Create(ctx, cloud)).To(Succeed())
		Eventually(pods).WithArguments("keystone-schema").ShouldNot(BeEmpty())
		openstack.Kill()
		Eventually(func() string {
			output, _ := harness.Try("kubectl", "logs", "--namespace", box.Namespace, "deployment/keystone")
			return output
		}).WithTimeout(10*time.Minute).WithPolling(500*time.Millisecond).Should(ContainSubstring("POST /v3/auth/tokens"), "registration never starts")
		openstack.Kill()
		harness.AwaitCloud(cloud)

		shell = box.Shell(cloud)
		Expect(strings.Split(shell.Run("openstack endpoint list -f value -c 'Service Type' -c Interface"), "\n")).To(ConsistOf(
			"identity admin", "identity internal", "identity public", "image internal", "image public"))
	})

	It("issues a token, and gives an image back byte for byte", func() {
		token = shell.Run("env -i HOME=/tmp OS_CLIENT_CONFIG_FILE=/etc/admin/clouds.yaml openstack --os-cloud cloud token issue -f value -c id")
		access = shell.Run("openstack ec2 credentials create -f value -c access")
		shell.Run("head -c 20000000 /dev/urandom >disk; openstack image create --file disk disk")
		expectImageIntact()
	})

	It("keeps a pod in another namespace out of its caches", func() {
		harness.NewSandbox().Stranger().ExpectCachesClosed(box.Namespace)
	})

	registrations(func() (harness.Shell, *v1alpha1.OpenStack) { return shell, cloud })

	It("writes neither to Kubernetes nor to Keystone at rest, nor after a restart", func() {
		writes := func() []string {
			return regexp.MustCompile(`(PUT|PATCH|DELETE|POST) /v3/(users|services|endpoints|projects|roles|domains)\S*`).FindAllString(kubectl("logs", "deployment/keystone"), -1)
		}
		before := writes()
		Expect(before).NotTo(BeEmpty())
		harness.ExpectNoWrites(box.Namespace, func() {
			openstack.Scale(0)
			openstack.Scale(1)
			time.Sleep(25 * time.Second)
		})
		Expect(writes()).To(Equal(before))
	})

	It("keeps its keys, tokens and credentials when Keystone's workload is deleted", func() {
		fernet, credential := secret("keystone-fernet"), secret("keystone-credential")
		edit(func() { cloud.Labels = map[string]string{"applied": "again"} })
		harness.Delete(cloud.Namespace, "deployment/keystone")
		Eventually(func() bool {
			return slices.ContainsFunc(pods("keystone"), func(pod corev1.Pod) bool { return workload.PodReady(&pod) })
		}).Should(BeTrue())
		harness.AwaitCloud(cloud)
		Expect(secret(fernet.Name)).To(Equal(fernet))
		Expect(secret(credential.Name)).To(Equal(credential))
		expectCredentialsWork()
	})

	It("rotates its keys once, with no restart, and still takes an earlier token", func() {
		before, fernet := pods("keystone"), secret("keystone-fernet")
		kittest.Edit(ctx, harness.Cluster, fernet, func() {
			fernet.Annotations["flotilla.dev/rotated-at"] = time.Now().Add(-time.Hour).Format(time.RFC3339)
		})
		Eventually(func() []string {
			// A change to the pod has the kubelet look at its Secrets now, and not within a minute.
			kubectl("annotate", "pod", before[0].Name, "--overwrite", "looked="+time.Now().Format(time.TimeOnly))
			return strings.Fields(kubectl("exec", before[0].Name, "--", "ls", "/etc/keystone/fernet-keys"))
		}).WithPolling(2 * time.Second).Should(Equal([]string{"0", "1", "2"}))
		expectCredentialsWork()
		Expect(harness.Lives(pods("keystone"))).To(Equal(harness.Lives(before)))
	})

	It("removes a section's workload and catalog entry, and finds the data again later", func() {
		keystone := harness.Lives(pods("keystone"))
		edit(func() { cloud.Spec.Glance = nil })
		kittest.AwaitGone(ctx, harness.Cluster, &appsv1.Deployment{ObjectMeta: box.Meta("glance")})
		harness.AwaitCloud(cloud)
		Expect(shell.Run("openstack service list -f value -c Type")).To(Equal("identity"))

		edit(func() { cloud.Spec.Glance = small() })
		harness.AwaitCloud(cloud)
		expectImageIntact()
		Expect(harness.Lives(pods("keystone"))).To(Equal(keystone))
	})

	Context("in trouble", harness.Slow, func() {
		var reports func() string

		It("rolls only the service whose configuration changes", func() {
			var address string
			address, reports = box.Sink()
			others, glance := harness.Lives(append(pods("keystone"), pods("mariadb")...)), harness.Lives(pods("glance"))
			edit(func() { cloud.Spec.Glance.SentryDSN = "http://key@" + address + "/1" })
			harness.AwaitCloud(cloud)
			Expect(harness.Lives(pods("glance"))).NotTo(Equal(glance))
			Expect(harness.Lives(append(pods("keystone"), pods("mariadb")...))).To(Equal(others))
		})

		It("says that an API fails though its pod is Ready, and the service tells Sentry", func() {
			harness.SQL(box.Namespace, "RENAME TABLE glance.images TO glance.hidden")
			Expect(await("GlanceReady", "APIFailing")).To(ContainSubstring("status 500"))
			await("KeystoneReady", "Ready")
			Eventually(reports).Should(And(ContainSubstring("'glance.images' doesn't exist"), ContainSubstring(`"release":"glance@`)))
			Expect(reports()).NotTo(ContainSubstring("abc #def"))
			harness.SQL(box.Namespace, "RENAME TABLE glance.hidden TO glance.images")
			harness.AwaitCloud(cloud)
		})

		It("quotes a failed step, and keeps the old pods", func() {
			before := harness.Lives(pods("glance"))
			edit(func() {
				cloud.Spec.Glance.Settings = v1alpha1.OsloSettings{"database": {"connection": intstr.FromString("nosuch://user:hidden@host/db")}}
			})
			Expect(await(common.Ready, "JobFailed")).To(And(ContainSubstring("nosuch"), Not(ContainSubstring("hidden"))))
			expectImageIntact()
			edit(func() { cloud.Spec.Glance.Settings = nil })
			harness.AwaitCloud(cloud)
			Expect(harness.Lives(pods("glance"))).To(Equal(before))
		})

		It("gives the database server no option that it refuses, not even after an eviction", func() {
			edit(func() { cloud.Spec.Database.MySQLConf = v1alpha1.Options{"max_conections": intstr.FromInt32(200)} })
			Expect(await(common.Ready, "JobFailed")).To(ContainSubstring("max_conections"))
			before := harness.Replace(box.Pod("mariadb-0"))

			edit(func() { cloud.Spec.Database.MySQLConf, cloud.Spec.Database.MaxConnections = nil, 200 })
			harness.AwaitSuccessor(before)
			harness.AwaitCloud(cloud)
			Expect(harness.SQL(box.Namespace, "SELECT @@max_connections")).To(HaveSuffix("\n200\n"))
			expectImageIntact()
		})

		It("uses the predecessor's database where its Secret and Service exist", func() {
			writer := &corev1.Service{ObjectMeta: box.Meta("glance-mysql-master"), Spec: kittest.Fetch[corev1.Service](ctx, harness.Cluster, box.Namespace, "mariadb").Spec}
			writer.Spec.ClusterIP, writer.Spec.ClusterIPs = "", nil
			Expect(harness.Cluster.Create(ctx, writer)).To(Succeed())
			Eventually(func() (string, error) {
				return harness.Try("kubectl", "exec", "--namespace", box.Namespace, "deployment/glance", "--", "grep", "^connection ", "/etc/glance/glance-api.conf")
			}).WithPolling(3 * time.Second).Should(ContainSubstring("@glance-mysql-master."))
			harness.AwaitCloud(cloud)
			expectImageIntact()
		})

		It("finds its data when it is made again, and takes a new admin password", func() {
			Expect(harness.Cluster.Delete(ctx, cloud, client.PropagationPolicy(metav1.DeletePropagationForeground))).To(Succeed())
			kittest.AwaitGone(ctx, harness.Cluster, cloud)
			mine := secret("mine")
			kittest.Edit(ctx, harness.Cluster, mine, func() { mine.Data["password"] = []byte("123456") })
			cloud = &v1alpha1.OpenStack{ObjectMeta: box.Meta("cloud"), Spec: cloud.Spec}
			Expect(harness.Cluster.Create(ctx, cloud)).To(Succeed())
			harness.AwaitCloud(cloud)
			shell.Run("OS_PASSWORD=123456 openstack image save --file fetched disk; cmp disk fetched")
			Expect(shell.Run("OS_PASSWORD=123456 openstack ec2 credentials list -f value -c Access")).To(Equal(access))
		})
	})

	It("goes with all its pods while Keystone is stopped, and leaves its volumes", func() {
		edit(func() { cloud.Spec.Suspend = true })
		await("KeystoneReady", "Suspended")
		kubectl("scale", "deployment", "keystone", "--replicas=0")
		Expect(harness.Cluster.Delete(ctx, cloud)).To(Succeed())
		kittest.AwaitGone(ctx, harness.Cluster, cloud)
		Eventually(box.PodsOf).WithArguments(openstack).Should(BeEmpty())
		Expect(strings.Fields(kubectl("get", "pvc", "--output", "jsonpath={..metadata.name}"))).To(ConsistOf("glance", "mariadb"))
	})
})

var _ = It("turns the predecessor's ConfigMap into a cloud, under the chart's role", harness.Needs(openstack), func() {
	configMap := &corev1.ConfigMap{
		ObjectMeta: metav1.ObjectMeta{Namespace: harness.System, Name: "operator-config"},
		Data:       map[string]string{"operator-config.yaml": "{region: north, chronyd: {enabled: false}, libvirtd_exporter: {enabled: false}}"},
	}
	Expect(harness.Cluster.Create(ctx, configMap)).To(Succeed())
	DeferCleanup(harness.Do, "kubectl", "delete", "namespace", "openstack", "--ignore-not-found")
	DeferCleanup(func() error { return harness.Cluster.Delete(ctx, configMap) })
	cloud := kittest.Fetch[v1alpha1.OpenStack](ctx, harness.Cluster, "openstack", "openstack")
	Expect(cloud.Spec.Region).To(BeEquivalentTo("north"))

	kittest.Edit(ctx, harness.Cluster, configMap, func() { configMap.Data["operator-config.yaml"] = "regoin: north" })
	kittest.Await(ctx, harness.Cluster, cloud, "ConfigAccepted", "InvalidConfig")
	Eventually(func() string {
		return harness.Do("kubectl", "events", "--namespace", harness.System, "--for", "configmap/operator-config")
	}).
		Should(ContainSubstring(`the nearest valid key is "region"`))
})
