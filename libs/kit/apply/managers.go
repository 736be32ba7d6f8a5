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

// A field that we stop setting stays for as long as another manager owns it.
// This file removes the co-owners that are not another active party.

// conflictManager makes the update that resolves a merge conflict.
const conflictManager = Manager + "-clash"

// isTemporary recognises our own temporary entry, and the one that the server
// invents for an object that had no managedFields.
func isTemporary(entry metav1.ManagedFieldsEntry) bool {
	return entry.Manager == conflictManager || entry.Manager == "before-first-apply"
}

// takeOver merges the predecessors' entries into ours.
func (a Applier) takeOver(ctx context.Context, live client.Object) error {
	inherited := func(entry metav1.ManagedFieldsEntry) bool {
		return entry.Subresource == "" && slices.Contains(a.Predecessors, entry.Manager)
	}
	if !slices.ContainsFunc(live.GetManagedFields(), inherited) {
		return nil
	}

	var entries []metav1.ManagedFieldsEntry
	union := fieldpath.NewSet()
	for _, entry := range live.GetManagedFields() {
		if !inherited(entry) && !isOurs(entry) {
			entries = append(entries, entry)
			continue
		}
		if entry.FieldsV1 == nil {
			continue
		}
		fields := fieldpath.NewSet()
		if err := fields.FromJSON(entry.FieldsV1.GetRawReader()); err != nil {
			return fmt.Errorf("reading the fields of manager %q: %w", entry.Manager, err)
		}
		union = union.Union(fields)
	}
	encoded, err := union.ToJSON()
	if err != nil {
		return fmt.Errorf("encoding managed fields: %w", err)
	}
	kind, err := a.Client.GroupVersionKindFor(live)
	if err != nil {
		return fmt.Errorf("looking up the kind of %T: %w", live, err)
	}
	return a.setManagedFields(ctx, live, append(entries, metav1.ManagedFieldsEntry{
		Manager:    Manager,
		Operation:  metav1.ManagedFieldsOperationApply,
		APIVersion: kind.GroupVersion().String(),
		FieldsType: "FieldsV1",
		FieldsV1:   metav1.NewFieldsV1(string(encoded)),
	}))
}

// dropTemporaryManagers removes the temporary entries. It retries, because a workload's status
// changes right after a write, and no later pass would come back for them.
func (a Applier) dropTemporaryManagers(ctx context.Context, live client.Object) error {
	err := retry.RetryOnConflict(retry.DefaultRetry, func() error {
		if !slices.ContainsFunc(live.GetManagedFields(), isTemporary) {
			return nil
		}

		remaining := slices.DeleteFunc(slices.Clone(live.GetManagedFields()), isTemporary)
		err := a.setManagedFields(ctx, live, remaining)
		if apierrors.IsConflict(err) {
			fresh := blank(live)
			if err := a.Reader.Get(ctx, client.ObjectKeyFromObject(live), fresh); err != nil {
				return fmt.Errorf("reading it again: %w", err)
			}
			overwrite(live, fresh)
		}
		return err
	})
	if err != nil {
		return fmt.Errorf("removing temporary field managers: %w", err)
	}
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
