package release_test

import (
	"testing"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/flotilla/flotilla/libs/kit/release"
)

func TestSuite(t *testing.T) {
	RegisterFailHandler(Fail)
	RunSpecs(t, "release")
}

var _ = DescribeTable("Mirrored puts the mirror, if there is one, in place of the registry of",
	func(image, wantPath string) {
		Expect(release.Mirrored("mirror.test/all/", image)).To(Equal("mirror.test/all/" + wantPath))
		Expect(release.Mirrored("", image)).To(Equal(image))
	},
	Entry("an official image", "memcached:1.6", "library/memcached:1.6"),
	Entry("an official image that names Docker Hub", "docker.io/memcached", "library/memcached"),
	Entry("a user's image on Docker Hub", "oliver/exporter:1", "oliver/exporter:1"),
	Entry("an image with a digest", "quay.io/prometheus/exporter@sha256:0", "prometheus/exporter@sha256:0"),
	Entry("an image from a registry with a port", "registry:5000/mcrouter:1", "mcrouter:1"),
	Entry("a local image", "localhost/flotilla/redis", "flotilla/redis"),
	Entry("an image that is in the mirror already", "mirror.test/all/redis", "redis"),
)
