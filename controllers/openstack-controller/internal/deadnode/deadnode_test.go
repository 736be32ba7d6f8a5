package deadnode_test

import (
	"fmt"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/types"

	"github.com/flotilla/flotilla/controllers/openstack-controller/internal/build"
	"github.com/flotilla/flotilla/controllers/openstack-controller/internal/deadnode"
)

// Each pod is written as its group, its node and the number of probes that it has missed.
var _ = DescribeTable("The pods that are taken out of their Services",
	func(expected string, described ...string) {
		var pods []corev1.Pod
		missed := map[types.UID]int{}
		for _, text := range described {
			var pod corev1.Pod
			var group string
			var count int
			Expect(fmt.Sscan(text, &group, &pod.Spec.NodeName, &count)).To(Equal(3))
			pod.UID = types.UID(group + pod.Spec.NodeName)
			pod.Labels = map[string]string{build.ReplicaLabel: group}
			missed[pod.UID] = count
			pods = append(pods, pod)
		}

		var dead []string
		for _, pod := range deadnode.Dead(pods, missed) {
			dead = append(dead, string(pod.UID))
		}
		Expect(fmt.Sprint(dead)).To(Equal(expected))
	},
	Entry("are those of a silent node", "[api1 db1]", "api 1 3", "api 2 0", "db 1 4", "db 3 0"),
	Entry("not after two probes", "[]", "api 1 2", "api 2 0"),
	Entry("not if another pod there answers", "[]", "api 1 3", "api 2 0", "db 1 0"),
	Entry("not if nothing can stand in", "[db1]", "api 1 3", "db 1 3", "db 2 0"),
	Entry("not if a policy drops every probe", "[]", "api 1 9", "api 2 9"),
	Entry("not if the controller reaches only its own node", "[]", "db 1 9", "db 2 9", "db 3 0"),
)
