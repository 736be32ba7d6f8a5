package sentinel

import (
	"context"
	"errors"

	"github.com/flotilla/flotilla/controllers/redis-controller/internal/protocol"
	"github.com/flotilla/flotilla/controllers/redis-controller/internal/sentinel/backups"
	"github.com/flotilla/flotilla/controllers/redis-controller/internal/sentinel/build"
	"github.com/flotilla/flotilla/libs/apis/redis/v1alpha1"
	"github.com/flotilla/flotilla/libs/apis/redis/v1beta1"
)

// reconcileBackups follows spec.backup. A mistake in that leaves the archiver and the backups as they are.
func (p *clusterPass) reconcileBackups(ctx context.Context, images build.Images, serving bool) error {
	history, err := p.scheduler().Review(ctx)
	if err != nil {
		return err
	}

	given := p.cluster.Spec.Backup
	if given.IsContinuous() {
		p.keepTransfer(protocol.CommandArchive)
	} else {
		p.forgetArchive()
	}
	if given == nil || p.cluster.IsBootstrapping() || p.cluster.Status.Master == "" {
		return nil
	}
	return p.keeper.KeepGoing(p.backUp(ctx, images, history, serving), false)
}

func (p *clusterPass) scheduler() backups.Scheduler {
	return backups.Scheduler{
		Pass:       p.Pass,
		Kind:       v1beta1.GroupVersion.WithKind(v1alpha1.KindUnsharded),
		Cluster:    p.cluster,
		Status:     &p.cluster.Status.Backup,
		Conditions: &p.cluster.Status.Conditions,
	}
}

func (p *clusterPass) backUp(ctx context.Context, images build.Images, history backups.History, serving bool) error {
	scheduler := p.scheduler()
	situation, store, err := scheduler.Assess(history)
	if err != nil {
		return err
	}

	// During a failover, a pass must not wait for an archiver that may be on the same lost node.
	if !serving && p.state.isFailingOver() {
		scheduler.Report(situation)
		return nil
	}

	var archiveErr error
	if p.cluster.Spec.Backup.IsContinuous() {
		situation.Archiver, archiveErr = p.runArchiver(ctx, store, images.Backup)
	}
	scheduler.Report(situation)
	if !serving {
		return archiveErr
	}
	return errors.Join(archiveErr, scheduler.StartDue(ctx, situation))
}
