package controller

import (
	"context"
	"fmt"
	"slices"

	appsv1 "k8s.io/api/apps/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	k8slabels "k8s.io/apimachinery/pkg/labels"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/flotilla/flotilla/controllers/openstack-controller/internal/build"
	"github.com/flotilla/flotilla/controllers/openstack-controller/internal/service"
	"github.com/flotilla/flotilla/libs/kit/labels"
	"github.com/flotilla/flotilla/libs/kit/reconciler"
)

// leftByPredecessor recognises its objects, which have no owner, and some of which have no labels.
func leftByPredecessor(object client.Object) bool {
	return object.GetLabels()[labels.Controller] == "" && (object.GetLabels()[labels.ManagedBy] == build.Predecessor ||
		slices.ContainsFunc(object.GetManagedFields(), func(entry metav1.ManagedFieldsEntry) bool { return entry.Manager == build.Predecessor }))
}

// findPredecessors gives each member the DaemonSets that its Deployments replace.
func (r *run) findPredecessors(ctx context.Context) error {
	theirs, err := k8slabels.Parse(labels.ManagedBy + "=" + build.Predecessor + ",!" + labels.Controller)
	if err != nil {
		return err
	}
	var sets appsv1.DaemonSetList
	if err := r.Reader().List(ctx, &sets, client.InNamespace(r.namespace), client.MatchingLabelsSelector{Selector: theirs}); err != nil {
		return fmt.Errorf("looking for the predecessor's DaemonSets: %w", err)
	}
	for _, m := range r.members {
		for _, set := range sets.Items {
			replaced := func(process service.Process) bool { return process.Node == nil && process.Name == set.Name }
			if slices.ContainsFunc(m.Processes, replaced) {
				m.predecessors = append(m.predecessors, set)
			}
		}
	}
	return nil
}

// succeed hands the Services over from the predecessor's DaemonSets, and then deletes those.
func (r *run) succeed(ctx context.Context, m *member) error {
	if len(m.predecessors) == 0 {
		return nil
	}
	if err := r.Apply(ctx, m.Services()...); err != nil {
		return err
	}
	for _, set := range m.predecessors {
		if set.DeletionTimestamp != nil {
			continue
		}
		// It then stays for as long as its pods do, which a contracting step must wait for.
		err := r.Client().Delete(ctx, &set, client.Preconditions{UID: &set.UID}, client.PropagationPolicy(metav1.DeletePropagationForeground))
		if client.IgnoreNotFound(err) != nil {
			return fmt.Errorf("deleting DaemonSet %s: %w", set.Name, err)
		}
	}
	return reconciler.Wait("RollingOut", "the predecessor's pods of "+m.Title()+" are stopping")
}
