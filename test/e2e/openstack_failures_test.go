package e2e

import (
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/intstr"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/flotilla/flotilla/libs/apis/common"
	"github.com/flotilla/flotilla/libs/apis/infrastructure/v1alpha1"
	"github.com/flotilla/flotilla/test/internal/harness"
)

var _ = Describe(glanceCloud+" in trouble", Ordered, Serial, harness.Slow, harness.Needs(openstack), func() {
	var (
		cloud     *testCloud
		accessKey string
		// sentryReports reads what Glance has sent to its Sentry DSN.
		sentryReports func() string
	)

	BeforeAll(func() {
		cloud = newGlanceCloud()
		cloud.start()
		accessKey = cloud.createEC2Credential()
		cloud.uploadImage()
	})

	It("rolls only the service whose configuration changes", func() {
		var address string
		address, sentryReports = cloud.box.StartHTTPSink()
		otherContainers := cloud.containerIDs("keystone", "mariadb")
		glanceContainers := cloud.containerIDs("glance")

		cloud.edit(func() { cloud.Spec.Glance.SentryDSN = "http://key@" + address + "/1" })
		cloud.awaitReady()

		Expect(cloud.containerIDs("glance")).NotTo(Equal(glanceContainers))
		Expect(cloud.containerIDs("keystone", "mariadb")).To(Equal(otherContainers))
	})

	It("says that an API fails though its pod is Ready, and the service tells Sentry", func() {
		harness.SQL(cloud.Namespace, "RENAME TABLE glance.images TO glance.hidden")
		Expect(cloud.await("GlanceReady", "APIFailing")).To(ContainSubstring("status 500"))
		cloud.await("KeystoneReady", "Ready")

		Eventually(sentryReports).Should(And(
			ContainSubstring("'glance.images' doesn't exist"),
			ContainSubstring(`"release":"glance@`),
		))
		Expect(sentryReports()).NotTo(ContainSubstring("abc #def"))

		harness.SQL(cloud.Namespace, "RENAME TABLE glance.hidden TO glance.images")
		cloud.awaitReady()
	})

	It("quotes a failed step, and keeps the old pods", func() {
		containers := cloud.containerIDs("glance")

		cloud.edit(func() {
			cloud.Spec.Glance.Settings = v1alpha1.OsloSettings{
				"database": {"connection": intstr.FromString("nosuch://user:hidden@host/db")},
			}
		})
		Expect(cloud.await(common.Ready, "JobFailed")).To(And(ContainSubstring("nosuch"), Not(ContainSubstring("hidden"))))
		cloud.expectImageIntact()

		cloud.edit(func() { cloud.Spec.Glance.Settings = nil })
		cloud.awaitReady()
		Expect(cloud.containerIDs("glance")).To(Equal(containers))
	})

	It("gives the database server no option that it refuses, not even after an eviction", func() {
		cloud.edit(func() { cloud.Spec.Database.MySQLConf = v1alpha1.Options{"max_conections": intstr.FromInt32(200)} })
		Expect(cloud.await(common.Ready, "JobFailed")).To(ContainSubstring("max_conections"))
		server := harness.Replace(cloud.box.Pod("mariadb-0"))

		cloud.edit(func() {
			cloud.Spec.Database.MySQLConf = nil
			cloud.Spec.Database.MaxConnections = 200
		})
		harness.AwaitReplacement(server)
		cloud.awaitReady()
		Expect(harness.SQL(cloud.Namespace, "SELECT @@max_connections")).To(HaveSuffix("\n200\n"))
		cloud.expectImageIntact()
	})

	It("uses the predecessor's database where its Secret and Service exist", func() {
		service := &corev1.Service{
			ObjectMeta: cloud.box.Meta("glance-mysql-master"),
			Spec:       harness.Fetch[corev1.Service](cloud.Namespace, "mariadb").Spec,
		}
		service.Spec.ClusterIP = ""
		service.Spec.ClusterIPs = nil
		harness.Create(service)

		Eventually(func() (string, error) {
			return harness.Run("kubectl", "exec", "--namespace", cloud.Namespace, "deployment/glance", "--",
				"grep", "^connection ", "/etc/glance/glance-api.conf")
		}).WithPolling(3 * time.Second).Should(ContainSubstring("@glance-mysql-master."))
		cloud.awaitReady()
		cloud.expectImageIntact()
	})

	It("finds its data when it is made again, and takes a new admin password", func() {
		harness.Delete(cloud.OpenStack, client.PropagationPolicy(metav1.DeletePropagationForeground))
		harness.AwaitGone(cloud.OpenStack)
		adminSecret := cloud.secret("mine")
		harness.Edit(adminSecret, func() { adminSecret.Data["password"] = []byte("123456") })

		cloud.clearServerFields()
		harness.Create(cloud.OpenStack)
		cloud.awaitReady()

		cloud.shell.Env = "OS_PASSWORD=123456"
		cloud.expectImageIntact()
		Expect(cloud.shell.Run("openstack ec2 credentials list -f value -c Access")).To(Equal(accessKey))
	})
})
