package sentinel

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/flotilla/flotilla/controllers/redis-controller/internal/conditions"
	"github.com/flotilla/flotilla/controllers/redis-controller/internal/sentinel/topology"
	"github.com/flotilla/flotilla/libs/apis/redis/v1beta1"
)

// persistsEveryWrite reports whether any keys that the members had must be on their volumes.
func (p *clusterPass) persistsEveryWrite() bool {
	return p.usesAOF() && p.cluster.ClaimTemplate() != nil && len(p.cluster.Spec.Command) == 0
}

func (p *clusterPass) usesAOF() bool {
	return strings.EqualFold(p.settings.Redis["appendonly"], "yes")
}

// recordDataLoss runs before a member is promoted. If that member is empty, clients may fill it at
// once, and nothing would then show that the earlier keys are gone.
func (p *clusterPass) recordDataLoss(ctx context.Context, view topology.View, promoted string) error {
	status := &p.cluster.Status
	if !status.HadKeys || !view.StartsEmpty(promoted) {
		return nil
	}

	previousLoss := status.DataLostAt
	status.HadKeys = false
	status.DataLostAt = new(metav1.Now().Rfc3339Copy())
	if err := p.SaveStatus(ctx); err != nil {
		status.HadKeys = true
		status.DataLostAt = previousLoss
		return fmt.Errorf("recording the loss of the data: %w", err)
	}

	p.Event(corev1.EventTypeWarning, v1beta1.ReasonDataLost, p.dataLossMessage())
	return nil
}

// reportDataLoss notes that there are keys to lose, and says whether keys were lost recently.
func (p *clusterPass) reportDataLoss(view topology.View) {
	status := &p.cluster.Status
	if slices.ContainsFunc(view.Members, func(m topology.Member) bool { return m.Master && m.HasData }) {
		status.HadKeys = true
	}

	conditions.SetDataLost(p.Pass, status.DataLostAt, p.dataLossMessage)
}

func (p *clusterPass) dataLossMessage() string {
	at := p.cluster.Status.DataLostAt.UTC().Format(time.RFC3339)
	return "the cluster had keys, and at " + at + " it came back with none, since no member had kept them"
}
