package apply_test

import (
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/intstr"

	"github.com/flotilla/flotilla/libs/kit/apply"
)

var _ = Describe("After an edit that cannot be merged with our version, Apply", func() {
	DescribeTable("restores our item, and keeps the rest of the edit,",
		func(conflictingEdit func(pod *corev1.PodSpec)) {
			harmless := corev1.EnvVar{Name: "THEIRS", Value: "1"}
			live := create(deployment())
			want := live.Spec.Template.Spec.DeepCopy()
			want.Containers[0].Env = append(want.Containers[0].Env, harmless)

			edit(live, func() {
				pod := &live.Spec.Template.Spec
				pod.Containers[0].Env = append(pod.Containers[0].Env, harmless)
				conflictingEdit(pod)
			})

			live = deployment()
			_, writeCount := applyTwice(live)
			// The refused apply, the update and the second apply, and maybe a patch of managedFields.
			Expect(writeCount).To(BeElementOf(3, 4))
			Expect(live.Spec.Template.Spec).To(BeComparableTo(*want))
			Expect(managersOf(live)).To(ConsistOf(apply.Manager, "kubectl-edit"))
		},
		Entry("for another port number", func(pod *corev1.PodSpec) {
			pod.Containers[0].Ports[0].ContainerPort = 9000
		}),
		Entry("for another source of a volume", func(pod *corev1.PodSpec) {
			pod.Volumes[0].VolumeSource = corev1.VolumeSource{Secret: &corev1.SecretVolumeSource{SecretName: "theirs"}}
		}),
		Entry("for another source of a variable", func(pod *corev1.PodSpec) {
			env := pod.Containers[0].Env
			env[0] = corev1.EnvVar{Name: "PLAIN", ValueFrom: env[1].ValueFrom}
		}),
		Entry("for another type of probe", func(pod *corev1.PodSpec) {
			exec := &corev1.ExecAction{Command: []string{"true"}}
			pod.Containers[0].LivenessProbe.ProbeHandler = corev1.ProbeHandler{Exec: exec}
		}),
		Entry("for a privileged container", func(pod *corev1.PodSpec) {
			security := pod.Containers[0].SecurityContext
			security.Privileged = new(true)
			security.AllowPrivilegeEscalation = new(true)
		}),
	)

	It("restores the port of a Service, and keeps its address", func() {
		live := create(service())
		address := live.Spec.ClusterIP
		edit(live, func() { live.Spec.Ports[0].Port = 9000 })

		live = service()
		applyTwice(live)
		Expect(live.Spec.Ports).To(Equal(service().Spec.Ports))
		Expect(live.Spec.ClusterIP).To(Equal(address))
	})

	It("restores the type of a PodDisruptionBudget", func() {
		live := create(budget())
		edit(live, func() {
			live.Spec.MaxUnavailable = nil
			live.Spec.MinAvailable = new(intstr.FromInt32(2))
		})

		live = budget()
		applyTwice(live)
		Expect(live.Spec).To(Equal(budget().Spec))
	})

	It("can switch a Deployment to Recreate, although the server has defaulted its rolling update", func() {
		create(deployment())

		live := deployment()
		live.Spec.Strategy.Type = appsv1.RecreateDeploymentStrategyType
		applyTwice(live)
		Expect(live.Spec.Strategy).To(Equal(appsv1.DeploymentStrategy{Type: appsv1.RecreateDeploymentStrategyType}))
	})
})
