package controller

import (
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/flotilla/flotilla/controllers/openstack-controller/internal/build"
	"github.com/flotilla/flotilla/controllers/openstack-controller/internal/keys"
	"github.com/flotilla/flotilla/libs/kit/kittest"
)

var _ = Describe("A cloud's keys", func() {
	var controller *kittest.Controller
	BeforeEach(func() { controller = runController() })

	DescribeTable("are never generated again while their database has tables",
		func(serviceName, deployment, condition, secretName string) {
			cloud := submit("keystone: {}, barbican: {}, heat: {}")
			before := deployed(deployment)
			Expect(execute(serviceName, createTable)).To(Succeed())
			// A pass that began before the table existed could still generate a key.
			awaitServiceStatus(cloud, HaveField("Populated", true))

			key := fetchSecret(secretName)
			Expect(key.OwnerReferences).To(BeEmpty())
			Expect(cluster.Delete(ctx, key)).To(Succeed())
			Expect(await(cloud, condition, "KeyMissing")).To(HavePrefix("Secret " + secretName + " is missing"))
			expectAbsent(key.DeepCopy())

			createSecret(secretName, build.Entries(key))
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

	It("rotate once when that is due, however late, and restart nothing", func() {
		submit("keystone: {}")
		before := deployed("keystone")
		fernet := fetchSecret("keystone-fernet")

		longAgo := time.Now().Add(-5 * time.Hour).Format(time.RFC3339)
		edit(fernet, func() { fernet.Annotations["flotilla.dev/rotated-at"] = longAgo })
		Eventually(func() map[string][]byte { return fetchSecret("keystone-fernet").Data }).Should(HaveKey("2"))
		controller.ExpectNoWrites()

		rotated := fetchSecret("keystone-fernet").Data
		Expect(rotated).To(HaveLen(3))
		Expect(rotated).To(HaveKeyWithValue("1", fernet.Data["1"]))
		Expect(rotated).To(HaveKeyWithValue("2", fernet.Data["0"]))
		Expect(deployed("keystone")).To(Equal(before))
	})

	It("are taken over from the predecessor, so that they outlive its DaemonSet", func() {
		theirs := &corev1.Secret{ObjectMeta: named("keystone-fernet"), Data: keys.NewRepository()}
		theirs.OwnerReferences = []metav1.OwnerReference{
			{APIVersion: "apps/v1", Kind: "DaemonSet", Name: "keystone", UID: "1"},
		}
		Expect(cluster.Create(ctx, theirs)).To(Succeed())

		submit("keystone: {}")
		deployed("keystone")
		adopted := fetchSecret("keystone-fernet")
		Expect(adopted.Data).To(Equal(theirs.Data))
		Expect(adopted.OwnerReferences).To(BeEmpty())
	})
})
