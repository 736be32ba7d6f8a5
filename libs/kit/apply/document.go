package apply

import (
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"fmt"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
)

// HashAnnotation holds the hash of what was last applied to an object.
const HashAnnotation = "flotilla.dev/applied-hash"

// tree is a decoded JSON object. This package works on those and not on Go types, because the
// comparison is the same for every kind.
type tree = map[string]any

// document is what we send to the API server for a desired object.
type document struct {
	// body includes HashAnnotation.
	body tree
	// hash is the hash of body without that annotation.
	hash string
}

func newDocument(desired runtime.Object) (document, error) {
	body, err := toTree(desired)
	if err != nil {
		return document{}, err
	}

	// The server records no owner for status or for unset fields. If we sent them, they would look
	// like drift in every pass.
	delete(body, "status")
	dropUnset(body)

	encoded, err := json.Marshal(body)
	if err != nil {
		return document{}, fmt.Errorf("encoding %T: %w", desired, err)
	}
	sum := sha256.Sum256(encoded)
	hash := hex.EncodeToString(sum[:12])

	if err := unstructured.SetNestedField(body, hash, "metadata", "annotations", HashAnnotation); err != nil {
		return document{}, fmt.Errorf("annotating %T: %w", desired, err)
	}
	return document{body: body, hash: hash}, nil
}

// toTree returns a copy of object that the caller may change.
func toTree(object runtime.Object) (tree, error) {
	if untyped, ok := object.(runtime.Unstructured); ok {
		return runtime.DeepCopyJSON(untyped.UnstructuredContent()), nil
	}

	body, err := runtime.DefaultUnstructuredConverter.ToUnstructured(object)
	if err != nil {
		return nil, fmt.Errorf("converting %T: %w", object, err)
	}
	return body, nil
}

// dropUnset removes nulls and empty lists. Empty objects stay, because `emptyDir: {}` has a meaning.
func dropUnset(value any) {
	switch value := value.(type) {
	case tree:
		for key, child := range value {
			if isUnset(child) {
				delete(value, key)
			} else {
				dropUnset(child)
			}
		}
	case []any:
		for _, item := range value {
			dropUnset(item)
		}
	}
}

func isUnset(value any) bool {
	if list, isList := value.([]any); isList {
		return len(list) == 0
	}
	return value == nil
}

// contains reports whether live has every value of want. Objects in live may have more keys, because
// the server adds defaults. Lists must have the same length.
func contains(live, want any) bool {
	switch want := want.(type) {
	case tree:
		object, ok := live.(tree)
		if !ok {
			return false
		}
		for key, value := range want {
			if !contains(object[key], value) {
				return false
			}
		}
		return true

	case []any:
		list, ok := live.([]any)
		if !ok || len(list) != len(want) {
			return false
		}
		for i := range want {
			if !contains(list[i], want[i]) {
				return false
			}
		}
		return true

	default:
		return live == want
	}
}
