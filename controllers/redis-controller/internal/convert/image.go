package convert

import (
	"regexp"

	"k8s.io/apimachinery/pkg/util/version"
)

var (
	// versionedImage matches the last part of an image's name, and the major and minor version in its tag.
	versionedImage = regexp.MustCompile(`(?:^|/)([^/:@]+):v?(\d{1,2})(?:\.(\d+))?(?:[-._][^/@]*)?(?:@.*)?$`)

	oldestRedis        = version.MajorMinor(6, 2)
	oldestSafeExporter = version.MajorMinor(1, 83)
)

// serverImage returns the image for the new pods, or "" for the default, which is newer than both operators'.
func (c *conversion) serverImage(path, image string) string {
	if image == "" {
		return ""
	}

	name, tagged := imageVersion(image)
	switch {
	case name != "redis" && name != "valkey":
		c.note(path, "carried, but its name gives no version; check that it is 6.2 or later, "+
			"and no older than what the old pods run")
	case tagged.LessThan(oldestRedis):
		c.leaveOut(path, "it is older than Redis 6.2, so the default image runs; set an image to choose another")
		return ""
	}
	return image
}

func (c *conversion) checkExporterImage(image string) {
	name, tagged := imageVersion(image)
	if name == "redis_exporter" && tagged.LessThan(oldestSafeExporter) {
		c.note("spec.redis.exporter.image", "carried, but an exporter before 1.83 lets any caller choose what it "+
			"reads; remove spec.exporter.image to get the default")
	}
}

// imageVersion returns the last part of an image's name and its version, or "" if its tag is no version.
func imageVersion(image string) (name string, tagged *version.Version) {
	match := versionedImage.FindStringSubmatch(image)
	if match == nil {
		return "", nil
	}

	name, major, minor := match[1], match[2], match[3]
	if minor == "" {
		// A tag such as 6 follows the newest minor version.
		minor = "999"
	}
	tagged, err := version.ParseGeneric(major + "." + minor)
	if err != nil {
		return "", nil
	}
	return name, tagged
}
