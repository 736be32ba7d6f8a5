package workload_test

import (
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/flotilla/flotilla/libs/apis/common"
	"github.com/flotilla/flotilla/libs/apis/infrastructure/v1alpha1"
	"github.com/flotilla/flotilla/libs/kit/labels"
	"github.com/flotilla/flotilla/libs/kit/workload"
)

func template(settings common.PodSettings) corev1.PodTemplateSpec {
	id := labels.Identity{
		Controller: "test",
		Parent:     &metav1.ObjectMeta{Name: "a"},
		Selector:   map[string]string{"app": "a"},
	}
	pod := corev1.PodSpec{Containers: []corev1.Container{
		{Name: "main", Env: []corev1.EnvVar{{Name: "A", Value: "ours"}, {Name: "B", Value: "ours"}}},
		{Name: "sidecar"},
	}}
	return workload.Template(id, pod, 1000, settings)
}

func memory(quantity string) corev1.ResourceList {
	return corev1.ResourceList{corev1.ResourceMemory: resource.MustParse(quantity)}
}

var _ = Describe("Template", func() {
	It("carries every setting to the pod", func() {
		settings := common.PodSettings{
			ImagePullPolicy:           corev1.PullNever,
			ImagePullSecrets:          []corev1.LocalObjectReference{{Name: "registry"}},
			Resources:                 &corev1.ResourceRequirements{Limits: memory("1Gi")},
			NodeSelector:              map[string]string{"disk": "fast"},
			Tolerations:               []corev1.Toleration{{Key: "reserved"}},
			Affinity:                  &corev1.Affinity{PodAffinity: &corev1.PodAffinity{}},
			TopologySpreadConstraints: []corev1.TopologySpreadConstraint{{TopologyKey: "zone"}},
			PriorityClassName:         "high",
			Env:                       []corev1.EnvVar{{Name: "A", Value: "theirs"}},
			Volumes:                   []corev1.Volume{{Name: "extra"}},
			VolumeMounts:              []corev1.VolumeMount{{Name: "extra", MountPath: "/extra"}},
			PodLabels:                 map[string]string{"team": "x", "app": "theirs"},
			PodAnnotations:            map[string]string{"note": "x"},
		}
		pod := template(settings)
		Expect(pod.Labels).To(And(HaveKeyWithValue("team", "x"), HaveKeyWithValue("app", "a")))
		Expect(pod.Annotations).To(Equal(settings.PodAnnotations))
		Expect(pod.Spec).To(And(
			HaveField("ImagePullSecrets", settings.ImagePullSecrets), HaveField("NodeSelector", settings.NodeSelector),
			HaveField("Tolerations", settings.Tolerations), HaveField("Affinity", settings.Affinity),
			HaveField("TopologySpreadConstraints", settings.TopologySpreadConstraints),
			HaveField("PriorityClassName", "high"), HaveField("Volumes", settings.Volumes)))
		Expect(pod.Spec.Containers[0]).To(And(
			HaveField("ImagePullPolicy", corev1.PullNever), HaveField("Resources", *settings.Resources),
			HaveField("VolumeMounts", settings.VolumeMounts),
			HaveField("Env", []corev1.EnvVar{{Name: "B", Value: "ours"}, {Name: "A", Value: "theirs"}})))
	})

	It("prefers different nodes, and mounts no token", func() {
		pod := template(common.PodSettings{}).Spec
		Expect(pod.TopologySpreadConstraints).To(ConsistOf(HaveField("WhenUnsatisfiable", corev1.ScheduleAnyway)))
		Expect(pod.AutomountServiceAccountToken).To(HaveValue(BeFalse()))
	})

	DescribeTable("fills in the user's security context",
		func(given *corev1.PodSecurityContext, user *int64, nonRoot bool) {
			security := template(common.PodSettings{SecurityContext: given}).Spec.SecurityContext
			Expect(security.RunAsUser).To(Equal(user))
			Expect(security.RunAsNonRoot).To(HaveValue(Equal(nonRoot)))
			Expect(security.SeccompProfile.Type).To(Equal(corev1.SeccompProfileTypeRuntimeDefault))
		},
		Entry("when there is none", nil, new(int64(1000)), true),
		Entry(
			"when it only sets a sysctl",
			&corev1.PodSecurityContext{Sysctls: []corev1.Sysctl{{Name: "x"}}},
			new(int64(1000)),
			true,
		),
		Entry("when it asks for root", &corev1.PodSecurityContext{RunAsUser: new(int64(0))}, new(int64(0)), false),
		Entry("when it leaves the user to the platform", &corev1.PodSecurityContext{RunAsNonRoot: new(true)}, nil, true),
	)

	It("keeps dropping capabilities when the user adds one, in every container", func() {
		given := &corev1.SecurityContext{Capabilities: &corev1.Capabilities{Add: []corev1.Capability{"IPC_LOCK"}}}
		Expect(template(common.PodSettings{ContainerSecurityContext: given}).Spec.Containers).To(HaveEach(
			HaveField(
				"SecurityContext.Capabilities", &corev1.Capabilities{Add: given.Capabilities.Add, Drop: []corev1.Capability{"ALL"}},
			)))
	})
})

var _ = DescribeTable("Resources never yields a request above its limit",
	func(user *corev1.ResourceRequirements, request, limit string) {
		merged := workload.Resources(workload.DefaultResources("10m", "64Mi", "256Mi"), user)
		Expect(merged.Requests.Memory().String()).To(Equal(request))
		Expect(merged.Limits.Memory().String()).To(Equal(limit))
		Expect(merged.Requests.Cpu().String()).To(Equal("10m"))
	},
	Entry("with no setting", nil, "64Mi", "256Mi"),
	Entry("with a higher limit", &corev1.ResourceRequirements{Limits: memory("1Gi")}, "64Mi", "1Gi"),
	Entry("with a limit below the default request", &corev1.ResourceRequirements{Limits: memory("32Mi")}, "32Mi", "32Mi"),
	Entry("with a request above the default limit", &corev1.ResourceRequirements{Requests: memory("1Gi")}, "1Gi", "1Gi"),
)

var _ = DescribeTable("Image",
	func(recorded []common.Image, running, named, follow, want string) {
		cache := &v1alpha1.Memcached{}
		cache.Annotations = map[string]string{common.FollowDefaultImagesAnnotation: follow}
		cache.Status.Images = recorded
		pod := corev1.PodSpec{Containers: []corev1.Container{{Name: "main", Image: running}}}
		Expect(workload.Image(cache, pod, "main", named, "default")).To(Equal(want))
		Expect(cache.Status.Images).To(ConsistOf(common.Image{Name: "main", Image: want, FromSpec: named != ""}))
	},
	Entry("starts with the default", nil, "", "", "", "default"),
	Entry("keeps an adopted image", nil, "adopted", "", "", "adopted"),
	Entry(
		"keeps the recorded default, also against an edit",
		[]common.Image{{Name: "main", Image: "old"}},
		"edited",
		"",
		"",
		"old",
	),
	Entry("obeys the spec", []common.Image{{Name: "main", Image: "old"}}, "old", "named", "", "named"),
	Entry(
		"returns to the default when the spec stops naming one",
		[]common.Image{{Name: "main", Image: "named", FromSpec: true}},
		"named",
		"",
		"",
		"default",
	),
	Entry("follows the default when asked", []common.Image{{Name: "main", Image: "old"}}, "old", "", "true", "default"),
)

var _ = DescribeTable("StatefulSetRolloutMessage",
	func(change func(*appsv1.StatefulSet, *corev1.Pod), want string) {
		set := &appsv1.StatefulSet{ObjectMeta: metav1.ObjectMeta{Name: "s"}}
		set.Spec.Replicas = new(int32(1))
		set.Status.UpdatedReplicas = 1
		pod := corev1.Pod{ObjectMeta: metav1.ObjectMeta{Name: "p"}}
		pod.Status.Conditions = []corev1.PodCondition{{Type: corev1.PodReady, Status: corev1.ConditionTrue}}
		change(set, &pod)
		Expect(workload.StatefulSetRolloutMessage(set, []corev1.Pod{pod})).To(MatchRegexp(want))
	},
	Entry("is none when settled", func(*appsv1.StatefulSet, *corev1.Pod) {}, "^$"),
	Entry("an unseen spec", func(s *appsv1.StatefulSet, _ *corev1.Pod) { s.Generation = 2 }, "starting its rollout"),
	Entry("a missing pod", func(s *appsv1.StatefulSet, _ *corev1.Pod) { *s.Spec.Replicas = 2 }, "has 1 of 2 pods"),
	Entry("an old pod", func(s *appsv1.StatefulSet, _ *corev1.Pod) { s.Status.UpdatedReplicas = 0 }, "updated 0 of 1"),
	Entry(
		"a terminating pod",
		func(_ *appsv1.StatefulSet, p *corev1.Pod) { p.DeletionTimestamp = new(metav1.Now()) },
		"p is terminating",
	),
	Entry("no node", func(_ *appsv1.StatefulSet, p *corev1.Pod) {
		p.Status.Conditions = []corev1.PodCondition{{Type: corev1.PodScheduled, Reason: corev1.PodReasonUnschedulable}}
	}, "fits on no node"),
	Entry("no image", func(_ *appsv1.StatefulSet, p *corev1.Pod) {
		waiting := corev1.ContainerState{Waiting: &corev1.ContainerStateWaiting{Reason: "ImagePullBackOff"}}
		p.Status = corev1.PodStatus{ContainerStatuses: []corev1.ContainerStatus{{Name: "c", Image: "typo:1", State: waiting}}}
	}, "container c of pod p cannot pull typo:1"),
	Entry("a crash loop", func(_ *appsv1.StatefulSet, p *corev1.Pod) {
		p.Status = corev1.PodStatus{ContainerStatuses: []corev1.ContainerStatus{{Name: "c", RestartCount: 2}}}
	}, "keeps exiting"),
	Entry("too little memory", func(_ *appsv1.StatefulSet, p *corev1.Pod) {
		killed := corev1.ContainerState{Terminated: &corev1.ContainerStateTerminated{Reason: "OOMKilled", ExitCode: 137}}
		p.Status = corev1.PodStatus{
			ContainerStatuses: []corev1.ContainerStatus{{RestartCount: 2, LastTerminationState: killed}},
		}
	}, "OOMKilled, exit code 137"),
)
