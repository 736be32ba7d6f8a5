package controller

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/flotilla/flotilla/controllers/openstack-controller/internal/backup"
	"github.com/flotilla/flotilla/controllers/openstack-controller/internal/build"
	"github.com/flotilla/flotilla/controllers/openstack-controller/internal/service"
	"github.com/flotilla/flotilla/libs/apis/infrastructure/v1alpha1"
	"github.com/flotilla/flotilla/libs/kit/labels"
	"github.com/flotilla/flotilla/libs/kit/reconciler"
)

const backupReady = "BackupReady"

// gap is something that is not backed up as it should be. It leaves the cloud Ready.
type gap struct{ reason, message string }

// backUp schedules the backups, and sets their condition. It reports whether any is wanted.
func (r *run) backUp(ctx context.Context) (wanted bool, err error) {
	var (
		gaps  []gap
		names []string
	)
	for _, m := range r.members {
		for _, d := range m.databases {
			plan, err := m.BackupPlan(&r.cloud.Spec, d.Database)
			if plan == nil && err == nil {
				continue
			}
			names = append(names, d.Name)
			found, err := r.backUpOne(ctx, m, d, plan, err)
			if apierrors.IsConflict(err) {
				return true, err
			} else if err != nil {
				r.sentry.Capture(ctx, err)
				reason, message := r.Contain(err)
				found = append([]gap{{reason, message}}, found...)
			}
			gaps = append(gaps, found...)
		}
	}
	switch {
	case len(names) == 0:
		return false, nil
	case len(gaps) == 0:
		r.SetCondition(backupReady, true, "OnSchedule", "No backup is overdue or has failed: "+strings.Join(names, ", "))
	default:
		// A stale backup comes first, since an alert looks for it.
		worst := gaps[max(0, slices.IndexFunc(gaps, func(each gap) bool { return each.reason == "Stale" }))]
		r.SetCondition(backupReady, false, worst.reason, worst.message)
	}
	return true, nil
}

// backUpOne applies the CronJob of a database. Where it cannot, the one that exists goes on.
func (r *run) backUpOne(ctx context.Context, m *member, d *schema, plan *service.BackupPlan, fault error) (gaps []gap, err error) {
	builder := r.backupOf(d)
	r.Keep(func(child client.Object) bool { return child.GetLabels()[labels.Instance] == builder.Name() })
	if fault != nil {
		return nil, reconciler.Stall("InvalidSpec", "spec."+fault.Error())
	}
	var keys []string
	if d == m.databases[0] {
		keys = m.LastingSecrets(m.Context, m.Written)
	}

	job := &batchv1.CronJob{}
	if err := r.Find(ctx, builder.SaveIdentity(), builder.Name(), job); err != nil {
		return nil, err
	}
	err = r.checkStorage(ctx, plan.Location, plan.Credentials)
	if ref := plan.Passphrase; ref != nil && err == nil {
		_, err = r.values(ctx, ref.Name, build.PassphraseKey(ref))
	}
	// A dump of half a schema must not become the latest backup.
	if m.prepared && err == nil && (job.Name != "" || m.status.Image != "" && d.contents.Populated) {
		fresh := builder.CronJob(*plan, keys)
		fresh.Spec.Suspend = new(m.migrating)
		if err = r.Apply(ctx, fresh); err == nil {
			job = fresh
		}
	}
	if url := m.ConnectionTo(d.Database, m.Context, m.Written); m.prepared && d.Section != "" &&
		!slices.ContainsFunc(m.databases, func(ours *schema) bool { return ours.account.NamedBy(url) }) {
		return []gap{{"DatabaseElsewhere", fmt.Sprintf("%s is not backed up, since its configuration names a database other than that of Secret %s-mysql", m.Title(), d.Name)}}, err
	}
	if job.Name == "" {
		return []gap{{"WaitingForDatabase", fmt.Sprintf("backups of %s start once it has its schema; see condition %sReady", d.Name, m.Title())}}, err
	}

	gaps, judgeErr := r.judge(ctx, m, d, job, plan.Schedule)
	if plan.Passphrase == nil && len(keys) > 0 {
		gaps = append(gaps, gap{"KeysNotBackedUp", fmt.Sprintf("the backups of %s are useless without Secret %s; set spec.backup.passphraseSecretRef to include it",
			d.Name, strings.Join(keys, ", "))})
	}
	return gaps, cmp.Or(err, judgeErr)
}

// judge records the last success of job, and says whether it is late or failing.
func (r *run) judge(ctx context.Context, m *member, d *schema, job *batchv1.CronJob, schedule backup.Schedule) ([]gap, error) {
	record := r.record(d.Name)
	if last := job.Status.LastSuccessfulTime; last != nil {
		record.LastBackup = last
		r.setRecord(record)
	}
	var pods corev1.PodList
	if err := r.Client().List(ctx, &pods, client.InNamespace(r.namespace), client.MatchingLabels(r.backupOf(d).SaveIdentity().Pod())); err != nil {
		return nil, err
	}
	var failure *corev1.ContainerStateTerminated
	for _, pod := range pods.Items {
		for _, status := range pod.Status.ContainerStatuses {
			ended := status.State.Terminated
			if ended != nil && ended.ExitCode != 0 && (record.LastBackup == nil || record.LastBackup.Before(&ended.FinishedAt)) &&
				(failure == nil || failure.FinishedAt.Before(&ended.FinishedAt)) {
				failure = ended
			}
		}
	}
	cause := "see the Jobs of CronJob " + job.Name
	if failure != nil {
		cause = "the last try ended with: " + cmp.Or(lastLines(failure.Message, m.secrets), failure.Reason)
	}
	switch since := cmp.Or(record.LastBackup, &job.CreationTimestamp); {
	case time.Now().After(schedule.StaleAt(since.Time)):
		return []gap{{"Stale", fmt.Sprintf("%s has had no backup since %s; %s", d.Name, since.UTC().Format(time.RFC3339), cause)}}, nil
	case failure != nil:
		return []gap{{"BackupFailed", fmt.Sprintf("a backup of %s failed; %s", d.Name, cause)}}, nil
	}
	return nil, nil
}

// checkStorage names what would keep a pod that backs up or restores from starting.
func (r *run) checkStorage(ctx context.Context, location backup.Location, credentials v1alpha1.ObjectName) error {
	switch {
	case location.Claim != "":
		if found, err := r.get(ctx, location.Claim, &corev1.PersistentVolumeClaim{}); !found {
			return cmp.Or(err, reconciler.Stall("ClaimMissing", fmt.Sprintf("claim %s for the backups does not exist; create it", location.Claim)))
		}
	case credentials != "":
		if found, err := r.get(ctx, string(credentials), &corev1.Secret{}); !found {
			return cmp.Or(err, reconciler.Stall("SecretMissing", fmt.Sprintf(
				"Secret %s for the backups does not exist; create it with AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY", credentials)))
		}
	}
	return nil
}

func (r *run) backupOf(d *schema) build.Backup {
	return build.Backup{
		Cloud: r.cloud, Image: r.image(build.BackupName, r.cloud.Spec.BackupPods.Image),
		Database: d.Name, Address: d.account.Address, Epoch: r.record(d.Name).Epoch,
	}
}

func (r *run) record(name string) v1alpha1.DatabaseStatus {
	for _, record := range r.cloud.Status.Databases {
		if record.Name == name {
			return record
		}
	}
	return v1alpha1.DatabaseStatus{Name: name}
}

// newEpoch keeps the backups of what a database holds now from pushing out those of what it held.
func (r *run) newEpoch(d *schema, restoredFrom string) {
	record := r.record(d.Name)
	record.Epoch, record.RestoredFrom = record.Epoch+1, restoredFrom
	r.setRecord(record)
}

func (r *run) setRecord(record v1alpha1.DatabaseStatus) {
	records := slices.DeleteFunc(r.cloud.Status.Databases, func(other v1alpha1.DatabaseStatus) bool { return other.Name == record.Name })
	r.cloud.Status.Databases = slices.SortedFunc(slices.Values(append(records, record)), func(a, b v1alpha1.DatabaseStatus) int { return strings.Compare(a.Name, b.Name) })
}
