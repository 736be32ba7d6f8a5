package v1alpha1

import (
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/flotilla/flotilla/libs/apis/common"
)

// BackendsReachable is the Mcrouter condition that is true when no router has
// given up on a server that the route uses.
const BackendsReachable = "BackendsReachable"

// Engine is the program that routes requests.
//
// +kubebuilder:validation:Enum=memcached-proxy;mcrouter
type Engine string

const (
	// EngineMemcachedProxy is the proxy built into memcached.
	EngineMemcachedProxy Engine = "memcached-proxy"
	// EngineMcrouter is mcrouter itself.
	EngineMcrouter Engine = "mcrouter"
)

// Mcrouter routes memcached requests to pools of servers. Clients connect to
// mcrouter-<name>:11211.
//
// +kubebuilder:object:root=true
// +kubebuilder:resource:path=mcrouters,categories=flotilla
// +kubebuilder:subresource:status
// +kubebuilder:metadata:annotations={"helm.sh/resource-policy=keep","argocd.argoproj.io/sync-options=Prune=false,Delete=false","kustomize.toolkit.fluxcd.io/prune=disabled"}
// +kubebuilder:printcolumn:name="Ready",type=string,JSONPath=`.status.conditions[?(@.type=="Ready")].status`
// +kubebuilder:printcolumn:name="Reason",type=string,JSONPath=`.status.conditions[?(@.type=="Ready")].reason`
// +kubebuilder:printcolumn:name="Backends",type=string,JSONPath=`.status.conditions[?(@.type=="BackendsReachable")].reason`
// +kubebuilder:printcolumn:name="Endpoint",type=string,JSONPath=`.status.endpoint`
// +kubebuilder:printcolumn:name="Age",type=date,JSONPath=`.metadata.creationTimestamp`
// +kubebuilder:printcolumn:name="Engine",type=string,priority=1,JSONPath=`.status.engine`
// +kubebuilder:printcolumn:name="Message",type=string,priority=1,JSONPath=`.status.conditions[?(@.type=="Ready")].message`
// +kubebuilder:validation:XValidation:rule="oldSelf.hasValue() || size(self.metadata.name) <= 54",optionalOldSelf=true,message="metadata.name must have at most 54 characters, so that the names of its children fit"
// +kubebuilder:validation:XValidation:rule="oldSelf.hasValue() || !self.metadata.name.contains('.')",optionalOldSelf=true,message="metadata.name must not contain a dot, because it becomes part of a Service name"
type Mcrouter struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitempty"`

	// spec is the router that is wanted.
	Spec McrouterSpec `json:"spec"`

	// status is what the controller last saw.
	// +optional
	// +kubebuilder:default={"observedGeneration":-1}
	Status McrouterStatus `json:"status,omitzero"`
}

// McrouterSpec describes a router.
//
// +kubebuilder:validation:XValidation:rule="!self.route.matches('^([A-Za-z0-9]+[|])*Pool(Route)?[|][^|]*$') || self.route.contains('ErrorRoute|') || self.route.substring(self.route.lastIndexOf('|') + 1) in self.pools",fieldPath=".route",message="names a pool that is not in spec.pools"
type McrouterSpec struct {
	// pools are named lists of servers. A name has up to 128 letters, digits and
	// the characters _ . : / -
	// +kubebuilder:validation:MaxProperties=64
	// +kubebuilder:validation:XValidation:rule="self.all(name, name.matches('^[A-Za-z0-9_.:/-]{1,128}$'))",message="a pool name has 1 to 128 letters, digits and the characters _ . : / -"
	Pools map[string]Pool `json:"pools"`

	// route says where requests go, in mcrouter's shorthand, such as "PoolRoute|default".
	// +kubebuilder:validation:MinLength=1
	// +kubebuilder:validation:MaxLength=1024
	Route string `json:"route"`

	RouterSettings `json:",inline"`

	// monitoring controls the PodMonitor and PrometheusRule.
	// +optional
	Monitoring common.Monitoring `json:"monitoring,omitzero"`

	// suspend stops the controller from changing anything. Deletion still works.
	// +optional
	Suspend bool `json:"suspend,omitempty"`
}

// Pool is an ordered list of memcached servers.
type Pool struct {
	// servers are written host:port[:protocol[:security]], with IPv6 in brackets.
	// Keys are placed by position, so replace in place and resize at the end.
	// +listType=atomic
	// +kubebuilder:validation:MinItems=1
	// +kubebuilder:validation:MaxItems=1024
	// +kubebuilder:validation:items:MaxLength=280
	// +kubebuilder:validation:items:Pattern=`^([A-Za-z0-9_][A-Za-z0-9_.-]*|\[[0-9A-Fa-f:.]+\]):([1-9][0-9]{0,3}|[1-5][0-9]{4}|6[0-4][0-9]{3}|65[0-4][0-9]{2}|655[0-2][0-9]|6553[0-5])(:(ascii|caret)(:(plain|ssl))?)?$`
	Servers []string `json:"servers"`
}

// RouterSettings describes the pods of a router, apart from what they route.
type RouterSettings struct {
	// replicas is the number of router pods. The default is 2.
	// +optional
	// +kubebuilder:validation:Minimum=1
	// +kubebuilder:validation:Maximum=256
	Replicas *int32 `json:"replicas,omitempty"`

	// engine is the program that routes: memcached-proxy or mcrouter. Unset, it is
	// memcached-proxy, except that an adopted mcrouter stays mcrouter.
	// +optional
	Engine Engine `json:"engine,omitempty"`

	common.PodSettings `json:",inline"`

	// exporter adjusts the router's metrics sidecar, which runs by default.
	// +optional
	Exporter common.Exporter `json:"exporter,omitzero"`
}

// McrouterStatus is the state of a router.
type McrouterStatus struct {
	common.Status `json:",inline"`

	// endpoint is the host and port that clients connect to.
	// +optional
	Endpoint string `json:"endpoint,omitempty"`

	// engine is the engine in use.
	// +optional
	Engine Engine `json:"engine,omitempty"`

	// adoptedEngine is the engine that an adopted router ran, which it keeps until
	// the spec names one.
	// +optional
	AdoptedEngine Engine `json:"adoptedEngine,omitempty"`

	// configDigest identifies the last configuration that every router pod proved.
	// +optional
	ConfigDigest string `json:"configDigest,omitempty"`

	// phase is never written. It is kept for clients of the earlier API.
	// +optional
	Phase string `json:"phase,omitempty"`
}

// CommonStatus implements common.Resource.
func (m *Mcrouter) CommonStatus() *common.Status { return &m.Status.Status }

// Suspended implements common.Resource.
func (m *Mcrouter) Suspended() bool { return m.Spec.Suspend }

// McrouterList is a list of Mcrouter resources.
//
// +kubebuilder:object:root=true
type McrouterList struct {
	metav1.TypeMeta `json:",inline"`
	metav1.ListMeta `json:"metadata,omitempty"`
	Items           []Mcrouter `json:"items"`
}
