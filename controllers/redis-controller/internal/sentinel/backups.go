package sentinel

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/flotilla/flotilla/controllers/redis-controller/internal/protocol"
	"github.com/flotilla/flotilla/controllers/redis-controller/internal/sentinel/backups"
	"github.com/flotilla/flotilla/controllers/redis-controller/internal/sentinel/build"
	"github.com/flotilla/flotilla/libs/apis/common"
	"github.com/flotilla/flotilla/libs/apis/redis/v1alpha1"
	"github.com/flotilla/flotilla/libs/apis/redis/v1beta1"
	"github.com/flotilla/flotilla/libs/kit/backup"
	"github.com/flotilla/flotilla/libs/kit/owner"
	"github.com/flotilla/flotilla/libs/kit/reconciler"
)

var lastBackupMetric = prometheus.NewGaugeVec(prometheus.GaugeOpts{
	Name: "flotilla_redis_last_backup_timestamp_seconds",
	Help: "The time of the data in the RedisCluster's last backup that succeeded.",
}, []string{"namespace", "name"})

// reconcileBackups follows spec.backup. A mistake in that leaves the archiver and the backups as they are.
func (p *clusterPass) reconcileBackups(ctx context.Context, images build.Images, serving bool) error {
	history, err := p.listBackups(ctx)
	if err != nil {
		return err
	}
	p.recordLastSuccess(history)

	given := p.cluster.Spec.Backup
	if !given.IsContinuous() {
		p.forgetArchive()
	}
	if given == nil {
		p.cluster.Status.Backup.LastStart = nil
		meta.RemoveStatusCondition(&p.cluster.Status.Conditions, v1beta1.BackedUp)
		return nil
	}

	kept := history.Kept(int(given.Keep))
	p.SkipPruning(func(child client.Object) bool { return slices.Contains(kept, child.GetUID()) })
	if given.IsContinuous() {
		p.keepTransfer(protocol.CommandArchive)
	}
	if p.cluster.IsBootstrapping() || p.cluster.Status.Master == "" {
		return nil
	}
	return p.keeper.KeepGoing(p.backUp(ctx, images, history, serving), false)
}

// listBackups returns those that name the cluster, except the ones of an earlier cluster of its name.
func (p *clusterPass) listBackups(ctx context.Context) (backups.History, error) {
	var list v1alpha1.RedisClusterBackupList
	ofCluster := client.MatchingFields{backups.ClusterIndex: p.cluster.Name}
	if err := p.Client().List(ctx, &list, client.InNamespace(p.cluster.Namespace), ofCluster); err != nil {
		return nil, fmt.Errorf("listing backups: %w", err)
	}
	return backups.NewHistory(p.cluster.RedisCluster, list.Items), nil
}

func (p *clusterPass) recordLastSuccess(history backups.History) {
	status := &p.cluster.Status.Backup
	for _, each := range history {
		taken := each.Status.SnapshotTime
		if taken != nil && (status.LastSuccessTime == nil || status.LastSuccessTime.Before(taken)) {
			status.LastSuccessTime = taken
		}
	}

	if status.LastSuccessTime != nil {
		status.Series = p.cluster.Series()
		lastBackupMetric.WithLabelValues(p.cluster.Namespace, p.cluster.Name).Set(float64(status.LastSuccessTime.Unix()))
	}
}

func (p *clusterPass) backUp(ctx context.Context, images build.Images, history backups.History, serving bool) error {
	given := p.cluster.Spec.Backup
	p.cluster.Status.Backup.Series = p.cluster.Series()

	schedule, err := backup.ParseSchedule(given.Schedule)
	if err != nil {
		return p.refuseBackupSpec("spec.backup.schedule " + err.Error())
	}
	store, err := build.ParseStore(v1alpha1.Store{URL: given.URL, StoreAccess: given.StoreAccess})
	if err != nil {
		return p.refuseBackupSpec("spec.backup.url " + err.Error())
	}

	situation := backups.Situation{Cluster: p.cluster.RedisCluster, Schedule: schedule, History: history, Now: time.Now()}
	// During a failover, a pass must not wait for an archiver that may be on the same lost node.
	if !serving && p.state.isFailingOver() {
		p.reportBackups(situation)
		return nil
	}

	var archiveErr error
	if given.IsContinuous() {
		situation.Archiver, archiveErr = p.runArchiver(ctx, store, images.Backup)
	}
	p.reportBackups(situation)
	if !serving {
		return archiveErr
	}
	return errors.Join(archiveErr, p.startDueBackup(ctx, situation))
}

func (p *clusterPass) refuseBackupSpec(message string) error {
	p.SetCondition(v1beta1.BackedUp, false, common.ReasonInvalidSpec, message)
	return reconciler.Stall(common.ReasonInvalidSpec, message)
}

func (p *clusterPass) reportBackups(situation backups.Situation) {
	condition := situation.Condition()
	if condition.Status == metav1.ConditionUnknown {
		p.SetUnknown(v1beta1.BackedUp, condition.Reason, condition.Message)
		return
	}
	p.SetCondition(v1beta1.BackedUp, condition.Status == metav1.ConditionTrue, condition.Reason, condition.Message)
}

// startDueBackup records the start first. After a crash between the two steps, the backup counts as failed, and is
// tried again.
func (p *clusterPass) startDueBackup(ctx context.Context, situation backups.Situation) error {
	trigger := situation.Due()
	if trigger == "" {
		return nil
	}

	status := &p.cluster.Status.Backup
	before := status.LastStart
	status.LastStart = &v1beta1.BackupStart{
		Time:    metav1.NewTime(situation.Now).Rfc3339Copy(),
		URL:     p.cluster.Spec.Backup.URL,
		Archive: situation.Archiver.Archive,
	}
	if err := p.SaveStatus(ctx); err != nil {
		status.LastStart = before
		return fmt.Errorf("recording the start of a backup: %w", err)
	}

	resource := backups.New(p.cluster, trigger, situation.Now)
	owner.Set(p.cluster, v1beta1.GroupVersion.WithKind("RedisCluster"), resource)
	if err := p.Client().Create(ctx, resource); err != nil {
		return fmt.Errorf("creating RedisClusterBackup %s: %w", resource.Name, err)
	}
	p.SkipPruning(func(child client.Object) bool { return child.GetUID() == resource.UID })
	return nil
}
