package controller

import (
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/flotilla/flotilla/libs/apis/common"
	identityv1 "github.com/flotilla/flotilla/libs/apis/identity/v1alpha1"
	"github.com/flotilla/flotilla/libs/apis/infrastructure/v1alpha1"
	"github.com/flotilla/flotilla/libs/kit/kittest"
)

// The suite on kind runs these kinds against a real Keystone.
var _ = Describe("The identity kinds", func() {
	It("accept the predecessor's objects, name the default cloud, and go at once if that is not there", func() {
		// This controller watches all namespaces, and would also run the clouds of earlier specs.
		var clouds v1alpha1.OpenStackList
		Expect(cluster.List(ctx, &clouds)).To(Succeed())
		for _, leftover := range clouds.Items {
			Expect(cluster.Delete(ctx, &leftover)).To(Succeed())
		}
		runAsAdmin(cluster.Config, noEnv)

		credential := &identityv1.ApplicationCredential{
			ObjectMeta: metav1.ObjectMeta{Name: "nova", Finalizers: []string{"kopf.zalando.org/KopfFinalizerMarker"}},
		}
		Expect(cluster.Create(ctx, credential)).To(Succeed())
		Expect(await(credential, common.Stalled, "CloudMissing")).To(ContainSubstring("OpenStack openstack/openstack"))

		moved := credential.DeepCopy()
		moved.Spec.CloudRef.Name = "other"
		Expect(cluster.Update(ctx, moved)).To(MatchError(ContainSubstring("spec.cloudRef")))

		Expect(cluster.Delete(ctx, credential)).To(Succeed())
		kittest.AwaitGone(ctx, cluster, credential)
	})

	DescribeTable("refuse a bad spec by its field",
		func(kind, spec, field string) {
			err := cluster.Submit(ctx, identityv1.GroupVersion.WithKind(kind), "", "a", spec)
			Expect(err).To(MatchError(ContainSubstring(field)))
		},
		Entry(nil, "Service", "{}", "spec.type"),
		Entry(nil, "Endpoint", "{service: a, interface: private, url: 'http://a'}", "spec.interface"),
		Entry(nil, "Endpoint", "{service: a, interface: public, url: a.b}", "spec.url"),
	)
})
