package backups

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/metrics"

	"github.com/flotilla/flotilla/controllers/redis-controller/internal/sentinel/build"
	"github.com/flotilla/flotilla/libs/apis/common"
	"github.com/flotilla/flotilla/libs/apis/redis/v1alpha1"
	"github.com/flotilla/flotilla/libs/apis/redis/v1beta1"
	"github.com/flotilla/flotilla/libs/kit/backup"
	"github.com/flotilla/flotilla/libs/kit/owner"
	"github.com/flotilla/flotilla/libs/kit/reconciler"
)

var lastSuccessMetric = prometheus.NewGaugeVec(prometheus.GaugeOpts{
	Name: "flotilla_redis_last_backup_timestamp_seconds",
	Help: "The time of the data in the cluster's last backup that succeeded.",
}, []string{"namespace", "name", "kind"})

func init() {
	metrics.Registry.MustRegister(lastSuccessMetric)
}

// ForgetMetric removes the metric of a cluster of some kind.
func ForgetMetric(kind string, cluster client.ObjectKey) {
	lastSuccessMetric.DeleteLabelValues(cluster.Namespace, cluster.Name, kind)
}

// Scheduler follows spec.backup during one pass over a cluster of either kind.
type Scheduler struct {
	*reconciler.Pass
	Kind schema.GroupVersionKind
	// Cluster is only read. Status and Conditions are those of the resource itself, and are changed in place.
	Cluster    build.Cluster
	Status     *v1beta1.BackupStatus
	Conditions *[]metav1.Condition
}

// History returns the backups that name the cluster, except the ones of another cluster of its name.
func (s Scheduler) History(ctx context.Context) (History, error) {
	var list v1alpha1.RedisClusterBackupList
	ofCluster := client.MatchingFields{ClusterIndex: s.Cluster.Name}
	if err := s.Client().List(ctx, &list, client.InNamespace(s.Cluster.Namespace), ofCluster); err != nil {
		return nil, fmt.Errorf("listing backups: %w", err)
	}
	return NewHistory(s.Cluster.RedisCluster, list.Items), nil
}

// Review records the last success, and keeps the resources that spec.backup asks for from being pruned.
func (s Scheduler) Review(ctx context.Context) (History, error) {
	history, err := s.History(ctx)
	if err != nil {
		return nil, err
	}
	s.recordLastSuccess(history)

	given := s.Cluster.Spec.Backup
	if given == nil {
		s.Status.LastStart = nil
		meta.RemoveStatusCondition(s.Conditions, v1beta1.BackedUp)
		return history, nil
	}

	kept := history.Kept(int(given.Keep))
	s.SkipPruning(func(child client.Object) bool { return slices.Contains(kept, child.GetUID()) })
	return history, nil
}

func (s Scheduler) recordLastSuccess(history History) {
	status := s.Status
	for _, each := range history {
		taken := each.Status.SnapshotTime
		if taken != nil && (status.LastSuccessTime == nil || status.LastSuccessTime.Before(taken)) {
			status.LastSuccessTime = taken
		}
	}

	if status.LastSuccessTime != nil {
		status.Series = s.Cluster.Series()
		gauge := lastSuccessMetric.WithLabelValues(s.Cluster.Namespace, s.Cluster.Name, s.Kind.Kind)
		gauge.Set(float64(status.LastSuccessTime.Unix()))
	}
}

// Assess checks spec.backup, which must be set. It returns the situation without an archiver, and the store.
func (s Scheduler) Assess(history History) (Situation, build.Store, error) {
	given := s.Cluster.Spec.Backup
	s.Status.Series = s.Cluster.Series()

	schedule, err := backup.ParseSchedule(given.Schedule)
	if err != nil {
		return Situation{}, build.Store{}, s.refuse("spec.backup.schedule " + err.Error())
	}
	store, err := build.ParseStore(v1alpha1.Store{URL: given.URL, StoreAccess: given.StoreAccess})
	if err != nil {
		return Situation{}, build.Store{}, s.refuse("spec.backup.url " + err.Error())
	}

	// That of a sharded cluster is a copy.
	s.Cluster.Status.Backup = *s.Status
	return Situation{Cluster: s.Cluster.RedisCluster, Schedule: schedule, History: history, Now: time.Now()}, store, nil
}

func (s Scheduler) refuse(message string) error {
	s.SetCondition(v1beta1.BackedUp, false, common.ReasonInvalidSpec, message)
	return reconciler.Stall(common.ReasonInvalidSpec, message)
}

// Report sets the condition BackedUp.
func (s Scheduler) Report(situation Situation) {
	condition := situation.Condition()
	if condition.Status == metav1.ConditionUnknown {
		s.SetUnknown(v1beta1.BackedUp, condition.Reason, condition.Message)
		return
	}
	s.SetCondition(v1beta1.BackedUp, condition.Status == metav1.ConditionTrue, condition.Reason, condition.Message)
}

// StartDue creates the backup that is due, if one is. It records the start first. After a crash between the two
// steps, the backup counts as failed, and is tried again.
func (s Scheduler) StartDue(ctx context.Context, situation Situation) error {
	trigger := situation.Due()
	if trigger == "" {
		return nil
	}

	before := s.Status.LastStart
	s.Status.LastStart = &v1beta1.BackupStart{
		Time:    metav1.NewTime(situation.Now).Rfc3339Copy(),
		URL:     s.Cluster.Spec.Backup.URL,
		Archive: situation.Archiver.Archive,
	}
	if err := s.SaveStatus(ctx); err != nil {
		s.Status.LastStart = before
		return fmt.Errorf("recording the start of a backup: %w", err)
	}

	resource := New(s.Cluster, trigger, situation.Now)
	owner.Set(s.Cluster, s.Kind, resource)
	if err := s.Client().Create(ctx, resource); err != nil {
		return fmt.Errorf("creating RedisClusterBackup %s: %w", resource.Name, err)
	}
	s.SkipPruning(func(child client.Object) bool { return child.GetUID() == resource.UID })
	return nil
}

// IsRunning reports whether a backup's Job may be taking snapshots. One that is stuck as Running, as a suspended one
// is, no longer counts once its Job must have ended.
func (h History) IsRunning(now time.Time) bool {
	return slices.ContainsFunc(h, func(attempt Attempt) bool {
		started := attempt.Status.StartTime
		return attempt.Status.Phase == v1alpha1.PhaseRunning && started != nil && now.Sub(started.Time) < backup.MaxDuration
	})
}
