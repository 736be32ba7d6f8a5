// Package store reads and creates the Secrets and claims that outlive a resource. They have no owner
// and are never pruned, and one that exists is used as it is, whoever created it.
//
// Start at [Pass].
package store

import (
	"context"

	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/flotilla/flotilla/libs/kit/reconciler"
)

// Pass is a reconciler.Pass that also finds objects by name, in the namespace of its resource.
type Pass struct {
	*reconciler.Pass
	Namespace string
}

// Key returns the key of an object in the resource's namespace.
func (p Pass) Key(name string) client.ObjectKey {
	return client.ObjectKey{Namespace: p.Namespace, Name: name}
}

// Lookup reads an object, whoever created it, and reports whether it exists.
func (p Pass) Lookup(ctx context.Context, name string, object client.Object) (bool, error) {
	return p.Get(ctx, p.Key(name), object)
}
