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
		// Kubernetes gives a claim the labels of its template and of the selector.
		own := slices.Collect(maps.Keys(labels.Merge(template.Labels, set.Spec.Selector.MatchLabels)))
		for _, claim := range claims.Items {
			if !workload.IsClaimOf(&claim, set.Name, template.Name) {
				continue
			}
			if err := p.LabelClaim(ctx, &claim, own...); err != nil {
				return err
			}
		}
	}
	return nil
}

// LabelClaim keeps the user's labels up to date on a claim that is not applied. It leaves the keys in own alone.
func (p *Pass) LabelClaim(ctx context.Context, claim *corev1.PersistentVolumeClaim, own ...string) error {
	wanted := labels.Identity{Parent: p.resource}.FromUser()
	for _, key := range append(own, labels.Controller, labels.Resource) {
		delete(wanted, key)
	}
	return p.Patch(ctx, claim, func() { setCopiedLabels(&claim.ObjectMeta, wanted) })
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
