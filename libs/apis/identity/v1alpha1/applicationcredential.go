package v1alpha1

import (
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/flotilla/flotilla/libs/apis/common"
)

// ApplicationCredential is a Keystone application credential of a cloud's admin. The controller writes
// its id and secret to the Secret <name>-application-credential, in the cloud's namespace.
//
// +kubebuilder:object:root=true
// +kubebuilder:resource:scope=Cluster
// +kubebuilder:subresource:status
// +kubebuilder:metadata:annotations={"helm.sh/resource-policy=keep","argocd.argoproj.io/sync-options=Prune=false,Delete=false","kustomize.toolkit.fluxcd.io/prune=disabled"}
// +kubebuilder:printcolumn:name="Ready",type=string,JSONPath=`.status.conditions[?(@.type=="Ready")].status`
// +kubebuilder:printcolumn:name="Reason",type=string,JSONPath=`.status.conditions[?(@.type=="Ready")].reason`
// +kubebuilder:printcolumn:name="ID",type=string,JSONPath=`.status.id`
// +kubebuilder:printcolumn:name="Age",type=date,JSONPath=`.metadata.creationTimestamp`
// +kubebuilder:printcolumn:name="Message",type=string,priority=1,JSONPath=`.status.conditions[?(@.type=="Ready")].message`
// +kubebuilder:validation:XValidation:rule="size(self.metadata.name) <= 63",message="metadata.name must have at most 63 characters, because it becomes a label"
type ApplicationCredential struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitempty"`

	// spec says in which cloud the credential is created.
	// +optional
	// +kubebuilder:default={}
	Spec ApplicationCredentialSpec `json:"spec"`

	// status is the state that the controller last observed.
	// +optional
	// +kubebuilder:default={"observedGeneration":-1}
	Status Status `json:"status,omitzero"`
}

// ApplicationCredentialSpec is the desired state of an ApplicationCredential.
type ApplicationCredentialSpec struct {
	Registration `json:",inline"`
}

// CommonStatus implements common.Resource.
func (r *ApplicationCredential) CommonStatus() *common.Status { return &r.Status.Status }

// Suspended implements common.Resource.
func (r *ApplicationCredential) Suspended() bool { return r.Spec.Suspend }

// ApplicationCredentialList is a list of ApplicationCredential resources.
//
// +kubebuilder:object:root=true
type ApplicationCredentialList struct {
	metav1.TypeMeta `json:",inline"`
	metav1.ListMeta `json:"metadata,omitempty"`
	Items           []ApplicationCredential `json:"items"`
}
