package e2e

import (
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/flotilla/flotilla/libs/apis/common"
	"github.com/flotilla/flotilla/libs/apis/infrastructure/v1alpha1"
	"github.com/flotilla/flotilla/test/internal/harness"
)

var _ = Describe("A cloud with backups", Ordered, Serial, harness.Slow, harness.Needs(openstack), func() {
	const payload = "a$b'c@/% ünï"
	var (
		bucket harness.Bucket
		cloud  *testCloud
		// The restored cloud has to return these.
		ec2Credential string
		secretURL     string
		adminPassword string
	)
	passphrase := &v1alpha1.SecretKey{Name: harness.BackupSecret}

	keystoneFiles := func() []string { return bucket.Files("daily/" + cloud.Namespace + "/keystone") }
	readBarbicanSecret := func() string {
		return cloud.shell.Run(`openstack secret get --payload -f value "$1"`, secretURL)
	}

	BeforeAll(func() {
		bucket = harness.NewSandbox().StartBucket()
		cloud = newKeystoneCloud(harness.NewSandbox())
		bucket.CreateSecret(cloud.Namespace)

		cloud.Spec.Barbican = &v1alpha1.APIService{}
		cloud.Spec.Barbican.Workers = 1
		cloud.Spec.Backup = &v1alpha1.MySQL{
			URL:                 "s3://backups/daily/",
			SecretName:          harness.BackupSecret,
			PassphraseSecretRef: passphrase,
			Schedule:            leapDay,
			Keep:                2,
		}
		cloud.start()

		cloud.shell.Run(`openstack user create --project admin --password "$1" alice
			openstack role add --user alice --project admin member`, payload)
		ec2Credential = cloud.shell.Run(
			"openstack ec2 credentials create --user alice --project admin -f value -c access -c secret")
		secretURL = cloud.shell.Run(`openstack secret store --payload "$1" -f value -c 'Secret href'`, payload)
		adminPassword = cloud.shell.Run("echo $OS_PASSWORD")
	})

	It("takes a backup on a schedule of six fields, and shows it in status", func() {
		cloud.edit(func() { cloud.Spec.Backup.Schedule = "0 * * * * *" })

		backedUp := HaveField("LastBackup", Not(BeNil()))
		Eventually(func(g Gomega) {
			g.Expect(harness.Reload(cloud.OpenStack)).To(Succeed())
			g.Expect(cloud.Status.Databases).To(And(HaveLen(2), HaveEach(backedUp)))
		}).Should(Succeed())

		cloud.edit(func() { cloud.Spec.Backup.Schedule = leapDay })
		cloud.await("BackupReady", "OnSchedule")
	})

	It("keeps as many scheduled backups as it is told to, and each that was taken by hand", func() {
		harness.BackUp(cloud.Namespace, batchv1.JobComplete, "keystone")
		oldest := keystoneFiles()[0]

		for _, age := range []time.Duration{time.Hour, 2 * time.Hour} {
			harness.BackUpAsScheduled(cloud.Namespace, "keystone", time.Now().Add(-age))
		}

		// Each backup is two files.
		Expect(keystoneFiles()).To(And(
			HaveLen(6),
			Not(ContainElement(oldest)),
			ContainElement(HaveSuffix("-manual.sql.gz.age")),
			HaveEach(Or(HaveSuffix(".json"), HaveSuffix(".sql.gz.age"))),
		))
	})

	It("reports a backup that the server refuses, stays Ready, and recovers", func() {
		files := keystoneFiles()
		secret := bucket.CreateSecret(cloud.Namespace)
		harness.Edit(secret, func() { secret.Data["AWS_SECRET_ACCESS_KEY"] = []byte("wrong") })

		harness.BackUp(cloud.Namespace, batchv1.JobFailed, "keystone")
		Expect(cloud.await("BackupReady", "BackupFailed")).To(ContainSubstring("SignatureDoesNotMatch"))
		cloud.awaitReady()
		Expect(keystoneFiles()).To(Equal(files))

		bucket.CreateSecret(cloud.Namespace)
		harness.BackUp(cloud.Namespace, batchv1.JobComplete, "keystone", "barbican")
		cloud.await("BackupReady", "OnSchedule")
	})

	It("backs up to a volume, and restores a dropped database from it", func() {
		cloud.box.CreateClaim("mine")
		cloud.edit(func() { cloud.Spec.Backup.URL = "pvc://mine/dumps" })
		cloud.awaitReady()
		harness.BackUp(cloud.Namespace, batchv1.JobComplete, "barbican")

		cloud.edit(func() { cloud.Spec.Restore = &v1alpha1.Restore{URL: "pvc://mine/dumps"} })
		Expect(cloud.await(common.Stalled, "RestoreRefused")).To(ContainSubstring("holds data"))

		harness.SQL(cloud.Namespace, "DROP DATABASE barbican")
		restored := And(HaveField("Name", "barbican"), HaveField("RestoredFrom", Not(BeEmpty())))
		Eventually(func(g Gomega) {
			g.Expect(harness.Reload(cloud.OpenStack)).To(Succeed())
			g.Expect(cloud.Status.Databases).To(ContainElement(restored))
		}).Should(Succeed())

		cloud.edit(func() { cloud.Spec.Restore = nil })
		cloud.awaitReady()
		Expect(readBarbicanSecret()).To(Equal(payload))
	})

	It("comes back whole from S3 after its namespace and volumes were deleted, though its controller is killed", func() {
		namespace := harness.Fetch[corev1.Namespace]("", cloud.Namespace)
		harness.Delete(namespace)
		harness.AwaitGone(namespace)
		Eventually(harness.Kubectl).WithArguments("get", "pv").ShouldNot(ContainSubstring(namespace.Name + "/"))
		harness.Create(&corev1.Namespace{ObjectMeta: metav1.ObjectMeta{Name: namespace.Name, Labels: namespace.Labels}})

		By("restoring with the wrong passphrase")
		started := time.Now()
		secret := bucket.CreateSecret(cloud.Namespace)
		harness.Edit(secret, func() { secret.Data["passphrase"] = []byte("wrong") })
		cloud.clearServerFields()
		cloud.Spec.Backup.URL = "s3://backups/daily"
		cloud.Spec.Restore = &v1alpha1.Restore{
			URL:                 cloud.Spec.Backup.URL,
			SecretName:          harness.BackupSecret,
			PassphraseSecretRef: passphrase,
		}
		harness.Create(cloud.OpenStack)
		Expect(cloud.await("KeystoneReady", "JobFailed")).To(ContainSubstring("the passphrase is not the one"))

		By("correcting the passphrase")
		bucket.CreateSecret(cloud.Namespace)
		openstack.Kill()
		cloud.awaitReady()
		GinkgoWriter.Println("Restored and Ready after", time.Since(started))

		cloud.startShell()
		Expect(cloud.shell.Run("echo $OS_PASSWORD")).To(Equal(adminPassword))
		credentials := cloud.shell.Run(`OS_USERNAME=alice OS_PASSWORD="$1" \
			openstack ec2 credentials list -f value -c Access -c Secret | tr ' ' '\n'`, payload)
		Expect(credentials).To(Equal(ec2Credential))
		Expect(readBarbicanSecret()).To(Equal(payload))
	})
})
