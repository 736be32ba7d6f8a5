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

// podIDs are the IDs in a pod's security context.
type podIDs struct {
	user    int64
	group   int64
	fsGroup int64
}

const unset = -1

var defaultIDs = podIDs{user: defaultUser, group: defaultUser, fsGroup: defaultUser}

func idsOf(template corev1.PodTemplateSpec) podIDs {
	security := template.Spec.SecurityContext
	return podIDs{
		user:    ptr.Deref(security.RunAsUser, unset),
		group:   ptr.Deref(security.RunAsGroup, unset),
		fsGroup: ptr.Deref(security.FSGroup, unset),
	}
}

var _ = Describe("In a namespace that assigns IDs,", func() {
	var namespace string
	BeforeEach(func() {
		namespace = kittest.Namespace(ctx, cluster)
	})

	// assignRanges annotates the namespace as OpenShift does.
	assignRanges := func(users, groups string) {
		GinkgoHelper()
		object := &corev1.Namespace{ObjectMeta: metav1.ObjectMeta{Name: namespace}}
		kittest.Edit(ctx, cluster, object, func() {
			object.Annotations = map[string]string{
				"openshift.io/sa.scc.uid-range":           users,
				"openshift.io/sa.scc.supplemental-groups": groups,
			}
		})
	}
	statefulSetIDs := func() podIDs {
		return idsOf(kittest.Fetch[appsv1.StatefulSet](ctx, cluster, namespace, "set").Spec.Template)
	}
	deploymentIDs := func() podIDs {
		return idsOf(kittest.Fetch[appsv1.Deployment](ctx, cluster, namespace, "deployment").Spec.Template)
	}
	jobIDs := func() podIDs {
		return idsOf(kittest.Fetch[batchv1.Job](ctx, cluster, namespace, "job").Spec.Template)
	}

	DescribeTable("a controller with only a Role gives pods",
		func(users, groups string, given *corev1.PodSecurityContext, want podIDs) {
			assignRanges(users, groups)
			controller := startController(namespace)
			createWorkloads(namespace, common.PodSettings{SecurityContext: given})

			Expect(statefulSetIDs()).To(Equal(want))
			Expect(deploymentIDs()).To(Equal(want))
			Expect(jobIDs()).To(Equal(want))
			controller.ExpectNoWrites()
		},
		Entry("the first ID of each range",
			"1000680000/10000", "7000-7009,8000/10", nil,
			podIDs{user: 1000680000, group: unset, fsGroup: 7000}),
		Entry("the user's ID as fsGroup if there is no range of groups",
			"5000/10", "", nil,
			podIDs{user: 5000, group: unset, fsGroup: 5000}),
		Entry("a group that the spec names",
			"5000/10", "", &corev1.PodSecurityContext{FSGroup: new(int64(5001))},
			podIDs{user: 5000, group: unset, fsGroup: 5001}),
		Entry("a user that the spec names",
			"5000/10", "", &corev1.PodSecurityContext{RunAsUser: new(int64(defaultUser))},
			defaultIDs),
		Entry("the defaults if the range cannot be read",
			"many/10", "", nil,
			defaultIDs),
	)

	It("a workload that already runs with the default IDs keeps them, and one without pods does not", func() {
		controller := startController(namespace)
		createWorkloads(namespace, common.PodSettings{})
		cluster.RollOut(ctx, kittest.Fetch[appsv1.StatefulSet](ctx, cluster, namespace, "set"))

		controller.Stop()
		assignRanges("5000/10", "")
		controller.Start()

		Eventually(deploymentIDs).Should(Equal(podIDs{user: 5000, group: unset, fsGroup: 5000}))
		controller.ExpectNoWrites()
		Expect(statefulSetIDs()).To(Equal(defaultIDs))
		// The template of a Job is immutable.
		Expect(jobIDs()).To(Equal(defaultIDs))
	})
})
