package sentinel

import (
	"context"

	appsv1 "k8s.io/api/apps/v1"

	"github.com/flotilla/flotilla/controllers/redis-controller/internal/children"
)

// reconcileClaims sets the owners of the members' PersistentVolumeClaims, and grows them. If the size in the
// spec is refused, it returns that as stall, and puts the current size back into the StatefulSet members.
func (p *clusterPass) reconcileClaims(ctx context.Context, members *appsv1.StatefulSet) (stall, err error) {
	claims, err := p.tender().ListClaims(ctx, members.Name)
	if err != nil {
		return nil, err
	}
	if err := p.tender().SetClaimOwners(ctx, claims, p.outlivesCluster); err != nil {
		return nil, err
	}
	if len(members.Spec.VolumeClaimTemplates) == 0 {
		return nil, nil
	}

	if children.IsDefaultClaim(&members.Spec.VolumeClaimTemplates[0]) {
		p.defaultClaimRefusal, err = p.tender().GrowDefaultClaims(ctx, members.Name, claims, p.cluster.Spec.Resources)
		return nil, err
	}
	return p.tender().Resize(ctx, "spec.storage.persistentVolumeClaim", &p.members.statefulSet, members, claims)
}
