// Package labels decides how the children of a resource are labelled and selected.
package labels

import (
	"maps"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// The recommended Kubernetes labels.
const (
	Name      = "app.kubernetes.io/name"
	Instance  = "app.kubernetes.io/instance"
	Component = "app.kubernetes.io/component"
	PartOf    = "app.kubernetes.io/part-of"
	ManagedBy = "app.kubernetes.io/managed-by"
)

const (
	// Controller names the controller that an object belongs to. Caches filter on it.
	Controller = "flotilla.dev/controller"
	// Resource names the custom resource that an object belongs to.
	Resource = "flotilla.dev/resource"
)

// trackingPrefixes mark labels by which a deployment tool finds its own objects.
// On a child, one would make that tool prune it or report it as out of sync.
var trackingPrefixes = []string{
	Instance, ManagedBy,
	"applyset.kubernetes.io/",
	"argocd.argoproj.io/",
	"config.k8s.io/",
	"configmanagement.gke.io/",
	"configsync.gke.io/",
	"helm.sh/",
	"helm.toolkit.fluxcd.io/",
	"kapp.k14s.io/",
	"kustomize.toolkit.fluxcd.io/",
	"objectset.rio.cattle.io/",
}

// Identity labels one workload of a resource and the objects around it.
type Identity struct {
	// Controller is the short name of the controller, such as "memcached".
	Controller string
	// Parent is the custom resource.
	Parent metav1.Object
	// Selector picks the workload's pods. It must never change between releases.
	Selector map[string]string
}

// Pod returns the labels of the workload's pods. The parent's labels stay off
// pods, because editing one would otherwise restart them.
func (id Identity) Pod() map[string]string {
	return Merge(id.Selector, map[string]string{Controller: id.Controller, Resource: id.Parent.GetName()})
}

// Meta returns the metadata of a child, which also carries the parent's labels.
func (id Identity) Meta(name string) metav1.ObjectMeta {
	return metav1.ObjectMeta{
		Name:      name,
		Namespace: id.Parent.GetNamespace(),
		Labels:    Merge(propagated(id.Parent.GetLabels()), id.Pod()),
	}
}

// LabelSelector returns Selector in the form that workloads take.
func (id Identity) LabelSelector() *metav1.LabelSelector {
	return &metav1.LabelSelector{MatchLabels: maps.Clone(id.Selector)}
}

// Merge returns the union of sets, in which later ones win. An empty union is nil.
func Merge(sets ...map[string]string) map[string]string {
	merged := map[string]string{}
	for _, set := range sets {
		maps.Copy(merged, set)
	}
	if len(merged) == 0 {
		return nil
	}
	return merged
}

func propagated(parent map[string]string) map[string]string {
	kept := maps.Clone(parent)
	maps.DeleteFunc(kept, func(key, _ string) bool {
		for _, prefix := range trackingPrefixes {
			if key == prefix || strings.HasSuffix(prefix, "/") && strings.HasPrefix(key, prefix) {
				return true
			}
		}
		return false
	})
	return kept
}
