package reconciler_test

import (
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	appsv1 "k8s.io/api/apps/v1"
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/utils/ptr"

	"github.com/flotilla/flotilla/libs/apis/common"
	"github.com/flotilla/flotilla/libs/kit/kittest"
)

var _ = Describe("In a namespace that assigns IDs, and with a plain Role,", func() {
	const unset = -1
	var namespace string
	BeforeEach(func() { namespace = kittest.Namespace(ctx, cluster) })

	assign := func(users, groups string) {
		GinkgoHelper()
		object := &corev1.Namespace{ObjectMeta: metav1.ObjectMeta{Name: namespace}}
		kittest.Edit(ctx, cluster, object, func() {
			object.Annotations = map[string]string{
				"openshift.io/sa.scc.uid-range": users, "openshift.io/sa.scc.supplemental-groups": groups,
			}
		})
	}
	// ids returns the user, the group and the volumes' group.
	ids := func(template corev1.PodTemplateSpec) []int64 {
		security := template.Spec.SecurityContext
		return []int64{
			ptr.Deref(security.RunAsUser, unset), ptr.Deref(security.RunAsGroup, unset), ptr.Deref(security.FSGroup, unset),
		}
	}
	set := func() *appsv1.StatefulSet { return kittest.Fetch[appsv1.StatefulSet](ctx, cluster, namespace, "set") }
	deploymentIDs := func() []int64 {
		return ids(kittest.Fetch[appsv1.Deployment](ctx, cluster, namespace, "deployment").Spec.Template)
	}
	jobIDs := func() []int64 { return ids(kittest.Fetch[batchv1.Job](ctx, cluster, namespace, "job").Spec.Template) }
	defaults := []int64{defaultUser, defaultUser, defaultUser}

	DescribeTable("pods get", func(users, groups string, given *corev1.PodSecurityContext, want []int64) {
		assign(users, groups)
		controller := cluster.Run(ctx, testApp, namespace, "testdata/role.yaml")
		createWorkloads(namespace, common.PodSettings{SecurityContext: given})
		Expect([][]int64{ids(set().Spec.Template), deploymentIDs(), jobIDs()}).To(HaveEach(Equal(want)))
		controller.ExpectNoWrites()
	},
		Entry("the first of each range", "1000680000/10000", "7000-7009,8000/10", nil, []int64{1000680000, unset, 7000}),
		Entry("the user as group if there is one range", "5000/10", "", nil, []int64{5000, unset, 5000}),
		Entry("a group that the spec names", "5000/10", "",
			&corev1.PodSecurityContext{FSGroup: new(int64(5001))}, []int64{5000, unset, 5001}),
		Entry("a user that the spec names", "5000/10", "",
			&corev1.PodSecurityContext{RunAsUser: new(int64(defaultUser))}, defaults),
		Entry("the defaults if the range is unreadable", "many/10", "", nil, defaults),
	)

	It("a workload that runs under the defaults keeps them, and one that has no pod does not", func() {
		controller := cluster.Run(ctx, testApp, namespace, "testdata/role.yaml")
		createWorkloads(namespace, common.PodSettings{})
		cluster.RollOut(ctx, set())
		controller.Stop()
		assign("5000/10", "")
		controller.Start()

		Eventually(deploymentIDs).Should(Equal([]int64{5000, unset, 5000}))
		controller.ExpectNoWrites()
		Expect(ids(set().Spec.Template)).To(Equal(defaults))
		Expect(jobIDs()).To(Equal(defaults))
	})
})
