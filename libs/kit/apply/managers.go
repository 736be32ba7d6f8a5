package apply

import (
	"context"
	"fmt"
	"slices"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/util/retry"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/structured-merge-diff/v6/fieldpath"
)

// A field that we stop setting stays on the object for as long as another manager owns it too.
// This file removes such managers when nobody stands behind them: predecessors and temporary ones.

const (
	// conflictManager makes the update that resolves a merge conflict.
	conflictManager = Manager + "-clash"
	// firstApplyManager is the manager to which the API server gives the fields of an object that
	// has no managedFields when it is applied.
	firstApplyManager = "before-first-apply"
)

func isTemporary(entry metav1.ManagedFieldsEntry) bool {
	return entry.Manager == conflictManager || entry.Manager == firstApplyManager
}

func (a Applier) isPredecessor(entry metav1.ManagedFieldsEntry) bool {
	return entry.Subresource == "" && slices.Contains(a.Predecessors, entry.Manager)
}

// takeOverFields merges the predecessors' entries in managedFields into ours. The next apply then
// removes those of their fields that we do not set.
func (a Applier) takeOverFields(ctx context.Context, live client.Object) error {
	if !slices.ContainsFunc(live.GetManagedFields(), a.isPredecessor) {
		return nil
	}

	var toMerge, entries []metav1.ManagedFieldsEntry
	for _, entry := range live.GetManagedFields() {
		if a.isPredecessor(entry) || isOurEntry(entry) {
			toMerge = append(toMerge, entry)
		} else {
			entries = append(entries, entry)
		}
	}

	fields, err := unionOfFields(toMerge)
	if err != nil {
		return err
	}
	kind, err := a.Client.GroupVersionKindFor(live)
	if err != nil {
		return fmt.Errorf("looking up the kind of %T: %w", live, err)
	}

	entries = append(entries, metav1.ManagedFieldsEntry{
		Manager:    Manager,
		Operation:  metav1.ManagedFieldsOperationApply,
		APIVersion: kind.GroupVersion().String(),
		FieldsType: "FieldsV1",
		FieldsV1:   fields,
	})
	return a.setManagedFields(ctx, live, entries)
}

func unionOfFields(entries []metav1.ManagedFieldsEntry) (*metav1.FieldsV1, error) {
	union := fieldpath.NewSet()
	for _, entry := range entries {
		if entry.FieldsV1 == nil {
			continue
		}

		fields := fieldpath.NewSet()
		if err := fields.FromJSON(entry.FieldsV1.GetRawReader()); err != nil {
			return nil, fmt.Errorf("reading the fields of manager %q: %w", entry.Manager, err)
		}
		union = union.Union(fields)
	}

	encoded, err := union.ToJSON()
	if err != nil {
		return nil, fmt.Errorf("encoding managed fields: %w", err)
	}
	return metav1.NewFieldsV1(string(encoded)), nil
}

// dropTemporaryManagers removes the temporary entries from managedFields. It retries on a conflict,
// because a workload's status changes right after a write, and no later pass would try again.
func (a Applier) dropTemporaryManagers(ctx context.Context, live client.Object) error {
	err := retry.RetryOnConflict(retry.DefaultRetry, func() error {
		if !slices.ContainsFunc(live.GetManagedFields(), isTemporary) {
			return nil
		}

		entries := slices.Clone(live.GetManagedFields())
		entries = slices.DeleteFunc(entries, isTemporary)
		err := a.setManagedFields(ctx, live, entries)
		if apierrors.IsConflict(err) {
			if err := a.reload(ctx, live); err != nil {
				return err
			}
		}
		return err
	})
	if err != nil {
		return fmt.Errorf("removing temporary field managers: %w", err)
	}
	return nil
}

func (a Applier) reload(ctx context.Context, live client.Object) error {
	fresh := blank(live)
	if err := a.Reader.Get(ctx, client.ObjectKeyFromObject(live), fresh); err != nil {
		return fmt.Errorf("reading it again: %w", err)
	}
	overwrite(live, fresh)
	return nil
}

func (a Applier) setManagedFields(ctx context.Context, live client.Object, entries []metav1.ManagedFieldsEntry) error {
	before, _ := live.DeepCopyObject().(client.Object)
	live.SetManagedFields(entries)

	patch := client.MergeFromWithOptions(before, client.MergeFromWithOptimisticLock{})
	if err := a.Client.Patch(ctx, live, patch); err != nil {
		return fmt.Errorf("updating managedFields: %w", err)
	}
	return nil
}
