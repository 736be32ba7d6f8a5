package sharded

import (
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"

	"github.com/flotilla/flotilla/controllers/redis-controller/internal/sharded/topology"
)

var _ = DescribeTable("After ten minutes of the same step, the servers are asked again",
	func(step topology.Step, want time.Duration) {
		plan := topology.Plan{Steps: []topology.Step{step}, NotReady: topology.NotReady{Reason: "Any"}}
		state := &clusterState{}
		began := time.Now()
		Expect(state.recheckInterval(plan, began)).To(Equal(recheckUrgent))
		Expect(state.recheckInterval(plan, began.Add(10*time.Minute))).To(Equal(want))
	},
	Entry("at once while slots move", topology.MoveSlots{}, recheckUrgent),
	Entry("seldom while introductions lead nowhere", topology.Meet{}, recheckSettled),
)

var _ = DescribeTable("A scale-down can fill",
	func(maxMemory int64, limit string, want int64) {
		limits := corev1.ResourceList{corev1.ResourceMemory: resource.MustParse(limit)}
		container := corev1.Container{Name: "redis", Resources: corev1.ResourceRequirements{Limits: limits}}
		pod := &corev1.Pod{Spec: corev1.PodSpec{Containers: []corev1.Container{container}}}
		Expect(usableMemory(topology.Memory{Max: maxMemory}, pod)).To(Equal(want))
	},
	Entry("a server's maxmemory", int64(100), "900", int64(100)),
	Entry("two thirds of the limit of one that has none", int64(0), "900", int64(600)),
	Entry("any amount without either", int64(0), "0", int64(0)),
)
