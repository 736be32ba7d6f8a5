package build

import (
	"path"

	corev1 "k8s.io/api/core/v1"

	"github.com/flotilla/flotilla/controllers/openstack-controller/internal/service"
)

const (
	// PatchesVolume is the volume of a pod that holds its service's Python modules.
	PatchesVolume = "flotilla-python"
	// sitePackages is where Debian's Python looks for hooks.
	sitePackages = "/usr/lib/python3/dist-packages"
)

// patches returns the Secret with the service's Python modules, or nil if it has none.
func (s Service) patches() *corev1.Secret {
	files := s.PythonFiles()
	if files == nil {
		return nil
	}
	return versioned(s.Identity(s.Name), s.Name+"-python", files)
}

func (s Service) mountPatches(pod *corev1.PodSpec) {
	patches := s.patches()
	if patches == nil {
		return
	}
	mount(pod, PatchesVolume, service.PythonFolder, fromSecret(patches.Name))
	mountFile(pod, PatchesVolume, service.PythonHook, path.Join(sitePackages, service.PythonHook))
}

// mountFile mounts one entry of a volume in every container.
func mountFile(pod *corev1.PodSpec, volume, entry, at string) {
	file := corev1.VolumeMount{Name: volume, MountPath: at, SubPath: entry}
	for _, containers := range [][]corev1.Container{pod.InitContainers, pod.Containers} {
		for i := range containers {
			containers[i].VolumeMounts = append(containers[i].VolumeMounts, file)
		}
	}
}
