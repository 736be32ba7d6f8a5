package workload_test

import (
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/flotilla/flotilla/libs/kit/workload"
)

var _ = Describe("StatefulSetRolloutMessage", func() {
	// Each spec starts from a finished rollout of one pod.
	var (
		set *appsv1.StatefulSet
		pod corev1.Pod
	)
	BeforeEach(func() {
		set = &appsv1.StatefulSet{
			ObjectMeta: metav1.ObjectMeta{Name: "db"},
			Spec:       appsv1.StatefulSetSpec{Replicas: new(int32(1))},
			Status:     appsv1.StatefulSetStatus{UpdatedReplicas: 1},
		}
		pod = corev1.Pod{ObjectMeta: metav1.ObjectMeta{Name: "db-0"}}
		pod.Status.Conditions = []corev1.PodCondition{{Type: corev1.PodReady, Status: corev1.ConditionTrue}}
	})

	message := func() string {
		return workload.StatefulSetRolloutMessage(set, []corev1.Pod{pod})
	}
	makeUnready := func(container corev1.ContainerStatus) {
		container.Name = "main"
		pod.Status = corev1.PodStatus{ContainerStatuses: []corev1.ContainerStatus{container}}
	}

	It("is empty when the rollout has finished", func() {
		Expect(message()).To(BeEmpty())
	})

	It("reports a spec that the StatefulSet controller has not seen", func() {
		set.Generation = 2
		Expect(message()).To(ContainSubstring("starting its rollout"))
	})

	It("reports a missing pod", func() {
		set.Spec.Replicas = new(int32(2))
		Expect(message()).To(ContainSubstring("has 1 of 2 pods"))
	})

	It("reports an outdated pod", func() {
		set.Status.UpdatedReplicas = 0
		Expect(message()).To(ContainSubstring("updated 0 of 1"))
	})

	It("reports a terminating pod", func() {
		pod.DeletionTimestamp = new(metav1.Now())
		Expect(message()).To(ContainSubstring("db-0 is terminating"))
	})

	It("reports a pod that cannot be scheduled", func() {
		pod.Status.Conditions = []corev1.PodCondition{{Type: corev1.PodScheduled, Reason: corev1.PodReasonUnschedulable}}
		Expect(message()).To(ContainSubstring("fits on no node"))
	})

	It("reports an image that cannot be pulled", func() {
		waiting := &corev1.ContainerStateWaiting{Reason: "ImagePullBackOff"}
		makeUnready(corev1.ContainerStatus{Image: "typo:1", State: corev1.ContainerState{Waiting: waiting}})
		Expect(message()).To(ContainSubstring("container main of pod db-0 cannot pull typo:1"))
	})

	It("reports a crash loop", func() {
		makeUnready(corev1.ContainerStatus{RestartCount: 2})
		Expect(message()).To(ContainSubstring("keeps exiting"))
	})

	It("reports how the container of a crash loop last ended", func() {
		killed := &corev1.ContainerStateTerminated{Reason: "OOMKilled", ExitCode: 137}
		makeUnready(corev1.ContainerStatus{RestartCount: 2, LastTerminationState: corev1.ContainerState{Terminated: killed}})
		Expect(message()).To(ContainSubstring("OOMKilled, exit code 137"))
	})
})
