package e2e

import (
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"

	"github.com/flotilla/flotilla/libs/apis/common"
	"github.com/flotilla/flotilla/libs/apis/infrastructure/v1alpha1"
	"github.com/flotilla/flotilla/libs/kit/workload"
	"github.com/flotilla/flotilla/test/internal/harness"
)

// firstReleaseBackup is a folder with a backup in the oldest format. The README in it says what it holds.
const firstReleaseBackup = "libs/kit/backup/testdata/first-release"

var _ = Describe("A cloud's database", Ordered, Serial, harness.Slow, harness.Needs(openstack), func() {
	const backupURL = "pvc://backups"
	var (
		box   harness.Sandbox
		cloud *testCloud
	)
	passphrase := &v1alpha1.SecretKey{Name: "words"}

	// Keystone encrypts credentials, so reading them shows that both the database and the keys are intact.
	credentials := func() []string {
		GinkgoHelper()
		return strings.Fields(cloud.shell.Run("openstack credential list -f value -c Data"))
	}

	BeforeAll(func() {
		box = harness.NewSandbox()
		box.CreateClaim("backups")
		harness.Create(&corev1.Secret{
			ObjectMeta: box.Meta("words"),
			StringData: map[string]string{"passphrase": "passphrase"},
		})
		box.CopyToClaim(harness.Root+firstReleaseBackup, "backups")

		cloud = newKeystoneCloud(box)
		cloud.Spec.Restore = &v1alpha1.Restore{URL: backupURL, Namespace: "first-release", PassphraseSecretRef: passphrase}
		cloud.Spec.Backup = &v1alpha1.MySQL{URL: backupURL, PassphraseSecretRef: passphrase, Schedule: leapDay}
		harness.Create(cloud.OpenStack)
		cloud.awaitReady()

		cloud.edit(func() { cloud.Spec.Restore = nil })
		cloud.startShell()
	})

	It("is restored from a backup that the first release made", func() {
		Expect(cloud.shell.Run("echo $OS_PASSWORD")).To(Equal("the-old-password"))
		Expect(credentials()).To(ConsistOf("from-the-first-release"))
	})

	It("is Ready only while it answers", func() {
		podReady := func() bool { return workload.PodReady(box.Pod("mariadb-0")) }
		server := harness.ProcessOf(box.Pod("mariadb-0"), "mariadb")

		// As during crash recovery, the socket's file exists and nothing answers.
		server.Signal("STOP")
		Eventually(podReady).Should(BeFalse())

		server.Signal("KILL")
		Eventually(podReady).Should(BeTrue())
		cloud.awaitReady()
	})

	It("stops the cloud when its volume is lost, until it is restored", func() {
		cloud.shell.Run("openstack credential create --type cert admin later")
		harness.BackUp(box.Namespace, batchv1.JobComplete, "keystone")

		harness.Delete(harness.Fetch[corev1.PersistentVolumeClaim](box.Namespace, "mariadb"))
		harness.Delete(box.Pod("mariadb-0"))
		Expect(cloud.await(common.Stalled, "DataMissing")).To(HavePrefix("claim mariadb"))

		By("staying stopped on an empty volume")
		box.CreateClaim("mariadb")
		Eventually(cloud.await).WithArguments("KeystoneReady", "DataMissing").Should(ContainSubstring("no tables"))
		Expect(harness.SQL(box.Namespace, "SHOW DATABASES")).NotTo(ContainSubstring("keystone"))
		cronJob := harness.Fetch[batchv1.CronJob](box.Namespace, "keystone-backup")
		Expect(cronJob.Spec.Suspend).To(HaveValue(BeTrue()))

		By("restoring")
		cloud.edit(func() { cloud.Spec.Restore = &v1alpha1.Restore{URL: backupURL, PassphraseSecretRef: passphrase} })
		cloud.awaitReady()
		Expect(credentials()).To(ConsistOf("from-the-first-release", "later"))
	})
})
