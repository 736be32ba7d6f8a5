package sharded

import (
	"context"
	"time"

	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/flotilla/flotilla/controllers/redis-controller/internal/children"
	"github.com/flotilla/flotilla/controllers/redis-controller/internal/sentinel/backups"
	transfers "github.com/flotilla/flotilla/controllers/redis-controller/internal/sentinel/build"
	"github.com/flotilla/flotilla/libs/apis/redis/v1alpha1"
)

// isBackingUp reports whether a backup is running, which a move of slots would spoil.
func (p *clusterPass) isBackingUp(ctx context.Context) (bool, error) {
	history, err := p.scheduler().History(ctx)
	return history.IsRunning(time.Now()), err
}

// reconcileBackups follows spec.backup. A mistake in that leaves the backups as they are.
func (p *clusterPass) reconcileBackups(ctx context.Context, _ children.Images, serving bool) error {
	scheduler := p.scheduler()
	history, err := scheduler.Review(ctx)
	if err != nil || p.cluster.Spec.Backup == nil || p.isRestoring() || !p.cluster.Status.Formed {
		return err
	}

	situation, _, err := scheduler.Assess(history)
	if err != nil {
		return p.keeper.KeepGoing(err, false)
	}
	scheduler.Report(situation)
	if !serving {
		return nil
	}
	return scheduler.StartDue(ctx, situation)
}

func (p *clusterPass) scheduler() backups.Scheduler {
	return backups.Scheduler{
		Pass:       p.Pass,
		Kind:       v1alpha1.GroupVersion.WithKind(v1alpha1.KindSharded),
		Cluster:    p.transferBuilder(),
		Status:     &p.cluster.Status.Backup,
		Conditions: &p.cluster.Status.Conditions,
	}
}

// transferBuilder returns the builder of the pods that back up and restore, which both kinds of cluster share.
func (p *clusterPass) transferBuilder() transfers.Cluster {
	builder := transfers.ForShards(p.cluster.DistributedRedisCluster)
	builder.NamespaceRequests = p.cluster.NamespaceRequests
	return builder
}

func forgetBackupMetric(cluster client.ObjectKey) {
	backups.ForgetMetric(v1alpha1.KindSharded, cluster)
}
