package sharded

import (
	"encoding/json"
	"fmt"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/flotilla/flotilla/controllers/redis-controller/internal/protocol"
	"github.com/flotilla/flotilla/libs/apis/common"
	"github.com/flotilla/flotilla/libs/apis/redis/v1alpha1"
	"github.com/flotilla/flotilla/libs/apis/redis/v1beta1"
	"github.com/flotilla/flotilla/libs/kit/kittest"
)

func createBackup(inNamespace, name, spec string) *v1alpha1.RedisClusterBackup {
	GinkgoHelper()
	kind := v1alpha1.GroupVersion.WithKind("RedisClusterBackup")
	Expect(cluster.Submit(ctx, kind, inNamespace, name, spec)).To(Succeed())
	return kittest.Fetch[v1alpha1.RedisClusterBackup](ctx, cluster, inNamespace, name)
}

func createStoreSecret(inNamespace string, data map[string]string) {
	GinkgoHelper()
	secret := &corev1.Secret{ObjectMeta: metav1.ObjectMeta{Namespace: inNamespace, Name: "s3"}, StringData: data}
	Expect(cluster.Create(ctx, secret)).To(Succeed())
}

func taskOf(job *batchv1.Job) protocol.Task {
	GinkgoHelper()
	variable := job.Spec.Template.Spec.Containers[0].Env[0]
	Expect(variable.Name).To(Equal(protocol.EnvTask))

	var task protocol.Task
	Expect(json.Unmarshal([]byte(variable.Value), &task)).To(Succeed())
	return task
}

// endJob ends a Job with one pod, as the Job controller and the kubelet would.
func endJob(job *batchv1.Job, exitCode int32, message string) {
	GinkgoHelper()
	pod := &corev1.Pod{ObjectMeta: job.Spec.Template.ObjectMeta, Spec: job.Spec.Template.Spec}
	pod.Namespace = namespace
	pod.GenerateName = job.Name
	Expect(cluster.Create(ctx, pod)).To(Succeed())

	now := metav1.Now()
	job.Status = batchv1.JobStatus{StartTime: &now}
	conditions := []batchv1.JobConditionType{batchv1.JobFailureTarget, batchv1.JobFailed}
	pod.Status.Phase = corev1.PodFailed
	if exitCode == 0 {
		job.Status.CompletionTime = &now
		conditions = []batchv1.JobConditionType{batchv1.JobSuccessCriteriaMet, batchv1.JobComplete}
		pod.Status.Phase = corev1.PodSucceeded
	}
	for _, name := range conditions {
		condition := batchv1.JobCondition{Type: name, Status: corev1.ConditionTrue, LastTransitionTime: now}
		job.Status.Conditions = append(job.Status.Conditions, condition)
	}

	ended := corev1.ContainerState{Terminated: &corev1.ContainerStateTerminated{ExitCode: exitCode, Message: message}}
	pod.Status.ContainerStatuses = []corev1.ContainerStatus{{Name: "backup", State: ended}}
	Expect(cluster.Status().Update(ctx, pod)).To(Succeed())
	Expect(cluster.Status().Update(ctx, job)).To(Succeed())
}

var _ = It("backs up the kind that it is told to, and keeps that from a RedisCluster", func() {
	f := newFixture()
	f.create("{}")
	f.shard(2)
	createStoreSecret(namespace, nil)
	unsharded := v1beta1.GroupVersion.WithKind(v1alpha1.KindUnsharded)
	Expect(cluster.Submit(ctx, unsharded, namespace, "shop", "{suspend: true}")).To(Succeed())
	kittest.Await(ctx, cluster, kittest.Fetch[v1beta1.RedisCluster](ctx, cluster, namespace, "shop"),
		common.Ready, common.ReasonSuspended)

	// It has the form of the predecessor's sample.
	backup := createBackup(namespace, "now",
		"{image: 'redis-tools:5.0.4', redisClusterName: shop, storageSecretName: s3, s3: {endpoint: e, bucket: b}}")
	await := func(reason string) string { return kittest.Await(ctx, cluster, backup, common.Ready, reason).Message }
	Expect(await(common.ReasonInvalidSpec)).To(ContainSubstring("set spec.redisClusterKind"))
	kittest.Edit(ctx, cluster, backup, func() { backup.Spec.RedisClusterKind = v1alpha1.KindSharded })
	Expect(await(v1beta1.ReasonAwaitingCluster)).To(HaveSuffix("does not serve all slots"))

	// The cluster is suspended, so that its status can say that it serves.
	f.edit(func() { f.Spec.Suspend = true })
	f.await(common.Ready, common.ReasonSuspended)
	f.Status.Formed = true
	Expect(cluster.Status().Update(ctx, f.DistributedRedisCluster)).To(Succeed())
	await(v1beta1.ReasonBackupRunning)

	job := kittest.Fetch[batchv1.Job](ctx, cluster, namespace, "redis-backup-now")
	Expect(taskOf(job)).To(And(HaveField("Sharded", true), HaveField("Folder", "store:b/"+namespace+"/drc-shop")))
	Expect(job.Spec.Template.Spec.Volumes).To(ContainElement(HaveField("Secret", And(
		Not(BeNil()), HaveField("SecretName", "drc-settings-shop")))))
	endJob(job, 0, `{"name": "stored", "time": "2030-01-01T00:00:00Z", "keys": 7}`)
	await(common.ReasonReady)

	Expect(cluster.Submit(ctx, unsharded, namespace, "copy", "{restore: {backupName: now}}")).To(Succeed())
	refused := kittest.Fetch[v1beta1.RedisCluster](ctx, cluster, namespace, "copy")
	Expect(kittest.Await(ctx, cluster, refused, common.Ready, v1beta1.ReasonRestoreFailed).Message).To(
		HaveSuffix("only into a DistributedRedisCluster"))
	Expect(kittest.Fetch[v1beta1.RedisCluster](ctx, cluster, namespace, "shop").Status.Backup).To(BeZero())
})

var _ = It("restores from another namespace only while that allows it, with copies of what opens the store", func() {
	other := kittest.Namespace(ctx, cluster)
	createStoreSecret(other, map[string]string{"AWS_ACCESS_KEY_ID": "id", "words": "secret", "unrelated": "private"})
	backup := createBackup(other, "old", "{redisClusterName: earlier}")
	setStore := func(url v1beta1.StoreURL) {
		Expect(kittest.Reload(ctx, cluster, backup)).To(Succeed())
		backup.Status.Phase = v1alpha1.PhaseSucceeded
		backup.Status.StoredName = "stored"
		backup.Status.Store = &v1alpha1.Store{URL: url}
		backup.Status.Store.SecretName = "s3"
		backup.Status.Store.PassphraseSecretRef = &v1beta1.PassphraseKey{Name: "s3", Key: "words"}
		Expect(cluster.Status().Update(ctx, backup)).To(Succeed())
	}
	setStore("pvc://claim")

	f := newFixture()
	f.create(fmt.Sprintf("{init: {backupSource: {name: old, namespace: %s}}}", other))
	refusal := func() string { return f.await(common.Ready, v1beta1.ReasonRestoreFailed) }
	Expect(refusal()).To(HaveSuffix("which the controller is not installed for"))
	grantReading(other)
	Eventually(refusal).Should(HaveSuffix("in its spec.allowedNamespaces"))
	Expect(f.agentSettings().Sharding.Closed).To(BeTrue())

	kittest.Edit(ctx, cluster, backup, func() { backup.Spec.AllowedNamespaces = []string{namespace} })
	Eventually(refusal).Should(ContainSubstring("is on a claim"))
	setStore("s3://bucket")
	copied := kittest.Fetch[corev1.Secret](ctx, cluster, namespace, "drc-restore-shop")
	Expect(copied.Data).To(Equal(map[string][]byte{"AWS_ACCESS_KEY_ID": []byte("id"), "passphrase": []byte("secret")}))

	kittest.Edit(ctx, cluster, backup, func() { backup.Spec.AllowedNamespaces = []string{"another"} })
	kittest.AwaitGone(ctx, cluster, copied)
})

var _ = It("never closes or restores a cluster that it takes over, though the spec still has init", func() {
	f := newFixture()
	f.controller.Stop()
	f.create("{image: 'redis:7.4', init: {backupSource: {name: old}}}")
	f.edit(func() { f.Annotations = map[string]string{v1beta1.TakeoverAnnotation: "true"} })
	for number := range 3 {
		Expect(cluster.Create(ctx, predecessorShard(f.DistributedRedisCluster, number))).To(Succeed())
	}
	f.controller.Start()

	Expect(f.agentSettings().Sharding.Closed).To(BeFalse())
	Expect(kittest.Reload(ctx, cluster, f.DistributedRedisCluster)).To(Succeed())
	Expect(f.Status.Bootstrap).To(Equal(&v1beta1.Bootstrap{Phase: v1beta1.BootstrapCompleted}))
})

// grantReading lets the controller read the backups and Secrets of a namespace that it does not watch.
func grantReading(other string) {
	GinkgoHelper()
	meta := metav1.ObjectMeta{Namespace: other, Name: "reader"}
	Expect(cluster.Create(ctx, &rbacv1.Role{ObjectMeta: meta, Rules: []rbacv1.PolicyRule{{
		APIGroups: []string{"", "redis.kun"}, Resources: []string{"secrets", "redisclusterbackups"}, Verbs: []string{"get"},
	}}})).To(Succeed())
	Expect(cluster.Create(ctx, &rbacv1.RoleBinding{
		ObjectMeta: meta,
		RoleRef:    rbacv1.RoleRef{Kind: "Role", Name: meta.Name},
		Subjects:   []rbacv1.Subject{{Kind: rbacv1.UserKind, Name: "redis-controller"}},
	})).To(Succeed())
}
