package apply

import (
	"maps"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/json"
	"k8s.io/client-go/kubernetes/scheme"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

// Manager is the field manager under which every controller applies.
const Manager = "flotilla"

// Cause is the category of a Reason.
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

// Reason explains a write. It names fields but never their values, so it is safe to log for a
// Secret. The zero Reason means that no write is needed.
type Reason struct {
	Cause Cause
	// Detail names the field, if that is known.
	Detail string
}

func (r Reason) String() string {
	return r.Detail
}

func (r Reason) needsWrite() bool {
	return r != Reason{}
}

var reasonAbsent = Reason{Cause: Absent, Detail: "it does not exist"}

// ShouldUpdate reports whether desired has to be applied over live, and why. live is nil for an
// object that does not exist, and must otherwise have its managedFields. desired must have its
// apiVersion and kind. Neither is modified.
func ShouldUpdate(live, desired client.Object) (bool, Reason) {
	reason := compare(live, desired)
	return reason.needsWrite(), reason
}

func compare(live, desired client.Object) Reason {
	doc, err := newDocument(desired)
	if err != nil {
		// The write fails with the same error, and reports it.
		return Reason{Cause: Changed, Detail: err.Error()}
	}
	if live == nil {
		return reasonAbsent
	}

	owned := ownedFields(live)
	if owned == nil {
		return Reason{Cause: Changed, Detail: "none of its fields is ours yet"}
	}
	want := withoutIdentity(doc.body)

	// If someone else edited the hash, we no longer own it, and that is reported as drift below.
	if live.GetAnnotations()[HashAnnotation] != doc.hash && ownsHash(owned) {
		return explainChange(owned, want)
	}

	// managedFields cannot tell an atomic map that we own from a map of a custom kind whose only
	// key was taken from us. So for custom kinds, the values of such maps are compared too. They are
	// not for built-in kinds, where a webhook that rewrites an atomic map would cause endless writes.
	var liveValues any
	if !isBuiltIn(desired) {
		body, err := toTree(live)
		if err != nil {
			return Reason{Cause: Changed, Detail: err.Error()}
		}
		liveValues = body
	}

	if path, found := firstLost(want, owned, liveValues); found {
		return Reason{Cause: Drifted, Detail: strings.TrimPrefix(path, ".") + " was changed or removed"}
	}
	return Reason{}
}

// explainChange says how want differs from what we last applied, as far as managedFields show that.
func explainChange(owned, want tree) Reason {
	if path, found := firstUnwanted(owned, want); found {
		return Reason{Cause: Changed, Detail: strings.TrimPrefix(path, ".") + " is no longer wanted"}
	}
	return Reason{Cause: Changed, Detail: "the wanted state changed"}
}

func isBuiltIn(object client.Object) bool {
	group := object.GetObjectKind().GroupVersionKind().Group
	return scheme.Scheme.IsGroupRegistered(group)
}

// isOurEntry reports whether an entry of managedFields records our apply.
func isOurEntry(entry metav1.ManagedFieldsEntry) bool {
	return entry.Manager == Manager && entry.Operation == metav1.ManagedFieldsOperationApply && entry.Subresource == ""
}

// ownedFields returns the fields of our entry in managedFields, or nil if there is no readable one.
func ownedFields(live client.Object) tree {
	for _, entry := range live.GetManagedFields() {
		if !isOurEntry(entry) || entry.FieldsV1 == nil {
			continue
		}

		var owned tree
		if err := json.Unmarshal(entry.FieldsV1.GetRawBytes(), &owned); err == nil {
			return owned
		}
	}
	return nil
}

func ownsHash(owned tree) bool {
	metadata, _ := owned[fieldPrefix+"metadata"].(tree)
	annotations, _ := metadata[fieldPrefix+"annotations"].(tree)
	return annotations[fieldPrefix+HashAnnotation] != nil
}

// withoutIdentity returns body without the fields that identify the object, which no manager owns.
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
