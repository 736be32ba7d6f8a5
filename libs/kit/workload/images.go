package workload

import (
	"cmp"
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/flotilla/flotilla/libs/apis/common"
)

// Image picks the image of a container and records it in the resource's status.
// One that the spec names wins. Otherwise a resource keeps what it has, from its
// status or else from running, the pod of a workload that it adopts. So upgrading
// a controller, which changes fallback, restarts nothing.
//
// The exception is withdrawn: earlier defaults that are no longer safe, spelt as
// they were released. A resource that kept or adopted one moves to fallback. Any
// other adopted image stays, since nobody has tried the step from it to fallback.
func Image(
	resource common.Resource, running corev1.PodSpec, container, fromSpec, fallback string, withdrawn ...string,
) string {
	status := resource.CommonStatus()
	at := slices.IndexFunc(status.Images, func(image common.Image) bool { return image.Name == container })
	if at < 0 {
		at = len(status.Images)
		status.Images = append(status.Images, common.Image{Image: Container(running, container).Image})
	}
	kept := status.Images[at].Image
	if status.Images[at].FromSpec || resource.GetAnnotations()[common.FollowDefaultImagesAnnotation] == "true" {
		kept = ""
	}
	if isWithdrawn(kept, fallback, withdrawn) {
		kept = ""
	}
	status.Images[at] = common.Image{Name: container, Image: cmp.Or(fromSpec, kept, fallback), FromSpec: fromSpec != ""}
	return status.Images[at].Image
}

// InheritedAnnotations returns the annotations that parent passes on to the resources that it makes.
func InheritedAnnotations(parent common.Resource) map[string]string {
	if follow, set := parent.GetAnnotations()[common.FollowDefaultImagesAnnotation]; set {
		return map[string]string{common.FollowDefaultImagesAnnotation: follow}
	}
	return nil
}

// Container returns the container of that name, or an empty one.
func Container(pod corev1.PodSpec, name string) corev1.Container {
	for _, container := range pod.Containers {
		if container.Name == name {
			return container
		}
	}
	return corev1.Container{}
}
