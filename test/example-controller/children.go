package main

import (
	"strconv"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"

	"github.com/flotilla/flotilla/libs/kit/labels"
	"github.com/flotilla/flotilla/libs/kit/workload"
	"github.com/flotilla/flotilla/test/example-controller/api"
)

const (
	containerName = "website"
	httpPort      = 8080
	userID        = 65532
	pageVolume    = "page"
	pageDir       = "/www"
)

var port = workload.Port("http", httpPort)

func identity(site *api.Website) labels.Identity {
	return labels.Identity{
		Controller: controllerName,
		Parent:     site,
		Selector:   map[string]string{labels.Name: controllerName, labels.Instance: site.Name},
	}
}

// childName returns the name of every child.
func childName(site *api.Website) string {
	return "website-" + site.Name
}

func buildConfigMap(site *api.Website) *corev1.ConfigMap {
	return &corev1.ConfigMap{
		ObjectMeta: identity(site).Meta(childName(site)),
		Data:       map[string]string{"index.html": site.Spec.Page},
	}
}

func buildDeployment(site *api.Website, image string) *appsv1.Deployment {
	server := corev1.Container{
		Name:           containerName,
		Image:          image,
		Command:        []string{"httpd", "-f", "-p", strconv.Itoa(httpPort), "-h", pageDir},
		Ports:          []corev1.ContainerPort{port},
		Resources:      workload.DefaultResources("10m", "16Mi", "64Mi"),
		ReadinessProbe: workload.TCPProbe(port, 2, 3),
		VolumeMounts:   []corev1.VolumeMount{{Name: pageVolume, MountPath: pageDir}},
	}

	page := &corev1.ConfigMapVolumeSource{LocalObjectReference: corev1.LocalObjectReference{Name: childName(site)}}
	pod := corev1.PodSpec{
		Containers: []corev1.Container{server},
		Volumes:    []corev1.Volume{{Name: pageVolume, VolumeSource: corev1.VolumeSource{ConfigMap: page}}},
	}

	id := identity(site)
	return &appsv1.Deployment{
		ObjectMeta: id.Meta(childName(site)),
		Spec: appsv1.DeploymentSpec{
			Replicas: new(site.Spec.Replicas),
			Selector: id.LabelSelector(),
			Template: workload.Template(id, pod, userID, site.Spec.PodSettings),
		},
	}
}
