package sentinel

import (
	"context"
	"errors"
	"time"

	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/flotilla/flotilla/controllers/redis-controller/internal/protocol"
	"github.com/flotilla/flotilla/controllers/redis-controller/internal/sentinel/build"
	"github.com/flotilla/flotilla/controllers/redis-controller/internal/sentinel/topology"
	"github.com/flotilla/flotilla/libs/apis/common"
	"github.com/flotilla/flotilla/libs/kit/labels"
	"github.com/flotilla/flotilla/libs/kit/reconciler"
)

// How soon the servers are asked again.
const (
	recheckSettled   = 5 * time.Second
	recheckUnsettled = 500 * time.Millisecond
	recheckUrgent    = 150 * time.Millisecond
)

// clusterPass is one reconciliation of one cluster.
type clusterPass struct {
	*reconciler.Pass
	cluster build.Cluster
	state   *clusterState

	// load sets members and sentinels.
	members   podSet
	sentinels podSet
	// chooseSettings sets settings, and adjustSettings changes them once the agents have reported.
	settings protocol.Settings
	// defaultClaimRefusal is set by apply if a default claim cannot grow with the memory limit.
	defaultClaimRefusal error
}

func (p *clusterPass) reconcile(ctx context.Context, defaultImages build.Images) error {
	if err := labels.CheckName(p.cluster.SentinelName(), labels.MaxStatefulSetName); err != nil {
		return reconciler.Stall(common.ReasonInvalidSpec, err.Error())
	}
	if err := p.load(ctx); err != nil {
		return err
	}
	if err := p.chooseStorage(ctx); err != nil {
		return err
	}
	if err := p.chooseSettings(ctx); err != nil {
		return err
	}

	// Replication is repaired first, whatever is wrong with the spec or the children.
	// From here on, a step that fails does not stop the others.
	observed, plan, healErr := p.heal(ctx)
	p.adjustSettings(observed)
	p.upgradeAgents(observed, defaultImages.Agent)
	p.reportStatus(observed, plan)

	ownersErr := p.setPodOwners(ctx)
	applyErr := p.apply(ctx, p.images(defaultImages), p.memberCount(observed, plan))
	settingsErr := p.awaitSettings(ctx, observed)
	p.reportFullMaster(observed)

	// Until the clean-up has worked, the Protected condition must keep its reason. See finishTakeover.
	takeoverErr := p.finishTakeover(ctx)
	if takeoverErr == nil {
		p.reportProtection(observed.View)
	}
	return errors.Join(applyErr, healErr, ownersErr, settingsErr, takeoverErr)
}

// memberCount returns spec.size, or more while the plan still needs the surplus members.
func (p *clusterPass) memberCount(observed observation, plan topology.Plan) int32 {
	if plan.MayShrink {
		return p.cluster.Spec.Size
	}
	return max(p.cluster.Spec.Size, int32(len(observed.Members)))
}

// key returns the key of an object in the cluster's namespace.
func (p *clusterPass) key(name string) client.ObjectKey {
	return client.ObjectKey{Namespace: p.cluster.Namespace, Name: name}
}
