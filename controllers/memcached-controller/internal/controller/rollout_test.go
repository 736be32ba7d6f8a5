package controller_test

import (
	"strconv"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/flotilla/flotilla/controllers/memcached-controller/internal/controller"
)

var _ = Describe("A rollout of two shards to revision \"new\", with a pause of a minute,", func() {
	const none = ""
	now := time.Now()

	unready := func(revision string) corev1.Pod {
		var pod corev1.Pod
		pod.Labels = map[string]string{appsv1.ControllerRevisionHashLabelKey: revision}
		return pod
	}
	ready := func(revision string, since time.Duration) corev1.Pod {
		pod := unready(revision)
		pod.Status.Conditions = []corev1.PodCondition{{
			Type:               corev1.PodReady,
			Status:             corev1.ConditionTrue,
			LastTransitionTime: metav1.NewTime(now.Add(-since)),
		}}
		return pod
	}

	DescribeTable("replaces",
		func(wantPosition string, pods ...corev1.Pod) {
			for position := range pods {
				pods[position].Name = strconv.Itoa(position)
			}
			set := &appsv1.StatefulSet{
				Spec:   appsv1.StatefulSetSpec{Replicas: new(int32(2))},
				Status: appsv1.StatefulSetStatus{UpdateRevision: "new"},
			}

			next := controller.NextOutdatedPod(set, pods, time.Minute, now)
			if wantPosition == none {
				Expect(next).To(BeNil())
			} else {
				Expect(next).To(HaveField("Name", wantPosition))
			}
		},
		Entry("the last shard first", "1", ready("old", time.Hour), ready("old", time.Hour)),
		Entry("none while one is missing", none, ready("old", time.Hour)),
		Entry("none while one is starting", none, unready("new"), ready("old", time.Hour)),
		Entry("none during the pause", none, ready("old", time.Hour), ready("new", time.Second)),
		Entry("the next after the pause", "0", ready("old", time.Hour), ready("new", time.Minute)),
		Entry("a broken shard at once, and not the one that serves", "0", unready("bad"), ready("old", time.Hour)),
		Entry("none when all are current", none, ready("new", time.Hour), ready("new", time.Hour)),
	)
})
