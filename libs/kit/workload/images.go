package workload

import (
	"path"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/flotilla/flotilla/libs/apis/common"
)

// Image picks the image of a container, records it in the resource's status, and returns it.
// It takes the first of these that exists:
//
//  1. fromSpec, the image that the spec names.
//  2. The image that status records, unless that came from the spec.
//  3. If status has no record, the image in running, the pod template of a workload being adopted.
//  4. fallback, the controller's default.
//
// So an upgrade of the controller, which changes fallback, restarts nothing. There are two
// exceptions, in which 2 and 3 are skipped. One is a resource with the annotation
// common.FollowDefaultImagesAnnotation. The other is an image that is among withdrawn: earlier
// defaults that turned out to be unsafe, spelt as they were released. Any other adopted image
// stays, because nobody has tested the step from it to fallback.
func Image(
	resource common.Resource, running corev1.PodSpec, container, fromSpec, fallback string, withdrawn ...string,
) string {
	status := resource.CommonStatus()
	index := slices.IndexFunc(status.Images, func(image common.Image) bool { return image.Name == container })
	if index < 0 {
		index = len(status.Images)
		status.Images = append(status.Images, common.Image{Name: container, Image: Container(running, container).Image})
	}
	record := &status.Images[index]

	followsDefault := resource.GetAnnotations()[common.FollowDefaultImagesAnnotation] == "true"
	switch {
	case fromSpec != "":
		record.Image = fromSpec
	case record.Image == "" || record.FromSpec || followsDefault || isWithdrawn(record.Image, fallback, withdrawn):
		record.Image = fallback
	}
	record.FromSpec = fromSpec != ""
	return record.Image
}

// InheritedAnnotations returns the annotations that parent passes on to the Flotilla resources that
// are its children.
func InheritedAnnotations(parent common.Resource) map[string]string {
	value, isSet := parent.GetAnnotations()[common.FollowDefaultImagesAnnotation]
	if !isSet {
		return nil
	}
	return map[string]string{common.FollowDefaultImagesAnnotation: value}
}

// isWithdrawn reports whether image is one of the withdrawn defaults, or a copy of one in the mirror
// that holds the current default.
func isWithdrawn(image, currentDefault string, withdrawn []string) bool {
	repository, tag := splitImage(image)
	defaultRepository, _ := splitImage(currentDefault)

	for _, old := range withdrawn {
		oldRepository, oldTag := splitImage(old)
		if tag != oldTag {
			continue
		}

		isMirrorCopy := repository == defaultRepository && path.Base(repository) == path.Base(oldRepository)
		if repository == oldRepository || isMirrorCopy {
			return true
		}
	}
	return false
}

// splitImage returns an image's repository, in its shortest spelling, and its tag. It ignores a digest.
func splitImage(image string) (repository, tag string) {
	image, _, _ = strings.Cut(image, "@")
	image = strings.TrimPrefix(image, "docker.io/")
	image = strings.TrimPrefix(image, "library/")

	// Look for the tag only in the last element, because a registry's port also follows a colon.
	prefix, lastElement := path.Split(image)
	name, tag, _ := strings.Cut(lastElement, ":")
	return prefix + name, tag
}
