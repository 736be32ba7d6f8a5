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
	appsv1 "k8s.io/api/apps/v1"
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/intstr"

	"github.com/flotilla/flotilla/controllers/openstack-controller/internal/backup"
	"github.com/flotilla/flotilla/controllers/openstack-controller/internal/database"
	"github.com/flotilla/flotilla/controllers/openstack-controller/internal/keys"
	"github.com/flotilla/flotilla/libs/apis/common"
	"github.com/flotilla/flotilla/libs/apis/infrastructure/v1alpha1"
	"github.com/flotilla/flotilla/libs/kit/kittest"
)

// The specs do to the real database what the Jobs would. The suites on kind run those.
var _ = Describe("A cloud's backups", func() {
	const restore = "keystone: {}, restore: {url: 's3://a', passphraseSecretRef: {name: words}}"
	var (
		controller *kittest.Controller
		cloud      *v1alpha1.OpenStack
	)
	await := func(condition, reason string) string {
		GinkgoHelper()
		return kittest.Await(ctx, cluster, cloud, condition, reason).Message
	}
	edit := func(change func()) { GinkgoHelper(); kittest.Edit(ctx, cluster, cloud, change) }
	// load is a restoring Job that gets as far as the end of the dump.
	load := func() database.Account {
		GinkgoHelper()
		Eventually(jobs).WithArguments("keystone-restore").ShouldNot(BeEmpty())
		account := accountOf("keystone")
		Expect(account.BeginRestore(ctx)).To(BeTrue())
		Expect(execute("keystone", "CREATE TABLE t (a INT PRIMARY KEY)")).To(Succeed())
		Expect(execute("keystone", "CREATE TABLE u (a INT, FOREIGN KEY (a) REFERENCES t (a))")).To(Succeed())
		return account
	}
	finish := func(account database.Account, saved backup.Keys) {
		GinkgoHelper()
		sealed, err := saved.Seal("right")
		Expect(err).NotTo(HaveOccurred())
		Expect(account.FinishRestore(ctx, database.Restore{Backup: "the-backup", SealedKeys: sealed})).To(Succeed())
	}
	BeforeEach(func() { controller = cluster.Run(ctx, App(noEnv), namespace, role) })

	It("start once there is a schema, and are reported when they lack keys, fail or are late", func() {
		cloud = submit("keystone: {}, backup: {url: 's3://a', secretName: login}")
		Expect(await(common.Stalled, "SecretMissing")).To(ContainSubstring("Secret login for the backups"))
		deployed("keystone")
		createSecret("login", nil)
		await("BackupReady", "WaitingForDatabase")
		Expect(execute("keystone", "CREATE TABLE t (a INT)")).To(Succeed())
		Expect(await("BackupReady", "KeysNotBackedUp")).To(ContainSubstring("keystone-credential"))
		createSecret("words", map[string]string{"passphrase": "right"})
		edit(func() { cloud.Spec.Backup.PassphraseSecretRef = &v1alpha1.SecretKey{Name: "words"} })
		await("BackupReady", "OnSchedule")

		job := kittest.Fetch[batchv1.CronJob](ctx, cluster, namespace, "keystone-backup")
		pod := cluster.RunPod(ctx, namespace, "try", job.Spec.JobTemplate.Spec.Template, "")
		pod.Status.ContainerStatuses = []corev1.ContainerStatus{{Name: "backup", State: corev1.ContainerState{
			Terminated: &corev1.ContainerStateTerminated{ExitCode: 1, Message: "no such bucket", FinishedAt: metav1.NewTime(time.Now().Add(-time.Minute))},
		}}}
		Expect(cluster.Status().Update(ctx, pod)).To(Succeed())
		Expect(await("BackupReady", "BackupFailed")).To(HaveSuffix("no such bucket"))
		for _, each := range []struct {
			age    time.Duration
			reason string
		}{{2*time.Hour + time.Minute, "Stale"}, {0, "OnSchedule"}} {
			job.Status.LastSuccessfulTime = new(metav1.NewTime(time.Now().Add(-each.age)).Rfc3339Copy())
			Expect(cluster.Status().Update(ctx, job)).To(Succeed())
			await("BackupReady", each.reason)
			Expect(cloud.Status.Databases[0].LastBackup.Time).To(BeTemporally("==", job.Status.LastSuccessfulTime.Time))
		}
		controller.ExpectNoWrites()

		By("saying what the bucket refuses, which fails no backup")
		for reason, report := range map[string]backup.Report{
			"PruneRefused": {Encrypted: true, NotPruned: "AccessDenied"},
			"WriteOnly":    {Encrypted: true, NotReadBack: true, NotPruned: "AccessDenied"},
		} {
			pod.Status.ContainerStatuses[0].State.Terminated = &corev1.ContainerStateTerminated{
				Message: report.Encode(), FinishedAt: metav1.Now(),
			}
			Expect(cluster.Status().Update(ctx, pod)).To(Succeed())
			Expect(kittest.Await(ctx, cluster, cloud, "BackupReady", reason).Status).To(Equal(metav1.ConditionTrue))
		}

		By("noticing an image that does not encrypt")
		pod.Status.ContainerStatuses[0].State.Terminated.Message = ""
		Expect(cluster.Status().Update(ctx, pod)).To(Succeed())
		await("BackupReady", "NotEncrypted")

		By("following the controller's default image")
		controller.Stop()
		controller.Start("--backup-image=newer")
		Eventually(func() string {
			Expect(kittest.Reload(ctx, cluster, job)).To(Succeed())
			return job.Spec.JobTemplate.Spec.Template.Spec.Containers[0].Image
		}).Should(Equal("newer"))

		By("not passing off a database that the service has left")
		edit(func() {
			cloud.Spec.Keystone.Settings = v1alpha1.OsloSettings{"database": {"connection": intstr.FromString("mysql://other/keystone")}}
		})
		await("BackupReady", "DatabaseElsewhere")

		By("keeping the last good schedule")
		edit(func() { cloud.Spec.Backup.Schedule = "61 * * * *" })
		Expect(await(common.Stalled, "InvalidSpec")).To(HavePrefix("spec.backup.schedule: "))
		Expect(kittest.Fetch[batchv1.CronJob](ctx, cluster, namespace, job.Name)).To(HaveField("Spec.Schedule", "40 * * * *"))
		edit(func() { cloud.Spec.Backup = nil })
		kittest.AwaitGone(ctx, cluster, job)
	})

	It("are restored with their keys before any step runs or any key is made, also after a load that broke off", func() {
		words := createSecret("words", map[string]string{"passphrase": "wrong"})
		cloud = submit(restore)
		load()
		expectRestricted(jobs("keystone-restore")[0].Spec.Template)
		wanted := cloud.Spec.Restore.DeepCopy()
		edit(func() { cloud.Spec.Restore = nil })
		await("KeystoneReady", "RestoreUnfinished")
		edit(func() { cloud.Spec.Restore = wanted })

		saved := backup.Keys{
			"keystone-credential": keys.NewRepository(), "keystone-fernet": keys.NewRepository(), "keystone-init": {"password": []byte("old")}, "mariadb": {"password": []byte("x")},
		}
		finish(load(), saved)
		await("KeystoneReady", "KeysSealed")
		Expect(accountOf("keystone").BeginRestore(ctx)).To(BeFalse())
		Expect(jobs("keystone-db")).To(BeEmpty())

		stray := createSecret("keystone-credential", map[string]string{"0": keys.Fernet()})
		kittest.Edit(ctx, cluster, words, func() { words.Data["passphrase"] = []byte("right") })
		await("KeystoneReady", "KeyDiffers")
		Expect(cluster.Delete(ctx, stray)).To(Succeed())
		deployed("keystone")
		expectAbsent(&corev1.Secret{ObjectMeta: named("mariadb")})
		for _, name := range []string{"keystone-credential", "keystone-fernet", "keystone-init"} {
			Expect(secret(name).Data).To(Equal(saved[name]))
		}
		controller.ExpectNoWrites()
		await("KeystoneReady", "MemcachedNotReady")
		Expect(cloud.Status.Databases).To(ConsistOf(v1alpha1.DatabaseStatus{Name: "keystone", RestoredFrom: "the-backup", Epoch: 1}))
		Expect(accountOf("keystone").Inspect(ctx)).To(Equal(database.Contents{Populated: true}))
	})

	It("are restored from one that the first release made", func() {
		GinkgoT().Setenv("PATH", filepath.Dir(kittest.Tool("bin/rclone")))
		const folder = backup.Folder("../backup/testdata/first-release/keystone")
		createSecret("words", map[string]string{"passphrase": "passphrase"})
		cloud = submit(restore)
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
		db := adminSession()
		db.SetMaxOpenConns(1)
		// The dump is MariaDB's, and this suite's MySQL lacks its collations. The kind suite loads it unchanged.
		statements := strings.ReplaceAll(dump.String(), "_uca1400_ai_ci", "_general_ci")
		for statement := range strings.SplitSeq("USE `"+account.Database+"`;\n"+statements, ";\n") {
			Expect(db.ExecContext(ctx, statement)).Error().NotTo(HaveOccurred(), statement)
		}
		Expect(account.FinishRestore(ctx, database.Restore{Backup: manifest.Name, SealedKeys: manifest.Keys})).To(Succeed())

		deployed("keystone")
		Expect(secret("keystone-init").Data).To(HaveKeyWithValue("password", []byte("the-old-password")))
		// Keystone notes with each credential the SHA-1 of the key that opens it.
		var keyHash string
		Expect(db.QueryRowContext(ctx, "SELECT key_hash FROM credential").Scan(&keyHash)).To(Succeed())
		Expect(fmt.Sprintf("%x", sha1.Sum(secret("keystone-credential").Data["1"]))).To(Equal(keyHash))
	})

	It("are never restored over data", func() {
		cloud = submit("keystone: {}")
		before := deployed("keystone")
		Expect(execute("keystone", "CREATE TABLE t (a INT)")).To(Succeed())
		edit(func() { cloud.Spec.Restore = &v1alpha1.Restore{URL: "s3://a"} })
		Expect(await(common.Stalled, "RestoreRefused")).To(ContainSubstring("holds data"))
		Expect(jobs("keystone-restore")).To(BeEmpty())
		Expect(accountOf("keystone").BeginRestore(ctx)).Error().To(MatchError(database.ErrHoldsData))
		Expect(kittest.Fetch[appsv1.Deployment](ctx, cluster, namespace, "keystone")).To(Equal(before))
	})
})
