package cloud

import (
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	batchv1 "k8s.io/api/batch/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/flotilla/flotilla/libs/apis/infrastructure/v1alpha1"
	"github.com/flotilla/flotilla/libs/kit/labels"
	"github.com/flotilla/flotilla/test/internal/harness"
)

var _ = It("backs up all eleven databases, and restores Nova's three", harness.Needs(openstack), func() {
	databases := []string{
		"keystone", "placement", "glance", "barbican", "heat", "neutron",
		"nova-api", "nova-cell0", "nova-cell1", "cinder", "magnum",
	}
	harness.NewSandbox().StartBucket().CreateSecret(namespace)
	editCloud(func() {
		cloud.Spec.Backup = &v1alpha1.MySQL{
			URL:                 "s3://backups",
			SecretName:          harness.BackupSecret,
			PassphraseSecretRef: &v1alpha1.SecretKey{Name: harness.BackupSecret},
		}
	})
	DeferCleanup(editCloud, func() {
		cloud.Spec.Backup = nil
		cloud.Spec.Restore = nil
	})

	By("backing up")
	for _, database := range databases {
		harness.Fetch[batchv1.CronJob](namespace, database+"-backup")
	}
	Expect(harness.Plugin(namespace, "backup", "cloud")).To(ContainSubstring("11 databases"))
	Eventually(func(g Gomega) {
		g.Expect(harness.Reload(cloud)).To(Succeed())
		g.Expect(cloud.Status.Databases).To(And(HaveLen(len(databases)), HaveEach(HaveField("LastBackup", Not(BeNil())))))
	}).Should(Succeed())
	harness.Await(cloud, "BackupReady", "OnSchedule")

	By("removing Nova and its databases")
	nova := cloud.Spec.Nova
	editCloud(func() { cloud.Spec.Nova = nil })
	Eventually(harness.Pods).WithArguments(namespace, client.MatchingLabels{labels.Name: "nova"}).Should(BeEmpty())
	harness.SQL(namespace, "DROP DATABASE nova_api; DROP DATABASE nova_cell0; DROP DATABASE nova_cell1")

	By("restoring them")
	editCloud(func() { cloud.Spec.Nova = nova })
	harness.Await(cloud, "NovaReady", "DataMissing")
	Expect(harness.Plugin(namespace, "restore", "cloud")).To(ContainSubstring("has its data"))

	admin.Run("openstack server reboot --hard --wait first")
	Expect(serverStatus(admin, "first")).To(Equal("ACTIVE"))
	Expect(harness.SQL(namespace, "SELECT COUNT(*) FROM nova_api.cell_mappings")).To(HaveSuffix("\n2\n"))
})
