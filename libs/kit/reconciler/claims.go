package reconciler

import (
	"context"
	"fmt"
	"time"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

// expansionRetry is how long a refused expansion is remembered.
const expansionRetry = time.Minute

// refusedExpansion records that the API server would not let a claim grow.
type refusedExpansion struct {
	generation int64
	at         time.Time
	err        error
}

// ExpandClaim patches claim into expanded. A refusal by the API server is returned separately from
// other errors. It is unlikely to change, so the patch is not sent again for a minute, or until
// the spec changes.
func (p *Pass) ExpandClaim(ctx context.Context, claim, expanded *corev1.PersistentVolumeClaim) (refused, err error) {
	generation := p.resource.GetGeneration()
	last := p.state.refusedExpansions[claim.Name]
	if last.generation == generation && time.Since(last.at) < expansionRetry {
		return last.err, nil
	}

	err = p.client.Patch(ctx, expanded, client.MergeFrom(claim))
	if apierrors.IsForbidden(err) || apierrors.IsInvalid(err) {
		if p.state.refusedExpansions == nil {
			p.state.refusedExpansions = map[string]refusedExpansion{}
		}
		refusal := refusedExpansion{generation: generation, at: time.Now(), err: err}
		p.state.refusedExpansions[claim.Name] = refusal
		return refusal.err, nil
	}
	if err != nil {
		return nil, fmt.Errorf("growing claim %s: %w", claim.Name, err)
	}
	return nil, nil
}
