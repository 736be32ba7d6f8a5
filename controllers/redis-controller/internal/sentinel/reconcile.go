package sentinel

import (
	"context"
	"errors"
	"time"

	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/flotilla/flotilla/controllers/redis-controller/internal/agents"
	"github.com/flotilla/flotilla/controllers/redis-controller/internal/protocol"
	"github.com/flotilla/flotilla/controllers/redis-controller/internal/sentinel/build"
	"github.com/flotilla/flotilla/controllers/redis-controller/internal/statefulsets"
	"github.com/flotilla/flotilla/libs/apis/common"
	"github.com/flotilla/flotilla/libs/apis/redis/v1beta1"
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
	// chooseSettings sets settings and keeper. adjustSettings changes the settings once the agents have reported.
	settings protocol.Settings
	keeper   *agents.Keeper
	// defaultClaimRefusal is set by apply if a default claim cannot grow with the memory limit. A default claim is
	// the PersistentVolumeClaim that a member gets when spec.storage names no volume.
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

	// The steps above only gather what the rest needs. A mistake in the spec's settings marks the resource as stalled
	// there, but does not end the pass.
	//
	// From here on, a step that fails does not stop the others. Replication is repaired before the children are
	// applied, so that a child that cannot be applied does not hold up the repair.
	observed, plan, healErr := p.bootstrapOrHeal(ctx, defaultImages)
	aliasesErr := p.applyAliases(ctx)
	retireErr := p.retireImporter(ctx, plan.Leader != "" && plan.Leader == p.cluster.Status.Master && aliasesErr == nil)
	p.adjustSettings(observed)
	counts := p.chooseCounts(observed, plan)
	p.state.settings = p.settings
	p.keeper.UpgradeAgents(observed.agents, defaultImages.Agent)
	p.reportStatus(observed, plan)

	// With the RedisCluster as their second owner, the pods and their data survive the deletion of a StatefulSet.
	ownersErr := p.setPodOwners(ctx)
	applyErr := p.apply(ctx, p.images(defaultImages), counts)
	settingsErr := p.keeper.AwaitSettings(ctx, observed.agents)
	p.keeper.AwaitTLS()
	backupsErr := p.reconcileBackups(ctx, defaultImages, plan.IsServing())

	// A master that has reached maxmemory and refuses writes stalls the resource.
	p.reportFullMaster(observed)

	// The Protected condition says whether all safeguards against losing data are in force. Its reason TakingOver is
	// also the only record that finishTakeover still has to delete the predecessor operator's ConfigMaps, so the
	// condition is left as it is if that fails.
	takeoverErr := p.finishTakeover(ctx)
	zonesErr := p.loadZones(ctx)
	if takeoverErr == nil {
		p.reportProtection(observed.View)
	}
	return errors.Join(
		applyErr, healErr, aliasesErr, retireErr, ownersErr, settingsErr, backupsErr, takeoverErr, zonesErr)
}

// key returns the key of an object in the cluster's namespace.
func (p *clusterPass) key(name string) client.ObjectKey {
	return client.ObjectKey{Namespace: p.cluster.Namespace, Name: name}
}

func (p *clusterPass) tender() statefulsets.Tender {
	return statefulsets.Tender{
		Pass:     p.Pass,
		Resource: p.cluster.RedisCluster,
		Kind:     v1beta1.GroupVersion.WithKind("RedisCluster"),
	}
}
