package kittest

import (
	"context"
	"fmt"
	"reflect"

	"github.com/onsi/ginkgo/v2"
	"github.com/onsi/gomega"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/client-go/util/retry"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

// Fetch waits until an object exists, and returns it. Only T needs to be given, as in
// Fetch[corev1.Pod](ctx, cluster, namespace, name).
func Fetch[T any, P interface {
	*T
	client.Object
}](ctx context.Context, reader client.Reader, namespace, name string) P {
	ginkgo.GinkgoHelper()
	object := P(new(T))
	key := client.ObjectKey{Namespace: namespace, Name: name}

	gomega.Eventually(func() error { return reader.Get(ctx, key, object) }).Should(gomega.Succeed())
	return object
}

// Reload reads object again. Unlike a Get into the same object, it clears the fields that are gone.
func Reload(ctx context.Context, reader client.Reader, object client.Object) error {
	target := reflect.ValueOf(object).Elem()

	fresh, _ := reflect.New(target.Type()).Interface().(client.Object)
	// An unstructured object needs its kind to be read.
	fresh.GetObjectKind().SetGroupVersionKind(object.GetObjectKind().GroupVersionKind())
	if err := reader.Get(ctx, client.ObjectKeyFromObject(object), fresh); err != nil {
		return fmt.Errorf("reloading %s: %w", object.GetName(), err)
	}

	target.Set(reflect.ValueOf(fresh).Elem())
	return nil
}

// Edit reloads object, calls change, and updates it, as a user with `kubectl edit` would. After a
// conflict it does all of that again.
func Edit(ctx context.Context, cluster client.Client, object client.Object, change func()) {
	ginkgo.GinkgoHelper()
	err := retry.RetryOnConflict(retry.DefaultBackoff, func() error {
		if err := Reload(ctx, cluster, object); err != nil {
			return err
		}
		change()
		return cluster.Update(ctx, object, client.FieldOwner("kubectl-edit"))
	})
	gomega.Expect(err).NotTo(gomega.HaveOccurred())
}

// AwaitGone waits until object no longer exists.
func AwaitGone(ctx context.Context, reader client.Reader, object client.Object) {
	ginkgo.GinkgoHelper()
	reload := func() error { return Reload(ctx, reader, object) }
	gomega.Eventually(reload).Should(gomega.MatchError(apierrors.IsNotFound, "not found"))
}
