package apply

import (
	"context"
	"encoding/json"
	"fmt"
	"reflect"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

// Applier brings objects to their desired state with as few writes as it can.
type Applier struct {
	// Client writes, and reads from a cache that keeps managedFields.
	Client client.Client
	// Reader reads from the API server.
	Reader client.Reader
	// Predecessors are field managers whose fields become ours, so that those we
	// do not want are removed.
	Predecessors []string
	// Memo, if set, saves comparisons. It serves the children of one resource.
	Memo *Memo
	// ExpectAbsent says that an object which the cache lacks probably does not exist. Apply then tries to create
	// it without reading it first. It changes no result.
	ExpectAbsent bool
}

// Apply writes desired if ShouldUpdate says so, then overwrites it with the live object. The Reason
// is zero if nothing was written.
//
// If the object exists, admit sees it first, and may return an error or adjust desired. It can be
// called twice, and may be nil.
func (a Applier) Apply(
	ctx context.Context, desired client.Object, admit func(live client.Object) error,
) (Reason, error) {
	kind, err := a.Client.GroupVersionKindFor(desired)
	if err != nil {
		return Reason{}, fmt.Errorf("looking up the kind of %T: %w", desired, err)
	}
	desired.GetObjectKind().SetGroupVersionKind(kind)

	live, reason, err := a.inspect(ctx, a.Client, desired, admit)
	if a.ExpectAbsent && reason == reasonAbsent && a.tryCreate(ctx, desired) {
		return reason, nil
	}
	if err != nil || reason.needsWrite() {
		// The cache lags behind our own writes, and misses an object that lost its label.
		// So ask the API server before refusing, and before a write that could change an existing object.
		live, reason, err = a.inspect(ctx, a.Reader, desired, admit)
	}
	if err != nil {
		return Reason{}, err
	}

	if reason.needsWrite() {
		live, err = a.write(ctx, live, desired)
		if err != nil {
			return Reason{}, err
		}
	}
	overwrite(desired, live)
	return reason, nil
}

// inspect returns the live object, or nil if there is none, and why it needs writing.
func (a Applier) inspect(
	ctx context.Context, reader client.Reader, desired client.Object, admit func(client.Object) error,
) (client.Object, Reason, error) {
	live := blank(desired)
	err := reader.Get(ctx, client.ObjectKeyFromObject(desired), live)
	if apierrors.IsNotFound(err) {
		return nil, reasonAbsent, nil
	}
	if err != nil {
		return nil, Reason{}, fmt.Errorf("reading it: %w", err)
	}
	if admit != nil {
		if err := admit(live); err != nil {
			return nil, Reason{}, err
		}
	}

	entry := a.Memo.entryFor(live, desired)
	if a.Memo.isUpToDate(entry) {
		return live, Reason{}, nil
	}
	update, reason := ShouldUpdate(live, desired)
	if !update {
		a.Memo.markUpToDate(entry)
	}
	return live, reason, nil
}

// write applies desired over live, which may be nil, and returns the result.
func (a Applier) write(ctx context.Context, live, desired client.Object) (client.Object, error) {
	doc, err := newDocument(desired)
	if err != nil {
		return nil, err
	}
	if live != nil {
		if err := a.takeOverFields(ctx, live); err != nil {
			return nil, err
		}
	}

	written, err := a.send(ctx, desired, doc)
	if live != nil && apierrors.IsInvalid(err) && !IsImmutable(err) {
		resolved, resolveErr := a.resolveMergeConflict(ctx, live, doc, err)
		if resolveErr != nil {
			return nil, resolveErr
		}
		if resolved {
			written, err = a.send(ctx, desired, doc)
		}
	}
	if err != nil {
		return nil, err
	}
	a.rememberWrite(written, desired)

	if err := a.dropTemporaryManagers(ctx, written); err != nil {
		return nil, err
	}
	return written, nil
}

// rememberWrite lets the pass that the write's own event brings skip the comparison. written must be the API server's
// answer to the apply. A later version could have someone else's edit.
func (a Applier) rememberWrite(written, desired client.Object) {
	a.Memo.markUpToDate(a.Memo.entryFor(written, desired))
}

func (a Applier) send(ctx context.Context, desired client.Object, doc document) (client.Object, error) {
	body, err := json.Marshal(doc.body)
	if err != nil {
		return nil, fmt.Errorf("encoding %T: %w", desired, err)
	}

	written := blank(desired)
	patch := client.RawPatch(types.ApplyPatchType, body)
	err = a.Client.Patch(ctx, written, patch, client.FieldOwner(Manager), client.ForceOwnership)
	return written, err //nolint:wrapcheck // Callers quote the server's refusal in conditions, and name the object.
}

// blank returns an empty object with the type and name of like.
func blank(like client.Object) client.Object {
	object, _ := reflect.New(reflect.TypeOf(like).Elem()).Interface().(client.Object)
	object.GetObjectKind().SetGroupVersionKind(like.GetObjectKind().GroupVersionKind())
	object.SetNamespace(like.GetNamespace())
	object.SetName(like.GetName())
	return object
}

func overwrite(target, source client.Object) {
	reflect.ValueOf(target).Elem().Set(reflect.ValueOf(source).Elem())
}
