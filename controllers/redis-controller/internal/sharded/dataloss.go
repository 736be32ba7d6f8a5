package sharded

import (
	"context"
	"fmt"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/flotilla/flotilla/controllers/redis-controller/internal/conditions"
	"github.com/flotilla/flotilla/controllers/redis-controller/internal/sharded/topology"
	"github.com/flotilla/flotilla/libs/apis/redis/v1alpha1"
	"github.com/flotilla/flotilla/libs/apis/redis/v1beta1"
)

// sameLoss is how long the steps that follow from one loss can take.
const sameLoss = time.Minute

// recordDataLoss runs before slots start empty. Clients may fill them at once, and nothing would then show that the
// earlier keys are gone.
func (p *clusterPass) recordDataLoss(ctx context.Context) error {
	status := &p.cluster.Status
	previous := status.DataLostAt
	if !status.HadKeys || (previous != nil && time.Since(previous.Time) < sameLoss) {
		return nil
	}

	status.DataLostAt = new(metav1.Now().Rfc3339Copy())
	if err := p.SaveStatus(ctx); err != nil {
		status.DataLostAt = previous
		return fmt.Errorf("recording the loss of a shard's data: %w", err)
	}
	p.Event(corev1.EventTypeWarning, v1beta1.ReasonDataLost, p.dataLossMessage())
	return nil
}

// reportDataLoss notes that there are keys to lose, and says whether keys were lost recently.
func (p *clusterPass) reportDataLoss(view topology.View) {
	status := &p.cluster.Status
	if slices.ContainsFunc(view.Members, hasKeys) && !p.isLoading() {
		status.HadKeys = true
	}

	conditions.SetDataLost(p.Pass, status.DataLostAt, p.dataLossMessage)
}

func (p *clusterPass) dataLossMessage() string {
	at := p.cluster.Status.DataLostAt.UTC().Format(time.RFC3339)
	return "at " + at + " some slots went on without their newest data, since no member had kept that"
}

// requestedPromotion returns the member that the user asks to make master, or "".
func (p *clusterPass) requestedPromotion() string {
	status := &p.cluster.Status
	named := p.cluster.Annotations[v1beta1.PromoteAnnotation]

	// If the resource was created with the annotation, that came with a manifest from a backup, and obeying it could
	// discard data.
	if meta.FindStatusCondition(status.Conditions, v1alpha1.SlotsServed) == nil {
		status.Promote = named
	}
	if named == status.Promote {
		return ""
	}
	return named
}

// reportPromotion records a request that is done, so that it cannot act on a later failure.
func (p *clusterPass) reportPromotion(view topology.View, plan topology.Plan) {
	named := p.cluster.Annotations[v1beta1.PromoteAnnotation]
	hasSlots := slices.ContainsFunc(view.Members, func(member topology.Member) bool {
		return member.Name == named && !member.Nodes.Myself().Slots.IsEmpty()
	})

	if named == "" || isServing(plan) || (hasSlots && !plan.LosesData) {
		p.cluster.Status.Promote = named
	}
}
