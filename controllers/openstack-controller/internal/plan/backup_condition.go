package plan

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/flotilla/flotilla/controllers/openstack-controller/internal/build"
	"github.com/flotilla/flotilla/libs/apis/common"
	"github.com/flotilla/flotilla/libs/apis/infrastructure/v1alpha1"
	"github.com/flotilla/flotilla/libs/kit/backup"
)

// BackupFinding is something to report in BackupReady about the backups of one database. A finding does not
// itself affect the cloud's Ready condition.
type BackupFinding struct {
	Reason  string
	Message string
	// Harmless says that BackupReady stays true.
	Harmless bool
}

// PausedFinding is the finding for a database whose service has lost data. Its CronJob is suspended,
// so that dumps of an empty database do not push out the good ones.
func (p *BackupPlan) PausedFinding() BackupFinding {
	db := p.Database
	message := fmt.Sprintf("backups of %s are paused, and none is pruned; see condition %s",
		db.Name, db.Owner.ReadyCondition())
	return BackupFinding{Reason: common.ReasonDataMissing, Message: message}
}

// CheckCoverage returns a finding if the service's data is not being backed up at all, and otherwise nil.
func (p *BackupPlan) CheckCoverage(outcome *Outcome, cronJobExists bool) *BackupFinding {
	db := p.Database
	if outcome.Prepared && !db.InUse() {
		message := fmt.Sprintf("%s is not backed up, since its configuration names a database other than that of Secret %s",
			db.Owner.Title(), db.LoginSecret())
		return &BackupFinding{Reason: v1alpha1.ReasonDatabaseElsewhere, Message: message}
	}
	if !cronJobExists {
		message := fmt.Sprintf("backups of %s start once it has its schema; see condition %s",
			db.Name, db.Owner.ReadyCondition())
		return &BackupFinding{Reason: v1alpha1.ReasonWaitingForDatabase, Message: message}
	}
	return nil
}

// CheckRuns returns the findings about the recent runs of the live CronJob. pods are its pods, including
// those that have terminated. The time of its last success must be in the database's status.
func (p *BackupPlan) CheckRuns(live *batchv1.CronJob, pods []corev1.Pod, now time.Time) []BackupFinding {
	report, askedForEncryption := lastReport(pods)
	checks := []*BackupFinding{
		p.checkSchedule(live, pods, now),
		p.checkEncryption(askedForEncryption && !report.Encrypted),
		p.checkStorageRights(report),
	}

	var findings []BackupFinding
	for _, finding := range checks {
		if finding != nil {
			findings = append(findings, *finding)
		}
	}
	return findings
}

func (p *BackupPlan) checkSchedule(live *batchv1.CronJob, pods []corev1.Pod, now time.Time) *BackupFinding {
	db := p.Database
	lastSuccess := db.Status().LastBackup

	cause := "see the Jobs of CronJob " + live.Name
	failure := lastFailure(pods, lastSuccess)
	if failure != nil {
		output := lastLines(failure.Message, db.Owner.SecretValues())
		cause = "the last try ended with: " + cmp.Or(output, failure.Reason)
	}

	since := cmp.Or(lastSuccess, &live.CreationTimestamp).Time
	if now.After(p.schedule.StaleAt(since)) {
		message := fmt.Sprintf("%s has had no backup since %s; %s", db.Name, since.UTC().Format(time.RFC3339), cause)
		return &BackupFinding{Reason: v1alpha1.ReasonStale, Message: message}
	}
	if failure != nil {
		message := fmt.Sprintf("a backup of %s failed; %s", db.Name, cause)
		return &BackupFinding{Reason: v1alpha1.ReasonBackupFailed, Message: message}
	}
	return nil
}

func (p *BackupPlan) checkEncryption(passphraseIgnored bool) *BackupFinding {
	name := p.Database.Name
	hasPassphrase := p.Storage.Passphrase != nil

	switch {
	case hasPassphrase && passphraseIgnored:
		return &BackupFinding{Reason: v1alpha1.ReasonNotEncrypted, Message: fmt.Sprintf(
			"the last backup of %s is not encrypted; use the backup image of the controller's own release", name)}
	case hasPassphrase:
		return nil
	case len(p.keySecrets) > 0:
		return &BackupFinding{Reason: v1alpha1.ReasonKeysNotBackedUp, Message: fmt.Sprintf(
			"the backups of %s are not encrypted, and are useless without Secret %s; set spec.backup.passphraseSecretRef",
			name, strings.Join(p.keySecrets, ", "))}
	default:
		return &BackupFinding{Reason: v1alpha1.ReasonNotEncrypted, Message: fmt.Sprintf(
			"the backups of %s are not encrypted; set spec.backup.passphraseSecretRef", name)}
	}
}

// checkStorageRights reports what the storage refused. That is harmless: a bucket may be restricted on purpose.
func (p *BackupPlan) checkStorageRights(report backup.Report) *BackupFinding {
	db := p.Database
	if report.NotReadBack {
		message := fmt.Sprintf("the key may not read those of %s, so they are not read back, and may not be pruned", db.Name)
		return &BackupFinding{Reason: v1alpha1.ReasonWriteOnly, Message: message, Harmless: true}
	}
	if report.NotPruned != "" {
		message := fmt.Sprintf("the old ones of %s stay: %s", db.Name, lastLines(report.NotPruned, db.Owner.SecretValues()))
		return &BackupFinding{Reason: v1alpha1.ReasonPruneRefused, Message: message, Harmless: true}
	}
	return nil
}

// lastFailure returns the latest failed run, or nil if there was none after lastSuccess.
func lastFailure(pods []corev1.Pod, lastSuccess *metav1.Time) *corev1.ContainerStateTerminated {
	var failure *corev1.ContainerStateTerminated
	latest := lastSuccess
	for _, pod := range pods {
		for _, container := range pod.Status.ContainerStatuses {
			exit := container.State.Terminated
			if exit == nil || exit.ExitCode == 0 {
				continue
			}
			if latest == nil || latest.Before(&exit.FinishedAt) {
				failure = exit
				latest = &exit.FinishedAt
			}
		}
	}
	return failure
}

// lastReport returns what the latest successful run left in its termination message, and whether that
// run was asked to encrypt the dump.
func lastReport(pods []corev1.Pod) (report backup.Report, askedForEncryption bool) {
	var latest corev1.ContainerStateTerminated
	for _, pod := range pods {
		for _, container := range pod.Status.ContainerStatuses {
			exit := container.State.Terminated
			if exit != nil && exit.ExitCode == 0 && latest.FinishedAt.Before(&exit.FinishedAt) {
				latest = *exit
				askedForEncryption = build.AsksForEncryption(pod.Spec)
			}
		}
	}
	return backup.ParseReport(latest.Message), askedForEncryption
}

// BackupCondition sums up the findings for the named databases as the cloud's BackupReady condition.
// It reports the most severe finding, and the first of several equally severe ones.
func BackupCondition(databases []string, findings []BackupFinding) metav1.Condition {
	condition := metav1.Condition{
		Type:    v1alpha1.BackupReady,
		Status:  metav1.ConditionTrue,
		Reason:  v1alpha1.ReasonOnSchedule,
		Message: "No backup is overdue or has failed: " + strings.Join(databases, ", "),
	}
	if len(findings) == 0 {
		return condition
	}

	worst := slices.MaxFunc(findings, func(a, b BackupFinding) int { return cmp.Compare(a.severity(), b.severity()) })
	condition.Reason = worst.Reason
	if worst.Harmless {
		condition.Message += "; " + worst.Message
	} else {
		condition.Status = metav1.ConditionFalse
		condition.Message = worst.Message
	}
	return condition
}

func (f BackupFinding) severity() int {
	switch {
	case f.Harmless:
		return 0
	case f.Reason == v1alpha1.ReasonNotEncrypted:
		return 1
	case f.Reason == v1alpha1.ReasonStale:
		// The critical alert looks for this reason, so no other may hide it.
		return 3
	default:
		return 2
	}
}
