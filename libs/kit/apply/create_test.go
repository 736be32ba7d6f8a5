package apply_test

import (
	"context"
	"errors"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/flotilla/flotilla/libs/apis/infrastructure/v1alpha1"
	"github.com/flotilla/flotilla/libs/kit/apply"
	"github.com/flotilla/flotilla/libs/kit/kittest"
)

// emptyCache is a client whose cache holds nothing, as it holds no object of someone else's.
type emptyCache struct {
	client.Client
}

func (emptyCache) Get(_ context.Context, key client.ObjectKey, _ client.Object, _ ...client.GetOption) error {
	return apierrors.NewNotFound(schema.GroupResource{}, key.Name)
}

var _ = DescribeTableSubtree("An applier that expects an object to be absent",
	func(newObject func(meta metav1.ObjectMeta) client.Object) {
		var optimistic apply.Applier
		labelled := func(owner string) client.Object {
			return newObject(metav1.ObjectMeta{Namespace: namespace, Name: "child", Labels: map[string]string{"of": owner}})
		}
		BeforeEach(func() {
			optimistic = applier
			optimistic.Client = emptyCache{applier.Client}
			optimistic.ExpectAbsent = true
		})

		It("creates it without reading, and leaves nothing to repair", func() {
			// Any read would panic.
			optimistic.Reader = nil
			created := labelled("ours")
			Expect(optimistic.Apply(ctx, created, nil)).To(HaveField("Cause", apply.Absent))
			Expect(created.GetUID()).NotTo(BeEmpty())

			withoutMemo := applier
			withoutMemo.Memo = nil
			Expect(withoutMemo.Apply(ctx, labelled("ours"), nil)).To(BeZero())
		})

		It("changes an existing one only if that is admitted", func() {
			existing := labelled("theirs")
			Expect(cluster.Create(ctx, existing)).To(Succeed())
			version := existing.GetResourceVersion()

			refusal := errors.New("it is someone else's")
			_, err := optimistic.Apply(ctx, labelled("ours"), func(client.Object) error { return refusal })
			Expect(err).To(MatchError(refusal))
			Expect(kittest.Reload(ctx, cluster, existing)).To(Succeed())
			Expect(existing.GetResourceVersion()).To(Equal(version))

			Expect(optimistic.Apply(ctx, labelled("ours"), nil)).To(HaveField("Cause", apply.Changed))
			Expect(kittest.Reload(ctx, cluster, existing)).To(Succeed())
			Expect(existing.GetLabels()).To(HaveKeyWithValue("of", "ours"))
		})
	},
	Entry("of a built-in kind", func(meta metav1.ObjectMeta) client.Object {
		return &corev1.Secret{ObjectMeta: meta}
	}),
	Entry("of a kind that allocates an address", func(meta metav1.ObjectMeta) client.Object {
		return &corev1.Service{ObjectMeta: meta, Spec: corev1.ServiceSpec{Ports: []corev1.ServicePort{{Port: 80}}}}
	}),
	Entry("of a custom kind", func(meta metav1.ObjectMeta) client.Object {
		return &v1alpha1.Memcached{ObjectMeta: meta, Spec: v1alpha1.MemcachedSpec{Megabytes: new(int32(64))}}
	}),
)
