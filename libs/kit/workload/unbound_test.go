package workload_test

import (
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client/fake"

	"github.com/flotilla/flotilla/libs/kit/labels"
	"github.com/flotilla/flotilla/libs/kit/workload"
)

var _ = Describe("A claim with a misspelt storage class", func() {
	var (
		set   *appsv1.StatefulSet
		want  *corev1.PersistentVolumeClaimSpec
		claim *corev1.PersistentVolumeClaim
		pod   *corev1.Pod
	)
	corrected := time.Unix(1_800_000_000, 0)
	BeforeEach(func() {
		meta := func(name string, created time.Time) metav1.ObjectMeta {
			return metav1.ObjectMeta{
				Namespace: "ns", Name: name, CreationTimestamp: metav1.NewTime(created),
				Labels: map[string]string{labels.Controller: "test", labels.Resource: "shop"},
			}
		}
		spec := func(class string) corev1.PersistentVolumeClaimSpec {
			size := corev1.ResourceList{corev1.ResourceStorage: resource.MustParse("1Gi")}
			return corev1.PersistentVolumeClaimSpec{
				StorageClassName: &class, Resources: corev1.VolumeResourceRequirements{Requests: size},
			}
		}
		set = &appsv1.StatefulSet{ObjectMeta: meta("db", corrected)}
		set.Spec.VolumeClaimTemplates = []corev1.PersistentVolumeClaim{
			{ObjectMeta: metav1.ObjectMeta{Name: "data"}, Spec: spec("fast")},
		}
		want = &set.Spec.VolumeClaimTemplates[0].Spec
		claim = &corev1.PersistentVolumeClaim{ObjectMeta: meta("data-db-0", corrected.Add(-time.Minute)), Spec: spec("fsat")}
		claim.Status.Phase = corev1.ClaimPending
		pod = &corev1.Pod{ObjectMeta: meta("db-0", corrected.Add(-time.Minute))}
	})
	// left returns how many of the claim and its pod remain.
	left := func(ctx SpecContext) int {
		GinkgoHelper()
		cluster := fake.NewClientBuilder().WithObjects(claim, pod).Build()
		deleted, err := workload.ReplaceUnboundClaims(ctx, cluster, set)
		Expect(err).NotTo(HaveOccurred())
		var claims corev1.PersistentVolumeClaimList
		var pods corev1.PodList
		Expect(cluster.List(ctx, &claims)).To(Succeed())
		Expect(cluster.List(ctx, &pods)).To(Succeed())
		Expect(deleted).To(HaveLen(1 - len(claims.Items)))
		return len(claims.Items) + len(pods.Items)
	}

	DescribeTable("goes with its pod",
		func(ctx SpecContext, change func()) {
			change()
			Expect(left(ctx)).To(BeZero())
		},
		Entry("once the class is corrected", func() {}),
		Entry("once the class is left to the default", func() { want.StorageClassName = nil }),
		Entry("as does one of a size that no volume has", func() {
			claim.Spec.StorageClassName = want.StorageClassName
			claim.Spec.Resources.Requests[corev1.ResourceStorage] = resource.MustParse("1Pi")
		}),
	)

	DescribeTable("stays",
		func(ctx SpecContext, change func()) {
			change()
			Expect(left(ctx)).To(Equal(2))
		},
		Entry("while the template has the same class", func() { want.StorageClassName = new("fsat") }),
		Entry("if it is bound", func() { claim.Status.Phase = corev1.ClaimBound }),
		Entry("if it has lost its volume", func() { claim.Status.Phase = corev1.ClaimLost }),
		Entry("if it names a volume", func() { claim.Spec.VolumeName = "restored" }),
		Entry("if a snapshot is to be restored into it", func() {
			claim.Spec.DataSource = &corev1.TypedLocalObjectReference{Kind: "VolumeSnapshot", Name: "monday"}
		}),
		Entry("if admission gave it that class", func() { claim.CreationTimestamp.Time = corrected.Add(time.Second) }),
		Entry("if that is the default, given within the set's first second", func() {
			want.StorageClassName = nil
			claim.CreationTimestamp = set.CreationTimestamp
		}),
		Entry("if it is another StatefulSet's", func() { claim.Name = "data-db-west-0" }),
		Entry("if it is not ours", func() { claim.Labels = nil }),
	)
})
