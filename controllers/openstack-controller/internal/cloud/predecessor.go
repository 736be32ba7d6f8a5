package cloud

import (
	"context"
	"fmt"
	"slices"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	k8slabels "k8s.io/apimachinery/pkg/labels"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/flotilla/flotilla/controllers/openstack-controller/internal/build"
	"github.com/flotilla/flotilla/controllers/openstack-controller/internal/plan"
	"github.com/flotilla/flotilla/controllers/openstack-controller/internal/service"
	"github.com/flotilla/flotilla/controllers/openstack-controller/internal/store"
	"github.com/flotilla/flotilla/libs/apis/infrastructure/v1alpha1"
	"github.com/flotilla/flotilla/libs/kit/labels"
	"github.com/flotilla/flotilla/libs/kit/reconciler"
)

// This file takes over from openstack-operator, which ran every process as a DaemonSet.

// leftByPredecessor recognises that operator's objects. They have no owner, and some have no labels either.
func leftByPredecessor(object client.Object) bool {
	objectLabels := object.GetLabels()
	if objectLabels[labels.Controller] != "" {
		return false
	}
	return objectLabels[labels.ManagedBy] == build.Predecessor ||
		slices.ContainsFunc(object.GetManagedFields(), isPredecessorEntry)
}

// writtenOnlyByPredecessor recognises a Secret that has the name of the user's files, but holds what
// openstack-operator generated.
func writtenOnlyByPredecessor(secret *corev1.Secret) bool {
	for _, entry := range secret.ManagedFields {
		if !isPredecessorEntry(entry) {
			return false
		}
	}
	return len(secret.ManagedFields) > 0
}

func isPredecessorEntry(entry metav1.ManagedFieldsEntry) bool {
	return entry.Manager == build.Predecessor
}

// listPredecessors returns the predecessor's DaemonSets that have not been adopted. The informer cache does
// not hold them.
func listPredecessors(ctx context.Context, pass store.Pass) ([]appsv1.DaemonSet, error) {
	selector, err := k8slabels.Parse(labels.ManagedBy + "=" + build.Predecessor + ",!" + labels.Controller)
	if err != nil {
		return nil, fmt.Errorf("parsing the selector for the predecessor's DaemonSets: %w", err)
	}

	var sets appsv1.DaemonSetList
	matching := client.MatchingLabelsSelector{Selector: selector}
	if err := pass.Reader().List(ctx, &sets, client.InNamespace(pass.Namespace), matching); err != nil {
		return nil, fmt.Errorf("looking for the predecessor's DaemonSets: %w", err)
	}
	return sets.Items, nil
}

// replacedBy returns the DaemonSets that become Deployments of a service. Those of its agents stay
// DaemonSets, and are adopted instead.
func replacedBy(s *plan.Service, sets []appsv1.DaemonSet) []appsv1.DaemonSet {
	var replaced []appsv1.DaemonSet
	for _, set := range sets {
		replaces := func(process service.Process) bool { return process.Agent == nil && process.Name == set.Name }
		if slices.ContainsFunc(s.Processes, replaces) {
			replaced = append(replaced, set)
		}
	}
	return replaced
}

// retirePredecessors points the Services at our pods, and deletes the predecessor's DaemonSets. It returns a
// Wait error on success, because the action is planned again until the DaemonSets are gone.
func retirePredecessors(ctx context.Context, pass store.Pass, s *plan.Service, action plan.RetirePredecessors) error {
	if err := pass.Apply(ctx, action.Services...); err != nil {
		return err
	}

	// Foreground deletion keeps a DaemonSet for as long as its pods exist. A migration that removes
	// columns has to wait for those.
	foreground := client.PropagationPolicy(metav1.DeletePropagationForeground)
	for _, set := range action.DaemonSets {
		if set.DeletionTimestamp != nil {
			continue
		}
		err := pass.Client().Delete(ctx, &set, client.Preconditions{UID: &set.UID}, foreground)
		if client.IgnoreNotFound(err) != nil {
			return fmt.Errorf("deleting DaemonSet %s: %w", set.Name, err)
		}
	}
	return reconciler.Wait(v1alpha1.ReasonRollingOut, "the predecessor's pods of "+s.Title()+" are stopping")
}
