package sentinel

import (
	"fmt"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	appsv1 "k8s.io/api/apps/v1"
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/flotilla/flotilla/controllers/redis-controller/internal/protocol"
	"github.com/flotilla/flotilla/libs/apis/common"
	"github.com/flotilla/flotilla/libs/apis/redis/v1alpha1"
	"github.com/flotilla/flotilla/libs/apis/redis/v1beta1"
	"github.com/flotilla/flotilla/libs/kit/kittest"
)

func submitBackup(name, spec string) error {
	return cluster.Submit(ctx, v1alpha1.GroupVersion.WithKind("RedisClusterBackup"), namespace, name, spec)
}

// endPod gives a Job a pod whose backup container has ended, as the Job controller and the kubelet would.
func endPod(job *batchv1.Job, exitCode int32, message string) {
	GinkgoHelper()
	pod := &corev1.Pod{ObjectMeta: job.Spec.Template.ObjectMeta, Spec: job.Spec.Template.Spec}
	pod.Namespace = namespace
	pod.GenerateName = job.Name
	Expect(cluster.Create(ctx, pod)).To(Succeed())

	ended := corev1.ContainerState{Terminated: &corev1.ContainerStateTerminated{ExitCode: exitCode, Message: message}}
	pod.Status.ContainerStatuses = []corev1.ContainerStatus{{Name: "backup", State: ended}}
	Expect(cluster.Status().Update(ctx, pod)).To(Succeed())
}

var _ = Describe("The schema", func() {
	DescribeTable("refuses",
		func(spec, cause string) {
			Expect(submit("shop", spec)).To(MatchError(ContainSubstring(cause)))
		},
		Entry(nil, "{backup: {url: 'https://bucket'}}", "spec.backup.url"),
		Entry(nil, "{restore: {}}", "set one of backupName and url"),
		Entry(nil, "{restore: {url: 's3://b', file: a, notAfter: '2030-01-01T00:00:00Z'}}", "at most one of backupName"),
		Entry(nil, "{restore: {backupName: a, namespace: other}}", "cannot be used with backupName"),
		Entry(nil, "{restore: {url: 's3://b', file: '*.rdb'}}", "spec.restore.file"),
		Entry(nil, "{restore: {backupName: a}, import: {address: 'a:1'}}", "at most one of spec.restore and spec.import"),
		Entry(nil, "{import: {}}", "set one of address and sentinel"),
		Entry(nil, "{import: {address: 'redis://a:1'}}", "spec.import.address"),
		Entry(nil, "{size: 1, services: {aliases: [{name: a, role: sentinel}]}}", "a cluster of one has no Sentinels"),
		Entry(nil, "{services: {aliases: [{name: redis-master-shop, role: replicas}]}}", "must not begin like"),
	)

	It("refuses a restore or an import into a cluster that exists", func() {
		Expect(submit("shop", "{}")).To(Succeed())
		existing := kittest.Fetch[v1beta1.RedisCluster](ctx, cluster, namespace, "shop")

		restoring := existing.DeepCopy()
		restoring.Spec.Restore = &v1beta1.Restore{BackupName: "a"}
		Expect(cluster.Update(ctx, restoring)).To(MatchError(ContainSubstring("only to a new cluster")))
		existing.Spec.Import = &v1beta1.Import{Address: "a:1"}
		Expect(cluster.Update(ctx, existing)).To(MatchError(ContainSubstring("only to a new cluster")))
	})
})

var _ = Describe("A RedisClusterBackup", func() {
	var f *fixture
	var backup *v1alpha1.RedisClusterBackup
	await := func(reason string) string {
		GinkgoHelper()
		return kittest.Await(ctx, cluster, backup, common.Ready, reason).Message
	}

	// The cluster is suspended, so that its status can say that it has a master.
	startJob := func() *batchv1.Job {
		GinkgoHelper()
		f = newFixture()
		spec := "{image: 'redis-tools:5.0.4', redisClusterName: shop, storageSecretName: s3, s3: {endpoint: e, bucket: b}}"
		Expect(submitBackup("now", spec)).To(Succeed())
		backup = kittest.Fetch[v1alpha1.RedisClusterBackup](ctx, cluster, namespace, "now")
		Expect(await(v1beta1.ReasonAwaitingCluster)).To(ContainSubstring(`no RedisCluster "shop"`))

		f.create("{}")
		f.await(common.Ready, v1beta1.ReasonMembersNotReady)
		f.edit(func() { f.Spec.Suspend = true })
		f.await(common.Ready, common.ReasonSuspended)
		f.Status.Master = "redis-cluster-shop-0"
		Expect(cluster.Status().Update(ctx, f.RedisCluster)).To(Succeed())
		Expect(await(v1beta1.ReasonSecretUnusable)).To(ContainSubstring(`Secret "s3" does not exist`))

		createSecret("s3", nil)
		await(v1beta1.ReasonBackupRunning)
		return kittest.Fetch[batchv1.Job](ctx, cluster, namespace, "redis-backup-now")
	}

	It("in the predecessor's form runs a Job, records its result, and can then be restored", func() {
		job := startJob()
		main := job.Spec.Template.Spec.Containers[0]
		Expect(main.Image).To(ContainSubstring("redis-backup"))
		Expect(main.Env).To(ContainElement(HaveField("Value", And(
			ContainSubstring(fmt.Sprintf(`"folder":"store:b/%s/redis-shop"`, namespace)),
			ContainSubstring(`"manual":true`)))))

		endPod(job, 1, "the first attempt failed")
		endPod(job, 0, `{"name": "stored", "time": "2030-01-01T00:00:00.5Z", "keys": 7}`)
		await(common.ReasonReady)
		Expect(backup.Status.Phase).To(Equal(v1alpha1.PhaseSucceeded))
		Expect(backup.Status.Keys).To(HaveValue(BeEquivalentTo(7)))
		kittest.AwaitGone(ctx, cluster, job)
		f.controller.ExpectNoWrites()

		Expect(submit("copy", "{restore: {backupName: now}}")).To(Succeed())
		loader := kittest.Fetch[appsv1.Deployment](ctx, cluster, namespace, "redis-restore-copy")
		Expect(loader.Spec.Template.Spec.Containers[0].Env).To(ContainElements(
			corev1.EnvVar{Name: "S3_ENDPOINT", Value: "e"},
			And(HaveField("Name", protocol.EnvTask), HaveField("Value", MatchRegexp(`/redis-shop".*"backup":"stored"`)))))
	})

	It("is stopped if its cluster loses its data meanwhile", func() {
		job := startJob()

		f.status()
		f.Status.DataLostAt = new(metav1.Now())
		Expect(cluster.Status().Update(ctx, f.RedisCluster)).To(Succeed())

		Expect(await(v1beta1.ReasonBackupFailed)).To(HavePrefix("the cluster lost its data"))
		kittest.AwaitGone(ctx, cluster, job)
	})

	It("gives the cause of its failure, and keeps the Job", func() {
		job := startJob()
		endPod(job, 1, "the volume is full")
		job.Status.StartTime = new(metav1.Now())
		job.Status.Conditions = []batchv1.JobCondition{
			{Type: batchv1.JobFailureTarget, Status: corev1.ConditionTrue},
			{Type: batchv1.JobFailed, Status: corev1.ConditionTrue},
		}
		Expect(cluster.Status().Update(ctx, job)).To(Succeed())

		Expect(await(v1beta1.ReasonBackupFailed)).To(Equal("the volume is full"))
		Expect(backup.Status.Phase).To(Equal(v1alpha1.PhaseFailed))
		f.controller.ExpectNoWrites()
		Expect(cluster.Get(ctx, client.ObjectKeyFromObject(job), job)).To(Succeed())
	})
})

var _ = Describe("An alias", func() {
	It("stays with the source after a cut-over until there is a master to lead to", func() {
		service := &corev1.Service{ObjectMeta: metav1.ObjectMeta{Namespace: namespace, Name: "old"}}
		service.Annotations = map[string]string{v1beta1.TakeoverAnnotation: "shop"}
		service.Spec.Selector = map[string]string{"app": "old"}
		service.Spec.Ports = []corev1.ServicePort{{Port: 6379}}
		Expect(cluster.Create(ctx, service)).To(Succeed())
		selector := func() map[string]string {
			return kittest.Fetch[corev1.Service](ctx, cluster, namespace, "old").Spec.Selector
		}

		f := newFixture()
		f.create("{import: {address: 'old:6379'}, services: {aliases: [{name: old, role: master}]}}")
		editStatus := func(change func()) {
			Eventually(func() error {
				f.status()
				change()
				return cluster.Status().Update(ctx, f.RedisCluster)
			}).Should(Succeed())
		}
		editStatus(func() {
			f.Status.Bootstrap = &v1beta1.Bootstrap{Phase: v1beta1.BootstrapCompleted, CompletionTime: new(metav1.Now())}
		})
		Consistently(selector, "2s").Should(HaveKey("app"))

		editStatus(func() { f.Status.Master = "redis-cluster-shop-0" })
		Eventually(selector).Should(HaveKeyWithValue(v1beta1.RoleLabel, "master"))
	})

	It("takes someone else's Service over only with its consent, and keeps its address", func() {
		service := &corev1.Service{ObjectMeta: metav1.ObjectMeta{Namespace: namespace, Name: "old"}}
		service.Spec.Selector = map[string]string{"app": "old"}
		service.Spec.Ports = []corev1.ServicePort{{Name: "redis", Port: 6379}, {Name: "sentinel", Port: 26379}}
		Expect(cluster.Create(ctx, service)).To(Succeed())
		before := service.DeepCopy()

		f := newFixture()
		f.create("{services: {aliases: [{name: old, role: sentinel}, {name: fresh, role: master, port: 7000}]}}")
		Expect(f.await(common.Ready, common.ReasonNameTaken)).To(HaveSuffix("flotilla.dev/takeover=shop"))
		fresh := kittest.Fetch[corev1.Service](ctx, cluster, namespace, "fresh")
		Expect(fresh.Spec.Ports).To(ConsistOf(And(
			HaveField("Port", BeEquivalentTo(7000)), HaveField("TargetPort.IntVal", BeEquivalentTo(6379)))))
		Expect(kittest.Fetch[corev1.Service](ctx, cluster, namespace, "old")).To(Equal(before))

		kittest.Edit(ctx, cluster, service, func() {
			service.Annotations = map[string]string{v1beta1.TakeoverAnnotation: "shop"}
		})
		f.await(common.Ready, v1beta1.ReasonMembersNotReady)
		Expect(kittest.Reload(ctx, cluster, service)).To(Succeed())
		Expect(service.Spec.Selector).To(Equal(f.sentinels().Spec.Selector.MatchLabels))
		Expect(service.Spec.Ports).To(Equal(before.Spec.Ports[1:]))
		Expect(service.Spec.ClusterIP).To(Equal(before.Spec.ClusterIP))
		f.controller.ExpectNoWrites()
	})
})
