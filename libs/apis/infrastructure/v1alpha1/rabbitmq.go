package v1alpha1

import (
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"

	"github.com/flotilla/flotilla/libs/apis/common"
)

// Rabbitmq is a RabbitMQ server, or a cluster of three. Clients connect to rabbitmq-<name>:5672, or with TLS to
// port 5671.
//
// +kubebuilder:object:root=true
// +kubebuilder:resource:path=rabbitmqs,shortName=rabbit,categories=flotilla
// +kubebuilder:subresource:status
// +kubebuilder:metadata:annotations={"helm.sh/resource-policy=keep","argocd.argoproj.io/sync-options=Prune=false,Delete=false","kustomize.toolkit.fluxcd.io/prune=disabled"}
// +kubebuilder:printcolumn:name="Ready",type=string,JSONPath=`.status.conditions[?(@.type=="Ready")].status`
// +kubebuilder:printcolumn:name="Reason",type=string,JSONPath=`.status.conditions[?(@.type=="Ready")].reason`
// +kubebuilder:printcolumn:name="Endpoint",type=string,JSONPath=`.status.endpoint`
// +kubebuilder:printcolumn:name="Age",type=date,JSONPath=`.metadata.creationTimestamp`
// +kubebuilder:printcolumn:name="Message",type=string,priority=1,JSONPath=`.status.conditions[?(@.type=="Ready")].message`
// +kubebuilder:validation:XValidation:rule="oldSelf.hasValue() || size(self.metadata.name) <= 54",optionalOldSelf=true,message="metadata.name must have at most 54 characters, so that the names of its children fit"
// +kubebuilder:validation:XValidation:rule="oldSelf.hasValue() || !self.metadata.name.contains('.')",optionalOldSelf=true,message="metadata.name must not contain a dot, because it becomes part of a Service name"
// +kubebuilder:validation:XValidation:rule="!has(self.spec.nodes) || size(self.metadata.name) <= 43",message="metadata.name must have at most 43 characters with spec.nodes, so that the names of its pods fit"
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

// RabbitmqSpec describes a server. The default size of its volume is 1Gi, or 4Gi for each node if nodes is set.
//
// +kubebuilder:validation:XValidation:rule="has(self.nodes) == has(oldSelf.nodes)",fieldPath=".nodes",message="cannot be added or removed, since the data is stored under the names of the nodes; create another Rabbitmq"
// +kubebuilder:validation:XValidation:rule="!has(self.tls) || has(self.nodes)",fieldPath=".tls",message="needs nodes; 1 is enough"
type RabbitmqSpec struct {
	// authSecret names a Secret with the keys username and password, with which clients log in.
	// A change to either restarts the server.
	AuthSecret ObjectName `json:"authSecret"`

	// nodes makes the server a cluster, of 1 or 3 nodes. It can go from 1 to 3, but cannot be added later.
	// +optional
	// +kubebuilder:validation:Enum=1;3
	// +kubebuilder:validation:XValidation:rule="self >= oldSelf",message="cannot shrink"
	Nodes int32 `json:"nodes,omitempty"`

	// tls makes clients connect with TLS, on port 5671.
	// +optional
	TLS *RabbitmqTLS `json:"tls,omitempty"`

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

	// commonLabels are added to every pod, claim and other object of this resource. Changing
	// them replaces the pods. The controller's own labels win, and then podLabels.
	// +optional
	CommonLabels common.Labels `json:"commonLabels,omitempty"`

	// suspend stops the controller from changing anything. Deletion still works.
	// +optional
	Suspend bool `json:"suspend,omitempty"`
}

// RabbitmqTLS configures TLS for a server's clients.
type RabbitmqTLS struct {
	// secretName names a Secret with tls.crt, tls.key and ca.crt. The certificate must be valid for
	// rabbitmq-<name>.<namespace>.svc. A renewed one needs no restart.
	SecretName ObjectName `json:"secretName"`

	// allowPlain keeps port 5672 open for clients without TLS.
	// +optional
	AllowPlain bool `json:"allowPlain,omitempty"`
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

// CommonLabels implements common.Labelled.
func (r *Rabbitmq) CommonLabels() common.Labels { return r.Spec.CommonLabels }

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
