package e2e

import (
	"regexp"
	"strings"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/flotilla/flotilla/libs/apis/infrastructure/v1alpha1"
	"github.com/flotilla/flotilla/test/internal/harness"
)

const glanceCloud = "A cloud of Keystone and Glance"

// keystoneWrite matches a request in Keystone's log that changes users or the catalog.
var keystoneWrite = regexp.MustCompile(
	`(PUT|PATCH|DELETE|POST) /v3/(users|services|endpoints|projects|roles|domains)\S*`,
)

var _ = Describe(glanceCloud, Ordered, Serial, harness.Needs(openstack), func() {
	var (
		cloud *testCloud
		// These date from before any disturbance.
		token     string
		accessKey string
	)

	expectCredentialsWork := func() {
		GinkgoHelper()
		credentials := cloud.shell.Run(`env -i HOME=/tmp OS_CACERT=$OS_CACERT \
			openstack --os-auth-type admin_token --os-endpoint $OS_AUTH_URL \
			--os-token "$1" credential list -f value`, token)
		Expect(credentials).To(And(ContainSubstring(accessKey), ContainSubstring(`"secret"`)))
	}

	BeforeAll(func() { cloud = newGlanceCloud() })

	It("comes up with odd passwords, though its controller is killed on the way", func() {
		harness.Create(cloud.OpenStack)

		By("killing the controller during Keystone's schema migration")
		Eventually(cloud.pods).WithArguments("keystone-schema").ShouldNot(BeEmpty())
		openstack.Kill()

		By("killing it as it registers the services")
		keystoneLog := func() (string, error) {
			return harness.Run("kubectl", "logs", "--namespace", cloud.Namespace, "deployment/keystone")
		}
		Eventually(keystoneLog, 10*time.Minute, 500*time.Millisecond).
			Should(ContainSubstring("POST /v3/auth/tokens"), "registration never starts")
		openstack.Kill()

		cloud.awaitReady()
		cloud.startShell()
		endpoints := cloud.shell.Run("openstack endpoint list -f value -c 'Service Type' -c Interface")
		Expect(strings.Split(endpoints, "\n")).To(ConsistOf(
			"identity admin", "identity internal", "identity public", "image internal", "image public"))
	})

	It("issues a token, and gives an image back byte for byte", func() {
		token = cloud.shell.Run(`env -i HOME=/tmp \
			openstack --os-cloud cloud token issue -f value -c id`)
		accessKey = cloud.createEC2Credential()
		cloud.uploadImage()
		cloud.expectImageIntact()
	})

	It("keeps a pod in another namespace out of its caches", func() {
		harness.NewSandbox().StartOutsider().ExpectCachesClosed(cloud.Namespace)
	})

	identitySpecs(func() *testCloud { return cloud })

	It("writes neither to Kubernetes nor to Keystone at rest, nor after a restart", func() {
		keystoneWrites := func() []string {
			return keystoneWrite.FindAllString(cloud.box.Kubectl("logs", "deployment/keystone"), -1)
		}
		before := keystoneWrites()
		Expect(before).NotTo(BeEmpty())

		harness.ExpectNoWrites(cloud.Namespace, func() {
			openstack.Restart()
			time.Sleep(25 * time.Second)
		})
		Expect(keystoneWrites()).To(Equal(before))
	})

	It("keeps its keys, tokens and credentials when Keystone's workload is deleted", func() {
		fernetKeys := cloud.secret("keystone-fernet")
		credentialKeys := cloud.secret("keystone-credential")

		cloud.edit(func() { cloud.Labels = map[string]string{"applied": "again"} })
		harness.DeleteAndWait(cloud.Namespace, "deployment/keystone")
		Eventually(func() []corev1.Pod { return harness.ReadyPods(cloud.pods("keystone")) }).ShouldNot(BeEmpty())
		cloud.awaitReady()

		Expect(cloud.secret(fernetKeys.Name)).To(Equal(fernetKeys))
		Expect(cloud.secret(credentialKeys.Name)).To(Equal(credentialKeys))
		expectCredentialsWork()
	})

	It("rotates its keys once, with no restart, and still takes an earlier token", func() {
		pods := cloud.pods("keystone")
		fernetKeys := cloud.secret("keystone-fernet")

		harness.Edit(fernetKeys, func() {
			fernetKeys.Annotations["flotilla.dev/rotated-at"] = time.Now().Add(-time.Hour).Format(time.RFC3339)
		})
		Eventually(func() []string {
			// A change to the pod makes the kubelet refresh its Secrets at once, and not within a minute.
			cloud.box.Kubectl("annotate", "pod", pods[0].Name, "--overwrite", "looked="+time.Now().Format(time.TimeOnly))
			return strings.Fields(cloud.box.Kubectl("exec", pods[0].Name, "--", "ls", "/etc/keystone/fernet-keys"))
		}).WithPolling(2 * time.Second).Should(Equal([]string{"0", "1", "2"}))

		expectCredentialsWork()
		Expect(cloud.containerIDs("keystone")).To(Equal(harness.ContainerIDs(pods)))
	})

	It("removes a section's workload and catalog entry, and finds the data again later", func() {
		keystoneContainers := cloud.containerIDs("keystone")

		cloud.edit(func() { cloud.Spec.Glance = nil })
		harness.AwaitGone(&appsv1.Deployment{ObjectMeta: cloud.box.Meta("glance")})
		cloud.awaitReady()
		Expect(cloud.shell.Run("openstack service list -f value -c Type")).To(Equal("identity"))

		cloud.edit(func() { cloud.Spec.Glance = smallGlance() })
		cloud.awaitReady()
		cloud.expectImageIntact()
		Expect(cloud.containerIDs("keystone")).To(Equal(keystoneContainers))
	})

	It("goes with all its pods while Keystone is stopped, and leaves its volumes", func() {
		cloud.edit(func() { cloud.Spec.Suspend = true })
		cloud.await("KeystoneReady", "Suspended")
		cloud.box.Kubectl("scale", "deployment", "keystone", "--replicas=0")

		harness.Delete(cloud.OpenStack)
		harness.AwaitGone(cloud.OpenStack)
		Eventually(cloud.box.PodsOf).WithArguments(openstack).Should(BeEmpty())
		Expect(cloud.box.Claims()).To(ConsistOf(HaveField("Name", "glance"), HaveField("Name", "mariadb")))
	})
})

// Only the Serial spec that moves a cloud from the predecessor uses the same fixed names.
var _ = It("turns the predecessor's ConfigMap into a cloud, under the chart's role", harness.Needs(openstack), func() {
	const key = "operator-config.yaml"
	configMap := &corev1.ConfigMap{
		ObjectMeta: metav1.ObjectMeta{Namespace: harness.System, Name: "operator-config"},
		Data:       map[string]string{key: "{region: north, chronyd: {enabled: false}, libvirtd_exporter: {enabled: false}}"},
	}
	harness.Create(configMap)
	DeferCleanup(func() { harness.Kubectl("delete", "namespace", "openstack", "--ignore-not-found") })
	DeferCleanup(func() { harness.Delete(configMap) })

	cloud := harness.Fetch[v1alpha1.OpenStack]("openstack", "openstack")
	Expect(cloud.Spec.Region).To(BeEquivalentTo("north"))

	harness.Edit(configMap, func() { configMap.Data[key] = "regoin: north" })
	harness.Await(cloud, "ConfigAccepted", "InvalidConfig")
	events := func() string {
		return harness.KubectlIn(harness.System, "events", "--for", "configmap/operator-config")
	}
	Eventually(events).Should(ContainSubstring(`the nearest valid key is "region"`))
})
