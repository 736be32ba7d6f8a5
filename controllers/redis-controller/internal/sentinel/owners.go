package sentinel

import (
	"context"
	"errors"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/flotilla/flotilla/controllers/redis-controller/internal/children"
)

// setPodOwners keeps the pods and their data from being deleted with a StatefulSet.
func (p *clusterPass) setPodOwners(ctx context.Context) error {
	var errs []error
	for _, set := range p.podSets() {
		errs = append(errs, p.tender().SetPodOwners(ctx, &set.statefulSet, set.pods))
	}
	return errors.Join(errs...)
}

func (p *clusterPass) outlivesCluster(claim *corev1.PersistentVolumeClaim) bool {
	storage := p.cluster.Spec.Storage
	if storage.KeepAfterDeletion != nil {
		return *storage.KeepAfterDeletion
	}
	if !children.IsDefaultClaim(claim) {
		return true
	}
	if storage.PersistentVolumeClaim == nil {
		return false
	}

	// A template in the spec takes the default claims over if it has their name.
	return strings.HasPrefix(claim.Name, p.cluster.ClaimTemplate().Name+"-"+p.cluster.RedisName()+"-")
}
