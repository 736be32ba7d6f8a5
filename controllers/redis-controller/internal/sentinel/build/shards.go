package build

import (
	"cmp"
	"encoding/json"

	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/flotilla/flotilla/controllers/redis-controller/internal/children"
	"github.com/flotilla/flotilla/controllers/redis-controller/internal/protocol"
	"github.com/flotilla/flotilla/libs/apis/redis/v1alpha1"
	"github.com/flotilla/flotilla/libs/apis/redis/v1beta1"
	"github.com/flotilla/flotilla/libs/kit/backup"
)

// shardedPrefix begins the names of a DistributedRedisCluster's children, and of its folder in a store.
const shardedPrefix = "drc"

// InputsAnnotation is on the Job that fills a sharded cluster. It changes with anything that the Job's pod is given.
const InputsAnnotation = "flotilla.dev/inputs"

// ForShards returns a RedisCluster that has what backups need to know about a sharded cluster, so that the same code
// serves both kinds. It is only for reading.
func ForShards(sharded *v1alpha1.DistributedRedisCluster) Cluster {
	view := &v1beta1.RedisCluster{ObjectMeta: sharded.ObjectMeta}
	view.Kind = v1alpha1.KindSharded

	view.Spec.PodSettings = sharded.Spec.PodSettings
	view.Spec.CommonLabels = sharded.Spec.CommonLabels
	view.Spec.ToleRations = sharded.Spec.ToleRations
	view.Spec.BackupPods = sharded.Spec.BackupPods
	if given := sharded.Spec.Backup; given != nil {
		view.Spec.Backup = given.DeepCopy()
		view.Spec.Backup.Continuous = new(false)
	}

	view.Status.Status = sharded.Status.Status
	view.Status.Backup = sharded.Status.Backup
	view.Status.DataLostAt = sharded.Status.DataLostAt
	return Cluster{RedisCluster: view}
}

// KindOf returns the kind of a cluster, which can be the result of ForShards.
func KindOf(cluster *v1beta1.RedisCluster) string {
	// A client leaves the kind of a real one empty.
	return cmp.Or(cluster.Kind, v1alpha1.KindUnsharded)
}

// IsSharded reports whether the cluster is the result of ForShards.
func (c Cluster) IsSharded() bool { return c.Kind == v1alpha1.KindSharded }

// SettingsName is SecretName for either kind.
func (c Cluster) SettingsName() string {
	if c.IsSharded() {
		return children.Secrets{Identity: c.Identity(Redis), Prefix: shardedPrefix}.SettingsName()
	}
	return c.SecretName()
}

// FolderOfKind is FolderOf for either kind of cluster.
func (s Store) FolderOfKind(kind, namespace, cluster string) string {
	if kind == v1alpha1.KindSharded {
		return s.folder(namespace, shardedPrefix+"-"+cluster)
	}
	return s.FolderOf(namespace, cluster)
}

// IsOnClaim reports whether the store is a PersistentVolumeClaim.
func (s Store) IsOnClaim() bool { return s.location.Claim != "" }

// FillName names the Job that fills a sharded cluster.
func (c Cluster) FillName() string { return shardedPrefix + "-restore-" + c.Name }

// FillJob returns the Job that makes one attempt to fill a cluster with some number of shards.
func (c Cluster) FillJob(transfer Transfer, images Images, shards int32) *batchv1.Job {
	pod := c.scratchPod(transfer, images)
	allowForAllShards(&pod.InitContainers[len(pod.InitContainers)-1].Resources, shards)

	identity := TransferIdentity(c, protocol.CommandFill)
	job := &batchv1.Job{
		ObjectMeta: identity.Meta(c.FillName()),
		Spec: batchv1.JobSpec{
			// The controller starts the next attempt, once the cluster is fit for it.
			BackoffLimit:          new(int32(0)),
			ActiveDeadlineSeconds: new(int64(backup.MaxDuration.Seconds())),
			Template:              c.transferTemplate(identity, pod, transfer.Store, c.Spec.BackupPods),
		},
	}

	template, _ := json.Marshal(job.Spec.Template) // An API type always encodes.
	metav1.SetMetaDataAnnotation(&job.ObjectMeta, InputsAnnotation, digest(string(template)+transfer.SecretVersions))
	return job
}

// allowForAllShards raises the memory limit to that of all masters together, since one snapshot can hold all the data.
func allowForAllShards(resources *corev1.ResourceRequirements, shards int32) {
	limit, limited := resources.Limits[corev1.ResourceMemory]
	if !limited {
		return
	}
	// Kubernetes would otherwise request the new limit, which no node may have.
	if _, requested := resources.Requests[corev1.ResourceMemory]; !requested {
		resources.Requests[corev1.ResourceMemory] = limit.DeepCopy()
	}

	raised := limit.DeepCopy()
	raised.Mul(int64(shards))
	resources.Limits = resources.Limits.DeepCopy()
	resources.Limits[corev1.ResourceMemory] = raised
}
