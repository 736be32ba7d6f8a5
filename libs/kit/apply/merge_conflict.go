package apply

import (
	"context"
	"errors"
	"fmt"
	"reflect"
	"slices"
	"strconv"
	"strings"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

// resolveMergeConflict handles an edit that apply cannot undo. When someone gives our
// volume another source, or our port another number, apply merges both versions
// and the result is refused for ever. So the items that the refusal names are
// replaced with ours by an update. It reports false if that does not help, which
// means that the fault is in what we sent.
func (a Applier) resolveMergeConflict(
	ctx context.Context, live client.Object, doc document, refusal error,
) (bool, error) {
	var status *apierrors.StatusError
	if !errors.As(refusal, &status) || status.ErrStatus.Details == nil {
		return false, nil
	}
	before, err := toTree(live)
	if err != nil {
		return false, err
	}
	after := runtime.DeepCopyJSON(before)
	for _, cause := range status.ErrStatus.Details.Causes {
		path := strings.FieldsFunc(cause.Field, func(r rune) bool { return strings.ContainsRune(".[]", r) })
		if len(path) == 0 || path[0] != "spec" {
			return false, nil
		}
		after["spec"] = replaceItem(after["spec"], doc.body["spec"], path[1:])
	}
	if reflect.DeepEqual(before, after) {
		return false, nil
	}

	after["apiVersion"] = doc.body["apiVersion"]
	after["kind"] = doc.body["kind"]
	err = a.Client.Update(ctx, &unstructured.Unstructured{Object: after}, client.FieldOwner(conflictManager))
	if apierrors.IsInvalid(err) {
		return false, nil
	}
	if err != nil {
		return false, fmt.Errorf("replacing the conflicting items: %w", err)
	}
	return true, nil
}

// replaceItem follows path for as long as live and want both have an object or a
// list there, and returns live with the last such object replaced by want's.
func replaceItem(live, want any, path []string) any {
	switch wanted := want.(type) {
	case tree:
		object, ok := live.(tree)
		if !ok || len(path) == 0 || !isBranch(object[path[0]]) || !isBranch(wanted[path[0]]) {
			return runtime.DeepCopyJSONValue(want)
		}
		object[path[0]] = replaceItem(object[path[0]], wanted[path[0]], path[1:])
	case []any:
		list, ok := live.([]any)
		if !ok || len(path) == 0 {
			return runtime.DeepCopyJSONValue(want)
		}
		// The index of a duplicate name counts in the merged list, not in live.
		if slices.Equal(path[1:], []string{"name"}) {
			restoreByName(list, wanted)
			return live
		}

		i, err := strconv.Atoi(path[0])
		if err != nil || i >= len(list) {
			return live
		}
		if ours := slices.IndexFunc(wanted, namedLike(list[i])); ours >= 0 {
			list[i] = replaceItem(list[i], wanted[ours], path[1:])
		}
	}
	return live
}

// restoreByName puts each wanted item that live lacks in place of the item of the same name.
func restoreByName(live, want []any) {
	for _, item := range want {
		if slices.ContainsFunc(live, func(held any) bool { return contains(held, item) }) {
			continue
		}
		if i := slices.IndexFunc(live, namedLike(item)); i >= 0 {
			live[i] = runtime.DeepCopyJSONValue(item)
		}
	}
}

func namedLike(item any) func(any) bool {
	object, _ := item.(tree)
	return func(other any) bool {
		otherObject, ok := other.(tree)
		return ok && otherObject["name"] == object["name"]
	}
}

func isBranch(value any) bool {
	switch value.(type) {
	case tree, []any:
		return true
	}
	return false
}
