package cloud

import (
	"context"
	"fmt"
	"time"

	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/flotilla/flotilla/controllers/openstack-controller/internal/build"
	"github.com/flotilla/flotilla/controllers/openstack-controller/internal/plan"
	"github.com/flotilla/flotilla/controllers/openstack-controller/internal/store"
	"github.com/flotilla/flotilla/libs/apis/common"
	"github.com/flotilla/flotilla/libs/apis/infrastructure/v1alpha1"
	"github.com/flotilla/flotilla/libs/kit/reconciler"
)

// reconcileBackups applies the CronJob of each database that is to be backed up, and sets BackupReady.
func (r Reconciler) reconcileBackups(
	ctx context.Context, pass store.Pass, cloud *v1alpha1.OpenStack, outcomes []*plan.Outcome,
) error {
	image := plan.BackupImage(cloud, r.DefaultImages)

	var (
		databases []string
		findings  []plan.BackupFinding
	)
	for _, outcome := range outcomes {
		for _, db := range outcome.Service.Databases {
			planned := plan.Backup(db, image)
			if planned == nil {
				continue
			}
			databases = append(databases, db.Name)

			found, err := applyBackup(ctx, pass, outcome, planned)
			if apierrors.IsConflict(err) {
				return err
			}
			if err != nil {
				reason, message := r.reportProblem(ctx, pass, err)
				findings = append(findings, plan.BackupFinding{Reason: reason, Message: message})
			}
			findings = append(findings, found...)
		}
	}

	if len(databases) == 0 {
		meta.RemoveStatusCondition(&cloud.Status.Conditions, v1alpha1.BackupReady)
		return nil
	}
	condition := plan.BackupCondition(databases, findings)
	pass.SetCondition(condition.Type, condition.Status == metav1.ConditionTrue, condition.Reason, condition.Message)
	return nil
}

// applyBackup carries out the plan for one database. It can return findings along with an error, because
// an existing CronJob goes on, and is still checked, when the planned one cannot be applied.
func applyBackup(
	ctx context.Context, pass store.Pass, outcome *plan.Outcome, planned *plan.BackupPlan,
) ([]plan.BackupFinding, error) {
	keep(pass, planned.Keep)
	live := &batchv1.CronJob{}
	if err := pass.Find(ctx, planned.Identity, planned.Name, live); err != nil {
		return nil, err
	}

	if outcome.Service.LostData() {
		return []plan.BackupFinding{planned.PausedFinding()}, suspendCronJob(ctx, pass, live)
	}
	if planned.Invalid != nil {
		return nil, planned.Invalid
	}

	live, applyErr := applyCronJob(ctx, pass, outcome, planned, live)
	if finding := planned.CheckCoverage(outcome, live.Name != ""); finding != nil {
		return []plan.BackupFinding{*finding}, applyErr
	}

	findings, err := checkBackupRuns(ctx, pass, planned, live)
	if applyErr != nil {
		return findings, applyErr
	}
	return findings, err
}

// applyCronJob returns the CronJob as it is afterwards, which is live if nothing was applied.
func applyCronJob(
	ctx context.Context, pass store.Pass, outcome *plan.Outcome, planned *plan.BackupPlan, live *batchv1.CronJob,
) (*batchv1.CronJob, error) {
	if err := checkBackupStorage(ctx, pass, planned.Storage); err != nil {
		return live, err
	}

	wanted := planned.CronJobToApply(outcome, live.Name != "")
	if wanted == nil {
		return live, nil
	}
	if err := pass.Apply(ctx, wanted); err != nil {
		return live, err
	}
	return wanted, nil
}

func suspendCronJob(ctx context.Context, pass store.Pass, live *batchv1.CronJob) error {
	if live.Name == "" {
		return nil
	}
	return pass.Patch(ctx, live, func() { live.Spec.Suspend = new(true) })
}

// checkBackupRuns records the last success in status, where it outlasts the CronJob.
func checkBackupRuns(
	ctx context.Context, pass store.Pass, planned *plan.BackupPlan, live *batchv1.CronJob,
) ([]plan.BackupFinding, error) {
	db := planned.Database
	if live.Status.LastSuccessfulTime != nil {
		status := db.Status()
		status.LastBackup = live.Status.LastSuccessfulTime
		setDatabaseStatus(db.Owner.Cloud(), status)
	}

	// Pass.Pods would leave out the pods that have terminated.
	var pods corev1.PodList
	matching := client.MatchingLabels(planned.Identity.Pod())
	if err := pass.Client().List(ctx, &pods, client.InNamespace(pass.Namespace), matching); err != nil {
		return nil, fmt.Errorf("listing the pods of CronJob %s: %w", live.Name, err)
	}
	return planned.CheckRuns(live, pods.Items, time.Now()), nil
}

// checkBackupStorage reports what would keep the pod of a backup or a restore from starting.
func checkBackupStorage(ctx context.Context, pass store.Pass, storage plan.BackupStorage) error {
	if err := checkBackupDestination(ctx, pass, storage); err != nil {
		return err
	}
	if storage.Passphrase == nil {
		return nil
	}
	_, err := pass.ReadValue(ctx, storage.Passphrase.Name, build.PassphraseKey(storage.Passphrase))
	return err
}

func checkBackupDestination(ctx context.Context, pass store.Pass, storage plan.BackupStorage) error {
	switch {
	case storage.Claim != "":
		found, err := pass.Lookup(ctx, storage.Claim, &corev1.PersistentVolumeClaim{})
		if err != nil || found {
			return err
		}
		return reconciler.Stall(v1alpha1.ReasonClaimMissing, fmt.Sprintf(
			"claim %s for the backups does not exist; create it", storage.Claim))

	case storage.Credentials != "":
		found, err := pass.Lookup(ctx, string(storage.Credentials), &corev1.Secret{})
		if err != nil || found {
			return err
		}
		return reconciler.Stall(common.ReasonSecretMissing, fmt.Sprintf(
			"Secret %s for the backups does not exist; create it with AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY",
			storage.Credentials))

	default:
		return nil
	}
}
