package v1beta1

import (
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/flotilla/flotilla/libs/apis/common"
)

// The annotations by which users ask for something.
const (
	// SwitchoverAnnotation asks for one switchover each time its value changes. The master
	// moves to the pod that the value names. If the value does not look like a pod's name,
	// it moves to any replica.
	SwitchoverAnnotation = "flotilla.dev/switchover"
	// PromoteAnnotation names the pod to make master when the controller cannot choose one
	// safely. That replaces the other pods' data. It never replaces a master that is
	// serving.
	PromoteAnnotation = "flotilla.dev/promote"
	// TakeoverAnnotation, set to "true", lets the controller adopt the pods of another operator.
	// On a Service, with a cluster's name as its value, it lets that cluster make the Service an alias.
	TakeoverAnnotation = "flotilla.dev/takeover"
)

// RoleLabel is "master" or "replica" on a Redis pod that serves as one.
const RoleLabel = "flotilla.dev/role"

// RedisCluster is one Redis master, its replicas and their Sentinels. Clients ask
// redis-sentinel-<name>:26379 for "mymaster", or connect to redis-master-<name>:6379.
//
// +kubebuilder:object:root=true
// +kubebuilder:resource:path=redisclusters,shortName=rdc,categories=flotilla
// +kubebuilder:subresource:status
// +kubebuilder:subresource:scale:specpath=.spec.size,statuspath=.status.size,selectorpath=.status.selector
// +kubebuilder:metadata:annotations={"helm.sh/resource-policy=keep","argocd.argoproj.io/sync-options=Prune=false,Delete=false","kustomize.toolkit.fluxcd.io/prune=disabled"}
// +kubebuilder:printcolumn:name="Ready",type=string,JSONPath=`.status.conditions[?(@.type=="Ready")].status`
// +kubebuilder:printcolumn:name="Reason",type=string,JSONPath=`.status.conditions[?(@.type=="Ready")].reason`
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

	// spec is the desired state of the cluster.
	// +optional
	// +kubebuilder:default={}
	Spec RedisClusterSpec `json:"spec,omitzero"`

	// status is the state that the controller last observed.
	// +optional
	// +kubebuilder:default={"observedGeneration":-1}
	Status RedisClusterStatus `json:"status,omitzero"`
}

// RedisClusterSpec describes a cluster. Its pod settings apply to the Redis pods.
//
// +kubebuilder:validation:XValidation:rule="!has(self.passwordSecretRef) || !has(self.password) || size(self.password) == 0",message="set at most one of spec.password and spec.passwordSecretRef"
// +kubebuilder:validation:XValidation:rule="!has(self.tls) || size(self.?command.orValue([])) == 0 && size(self.?sentinel.?command.orValue([])) == 0",fieldPath=".tls",message="cannot be used with a custom command, which decides the server's ports"
// +kubebuilder:validation:XValidation:rule="!(has(self.restore) && has(self.__import__))",message="set at most one of spec.restore and spec.import"
// +kubebuilder:validation:XValidation:rule="!has(self.restore) || has(oldSelf.restore)",fieldPath=".restore",message="can be given only to a new cluster, because it never overwrites data"
// +kubebuilder:validation:XValidation:rule="!has(self.__import__) || has(oldSelf.__import__)",message="spec.import can be given only to a new cluster, because it never overwrites data"
// +kubebuilder:validation:XValidation:rule="self.size > 1 || !has(self.services) || !has(self.services.aliases) || self.services.aliases.all(alias, alias.role != 'sentinel')",fieldPath=".services.aliases",message="a cluster of one has no Sentinels"
type RedisClusterSpec struct {
	// size is the number of Redis pods, the master included. A cluster of one has no
	// Sentinels.
	// +optional
	// +kubebuilder:default=3
	// +kubebuilder:validation:Minimum=1
	// +kubebuilder:validation:Maximum=10
	Size int32 `json:"size,omitempty"`

	Pods `json:",inline"`

	// toleRations is an older spelling of tolerations. If both are set, the pods get both
	// lists.
	// +optional
	// +listType=atomic
	// +kubebuilder:validation:MaxItems=64
	ToleRations []corev1.Toleration `json:"toleRations,omitempty"`

	// password is the password that clients log in with, in plain text. Prefer
	// passwordSecretRef. If neither is set, clients need no password. Changing it restarts
	// no pod.
	// +optional
	// +kubebuilder:validation:MaxLength=48
	Password string `json:"password,omitempty"`

	// passwordSecretRef names the Secret that holds the password.
	// +optional
	PasswordSecretRef *SecretKey `json:"passwordSecretRef,omitempty"`

	Access `json:",inline"`

	// services configures the master Service and the replica Service, and adds others.
	// +optional
	Services Services `json:"services,omitzero"`

	// config holds Redis settings, by name. A setting that Redis can change while it runs
	// is applied without a restart. A setting that you remove returns to its default.
	// A value is a number, yes or no, or text of at most 4096 characters.
	// +optional
	// +kubebuilder:validation:MaxProperties=256
	Config Settings `json:"config,omitempty"`

	// disablePersistence turns off the append-only file and RDB snapshots, even if config
	// turns them on.
	// +optional
	DisablePersistence bool `json:"disablePersistence,omitempty"`

	// shutdownConfigMap names a ConfigMap with a script in the key shutdown.sh. The script
	// runs for at most 30 seconds before a Redis pod stops. If it stops the server, writes
	// can be lost.
	// +optional
	// +kubebuilder:validation:MaxLength=253
	ShutdownConfigMap string `json:"shutdownConfigMap,omitempty"`

	// storage says where the Redis pods keep their data. If it names no volume, a new
	// cluster with persistence gets PersistentVolumeClaims from the default storage class,
	// if there is one.
	// +optional
	Storage Storage `json:"storage,omitzero"`

	// backup backs the cluster up on a schedule, and archives the writes in between.
	// +optional
	Backup *Backup `json:"backup,omitempty"`

	// restore fills a new cluster from a backup, once.
	// +optional
	Restore *Restore `json:"restore,omitempty"`

	// import fills a new cluster from a Redis that runs elsewhere, and keeps following that
	// until the cut-over.
	// +optional
	Import *Import `json:"import,omitempty"`

	// backupPods adjusts the pods that back up, archive, restore and import. Unless it sets
	// them, they have the Redis pods' pull secrets, node selector, tolerations and security
	// contexts.
	// +optional
	BackupPods common.PodSettings `json:"backupPods,omitzero"`

	// sentinel configures the Sentinel pods. The settings for the Redis pods do not apply
	// to them.
	// +optional
	// +kubebuilder:default={}
	Sentinel Sentinel `json:"sentinel,omitzero"`

	// exporter configures the metrics sidecar. It runs only if exporter.enabled is true.
	// +optional
	Exporter common.Exporter `json:"exporter,omitzero"`

	// monitoring controls the PodMonitor and PrometheusRule.
	// +optional
	Monitoring common.Monitoring `json:"monitoring,omitzero"`

	// commonLabels are added to every pod, claim and other object of this resource. Changing
	// them replaces the pods. The controller's own labels win, and then podLabels.
	// +optional
	CommonLabels common.Labels `json:"commonLabels,omitempty"`

	// suspend stops the controller from changing anything. Sentinel still fails over, but
	// the master Service does not move to the new master. The resource can still be
	// deleted.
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

	// annotations is an older name for podAnnotations. If both are set, the pods get both.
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

	// customConfig holds options for SENTINEL SET. Each entry is a name, a space and a
	// value. The options are down-after-milliseconds (5000 by default), failover-timeout
	// (3000), parallel-syncs (2), quorum (a majority of the Sentinels) and
	// master-reboot-down-after-period.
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
	// emptyDir keeps the data in a volume that is deleted with its pod.
	// +optional
	EmptyDir *corev1.EmptyDirVolumeSource `json:"emptyDir,omitempty"`

	// persistentVolumeClaim is the template for each Redis pod's PersistentVolumeClaim. It
	// takes precedence over emptyDir. A larger size expands the existing claims, and a
	// smaller size is refused.
	// +optional
	PersistentVolumeClaim *corev1.PersistentVolumeClaim `json:"persistentVolumeClaim,omitempty"`

	// keepAfterDeletion says whether the PersistentVolumeClaims are kept when the resource
	// is deleted. A new resource with the same name then uses them again. If it is not set,
	// claims from persistentVolumeClaim are kept, and those that the controller created by
	// default are deleted.
	// +optional
	KeepAfterDeletion *bool `json:"keepAfterDeletion,omitempty"`
}

// CommonStatus implements common.Resource.
func (r *RedisCluster) CommonStatus() *common.Status { return &r.Status.Status }

// CommonLabels implements common.Labelled.
func (r *RedisCluster) CommonLabels() common.Labels { return r.Spec.CommonLabels }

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
