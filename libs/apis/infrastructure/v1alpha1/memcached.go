package v1alpha1

import (
	"cmp"

	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/flotilla/flotilla/libs/apis/common"
)

// Memcached is a cache of memcached shards behind a router. Clients connect to
// mcrouter-memcached-<name>:11211.
//
// +kubebuilder:object:root=true
// +kubebuilder:resource:path=memcacheds,shortName=mcd,categories=flotilla
// +kubebuilder:subresource:status
// +kubebuilder:subresource:scale:specpath=.spec.shards,statuspath=.status.shards,selectorpath=.status.selector
// +kubebuilder:metadata:annotations={"helm.sh/resource-policy=keep","argocd.argoproj.io/sync-options=Prune=false,Delete=false","kustomize.toolkit.fluxcd.io/prune=disabled"}
// +kubebuilder:printcolumn:name="Ready",type=string,JSONPath=`.status.conditions[?(@.type=="Ready")].status`
// +kubebuilder:printcolumn:name="Reason",type=string,JSONPath=`.status.conditions[?(@.type=="Ready")].reason`
// +kubebuilder:printcolumn:name="Shards",type=integer,JSONPath=`.spec.shards`
// +kubebuilder:printcolumn:name="Endpoint",type=string,JSONPath=`.status.endpoint`
// +kubebuilder:printcolumn:name="Age",type=date,JSONPath=`.metadata.creationTimestamp`
// +kubebuilder:printcolumn:name="Mode",type=string,priority=1,JSONPath=`.spec.mode`
// +kubebuilder:printcolumn:name="Message",type=string,priority=1,JSONPath=`.status.conditions[?(@.type=="Ready")].message`
// +kubebuilder:validation:XValidation:rule="oldSelf.hasValue() || size(self.metadata.name) <= 42",optionalOldSelf=true,message="metadata.name must have at most 42 characters, so that the names of its children fit"
// +kubebuilder:validation:XValidation:rule="oldSelf.hasValue() || !self.metadata.name.contains('.')",optionalOldSelf=true,message="metadata.name must not contain a dot, because it becomes part of a Service name"
type Memcached struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitempty"`

	// spec is the cache that is wanted.
	Spec MemcachedSpec `json:"spec"`

	// status is what the controller last saw.
	// +optional
	// +kubebuilder:default={"observedGeneration":-1}
	Status MemcachedStatus `json:"status,omitzero"`
}

// MemcachedSpec describes a cache. Its pod settings apply to the shards.
//
// +kubebuilder:validation:XValidation:rule="has(self.megabytes) != has(self.shardMegabytes)",message="set exactly one of spec.megabytes and spec.shardMegabytes"
// +kubebuilder:validation:XValidation:rule="!has(self.megabytes) || self.megabytes >= 2 * self.shards",fieldPath=".megabytes",message="must leave at least 2 for each shard"
// +kubebuilder:validation:XValidation:rule="has(self.megabytes) == has(self.shardMegabytes) || self.shards < 1 || !self.?resources.?limits.?memory.hasValue() || (type(self.resources.limits['memory']) == int ? double(self.resources.limits['memory']) : quantity(self.resources.limits['memory']).asApproximateFloat()) >= double(((has(self.megabytes) ? self.megabytes / self.shards : self.shardMegabytes) * 5 / 4 + 48) * 1048576)",fieldPath=".resources.limits.memory",message="must be at least a shard's size plus a quarter plus 48Mi, or the shard is killed as it fills; leave it out to get just that"
// +kubebuilder:validation:XValidation:rule="self.mode != 'Replicated' || self.shards >= 2 && self.shards <= 5",fieldPath=".shards",message="must be from 2 to 5 in mode Replicated"
// +kubebuilder:validation:XValidation:rule="self.mode != 'Replicated' || self.?router.?enabled.orValue(true) && self.?router.?engine.orValue('memcached-proxy') != 'mcrouter'",fieldPath=".mode",message="Replicated needs the router, on engine memcached-proxy"
// +kubebuilder:validation:XValidation:rule="!has(self.tls) || self.?router.?engine.orValue('memcached-proxy') != 'mcrouter'",fieldPath=".tls",message="needs engine memcached-proxy"
// +kubebuilder:validation:XValidation:rule="!self.?tls.?clients.hasValue() || self.tls.clients || self.?router.?enabled.orValue(true)",fieldPath=".tls.clients",message="can be false only with a router, since shards speak nothing but TLS"
// +kubebuilder:validation:XValidation:rule="!has(self.maxItemSize) || has(self.megabytes) == has(self.shardMegabytes) || self.shards < 1 || (type(self.maxItemSize) == int ? double(self.maxItemSize) : quantity(self.maxItemSize).asApproximateFloat()) <= double((has(self.megabytes) ? self.megabytes / self.shards : self.shardMegabytes) * 524288)",fieldPath=".maxItemSize",message="must be at most half of a shard's size"
type MemcachedSpec struct {
	// megabytes is the size of the whole cache in MiB. It is divided among the shards
	// and rounded down. In mode Replicated, each member has all of it.
	// +optional
	// +kubebuilder:validation:Minimum=2
	// +kubebuilder:validation:Maximum=16777216
	Megabytes *int32 `json:"megabytes,omitempty"`

	// shardMegabytes is the size of each shard in MiB, in place of megabytes.
	// +optional
	// +kubebuilder:validation:Minimum=2
	// +kubebuilder:validation:Maximum=16777216
	ShardMegabytes *int32 `json:"shardMegabytes,omitempty"`

	// shards is the number of memcached servers that share the keys.
	// +optional
	// +kubebuilder:default=2
	// +kubebuilder:validation:Minimum=1
	// +kubebuilder:validation:Maximum=256
	Shards int32 `json:"shards,omitempty"`

	// mode is Sharded, with each key on one shard, or Replicated, with each key on
	// all of them, which keeps serving with any one down.
	// +optional
	// +kubebuilder:default=Sharded
	Mode MemcachedMode `json:"mode,omitempty"`

	// flushOnResize applies to a resize that cannot copy the keys, such as a change
	// of mode. Set to false, it keeps the contents, at the price that deleted keys
	// can come back. The default is true.
	// +optional
	FlushOnResize *bool `json:"flushOnResize,omitempty"`

	// maxItemSize is the size of the largest item, from 512Ki to 1Gi. It is rounded
	// up to a multiple of 512Ki. The default is 1Mi.
	// +optional
	// +kubebuilder:validation:XValidation:rule="[type(self) == int ? double(self) : quantity(self).asApproximateFloat()].all(bytes, bytes >= 524288.0 && bytes <= 1073741824.0)",message="must be from 512Ki to 1Gi"
	MaxItemSize *resource.Quantity `json:"maxItemSize,omitempty"`

	// maxConnections is how many connections each shard accepts. The default is 1024.
	// +optional
	// +kubebuilder:validation:Minimum=512
	// +kubebuilder:validation:Maximum=1000000
	MaxConnections int32 `json:"maxConnections,omitempty"`

	// threads is the number of worker threads in each shard. The default is 4.
	// +optional
	// +kubebuilder:validation:Minimum=1
	// +kubebuilder:validation:Maximum=64
	Threads int32 `json:"threads,omitempty"`

	// extraArgs are added to memcached's command line. Options that have a field of
	// their own, or that would hinder the controller, are refused.
	// +optional
	// +listType=atomic
	// +kubebuilder:validation:MaxItems=32
	// +kubebuilder:validation:items:MinLength=1
	// +kubebuilder:validation:items:MaxLength=512
	// +kubebuilder:validation:items:XValidation:rule="!self.matches('^(-[ALMWXkrv]*[BCFISYZcdlmpst]|--(auth-file|conn-limit|daemon|disable-cas|disable-flush-all|enable-sasl|enable-ssl|listen|max-item-size|memory-limit|port|protocol|threads|unix-socket)(=|$))')",message="is an option that has a field of its own, or that would hinder the controller"
	ExtraArgs []string `json:"extraArgs,omitempty"`

	// tls encrypts the connections to the router and to the shards. The certificate
	// must be valid for *.memcached-<name>.<namespace>.svc.
	// +optional
	TLS *CacheTLS `json:"tls,omitempty"`

	// rolloutPauseSeconds is how long a restarted shard warms up before a rollout
	// takes the next one.
	// +optional
	// +kubebuilder:default=30
	// +kubebuilder:validation:Minimum=1
	// +kubebuilder:validation:Maximum=86400
	RolloutPauseSeconds int32 `json:"rolloutPauseSeconds,omitempty"`

	// router describes the Mcrouter in front of the shards.
	// +optional
	Router MemcachedRouter `json:"router,omitzero"`

	common.PodSettings `json:",inline"`

	// exporter adjusts the shards' metrics sidecar, which runs by default.
	// +optional
	Exporter common.Exporter `json:"exporter,omitzero"`

	// monitoring controls the PodMonitors and PrometheusRules of shards and router.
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

// MemcachedRouter describes a cache's router. Unless given here, nodeSelector,
// tolerations and imagePullSecrets are those of the shards.
type MemcachedRouter struct {
	// enabled set to false leaves the router out. Clients then use status.servers,
	// and neither mcrouter-controller nor its CRD is needed. The default is true.
	// +optional
	// +kubebuilder:default=true
	Enabled *bool `json:"enabled,omitempty"`

	RouterSettings `json:",inline"`
}

// On reports whether the router is wanted.
func (r *MemcachedRouter) On() bool {
	return r.Enabled == nil || *r.Enabled
}

// MemcachedStatus is the state of a cache.
type MemcachedStatus struct {
	common.Status `json:",inline"`

	// endpoint is what clients connect to: the router's host and port or, with
	// no router, the servers joined by commas.
	// +optional
	Endpoint string `json:"endpoint,omitempty"`

	// servers lists each shard's host and port in hashing order, ready or not.
	// +optional
	// +listType=atomic
	// +kubebuilder:validation:MaxItems=256
	Servers []string `json:"servers,omitempty"`

	// mirror is resize.mirror as a list of servers, for the routers that follow this cache.
	// +optional
	Mirror *PoolMirror `json:"mirror,omitempty"`

	// addresses lists the cluster IP of each shard's own Service, in the order of servers.
	// It stays the same when the pod is replaced, so routers prefer it to the DNS name.
	// +optional
	// +listType=atomic
	// +kubebuilder:validation:MaxItems=256
	Addresses []string `json:"addresses,omitempty"`

	// revisions records which pods differ from the current template only in their
	// share of spec.megabytes. A resize does not restart those, unless they are too small.
	// +optional
	Revisions *MemcachedRevisions `json:"revisions,omitempty"`

	// tls is true when the servers speak only TLS.
	// +optional
	TLS bool `json:"tls,omitempty"`

	// shards is the number of shard pods, for the scale subresource.
	// +optional
	Shards int32 `json:"shards,omitempty"`

	// selector picks the shard pods, for the scale subresource.
	// +optional
	Selector string `json:"selector,omitempty"`

	// layout is what routers are told to serve. During a resize, it can differ from the spec.
	// +optional
	Layout *MemcachedLayout `json:"layout,omitempty"`

	// adoptedEngine is the engine of a router that was adopted from openstack-operator.
	// The router keeps that engine, even if it is created again, until the spec names one.
	// +optional
	AdoptedEngine Engine `json:"adoptedEngine,omitempty"`

	// resize is the change of layout that is in progress, if any.
	// +optional
	Resize *MemcachedResize `json:"resize,omitempty"`

	// staleMembers are the positions of the members of a Replicated cache that missed a
	// write. They serve no reads until they have been flushed.
	// +optional
	// +listType=set
	// +kubebuilder:validation:MaxItems=256
	StaleMembers []int32 `json:"staleMembers,omitempty"`
}

// HashingOf returns the hashing that routers need for one of this cache's layouts.
func (m *Memcached) HashingOf(layout MemcachedLayout) Hashing {
	if !m.Spec.Router.On() {
		return HashingOf("", layout.Hashing)
	}
	return HashingOf(cmp.Or(layout.Engine, m.Status.AdoptedEngine), layout.Hashing)
}

// CommonStatus implements common.Resource.
func (m *Memcached) CommonStatus() *common.Status { return &m.Status.Status }

// CommonLabels implements common.Labelled.
func (m *Memcached) CommonLabels() common.Labels { return m.Spec.CommonLabels }

// Suspended implements common.Resource.
func (m *Memcached) Suspended() bool { return m.Spec.Suspend }

// MemcachedList is a list of Memcached resources.
//
// +kubebuilder:object:root=true
type MemcachedList struct {
	metav1.TypeMeta `json:",inline"`
	metav1.ListMeta `json:"metadata,omitempty"`
	Items           []Memcached `json:"items"`
}
