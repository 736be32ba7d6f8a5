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
	"github.com/flotilla/flotilla/libs/apis/common"
	"github.com/flotilla/flotilla/libs/apis/infrastructure/v1alpha1"
	"github.com/flotilla/flotilla/libs/kit/labels"
	"github.com/flotilla/flotilla/libs/kit/reconciler"
)

const (
	backupReady  = "BackupReady"
	notEncrypted = "NotEncrypted"
)

// gap is something that is not backed up as it should be. It leaves the cloud Ready.
type gap struct{ reason, message string }

// rank is highest for the gap to report. An alert looks for Stale.
func (g gap) rank() int {
	switch g.reason {
	case "Stale":
		return 2
	case notEncrypted:
		return 0
	}
	return 1
}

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
				reason, message := r.ReportError(err)
				found = append([]gap{{reason, message}}, found...)
			}
			gaps = append(gaps, found...)
		}
	}
	switch {
	case len(names) == 0:
		return false, nil
	case len(gaps) == 0:
		remark := r.backupRemark()
		message := "No backup is overdue or has failed: " + strings.Join(names, ", ") + remark.message
		r.SetCondition(backupReady, true, remark.reason, message)
	default:
		worst := slices.MaxFunc(gaps, func(a, b gap) int { return a.rank() - b.rank() })
		r.SetCondition(backupReady, false, worst.reason, worst.message)
	}
	return true, nil
}

// backUpOne applies the CronJob of a database. Where it cannot, the one that exists goes on.
func (r *run) backUpOne(ctx context.Context, m *member, d *schema, plan *service.BackupPlan, fault error) (gaps []gap, err error) {
	builder := r.backupOf(d)
	r.SkipPruning(func(child client.Object) bool { return child.GetLabels()[labels.Instance] == builder.Name() })
	job := &batchv1.CronJob{}
	if err := r.Find(ctx, builder.SaveIdentity(), builder.Name(), job); err != nil {
		return nil, err
	}
	if m.lostData() {
		if job.Name != "" {
			err = r.Patch(ctx, job, func() { job.Spec.Suspend = new(true) })
		}
		message := fmt.Sprintf("backups of %s are paused, and none is pruned; see condition %sReady", d.Name, m.Title())
		return []gap{{dataMissing, message}}, err
	}
	if fault != nil {
		return nil, reconciler.Stall("InvalidSpec", "spec."+fault.Error())
	}
	var keys []string
	if d == m.databases[0] {
		keys = m.LastingSecrets(m.Context, m.Written)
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
	if m.prepared && !m.uses(d) {
		return []gap{{"DatabaseElsewhere", fmt.Sprintf("%s is not backed up, since its configuration names a database other than that of Secret %s-mysql", m.Title(), d.Name)}}, err
	}
	if job.Name == "" {
		return []gap{{"WaitingForDatabase", fmt.Sprintf("backups of %s start once it has its schema; see condition %sReady", d.Name, m.Title())}}, err
	}

	gaps, judgeErr := r.judge(ctx, m, d, job, plan.Schedule)
	switch {
	case plan.Passphrase != nil && d.leftPlain:
		gaps = append(gaps, gap{notEncrypted, fmt.Sprintf(
			"the last backup of %s is not encrypted; use the backup image of the controller's own release", d.Name)})
	case plan.Passphrase != nil:
	case len(keys) > 0:
		gaps = append(gaps, gap{"KeysNotBackedUp", fmt.Sprintf(
			"the backups of %s are not encrypted, and are useless without Secret %s; set spec.backup.passphraseSecretRef",
			d.Name, strings.Join(keys, ", "))})
	default:
		gaps = append(gaps, gap{notEncrypted, fmt.Sprintf(
			"the backups of %s are not encrypted; set spec.backup.passphraseSecretRef", d.Name)})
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
	d.report, d.leftPlain = lastReport(pods.Items)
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

// lastReport returns what the latest backup that succeeded has left in its pod's status,
// and whether that pod was asked to encrypt the dump and did not.
func lastReport(pods []corev1.Pod) (report backup.Report, leftPlain bool) {
	var last corev1.ContainerStateTerminated
	asked := false
	for _, pod := range pods {
		for _, status := range pod.Status.ContainerStatuses {
			ended := status.State.Terminated
			if ended != nil && ended.ExitCode == 0 && last.FinishedAt.Before(&ended.FinishedAt) {
				last, asked = *ended, build.Encrypts(pod.Spec)
			}
		}
	}
	report = backup.ParseReport(last.Message)
	return report, asked && !report.Encrypted
}

// backupRemark says what the storage keeps backups from doing. That fails none: a bucket may be meant to.
func (r *run) backupRemark() gap {
	for _, m := range r.members {
		for _, d := range m.databases {
			switch {
			case d.report.NotReadBack:
				return gap{"WriteOnly", fmt.Sprintf(
					"; the key may not read those of %s, so they are not read back, and may not be pruned", d.Name)}
			case d.report.NotPruned != "":
				return gap{"PruneRefused", fmt.Sprintf(
					"; the old ones of %s stay: %s", d.Name, lastLines(d.report.NotPruned, m.secrets))}
			}
		}
	}
	return gap{reason: "OnSchedule"}
}

// backupImage is not kept in status, as the other defaults are. The program in it is part of the
// controller, and has to be of its release. Only Jobs run it, so another one restarts nothing.
func (r *run) backupImage() string {
	isBackup := func(image common.Image) bool { return image.Name == build.BackupName }
	r.cloud.Status.Images = slices.DeleteFunc(r.cloud.Status.Images, isBackup)
	return cmp.Or(r.cloud.Spec.BackupPods.Image, *r.images[build.BackupName])
}

func (r *run) backupOf(d *schema) build.Backup {
	return build.Backup{
		Cloud: r.cloud, Image: r.backupImage(),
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
