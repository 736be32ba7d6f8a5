package controller

import (
	"strconv"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

var _ = Describe("A rollout of two shards", func() {
	now := time.Now()
	shard := func(revision string, readyFor time.Duration) corev1.Pod {
		pod := corev1.Pod{ObjectMeta: metav1.ObjectMeta{Labels: map[string]string{appsv1.ControllerRevisionHashLabelKey: revision}}}
		if readyFor > 0 {
			pod.Status.Conditions = []corev1.PodCondition{{Type: corev1.PodReady, Status: "True", LastTransitionTime: metav1.NewTime(now.Add(-readyFor))}}
		}
		return pod
	}

	DescribeTable("replaces",
		func(want string, pods ...corev1.Pod) {
			for i := range pods {
				pods[i].Name = strconv.Itoa(i)
			}
			set := &appsv1.StatefulSet{Spec: appsv1.StatefulSetSpec{Replicas: new(int32(2))}, Status: appsv1.StatefulSetStatus{UpdateRevision: "new"}}
			got := ""
			if pod := nextShard(set, pods, time.Minute, now); pod != nil {
				got = pod.Name
			}
			Expect(got).To(Equal(want))
		},
		Entry("the last shard first", "1", shard("old", time.Hour), shard("old", time.Hour)),
		Entry("none while one is missing", "", shard("old", time.Hour)),
		Entry("none while one is starting", "", shard("new", 0), shard("old", time.Hour)),
		Entry("none during the pause", "", shard("old", time.Hour), shard("new", time.Second)),
		Entry("the next after the pause", "0", shard("old", time.Hour), shard("new", time.Minute)),
		Entry("a broken shard at once, and not the one that serves", "0", shard("bad", 0), shard("old", time.Hour)),
		Entry("none when all are current", "", shard("new", time.Hour), shard("new", time.Hour)),
	)
})
