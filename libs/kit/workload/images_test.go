package workload_test

import (
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"

	"github.com/flotilla/flotilla/libs/apis/common"
	"github.com/flotilla/flotilla/libs/apis/infrastructure/v1alpha1"
	"github.com/flotilla/flotilla/libs/kit/workload"
)

// imageCase holds the inputs of workload.Image for a container.
type imageCase struct {
	// recorded is the image in status, if any.
	recorded         string
	recordedFromSpec bool
	running          string
	fromSpec         string
	fallback         string
	withdrawn        []string
	followDefault    bool
}

// expectImage checks that workload.Image returns want, and records it in status.
func expectImage(given imageCase, want string) {
	GinkgoHelper()
	resource := &v1alpha1.Memcached{}
	if given.followDefault {
		resource.Annotations = map[string]string{common.FollowDefaultImagesAnnotation: "true"}
	}
	if given.recorded != "" {
		resource.Status.Images = []common.Image{{Name: "main", Image: given.recorded, FromSpec: given.recordedFromSpec}}
	}
	running := corev1.PodSpec{Containers: []corev1.Container{{Name: "main", Image: given.running}}}

	image := workload.Image(resource, running, "main", given.fromSpec, given.fallback, given.withdrawn...)
	Expect(image).To(Equal(want))
	Expect(resource.Status.Images).To(ConsistOf(common.Image{Name: "main", Image: want, FromSpec: given.fromSpec != ""}))
}

var _ = DescribeTable("Image",
	func(given imageCase, want string) {
		given.fallback = "default"
		expectImage(given, want)
	},
	Entry("starts with the default",
		imageCase{}, "default"),
	Entry("keeps an adopted image",
		imageCase{running: "adopted"}, "adopted"),
	Entry("keeps the recorded default, even if the workload was edited",
		imageCase{recorded: "old", running: "edited"}, "old"),
	Entry("takes the image that the spec names",
		imageCase{recorded: "old", running: "old", fromSpec: "named"}, "named"),
	Entry("returns to the default when the spec stops naming one",
		imageCase{recorded: "named", recordedFromSpec: true, running: "named"}, "default"),
	Entry("follows the default when the annotation asks for that",
		imageCase{recorded: "old", running: "old", followDefault: true}, "default"),
)

var _ = Describe("When a default image has been withdrawn, Image", func() {
	const (
		withdrawn = "docker.io/library/server:1"
		current   = "docker.io/library/server:2"
	)

	DescribeTable("for a resource that kept or adopted an image,",
		func(image, fallback, want string) {
			expectImage(imageCase{recorded: image, fallback: fallback, withdrawn: []string{withdrawn}}, want)
			expectImage(imageCase{running: image, fallback: fallback, withdrawn: []string{withdrawn}}, want)
		},
		Entry("replaces it", withdrawn, current, current),
		Entry("replaces it in its short spelling", "server:1", current, current),
		Entry("replaces it with a digest", "server:1@sha256:0a", current, current),
		Entry("replaces it in a mirror", "mirror:5000/server:1", "mirror:5000/server:2", "mirror:5000/server:2"),
		Entry("keeps another tag", "server:1-alpine", current, "server:1-alpine"),
		Entry("keeps someone else's image of the same name", "maker/server:1", current, "maker/server:1"),
	)

	It("still takes it if the spec names it", func() {
		expectImage(imageCase{fromSpec: withdrawn, fallback: current, withdrawn: []string{withdrawn}}, withdrawn)
	})
})
