package operate

import (
	"context"
	"errors"
	"fmt"
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/flotilla/flotilla/deploy/kubectl-flotilla/internal/resources"
	"github.com/flotilla/flotilla/libs/apis/common"
	infrastructurev1 "github.com/flotilla/flotilla/libs/apis/infrastructure/v1alpha1"
)

// restoreFailures are the reasons with which a service's restore waits for a person.
var restoreFailures = []string{
	common.ReasonDataMissing,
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
	if !wanted.At.IsZero() {
		restore.NotAfter = new(metav1.NewTime(wanted.At))
	}

	if err := o.edit(ctx, cloud, func() { cloud.Spec.Restore = restore }); err != nil {
		return err
	}
	// Meanwhile the cloud itself is Stalled, by the databases that still have their data.
	if err := o.poll(ctx, func() (string, bool, error) { return o.checkServices(ctx, cloud) }); err != nil {
		return fmt.Errorf("%w; spec.restore stays set, and this command can be run again", err)
	}

	if err := o.edit(ctx, cloud, func() { cloud.Spec.Restore = nil }); err != nil {
		return err
	}
	if err := o.awaitReady(ctx, cloud); err != nil {
		return err
	}
	o.say("%s has its data, and is Ready.", resources.Title(cloud))
	return nil
}

// cloudRestoreSpec returns the restore that has begun, or one from the place of the cloud's backups.
func cloudRestoreSpec(cloud *infrastructurev1.OpenStack) (*infrastructurev1.Restore, error) {
	if cloud.Spec.Restore != nil {
		return cloud.Spec.Restore.DeepCopy(), nil
	}

	lostData := slices.ContainsFunc(cloud.Status.Conditions, func(condition metav1.Condition) bool {
		return condition.Reason == common.ReasonDataMissing
	})
	if !lostData {
		return nil, fmt.Errorf("%s has lost no data, and a restore never overwrites a database", resources.Title(cloud))
	}

	place := cloud.Spec.Backup
	if place == nil || place.URL == "" {
		return nil, fmt.Errorf("%s has no spec.backup, so say in spec.restore where the backups are", resources.Title(cloud))
	}
	return &infrastructurev1.Restore{
		URL:                 place.URL,
		SecretName:          place.SecretName,
		PassphraseSecretRef: place.PassphraseSecretRef,
	}, nil
}

// checkServices reads the cloud, and is done once each of its services is ready.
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
		if condition.Status == metav1.ConditionTrue {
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
