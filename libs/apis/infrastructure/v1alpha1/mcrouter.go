package v1alpha1

import (
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/flotilla/flotilla/libs/apis/common"
)

// The entries of McrouterStatus.Features. memcached-controller can be of another release than mcrouter-controller,
// and refuses to give its router a setting whose feature is not listed.
const (
	// FeatureReplicated says that the controller serves ReplicatedRoute.
	FeatureReplicated = "Replicated"
	// FeatureTLS says that the controller serves spec.tls.
	FeatureTLS = "TLS"
	// FeatureClientCertificates says that the controller serves spec.tls.clientCertificates.
	FeatureClientCertificates = "ClientCertificates"
	// FeatureHashing says that the controller serves spec.hashing, and the mirror of a pool.
	FeatureHashing = "Hashing"
	// FeatureMcrouterOptions says that the controller serves spec.allowFlushAll, spec.refuseBinaryProtocol and
	// spec.bigValueSplitThreshold.
	FeatureMcrouterOptions = "McrouterOptions"
)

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

// Hashing is how a router picks the server for a key where its configuration says Ch3, which is the default.
//
// +kubebuilder:validation:Enum=Mcrouter;Jump
type Hashing string

const (
	// HashingMcrouter picks the server that mcrouter picks.
	HashingMcrouter Hashing = "Mcrouter"
	// HashingJump is the hashing that memcached's proxy has built in.
	HashingJump Hashing = "Jump"
)

// HashingOf returns the hashing of an engine that has been given a hashing, or none.
func HashingOf(engine Engine, given Hashing) Hashing {
	if engine == EngineMcrouter || given == HashingMcrouter {
		return HashingMcrouter
	}
	return HashingJump
}

// Mcrouter routes memcached requests to pools of servers. Clients connect to
// mcrouter-<name>:11211.
//
// +kubebuilder:object:root=true
// +kubebuilder:resource:path=mcrouters,shortName=mcr,categories=flotilla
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

	// spec is the desired state of the router.
	Spec McrouterSpec `json:"spec"`

	// status is the state of the router as the controller last observed it.
	// +optional
	// +kubebuilder:default={"observedGeneration":-1}
	Status McrouterStatus `json:"status,omitzero"`
}

// McrouterSpec describes a router.
//
// +kubebuilder:validation:XValidation:rule="has(self.route) != has(self.config)",message="set exactly one of spec.route and spec.config"
// +kubebuilder:validation:XValidation:rule="!has(self.config) || !has(self.pools)",fieldPath=".pools",message="cannot be set beside spec.config, which holds its own pools"
// +kubebuilder:validation:XValidation:rule="!has(self.route) || !self.route.matches('^([A-Za-z0-9]+[|])*(Pool|PoolRoute|ReplicatedRoute)[|][^|]*$') || self.route.contains('ErrorRoute|') || has(self.pools) && self.route.substring(self.route.lastIndexOf('|') + 1) in self.pools",fieldPath=".route",message="names a pool that is not in spec.pools"
// +kubebuilder:validation:XValidation:rule="!has(self.tls) || !has(self.engine) || self.engine != 'mcrouter'",fieldPath=".tls",message="needs engine memcached-proxy"
type McrouterSpec struct {
	// pools are named lists of servers. A name has up to 128 letters, digits and
	// the characters _ . : / -
	// +optional
	// +kubebuilder:validation:MaxProperties=64
	// +kubebuilder:validation:XValidation:rule="self.all(name, name.matches('^[A-Za-z0-9_.:/-]{1,128}$'))",message="a pool name has 1 to 128 letters, digits and the characters _ . : / -"
	Pools map[string]Pool `json:"pools,omitzero"`

	// route says where requests go, in mcrouter's shorthand, such as "PoolRoute|default".
	// +optional
	// +kubebuilder:validation:MinLength=1
	// +kubebuilder:validation:MaxLength=1024
	Route string `json:"route,omitempty"`

	// config is a whole mcrouter configuration, in place of pools and route: JSON
	// that may have comments and trailing commas.
	// +optional
	// +kubebuilder:validation:MinLength=1
	// +kubebuilder:validation:MaxLength=262144
	Config string `json:"config,omitempty"`

	// importConfigMap names a ConfigMap in this namespace. Its keys are the files
	// that @import in config can read.
	// +optional
	// +kubebuilder:validation:MaxLength=253
	// +kubebuilder:validation:Pattern=`^[a-z0-9]([-.a-z0-9]*[a-z0-9])?$`
	ImportConfigMap string `json:"importConfigMap,omitempty"`

	// configParams are constants for the macros in config, like mcrouter's --config-params.
	// +optional
	// +kubebuilder:validation:MaxProperties=64
	ConfigParams map[string]string `json:"configParams,omitempty"`

	// routePrefix picks the entry of the configuration's "routes" that serves keys
	// with no routing prefix, like mcrouter's --route-prefix. The default is /././
	// +optional
	// +kubebuilder:validation:MaxLength=128
	// +kubebuilder:validation:Pattern=`^/[^/*\s]+/[^/*\s]+/$`
	RoutePrefix string `json:"routePrefix,omitempty"`

	// tls makes clients connect with TLS. Its ca.crt also verifies the servers
	// that are marked ssl.
	// +optional
	TLS *CacheTLS `json:"tls,omitempty"`

	RouterSettings `json:",inline"`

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

// Pool is an ordered list of memcached servers.
//
// +kubebuilder:validation:XValidation:rule="has(self.servers) != has(self.memcached)",message="set exactly one of servers and memcached"
type Pool struct {
	// servers are written host:port[:protocol[:security]], with IPv6 in brackets.
	// Keys are placed by position, so replace in place and resize at the end.
	// +optional
	// +listType=atomic
	// +kubebuilder:validation:MinItems=1
	// +kubebuilder:validation:MaxItems=1024
	// +kubebuilder:validation:items:MaxLength=280
	// +kubebuilder:validation:items:Pattern=`^([A-Za-z0-9_][A-Za-z0-9_.-]*|\[[0-9A-Fa-f:.]+\]):([1-9][0-9]{0,3}|[1-5][0-9]{4}|6[0-4][0-9]{3}|65[0-4][0-9]{2}|655[0-2][0-9]|6553[0-5])(:(ascii|caret)(:(plain|ssl))?)?$`
	Servers []string `json:"servers,omitzero"`

	// memcached names a Memcached in this namespace, whose shards and mode the
	// pool then follows.
	// +optional
	// +kubebuilder:validation:MaxLength=63
	// +kubebuilder:validation:Pattern=`^[a-z0-9]([-a-z0-9]*[a-z0-9])?$`
	Memcached string `json:"memcached,omitempty"`

	// mirror is the layout that the pool's keys are moving to or from. A Memcached
	// sets it on its own router during a resize.
	// +optional
	Mirror *PoolMirror `json:"mirror,omitempty"`
}

// PoolMirror is a second layout of a pool. Routers read nothing from it, but delete from it each key that they change.
type PoolMirror struct {
	// servers are written as those of a pool.
	// +listType=atomic
	// +kubebuilder:validation:MinItems=1
	// +kubebuilder:validation:MaxItems=256
	// +kubebuilder:validation:items:MaxLength=280
	Servers []string `json:"servers"`

	// hashing is how keys are placed on those servers.
	Hashing Hashing `json:"hashing"`
}

// RouterSettings describes a router, apart from its pools and routes.
//
// +kubebuilder:validation:XValidation:rule="!has(self.hashing) || self.hashing != 'Jump' || !has(self.engine) || self.engine != 'mcrouter'",fieldPath=".hashing",message="Jump needs engine memcached-proxy"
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

	// hashing is Mcrouter, which places keys where mcrouter does, or Jump. Unset, a
	// new router has Mcrouter, and one that has Jump keeps it. A Memcached leaves Jump
	// by itself if it can copy its keys and has room for them.
	// +optional
	Hashing Hashing `json:"hashing,omitempty"`

	// allowFlushAll lets clients empty every server with flush_all. With engine
	// memcached-proxy, connections then pass through a sidecar, which is slower.
	// +optional
	AllowFlushAll bool `json:"allowFlushAll,omitempty"`

	// refuseBinaryProtocol gives a client of the binary protocol an error at once,
	// in place of no answer. It uses the same sidecar as allowFlushAll.
	// +optional
	RefuseBinaryProtocol bool `json:"refuseBinaryProtocol,omitempty"`

	// bigValueSplitThreshold is the size in bytes above which a value is stored as
	// several items, like mcrouter's --big-value-split-threshold. Unset, none is.
	// +optional
	// +kubebuilder:validation:Minimum=1024
	BigValueSplitThreshold int32 `json:"bigValueSplitThreshold,omitempty"`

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

	// hashing is the hashing in use. A pool that names a Memcached has that cache's.
	// +optional
	Hashing Hashing `json:"hashing,omitempty"`

	// flushPending is true from a change of hashing until the servers have been
	// flushed for the second time.
	// +optional
	FlushPending bool `json:"flushPending,omitempty"`

	// configDigest identifies the latest configuration that every router pod has loaded.
	// +optional
	ConfigDigest string `json:"configDigest,omitempty"`

	// proxyVersion is the oldest version of memcached that the router pods run. A
	// version that the controller refused is not recorded.
	// +optional
	// +kubebuilder:validation:MaxLength=63
	ProxyVersion string `json:"proxyVersion,omitempty"`

	// follows lists the Memcached resources that pools name, with the layout that the
	// current configuration uses. A resize of one waits until this router has followed it.
	// +optional
	// +listType=map
	// +listMapKey=name
	// +kubebuilder:validation:MaxItems=64
	Follows []FollowedCache `json:"follows,omitempty"`

	// features lists the optional features that the installed mcrouter-controller
	// supports. memcached-controller checks it before it uses one.
	// +optional
	// +listType=set
	// +kubebuilder:validation:MaxItems=16
	// +kubebuilder:validation:items:MaxLength=63
	Features []string `json:"features,omitempty"`

	// phase is never set. It exists for clients of openstack-operator's API.
	// +optional
	Phase string `json:"phase,omitempty"`
}

// FollowedCache is the layout of a Memcached in a router's current configuration.
type FollowedCache struct {
	// name is the Memcached's name.
	// +kubebuilder:validation:MaxLength=63
	Name string `json:"name"`

	// shards is the number of its servers.
	Shards int32 `json:"shards"`

	// mode is how keys are placed on them.
	Mode MemcachedMode `json:"mode"`

	// shardedOnly is true if this router could not follow the cache into mode Replicated.
	// +optional
	ShardedOnly bool `json:"shardedOnly,omitempty"`

	// hashing is how this router picks a shard.
	// +optional
	Hashing Hashing `json:"hashing,omitempty"`

	// canMirror is true if this router places keys exactly as the cache's own does,
	// and can serve the cache's mirror.
	// +optional
	CanMirror bool `json:"canMirror,omitempty"`

	// mirrorShards is the number of servers in the mirror that this router serves, if any.
	// +optional
	MirrorShards int32 `json:"mirrorShards,omitempty"`

	// mirrorHashing is the hashing of that mirror.
	// +optional
	MirrorHashing Hashing `json:"mirrorHashing,omitempty"`
}

// CommonStatus implements common.Resource.
func (m *Mcrouter) CommonStatus() *common.Status {
	return &m.Status.Status
}

// CommonLabels implements common.Labelled.
func (m *Mcrouter) CommonLabels() common.Labels { return m.Spec.CommonLabels }

// Suspended implements common.Resource.
func (m *Mcrouter) Suspended() bool {
	return m.Spec.Suspend
}

// McrouterList is a list of Mcrouter resources.
//
// +kubebuilder:object:root=true
type McrouterList struct {
	metav1.TypeMeta `json:",inline"`
	metav1.ListMeta `json:"metadata,omitempty"`
	Items           []Mcrouter `json:"items"`
}
