// Package apply writes children by server-side apply, and only when they need it.
//
// The server already records who owns each field, and an edit takes the field
// away from its owner. So an object is as we left it exactly when we still own
// every field we set, and no value needs comparing with a defaulted one.
package apply

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/json"
	"k8s.io/client-go/kubernetes/scheme"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

// Manager is the field manager under which every controller applies.
const Manager = "flotilla"

// Cause is the kind of reason for a write.
type Cause string

// The causes of a write.
const (
	// Absent means that the object does not exist.
	Absent Cause = "Absent"
	// Changed means that we want something other than what we last applied.
	Changed Cause = "Changed"
	// Drifted means that someone changed or removed a field that we set.
	Drifted Cause = "Drifted"
)

// Reason explains a write. It names fields and never values, so it is safe to
// log for a Secret. The zero Reason stands for no write.
type Reason struct {
	Cause Cause
	// Detail says which field, where that is known.
	Detail string
}

func (r Reason) String() string { return r.Detail }

// ShouldUpdate reports whether desired must be applied over live, and why. A nil
// live is an absent object. live must have its managedFields, and desired its
// apiVersion and kind. Neither is modified.
func ShouldUpdate(live, desired client.Object) (bool, Reason) {
	doc, err := newDocument(desired)
	if err != nil {
		return true, Reason{Cause: Changed, Detail: err.Error()}
	}
	reason := compare(live, desired, doc)
	return reason != Reason{}, reason
}

var absent = Reason{Cause: Absent, Detail: "it does not exist"}

func compare(live, desired client.Object, doc document) Reason {
	if live == nil {
		return absent
	}
	owned := ownedFields(live)
	if owned == nil {
		return Reason{Cause: Changed, Detail: "none of its fields is ours yet"}
	}
	want := withoutIdentity(doc.body)

	// Someone who edits the hash takes it from us, which the walk below reports.
	if live.GetAnnotations()[HashAnnotation] != doc.hash && ownsHash(owned) {
		if path, found := firstUnwanted(owned, want); found {
			return Reason{Cause: Changed, Detail: trimPath(path) + " is no longer wanted"}
		}
		return Reason{Cause: Changed, Detail: "the wanted state changed"}
	}

	// In a custom kind, a map that lost its last key is recorded like an atomic
	// one, so there the values are checked too. Not in built-in kinds, where a
	// webhook that rewrites an atomic map would cause a write on every pass.
	var values any
	if !scheme.Scheme.IsGroupRegistered(desired.GetObjectKind().GroupVersionKind().Group) {
		body, err := toTree(live)
		if err != nil {
			return Reason{Cause: Changed, Detail: err.Error()}
		}
		values = body
	}
	if path, found := firstLost(want, owned, values); found {
		return Reason{Cause: Drifted, Detail: trimPath(path) + " was changed or removed"}
	}
	return Reason{}
}

func isOurs(entry metav1.ManagedFieldsEntry) bool {
	return entry.Manager == Manager && entry.Operation == metav1.ManagedFieldsOperationApply && entry.Subresource == ""
}

// ownedFields returns our entry in managedFields, or nil if there is no readable one.
func ownedFields(live client.Object) tree {
	for _, entry := range live.GetManagedFields() {
		var owned tree
		if isOurs(entry) && entry.FieldsV1 != nil && json.Unmarshal(entry.FieldsV1.GetRawBytes(), &owned) == nil {
			return owned
		}
	}
	return nil
}

func ownsHash(owned tree) bool {
	metadata, _ := owned["f:metadata"].(tree)
	annotations, _ := metadata["f:annotations"].(tree)
	return annotations["f:"+HashAnnotation] != nil
}

// withoutIdentity leaves out the fields that name an object, which nobody owns.
func withoutIdentity(body tree) tree {
	want := maps.Clone(body)
	delete(want, "apiVersion")
	delete(want, "kind")
	if metadata, ok := want["metadata"].(tree); ok {
		metadata = maps.Clone(metadata)
		delete(metadata, "name")
		delete(metadata, "namespace")
		want["metadata"] = metadata
	}
	return want
}

// firstLost finds a path in want that owned does not cover. With live values
// given, a map that is covered as a whole must also hold them.
func firstLost(want any, owned tree, live any) (string, bool) {
	if len(owned) == 0 {
		_, isObject := want.(tree)
		return "", isObject && live != nil && !contains(live, want)
	}
	switch want := want.(type) {
	case tree:
		values, _ := live.(tree)
		// Sorted, so that the same drift always has the same reason.
		for _, key := range slices.Sorted(maps.Keys(want)) {
			child, ok := owned["f:"+key].(tree)
			if !ok {
				return "." + key, true
			}
			if path, found := firstLost(want[key], child, values[key]); found {
				return "." + key + path, true
			}
		}
	case []any:
		return firstLostItem(want, owned, live)
	}
	return "", false
}

// firstLostItem is firstLost for a list.
func firstLostItem(want []any, owned tree, live any) (string, bool) {
	keys := itemKeys(owned)
	values, _ := live.([]any)
	for i, item := range want {
		at := slices.IndexFunc(keys, func(key itemKey) bool { return key.matches(item) })
		if at < 0 {
			return itemName(item, i), true
		}
		var value any
		if held := slices.IndexFunc(values, keys[at].matches); held >= 0 {
			value = values[held]
		}
		if path, found := firstLost(item, keys[at].owned, value); found {
			return itemName(item, i) + path, true
		}
	}
	return "", false
}

// firstUnwanted finds a path that we own and want lacks.
func firstUnwanted(owned tree, want any) (string, bool) {
	switch want := want.(type) {
	case tree:
		for _, entry := range slices.Sorted(maps.Keys(owned)) {
			key, isField := strings.CutPrefix(entry, "f:")
			if !isField {
				continue
			}
			value, wanted := want[key]
			if !wanted {
				return "." + key, true
			}
			child, _ := owned[entry].(tree)
			if path, found := firstUnwanted(child, value); found {
				return "." + key + path, true
			}
		}
	case []any:
		return firstUnwantedItem(owned, want)
	}
	return "", false
}

// firstUnwantedItem is firstUnwanted for a list.
func firstUnwantedItem(owned tree, want []any) (string, bool) {
	for i, key := range itemKeys(owned) {
		at := slices.IndexFunc(want, key.matches)
		if at < 0 {
			return itemName(key.value, i), true
		}
		if path, found := firstUnwanted(key.owned, want[at]); found {
			return itemName(want[at], at) + path, true
		}
	}
	return "", false
}

// itemKey is how managedFields names one item of a list: by its key fields, or
// in a set by its value.
type itemKey struct {
	value any
	owned tree
}

func itemKeys(owned tree) []itemKey {
	keys := make([]itemKey, 0, len(owned))
	for _, entry := range slices.Sorted(maps.Keys(owned)) {
		if !strings.HasPrefix(entry, "k:") && !strings.HasPrefix(entry, "v:") {
			continue
		}
		var key itemKey
		if json.Unmarshal([]byte(entry[2:]), &key.value) == nil {
			key.owned, _ = owned[entry].(tree)
			keys = append(keys, key)
		}
	}
	return keys
}

// matches lets a key field that item lacks match anything: the server defaults
// a port's protocol, which is part of its key.
func (k itemKey) matches(item any) bool {
	fields, keyed := k.value.(tree)
	object, isObject := item.(tree)
	if !keyed || !isObject {
		return contains(item, k.value)
	}
	for name, value := range fields {
		if have, set := object[name]; set && !contains(have, value) {
			return false
		}
	}
	return true
}

func itemName(item any, index int) string {
	if object, ok := item.(tree); ok {
		if name, ok := object["name"].(string); ok {
			return "[" + name + "]"
		}
	}
	return fmt.Sprintf("[%d]", index)
}

func trimPath(path string) string { return strings.TrimPrefix(path, ".") }
