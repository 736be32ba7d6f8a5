package e2e

import (
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/flotilla/flotilla/libs/apis/common"
	"github.com/flotilla/flotilla/libs/apis/infrastructure/v1alpha1"
	"github.com/flotilla/flotilla/libs/kit/kittest"
	"github.com/flotilla/flotilla/test/internal/harness"
)

// smallCloud has Keystone alone, with one worker.
func smallCloud(meta metav1.ObjectMeta) *v1alpha1.OpenStack {
	cloud := &v1alpha1.OpenStack{ObjectMeta: meta, Spec: v1alpha1.OpenStackSpec{Keystone: &v1alpha1.Keystone{}, Cache: v1alpha1.Cache{Replicas: 1, Megabytes: 32}}}
	cloud.Spec.Keystone.Workers = 1
	return cloud
}

var _ = Describe("A cloud with backups", Ordered, harness.Needs(openstack), harness.Slow, func() {
	const (
		payload = "a$b'c@/% ünï"
		// never keeps the schedule out of the way of the backups that the specs start.
		never = "0 0 29 2 *"
	)
	var (
		bucket     harness.Bucket
		box        harness.Sandbox
		cloud      *v1alpha1.OpenStack
		passphrase = &v1alpha1.SecretKey{Name: harness.BackupSecret}
		// What the restored cloud has to give back.
		credential, secret, adminPassword string
	)
	edit := func(change func()) { GinkgoHelper(); kittest.Edit(ctx, harness.Cluster, cloud, change) }
	await := func(condition, reason string) string {
		GinkgoHelper()
		return kittest.Await(ctx, harness.Cluster, cloud, condition, reason).Message
	}
	files := func() []string { return bucket.Files("daily/" + box.Namespace + "/keystone") }

	BeforeAll(func() {
		bucket, box = harness.NewSandbox().Bucket(), harness.NewSandbox()
		bucket.Grant(box.Namespace)
		cloud = smallCloud(box.Meta("cloud"))
		cloud.Spec.Barbican = &v1alpha1.APIService{}
		cloud.Spec.Barbican.Workers = 1
		cloud.Spec.Backup = &v1alpha1.MySQL{URL: "s3://backups/daily/", SecretName: harness.BackupSecret, PassphraseSecretRef: passphrase, Schedule: never, Keep: 2}
		Expect(harness.Cluster.Create(ctx, cloud)).To(Succeed())
		harness.AwaitCloud(cloud)

		shell := box.Shell(cloud)
		shell.Run(`openstack user create --project admin --password "$1" alice; openstack role add --user alice --project admin member`, payload)
		credential = shell.Run("openstack ec2 credentials create --user alice --project admin -f value -c access -c secret")
		secret = shell.Run(`openstack secret store --payload "$1" -f value -c 'Secret href'`, payload)
		adminPassword = shell.Run("echo $OS_PASSWORD")
	})

	It("takes a backup on a schedule of six fields, and shows it in status", func() {
		edit(func() { cloud.Spec.Backup.Schedule = "0 * * * * *" })
		Eventually(func(g Gomega) {
			g.Expect(kittest.Reload(ctx, harness.Cluster, cloud)).To(Succeed())
			g.Expect(cloud.Status.Databases).To(HaveExactElements(HaveField("LastBackup", Not(BeNil())), HaveField("LastBackup", Not(BeNil()))))
		}).Should(Succeed())
		edit(func() { cloud.Spec.Backup.Schedule = never })
		await("BackupReady", "OnSchedule")
	})

	It("keeps as many scheduled backups as it is told to, and each that was taken by hand", func() {
		harness.BackUp(box.Namespace, "Complete", "keystone")
		oldest := files()[0]
		for _, age := range []time.Duration{time.Hour, 2 * time.Hour} {
			harness.BackUpAsScheduled(box.Namespace, "keystone", time.Now().Add(-age))
		}
		Expect(files()).To(And(
			HaveLen(6), Not(ContainElement(oldest)), ContainElement(HaveSuffix("-manual.sql.gz.age")),
			HaveEach(Or(HaveSuffix(".json"), HaveSuffix(".sql.gz.age")))))
	})

	It("reports a backup that the server refuses, stays Ready, and recovers", func() {
		before, login := files(), bucket.Grant(box.Namespace)
		kittest.Edit(ctx, harness.Cluster, login, func() { login.Data["AWS_SECRET_ACCESS_KEY"] = []byte("wrong") })
		harness.BackUp(box.Namespace, "Failed", "keystone")
		Expect(await("BackupReady", "BackupFailed")).To(ContainSubstring("SignatureDoesNotMatch"))
		harness.AwaitCloud(cloud)
		Expect(files()).To(Equal(before))
		bucket.Grant(box.Namespace)
		harness.BackUp(box.Namespace, "Complete", "keystone", "barbican")
		await("BackupReady", "OnSchedule")
	})

	It("backs up to a volume, and restores a dropped database from it", func() {
		box.Claim("mine")
		edit(func() { cloud.Spec.Backup.URL = "pvc://mine/dumps" })
		harness.AwaitCloud(cloud)
		harness.BackUp(box.Namespace, "Complete", "barbican")

		edit(func() { cloud.Spec.Restore = &v1alpha1.Restore{URL: "pvc://mine/dumps"} })
		Expect(await(common.Stalled, "RestoreRefused")).To(ContainSubstring("holds data"))
		harness.SQL(box.Namespace, "DROP DATABASE barbican")
		Eventually(func() ([]v1alpha1.DatabaseStatus, error) {
			err := kittest.Reload(ctx, harness.Cluster, cloud)
			return cloud.Status.Databases, err
		}).Should(ContainElement(And(HaveField("Name", "barbican"), HaveField("RestoredFrom", Not(BeEmpty())))))
		edit(func() { cloud.Spec.Restore = nil })
		harness.AwaitCloud(cloud)
		Expect(harness.Shell{Namespace: box.Namespace, Pod: "shell"}.Run(`openstack secret get --payload -f value "$1"`, secret)).To(Equal(payload))
	})

	It("comes back whole from S3 after its namespace and volumes were deleted, though its controller is killed", func() {
		namespace := kittest.Fetch[corev1.Namespace](ctx, harness.Cluster, "", box.Namespace)
		Expect(harness.Cluster.Delete(ctx, namespace)).To(Succeed())
		kittest.AwaitGone(ctx, harness.Cluster, namespace)
		Eventually(func() string { return harness.Do("kubectl", "get", "pv") }).ShouldNot(ContainSubstring(box.Namespace + "/"))
		Expect(harness.Cluster.Create(ctx, &corev1.Namespace{ObjectMeta: metav1.ObjectMeta{Name: box.Namespace, Labels: namespace.Labels}})).To(Succeed())

		started, login := time.Now(), bucket.Grant(box.Namespace)
		kittest.Edit(ctx, harness.Cluster, login, func() { login.Data["passphrase"] = []byte("wrong") })
		cloud = &v1alpha1.OpenStack{ObjectMeta: box.Meta("cloud"), Spec: cloud.Spec}
		cloud.Spec.Backup.URL = "s3://backups/daily"
		cloud.Spec.Restore = &v1alpha1.Restore{URL: cloud.Spec.Backup.URL, SecretName: harness.BackupSecret, PassphraseSecretRef: passphrase}
		Expect(harness.Cluster.Create(ctx, cloud)).To(Succeed())
		Expect(await("KeystoneReady", "JobFailed")).To(ContainSubstring("the passphrase is not the one"))
		bucket.Grant(box.Namespace)
		openstack.Kill()
		harness.AwaitCloud(cloud)
		GinkgoWriter.Println("Restored and Ready after", time.Since(started))

		shell := box.Shell(cloud)
		Expect(shell.Run("echo $OS_PASSWORD")).To(Equal(adminPassword))
		Expect(shell.Run(`OS_USERNAME=alice OS_PASSWORD="$1" openstack ec2 credentials list -f value -c Access -c Secret | tr ' ' '\n'`, payload)).To(Equal(credential))
		Expect(shell.Run(`openstack secret get --payload -f value "$1"`, secret)).To(Equal(payload))
	})
})
