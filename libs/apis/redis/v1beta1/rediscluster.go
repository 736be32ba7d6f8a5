package v1beta1

import (
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/flotilla/flotilla/libs/apis/common"
)

// The annotations by which users ask for something.
const (
	// SwitchoverAnnotation asks for one switchover each time its value changes: to
	// the pod that it names or, for text that does not look like a pod's name, to any replica.
	SwitchoverAnnotation = "flotilla.dev/switchover"
	// PromoteAnnotation names the pod to make master when the controller will not
	// choose. The other members' data is replaced. It never replaces a master that is serving.
	PromoteAnnotation = "flotilla.dev/promote"
	// TakeoverAnnotation, set to "true", lets the controller adopt the pods of another operator.
	TakeoverAnnotation = "flotilla.dev/takeover"
)

// RoleLabel is "master" or "replica" on a Redis pod that serves as one.
const RoleLabel = "flotilla.dev/role"

// RedisCluster is one Redis master, its replicas and their Sentinels. Clients ask
// redis-sentinel-<name>:26379 for "mymaster", or connect to redis-master-<name>:6379.
//
// +kubebuilder:object:root=true
// +kubebuilder:resource:path=redisclusters,categories=flotilla
// +kubebuilder:subresource:status
// +kubebuilder:subresource:scale:specpath=.spec.size,statuspath=.status.size,selectorpath=.status.selector
// +kubebuilder:metadata:annotations={"helm.sh/resource-policy=keep","argocd.argoproj.io/sync-options=Prune=false,Delete=false","kustomize.toolkit.fluxcd.io/prune=disabled"}
// +kubebuilder:printcolumn:name="Ready",type=string,JSONPath=`.status.conditions[?(@.type=="Ready")].status`
// +kubebuilder:printcolumn:name="Status",type=string,JSONPath=`.status.conditions[?(@.type=="Ready")].reason`
// +kubebuilder:printcolumn:name="Size",type=integer,JSONPath=`.spec.size`
// +kubebuilder:printcolumn:name="Master",type=string,JSONPath=`.status.master`
// +kubebuilder:printcolumn:name="Endpoint",type=string,JSONPath=`.status.endpoint`
// +kubebuilder:printcolumn:name="Age",type=date,JSONPath=`.metadata.creationTimestamp`
// +kubebuilder:printcolumn:name="Message",type=string,priority=1,JSONPath=`.status.conditions[?(@.type=="Ready")].message`
// +kubebuilder:validation:XValidation:rule="oldSelf.hasValue() || size(self.metadata.name) <= 37",optionalOldSelf=true,message="metadata.name must have at most 37 characters, so that the names of its children fit"
// +kubebuilder:validation:XValidation:rule="oldSelf.hasValue() || !self.metadata.name.contains('.')",optionalOldSelf=true,message="metadata.name must not contain a dot, because it becomes part of a Service name"
type RedisCluster struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitempty"`

	// spec is the cluster that is wanted.
	// +optional
	// +kubebuilder:default={}
	Spec RedisClusterSpec `json:"spec,omitzero"`

	// status is what the controller last saw.
	// +optional
	// +kubebuilder:default={"observedGeneration":-1}
	Status RedisClusterStatus `json:"status,omitzero"`
}

// RedisClusterSpec describes a cluster. Its pod settings apply to the Redis pods.
//
// +kubebuilder:validation:XValidation:rule="!has(self.passwordSecretRef) || !has(self.password) || size(self.password) == 0",message="set at most one of spec.password and spec.passwordSecretRef"
type RedisClusterSpec struct {
	// size is the number of Redis pods, the master included.
	// +optional
	// +kubebuilder:default=3
	// +kubebuilder:validation:Minimum=3
	// +kubebuilder:validation:Maximum=10
	Size int32 `json:"size,omitempty"`

	Pods `json:",inline"`

	// toleRations is the earlier spelling of tolerations. Both lists apply.
	// +optional
	// +listType=atomic
	// +kubebuilder:validation:MaxItems=64
	ToleRations []corev1.Toleration `json:"toleRations,omitempty"`

	// password is what clients log in with, in plain text. Prefer passwordSecretRef.
	// With neither there is no password. A change restarts nothing.
	// +optional
	// +kubebuilder:validation:MaxLength=48
	Password string `json:"password,omitempty"`

	// passwordSecretRef names the Secret that holds the password.
	// +optional
	PasswordSecretRef *SecretKey `json:"passwordSecretRef,omitempty"`

	// config holds Redis settings. Those that Redis can change live restart nothing,
	// and a removed one reverts.
	// +optional
	// +kubebuilder:validation:MaxProperties=256
	// +kubebuilder:validation:XValidation:rule="self.all(name, size(self[name]) <= 4096)",message="a value has at most 4096 characters"
	Config map[string]string `json:"config,omitempty"`

	// disablePersistence turns off the append-only file and snapshots, whatever config says.
	// +optional
	DisablePersistence bool `json:"disablePersistence,omitempty"`

	// shutdownConfigMap names a ConfigMap whose key shutdown.sh runs before a Redis
	// pod stops, for at most 30 seconds. A script that stops the server can lose writes.
	// +optional
	// +kubebuilder:validation:MaxLength=253
	ShutdownConfigMap string `json:"shutdownConfigMap,omitempty"`

	// storage says where the data lives. A new cluster that names no volume, and has
	// persistence, gets claims from the default storage class if there is one.
	// +optional
	Storage Storage `json:"storage,omitzero"`

	// sentinel describes the Sentinels. They inherit nothing from the Redis pods.
	// +optional
	// +kubebuilder:default={}
	Sentinel Sentinel `json:"sentinel,omitzero"`

	// exporter adjusts the metrics sidecar, which runs only if enabled is true.
	// +optional
	Exporter common.Exporter `json:"exporter,omitzero"`

	// monitoring controls the PodMonitor and PrometheusRule.
	// +optional
	Monitoring common.Monitoring `json:"monitoring,omitzero"`

	// suspend stops the controller from changing anything. Sentinel still fails over,
	// but the master Service does not follow. Deletion still works.
	// +optional
	Suspend bool `json:"suspend,omitempty"`
}

// Pods adjusts the Redis pods or the Sentinel pods.
type Pods struct {
	common.PodSettings `json:",inline"`

	// command replaces the server's whole command line.
	// +optional
	// +listType=atomic
	// +kubebuilder:validation:MaxItems=128
	// +kubebuilder:validation:items:MaxLength=4096
	Command []string `json:"command,omitempty"`

	// annotations is the earlier name of podAnnotations. Both apply.
	// +optional
	// +kubebuilder:validation:MaxProperties=64
	Annotations map[string]string `json:"annotations,omitempty"`
}

// Sentinel describes the Sentinels.
type Sentinel struct {
	// replicas is the number of Sentinels.
	// +optional
	// +kubebuilder:default=3
	// +kubebuilder:validation:Minimum=3
	// +kubebuilder:validation:Maximum=64
	Replicas int32 `json:"replicas,omitempty"`

	Pods `json:",inline"`

	// passwordSecretRef names the Secret with the password that clients need for Sentinel.
	// +optional
	PasswordSecretRef *SecretKey `json:"passwordSecretRef,omitempty"`

	// customConfig holds options of SENTINEL SET, each a name, a space and a value:
	// down-after-milliseconds (5000), failover-timeout (3000), parallel-syncs (2),
	// quorum (a majority) and master-reboot-down-after-period.
	// +optional
	// +listType=atomic
	// +kubebuilder:validation:MaxItems=32
	// +kubebuilder:validation:items:MaxLength=256
	// +kubebuilder:validation:items:Pattern=`^\s*\S+ +\S`
	CustomConfig []string `json:"customConfig,omitempty"`
}

// SecretKey is one key of a Secret in the resource's namespace.
type SecretKey struct {
	// name is the Secret's name.
	// +kubebuilder:validation:MaxLength=253
	// +kubebuilder:validation:Pattern=`^[a-z0-9]([-a-z0-9.]*[a-z0-9])?$`
	Name string `json:"name"`

	// key is the key that holds the password.
	// +optional
	// +kubebuilder:default=password
	// +kubebuilder:validation:MaxLength=253
	Key string `json:"key,omitempty"`
}

// Storage says where each member keeps its data.
type Storage struct {
	// emptyDir keeps the data in a volume that goes with its pod.
	// +optional
	EmptyDir *corev1.EmptyDirVolumeSource `json:"emptyDir,omitempty"`

	// persistentVolumeClaim is the template of each member's claim, and wins over
	// emptyDir. A larger size grows the claims; a smaller one is refused.
	// +optional
	PersistentVolumeClaim *corev1.PersistentVolumeClaim `json:"persistentVolumeClaim,omitempty"`

	// keepAfterDeletion says whether the claims outlive the resource, so that one of the
	// same name uses them again. Unset, those from persistentVolumeClaim do, and the
	// default ones do not.
	// +optional
	KeepAfterDeletion *bool `json:"keepAfterDeletion,omitempty"`
}

// CommonStatus implements common.Resource.
func (r *RedisCluster) CommonStatus() *common.Status { return &r.Status.Status }

// Suspended implements common.Resource.
func (r *RedisCluster) Suspended() bool { return r.Spec.Suspend }

// RedisClusterList is a list of RedisCluster resources.
//
// +kubebuilder:object:root=true
type RedisClusterList struct {
	metav1.TypeMeta `json:",inline"`
	metav1.ListMeta `json:"metadata,omitempty"`
	Items           []RedisCluster `json:"items"`
}
