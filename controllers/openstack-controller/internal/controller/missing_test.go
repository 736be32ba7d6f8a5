package controller

import (
	"slices"
	"strings"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	monitoringv1 "github.com/prometheus-operator/prometheus-operator/pkg/apis/monitoring/v1"
	appsv1 "k8s.io/api/apps/v1"
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	policyv1 "k8s.io/api/policy/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/flotilla/flotilla/controllers/openstack-controller/internal/build"
	"github.com/flotilla/flotilla/controllers/openstack-controller/internal/database"
	"github.com/flotilla/flotilla/controllers/openstack-controller/internal/plan"
	"github.com/flotilla/flotilla/libs/apis/common"
	"github.com/flotilla/flotilla/libs/apis/infrastructure/v1alpha1"
	"github.com/flotilla/flotilla/libs/kit/kittest"
	"github.com/flotilla/flotilla/libs/kit/labels"
)

// loseDatabase removes a service's database and user, as if the server were new.
func loseDatabase(serviceName string) {
	GinkgoHelper()
	account := accountOf(serviceName)
	Expect(executeAs(root, "DROP DATABASE `"+account.Database+"`; DROP USER '"+account.User+"'")).To(Succeed())
}

// deleteCloud also does the garbage collector's work.
func deleteCloud(cloud *v1alpha1.OpenStack) {
	GinkgoHelper()
	Expect(cluster.Delete(ctx, cloud)).To(Succeed())

	here := client.InNamespace(namespace)
	background := client.PropagationPolicy(metav1.DeletePropagationBackground)
	for _, kind := range []client.Object{
		&appsv1.Deployment{}, &batchv1.Job{}, &batchv1.CronJob{}, &corev1.Service{}, &v1alpha1.Memcached{},
		&policyv1.PodDisruptionBudget{}, &monitoringv1.PrometheusRule{}, &corev1.ConfigMap{},
	} {
		Expect(cluster.DeleteAllOf(ctx, kind, here, background)).To(Succeed())
	}

	var list corev1.SecretList
	Expect(cluster.List(ctx, &list, here)).To(Succeed())
	for _, secret := range list.Items {
		if len(secret.OwnerReferences) > 0 {
			Expect(cluster.Delete(ctx, &secret)).To(Succeed())
		}
	}
}

// deleteClaim also does the work of the controller that protects claims in use.
func deleteClaim(name string) *corev1.PersistentVolumeClaim {
	GinkgoHelper()
	claim := fetchClaim(name)
	edit(claim, func() { claim.Finalizers = nil })
	Expect(cluster.Delete(ctx, claim)).To(Succeed())
	return claim
}

func deleteLedger() {
	GinkgoHelper()
	ledger := &corev1.Secret{ObjectMeta: named(plan.LedgerSecret)}
	Expect(client.IgnoreNotFound(cluster.Delete(ctx, ledger))).To(Succeed())
}

func ledgerEntries() map[string]string {
	GinkgoHelper()
	return build.Entries(fetchSecret(plan.LedgerSecret))
}

// backupSeries returns the flag that tells one series of backups from another.
func backupSeries(cronJob *batchv1.CronJob) string {
	command := cronJob.Spec.JobTemplate.Spec.Template.Spec.Containers[0].Command
	at := slices.IndexFunc(command, func(arg string) bool { return strings.HasPrefix(arg, "--cloud=") })
	return command[at]
}

var _ = Describe("A cloud whose data is missing", func() {
	var (
		controller *kittest.Controller
		cloud      *v1alpha1.OpenStack
	)
	BeforeEach(func() { controller = runController() })

	// populate gives a service's database a table, and waits until the controller has seen it.
	populate := func(serviceName string) {
		GinkgoHelper()
		Expect(execute(serviceName, createTable)).To(Succeed())
		awaitServiceStatus(cloud, HaveField("Name", serviceName), HaveField("Populated", true))
	}
	runWithData := func(spec string) {
		GinkgoHelper()
		cloud = submit(spec)
		deployed("keystone")
		populate("keystone")
	}
	// runWithUserDatabase returns the user's file, which names a database that the controller cannot see.
	runWithUserDatabase := func() *corev1.Secret {
		GinkgoHelper()
		const config = "[database]\nconnection = mysql://mine/k"
		files := createSecret("keystone-config", map[string]string{"keystone.conf": config})
		cloud = submit("keystone: {}")
		deployed("keystone")
		Eventually(ledgerEntries).Should(HaveKeyWithValue("keystone", ContainSubstring("elsewhere")))
		return files
	}
	// expectStopped returns the message of a cloud that runs no step, even after the controller restarts.
	expectStopped := func() string {
		GinkgoHelper()
		message := await(cloud, common.Stalled, "DataMissing")
		controller.ExpectNoWrites()
		Expect(jobs("keystone")).To(BeEmpty())
		return message
	}
	// giveUp sets the annotation that a message ends with.
	giveUp := func(message string) {
		GinkgoHelper()
		lastWord := message[strings.LastIndex(message, " ")+1:]
		name, value, _ := strings.Cut(lastWord, "=")
		edit(cloud, func() { cloud.Annotations = map[string]string{name: value} })
	}

	It("writes, backs up and prunes nothing until the user gives the data up, which holds for that loss alone", func() {
		runWithData("keystone: {}, backup: {url: 's3://a'}")
		backups := kittest.Fetch[batchv1.CronJob](ctx, cluster, namespace, "keystone-backup")
		goodSeries := backupSeries(backups)
		suspended := func() *bool {
			Expect(kittest.Reload(ctx, cluster, backups)).To(Succeed())
			return backups.Spec.Suspend
		}

		loseDatabase("keystone")
		message := expectStopped()
		Expect(message).To(ContainSubstring("no tables for the data of keystone"))
		await(cloud, "BackupReady", "DataMissing")
		Expect(suspended()).To(HaveValue(BeTrue()))
		use := "USE `" + accountOf("keystone").Database + "`"
		Expect(executeAs(root, use)).To(MatchError(ContainSubstring("Unknown database")))

		giveUp(message)
		Expect(await(cloud, "KeystoneReady", "JobRunning")).To(ContainSubstring("keystone-db-sync"))
		Expect(suspended()).To(HaveValue(BeTrue()))
		populate("keystone")
		Eventually(func() *bool {
			finishJobs("keystone")
			return suspended()
		}).Should(HaveValue(BeFalse()))
		Expect(backupSeries(backups)).NotTo(Equal(goodSeries))

		Expect(execute("keystone", "DROP TABLE t")).To(Succeed())
		Expect(expectStopped()).NotTo(Equal(message))
	})

	It("goes on by itself, with no step, when the data is back", func() {
		runWithData("keystone: {}")
		before := deployed("keystone")
		login := fetchSecret("keystone-mysql")
		name := login.Data["DATABASE"]

		edit(login, func() { login.Data["DATABASE"] = []byte(namespace + "_other") })
		expectStopped()

		edit(login, func() { login.Data["DATABASE"] = name })
		await(cloud, "KeystoneReady", "MemcachedNotReady")
		Expect(jobs("keystone")).To(BeEmpty())
		Expect(deployed("keystone")).To(Equal(before))
	})

	It("creates a lost user again while the tables are there", func() {
		runWithData("keystone: {}")
		Expect(executeAs(root, "DROP USER '"+accountOf("keystone").User+"'")).To(Succeed())
		Eventually(execute).WithArguments("keystone", "SELECT * FROM t").Should(Succeed())
	})

	DescribeTable("is stopped although it was lost while the controller was down, along with",
		func(alsoLose func()) {
			runWithData("keystone: {}")
			controller.Stop()
			loseDatabase("keystone")
			alsoLose()
			controller.Start()
			expectStopped()
		},
		Entry("the resource", func() {
			deleteCloud(cloud)
			cloud = submit("keystone: {}")
		}),
		Entry("the resource and the database's login", func() {
			deleteCloud(cloud)
			Expect(cluster.Delete(ctx, fetchSecret("keystone-mysql"))).To(Succeed())
			cloud = submit("keystone: {}")
		}),
		// A cloud from the first release has no ledger either.
		Entry("the ledger", deleteLedger),
		Entry("the ledger and the resource", func() {
			deleteLedger()
			deleteCloud(cloud)
			cloud = submit("keystone: {}")
		}),
	)

	It("is not one that never had any, when its resource is created again", func() {
		cloud = submit("keystone: {}")
		await(cloud, "KeystoneReady", "JobRunning")
		controller.Stop()
		deleteCloud(cloud)

		cloud = submit("keystone: {}")
		controller.Start()
		deployed("keystone")
	})

	It("is restored when the user asks, and not by a restore that was left in the spec", func() {
		restore := func() {
			GinkgoHelper()
			edit(cloud, func() { cloud.Spec.Restore = &v1alpha1.Restore{URL: "s3://a"} })
			Eventually(jobs).WithArguments("keystone-restore").ShouldNot(BeEmpty())
			Expect(accountOf("keystone").BeginRestore(ctx)).To(BeTrue())
			Expect(execute("keystone", createTable)).To(Succeed())
			Expect(accountOf("keystone").FinishRestore(ctx, database.Restore{Backup: "the-backup"})).To(Succeed())

			Eventually(jobs).WithArguments("keystone-db-sync").ShouldNot(BeEmpty())
			Eventually(func() []batchv1.Job {
				finishJobs("keystone")
				return jobs("keystone")
			}).Should(BeEmpty())
			await(cloud, "KeystoneReady", "MemcachedNotReady")
		}

		runWithData("keystone: {}")
		loseDatabase("keystone")
		expectStopped()
		restore()
		edit(cloud, func() { cloud.Spec.Restore.Namespace = "edited" })
		await(cloud, "KeystoneReady", "MemcachedNotReady")

		loseDatabase("keystone")
		Expect(expectStopped()).To(ContainSubstring("spec.restore, which was used before"))
		edit(cloud, func() { cloud.Spec.Restore = nil })
		Expect(expectStopped()).NotTo(ContainSubstring("used before"))
		restore()
	})

	It("does not move to an empty database when the user's file, which named another, is lost", func() {
		files := runWithUserDatabase()
		before := deployed("keystone")
		Expect(cluster.Delete(ctx, files)).To(Succeed())
		expectStopped()
		Expect(deployed("keystone")).To(Equal(before))
	})

	It("generates no key for data in the user's own database, even under a new resource", func() {
		runWithUserDatabase()
		controller.Stop()
		deleteCloud(cloud)
		key := fetchSecret("keystone-credential")
		Expect(cluster.Delete(ctx, key)).To(Succeed())

		cloud = submit("keystone: {}")
		controller.Start()
		await(cloud, common.Stalled, "KeyMissing")
		expectAbsent(key)
	})

	It("does not replace the predecessor's pods, which serve, with ours on an empty database", func() {
		selector := map[string]string{labels.Name: "keystone", labels.ManagedBy: build.Predecessor}
		set := oldDaemonSet("keystone", "keystone", selector)
		Expect(cluster.Create(ctx, set)).To(Succeed())
		set.Status.NumberReady = 1
		Expect(cluster.Status().Update(ctx, set)).To(Succeed())

		cloud = submit("keystone: {}")
		expectStopped()
		expectAbsent(&appsv1.Deployment{ObjectMeta: named("keystone")})
	})

	It("creates no empty claim in place of the built-in server's, nor when spec.database is changed to that", func() {
		runWithData("keystone: {}")
		before := deployed("keystone")
		edit(cloud, func() { cloud.Spec.Database.External = nil })
		message := expectStopped()
		Expect(message).To(HavePrefix("claim mariadb does not exist"))
		expectAbsent(&corev1.PersistentVolumeClaim{ObjectMeta: named("mariadb")})
		Expect(deployed("keystone")).To(Equal(before))

		giveUp(message)
		await(cloud, "KeystoneReady", "DatabaseStarting")

		controller.Stop()
		claim := deleteClaim("mariadb")
		edit(cloud, func() { cloud.Annotations = nil })
		controller.Start()
		expectStopped()
		expectAbsent(claim)
		kittest.Fetch[appsv1.StatefulSet](ctx, cluster, namespace, "mariadb")
	})

	It("creates no empty claim in place of Glance's, and keeps its other objects", func() {
		cloud = submit("keystone: {}, glance: {}")
		deployed("keystone")
		before := deployed("glance")
		bindClaim("glance")
		Eventually(ledgerEntries).Should(HaveKey("claim-glance"))

		claim := deleteClaim("glance")
		message := expectStopped()
		expectAbsent(claim)
		Expect(deployed("glance")).To(Equal(before))
		filesOf(before.Spec.Template)

		giveUp(message)
		fetchClaim("glance")
		await(cloud, "GlanceReady", "MemcachedNotReady")
	})

	It("stops only the service that lost it", func() {
		runWithData("keystone: {}, placement: {}")
		deployed("placement")
		populate("placement")
		loseDatabase("placement")
		await(cloud, "PlacementReady", "DataMissing")

		edit(cloud, func() { cloud.Spec.Keystone.Replicas = 2 })
		Eventually(func() *int32 { return deployed("keystone").Spec.Replicas }).Should(HaveValue(BeEquivalentTo(2)))
		Consistently(jobs, time.Second).WithArguments("placement").Should(BeEmpty())

		ledger := fetchSecret(plan.LedgerSecret)
		Expect(ledger.OwnerReferences).To(BeEmpty())
		Expect(ledger.Labels).To(HaveKey(labels.Controller))
	})
})
