package apply

import (
	"context"
	"maps"

	"sigs.k8s.io/controller-runtime/pkg/client"
)

// unusedVersion is a resourceVersion that no object has: it is the revision of an empty etcd.
const unusedVersion = "1"

// tryCreate creates desired, and overwrites it with the result. It never changes an object that exists. If it
// reports false, the caller has to read the object and find out why.
//
// Server-side apply has no option for this. But the API server refuses an apply that names another
// resourceVersion than the live object's, and ignores that version if there is no object.
func (a Applier) tryCreate(ctx context.Context, desired client.Object) bool {
	doc, err := newDocument(desired)
	if err != nil {
		return false
	}

	metadata, _ := doc.body["metadata"].(tree)
	metadata = maps.Clone(metadata)
	metadata["resourceVersion"] = unusedVersion
	conditional := document{body: maps.Clone(doc.body), hash: doc.hash}
	conditional.body["metadata"] = metadata

	created, err := a.send(ctx, desired, conditional)
	if err != nil {
		return false
	}
	a.rememberWrite(created, desired)
	overwrite(desired, created)
	return true
}
