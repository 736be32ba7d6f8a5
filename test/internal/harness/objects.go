package harness

import (
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/flotilla/flotilla/libs/apis/common"
	"github.com/flotilla/flotilla/libs/kit/kittest"
)

// Create creates an object.
func Create(object client.Object, options ...client.CreateOption) {
	GinkgoHelper()
	Expect(Cluster.Create(ctx, object, options...)).To(Succeed())
}

// CreateReady creates a resource, and waits until it is Ready.
func CreateReady(resource common.Resource) {
	GinkgoHelper()
	Create(resource)
	AwaitReady(resource)
}

// Delete deletes an object, and does not wait for it to go.
func Delete(object client.Object, options ...client.DeleteOption) {
	GinkgoHelper()
	Expect(Cluster.Delete(ctx, object, options...)).To(Succeed())
}

// Fetch waits for an object to exist, and returns it.
func Fetch[T any, P interface {
	*T
	client.Object
}](namespace, name string) P {
	GinkgoHelper()
	return kittest.Fetch[T, P](ctx, Cluster, namespace, name)
}

// Reload replaces an object with its latest version.
func Reload(object client.Object) error {
	return kittest.Reload(ctx, Cluster, object)
}

// Edit reloads an object, calls change, and updates the object.
func Edit(object client.Object, change func()) {
	GinkgoHelper()
	kittest.Edit(ctx, Cluster, object, change)
}

// Await reloads a resource until a condition has that reason for the current generation, and returns its message.
func Await(resource common.Resource, condition, reason string) string {
	GinkgoHelper()
	return kittest.Await(ctx, Cluster, resource, condition, reason).Message
}

// AwaitReady reloads a resource until its current generation is Ready.
func AwaitReady(resource common.Resource) {
	GinkgoHelper()
	Await(resource, common.Ready, "Ready")
}

// AwaitGone waits until an object no longer exists.
func AwaitGone(object client.Object) {
	GinkgoHelper()
	kittest.AwaitGone(ctx, Cluster, object)
}
