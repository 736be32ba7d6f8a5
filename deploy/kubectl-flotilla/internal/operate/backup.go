package operate

import (
	"cmp"
	"context"
	"fmt"
	"strings"

	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/flotilla/flotilla/deploy/kubectl-flotilla/internal/resources"
	"github.com/flotilla/flotilla/libs/apis/common"
	infrastructurev1 "github.com/flotilla/flotilla/libs/apis/infrastructure/v1alpha1"
	redisv1alpha1 "github.com/flotilla/flotilla/libs/apis/redis/v1alpha1"
	redisv1beta1 "github.com/flotilla/flotilla/libs/apis/redis/v1beta1"
)

// BackUp takes a backup to the place that the resource's spec names.
func (o Operator) BackUp(ctx context.Context, resource common.Resource) error {
	switch typed := resource.(type) {
	case *redisv1beta1.RedisCluster:
		return o.backUpRedis(ctx, typed, typed.Spec.Backup)
	case *redisv1alpha1.DistributedRedisCluster:
		return o.backUpRedis(ctx, typed, typed.Spec.Backup)
	case *infrastructurev1.OpenStack:
		return o.backUpCloud(ctx, typed)
	default:
		return wrongKind(resource, "a RedisCluster, a DistributedRedisCluster or an OpenStack")
	}
}

func (o Operator) backUpRedis(ctx context.Context, cluster common.Resource, place *redisv1beta1.Backup) error {
	if place == nil {
		return fmt.Errorf("%s has no spec.backup to say where backups go", resources.Title(cluster))
	}

	backup := &redisv1alpha1.RedisClusterBackup{
		ObjectMeta: metav1.ObjectMeta{Namespace: o.Name, GenerateName: cluster.GetName() + "-manual-"},
		Spec: redisv1alpha1.RedisClusterBackupSpec{
			RedisClusterName: redisv1beta1.ObjectName(cluster.GetName()),
			RedisClusterKind: resources.KindOf(cluster).Kind,
		},
	}
	if err := o.Create(ctx, backup); err != nil {
		return fmt.Errorf("creating the RedisClusterBackup: %w", err)
	}
	o.say("Created %s.", resources.Title(backup))

	if err := o.awaitReady(ctx, backup); err != nil {
		return err
	}
	o.say("%s has been stored in %s, and read back.", resources.Title(backup), place.URL)
	return nil
}

// backUpCloud starts all Jobs before it waits for any, so that the dumps are from about the same time.
func (o Operator) backUpCloud(ctx context.Context, cloud *infrastructurev1.OpenStack) error {
	var all batchv1.CronJobList
	if err := o.ListLabelled(ctx, cloud, &all); err != nil {
		return err
	}

	var jobs []*batchv1.Job
	for _, cronJob := range all.Items {
		if !strings.HasSuffix(cronJob.Name, "-backup") {
			continue
		}
		if cronJob.Spec.Suspend != nil && *cronJob.Spec.Suspend {
			return fmt.Errorf("the controller has paused %s, as it does while a database is migrated or missing", cronJob.Name)
		}
		jobs = append(jobs, manualJob(&cronJob))
	}
	if len(jobs) == 0 {
		return cmp.Or(checkAllScheduled(cloud), fmt.Errorf("%s has no spec.backup", resources.Title(cloud)))
	}

	for _, job := range jobs {
		if err := o.Create(ctx, job); err != nil {
			return fmt.Errorf("creating a Job for a backup: %w", err)
		}
	}
	if err := o.awaitJobs(ctx, jobs); err != nil {
		return err
	}
	o.say("%d databases of %s have been backed up.", len(jobs), resources.Title(cloud))
	return checkAllScheduled(cloud)
}

// checkAllScheduled fails if the cloud says that a database may have no CronJob.
func checkAllScheduled(cloud *infrastructurev1.OpenStack) error {
	backups := meta.FindStatusCondition(cloud.Status.Conditions, infrastructurev1.BackupReady)
	if backups == nil || backups.Status != metav1.ConditionFalse {
		return nil
	}

	switch backups.Reason {
	case infrastructurev1.ReasonStale, infrastructurev1.ReasonBackupFailed, infrastructurev1.ReasonNotEncrypted:
		// These are about the backups that a CronJob has made.
		return nil
	default:
		return fmt.Errorf("not everything has been backed up: %s", backups.Message)
	}
}

// manualJob returns what `kubectl create job --from` would create.
func manualJob(cronJob *batchv1.CronJob) *batchv1.Job {
	return &batchv1.Job{
		ObjectMeta: metav1.ObjectMeta{
			Namespace:    cronJob.Namespace,
			GenerateName: cronJob.Name + "-manual-",
			Labels:       cronJob.Spec.JobTemplate.Labels,
			Annotations:  map[string]string{"cronjob.kubernetes.io/instantiate": "manual"},
			OwnerReferences: []metav1.OwnerReference{
				{APIVersion: "batch/v1", Kind: "CronJob", Name: cronJob.Name, UID: cronJob.UID, Controller: new(true)},
			},
		},
		Spec: cronJob.Spec.JobTemplate.Spec,
	}
}

// awaitJobs watches all at once, because a CronJob deletes a finished Job when its next one has finished.
func (o Operator) awaitJobs(ctx context.Context, jobs []*batchv1.Job) error {
	return o.poll(ctx, func() (string, bool, error) {
		var running []string
		for _, job := range jobs {
			if job.Status.CompletionTime != nil {
				continue
			}
			if err := o.reloadJob(ctx, job); err != nil {
				return "", false, err
			}
			if job.Status.CompletionTime == nil {
				running = append(running, job.Name)
			}
		}
		return "waiting for the Jobs " + strings.Join(running, ", "), len(running) == 0, nil
	})
}

// reloadJob fails if the Job has.
func (o Operator) reloadJob(ctx context.Context, job *batchv1.Job) error {
	if err := o.Get(ctx, client.ObjectKeyFromObject(job), job); err != nil {
		return fmt.Errorf("reading the Job %s: %w", job.Name, err)
	}
	for _, condition := range job.Status.Conditions {
		if condition.Type == batchv1.JobFailed && condition.Status == corev1.ConditionTrue {
			return fmt.Errorf("%s; see kubectl logs job/%s", condition.Message, job.Name)
		}
	}
	return nil
}
