package workload_test

import (
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/flotilla/flotilla/libs/apis/common"
	"github.com/flotilla/flotilla/libs/kit/labels"
	"github.com/flotilla/flotilla/libs/kit/workload"
)

const defaultUser int64 = 1000

// templateWith returns the template of a pod that has a sidecar, and the variables A and B.
func templateWith(settings common.PodSettings) corev1.PodTemplateSpec {
	id := labels.Identity{
		Controller: "test",
		Parent:     &metav1.ObjectMeta{Name: "a"},
		Selector:   map[string]string{"app": "a"},
	}
	pod := corev1.PodSpec{Containers: []corev1.Container{
		{Name: "main", Env: []corev1.EnvVar{{Name: "A", Value: "ours"}, {Name: "B", Value: "ours"}}},
		{Name: "sidecar"},
	}}
	return workload.Template(id, pod, defaultUser, settings)
}

func memory(quantity string) corev1.ResourceList {
	return corev1.ResourceList{corev1.ResourceMemory: resource.MustParse(quantity)}
}

var _ = Describe("Template", func() {
	It("adds the user's labels and annotations, but keeps the selector's labels", func() {
		template := templateWith(common.PodSettings{
			PodLabels:      map[string]string{"team": "x", "app": "theirs"},
			PodAnnotations: map[string]string{"note": "x"},
		})

		Expect(template.Labels).To(HaveKeyWithValue("team", "x"))
		Expect(template.Labels).To(HaveKeyWithValue("app", "a"))
		Expect(template.Annotations).To(Equal(map[string]string{"note": "x"}))
	})

	It("gives the pod the user's settings", func() {
		settings := common.PodSettings{
			ImagePullSecrets:          []corev1.LocalObjectReference{{Name: "registry"}},
			NodeSelector:              map[string]string{"disk": "fast"},
			Tolerations:               []corev1.Toleration{{Key: "reserved"}},
			Affinity:                  &corev1.Affinity{PodAffinity: &corev1.PodAffinity{}},
			TopologySpreadConstraints: []corev1.TopologySpreadConstraint{{TopologyKey: "zone"}},
			PriorityClassName:         "high",
			Volumes:                   []corev1.Volume{{Name: "extra"}},
		}
		pod := templateWith(settings).Spec

		Expect(pod.ImagePullSecrets).To(Equal(settings.ImagePullSecrets))
		Expect(pod.NodeSelector).To(Equal(settings.NodeSelector))
		Expect(pod.Tolerations).To(Equal(settings.Tolerations))
		Expect(pod.Affinity).To(Equal(settings.Affinity))
		Expect(pod.TopologySpreadConstraints).To(Equal(settings.TopologySpreadConstraints))
		Expect(pod.PriorityClassName).To(Equal("high"))
		Expect(pod.Volumes).To(Equal(settings.Volumes))
	})

	It("gives the main container the user's settings, and lets their variable replace ours", func() {
		settings := common.PodSettings{
			ImagePullPolicy: corev1.PullNever,
			Resources:       &corev1.ResourceRequirements{Limits: memory("1Gi")},
			VolumeMounts:    []corev1.VolumeMount{{Name: "extra", MountPath: "/extra"}},
			Env:             []corev1.EnvVar{{Name: "A", Value: "theirs"}},
		}
		container := templateWith(settings).Spec.Containers[0]

		Expect(container.ImagePullPolicy).To(Equal(corev1.PullNever))
		Expect(container.Resources).To(Equal(*settings.Resources))
		Expect(container.VolumeMounts).To(Equal(settings.VolumeMounts))
		Expect(container.Env).To(Equal([]corev1.EnvVar{{Name: "B", Value: "ours"}, {Name: "A", Value: "theirs"}}))
	})

	It("prefers different nodes, and mounts no service account token", func() {
		pod := templateWith(common.PodSettings{}).Spec
		Expect(pod.TopologySpreadConstraints).To(ConsistOf(HaveField("WhenUnsatisfiable", corev1.ScheduleAnyway)))
		Expect(pod.AutomountServiceAccountToken).To(HaveValue(BeFalse()))
	})

	DescribeTable("fills in the pod's security context",
		func(given *corev1.PodSecurityContext, wantUser *int64, wantNonRoot bool) {
			security := templateWith(common.PodSettings{SecurityContext: given}).Spec.SecurityContext

			Expect(security.RunAsUser).To(Equal(wantUser))
			Expect(security.RunAsNonRoot).To(HaveValue(Equal(wantNonRoot)))
			Expect(security.SeccompProfile.Type).To(Equal(corev1.SeccompProfileTypeRuntimeDefault))
		},
		Entry("when the user gives none",
			nil, new(defaultUser), true),
		Entry("when the user sets only a sysctl",
			&corev1.PodSecurityContext{Sysctls: []corev1.Sysctl{{Name: "x"}}}, new(defaultUser), true),
		Entry("when the user asks for root",
			&corev1.PodSecurityContext{RunAsUser: new(int64(0))}, new(int64(0)), false),
		Entry("when the user leaves the ID to the platform",
			&corev1.PodSecurityContext{RunAsNonRoot: new(true)}, nil, true),
	)

	It("still drops the other capabilities, in every container, when the user adds one", func() {
		added := []corev1.Capability{"IPC_LOCK"}
		given := &corev1.SecurityContext{Capabilities: &corev1.Capabilities{Add: added}}
		pod := templateWith(common.PodSettings{ContainerSecurityContext: given}).Spec

		want := &corev1.Capabilities{Add: added, Drop: []corev1.Capability{"ALL"}}
		Expect(pod.Containers).To(HaveEach(HaveField("SecurityContext.Capabilities", want)))
	})
})

var _ = DescribeTable("Resources never gives a request above its limit",
	func(user *corev1.ResourceRequirements, wantRequest, wantLimit string) {
		merged := workload.Resources(workload.DefaultResources("10m", "64Mi", "256Mi"), user)

		Expect(merged.Requests.Memory().String()).To(Equal(wantRequest))
		Expect(merged.Limits.Memory().String()).To(Equal(wantLimit))
		Expect(merged.Requests.Cpu().String()).To(Equal("10m"))
	},
	Entry("with no setting", nil, "64Mi", "256Mi"),
	Entry("with a higher limit", &corev1.ResourceRequirements{Limits: memory("1Gi")}, "64Mi", "1Gi"),
	Entry("with a limit below the default request", &corev1.ResourceRequirements{Limits: memory("32Mi")}, "32Mi", "32Mi"),
	Entry("with a request above the default limit", &corev1.ResourceRequirements{Requests: memory("1Gi")}, "1Gi", "1Gi"),
)
