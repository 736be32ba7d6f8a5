package build

import (
	"cmp"

	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"

	"github.com/flotilla/flotilla/controllers/redis-controller/internal/children"
	"github.com/flotilla/flotilla/controllers/redis-controller/internal/protocol"
	"github.com/flotilla/flotilla/libs/apis/redis/v1alpha1"
	"github.com/flotilla/flotilla/libs/kit/backup"
	"github.com/flotilla/flotilla/libs/kit/podspec"
	"github.com/flotilla/flotilla/libs/kit/workload"
)

// Scratch names the container with the server into which a backup is loaded.
const Scratch = "scratch"

// BackupJobName names the Job of a backup.
func BackupJobName(asked *v1alpha1.RedisClusterBackup) string {
	return "redis-backup-" + asked.Name
}

// BackupJob returns the Job that takes a backup of the cluster, and loads it into a server like the members'.
func (c Cluster) BackupJob(asked *v1alpha1.RedisClusterBackup, transfer Transfer, images Images) *batchv1.Job {
	pod := c.scratchPod(transfer, images)
	identity := TransferIdentity(asked, protocol.CommandSave)
	given := cmp.Or(asked.Spec.PodSpec, &c.Spec.BackupPods)
	return &batchv1.Job{
		ObjectMeta: identity.Meta(BackupJobName(asked)),
		Spec: batchv1.JobSpec{
			// A second attempt covers a failover, or a member that was being replaced.
			BackoffLimit:          new(int32(1)),
			ActiveDeadlineSeconds: cmp.Or(asked.Spec.ActiveDeadlineSeconds, new(int64(backup.MaxDuration.Seconds()))),
			Template:              c.transferTemplate(identity, pod, transfer.Store, *given),
		},
	}
}

// scratchPod returns the pod of a Job that has a scratch server, which is its last init container.
func (c Cluster) scratchPod(transfer Transfer, images Images) corev1.PodSpec {
	pod := c.transferPod(transfer)
	pod.RestartPolicy = corev1.RestartPolicyNever
	podspec.Mount(&pod, children.RunVolume, protocol.RunDir, podspec.EmptyDir())

	scratch := c.scratchContainer(images.Redis)
	installer := children.AgentInstaller(images.Agent)
	installer.Resources = pod.Containers[0].Resources
	pod.InitContainers = []corev1.Container{installer, scratch}
	return pod
}

// scratchContainer is a sidecar, which the kubelet stops when the backup has ended. It needs the memory of a member.
func (c Cluster) scratchContainer(image string) corev1.Container {
	requests := children.DefaultRequests(c.Spec.Resources, c.NamespaceRequests)
	resources := workload.Resources(corev1.ResourceRequirements{Requests: requests}, c.Spec.Resources)
	if resources.Requests == nil {
		resources.Requests = corev1.ResourceList{}
	}
	resources.Requests[corev1.ResourceCPU] = resource.MustParse(transferCPU)

	return corev1.Container{
		Name:          Scratch,
		Image:         image,
		Command:       []string{protocol.AgentBinary, protocol.CommandScratch},
		RestartPolicy: new(corev1.ContainerRestartPolicyAlways),
		VolumeMounts: []corev1.VolumeMount{
			children.RunMount,
			{Name: children.SettingsVolume, MountPath: protocol.SettingsDir, ReadOnly: true},
		},
		Resources: resources,
	}
}
