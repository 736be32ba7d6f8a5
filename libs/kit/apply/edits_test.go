package apply_test

import (
	"maps"
	"slices"

	"k8s.io/apimachinery/pkg/runtime"
)

// This file has the edits that property_test.go makes to JSON documents.

// path leads into a JSON document. Each step is a key, as a string, or an index, as an int.
type path []any

func (p path) with(step any) path {
	return append(slices.Clone(p), step)
}

// topField returns the first step, such as "spec".
func (p path) topField() string {
	return p[0].(string)
}

func (p path) endsInField() bool {
	_, isKey := p[len(p)-1].(string)
	return isKey
}

// atomicFields are the fields that the fixtures' schemas treat as one value. The list is taken from
// the API reference, so that the test does not rely on managedFields as the code does.
var atomicFields = []string{
	"args", "drop", "fieldRef", "labelSelector", "nodeSelector", "podMetricsEndpoints",
	"rules", "selector", "servers", "tls", "tolerations", "volumeClaimTemplates",
}

func (p path) isInAtomicField() bool {
	for _, step := range p {
		key, _ := step.(string)
		if slices.Contains(atomicFields, key) {
			return true
		}
	}
	return false
}

// pathsIn returns the path of every plain value below prefix, and of every object or list that holds
// one. It leaves out the document itself and its top-level objects.
func pathsIn(value any, prefix path) []path {
	var found []path
	switch value := value.(type) {
	case nil:
		return nil
	case map[string]any:
		for _, key := range slices.Sorted(maps.Keys(value)) {
			found = append(found, pathsIn(value[key], prefix.with(key))...)
		}
	case []any:
		for index, item := range value {
			found = append(found, pathsIn(item, prefix.with(index))...)
		}
	default:
		return []path{prefix}
	}

	if len(found) > 0 && len(prefix) > 1 {
		found = append(found, prefix)
	}
	return found
}

// valueEdit returns what replaces a value, or nil to remove it.
type valueEdit func(value any) any

// editAt makes an edit at a path in value, and returns the result.
func editAt(value any, at path, change valueEdit) any {
	if len(at) == 0 {
		return change(value)
	}

	switch step := at[0].(type) {
	case string:
		object := value.(map[string]any)
		object[step] = editAt(object[step], at[1:], change)
		if object[step] == nil {
			delete(object, step)
		}
	case int:
		list := value.([]any)
		list[step] = editAt(list[step], at[1:], change)
		if list[step] == nil {
			return slices.Delete(list, step, step+1)
		}
	}
	return value
}

func removeValue(any) any {
	return nil
}

// changeValue changes a plain value, and removes an object or a list.
func changeValue(value any) any {
	switch value := value.(type) {
	case bool:
		return !value
	case int64:
		return value + 1
	case string:
		// Four characters keep base64 valid.
		return "xxxx" + value
	default:
		return nil
	}
}

// addToValue adds something that the fixtures do not set to an object or a list.
func addToValue(value any) any {
	switch value := value.(type) {
	case map[string]any:
		value["theirs"] = "xxxx"
		return value
	case []any:
		return append(value, copyWithOtherKey(value[0]))
	default:
		return value
	}
}

// copyWithOtherKey returns a list item like that one, which can be in the same list.
func copyWithOtherKey(item any) any {
	fields, isObject := runtime.DeepCopyJSONValue(item).(map[string]any)
	if !isObject {
		return changeValue(item)
	}

	for _, key := range []string{"name", "mountPath", "containerPort", "port", "key", "topologyKey"} {
		if number, isNumber := fields[key].(int64); isNumber {
			// The next number may be that of the next item.
			fields[key] = number + 100
		} else if fields[key] != nil {
			fields[key] = changeValue(fields[key])
		}
	}
	return fields
}
