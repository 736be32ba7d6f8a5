// Package backups reconciles RedisClusterBackup resources, each of which runs one Job (controller.go and start.go).
// It also has what the passes over both kinds of cluster share: when the next backup is due (schedule.go), starting
// that (scheduler.go), and what a restore reads (source.go).
package backups

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/handler"
	"sigs.k8s.io/controller-runtime/pkg/manager"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"
	"sigs.k8s.io/controller-runtime/pkg/source"

	"github.com/flotilla/flotilla/controllers/redis-controller/internal/protocol"
	"github.com/flotilla/flotilla/controllers/redis-controller/internal/sentinel/build"
	"github.com/flotilla/flotilla/libs/apis/redis/v1alpha1"
	"github.com/flotilla/flotilla/libs/apis/redis/v1beta1"
	"github.com/flotilla/flotilla/libs/kit/reconciler"
)

// +kubebuilder:rbac:groups=redis.kun,resources=redisclusterbackups,verbs=get;list;watch
// +kubebuilder:rbac:groups=redis.kun,resources=redisclusterbackups/status,verbs=update
// +kubebuilder:rbac:groups=batch,resources=jobs,verbs=get;list;watch;create;update;patch;delete

// ClusterIndex finds cached backups by the name of their cluster.
const ClusterIndex = "spec.redisClusterName"

// maxReason keeps the reason of a failure within the length of a condition that quotes it.
const maxReason = 900

// Register adds the controller to mgr.
func Register(ctx context.Context, mgr manager.Manager, defaultImages build.Images) error {
	clusterOf := func(object client.Object) []string {
		resource, _ := object.(*v1alpha1.RedisClusterBackup)
		return []string{string(resource.Spec.RedisClusterName)}
	}
	if err := mgr.GetCache().IndexField(ctx, &v1alpha1.RedisClusterBackup{}, ClusterIndex, clusterOf); err != nil {
		return fmt.Errorf("indexing backups: %w", err)
	}

	return reconciler.Controller[*v1alpha1.RedisClusterBackup]{
		Name:     build.Redis,
		Children: []client.Object{&batchv1.Job{}},
		Sources:  []source.Source{clusterChanges(mgr)},
		Workers:  4,
		Reconcile: func(ctx context.Context, pass *reconciler.Pass, resource *v1alpha1.RedisClusterBackup) error {
			p := &backupPass{Pass: pass, resource: resource, defaultImages: defaultImages}
			return p.reconcile(ctx)
		},
	}.Register(ctx, mgr)
}

// clusterChanges triggers a pass over a cluster's unfinished backups whenever the cluster changes.
func clusterChanges(mgr manager.Manager) source.Source {
	unfinished := func(ctx context.Context, cluster *v1beta1.RedisCluster) []reconcile.Request {
		var list v1alpha1.RedisClusterBackupList
		// After an error, the backups' own rechecks remain.
		_ = mgr.GetClient().List(ctx, &list,
			client.InNamespace(cluster.Namespace), client.MatchingFields{ClusterIndex: cluster.Name})

		var requests []reconcile.Request
		for _, resource := range list.Items {
			if !resource.IsFinished() {
				requests = append(requests, reconcile.Request{NamespacedName: client.ObjectKeyFromObject(&resource)})
			}
		}
		return requests
	}
	return source.Kind(mgr.GetCache(), &v1beta1.RedisCluster{}, handler.TypedEnqueueRequestsFromMapFunc(unfinished))
}

// backupPass is one reconciliation of one backup.
type backupPass struct {
	*reconciler.Pass
	resource      *v1alpha1.RedisClusterBackup
	defaultImages build.Images
}

func (p *backupPass) reconcile(ctx context.Context) error {
	if !p.resource.IsFinished() {
		if err := p.run(ctx); err != nil {
			return err
		}
	}

	status := &p.resource.Status
	if status.Phase != v1alpha1.PhaseSucceeded {
		// This keeps the Job, and so its logs.
		return reconciler.Stall(v1beta1.ReasonBackupFailed, cmp.Or(status.Reason, "its phase is "+status.Phase))
	}
	p.SetReadyMessage("a server has loaded the backup from the store, with the keys that were recorded")
	return nil
}

// run returns nil once the backup has finished, and that is on record.
func (p *backupPass) run(ctx context.Context) error {
	var job batchv1.Job
	identity := build.TransferIdentity(p.resource, protocol.CommandSave)
	if err := p.Find(ctx, identity, build.BackupJobName(p.resource), &job); err != nil {
		return err
	}
	if job.Name == "" {
		return p.start(ctx)
	}

	// The cache could show that the Job has ended before it shows how its pod did.
	pods, err := podsOf(ctx, p.Reader(), &job)
	if err != nil {
		return err
	}

	if saved, found := findSaved(pods); found {
		return p.succeed(ctx, saved)
	}
	if condition, ended := endOf(&job); ended {
		return p.finish(ctx, v1alpha1.PhaseFailed, explainFailure(condition, pods))
	}
	return p.checkSeries(ctx, &job)
}

// checkSeries stops a backup whose cluster has been replaced, or has lost its data. It could otherwise store the empty
// cluster among the earlier backups, and prune those.
func (p *backupPass) checkSeries(ctx context.Context, job *batchv1.Job) error {
	if p.resource.ClusterKind() == v1alpha1.KindSharded {
		// That kind may not be installed, so it is not watched.
		p.RequeueAfter(recheckInterval)
	}
	found, err := p.findClusters(ctx)
	if err != nil {
		return err
	}
	// Without a cluster, a backup that already has its snapshot is worth finishing.
	if len(found) == 0 || found[0].Series() == p.resource.Status.Series {
		return running()
	}

	if err := p.Client().Delete(ctx, job, client.PropagationPolicy(metav1.DeletePropagationBackground)); err != nil {
		return fmt.Errorf("deleting Job %s: %w", job.Name, err)
	}
	return p.finish(ctx, v1alpha1.PhaseFailed, "the cluster lost its data, or was replaced, during the backup")
}

func running() error {
	return reconciler.Wait(v1beta1.ReasonBackupRunning, "the backup is being taken, or loaded into a server to check it")
}

// exits returns how redis-backup has ended in each pod, the latest first.
func exits(pods []corev1.Pod) []corev1.ContainerStateTerminated {
	var all []corev1.ContainerStateTerminated
	for _, pod := range pods {
		for _, status := range pod.Status.ContainerStatuses {
			if status.Name == build.Backup && status.State.Terminated != nil {
				all = append(all, *status.State.Terminated)
			}
		}
	}

	slices.SortFunc(all, func(a, b corev1.ContainerStateTerminated) int { return b.FinishedAt.Compare(a.FinishedAt.Time) })
	return all
}

func findSaved(pods []corev1.Pod) (saved protocol.Saved, found bool) {
	for _, exit := range exits(pods) {
		if exit.ExitCode == 0 && json.Unmarshal([]byte(exit.Message), &saved) == nil && saved.Name != "" {
			return saved, true
		}
	}
	return protocol.Saved{}, false
}

func explainFailure(condition batchv1.JobCondition, pods []corev1.Pod) string {
	all := exits(pods)
	switch {
	case condition.Reason == batchv1.JobReasonDeadlineExceeded:
		return "it did not finish within activeDeadlineSeconds"
	case len(all) == 0:
		return "its pod was removed before it had reported"
	case all[0].Message == "":
		return fmt.Sprintf("its pod ended with exit code %d (%s)", all[0].ExitCode, all[0].Reason)
	default:
		return strings.ToValidUTF8(all[0].Message[:min(len(all[0].Message), maxReason)], "")
	}
}

func (p *backupPass) succeed(ctx context.Context, saved protocol.Saved) error {
	status := &p.resource.Status
	status.StoredName = saved.Name
	status.SnapshotTime = new(metav1.NewTime(saved.Time).Rfc3339Copy())
	status.Keys = &saved.Keys
	status.NotPruned = saved.NotPruned
	return p.finish(ctx, v1alpha1.PhaseSucceeded, "")
}

// finish saves the status at once, because the Job is pruned next, and the result with it.
func (p *backupPass) finish(ctx context.Context, phase, reason string) error {
	status := &p.resource.Status
	status.Phase = phase
	status.Reason = reason
	status.CompletionTime = new(metav1.Now().Rfc3339Copy())
	return p.SaveStatus(ctx)
}
