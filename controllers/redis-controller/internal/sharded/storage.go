package sharded

import (
	"context"
	"slices"
	"strings"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"

	"github.com/flotilla/flotilla/controllers/redis-controller/internal/children"
	"github.com/flotilla/flotilla/libs/apis/common"
	"github.com/flotilla/flotilla/libs/apis/redis/v1beta1"
)

// chooseStorage decides, once, where the data goes if the spec does not say.
func (p *clusterPass) chooseStorage(ctx context.Context) error {
	status := &p.cluster.Status
	if p.cluster.Spec.Storage != nil {
		status.DefaultStorage = nil
		p.refuseMoveToClaims()
		return nil
	}
	if status.DefaultStorage != nil {
		return nil
	}

	// The status can be lost, and spec.storage can be removed. Neither takes the data off its volumes.
	for _, each := range p.shards {
		if claims := each.statefulSet.Spec.VolumeClaimTemplates; len(claims) > 0 {
			status.DefaultStorage = &v1beta1.DefaultStorage{ClaimSize: claims[0].Spec.Resources.Requests.Storage()}
			return nil
		}
	}
	if p.hasRun() {
		status.DefaultStorage = &v1beta1.DefaultStorage{Reason: v1beta1.ReasonNoVolumes}
		return nil
	}

	var err error
	status.DefaultStorage, err = p.tender().TryDefaultClaim(ctx, p.cluster.ShardName(0), p.cluster.Spec.Resources)
	return err
}

// refuseMoveToClaims keeps running members on their emptyDirs. While a pod lacks a claim that its StatefulSet has,
// Kubernetes makes none of the later pods, so a replica that was replaced would not come back.
func (p *clusterPass) refuseMoveToClaims() {
	onEmptyDirs := slices.ContainsFunc(p.shards, func(s shard) bool {
		anyPod := slices.ContainsFunc(s.pods, func(pod corev1.Pod) bool {
			return children.ClaimName(&pod, children.DataVolume) == ""
		})
		return anyPod || (s.exists() && len(s.statefulSet.Spec.VolumeClaimTemplates) == 0)
	})

	if onEmptyDirs && p.hasClaims() {
		p.cluster.KeepsEmptyDirs = true
		p.MarkStalled(common.ReasonInvalidSpec, "spec.storage: a running cluster cannot move from emptyDirs to claims; "+
			"set its type to ephemeral, and restore a backup into a new cluster that has claims")
	}
}

func (p *clusterPass) hasClaims() bool {
	return p.cluster.ClaimTemplate(0) != nil
}

// persistsEveryWrite reports whether any keys that the members had must be on their volumes.
func (p *clusterPass) persistsEveryWrite() bool {
	return p.hasClaims() && strings.EqualFold(p.settings.Redis["appendonly"], "yes")
}

// savesData reports whether the servers write an append-only file or snapshots.
func (p *clusterPass) savesData() bool {
	savesSnapshots := strings.Trim(p.settings.Redis["save"], `" `) != ""
	return savesSnapshots || strings.EqualFold(p.settings.Redis["appendonly"], "yes")
}

// volumeSize returns the bytes that each member's volume holds, or 0 if nothing says.
func (p *clusterPass) volumeSize() int64 {
	// While the claims cannot grow, the StatefulSet's template is smaller than the spec's.
	var sizes []int64
	for _, claim := range p.shards[0].statefulSet.Spec.VolumeClaimTemplates {
		sizes = append(sizes, claim.Spec.Resources.Requests.Storage().Value())
	}
	if claim := p.cluster.ClaimTemplate(0); claim != nil {
		sizes = append(sizes, claim.Spec.Resources.Requests.Storage().Value())
	}

	if len(sizes) == 0 {
		return 0
	}
	return slices.Min(sizes)
}

// reconcileClaims sets the owners of a shard's claims, and grows them. If the size in the spec is refused, it returns
// that as stall, and puts the current size back into desired.
func (p *clusterPass) reconcileClaims(ctx context.Context, live, desired *appsv1.StatefulSet) (stall, err error) {
	claims, err := p.tender().ListClaims(ctx, desired.Name)
	if err != nil {
		return nil, err
	}
	if err := p.tender().SetClaimOwners(ctx, claims, p.outlivesCluster); err != nil {
		return nil, err
	}

	switch {
	case len(desired.Spec.VolumeClaimTemplates) == 0:
		return nil, nil
	case p.cluster.Spec.Storage == nil:
		refused, err := p.tender().GrowDefaultClaims(ctx, desired.Name, claims, p.cluster.Spec.Resources)
		if refused != nil {
			p.defaultClaimRefusal = refused
		}
		return nil, err
	default:
		return p.tender().Resize(ctx, "spec.storage.size", live, desired, claims)
	}
}

// outlivesCluster is false only for a claim that the spec wants deleted, or that it never asked for.
func (p *clusterPass) outlivesCluster(claim *corev1.PersistentVolumeClaim) bool {
	if given := p.cluster.Spec.Storage; given != nil {
		return !given.DeleteClaim
	}
	return !children.IsDefaultClaim(claim)
}
