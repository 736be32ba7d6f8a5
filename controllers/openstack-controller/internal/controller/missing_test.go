package controller

import (
	"database/sql"
	"slices"
	"strings"
	"time"

	"github.com/go-sql-driver/mysql"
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
	"github.com/flotilla/flotilla/libs/apis/common"
	"github.com/flotilla/flotilla/libs/apis/infrastructure/v1alpha1"
	"github.com/flotilla/flotilla/libs/kit/kittest"
	"github.com/flotilla/flotilla/libs/kit/labels"
)

// adminSession connects as the server's admin, until the end of the spec.
func adminSession() *sql.DB {
	GinkgoHelper()
	config := mysql.NewConfig()
	config.Net, config.Addr, config.User, config.Passwd = "tcp", root.Address, root.User, root.Password
	config.MultiStatements = true
	connector, err := mysql.NewConnector(config)
	Expect(err).NotTo(HaveOccurred())
	db := sql.OpenDB(connector)
	DeferCleanup(db.Close)
	return db
}

func administer(statements string) error {
	_, err := adminSession().ExecContext(ctx, statements)
	return err
}

// loseDatabase leaves a service's database and user as a new server has them: not at all.
func loseDatabase(service string) {
	GinkgoHelper()
	account := accountOf(service)
	Expect(administer("DROP DATABASE `" + account.Database + "`; DROP USER '" + account.User + "'")).To(Succeed())
}

// deleteCloud also does the garbage collector's work.
func deleteCloud(cloud *v1alpha1.OpenStack) {
	GinkgoHelper()
	Expect(cluster.Delete(ctx, cloud)).To(Succeed())
	here, background := client.InNamespace(namespace), client.PropagationPolicy(metav1.DeletePropagationBackground)
	for _, kind := range []client.Object{
		&appsv1.Deployment{}, &batchv1.Job{}, &batchv1.CronJob{}, &corev1.Service{}, &v1alpha1.Memcached{},
		&policyv1.PodDisruptionBudget{}, &monitoringv1.PrometheusRule{},
	} {
		Expect(cluster.DeleteAllOf(ctx, kind, here, background)).To(Succeed())
	}
	var secrets corev1.SecretList
	Expect(cluster.List(ctx, &secrets, here)).To(Succeed())
	for _, each := range secrets.Items {
		if len(each.OwnerReferences) > 0 {
			Expect(cluster.Delete(ctx, &each)).To(Succeed())
		}
	}
}

// deleteClaim also does the work of the controller that holds a claim back while pods use it.
func deleteClaim(name string) *corev1.PersistentVolumeClaim {
	GinkgoHelper()
	claim := kittest.Fetch[corev1.PersistentVolumeClaim](ctx, cluster, namespace, name)
	kittest.Edit(ctx, cluster, claim, func() { claim.Finalizers = nil })
	Expect(cluster.Delete(ctx, claim)).To(Succeed())
	return claim
}

func bindClaim(name string) {
	GinkgoHelper()
	claim := kittest.Fetch[corev1.PersistentVolumeClaim](ctx, cluster, namespace, name)
	claim.Status.Phase = corev1.ClaimBound
	Expect(cluster.Status().Update(ctx, claim)).To(Succeed())
}

var _ = Describe("A cloud whose data is missing", func() {
	var (
		controller *kittest.Controller
		cloud      *v1alpha1.OpenStack
	)
	await := func(condition, reason string) string {
		GinkgoHelper()
		return kittest.Await(ctx, cluster, cloud, condition, reason).Message
	}
	edit := func(change func()) { GinkgoHelper(); kittest.Edit(ctx, cluster, cloud, change) }
	// fill gives a service's database a table, and waits until the controller has seen it.
	fill := func(service string) {
		GinkgoHelper()
		Expect(execute(service, "CREATE TABLE t (a INT)")).To(Succeed())
		Eventually(func() ([]v1alpha1.ServiceStatus, error) {
			err := kittest.Reload(ctx, cluster, cloud)
			return cloud.Status.Services, err
		}).Should(ContainElement(And(HaveField("Name", service), HaveField("Populated", true))))
	}
	run := func(spec string) {
		GinkgoHelper()
		cloud = submit(spec)
		deployed("keystone")
		fill("keystone")
	}
	// expectStopped returns the message of a cloud that runs no step, also after a restart of the controller.
	expectStopped := func() string {
		GinkgoHelper()
		message := await(common.Stalled, "DataMissing")
		controller.ExpectNoWrites()
		Expect(jobs("keystone")).To(BeEmpty())
		return message
	}
	// giveUp sets the annotation that a message ends with.
	giveUp := func(message string) {
		GinkgoHelper()
		name, value, _ := strings.Cut(message[strings.LastIndex(message, " ")+1:], "=")
		edit(func() { cloud.Annotations = map[string]string{name: value} })
	}
	ledgerSecret := func() *corev1.Secret { return &corev1.Secret{ObjectMeta: named(build.LedgerName)} }

	BeforeEach(func() { controller = cluster.Run(ctx, App(noEnv), namespace, role) })

	It("writes, backs up and prunes nothing until the user gives the data up, which holds for that loss alone", func() {
		run("keystone: {}, backup: {url: 's3://a'}")
		backups := kittest.Fetch[batchv1.CronJob](ctx, cluster, namespace, "keystone-backup")
		reloaded := func() *batchv1.CronJob { Expect(kittest.Reload(ctx, cluster, backups)).To(Succeed()); return backups }
		series := func() string {
			command := backups.Spec.JobTemplate.Spec.Template.Spec.Containers[0].Command
			return command[slices.IndexFunc(command, func(word string) bool { return strings.HasPrefix(word, "--cloud=") })]
		}
		good := series()

		loseDatabase("keystone")
		message := expectStopped()
		Expect(message).To(ContainSubstring("no tables for the data of keystone"))
		await("BackupReady", "DataMissing")
		Expect(reloaded().Spec.Suspend).To(HaveValue(BeTrue()))
		Expect(administer("USE `" + accountOf("keystone").Database + "`")).To(MatchError(ContainSubstring("Unknown database")))

		giveUp(message)
		Expect(await("KeystoneReady", "JobRunning")).To(ContainSubstring("keystone-db-sync"))
		Expect(reloaded().Spec.Suspend).To(HaveValue(BeTrue()))
		fill("keystone")
		Eventually(func() *bool { finishJobs("keystone"); return reloaded().Spec.Suspend }).Should(HaveValue(BeFalse()))
		Expect(series()).NotTo(Equal(good))

		Expect(execute("keystone", "DROP TABLE t")).To(Succeed())
		Expect(expectStopped()).NotTo(Equal(message))
	})

	It("goes on by itself, with no step, when the data is back", func() {
		run("keystone: {}")
		before, login := deployed("keystone"), secret("keystone-mysql")
		name := login.Data["DATABASE"]
		kittest.Edit(ctx, cluster, login, func() { login.Data["DATABASE"] = []byte(namespace + "_other") })
		expectStopped()
		kittest.Edit(ctx, cluster, login, func() { login.Data["DATABASE"] = name })
		await("KeystoneReady", "MemcachedNotReady")
		Expect(jobs("keystone")).To(BeEmpty())
		Expect(deployed("keystone")).To(Equal(before))
	})

	It("makes a lost user again while the tables are there", func() {
		run("keystone: {}")
		Expect(administer("DROP USER '" + accountOf("keystone").User + "'")).To(Succeed())
		Eventually(execute).WithArguments("keystone", "SELECT * FROM t").Should(Succeed())
	})

	DescribeTable("is stopped though it was lost while nobody looked, along with",
		func(alsoLose func()) {
			run("keystone: {}")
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
			Expect(cluster.Delete(ctx, secret("keystone-mysql"))).To(Succeed())
			cloud = submit("keystone: {}")
		}),
		// That is also what the first release leaves.
		Entry("the ledger", func() { Expect(client.IgnoreNotFound(cluster.Delete(ctx, ledgerSecret()))).To(Succeed()) }),
		Entry("the ledger and the resource", func() {
			Expect(client.IgnoreNotFound(cluster.Delete(ctx, ledgerSecret()))).To(Succeed())
			deleteCloud(cloud)
			cloud = submit("keystone: {}")
		}),
	)

	It("is not one that never had any, when its resource is made again", func() {
		cloud = submit("keystone: {}")
		await("KeystoneReady", "JobRunning")
		controller.Stop()
		deleteCloud(cloud)
		cloud = submit("keystone: {}")
		controller.Start()
		deployed("keystone")
	})

	It("is restored when the user asks, and not by a restore that was left in the spec", func() {
		restore := func() {
			GinkgoHelper()
			edit(func() { cloud.Spec.Restore = &v1alpha1.Restore{URL: "s3://a"} })
			Eventually(jobs).WithArguments("keystone-restore").ShouldNot(BeEmpty())
			Expect(accountOf("keystone").BeginRestore(ctx)).To(BeTrue())
			Expect(execute("keystone", "CREATE TABLE t (a INT)")).To(Succeed())
			Expect(accountOf("keystone").FinishRestore(ctx, database.Restore{Backup: "the-backup"})).To(Succeed())
			Eventually(jobs).WithArguments("keystone-db-sync").ShouldNot(BeEmpty())
			Eventually(func() []batchv1.Job { finishJobs("keystone"); return jobs("keystone") }).Should(BeEmpty())
			await("KeystoneReady", "MemcachedNotReady")
		}
		run("keystone: {}")
		loseDatabase("keystone")
		expectStopped()
		restore()
		edit(func() { cloud.Spec.Restore.Namespace = "edited" })
		await("KeystoneReady", "MemcachedNotReady")

		loseDatabase("keystone")
		Expect(expectStopped()).To(ContainSubstring("spec.restore, which was used before"))
		edit(func() { cloud.Spec.Restore = nil })
		Expect(expectStopped()).NotTo(ContainSubstring("used before"))
		restore()
	})

	It("does not move to an empty database when the user's file, which named another, is lost", func() {
		written := createSecret("keystone-config", map[string]string{"keystone.conf": "[database]\nconnection = mysql://mine/k"})
		cloud = submit("keystone: {}")
		before := deployed("keystone")
		Eventually(func() []byte { return secret(build.LedgerName).Data["keystone"] }).Should(ContainSubstring("elsewhere"))
		Expect(cluster.Delete(ctx, written)).To(Succeed())
		expectStopped()
		Expect(deployed("keystone")).To(Equal(before))
	})

	It("makes no new key for data in the user's own database, also under a new resource", func() {
		createSecret("keystone-config", map[string]string{"keystone.conf": "[database]\nconnection = mysql://mine/k"})
		cloud = submit("keystone: {}")
		deployed("keystone")
		Eventually(func() []byte { return secret(build.LedgerName).Data["keystone"] }).Should(ContainSubstring("elsewhere"))
		controller.Stop()
		deleteCloud(cloud)
		key := secret("keystone-credential")
		Expect(cluster.Delete(ctx, key)).To(Succeed())
		cloud = submit("keystone: {}")
		controller.Start()
		await(common.Stalled, "KeyMissing")
		expectAbsent(key)
	})

	It("does not replace the predecessor's pods, which serve, with ours on an empty database", func() {
		selector := map[string]string{labels.Name: "keystone", labels.ManagedBy: build.Predecessor}
		set := &appsv1.DaemonSet{ObjectMeta: named("keystone")}
		set.Labels, set.Spec.Template.Labels = selector, selector
		set.Spec.Selector = &metav1.LabelSelector{MatchLabels: selector}
		set.Spec.Template.Spec.Containers = []corev1.Container{{Name: "keystone", Image: "old"}}
		Expect(cluster.Create(ctx, set)).To(Succeed())
		set.Status.NumberReady = 1
		Expect(cluster.Status().Update(ctx, set)).To(Succeed())
		cloud = submit("keystone: {}")
		expectStopped()
		expectAbsent(&appsv1.Deployment{ObjectMeta: named("keystone")})
	})

	It("makes no empty claim in place of its own server's, nor when spec.database is changed to that", func() {
		run("keystone: {}")
		before := deployed("keystone")
		edit(func() { cloud.Spec.Database.External = nil })
		message := expectStopped()
		Expect(message).To(HavePrefix("claim mariadb does not exist"))
		expectAbsent(&corev1.PersistentVolumeClaim{ObjectMeta: named("mariadb")})
		Expect(deployed("keystone")).To(Equal(before))

		giveUp(message)
		await("KeystoneReady", "DatabaseStarting")
		controller.Stop()
		claim := deleteClaim("mariadb")
		edit(func() { cloud.Annotations = nil })
		controller.Start()
		expectStopped()
		expectAbsent(claim)
		kittest.Fetch[appsv1.StatefulSet](ctx, cluster, namespace, "mariadb")
	})

	It("makes no empty claim in place of Glance's, and keeps its other objects", func() {
		cloud = submit("keystone: {}, glance: {}")
		deployed("keystone")
		before := deployed("glance")
		bindClaim("glance")
		Eventually(func() map[string][]byte { return secret(build.LedgerName).Data }).Should(HaveKey("claim-glance"))
		claim := deleteClaim("glance")
		message := expectStopped()
		expectAbsent(claim)
		Expect(deployed("glance")).To(Equal(before))
		secret(before.Spec.Template.Spec.Volumes[0].Secret.SecretName)

		giveUp(message)
		kittest.Fetch[corev1.PersistentVolumeClaim](ctx, cluster, namespace, "glance")
		await("GlanceReady", "MemcachedNotReady")
	})

	It("stops only the service that lost it", func() {
		run("keystone: {}, placement: {}")
		deployed("placement")
		fill("placement")
		loseDatabase("placement")
		await("PlacementReady", "DataMissing")
		edit(func() { cloud.Spec.Keystone.Replicas = 2 })
		Eventually(func() *int32 { return deployed("keystone").Spec.Replicas }).Should(HaveValue(BeEquivalentTo(2)))
		Consistently(jobs, time.Second).WithArguments("placement").Should(BeEmpty())
		Expect(secret(build.LedgerName)).To(And(HaveField("OwnerReferences", BeEmpty()), HaveField("Labels", HaveKey(labels.Controller))))
	})
})
