package v1alpha1

import (
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/flotilla/flotilla/libs/apis/common"
	"github.com/flotilla/flotilla/libs/apis/redis/v1beta1"
)

// DistributedRedisCluster is Redis in cluster mode: its keys are divided among shards, each
// with a master and replicas. Clients that speak the cluster protocol connect to
// <serviceName>:6379.
//
// +kubebuilder:object:root=true
// +kubebuilder:resource:path=distributedredisclusters,shortName=drc,categories=flotilla
// +kubebuilder:subresource:status
// +kubebuilder:metadata:annotations={"helm.sh/resource-policy=keep","argocd.argoproj.io/sync-options=Prune=false,Delete=false","kustomize.toolkit.fluxcd.io/prune=disabled"}
// +kubebuilder:printcolumn:name="Ready",type=string,JSONPath=`.status.conditions[?(@.type=="Ready")].status`
// +kubebuilder:printcolumn:name="Reason",type=string,JSONPath=`.status.conditions[?(@.type=="Ready")].reason`
// +kubebuilder:printcolumn:name="Shards",type=integer,JSONPath=`.status.numberOfMaster`
// +kubebuilder:printcolumn:name="Endpoint",type=string,JSONPath=`.status.endpoint`
// +kubebuilder:printcolumn:name="Age",type=date,JSONPath=`.metadata.creationTimestamp`
// +kubebuilder:printcolumn:name="Message",type=string,priority=1,JSONPath=`.status.conditions[?(@.type=="Ready")].message`
// +kubebuilder:validation:XValidation:rule="oldSelf.hasValue() || size(self.metadata.name) <= 45",optionalOldSelf=true,message="metadata.name must have at most 45 characters, so that the names of its children fit"
// +kubebuilder:validation:XValidation:rule="oldSelf.hasValue() || !self.metadata.name.contains('.')",optionalOldSelf=true,message="metadata.name must not contain a dot, because it becomes part of the pods' host names"
// +kubebuilder:validation:XValidation:rule="oldSelf.hasValue() || has(self.spec.serviceName) && size(self.spec.serviceName) > 0 || self.metadata.name.matches('^[a-z]')",optionalOldSelf=true,message="metadata.name must begin with a letter unless spec.serviceName is set, because it names a Service"
type DistributedRedisCluster struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitempty"`

	// spec is the desired state of the cluster.
	// +optional
	// +kubebuilder:default={}
	Spec DistributedRedisClusterSpec `json:"spec,omitzero"`

	// status is the state that the controller last observed.
	// +optional
	// +kubebuilder:default={"observedGeneration":-1}
	Status DistributedRedisClusterStatus `json:"status,omitzero"`
}

// DistributedRedisClusterSpec describes a sharded cluster.
//
// +kubebuilder:validation:XValidation:rule="!(has(self.restore) && self.?init.?backupSource.hasValue())",message="set at most one of spec.restore and spec.init.backupSource"
// +kubebuilder:validation:XValidation:rule="!has(self.restore) || has(oldSelf.restore)",fieldPath=".restore",message="can be given only to a new cluster, because it never overwrites data"
// +kubebuilder:validation:XValidation:rule="!self.?init.?backupSource.hasValue() || oldSelf.?init.?backupSource.hasValue()",fieldPath=".init",message="can be given only to a new cluster, because it never overwrites data"
// +kubebuilder:validation:XValidation:rule="!self.?backup.?continuous.orValue(false)",fieldPath=".backup.continuous",message="is not available for a sharded cluster"
type DistributedRedisClusterSpec struct {
	// masterSize is the number of shards. Changing it moves slots while clients carry on.
	// +optional
	// +kubebuilder:default=3
	// +kubebuilder:validation:Minimum=3
	// +kubebuilder:validation:Maximum=64
	MasterSize int32 `json:"masterSize,omitempty"`

	// clusterReplicas is the number of replicas of each shard's master. With 0, a shard is
	// away whenever its pod is.
	// +optional
	// +kubebuilder:default=1
	// +kubebuilder:validation:Minimum=0
	// +kubebuilder:validation:Maximum=5
	ClusterReplicas *int32 `json:"clusterReplicas,omitempty"`

	// serviceName names the Service for clients. The default is the resource's name.
	// +optional
	// +kubebuilder:validation:MaxLength=60
	// +kubebuilder:validation:Pattern=`^([a-z]([-a-z0-9]*[a-z0-9])?)?$`
	ServiceName string `json:"serviceName,omitempty"`

	common.PodSettings `json:",inline"`

	// requiredAntiAffinity keeps a pod Pending rather than put it on a node that has another
	// pod of its shard. By default that is only avoided. It has no effect if affinity has a
	// podAntiAffinity.
	// +optional
	RequiredAntiAffinity bool `json:"requiredAntiAffinity,omitempty"`

	// toleRations is an older spelling of tolerations. If both are set, the pods get both
	// lists.
	// +optional
	// +listType=atomic
	// +kubebuilder:validation:MaxItems=64
	ToleRations []corev1.Toleration `json:"toleRations,omitempty"`

	// annotations is an older name for podAnnotations. If both are set, the pods get both.
	// +optional
	// +kubebuilder:validation:MaxProperties=64
	Annotations map[string]string `json:"annotations,omitempty"`

	// config holds Redis settings, by name. A setting that Redis can change while it runs
	// is applied without a restart. A setting that you remove returns to its default.
	// A value is a number, yes or no, or text of at most 4096 characters.
	// +optional
	// +kubebuilder:validation:MaxProperties=256
	Config v1beta1.Settings `json:"config,omitempty"`

	// command holds further settings as arguments of the server, such as "--maxmemory 1gb".
	// They take precedence over config.
	// +optional
	// +listType=atomic
	// +kubebuilder:validation:MaxItems=128
	// +kubebuilder:validation:items:MaxLength=4096
	Command []string `json:"command,omitempty"`

	// passwordSecret names the Secret with the password that clients log in with. If it is
	// not set, they need none. Changing the password restarts no pod.
	// +optional
	PasswordSecret *v1beta1.SecretKey `json:"passwordSecret,omitempty"`

	v1beta1.Access `json:",inline"`

	// storage says where the pods keep their data. If it is not set, a new cluster gets
	// PersistentVolumeClaims from the default storage class, if there is one.
	// +optional
	Storage *ShardStorage `json:"storage,omitempty"`

	// backup backs every shard up on a schedule.
	// +optional
	Backup *v1beta1.Backup `json:"backup,omitempty"`

	// init fills a new cluster from a RedisClusterBackup, once.
	// +optional
	Init *Init `json:"init,omitempty"`

	// restore fills a new cluster from a store of backups, once.
	// +optional
	Restore *v1beta1.Restore `json:"restore,omitempty"`

	// backupPods adjusts the pods that back up and restore. Unless it sets them, they have
	// the Redis pods' pull secrets, node selector, tolerations and security contexts.
	// +optional
	BackupPods common.PodSettings `json:"backupPods,omitzero"`

	// monitor adds a metrics sidecar to each pod. {} is enough.
	// +optional
	Monitor *Monitor `json:"monitor,omitempty"`

	// monitoring controls the PodMonitor and PrometheusRule.
	// +optional
	Monitoring common.Monitoring `json:"monitoring,omitzero"`

	// commonLabels are added to every pod, claim and other object of this resource. Changing
	// them replaces the pods. The controller's own labels win, and then podLabels.
	// +optional
	CommonLabels common.Labels `json:"commonLabels,omitempty"`

	// suspend stops the controller from changing anything. Redis still fails over, and the
	// resource can still be deleted.
	// +optional
	Suspend bool `json:"suspend,omitempty"`
}

// The values of ShardStorage.Type.
const (
	StoragePersistentClaim = "persistent-claim"
	StorageEphemeral       = "ephemeral"
)

// ShardStorage says where each pod keeps its data.
//
// +kubebuilder:validation:XValidation:rule="self.type != 'persistent-claim' || has(self.size)",fieldPath=".size",message="is required for persistent-claim"
type ShardStorage struct {
	// type is persistent-claim, or ephemeral for a volume that is deleted with its pod.
	// +optional
	// +kubebuilder:default=persistent-claim
	// +kubebuilder:validation:MaxLength=16
	// +kubebuilder:validation:Enum=persistent-claim;ephemeral
	Type string `json:"type,omitempty"`

	// size is the size of each claim. A larger size expands the existing claims, and a
	// smaller size is refused.
	// +optional
	Size *resource.Quantity `json:"size,omitempty"`

	// class names the claims' storage class. The default is the Kubernetes cluster's.
	// +optional
	// +kubebuilder:validation:MaxLength=253
	Class string `json:"class,omitempty"`

	// deleteClaim deletes the claims with the resource. By default they are kept, and a new
	// resource with the same name uses them again.
	// +optional
	DeleteClaim bool `json:"deleteClaim,omitempty"`
}

// Init names the data that a new cluster starts with.
type Init struct {
	// backupSource names a RedisClusterBackup that has succeeded.
	// +optional
	BackupSource *BackupSource `json:"backupSource,omitempty"`
}

// BackupSource names a RedisClusterBackup.
type BackupSource struct {
	// name is the backup's name.
	Name v1beta1.ObjectName `json:"name"`

	// namespace is the backup's namespace. The default is the cluster's. A backup in another
	// namespace must list the cluster's in its spec.allowedNamespaces.
	// +optional
	// +kubebuilder:validation:MaxLength=63
	// +kubebuilder:validation:Pattern=`^([a-z0-9]([-a-z0-9]*[a-z0-9])?)?$`
	Namespace string `json:"namespace,omitempty"`

	// args is accepted and ignored, because it was meant for another operator's tools.
	// +optional
	// +listType=atomic
	// +kubebuilder:validation:MaxItems=64
	// +kubebuilder:validation:items:MaxLength=4096
	Args []string `json:"args,omitempty"`
}

// Monitor adjusts the metrics sidecar.
type Monitor struct {
	// image is the sidecar's image. Unset, the resource keeps the controller's default from
	// when it started; see status.images.
	// +optional
	// +kubebuilder:validation:MaxLength=512
	// +kubebuilder:validation:Pattern=`^\S*$`
	Image string `json:"image,omitempty"`

	// prometheus says how the sidecar is scraped.
	// +optional
	Prometheus Prometheus `json:"prometheus,omitzero"`

	// args are further arguments of the sidecar.
	// +optional
	// +listType=atomic
	// +kubebuilder:validation:MaxItems=64
	// +kubebuilder:validation:items:MaxLength=4096
	Args []string `json:"args,omitempty"`

	// env adds environment variables to the sidecar.
	// +optional
	// +listType=map
	// +listMapKey=name
	// +kubebuilder:validation:MaxItems=128
	Env []corev1.EnvVar `json:"env,omitempty"`

	// resources override the sidecar's default requests and limits, one by one.
	// +optional
	Resources *corev1.ResourceRequirements `json:"resources,omitempty"`

	// securityContext replaces the sidecar's security context.
	// +optional
	SecurityContext *corev1.SecurityContext `json:"securityContext,omitempty"`
}

// Prometheus says how the metrics sidecar is scraped.
type Prometheus struct {
	// port is the sidecar's port. The default is 9100.
	// +optional
	// +kubebuilder:validation:Minimum=1024
	// +kubebuilder:validation:Maximum=65535
	// +kubebuilder:validation:XValidation:rule="!(self in [6379, 6380, 6381, 16379])",message="is one of Redis's ports"
	Port int32 `json:"port,omitempty"`

	// labels are added to the PodMonitor and PrometheusRule, as monitoring.labels are.
	// +optional
	// +kubebuilder:validation:MaxProperties=64
	Labels map[string]string `json:"labels,omitempty"`

	// namespace is accepted and ignored. The PodMonitor is in the cluster's namespace.
	// +optional
	// +kubebuilder:validation:MaxLength=63
	Namespace string `json:"namespace,omitempty"`

	// interval is accepted and ignored. Prometheus scrapes at its own default.
	// +optional
	// +kubebuilder:validation:MaxLength=32
	Interval string `json:"interval,omitempty"`
}

// Replicas returns spec.clusterReplicas, or its default.
func (r *DistributedRedisCluster) Replicas() int {
	if r.Spec.ClusterReplicas == nil {
		return 1
	}
	return int(*r.Spec.ClusterReplicas)
}

// WantsRestore reports whether the spec names data to start with.
func (r *DistributedRedisCluster) WantsRestore() bool {
	return r.Spec.Restore != nil || (r.Spec.Init != nil && r.Spec.Init.BackupSource != nil)
}

// IsBootstrapping reports whether the cluster is waiting for the data of a restore.
func (r *DistributedRedisCluster) IsBootstrapping() bool {
	if state := r.Status.Bootstrap; state != nil {
		return state.Phase != v1beta1.BootstrapCompleted
	}
	return r.WantsRestore()
}

// CommonStatus implements common.Resource.
func (r *DistributedRedisCluster) CommonStatus() *common.Status { return &r.Status.Status }

// CommonLabels implements common.Labelled.
func (r *DistributedRedisCluster) CommonLabels() common.Labels { return r.Spec.CommonLabels }

// Suspended implements common.Resource.
func (r *DistributedRedisCluster) Suspended() bool { return r.Spec.Suspend }

// DistributedRedisClusterList is a list of DistributedRedisCluster resources.
//
// +kubebuilder:object:root=true
type DistributedRedisClusterList struct {
	metav1.TypeMeta `json:",inline"`
	metav1.ListMeta `json:"metadata,omitempty"`
	Items           []DistributedRedisCluster `json:"items"`
}
