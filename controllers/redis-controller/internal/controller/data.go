package controller

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/log"

	"github.com/flotilla/flotilla/controllers/redis-controller/internal/topology"
	"github.com/flotilla/flotilla/libs/apis/redis/v1beta1"
	"github.com/flotilla/flotilla/libs/kit/workload"
)

// dataLostFor is how long the DataLost condition holds. status.dataLostAt stays.
const dataLostFor = 24 * time.Hour

// provisionerAnnotation is on a claim for which a new volume was made.
const provisionerAnnotation = "volume.kubernetes.io/storage-provisioner"

// writesEveryChange reports whether keys that the members had must be on their volumes.
func (r *run) writesEveryChange() bool {
	appends := strings.EqualFold(r.settings.Redis["appendonly"], "yes")
	return appends && r.cluster.ClaimTemplate() != nil && len(r.cluster.Spec.Command) == 0
}

// recordDataLoss comes before the promotion of a member. If that is empty, clients may fill
// it at once, and nothing would then show that earlier keys are gone.
func (r *run) recordDataLoss(ctx context.Context, view topology.View, promoted string) error {
	status := &r.cluster.Status
	if !status.HadKeys || !view.StartsEmpty(promoted) {
		return nil
	}
	earlier := status.DataLostAt
	status.HadKeys = false
	status.DataLostAt = new(metav1.Now().Rfc3339Copy())
	if err := r.SaveStatus(ctx); err != nil {
		status.HadKeys = true
		status.DataLostAt = earlier
		return fmt.Errorf("recording the loss of the data: %w", err)
	}
	r.Event(corev1.EventTypeWarning, v1beta1.DataLost, r.dataLossMessage())
	return nil
}

func (r *run) dataLossMessage() string {
	at := r.cluster.Status.DataLostAt.UTC().Format(time.RFC3339)
	return "the cluster had keys, and at " + at + " it came back with none, since no member had kept them"
}

// reportData notes that there are keys to lose, and says so if they were lost lately.
func (r *run) reportData(view topology.View) {
	status := &r.cluster.Status
	if slices.ContainsFunc(view.Members, func(m topology.Member) bool { return m.Master && m.HasData }) {
		status.HadKeys = true
	}
	if status.DataLostAt != nil && time.Since(status.DataLostAt.Time) < dataLostFor {
		r.SetCondition(v1beta1.DataLost, true, "CameBackEmpty", r.dataLossMessage())
		return
	}
	r.SetCondition(v1beta1.DataLost, false, "NoRecentLoss", "")
}

// markUnusedVolumes lets a majority of a new cluster start without the members that cannot have data.
func (r *run) markUnusedVolumes(ctx context.Context, view *topology.View) {
	template := r.cluster.ClaimTemplate()
	absent := slices.DeleteFunc(slices.Clone(view.Members), func(m topology.Member) bool { return m.Answered })
	if !view.New || template == nil || 2*len(absent) >= len(view.Members) {
		return
	}
	for i := range view.Members {
		member := &view.Members[i]
		if member.Answered {
			continue
		}
		var claim corev1.PersistentVolumeClaim
		key := client.ObjectKey{Namespace: r.cluster.Namespace, Name: template.Name + "-" + member.Name}
		found, err := r.Get(ctx, key, &claim)
		if err != nil {
			// The member is then waited for.
			log.FromContext(ctx).Error(err, "Reading a claim", "claim", key.Name)
			continue
		}
		member.Unused = !found || r.holdsNothing(&claim)
	}
}

// holdsNothing reports whether a claim of a cluster that has never had a master is known to be empty.
// One that was kept from an earlier resource, or bound to a volume that existed, is not.
func (r *run) holdsNothing(claim *corev1.PersistentVolumeClaim) bool {
	if workload.StartsWithData(claim.Spec) {
		return false
	}
	madeForThis := !claim.CreationTimestamp.Before(&r.cluster.CreationTimestamp)
	return workload.NeverBound(claim) || madeForThis && claim.Annotations[provisionerAnnotation] != ""
}
