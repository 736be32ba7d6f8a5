package reconciler

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/flotilla/flotilla/libs/kit/labels"
	"github.com/flotilla/flotilla/libs/kit/workload"
)

// copiedLabelsAnnotation lists the labels that a claim has from its resource, so that they can be removed again.
const copiedLabelsAnnotation = "flotilla.dev/copied-labels"

// labelClaims gives the user's labels to the claims of a StatefulSet. Its templates cannot do that, because they are
// immutable, and Kubernetes reads them only when it creates a claim.
func (p *Pass) labelClaims(ctx context.Context, set *appsv1.StatefulSet) error {
	if len(set.Spec.VolumeClaimTemplates) == 0 || !p.watchesClaims() {
		return nil
	}
	var claims corev1.PersistentVolumeClaimList
	if err := p.client.List(ctx, &claims, p.childListOptions()...); err != nil {
		return fmt.Errorf("listing claims: %w", err)
	}

	for _, template := range set.Spec.VolumeClaimTemplates {
		wanted := labels.Identity{Parent: p.resource}.FromUser()
		// Kubernetes gives a claim the labels of its template and of the selector, and those win.
		for key := range labels.Merge(template.Labels, set.Spec.Selector.MatchLabels) {
			delete(wanted, key)
		}

		for _, claim := range claims.Items {
			if !workload.IsClaimOf(&claim, set.Name, template.Name) {
				continue
			}
			if err := p.Patch(ctx, &claim, func() { setCopiedLabels(&claim.ObjectMeta, wanted) }); err != nil {
				return fmt.Errorf("labelling claim %s: %w", claim.Name, err)
			}
		}
	}
	return nil
}

func (p *Pass) watchesClaims() bool {
	return slices.ContainsFunc(p.children, func(kind client.Object) bool {
		_, isClaim := kind.(*corev1.PersistentVolumeClaim)
		return isClaim
	})
}

func setCopiedLabels(object *metav1.ObjectMeta, wanted map[string]string) {
	for key := range strings.FieldsSeq(object.Annotations[copiedLabelsAnnotation]) {
		delete(object.Labels, key)
	}
	delete(object.Annotations, copiedLabelsAnnotation)
	if len(wanted) == 0 {
		return
	}

	object.Labels = labels.Merge(object.Labels, wanted)
	keys := slices.Sorted(maps.Keys(wanted))
	metav1.SetMetaDataAnnotation(object, copiedLabelsAnnotation, strings.Join(keys, " "))
}
