package convert

import (
	"cmp"
	"path"
	"slices"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/flotilla/flotilla/controllers/redis-controller/internal/protocol"
)

const claimPath = "spec.redis.storage.persistentVolumeClaim"

// The new pods have these volumes and mounts of their own.
var (
	reservedVolumes = []string{"flotilla", "flotilla-settings", "redis-data", "sentinel-config-writable"}
	reservedDirs    = []string{protocol.DataDir, protocol.RunDir, protocol.SentinelDir, protocol.SettingsDir}
)

// carryStorage writes out the RedisFailover's defaults, which are not ours: an emptyDir, and claims that are
// deleted with the resource.
func (c *conversion) carryStorage() {
	from := &c.rest.Spec.Redis.Storage
	to := &c.cluster.Spec.Storage

	if from.PersistentVolumeClaim == nil {
		to.EmptyDir = cmp.Or(take(&from.EmptyDir), &corev1.EmptyDirVolumeSource{})
		return
	}
	to.PersistentVolumeClaim = c.claimTemplate(from.PersistentVolumeClaim)
	to.KeepAfterDeletion = new(take(&from.KeepAfterDeletion))
}

// claimTemplate leaves in from whatever would give the new members a volume that has data.
func (c *conversion) claimTemplate(from *corev1.PersistentVolumeClaim) *corev1.PersistentVolumeClaim {
	claim := &corev1.PersistentVolumeClaim{Spec: take(&from.Spec)}
	claim.Name = take(&from.Name)
	claim.Labels = c.withoutTracking(claimPath+".metadata.labels", take(&from.Labels))
	claim.Annotations = c.withoutTracking(claimPath+".metadata.annotations", take(&from.Annotations))

	from.TypeMeta = metav1.TypeMeta{}
	from.Status = corev1.PersistentVolumeClaimStatus{}
	from.Spec.VolumeName = take(&claim.Spec.VolumeName)
	from.Spec.DataSource = take(&claim.Spec.DataSource)
	from.Spec.DataSourceRef = take(&claim.Spec.DataSourceRef)

	if claim.Spec.Selector != nil {
		c.note(claimPath+".spec.selector", "carried, but the old claims keep their volumes; "+
			"provide a matching PersistentVolume for each new member")
	}
	return claim
}

func (c *conversion) volumes(list string, given []corev1.Volume) []corev1.Volume {
	var kept []corev1.Volume
	for i, volume := range given {
		switch {
		case slices.Contains(reservedVolumes, volume.Name):
			c.leaveOut(itemPath(list, i), "the controller has a volume of that name; add it under another")
		case volume.PersistentVolumeClaim != nil:
			c.leaveOut(itemPath(list, i), "the old pods use that claim; add it to volumes if pods can share it")
		default:
			kept = append(kept, volume)
		}
	}
	return kept
}

func (c *conversion) mounts(list string, given []corev1.VolumeMount, volumes []corev1.Volume) []corev1.VolumeMount {
	var kept []corev1.VolumeMount
	for i, mount := range given {
		hasVolume := slices.ContainsFunc(volumes, func(volume corev1.Volume) bool { return volume.Name == mount.Name })
		switch {
		case !hasVolume:
			c.leaveOut(itemPath(list, i), "the new pods do not have its volume; add both if you need them")
		case slices.Contains(reservedDirs, path.Clean(mount.MountPath)):
			c.leaveOut(itemPath(list, i), "the controller uses that folder; mount the volume elsewhere")
		default:
			kept = append(kept, mount)
		}
	}
	return kept
}
