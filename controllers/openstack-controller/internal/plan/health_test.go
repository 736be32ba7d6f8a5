package plan_test

import (
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/flotilla/flotilla/controllers/openstack-controller/internal/identity"
	"github.com/flotilla/flotilla/controllers/openstack-controller/internal/mariadb"
	"github.com/flotilla/flotilla/controllers/openstack-controller/internal/plan"
)

var _ = Describe("A service whose pods run", func() {
	DescribeTable("is listed in the catalog only once it serves and Keystone is bootstrapped",
		func(serving bool, keystoneSteps map[string]string, held bool) {
			keystone := newService("keystone: {}, glance: {}", "keystone")
			keystone.Status.Steps = keystoneSteps
			glance := plan.WithPlaceholders(keystone.Cloud(), description("glance"))
			glance.Serving = serving

			listings := plan.Catalog(keystone, []*plan.Service{glance})
			Expect(listings).To(ConsistOf(And(HaveField("Type", "image"), HaveField("Hold", held))))
		},
		Entry("with both", true, map[string]string{"bootstrap": "done"}, false),
		Entry("before it serves", false, map[string]string{"bootstrap": "done"}, true),
		Entry("before the bootstrap", true, map[string]string{"db-sync": "done"}, true),
	)

	It("gets its Keystone users, unless it logs in with the user's own password", func() {
		heat := newService("keystone: {}, heat: {}", "heat")
		Expect(plan.Accounts(heat)).To(HaveExactElements(HaveField("Name", "heat"), HaveField("Name", "heat_domain_admin")))

		heat.Context.UserFiles = map[string]string{"heat.conf": "[keystone_authtoken]\npassword = mine"}
		Expect(plan.Accounts(heat)).To(BeEmpty())
	})

	conductor := identity.Process{Binary: "nova-conductor", Host: "nova"}
	computeOn := func(node string) identity.Process {
		return identity.Process{Binary: "nova-compute", Host: node, HasHypervisor: true}
	}
	DescribeTable("must hear from each daemon, and from the agent on each node",
		func(reason string, up ...identity.Process) {
			outcome := plan.Outcome{
				Service: newService("keystone: {}, nova: {}", "nova"),
				Nodes:   map[string][]string{"nova-conductor": {"a"}, "nova-compute": {"a", "b"}, "nova-novncproxy": {"a"}},
			}
			Expect(reasonOf(outcome.CheckHeartbeats(up))).To(Equal(reason))
		},
		Entry("when all are up", "", conductor, computeOn("a"), computeOn("b")),
		Entry("when a daemon is down", "ProcessSilent", computeOn("a"), computeOn("b")),
		Entry("when one agent is down", "ProcessSilent", conductor, computeOn("a")),
		Entry("when one agent has no hypervisor", "ProcessSilent",
			conductor, computeOn("a"), identity.Process{Binary: "nova-compute", Host: "b"}),
	)
})

var _ = DescribeTable("An upgrade waits until a Deployment has no old pod",
	func(replicas, updated, ready int, reason string) {
		deployment := &appsv1.Deployment{ObjectMeta: metav1.ObjectMeta{Name: "glance"}}
		deployment.Spec.Replicas = new(int32(1))
		deployment.Status = appsv1.DeploymentStatus{
			Replicas:          int32(replicas),
			UpdatedReplicas:   int32(updated),
			ReadyReplicas:     int32(ready),
			AvailableReplicas: int32(ready),
		}

		err := plan.AwaitWorkloads{NoOldPods: true}.Check(deployment, []corev1.Pod{readyPod()})
		Expect(reasonOf(err)).To(Equal(reason))
	},
	Entry("with only new ones", 1, 1, 1, ""),
	Entry("with an old one beside the new", 2, 1, 2, "RollingOut"),
)

func readyPod() corev1.Pod {
	var pod corev1.Pod
	pod.Status.Phase = corev1.PodRunning
	pod.Status.Conditions = []corev1.PodCondition{{Type: corev1.PodReady, Status: corev1.ConditionTrue}}
	return pod
}

var _ = DescribeTable("An outdated database server",
	func(pod corev1.Pod, migrating, restarted bool) {
		set := &appsv1.StatefulSet{Status: appsv1.StatefulSetStatus{UpdateRevision: "new"}}
		pod.Labels = map[string]string{appsv1.StatefulSetRevisionLabel: "old"}
		s := newService("keystone: {}", "keystone")
		s.StepRunning = migrating

		restart := plan.RestartServer([]mariadb.Member{{Set: set, Pod: &pod}}, []*plan.Service{s})
		Expect(restart.Delete != nil).To(Equal(restarted))
		Expect(reasonOf(restart.Wait)).To(Equal("DatabaseRestarting"))
	},
	Entry("restarts", readyPod(), false, true),
	Entry("does not restart during a migration", readyPod(), true, false),
	Entry("restarts even then if it does not work", corev1.Pod{}, true, true),
)
