package engine_test

import (
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/flotilla/flotilla/controllers/mcrouter-controller/internal/engine"
	"github.com/flotilla/flotilla/libs/kit/memcached"
)

var _ = DescribeTable("An image is known to be too old only if its tag names the release",
	func(image string, want bool) {
		Expect(engine.VersionOfImage(image).Before(engine.MinSupportedVersion)).To(Equal(want))
	},
	Entry(nil, "memcached:1.6.38", true),
	Entry(nil, "mirror.example:5000/library/memcached:1.6.9-alpine", true),
	Entry(nil, "memcached:1.6.38@sha256:0123", true),
	Entry(nil, "memcached:1.6.39", true),
	Entry(nil, "memcached:1.6.40", false),
	Entry(nil, "memcached:1.6", false),
	Entry(nil, "memcached", false),
	Entry(nil, "example/our-memcached:1.2.3", false),
	Entry(nil, memcached.Image, false),
)

var _ = It("The memcached under test is at least the default one", func() {
	reply, err := memcached.Query(ctx, startMemcached().Address, "version")
	Expect(err).NotTo(HaveOccurred())
	version := engine.VersionOfReply(reply)
	Expect(version).NotTo(BeEmpty())

	defaultVersion := engine.VersionOfImage(memcached.Image)
	Expect(version.Before(defaultVersion)).To(BeFalse(), "it is %s; run make tools", version)
})
