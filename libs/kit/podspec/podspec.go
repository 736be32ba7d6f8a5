// Package podspec shortens the parts of a pod spec that every workload here has: volumes, their
// mounts, and environment variables.
package podspec

import (
	corev1 "k8s.io/api/core/v1"
)

// EmptyDir returns a scratch volume.
func EmptyDir() corev1.VolumeSource {
	return corev1.VolumeSource{EmptyDir: &corev1.EmptyDirVolumeSource{}}
}

// SecretVolume returns a volume with the keys of a Secret, which only the pod's user and group can read.
func SecretVolume(name string) corev1.VolumeSource {
	return corev1.VolumeSource{
		Secret: &corev1.SecretVolumeSource{SecretName: name, DefaultMode: new(int32(0o440))},
	}
}

// ClaimVolume returns the volume of a PersistentVolumeClaim.
func ClaimVolume(name string) corev1.VolumeSource {
	return corev1.VolumeSource{
		PersistentVolumeClaim: &corev1.PersistentVolumeClaimVolumeSource{ClaimName: name},
	}
}

// Mount adds a volume to pod, and mounts it in every container.
func Mount(pod *corev1.PodSpec, name, path string, source corev1.VolumeSource) {
	pod.Volumes = append(pod.Volumes, corev1.Volume{Name: name, VolumeSource: source})
	addMount(pod, corev1.VolumeMount{Name: name, MountPath: path})
}

// MountFile mounts one file of a volume that pod already has, in every container.
func MountFile(pod *corev1.PodSpec, volume, file, path string) {
	addMount(pod, corev1.VolumeMount{Name: volume, MountPath: path, SubPath: file})
}

func addMount(pod *corev1.PodSpec, mount corev1.VolumeMount) {
	for i := range pod.InitContainers {
		pod.InitContainers[i].VolumeMounts = append(pod.InitContainers[i].VolumeMounts, mount)
	}
	for i := range pod.Containers {
		pod.Containers[i].VolumeMounts = append(pod.Containers[i].VolumeMounts, mount)
	}
}

// EnvFromSecret returns a variable that holds one key of a Secret.
func EnvFromSecret(variable, secret, key string) corev1.EnvVar {
	selector := &corev1.SecretKeySelector{
		LocalObjectReference: corev1.LocalObjectReference{Name: secret},
		Key:                  key,
	}
	return corev1.EnvVar{Name: variable, ValueFrom: &corev1.EnvVarSource{SecretKeyRef: selector}}
}

// EnvFromField returns a variable that holds a field of the pod itself, such as status.podIP.
func EnvFromField(variable, fieldPath string) corev1.EnvVar {
	selector := &corev1.ObjectFieldSelector{FieldPath: fieldPath}
	return corev1.EnvVar{Name: variable, ValueFrom: &corev1.EnvVarSource{FieldRef: selector}}
}
