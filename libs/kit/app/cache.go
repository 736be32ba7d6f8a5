package app

import (
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	k8slabels "k8s.io/apimachinery/pkg/labels"
	toolscache "k8s.io/client-go/tools/cache"
	"sigs.k8s.io/controller-runtime/pkg/cache"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/flotilla/flotilla/libs/kit/labels"
	"github.com/flotilla/flotilla/libs/kit/syncmap"
)

// cacheOptions keep the informer cache small, whatever else runs in the cluster. By default it holds
// only the objects with this controller's label.
func (a App) cacheOptions(options options) cache.Options {
	byObject := map[client.Object]cache.ByObject{}

	// Package apply needs the managedFields of every other kind, but pods are never applied.
	byObject[&corev1.Pod{}] = cache.ByObject{Transform: cache.TransformStripManagedFields()}

	for _, resource := range a.Resources {
		byObject[resource] = cache.ByObject{Label: k8slabels.Everything()}
	}
	if options.clusterWide() {
		for _, resource := range a.ClusterResources {
			byObject[resource] = cache.ByObject{Label: k8slabels.Everything()}
		}
	}

	for _, kind := range a.Referenced {
		object := &metav1.PartialObjectMetadata{}
		object.SetGroupVersionKind(kind)
		byObject[object] = cache.ByObject{Label: k8slabels.Everything(), Transform: keepNameAndVersion}
	}

	settings := cache.Options{
		DefaultLabelSelector: k8slabels.SelectorFromSet(k8slabels.Set{labels.Controller: a.Name}),
		DefaultTransform:     deduplicateConfigMapData(),
		ByObject:             byObject,
	}
	if !options.clusterWide() {
		settings.DefaultNamespaces = map[string]cache.Config{}
		for _, namespace := range options.namespaces {
			settings.DefaultNamespaces[namespace] = cache.Config{}
		}
	}
	return settings
}

// keepNameAndVersion drops the rest of an object's metadata. That matters most for annotations,
// where `kubectl apply` keeps a copy of the whole object.
func keepNameAndVersion(object any) (any, error) {
	if partial, ok := object.(*metav1.PartialObjectMetadata); ok {
		partial.ObjectMeta = metav1.ObjectMeta{
			Namespace:       partial.Namespace,
			Name:            partial.Name,
			ResourceVersion: partial.ResourceVersion,
		}
	}
	return object, nil
}

// deduplicateConfigMapData returns a transform that keeps one copy in memory of a value that many
// ConfigMaps have under the same key, such as the routers' script.
func deduplicateConfigMapData() toolscache.TransformFunc {
	var lastValues syncmap.Map[string, string]

	return func(object any) (any, error) {
		configMap, ok := object.(*corev1.ConfigMap)
		if !ok {
			return object, nil
		}

		for key, value := range configMap.Data {
			last, _ := lastValues.Load(key)
			if last == value {
				// The strings are equal, but this one shares its bytes with the other ConfigMaps.
				configMap.Data[key] = last
			} else {
				lastValues.Store(key, value)
			}
		}
		return configMap, nil
	}
}
