package sentinel

import (
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/flotilla/flotilla/controllers/redis-controller/internal/sentinel/build"
	"github.com/flotilla/flotilla/controllers/redis-controller/internal/sentinel/topology"
	"github.com/flotilla/flotilla/libs/apis/redis/v1beta1"
)

var _ = Describe("Early in a failover", func() {
	It("the master's label does not go to a member that was not asked", func() {
		const name = "redis-cluster-shop-0"
		running := corev1.ContainerState{Running: &corev1.ContainerStateRunning{}}
		pod := corev1.Pod{ObjectMeta: metav1.ObjectMeta{Name: name}}
		pod.Status.ContainerStatuses = []corev1.ContainerStatus{{Name: build.Redis, State: running}}

		resource := &v1beta1.RedisCluster{}
		resource.Spec.Size = 3
		resource.Status.Master = name
		pass := &clusterPass{
			cluster: build.Cluster{RedisCluster: resource},
			state:   &clusterState{leaderlessSince: time.Now().Add(-time.Second), silentPods: []string{name}},
			members: podSet{component: build.Redis, name: "redis-cluster-shop", wanted: 3, pods: []corev1.Pod{pod}},
		}
		Expect(topology.Decide(pass.observeAnswering(ctx).View).ServiceTarget).To(Equal(name))

		Expect(pass.labelRolesEarly(ctx)).To(Succeed())

		Expect(pass.members.pod(name).Labels).NotTo(HaveKey(v1beta1.RoleLabel))
	})
})
