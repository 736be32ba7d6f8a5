// Package labels decides how the children of a resource are labelled and selected. Start at [Identity].
package labels

import (
	"maps"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/flotilla/flotilla/libs/apis/common"
)

// The labels that Kubernetes recommends for applications.
const (
	Name      = "app.kubernetes.io/name"
	Instance  = "app.kubernetes.io/instance"
	Component = "app.kubernetes.io/component"
	PartOf    = "app.kubernetes.io/part-of"
	ManagedBy = "app.kubernetes.io/managed-by"
)

// The labels that every child and every pod has.
const (
	// Controller names the controller that an object belongs to. Informer caches filter on it.
	Controller = "flotilla.dev/controller"
	// Resource names the custom resource that an object belongs to.
	Resource = "flotilla.dev/resource"
)

// trackingPrefixes start the labels by which deployment tools find their own objects.
var trackingPrefixes = []string{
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

// Identity labels one workload of a resource, and the objects that go with it.
type Identity struct {
	// Controller is the short name of the controller, such as "memcached".
	Controller string
	// Parent is the custom resource.
	Parent metav1.Object
	// Selector selects the workload's pods. It must be the same in every release, because the
	// selector of a workload is immutable.
	Selector map[string]string
}

// Pod returns the labels of the workload's pods. They do not include the parent's labels, because
// editing one of those would then restart the pods.
func (id Identity) Pod() map[string]string {
	ours := map[string]string{
		Controller: id.Controller,
		Resource:   id.Parent.GetName(),
	}
	return Merge(id.Selector, ours)
}

// Common returns the parent's spec.commonLabels, which are for pods too.
func (id Identity) Common() map[string]string {
	given := map[string]string{}
	if parent, ok := id.Parent.(common.Labelled); ok {
		for key, value := range parent.CommonLabels() {
			if !isTrackingLabel(key) {
				given[key] = string(value)
			}
		}
	}
	return given
}

// FromUser returns the labels that the user gave for the children: the parent's own, and the common ones.
func (id Identity) FromUser() map[string]string {
	inherited := maps.Clone(id.Parent.GetLabels())
	maps.DeleteFunc(inherited, func(key, _ string) bool { return isTrackingLabel(key) })
	return Merge(inherited, id.Common())
}

// Meta returns the metadata of a child. It has the labels of the pods, and the user's.
func (id Identity) Meta(name string) metav1.ObjectMeta {
	return metav1.ObjectMeta{
		Name:      name,
		Namespace: id.Parent.GetNamespace(),
		Labels:    Merge(id.FromUser(), id.Pod()),
	}
}

// LabelSelector returns a copy of Selector in the form that workloads take.
func (id Identity) LabelSelector() *metav1.LabelSelector {
	return &metav1.LabelSelector{MatchLabels: maps.Clone(id.Selector)}
}

// Merge returns a map with the entries of all sets, or nil if there are none. If a key is in several
// sets, the last one wins.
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

// isTrackingLabel reports whether a deployment tool finds its objects by that label. If a child had
// it, the tool would prune the child, or report it as out of sync.
func isTrackingLabel(key string) bool {
	if key == Instance || key == ManagedBy {
		return true
	}
	for _, prefix := range trackingPrefixes {
		if strings.HasPrefix(key, prefix) {
			return true
		}
	}
	return false
}
