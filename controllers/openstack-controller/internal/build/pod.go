package build

import (
	"cmp"
	"fmt"
	"maps"
	"path"
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/flotilla/flotilla/controllers/openstack-controller/internal/service"
	"github.com/flotilla/flotilla/libs/kit/labels"
	"github.com/flotilla/flotilla/libs/kit/workload"
)

// template completes the main container of a pod of the service. A Job has the zero Process.
func (s Service) template(id labels.Identity, process service.Process, container corev1.Container) corev1.PodTemplateSpec {
	section := s.Context.Section
	container.Name, container.Image = s.Name, s.Image
	// Each worker has an interpreter of its own.
	workers := cmp.Or(section.Workers, 2)
	container.Resources = *cmp.Or(process.Resources, new(workload.DefaultResources("20m", fmt.Sprintf("%dMi", 128*workers), fmt.Sprintf("%dMi", 512*(workers+1)))))
	settings, fromHost := section.PodSettings, []string(nil)
	if node := process.Node; node != nil {
		settings, fromHost = s.agentSettings(node), node.Paths
		if node.Privileged {
			// What it starts, such as a DHCP server for each network, has no bound.
			container.Resources.Limits = nil
		}
	}

	pod := corev1.PodSpec{Containers: []corev1.Container{container}, HostAliases: section.HostAliases}
	if process.Init != nil {
		pod.InitContainers = []corev1.Container{{
			Name: "init", Image: s.Image, ImagePullPolicy: settings.ImagePullPolicy, Command: process.Init(s.Context), Resources: container.Resources,
		}}
	}
	s.mountConfig(&pod, s.Config(process))
	mount(&pod, "tmp", "/tmp", scratch())
	s.mountPatches(&pod)
	if process.Node == nil {
		s.mountCacheCertificate(&pod)
	}
	for _, each := range process.Mounts {
		mount(&pod, each.Name, each.Path, each.Source)
	}
	if s.Mounts != nil && !process.Standalone {
		for _, each := range s.Mounts(s.Context) {
			// Jobs do not need the claim, and could not attach it beside the API.
			if each.Source.PersistentVolumeClaim != nil && len(container.Ports) == 0 {
				each.Source = scratch()
			}
			if !slices.Contains(fromHost, each.Path) {
				mount(&pod, each.Name, each.Path, each.Source)
			}
		}
	}
	for _, each := range fromHost {
		mountFromHost(&pod, each)
	}
	return workload.Template(id, pod, nobody, settings)
}

func (s Service) mountConfig(pod *corev1.PodSpec, config *corev1.Secret) {
	if len(config.Data) == 0 {
		return
	}
	pod.Volumes = append(pod.Volumes, corev1.Volume{Name: "etc", VolumeSource: fromSecret(config.Name)})
	container := &pod.Containers[0]
	for _, name := range slices.Sorted(maps.Keys(config.Data)) {
		if name == sentryEntry {
			container.Env = append(container.Env, fromKey("SENTRY_DSN", config.Name, name))
			continue
		}
		// One by one, which leaves the image's paste files and templates in sight.
		mountFile(pod, "etc", name, path.Join("/etc", s.Name, name))
	}
}
