// Package api holds the example's kind. A real controller's goes into libs/apis.
//
// +kubebuilder:object:generate=true
// +groupName=example.flotilla.dev
// +versionName=v1
package api

import (
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/flotilla/flotilla/libs/apis/common"
)

// AddToScheme registers the kind.
func AddToScheme(scheme *runtime.Scheme) error {
	version := schema.GroupVersion{Group: "example.flotilla.dev", Version: "v1"}
	scheme.AddKnownTypes(version, &Website{}, &WebsiteList{})
	metav1.AddToGroupVersion(scheme, version)
	return nil
}

// Website serves one page.
//
// +kubebuilder:object:root=true
// +kubebuilder:resource:categories=flotilla
// +kubebuilder:metadata:annotations={"helm.sh/resource-policy=keep","argocd.argoproj.io/sync-options=Prune=false,Delete=false","kustomize.toolkit.fluxcd.io/prune=disabled"}
// +kubebuilder:subresource:status
// +kubebuilder:printcolumn:name="Ready",type=string,JSONPath=`.status.conditions[?(@.type=="Ready")].status`
// +kubebuilder:printcolumn:name="Endpoint",type=string,JSONPath=`.status.endpoint`
// +kubebuilder:printcolumn:name="Age",type=date,JSONPath=`.metadata.creationTimestamp`
// +kubebuilder:validation:XValidation:rule="self.metadata.name.matches('^[a-z0-9-]{1,55}$')",message="metadata.name must have at most 55 characters and no dot"
type Website struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitempty"`

	Spec WebsiteSpec `json:"spec"`
	// +optional
	// +kubebuilder:default={"observedGeneration":-1}
	Status WebsiteStatus `json:"status,omitzero"`
}

// WebsiteSpec describes a website.
type WebsiteSpec struct {
	// page is what the site serves. Changing it restarts nothing.
	// +kubebuilder:validation:MaxLength=65536
	Page string `json:"page"`

	// replicas is the number of servers.
	// +kubebuilder:default=2
	// +kubebuilder:validation:Minimum=1
	Replicas int32 `json:"replicas,omitempty"`

	// suspend stops the controller from changing anything.
	Suspend bool `json:"suspend,omitempty"`

	common.PodSettings `json:",inline"`
}

// WebsiteStatus is the state of a website.
type WebsiteStatus struct {
	common.Status `json:",inline"`

	// endpoint is the site's URL.
	Endpoint string `json:"endpoint,omitempty"`
}

// CommonStatus implements common.Resource.
func (w *Website) CommonStatus() *common.Status { return &w.Status.Status }

// Suspended implements common.Resource.
func (w *Website) Suspended() bool { return w.Spec.Suspend }

// WebsiteList is a list of websites.
//
// +kubebuilder:object:root=true
type WebsiteList struct {
	metav1.TypeMeta `json:",inline"`
	metav1.ListMeta `json:"metadata,omitempty"`
	Items           []Website `json:"items"`
}
