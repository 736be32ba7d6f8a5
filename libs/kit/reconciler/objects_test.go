package reconciler_test

import (
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/flotilla/flotilla/libs/kit/kittest"
	"github.com/flotilla/flotilla/libs/kit/reconciler"
)

var _ = Describe("Patch", func() {
	It("leaves the object as it was when the API server refuses the change", func() {
		object := &corev1.ConfigMap{
			ObjectMeta: metav1.ObjectMeta{Namespace: kittest.Namespace(ctx, cluster), Name: "frozen"},
			Data:       map[string]string{"role": "master"},
			Immutable:  new(true),
		}
		Expect(cluster.Create(ctx, object)).To(Succeed())
		before := object.DeepCopy()

		err := reconciler.PassWithClient(cluster).Patch(ctx, object, func() { delete(object.Data, "role") })

		Expect(err).To(MatchError(ContainSubstring("immutable")))
		Expect(object).To(Equal(before))
	})
})
