package apply_test

import (
	"slices"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	appsv1 "k8s.io/api/apps/v1"
	autoscalingv1 "k8s.io/api/autoscaling/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/flotilla/flotilla/libs/kit/apply"
)

var _ = Describe("Apply", func() {
	It("ignores status", func() {
		cluster.RollOut(ctx, create(deployment()))
		expectNoWrite(deployment())

		cluster.RollOut(ctx, create(statefulSet()))
		expectNoWrite(statefulSet())
	})

	It("keeps someone else's sidecar when it changes our container", func() {
		live := create(deployment())
		edit(live, func() {
			pod := &live.Spec.Template.Spec
			pod.Containers = append(pod.Containers, corev1.Container{Name: "mesh", Image: "mesh:1"})
		})
		expectNoWrite(deployment())

		upgraded := deployment()
		upgraded.Spec.Template.Spec.Containers[0].Image = "server:2"
		live = expectWrites(upgraded, 1, "the wanted state changed")
		Expect(live.Spec.Template.Spec.Containers).To(HaveExactElements(
			HaveField("Image", "server:2"),
			HaveField("Image", "mesh:1"),
		))
	})

	DescribeTable("undoes scaling",
		func(replicas int) {
			live := create(statefulSet())
			scale := &autoscalingv1.Scale{Spec: autoscalingv1.ScaleSpec{Replicas: int32(replicas)}}
			Expect(cluster.SubResource("scale").Update(ctx, live, client.WithSubResourceBody(scale))).To(Succeed())

			live = expectWrites(statefulSet(), 1, "spec.replicas")
			Expect(live.Spec.Replicas).To(HaveValue(BeEquivalentTo(3)))
		},
		Entry("up", 5),
		Entry("to zero", 0),
	)

	It("leaves replicas to an autoscaler if the desired object does not set them", func() {
		desired := deployment()
		desired.Spec.Replicas = nil

		live := create(clone(desired))
		edit(live, func() { live.Spec.Replicas = new(int32(7)) })
		expectNoWrite(desired)
	})

	It("removes an addition to an atomic list", func() {
		live := create(deployment())
		edit(live, func() {
			pod := &live.Spec.Template.Spec
			pod.Tolerations = append(pod.Tolerations, corev1.Toleration{Key: "theirs", Operator: corev1.TolerationOpExists})
		})

		live = expectWrites(deployment(), 1, "spec.template.spec.tolerations")
		Expect(live.Spec.Template.Spec.Tolerations).To(HaveLen(1))
	})

	It("removes an addition to an atomic map", func() {
		live := create(service())
		edit(live, func() { live.Spec.Selector["theirs"] = "1" })

		live = expectWrites(service(), 1, "spec.selector")
		Expect(live.Spec.Selector).To(Equal(identity().Selector))
	})

	It("notices an edit to a Secret, and keeps its values out of the reason", func() {
		live := create(secret())
		edit(live, func() { live.Data["password"] = []byte("guessed") })

		reason, _ := applyTwice(secret())
		Expect(reason).To(Equal(apply.Reason{Cause: apply.Drifted, Detail: "data.password was changed or removed"}))
	})

	DescribeTable("notices a change to the only key of a custom kind's map",
		func(field string, keys []string, value any) {
			live := create(widget())
			path := append([]string{"spec", field}, keys...)
			edit(live, func() {
				Expect(unstructured.SetNestedField(live.Object, value, path...)).To(Succeed())
			})

			live = expectWrites(widget(), 1, "spec."+field)
			want, _, err := unstructured.NestedMap(widget().Object, "spec", field)
			Expect(err).NotTo(HaveOccurred())
			Expect(live.Object["spec"]).To(HaveKeyWithValue(field, want))
		},
		Entry("in a free-form field", "free", []string{"nested", "only"}, "theirs"),
		Entry("in a map of objects", "pools", []string{"a", "servers"}, []any{"theirs"}),
	)

	Context("when the server refuses the object", func() {
		// applyRefused applies a valid change together with that one, and returns the error.
		applyRefused := func(change func(*appsv1.StatefulSet)) error {
			GinkgoHelper()
			before := create(statefulSet())

			desired := statefulSet()
			desired.Spec.Template.Spec.Containers[0].Image = "server:2"
			change(desired)
			_, err := applier.Apply(ctx, desired, nil)
			Expect(err).To(MatchError(apply.IsRefused, "refused"))

			after := &appsv1.StatefulSet{}
			Expect(cluster.Get(ctx, client.ObjectKeyFromObject(before), after)).To(Succeed())
			Expect(after.ResourceVersion).To(Equal(before.ResourceVersion), "nothing may be applied")
			return err
		}

		It("tries a change to an immutable field only once", func() {
			err := applyRefused(func(set *appsv1.StatefulSet) {
				set.Spec.ServiceName = "other"
			})
			Expect(err).To(MatchError(apply.IsImmutable, "immutable"))
			Expect(writes.Take()).To(HaveLen(1))
		})

		It("reports our invalid value, and not its own attempt to resolve a merge conflict", func() {
			err := applyRefused(func(set *appsv1.StatefulSet) {
				set.Spec.Template.Spec.NodeSelector["bad key!"] = "1"
			})
			Expect(err).To(MatchError(ContainSubstring("bad key!")))
			Expect(apply.IsImmutable(err)).To(BeFalse())
		})

		It("counts two list items with the same name as refused", func() {
			err := applyRefused(func(set *appsv1.StatefulSet) {
				set.Spec.Template.Spec.Volumes = slices.Repeat(set.Spec.Template.Spec.Volumes, 2)
			})
			Expect(err).To(MatchError(ContainSubstring("duplicate")))
		})
	})

	// These are the known limits of looking at ownership instead of values.
	Context("does not notice", func() {
		It("an apply under the name of our own manager that keeps the hash", func() {
			live := create(configMap())

			changed := configMap()
			changed.Annotations = live.Annotations
			changed.Data["a"] = "changed"
			applyAs(apply.Manager, changed)
			expectNoWrite(configMap())
		})

		It("our environment variables in another order", func() {
			live := create(deployment())
			edit(live, func() { slices.Reverse(live.Spec.Template.Spec.Containers[0].Env) })
			expectNoWrite(deployment())
		})
	})
})
