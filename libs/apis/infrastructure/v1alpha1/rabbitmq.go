package v1alpha1

import (
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"

	"github.com/flotilla/flotilla/libs/apis/common"
)

// Rabbitmq is one RabbitMQ server with a volume. Clients connect to rabbitmq-<name>:5672.
//
// +kubebuilder:object:root=true
// +kubebuilder:resource:path=rabbitmqs,categories=flotilla
// +kubebuilder:subresource:status
// +kubebuilder:metadata:annotations={"helm.sh/resource-policy=keep","argocd.argoproj.io/sync-options=Prune=false,Delete=false","kustomize.toolkit.fluxcd.io/prune=disabled"}
// +kubebuilder:printcolumn:name="Ready",type=string,JSONPath=`.status.conditions[?(@.type=="Ready")].status`
// +kubebuilder:printcolumn:name="Reason",type=string,JSONPath=`.status.conditions[?(@.type=="Ready")].reason`
// +kubebuilder:printcolumn:name="Endpoint",type=string,JSONPath=`.status.endpoint`
// +kubebuilder:printcolumn:name="Age",type=date,JSONPath=`.metadata.creationTimestamp`
// +kubebuilder:printcolumn:name="Message",type=string,priority=1,JSONPath=`.status.conditions[?(@.type=="Ready")].message`
// +kubebuilder:validation:XValidation:rule="oldSelf.hasValue() || size(self.metadata.name) <= 54",optionalOldSelf=true,message="metadata.name must have at most 54 characters, so that the names of its children fit"
// +kubebuilder:validation:XValidation:rule="oldSelf.hasValue() || !self.metadata.name.contains('.')",optionalOldSelf=true,message="metadata.name must not contain a dot, because it becomes part of a Service name"
type Rabbitmq struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitempty"`

	// spec is the desired state of the server.
	Spec RabbitmqSpec `json:"spec"`

	// status is the state that the controller last observed.
	// +optional
	// +kubebuilder:default={"observedGeneration":-1}
	Status RabbitmqStatus `json:"status,omitzero"`
}

// RabbitmqSpec describes a server. The default size of its volume is 1Gi.
type RabbitmqSpec struct {
	// authSecret names a Secret with the keys username and password, with which clients log in.
	// A change to either restarts the server.
	AuthSecret ObjectName `json:"authSecret"`

	// policies have no effect. They are accepted so that manifests for openstack-operator, which also ignored
	// them, still apply.
	// +optional
	// +listType=atomic
	// +kubebuilder:validation:MaxItems=64
	Policies []runtime.RawExtension `json:"policies,omitempty"`

	Volume             `json:",inline"`
	common.PodSettings `json:",inline"`

	// monitoring controls the PodMonitor and PrometheusRule.
	// +optional
	Monitoring common.Monitoring `json:"monitoring,omitzero"`

	// suspend stops the controller from changing anything. Deletion still works.
	// +optional
	Suspend bool `json:"suspend,omitempty"`
}

// RabbitmqStatus is the observed state of a server.
type RabbitmqStatus struct {
	common.Status `json:",inline"`

	// endpoint is the host and port that clients connect to.
	// +optional
	Endpoint string `json:"endpoint,omitempty"`
}

// CommonStatus implements common.Resource.
func (r *Rabbitmq) CommonStatus() *common.Status { return &r.Status.Status }

// Suspended implements common.Resource.
func (r *Rabbitmq) Suspended() bool { return r.Spec.Suspend }

// RabbitmqList is a list of Rabbitmq resources.
//
// +kubebuilder:object:root=true
type RabbitmqList struct {
	metav1.TypeMeta `json:",inline"`
	metav1.ListMeta `json:"metadata,omitempty"`
	Items           []Rabbitmq `json:"items"`
}
