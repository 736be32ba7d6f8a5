package apply_test

import (
	"encoding/json"
	"maps"
	"slices"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	appsv1 "k8s.io/api/apps/v1"
	autoscalingv1 "k8s.io/api/autoscaling/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/intstr"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/flotilla/flotilla/libs/kit/apply"
	"github.com/flotilla/flotilla/libs/kit/labels"
	"github.com/flotilla/flotilla/libs/kit/workload"
)

func withLabel(object client.Object, key, value string) client.Object {
	object.SetLabels(labels.Merge(object.GetLabels(), map[string]string{key: value}))
	return object
}

// applyAs force-applies object as another manager would.
func applyAs(manager string, object client.Object) {
	GinkgoHelper()
	kind, err := cluster.GroupVersionKindFor(object)
	Expect(err).NotTo(HaveOccurred())
	object.GetObjectKind().SetGroupVersionKind(kind)
	body, err := json.Marshal(object)
	Expect(err).NotTo(HaveOccurred())
	Expect(cluster.Patch(
		ctx, object, client.RawPatch(types.ApplyPatchType, body), client.FieldOwner(manager), client.ForceOwnership,
	)).To(Succeed())
}

var _ = Describe("Applying", func() {
	for _, kind := range slices.Sorted(maps.Keys(kinds)) {
		desired := kinds[kind]

		Context("a "+kind, func() {
			It("writes once, whatever the server defaults or normalises", func() {
				settled(desired())
				expectQuiet(desired())
			})

			It("keeps what others add", func() {
				live := settled(desired())
				edit(live, func() { live.SetAnnotations(labels.Merge(live.GetAnnotations(), map[string]string{"theirs": "1"})) })
				expectQuiet(desired())

				changed := withLabel(desired(), "new", "1")
				expectWrites(changed, 1, "the wanted state changed")
				Expect(changed.GetAnnotations()).To(HaveKey("theirs"))
			})

			DescribeTable("repairs in one write",
				func(tamper func(live client.Object), detail string) {
					tamper(settled(withLabel(desired(), "ours", "1")))
					repaired := withLabel(desired(), "ours", "1")
					expectWrites(repaired, 1, detail)
					Expect(repaired.GetLabels()).To(HaveKeyWithValue("ours", "1"))
				},
				Entry("a changed field", func(live client.Object) {
					edit(live, func() { withLabel(live, "ours", "2") })
				}, "metadata.labels.ours"),
				Entry("a removed field", func(live client.Object) {
					edit(live, func() { live.SetLabels(identity().Pod()) })
				}, "metadata.labels.ours"),
				Entry("a removed hash", func(live client.Object) {
					edit(live, func() { live.SetAnnotations(nil) })
				}, "metadata.annotations"),
				Entry("an update under our own manager's name", func(live client.Object) {
					Expect(cluster.Update(ctx, withLabel(live, "ours", "2"), client.FieldOwner(apply.Manager))).To(Succeed())
				}, "metadata.labels.ours"),
				Entry("another manager's forced apply", func(client.Object) {
					applyAs("gitops", withLabel(desired(), "ours", "2"))
				}, "metadata.labels.ours"),
				Entry("its deletion", func(live client.Object) {
					// Nothing here would take a finalizer off a Job or a claim.
					edit(live, func() { live.SetFinalizers(nil) })
					Expect(cluster.Delete(ctx, live, client.PropagationPolicy(metav1.DeletePropagationBackground))).To(Succeed())
				}, "does not exist"),
			)

			It("removes a field that is no longer wanted", func() {
				settled(withLabel(desired(), "old", "1"))
				live := desired()
				expectWrites(live, 1, "metadata.labels.old is no longer wanted")
				Expect(live.GetLabels()).NotTo(HaveKey("old"))
			})

			It("is sole owner again after managedFields were cleared", func() {
				live := settled(withLabel(desired(), "old", "1"))
				edit(live, func() { live.SetManagedFields([]metav1.ManagedFieldsEntry{{}}) })
				expectWrites(withLabel(desired(), "old", "1"), 2, "none of its fields is ours")

				live = desired()
				expectWrites(live, 1, "no longer wanted")
				Expect(live.GetLabels()).NotTo(HaveKey("old"))
			})

			DescribeTable("takes over a predecessor's fields, and drops those it does not want",
				func(create func(client.Object)) {
					create(withLabel(desired(), "old", "1"))
					live := desired()
					expectWrites(live, 2, "none of its fields is ours")
					Expect(live.GetLabels()).NotTo(HaveKey("old"))
					Expect(managers(live)).To(ConsistOf(apply.Manager))
				},
				Entry("written by apply", func(object client.Object) { applyAs(predecessor, object) }),
				Entry("written by create", func(object client.Object) {
					Expect(cluster.Create(ctx, object, client.FieldOwner(predecessor))).To(Succeed())
				}),
			)
		})
	}

	It("ignores status", func() {
		cluster.RollOut(ctx, settled(deployment()))
		cluster.RollOut(ctx, settled(statefulSet()))
		expectQuiet(deployment())
		expectQuiet(statefulSet())
	})

	It("keeps a foreign sidecar through a change of ours", func() {
		live := settled(deployment())
		edit(live, func() {
			live.Spec.Template.Spec.Containers = append(
				live.Spec.Template.Spec.Containers, corev1.Container{Name: "mesh", Image: "mesh:1"},
			)
		})
		expectQuiet(deployment())

		live = deployment()
		live.Spec.Template.Spec.Containers[0].Image = "server:2"
		expectWrites(live, 1, "the wanted state changed")
		Expect(live.Spec.Template.Spec.Containers).To(HaveExactElements(
			HaveField("Image", "server:2"), HaveField("Image", "mesh:1"),
		))
	})

	DescribeTable("undoes scaling", func(replicas int) {
		scale := &autoscalingv1.Scale{Spec: autoscalingv1.ScaleSpec{Replicas: int32(replicas)}}
		Expect(cluster.SubResource("scale").Update(
			ctx, settled(statefulSet()), client.WithSubResourceBody(scale),
		)).To(Succeed())
		live := statefulSet()
		expectWrites(live, 1, "spec.replicas")
		Expect(*live.Spec.Replicas).To(BeEquivalentTo(3))
	}, Entry("up", 5), Entry("to nothing", 0))

	It("leaves replicas to an autoscaler when it does not set them", func() {
		unscaled := func() *appsv1.Deployment { d := deployment(); d.Spec.Replicas = nil; return d }
		live := settled(unscaled())
		edit(live, func() { live.Spec.Replicas = new(int32(7)) })
		expectQuiet(unscaled())
	})

	It("removes additions to an atomic list or map", func() {
		live := settled(deployment())
		edit(live, func() {
			pod := &live.Spec.Template.Spec
			pod.Tolerations = append(pod.Tolerations, corev1.Toleration{Key: "theirs", Operator: corev1.TolerationOpExists})
		})
		live = deployment()
		expectWrites(live, 1, "spec.template.spec.tolerations")
		Expect(live.Spec.Template.Spec.Tolerations).To(HaveLen(1))

		selecting := settled(service())
		edit(selecting, func() { selecting.Spec.Selector["theirs"] = "1" })
		selecting = service()
		expectWrites(selecting, 1, "spec.selector")
		Expect(selecting.Spec.Selector).To(Equal(identity().Selector))
	})

	It("sees an edit to a Secret, and keeps values out of the reason", func() {
		live := settled(secret())
		edit(live, func() { live.Data["password"] = []byte("guessed") })
		reason, _ := converge(secret())
		Expect(reason).To(Equal(apply.Reason{Cause: apply.Drifted, Detail: "data.password was changed or removed"}))
	})

	DescribeTable("sees the only key of a custom kind's map change", func(value any, path ...string) {
		live := settled(widget())
		edit(live, func() { Expect(unstructured.SetNestedField(live.Object, value, path...)).To(Succeed()) })
		live = widget()
		expectWrites(live, 1, "spec."+path[1])
		Expect(live.Object["spec"]).To(HaveKeyWithValue(path[1], widget().Object["spec"].(map[string]any)[path[1]]))
	},
		Entry("in a free-form field", "theirs", "spec", "free", "nested", "only"),
		Entry("in a map of objects", []any{"theirs"}, "spec", "pools", "a", "servers"),
	)

	Context("after an edit that clashes with our version", func() {
		DescribeTable("puts our item back, and keeps the rest",
			func(clash func(pod *corev1.PodSpec)) {
				live := settled(deployment())
				want := live.Spec.Template.Spec.DeepCopy()
				theirs := corev1.EnvVar{Name: "THEIRS", Value: "1"}
				want.Containers[0].Env = append(want.Containers[0].Env, theirs)
				edit(live, func() {
					main := &live.Spec.Template.Spec.Containers[0]
					main.Env = append(main.Env, theirs)
					clash(&live.Spec.Template.Spec)
				})

				live = deployment()
				_, count := converge(live)
				Expect(count).To(BeNumerically("~", 3.5, 0.5))
				Expect(live.Spec.Template.Spec).To(BeComparableTo(*want))
				Expect(managers(live)).To(ConsistOf(apply.Manager, "kubectl-edit"))
			},
			Entry("port number", func(pod *corev1.PodSpec) { pod.Containers[0].Ports[0].ContainerPort = 9000 }),
			Entry("volume source", func(pod *corev1.PodSpec) {
				pod.Volumes[0].VolumeSource = corev1.VolumeSource{Secret: &corev1.SecretVolumeSource{SecretName: "theirs"}}
			}),
			Entry("env source", func(pod *corev1.PodSpec) {
				pod.Containers[0].Env[0] = corev1.EnvVar{Name: "PLAIN", ValueFrom: pod.Containers[0].Env[1].ValueFrom}
			}),
			Entry("probe type", func(pod *corev1.PodSpec) {
				pod.Containers[0].LivenessProbe.ProbeHandler = corev1.ProbeHandler{
					Exec: &corev1.ExecAction{Command: []string{"true"}},
				}
			}),
			Entry("privilege", func(pod *corev1.PodSpec) {
				security := pod.Containers[0].SecurityContext
				security.Privileged = new(true)
				security.AllowPrivilegeEscalation = new(true)
			}),
		)

		It("restores a Service's port", func() {
			live := settled(service())
			address := live.Spec.ClusterIP
			edit(live, func() { live.Spec.Ports[0].Port = 9000 })
			live = service()
			converge(live)
			Expect(live.Spec.Ports).To(Equal(service().Spec.Ports))
			Expect(live.Spec.ClusterIP).To(Equal(address))
		})

		It("restores a budget's type", func() {
			live := settled(workload.PodDisruptionBudget(identity(), name))
			edit(live, func() { live.Spec.MaxUnavailable, live.Spec.MinAvailable = nil, new(intstr.FromInt32(2)) })
			live = workload.PodDisruptionBudget(identity(), name)
			converge(live)
			Expect(live.Spec).To(Equal(workload.PodDisruptionBudget(identity(), name).Spec))
		})

		It("can switch a Deployment to Recreate over the server's defaults", func() {
			settled(deployment())
			live := deployment()
			live.Spec.Strategy.Type = appsv1.RecreateDeploymentStrategyType
			converge(live)
			Expect(live.Spec.Strategy).To(Equal(appsv1.DeploymentStrategy{Type: appsv1.RecreateDeploymentStrategyType}))
		})
	})

	Context("what the server refuses", func() {
		refused := func(change func(*appsv1.StatefulSet)) error {
			GinkgoHelper()
			before := settled(statefulSet())
			desired := statefulSet()
			desired.Spec.Template.Spec.Containers[0].Image = "server:2"
			change(desired)
			_, err := applier.Apply(ctx, desired, nil)
			Expect(apply.IsRefused(err)).To(BeTrue(), "%v", err)

			after := &appsv1.StatefulSet{}
			Expect(cluster.Get(ctx, client.ObjectKeyFromObject(before), after)).To(Succeed())
			Expect(after.ResourceVersion).To(Equal(before.ResourceVersion), "nothing may be applied")
			return err
		}

		It("tries an immutable field once", func() {
			Expect(refused(func(set *appsv1.StatefulSet) {
				set.Spec.ServiceName = "other"
			})).To(MatchError(apply.IsImmutable, "immutable"))
			Expect(writes.Take()).To(HaveLen(1))
		})

		It("reports an invalid value of ours, not the failed attempt at a clash", func() {
			err := refused(func(set *appsv1.StatefulSet) { set.Spec.Template.Spec.NodeSelector["bad key!"] = "1" })
			Expect(err).To(MatchError(ContainSubstring("bad key!")))
			Expect(apply.IsImmutable(err)).To(BeFalse())
		})

		It("counts two items of one name as refused", func() {
			Expect(refused(func(set *appsv1.StatefulSet) {
				set.Spec.Template.Spec.Volumes = slices.Repeat(set.Spec.Template.Spec.Volumes, 2)
			})).To(MatchError(ContainSubstring("duplicate")))
		})
	})

	// Both are limits of the method, and the docs say so.
	Context("does not see", func() {
		It("an apply under our own name that keeps the hash", func() {
			forged := configMap()
			forged.Annotations, forged.Data["a"] = settled(configMap()).Annotations, "forged"
			applyAs(apply.Manager, forged)
			expectQuiet(configMap())
		})

		It("our variables in another order", func() {
			live := settled(deployment())
			edit(live, func() { slices.Reverse(live.Spec.Template.Spec.Containers[0].Env) })
			expectQuiet(deployment())
		})
	})
})
