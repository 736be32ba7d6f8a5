package workload_test

import (
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"

	"github.com/flotilla/flotilla/libs/apis/common"
	"github.com/flotilla/flotilla/libs/apis/infrastructure/v1alpha1"
	"github.com/flotilla/flotilla/libs/kit/workload"
)

var _ = Describe("A withdrawn default image", func() {
	const withdrawn, present = "docker.io/library/server:1", "docker.io/library/server:2"

	DescribeTable("that a resource kept or adopted",
		func(image, fallback, want string) {
			kept := &v1alpha1.Memcached{}
			kept.Status.Images = []common.Image{{Name: "main", Image: image}}
			Expect(workload.Image(kept, corev1.PodSpec{}, "main", "", fallback, withdrawn)).To(Equal(want))
			Expect(kept.Status.Images).To(ConsistOf(common.Image{Name: "main", Image: want}))

			running := corev1.PodSpec{Containers: []corev1.Container{{Name: "main", Image: image}}}
			Expect(workload.Image(&v1alpha1.Memcached{}, running, "main", "", fallback, withdrawn)).To(Equal(want))
		},
		Entry("gives way", withdrawn, present, present),
		Entry("gives way in its short spelling", "server:1", present, present),
		Entry("gives way with a digest", "server:1@sha256:0a", present, present),
		Entry("gives way in a mirror", "mirror:5000/server:1", "mirror:5000/server:2", "mirror:5000/server:2"),
		Entry("is not another tag", "server:1-alpine", present, "server:1-alpine"),
		Entry("is not another maker's image", "maker/server:1", present, "maker/server:1"),
	)

	It("stays when the spec names it", func() {
		named := &v1alpha1.Memcached{}
		Expect(workload.Image(named, corev1.PodSpec{}, "main", withdrawn, present, withdrawn)).To(Equal(withdrawn))
	})
})
