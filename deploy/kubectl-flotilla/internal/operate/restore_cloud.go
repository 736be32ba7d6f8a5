package operate

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/flotilla/flotilla/deploy/kubectl-flotilla/internal/resources"
	"github.com/flotilla/flotilla/libs/apis/common"
	infrastructurev1 "github.com/flotilla/flotilla/libs/apis/infrastructure/v1alpha1"
)

// restoreFailures are the reasons with which a service's restore waits for a person.
var restoreFailures = []string{
	infrastructurev1.ReasonJobFailed,
	infrastructurev1.ReasonKeyMissing,
	infrastructurev1.ReasonKeyDiffers,
	infrastructurev1.ReasonKeysSealed,
}

// restoreCloud loads the databases that a cloud has lost. A second cloud could not share the nodes with the first.
func (o Operator) restoreCloud(ctx context.Context, cloud *infrastructurev1.OpenStack, wanted Restoration) error {
	if wanted.Into != "" || wanted.Backup != "" {
		return errors.New("a cloud is restored in place, from the time that --at gives; leave out --into and --backup")
	}
	if err := checkNotSuspended(cloud); err != nil {
		return err
	}
	restore, err := cloudRestoreSpec(cloud)
	if err != nil {
		return err
	}
	when := "the latest backups"
	if !wanted.At.IsZero() {
		restore.NotAfter = new(metav1.NewTime(wanted.At))
		when = "the last backups until " + wanted.At.Format(time.RFC3339)
	}

	if err := o.edit(ctx, cloud, func() { cloud.Spec.Restore = restore }); err != nil {
		return err
	}
	o.say("Loading the missing databases from %s in %s.", when, restore.URL)
	// Meanwhile the cloud itself is Stalled, by the databases that still have their data.
	if err := o.poll(ctx, func() (string, bool, error) { return o.checkServices(ctx, cloud) }); err != nil {
		return fmt.Errorf("%w; spec.restore stays set, and this command can be run again", err)
	}

	stillMissing := missingData(cloud)
	if err := o.edit(ctx, cloud, func() { cloud.Spec.Restore = nil }); err != nil {
		return err
	}
	if stillMissing != "" {
		return fmt.Errorf("the backups do not have all that is missing: %s", stillMissing)
	}
	o.say("%s has its data again.", resources.Title(cloud))
	return nil
}

// missingData returns the message of a service that has lost data, or "".
func missingData(cloud *infrastructurev1.OpenStack) string {
	for _, service := range cloud.Status.Services {
		if condition := resources.ServiceCondition(cloud, service.Name); condition.Reason == common.ReasonDataMissing {
			return condition.Message
		}
	}
	return ""
}

// cloudRestoreSpec returns a restore from the place of the cloud's backups.
func cloudRestoreSpec(cloud *infrastructurev1.OpenStack) (*infrastructurev1.Restore, error) {
	title := resources.Title(cloud)
	place := cloud.Spec.Backup
	if place == nil || place.URL == "" {
		return nil, fmt.Errorf("%s has no spec.backup, so say in spec.restore where the backups are", title)
	}

	begun := cloud.Spec.Restore
	if begun == nil && missingData(cloud) == "" {
		return nil, fmt.Errorf("%s has lost no data, and a restore never overwrites a database", title)
	}
	if begun != nil && (begun.URL != place.URL || begun.Namespace != "" || missingData(cloud) != "") {
		return nil, fmt.Errorf("%s has a spec.restore that this command cannot continue; remove it first", title)
	}
	return &infrastructurev1.Restore{
		URL:                 place.URL,
		SecretName:          place.SecretName,
		PassphraseSecretRef: place.PassphraseSecretRef,
	}, nil
}

// checkServices reads the cloud, and is done once no service waits for anything that a restore could bring.
func (o Operator) checkServices(ctx context.Context, cloud *infrastructurev1.OpenStack) (string, bool, error) {
	if err := o.Reload(ctx, cloud); err != nil {
		return "", false, err
	}
	if cloud.Status.ObservedGeneration < cloud.Generation {
		return "waiting for openstack-controller", false, nil
	}

	progress := ""
	for _, service := range cloud.Status.Services {
		condition := resources.ServiceCondition(cloud, service.Name)
		beyondHelp := condition.Reason == common.ReasonDataMissing || condition.Reason == infrastructurev1.ReasonNodeDown
		if condition.Status == metav1.ConditionTrue || beyondHelp {
			continue
		}

		message := service.Name + ": " + condition.Message
		if slices.Contains(restoreFailures, condition.Reason) {
			return "", false, errors.New(message)
		}
		if progress == "" {
			progress = message
		}
	}
	return progress, progress == "", nil
}
