package workload_test

import (
	"context"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/client/fake"

	"github.com/flotilla/flotilla/libs/kit/labels"
	"github.com/flotilla/flotilla/libs/kit/workload"
)

func childMeta(name string, created time.Time) metav1.ObjectMeta {
	return metav1.ObjectMeta{
		Namespace:         "ns",
		Name:              name,
		CreationTimestamp: metav1.NewTime(created),
		Labels:            map[string]string{labels.Controller: "test", labels.Resource: "shop"},
	}
}

func claimSpec(storageClass string) corev1.PersistentVolumeClaimSpec {
	return corev1.PersistentVolumeClaimSpec{
		StorageClassName: &storageClass,
		Resources: corev1.VolumeResourceRequirements{
			Requests: corev1.ResourceList{corev1.ResourceStorage: resource.MustParse("1Gi")},
		},
	}
}

var _ = Describe("ReplaceUnboundClaims", func() {
	// Each spec starts from a pending claim with the misspelt class "fsat", and its pod. The
	// StatefulSet was created again a minute later, with the class "fast".
	var (
		set      *appsv1.StatefulSet
		template *corev1.PersistentVolumeClaimSpec
		claim    *corev1.PersistentVolumeClaim
		pod      *corev1.Pod
	)
	correctedAt := time.Unix(1_800_000_000, 0)
	misspeltAt := correctedAt.Add(-time.Minute)

	BeforeEach(func() {
		set = &appsv1.StatefulSet{ObjectMeta: childMeta("db", correctedAt)}
		set.Spec.VolumeClaimTemplates = []corev1.PersistentVolumeClaim{{
			ObjectMeta: metav1.ObjectMeta{Name: "data"},
			Spec:       claimSpec("fast"),
		}}
		template = &set.Spec.VolumeClaimTemplates[0].Spec

		claim = &corev1.PersistentVolumeClaim{
			ObjectMeta: childMeta("data-db-0", misspeltAt),
			Spec:       claimSpec("fsat"),
			Status:     corev1.PersistentVolumeClaimStatus{Phase: corev1.ClaimPending},
		}
		pod = &corev1.Pod{ObjectMeta: childMeta("db-0", misspeltAt)}
	})

	DescribeTable("deletes the claim and its pod",
		func(ctx context.Context, change func()) {
			change()
			cluster := fake.NewClientBuilder().WithObjects(claim, pod).Build()

			Expect(workload.ReplaceUnboundClaims(ctx, cluster, set)).To(ConsistOf(claim.Name))
			Expect(cluster.Get(ctx, client.ObjectKeyFromObject(claim), claim)).To(MatchError(apierrors.IsNotFound, "not found"))
			Expect(cluster.Get(ctx, client.ObjectKeyFromObject(pod), pod)).To(MatchError(apierrors.IsNotFound, "not found"))
		},
		Entry("once the class is corrected", func() {}),
		Entry("once the class is left to the default", func() {
			template.StorageClassName = nil
		}),
		Entry("once a size that no volume has is corrected", func() {
			claim.Spec.StorageClassName = template.StorageClassName
			claim.Spec.Resources.Requests[corev1.ResourceStorage] = resource.MustParse("1Pi")
		}),
	)

	DescribeTable("keeps the claim and its pod",
		func(ctx context.Context, change func()) {
			change()
			cluster := fake.NewClientBuilder().WithObjects(claim, pod).Build()

			Expect(workload.ReplaceUnboundClaims(ctx, cluster, set)).To(BeEmpty())
			Expect(cluster.Get(ctx, client.ObjectKeyFromObject(claim), claim)).To(Succeed())
			Expect(cluster.Get(ctx, client.ObjectKeyFromObject(pod), pod)).To(Succeed())
		},
		Entry("while the template has the same class", func() {
			template.StorageClassName = new("fsat")
		}),
		Entry("if the claim is bound", func() {
			claim.Status.Phase = corev1.ClaimBound
		}),
		Entry("if the claim has lost its volume", func() {
			claim.Status.Phase = corev1.ClaimLost
		}),
		Entry("if the claim names a volume", func() {
			claim.Spec.VolumeName = "restored"
		}),
		Entry("if a snapshot is to be restored into the claim", func() {
			claim.Spec.DataSource = &corev1.TypedLocalObjectReference{Kind: "VolumeSnapshot", Name: "monday"}
		}),
		Entry("if the claim is younger than the StatefulSet, and so got its class from admission", func() {
			claim.CreationTimestamp = metav1.NewTime(correctedAt.Add(time.Second))
		}),
		Entry("if the claim got the default class in the second in which the StatefulSet was created", func() {
			template.StorageClassName = nil
			claim.CreationTimestamp = set.CreationTimestamp
		}),
		Entry("if the claim belongs to another StatefulSet", func() {
			claim.Name = "data-db-west-0"
		}),
		Entry("if the claim is not ours", func() {
			claim.Labels = nil
		}),
	)
})
