package cloud

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/flotilla/flotilla/libs/apis/infrastructure/v1alpha1"
	"github.com/flotilla/flotilla/libs/kit/kittest"
	"github.com/flotilla/flotilla/libs/kit/labels"
	"github.com/flotilla/flotilla/test/internal/harness"
)

// images points at the image field of each service with steps.
func images() map[string]*string {
	spec := &cloud.Spec
	return map[string]*string{
		"keystone": &spec.Keystone.Image, "placement": &spec.Placement.Image, "glance": &spec.Glance.Image, "barbican": &spec.Barbican.Image,
		"heat": &spec.Heat.Image, "neutron": &spec.Neutron.Image, "nova": &spec.Nova.Image, "cinder": &spec.Cinder.Image,
		"magnum": &spec.Magnum.Image, "ceilometer": &spec.Ceilometer.Image,
	}
}

// upgrade gives services the other name of their image.
func upgrade(names ...string) {
	GinkgoHelper()
	edit(func() {
		for _, name := range names {
			if image := images()[name]; *image == "" {
				*image = harness.Image("openstack-" + name + ":next")
			} else {
				*image = ""
			}
		}
	})
}

func expectUpgraded(names ...string) {
	GinkgoHelper()
	harness.AwaitCloud(cloud)
	for _, name := range names {
		image := cmp.Or(*images()[name], harness.Image("openstack-"+name+":dev"))
		Expect(cloud.Status.Services).To(ContainElement(And(HaveField("Name", name), HaveField("Image", image))))
		Expect(pods(client.MatchingLabels{labels.Name: name})).To(HaveEach(HaveField("Spec.Containers", HaveEach(HaveField("Image", image)))))
	}
}

var _ = Describe("A new image", harness.Needs(openstack), func() {
	It("leaves the old pods serving when its upgrade check fails", func() {
		keystone := client.MatchingLabels{labels.Instance: "keystone"}
		before, image := harness.Lives(pods(keystone)), cloud.Spec.Keystone.Image
		shell.ExpectKeystoneAnswers(func() {
			edit(func() { cloud.Spec.Keystone.Image = harness.Image("openstack-placement:dev") })
			Expect(kittest.Await(ctx, harness.Cluster, cloud, "KeystoneReady", "JobFailed").Message).To(ContainSubstring("keystone-upgrade-check"))
			edit(func() { cloud.Spec.Keystone.Image = image })
			harness.AwaitCloud(cloud)
		})
		Expect(harness.Lives(pods(keystone))).To(Equal(before))
	})

	It("reaches Keystone with no request failing, though the controller is killed", func() {
		shell.ExpectKeystoneAnswers(func() {
			upgrade("keystone")
			Eventually(func() string {
				return kittest.Await(ctx, harness.Cluster, cloud, "KeystoneReady", "JobRunning").Message
			}).Should(ContainSubstring("keystone-db-expand"))
			openstack.Kill()
			expectUpgraded("keystone")
		})
	})

	It("reaches every other service, and leaves servers running", func() {
		others := slices.DeleteFunc(slices.Collect(maps.Keys(images())), func(name string) bool { return name == "keystone" })
		boot("--image empty --network private")
		domains := inside("libvirt", "virsh list")
		upgrade(others...)
		expectUpgraded(others...)
		Expect(inside("libvirt", "virsh list")).To(And(Equal(domains), ContainSubstring("running")))
		boot("--image empty --network private")
	})
})

var _ = It("backs up all eleven databases, and restores Nova's three", harness.Needs(openstack), func() {
	databases := strings.Fields("keystone placement glance barbican heat neutron nova-api nova-cell0 nova-cell1 cinder magnum")
	bucket := harness.NewSandbox().Bucket()
	bucket.Grant(namespace)
	edit(func() {
		cloud.Spec.Backup = &v1alpha1.MySQL{URL: "s3://backups", SecretName: harness.BackupSecret, PassphraseSecretRef: &v1alpha1.SecretKey{Name: harness.BackupSecret}}
	})
	DeferCleanup(edit, func() { cloud.Spec.Backup, cloud.Spec.Restore = nil, nil })
	harness.BackUp(namespace, "Complete", databases...)
	Eventually(func(g Gomega) {
		g.Expect(kittest.Reload(ctx, harness.Cluster, cloud)).To(Succeed())
		g.Expect(cloud.Status.Databases).To(And(HaveLen(len(databases)), HaveEach(HaveField("LastBackup", Not(BeNil())))))
	}).Should(Succeed())
	kittest.Await(ctx, harness.Cluster, cloud, "BackupReady", "OnSchedule")

	nova := cloud.Spec.Nova
	edit(func() { cloud.Spec.Nova = nil })
	Eventually(func() []corev1.Pod { return harness.Pods(namespace, client.MatchingLabels{labels.Name: "nova"}) }).Should(BeEmpty())
	harness.SQL(namespace, "DROP DATABASE nova_api; DROP DATABASE nova_cell0; DROP DATABASE nova_cell1")
	edit(func() {
		cloud.Spec.Nova, cloud.Spec.Restore = nova, &v1alpha1.Restore{URL: "s3://backups", SecretName: harness.BackupSecret}
	})
	Eventually(func() []v1alpha1.ServiceStatus {
		Expect(kittest.Reload(ctx, harness.Cluster, cloud)).To(Succeed())
		return cloud.Status.Services
	}).Should(ContainElement(And(HaveField("Name", "nova"), HaveField("Populated", true))))
	edit(func() { cloud.Spec.Restore = nil })
	harness.AwaitCloud(cloud)
	Expect(shell.Run("openstack server reboot --hard --wait first >&2; openstack server show -f value -c status first")).To(Equal("ACTIVE"))
	Expect(harness.SQL(namespace, "SELECT COUNT(*) FROM nova_api.cell_mappings")).To(HaveSuffix("\n2\n"))
})
