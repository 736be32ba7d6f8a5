package workload

import (
	"path"
	"strings"
)

// isWithdrawn reports whether image is one of the withdrawn defaults, or a copy
// of one in the mirror that holds the present default.
func isWithdrawn(image, present string, withdrawn []string) bool {
	repository, tag := splitImage(image)
	presentRepository, _ := splitImage(present)
	for _, old := range withdrawn {
		oldRepository, oldTag := splitImage(old)
		mirrored := repository == presentRepository && path.Base(repository) == path.Base(oldRepository)
		if tag == oldTag && (repository == oldRepository || mirrored) {
			return true
		}
	}
	return false
}

// splitImage returns an image's repository, in its shortest spelling, and its tag.
func splitImage(image string) (repository, tag string) {
	image, _, _ = strings.Cut(image, "@")
	image = strings.TrimPrefix(image, "docker.io/")
	image = strings.TrimPrefix(image, "library/")
	// The folder may hold a colon too, before a registry's port.
	folder, name := path.Split(image)
	name, tag, _ = strings.Cut(name, ":")
	return folder + name, tag
}
