package e2e

import (
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"

	"github.com/flotilla/flotilla/libs/apis/common"
	"github.com/flotilla/flotilla/libs/apis/infrastructure/v1alpha1"
	"github.com/flotilla/flotilla/libs/kit/kittest"
	"github.com/flotilla/flotilla/libs/kit/workload"
	"github.com/flotilla/flotilla/test/internal/harness"
)

var _ = Describe("A cloud's database", Ordered, harness.Needs(openstack), harness.Slow, func() {
	// The README beside that backup says what it holds.
	const released = "controllers/openstack-controller/internal/backup/testdata/first-release"
	var (
		box        harness.Sandbox
		cloud      *v1alpha1.OpenStack
		shell      harness.Shell
		passphrase = &v1alpha1.SecretKey{Name: "words"}
	)
	edit := func(change func()) { GinkgoHelper(); kittest.Edit(ctx, harness.Cluster, cloud, change) }
	// Keystone encrypts these, so reading them proves the database and the keys.
	credentials := func() []string {
		GinkgoHelper()
		return strings.Fields(shell.Run("openstack credential list -f value -c Data"))
	}

	BeforeAll(func() {
		box = harness.NewSandbox()
		box.Claim("backups")
		words := &corev1.Secret{ObjectMeta: box.Meta("words"), StringData: map[string]string{"passphrase": "passphrase"}}
		Expect(harness.Cluster.Create(ctx, words)).To(Succeed())
		box.CopyToClaim(harness.Root+released, "backups")

		cloud = smallCloud(box.Meta("cloud"))
		cloud.Spec.Restore = &v1alpha1.Restore{URL: "pvc://backups", Namespace: "first-release", PassphraseSecretRef: passphrase}
		cloud.Spec.Backup = &v1alpha1.MySQL{URL: "pvc://backups", PassphraseSecretRef: passphrase, Schedule: "0 0 29 2 *"}
		Expect(harness.Cluster.Create(ctx, cloud)).To(Succeed())
		harness.AwaitCloud(cloud)
		edit(func() { cloud.Spec.Restore = nil })
		shell = box.Shell(cloud)
	})

	It("is restored from a backup that the first release made", func() {
		Expect(shell.Run("echo $OS_PASSWORD")).To(Equal("the-old-password"))
		Expect(credentials()).To(ConsistOf("from-the-first-release"))
	})

	It("is Ready only while it answers", func() {
		ready := func() bool { return workload.PodReady(box.Pod("mariadb-0")) }
		server := harness.ProcessOf(box.Pod("mariadb-0"), "mariadb")
		// As in the recovery after a crash, the socket's file is there and nothing answers.
		server.Signal("STOP")
		Eventually(ready).Should(BeFalse())
		server.Signal("KILL")
		Eventually(ready).Should(BeTrue())
		harness.AwaitCloud(cloud)
	})

	It("stops the cloud when its volume is lost, until it is restored", func() {
		shell.Run("openstack credential create --type cert admin later")
		harness.BackUp(box.Namespace, "Complete", "keystone")
		claim := kittest.Fetch[corev1.PersistentVolumeClaim](ctx, harness.Cluster, box.Namespace, "mariadb")
		Expect(harness.Cluster.Delete(ctx, claim)).To(Succeed())
		Expect(harness.Cluster.Delete(ctx, box.Pod("mariadb-0"))).To(Succeed())
		Expect(kittest.Await(ctx, harness.Cluster, cloud, common.Stalled, "DataMissing").Message).To(HavePrefix("claim mariadb"))

		By("staying so on an empty volume")
		box.Claim("mariadb")
		Eventually(func() string {
			return kittest.Await(ctx, harness.Cluster, cloud, "KeystoneReady", "DataMissing").Message
		}).Should(ContainSubstring("no tables"))
		Expect(harness.SQL(box.Namespace, "SHOW DATABASES")).NotTo(ContainSubstring("keystone"))
		backups := kittest.Fetch[batchv1.CronJob](ctx, harness.Cluster, box.Namespace, "keystone-backup")
		Expect(backups.Spec.Suspend).To(HaveValue(BeTrue()))

		By("restoring")
		edit(func() { cloud.Spec.Restore = &v1alpha1.Restore{URL: "pvc://backups", PassphraseSecretRef: passphrase} })
		harness.AwaitCloud(cloud)
		Expect(credentials()).To(ConsistOf("from-the-first-release", "later"))
	})
})
