package app

import (
	"slices"
	"sync"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	k8slabels "k8s.io/apimachinery/pkg/labels"
	toolscache "k8s.io/client-go/tools/cache"
	"sigs.k8s.io/controller-runtime/pkg/cache"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/flotilla/flotilla/libs/kit/labels"
)

func (a App) cacheOptions(namespaces []string) cache.Options {
	options := cache.Options{
		DefaultLabelSelector: k8slabels.SelectorFromSet(k8slabels.Set{labels.Controller: a.Name}),
		DefaultTransform:     deduplicateConfigMapData(),
		// Pods are never applied. Every other kind needs its managedFields.
		ByObject: map[client.Object]cache.ByObject{&corev1.Pod{}: {Transform: cache.TransformStripManagedFields()}},
	}
	resources := a.Resources
	if len(namespaces) == 0 {
		resources = slices.Concat(resources, a.ClusterResources)
	}
	for _, resource := range resources {
		options.ByObject[resource] = cache.ByObject{Label: k8slabels.Everything()}
	}
	for _, kind := range a.Referenced {
		object := &metav1.PartialObjectMetadata{}
		object.SetGroupVersionKind(kind)
		options.ByObject[object] = cache.ByObject{Label: k8slabels.Everything(), Transform: nameAndVersion}
	}
	if len(namespaces) > 0 {
		options.DefaultNamespaces = map[string]cache.Config{}
		for _, namespace := range namespaces {
			options.DefaultNamespaces[namespace] = cache.Config{}
		}
	}
	return options
}

// nameAndVersion drops annotations above all, where kubectl keeps a copy of the whole object.
func nameAndVersion(object any) (any, error) {
	if partial, ok := object.(*metav1.PartialObjectMetadata); ok {
		partial.ObjectMeta = metav1.ObjectMeta{
			Namespace:       partial.Namespace,
			Name:            partial.Name,
			ResourceVersion: partial.ResourceVersion,
		}
	}
	return object, nil
}

// deduplicateConfigMapData keeps one copy of a file that many ConfigMaps have, such as the routers' script.
func deduplicateConfigMapData() toolscache.TransformFunc {
	var lastByName sync.Map
	return func(object any) (any, error) {
		if files, ok := object.(*corev1.ConfigMap); ok {
			for name, text := range files.Data {
				stored, _ := lastByName.Load(name)
				if last, _ := stored.(string); last == text {
					files.Data[name] = last
				} else {
					lastByName.Store(name, text)
				}
			}
		}
		return object, nil
	}
}
