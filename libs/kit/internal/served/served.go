// Package served finds out whether a CRD is installed. It asks discovery, because reading CRDs would need a
// ClusterRole.
package served

import (
	"context"
	"fmt"
	"slices"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/client-go/discovery"
)

const timeout = 30 * time.Second

// Kind reports whether the API server serves a kind.
func Kind(ctx context.Context, api *discovery.DiscoveryClient, kind schema.GroupVersionKind) (bool, error) {
	ctx, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()

	var list metav1.APIResourceList
	err := api.RESTClient().Get().AbsPath("/apis", kind.Group, kind.Version).Do(ctx).Into(&list)
	if apierrors.IsNotFound(err) {
		return false, nil
	}
	if err != nil {
		return false, fmt.Errorf("discovering %s: %w", kind.GroupVersion(), err)
	}
	return slices.ContainsFunc(list.APIResources, func(r metav1.APIResource) bool { return r.Kind == kind.Kind }), nil
}
