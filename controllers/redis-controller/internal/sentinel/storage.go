package sentinel

import (
	"context"
	"slices"

	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/log"

	"github.com/flotilla/flotilla/controllers/redis-controller/internal/children"
	"github.com/flotilla/flotilla/controllers/redis-controller/internal/sentinel/topology"
	"github.com/flotilla/flotilla/libs/apis/redis/v1beta1"
	"github.com/flotilla/flotilla/libs/kit/workload"
)

// provisionerAnnotation is on a claim for which a new volume was provisioned.
const provisionerAnnotation = "volume.kubernetes.io/storage-provisioner"

// chooseStorage decides, once, where the data goes if the spec does not say.
func (p *clusterPass) chooseStorage(ctx context.Context) error {
	spec := &p.cluster.Spec
	status := &p.cluster.Status
	if spec.Storage.PersistentVolumeClaim != nil || spec.Storage.EmptyDir != nil {
		status.DefaultStorage = nil
		return nil
	}
	if status.DefaultStorage != nil {
		return nil
	}

	// The status can be lost in a crash or a restore. The StatefulSet then shows the choice.
	for _, template := range p.members.statefulSet.Spec.VolumeClaimTemplates {
		if children.IsDefaultClaim(&template) {
			status.DefaultStorage = &v1beta1.DefaultStorage{ClaimSize: template.Spec.Resources.Requests.Storage()}
			return nil
		}
	}

	hasRun := p.members.exists() || status.Master != ""
	if hasRun || spec.DisablePersistence {
		status.DefaultStorage = &v1beta1.DefaultStorage{Reason: v1beta1.ReasonNoVolumes}
		return nil
	}

	chosen, err := p.tender().TryDefaultClaim(ctx, p.cluster.RedisName(), spec.Resources)
	if err != nil {
		return err
	}
	status.DefaultStorage = chosen
	return nil
}

// volumeSize returns the bytes that each member's volume holds, or 0 if nothing says.
func (p *clusterPass) volumeSize() int64 {
	// While the claims cannot grow, the StatefulSet's template is smaller than the spec's.
	var sizes []int64
	for _, claim := range p.members.statefulSet.Spec.VolumeClaimTemplates {
		sizes = append(sizes, claim.Spec.Resources.Requests.Storage().Value())
	}

	emptyDir := p.cluster.Spec.Storage.EmptyDir
	if claim := p.cluster.ClaimTemplate(); claim != nil {
		sizes = append(sizes, claim.Spec.Resources.Requests.Storage().Value())
	} else if emptyDir != nil && emptyDir.SizeLimit != nil {
		sizes = append(sizes, emptyDir.SizeLimit.Value())
	}

	if len(sizes) == 0 {
		return 0
	}
	return slices.Min(sizes)
}

// markEmptyVolumes sets KnownEmpty on the members of a new cluster that do not answer, and whose claims
// cannot hold data. The election then does not wait for them.
func (p *clusterPass) markEmptyVolumes(ctx context.Context, view *topology.View) {
	var absent []*topology.Member
	for i := range view.Members {
		if !view.Members[i].Answered {
			absent = append(absent, &view.Members[i])
		}
	}

	template := p.cluster.ClaimTemplate()
	majorityAnswers := 2*len(absent) < len(view.Members)
	if !view.New || template == nil || !majorityAnswers {
		return
	}

	for _, member := range absent {
		var claim corev1.PersistentVolumeClaim
		name := template.Name + "-" + member.Name
		found, err := p.Get(ctx, p.key(name), &claim)
		if err != nil {
			// The election then waits for this member.
			log.FromContext(ctx).Error(err, "Reading a claim", "claim", name)
			continue
		}
		member.KnownEmpty = !found || p.isKnownEmpty(&claim)
	}
}

// isKnownEmpty reports whether a claim of a cluster that has never had a master must be empty.
// One that was kept from an earlier resource, or bound to an existing volume, may not be.
func (p *clusterPass) isKnownEmpty(claim *corev1.PersistentVolumeClaim) bool {
	if workload.StartsWithData(claim.Spec) {
		return false
	}
	if workload.NeverBound(claim) {
		return true
	}

	olderThanCluster := claim.CreationTimestamp.Before(&p.cluster.CreationTimestamp)
	return !olderThanCluster && claim.Annotations[provisionerAnnotation] != ""
}
