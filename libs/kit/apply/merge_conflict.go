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

// Server-side apply cannot undo some edits. When someone gives our volume another source, or our
// port another number, apply merges their version with ours. The result is invalid, and the API
// server refuses it every time. We call that a merge conflict.

// resolveMergeConflict uses an update to replace the items that the refusal names with ours. It
// reports false if that does not help, which means that the mistake is in what we sent.
func (a Applier) resolveMergeConflict(
	ctx context.Context, live client.Object, doc document, refusal error,
) (bool, error) {
	status, ok := errors.AsType[*apierrors.StatusError](refusal)
	if !ok || status.ErrStatus.Details == nil {
		return false, nil
	}

	before, err := toTree(live)
	if err != nil {
		return false, err
	}
	after := runtime.DeepCopyJSON(before)
	for _, cause := range status.ErrStatus.Details.Causes {
		path := splitFieldPath(cause.Field)
		if len(path) == 0 || path[0] != "spec" {
			return false, nil
		}
		after["spec"] = restore(after["spec"], doc.body["spec"], path[1:])
	}
	if reflect.DeepEqual(before, after) {
		return false, nil
	}

	// A typed object that was read from the server does not always have these.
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

// splitFieldPath turns "spec.ports[0].name" into "spec", "ports", "0" and "name".
func splitFieldPath(field string) []string {
	return strings.FieldsFunc(field, func(r rune) bool {
		return r == '.' || r == '[' || r == ']'
	})
}

// restore follows path for as long as both live and want have an object or a list there. It replaces
// the last of those in live with the one from want, and returns live.
func restore(live, want any, path []string) any {
	switch want := want.(type) {
	case tree:
		return restoreInObject(live, want, path)
	case []any:
		return restoreInList(live, want, path)
	default:
		return live
	}
}

func restoreInObject(live any, want tree, path []string) any {
	object, ok := live.(tree)
	if !ok || len(path) == 0 {
		return runtime.DeepCopyJSONValue(want)
	}

	field := path[0]
	if !isObjectOrList(object[field]) || !isObjectOrList(want[field]) {
		return runtime.DeepCopyJSONValue(want)
	}
	object[field] = restore(object[field], want[field], path[1:])
	return object
}

func restoreInList(live any, want []any, path []string) any {
	list, ok := live.([]any)
	if !ok || len(path) == 0 {
		return runtime.DeepCopyJSONValue(want)
	}

	// When the server refuses a duplicate name, its index counts in the merged list and not in live.
	if slices.Equal(path[1:], []string{"name"}) {
		restoreByName(list, want)
		return list
	}

	index, err := strconv.Atoi(path[0])
	if err != nil || index >= len(list) {
		return list
	}
	if wantIndex := indexOfSameName(want, list[index]); wantIndex >= 0 {
		list[index] = restore(list[index], want[wantIndex], path[1:])
	}
	return list
}

// restoreByName puts each wanted item that live lacks in place of the live item of the same name.
func restoreByName(live, want []any) {
	for _, wantItem := range want {
		intact := slices.ContainsFunc(live, func(liveItem any) bool { return contains(liveItem, wantItem) })
		if intact {
			continue
		}
		if index := indexOfSameName(live, wantItem); index >= 0 {
			live[index] = runtime.DeepCopyJSONValue(wantItem)
		}
	}
}

// indexOfSameName returns the index of the first object in list that has the name of item, or -1.
func indexOfSameName(list []any, item any) int {
	fields, _ := item.(tree)
	return slices.IndexFunc(list, func(candidate any) bool {
		candidateFields, ok := candidate.(tree)
		return ok && candidateFields["name"] == fields["name"]
	})
}

func isObjectOrList(value any) bool {
	switch value.(type) {
	case tree, []any:
		return true
	default:
		return false
	}
}
