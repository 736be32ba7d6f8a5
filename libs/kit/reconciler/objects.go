package reconciler

import (
	"context"
	"fmt"
	"reflect"

	"k8s.io/apimachinery/pkg/api/equality"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/flotilla/flotilla/libs/kit/labels"
	"github.com/flotilla/flotilla/libs/kit/owner"
)

// Get reads an object, whoever created it, and reports whether it exists. It asks the API server
// if the cache does not have it. The kind must be among the controller's Children.
func (p *Pass) Get(ctx context.Context, key client.ObjectKey, object client.Object) (bool, error) {
	err := p.client.Get(ctx, key, object)
	if apierrors.IsNotFound(err) {
		err = p.reader.Get(ctx, key, object)
	}
	if apierrors.IsNotFound(err) {
		return false, nil
	}
	if err != nil {
		return false, fmt.Errorf("reading %s: %w", key.Name, err)
	}
	return true, nil
}

// Find reads the child of that name into object, which must be empty and stays empty if there is
// none. It also finds a predecessor's child, which the cache does not hold, but never an object
// that Apply would refuse as someone else's.
func (p *Pass) Find(ctx context.Context, id labels.Identity, name string, object client.Object) error {
	desired := id.Meta(name)
	found, err := p.Get(ctx, client.ObjectKey{Namespace: desired.Namespace, Name: name}, object)
	if err != nil {
		return err
	}

	ours := found && owner.Check(p.resource, object, &desired) == nil
	if found && !ours {
		reflect.ValueOf(object).Elem().SetZero()
	}
	return nil
}

// Patch calls mutate, and patches object if that changed it. It is for objects that the controller
// does not apply, such as pods. An object that is gone is not an error. After an error, object is
// as it was before, so that another call tries again.
func (p *Pass) Patch(ctx context.Context, object client.Object, mutate func()) error {
	before, _ := object.DeepCopyObject().(client.Object)
	mutate()
	if equality.Semantic.DeepEqual(before, object) {
		return nil
	}

	// This puts the UID into the patch, so that it cannot change a later object of the same name.
	before.SetUID("")
	err := p.client.Patch(ctx, object, client.MergeFrom(before))
	if client.IgnoreNotFound(err) != nil {
		before.SetUID(object.GetUID())
		reflect.ValueOf(object).Elem().Set(reflect.ValueOf(before).Elem())
		return fmt.Errorf("updating %s: %w", object.GetName(), err)
	}
	return nil
}

// childListOptions select the cached objects that carry this resource's label.
func (p *Pass) childListOptions() []client.ListOption {
	return []client.ListOption{
		client.InNamespace(p.resource.GetNamespace()),
		client.MatchingFields{resourceIndex: p.resource.GetName()},
	}
}

// list returns the cached objects of a kind. They are not copies, and must not be changed.
func (d *dependencies) list(
	ctx context.Context, kind schema.GroupVersionKind, options ...client.ListOption,
) ([]client.Object, error) {
	empty, err := d.client.Scheme().New(kind.GroupVersion().WithKind(kind.Kind + "List"))
	if err != nil {
		return nil, fmt.Errorf("creating a list of %s: %w", kind.Kind, err)
	}
	list, ok := empty.(client.ObjectList)
	if !ok {
		return nil, fmt.Errorf("%T is not a list", empty)
	}

	options = append(options, client.UnsafeDisableDeepCopy)
	if err := d.client.List(ctx, list, options...); err != nil {
		return nil, fmt.Errorf("listing %s: %w", kind.Kind, err)
	}

	var objects []client.Object
	err = meta.EachListItem(list, func(item runtime.Object) error {
		if object, ok := item.(client.Object); ok {
			objects = append(objects, object)
		}
		return nil
	})
	if err != nil {
		return nil, fmt.Errorf("reading the list of %s: %w", kind.Kind, err)
	}
	return objects, nil
}

func (d *dependencies) allResources(ctx context.Context) ([]client.Object, error) {
	return d.list(ctx, d.kind)
}

func kindOf(c client.Client, object client.Object) (schema.GroupVersionKind, error) {
	kind, err := c.GroupVersionKindFor(object)
	if err != nil {
		return kind, fmt.Errorf("looking up the kind of %T: %w", object, err)
	}
	return kind, nil
}
