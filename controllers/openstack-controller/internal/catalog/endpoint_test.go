package catalog

import (
	"context"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	identityv1 "github.com/flotilla/flotilla/libs/apis/identity/v1alpha1"
)

// endpointLister lists Endpoints in a given order. The controller's cache lists them in any order.
type endpointLister struct {
	client.Reader
	items []identityv1.Endpoint
}

func (l endpointLister) List(_ context.Context, list client.ObjectList, _ ...client.ListOption) error {
	list.(*identityv1.EndpointList).Items = l.items
	return nil
}

func newEndpoint(name, serviceType string, createdAtSecond int64) identityv1.Endpoint {
	return identityv1.Endpoint{
		ObjectMeta: metav1.ObjectMeta{Name: name, CreationTimestamp: metav1.NewTime(time.Unix(createdAtSecond, 0))},
		Spec:       identityv1.EndpointSpec{Service: serviceType, Interface: "public"},
	}
}

var _ = Describe("Endpoints with the same service and interface", func() {
	unrelated := newEndpoint("unrelated", "image", 1)
	first := newEndpoint("b", "dns", 2)
	second := newEndpoint("c", "dns", 2)
	third := newEndpoint("a", "dns", 3)

	DescribeTable("all yield to the oldest",
		func(ctx context.Context, listed []identityv1.Endpoint) {
			reader := endpointLister{items: listed}

			Expect(olderDuplicate(ctx, reader, &first)).To(BeNil())
			Expect(olderDuplicate(ctx, reader, &second)).To(Equal(&first))
			Expect(olderDuplicate(ctx, reader, &third)).To(Equal(&first))
		},
		Entry("when it is listed first", []identityv1.Endpoint{unrelated, first, second, third}),
		Entry("when it is listed last", []identityv1.Endpoint{third, second, first, unrelated}),
	)
})
