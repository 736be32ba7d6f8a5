package controller

import (
	"context"
	"crypto/sha1"
	"fmt"
	"io"
	"path/filepath"
	"strings"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/intstr"

	"github.com/flotilla/flotilla/controllers/openstack-controller/internal/database"
	"github.com/flotilla/flotilla/controllers/openstack-controller/internal/keys"
	"github.com/flotilla/flotilla/libs/apis/common"
	"github.com/flotilla/flotilla/libs/apis/infrastructure/v1alpha1"
	"github.com/flotilla/flotilla/libs/kit/backup"
	"github.com/flotilla/flotilla/libs/kit/kittest"
)

// startLoading does what a restore Job does, up to the end of the dump.
func startLoading() database.Account {
	GinkgoHelper()
	Eventually(jobs).WithArguments("keystone-restore").ShouldNot(BeEmpty())
	account := accountOf("keystone")
	Expect(account.BeginRestore(ctx)).To(BeTrue())
	Expect(execute("keystone", "CREATE TABLE t (a INT PRIMARY KEY)")).To(Succeed())
	Expect(execute("keystone", "CREATE TABLE u (a INT, FOREIGN KEY (a) REFERENCES t (a))")).To(Succeed())
	return account
}

// finishLoading does the rest, for a backup whose passphrase is "right".
func finishLoading(account database.Account, saved backup.Keys) {
	GinkgoHelper()
	sealed, err := saved.Seal("right")
	Expect(err).NotTo(HaveOccurred())
	Expect(account.FinishRestore(ctx, database.Restore{Backup: "the-backup", SealedKeys: sealed})).To(Succeed())
}

// endBackup sets how the pod of a backup has ended.
func endBackup(pod *corev1.Pod, exit corev1.ContainerStateTerminated) {
	GinkgoHelper()
	pod.Status.ContainerStatuses = []corev1.ContainerStatus{
		{Name: "backup", State: corev1.ContainerState{Terminated: &exit}},
	}
	Expect(cluster.Status().Update(ctx, pod)).To(Succeed())
}

// These specs do to the real database what the Jobs would. The suites on kind run the Jobs themselves.
var _ = Describe("A cloud's backups", func() {
	const restoreSpec = "keystone: {}, restore: {url: 's3://a', passphraseSecretRef: {name: words}}"
	var controller *kittest.Controller
	BeforeEach(func() { controller = runController() })

	It("start once there is a schema, and are reported when they lack keys, fail or are late", func() {
		cloud := submit("keystone: {}, backup: {url: 's3://a', secretName: login}")
		Expect(await(cloud, common.Stalled, "SecretMissing")).To(ContainSubstring("Secret login for the backups"))
		deployed("keystone")
		createSecret("login", nil)
		await(cloud, "BackupReady", "WaitingForDatabase")

		Expect(execute("keystone", createTable)).To(Succeed())
		Expect(await(cloud, "BackupReady", "KeysNotBackedUp")).To(ContainSubstring("keystone-credential"))
		createSecret("words", map[string]string{"passphrase": "right"})
		edit(cloud, func() { cloud.Spec.Backup.PassphraseSecretRef = &v1alpha1.SecretKey{Name: "words"} })
		await(cloud, "BackupReady", "OnSchedule")

		By("quoting a failure")
		cronJob := kittest.Fetch[batchv1.CronJob](ctx, cluster, namespace, "keystone-backup")
		pod := cluster.RunPod(ctx, namespace, "try", cronJob.Spec.JobTemplate.Spec.Template, "")
		aMinuteAgo := metav1.NewTime(time.Now().Add(-time.Minute))
		endBackup(pod, corev1.ContainerStateTerminated{ExitCode: 1, Message: "no such bucket", FinishedAt: aMinuteAgo})
		Expect(await(cloud, "BackupReady", "BackupFailed")).To(HaveSuffix("no such bucket"))

		By("following the time of the last success")
		expectAfterSuccess := func(age time.Duration, reason string) {
			GinkgoHelper()
			cronJob.Status.LastSuccessfulTime = new(metav1.NewTime(time.Now().Add(-age)).Rfc3339Copy())
			Expect(cluster.Status().Update(ctx, cronJob)).To(Succeed())
			await(cloud, "BackupReady", reason)
			Expect(cloud.Status.Databases[0].LastBackup.Time).To(BeTemporally("==", cronJob.Status.LastSuccessfulTime.Time))
		}
		expectAfterSuccess(2*time.Hour+time.Minute, "Stale")
		expectAfterSuccess(0, "OnSchedule")
		controller.ExpectNoWrites()

		By("saying what the bucket refuses, which fails no backup")
		for reason, report := range map[string]backup.Report{
			"PruneRefused": {Encrypted: true, NotPruned: "AccessDenied"},
			"WriteOnly":    {Encrypted: true, NotReadBack: true, NotPruned: "AccessDenied"},
		} {
			endBackup(pod, corev1.ContainerStateTerminated{Message: report.Encode(), FinishedAt: metav1.Now()})
			Expect(kittest.Await(ctx, cluster, cloud, "BackupReady", reason).Status).To(Equal(metav1.ConditionTrue))
		}

		By("noticing an image that does not encrypt")
		endBackup(pod, corev1.ContainerStateTerminated{FinishedAt: metav1.Now()})
		await(cloud, "BackupReady", "NotEncrypted")

		By("following the controller's default image")
		controller.Stop()
		controller.Start("--backup-image=newer")
		Eventually(func() string {
			Expect(kittest.Reload(ctx, cluster, cronJob)).To(Succeed())
			return cronJob.Spec.JobTemplate.Spec.Template.Spec.Containers[0].Image
		}).Should(Equal("newer"))

		By("not counting a database that the service has left")
		elsewhere := intstr.FromString("mysql://other/keystone")
		edit(cloud, func() { cloud.Spec.Keystone.Settings = v1alpha1.OsloSettings{"database": {"connection": elsewhere}} })
		await(cloud, "BackupReady", "DatabaseElsewhere")

		By("keeping the last good schedule")
		edit(cloud, func() { cloud.Spec.Backup.Schedule = "61 * * * *" })
		Expect(await(cloud, common.Stalled, "InvalidSpec")).To(HavePrefix("spec.backup.schedule: "))
		Expect(kittest.Fetch[batchv1.CronJob](ctx, cluster, namespace, cronJob.Name).Spec.Schedule).To(Equal("40 * * * *"))

		edit(cloud, func() { cloud.Spec.Backup = nil })
		kittest.AwaitGone(ctx, cluster, cronJob)
	})

	It("are restored with their keys before any step runs or any key is generated, even after a broken load", func() {
		words := createSecret("words", map[string]string{"passphrase": "wrong"})
		cloud := submit(restoreSpec)
		startLoading()
		expectRestricted(jobs("keystone-restore")[0].Spec.Template)

		By("stalling while spec.restore is gone")
		restore := cloud.Spec.Restore.DeepCopy()
		edit(cloud, func() { cloud.Spec.Restore = nil })
		await(cloud, "KeystoneReady", "RestoreUnfinished")
		edit(cloud, func() { cloud.Spec.Restore = restore })

		By("stalling while the passphrase is wrong")
		saved := backup.Keys{
			"keystone-credential": keys.NewRepository(),
			"keystone-fernet":     keys.NewRepository(),
			"keystone-init":       {"password": []byte("old")},
			"mariadb":             {"password": []byte("x")},
		}
		finishLoading(startLoading(), saved)
		await(cloud, "KeystoneReady", "KeysSealed")
		Expect(accountOf("keystone").BeginRestore(ctx)).To(BeFalse())
		Expect(jobs("keystone-db")).To(BeEmpty())

		By("stalling while another key is in the way")
		stray := createSecret("keystone-credential", map[string]string{"0": keys.Fernet()})
		edit(words, func() { words.Data["passphrase"] = []byte("right") })
		await(cloud, "KeystoneReady", "KeyDiffers")
		Expect(cluster.Delete(ctx, stray)).To(Succeed())

		By("creating only the service's own Secrets")
		deployed("keystone")
		expectAbsent(&corev1.Secret{ObjectMeta: named("mariadb")})
		for _, name := range []string{"keystone-credential", "keystone-fernet", "keystone-init"} {
			Expect(fetchSecret(name).Data).To(Equal(saved[name]))
		}

		controller.ExpectNoWrites()
		await(cloud, "KeystoneReady", "MemcachedNotReady")
		restored := v1alpha1.DatabaseStatus{Name: "keystone", RestoredFrom: "the-backup", Epoch: 1}
		Expect(cloud.Status.Databases).To(ConsistOf(restored))
		Expect(accountOf("keystone").Inspect(ctx)).To(Equal(database.Contents{Populated: true}))
	})

	It("are restored from one that the first release made", func() {
		GinkgoT().Setenv("PATH", filepath.Dir(kittest.Tool("bin/rclone")))
		const folder = backup.Folder("../../../../libs/kit/backup/testdata/first-release/keystone")
		createSecret("words", map[string]string{"passphrase": "passphrase"})
		submit(restoreSpec)
		Eventually(jobs).WithArguments("keystone-restore").ShouldNot(BeEmpty())

		manifest, err := folder.Latest(ctx, time.Time{})
		Expect(err).NotTo(HaveOccurred())
		account := accountOf("keystone")
		Expect(account.BeginRestore(ctx)).To(BeTrue())
		var dump strings.Builder
		Expect(folder.Read(ctx, manifest, "passphrase", func(_ context.Context, from io.Reader) error {
			_, err := io.Copy(&dump, from)
			return err
		})).To(Succeed())

		// The dump's settings hold for one connection.
		db := connect(root)
		DeferCleanup(db.Close)
		db.SetMaxOpenConns(1)
		// The dump is MariaDB's, and this suite's MySQL lacks its collations. The kind suite loads it unchanged.
		statements := strings.ReplaceAll(dump.String(), "_uca1400_ai_ci", "_general_ci")
		for statement := range strings.SplitSeq("USE `"+account.Database+"`;\n"+statements, ";\n") {
			Expect(db.ExecContext(ctx, statement)).Error().NotTo(HaveOccurred(), statement)
		}
		Expect(account.FinishRestore(ctx, database.Restore{Backup: manifest.Name, SealedKeys: manifest.Keys})).To(Succeed())

		deployed("keystone")
		Expect(fetchSecret("keystone-init").Data).To(HaveKeyWithValue("password", []byte("the-old-password")))

		// With each credential, Keystone stores the SHA-1 of the key that encrypted it.
		var keyHash string
		Expect(db.QueryRowContext(ctx, "SELECT key_hash FROM credential").Scan(&keyHash)).To(Succeed())
		Expect(fmt.Sprintf("%x", sha1.Sum(fetchSecret("keystone-credential").Data["1"]))).To(Equal(keyHash))
	})

	It("are never restored over data", func() {
		cloud := submit("keystone: {}")
		before := deployed("keystone")
		Expect(execute("keystone", createTable)).To(Succeed())

		edit(cloud, func() { cloud.Spec.Restore = &v1alpha1.Restore{URL: "s3://a"} })
		Expect(await(cloud, common.Stalled, "RestoreRefused")).To(ContainSubstring("holds data"))
		Expect(jobs("keystone-restore")).To(BeEmpty())
		Expect(accountOf("keystone").BeginRestore(ctx)).Error().To(MatchError(database.ErrHoldsData))
		Expect(fetchDeployment("keystone")).To(Equal(before))
	})
})
