// Package release says which release a binary is, and where its images are.
package release

import "strings"

// Version is set by the linker, from the controller's tag.
var Version = "0.0.0"

// Repository is where releases put their images.
const Repository = "ghcr.io/flotilla/flotilla/"

// Image returns an image that is released together with this controller.
func Image(name string) string { return Repository + name + ":" + Version }

// Mirrored returns image with mirror in place of its registry. deploy/common/templates/_helpers.tpl
// does the same for the controller's own image.
func Mirrored(mirror, image string) string {
	mirror = strings.TrimSuffix(mirror, "/")
	if mirror == "" || strings.HasPrefix(image, mirror+"/") {
		return image
	}
	host, path, nested := strings.Cut(image, "/")
	if !nested || !strings.ContainsAny(host, ".:") && host != "localhost" {
		host = "docker.io"
		path = image
	}
	if host == "docker.io" && !strings.Contains(path, "/") {
		path = "library/" + path
	}
	return mirror + "/" + path
}
