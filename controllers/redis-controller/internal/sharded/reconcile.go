package sharded

import (
	"context"
	"errors"
	"time"

	"k8s.io/apimachinery/pkg/types"

	"github.com/flotilla/flotilla/controllers/redis-controller/internal/agents"
	"github.com/flotilla/flotilla/controllers/redis-controller/internal/children"
	"github.com/flotilla/flotilla/controllers/redis-controller/internal/protocol"
	"github.com/flotilla/flotilla/controllers/redis-controller/internal/sharded/build"
	"github.com/flotilla/flotilla/controllers/redis-controller/internal/sharded/topology"
	"github.com/flotilla/flotilla/controllers/redis-controller/internal/statefulsets"
	"github.com/flotilla/flotilla/libs/apis/common"
	"github.com/flotilla/flotilla/libs/apis/redis/v1alpha1"
	"github.com/flotilla/flotilla/libs/kit/labels"
	"github.com/flotilla/flotilla/libs/kit/reconciler"
)

// clusterPass is one reconciliation of one cluster.
type clusterPass struct {
	*reconciler.Pass
	cluster build.Cluster
	state   *clusterState

	// load sets shards.
	shards []shard
	// chooseSettings sets settings and keeper. adjustSettings changes the settings once the agents have reported.
	settings protocol.Settings
	keeper   *agents.Keeper
	// defaultClaimRefusal is set by apply if a claim that the controller chose cannot grow with the memory limit.
	defaultClaimRefusal error
}

// clusterState is what the controller keeps between the passes over one cluster. Losing it only makes the controller
// wait longer.
type clusterState struct {
	// settings are the last that were chosen, in case their Secret is deleted.
	settings protocol.Settings
	agents   agents.Memory
	zones    statefulsets.Zones
	// silentSince says since when each pod has not answered.
	silentSince map[types.UID]time.Time
	// failures holds the steps that failed when they were last tried, by their description.
	failures map[string]stepFailure

	// waitingFor is why the cluster has not been Ready since waitingSince.
	waitingFor   topology.NotReady
	waitingSince time.Time
}

func (p *clusterPass) reconcile(ctx context.Context, defaultImages children.Images) error {
	lastShard := p.cluster.ShardName(int(p.cluster.Spec.MasterSize) - 1)
	if err := labels.CheckName(lastShard, labels.MaxStatefulSetName); err != nil {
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
	backingUp, err := p.isBackingUp(ctx)
	if err != nil {
		return err
	}

	// From here on, a step that fails does not stop the others. The servers are repaired before the children are
	// applied, so that a child that cannot be applied does not hold up the repair.
	zonesErr := p.tender().LoadZones(ctx, &p.state.zones, p.allPods(), p.cluster.MembersServiceName())
	observed := p.observe(ctx)
	// A restore holds no move, since more shards may be what it needs. It starts again once they have their slots.
	observed.HoldMoves = backingUp
	plan := topology.Decide(observed.View)
	actErr := p.act(ctx, plan)

	p.keeper.UpgradeAgents(observed.agents, defaultImages.Agent)
	images := p.images(defaultImages)
	// A restore gives its reason first, since it is why the pods are not ready.
	restoreErr := p.reconcileRestore(ctx, images, observed, plan)
	p.reportStatus(observed, plan)
	p.adjustSettings(observed)

	ownersErr := p.setPodOwners(ctx)
	applyErr := p.apply(ctx, images, observed, plan.PodCounts)
	settingsErr := p.keeper.AwaitSettings(ctx, observed.agents)
	p.keeper.AwaitTLS()
	backupsErr := p.reconcileBackups(ctx, images, isServing(plan))

	// The reason TakingOver of the Protected condition is the only record that finishTakeover has work to do, so the
	// condition is left as it is if that fails.
	takeoverErr := p.finishTakeover(ctx)
	if takeoverErr == nil {
		p.reportProtection(observed.View)
	}
	return errors.Join(applyErr, actErr, restoreErr, ownersErr, settingsErr, backupsErr, takeoverErr, zonesErr)
}

func (p *clusterPass) tender() statefulsets.Tender {
	return statefulsets.Tender{
		Pass:     p.Pass,
		Resource: p.cluster.DistributedRedisCluster,
		Kind:     v1alpha1.GroupVersion.WithKind("DistributedRedisCluster"),
	}
}
