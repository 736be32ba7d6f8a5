package v1alpha1

import (
	"cmp"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/flotilla/flotilla/libs/apis/common"
	"github.com/flotilla/flotilla/libs/apis/redis/v1beta1"
)

// RedisClusterBackup takes one backup of a RedisCluster or a DistributedRedisCluster.
// Deleting it deletes nothing in the store.
//
// +kubebuilder:object:root=true
// +kubebuilder:resource:path=redisclusterbackups,shortName=drcb,categories=flotilla
// +kubebuilder:subresource:status
// +kubebuilder:metadata:annotations={"helm.sh/resource-policy=keep","argocd.argoproj.io/sync-options=Prune=false,Delete=false","kustomize.toolkit.fluxcd.io/prune=disabled"}
// +kubebuilder:printcolumn:name="Ready",type=string,JSONPath=`.status.conditions[?(@.type=="Ready")].status`
// +kubebuilder:printcolumn:name="Phase",type=string,JSONPath=`.status.phase`
// +kubebuilder:printcolumn:name="Cluster",type=string,JSONPath=`.spec.redisClusterName`
// +kubebuilder:printcolumn:name="Keys",type=integer,JSONPath=`.status.keys`
// +kubebuilder:printcolumn:name="Age",type=date,JSONPath=`.metadata.creationTimestamp`
// +kubebuilder:printcolumn:name="Message",type=string,priority=1,JSONPath=`.status.conditions[?(@.type=="Ready")].message`
// +kubebuilder:validation:XValidation:rule="oldSelf.hasValue() || size(self.metadata.name) <= 50",optionalOldSelf=true,message="metadata.name must have at most 50 characters, so that the name of its Job fits"
type RedisClusterBackup struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitempty"`

	// spec describes the backup. Once the backup has started, only a change to
	// allowedNamespaces has an effect.
	Spec RedisClusterBackupSpec `json:"spec"`

	// status is the state that the controller last observed.
	// +optional
	// +kubebuilder:default={"observedGeneration":-1}
	Status RedisClusterBackupStatus `json:"status,omitzero"`
}

// RedisClusterBackupSpec describes a backup. With neither s3 nor local, it goes where the
// cluster's spec.backup says.
//
// +kubebuilder:validation:XValidation:rule="!(has(self.s3) && has(self.local))",message="set at most one of spec.s3 and spec.local"
type RedisClusterBackupSpec struct {
	// redisClusterName names the RedisCluster or DistributedRedisCluster, in the same namespace.
	// +kubebuilder:validation:XValidation:rule="self == oldSelf",message="cannot be changed"
	RedisClusterName v1beta1.ObjectName `json:"redisClusterName"`

	// redisClusterKind is needed only if clusters of both kinds have that name.
	// +optional
	// +kubebuilder:validation:MaxLength=32
	// +kubebuilder:validation:Enum=RedisCluster;DistributedRedisCluster
	RedisClusterKind string `json:"redisClusterKind,omitempty"`

	// allowedNamespaces lists the other namespaces whose DistributedRedisClusters may name this
	// backup in spec.init.backupSource. For the length of such a restore, the controller copies
	// the store's credentials and the passphrase into that namespace.
	// +optional
	// +listType=set
	// +kubebuilder:validation:MaxItems=64
	// +kubebuilder:validation:items:MaxLength=63
	// +kubebuilder:validation:items:Pattern=`^[a-z0-9]([-a-z0-9]*[a-z0-9])?$`
	AllowedNamespaces []string `json:"allowedNamespaces,omitempty"`

	// s3 stores the backup in a bucket.
	// +optional
	S3 *S3 `json:"s3,omitempty"`

	// storageSecretName names the Secret with AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY.
	// +optional
	StorageSecretName v1beta1.ObjectName `json:"storageSecretName,omitempty"`

	// local stores the backup on a PersistentVolumeClaim.
	// +optional
	Local *Local `json:"local,omitempty"`

	// passphraseSecretRef names the Secret with the passphrase to encrypt the backup with.
	// The default is the one in the cluster's spec.backup, if that has one.
	// +optional
	PassphraseSecretRef *v1beta1.PassphraseKey `json:"passphraseSecretRef,omitempty"`

	// activeDeadlineSeconds is how long the backup may take. The default, six hours, is also
	// the most that is allowed.
	// +optional
	// +kubebuilder:validation:Minimum=1
	// +kubebuilder:validation:Maximum=21600
	ActiveDeadlineSeconds *int64 `json:"activeDeadlineSeconds,omitempty"`

	// podSpec adjusts the backup's pod, in place of the cluster's spec.backupPods.
	// +optional
	PodSpec *common.PodSettings `json:"podSpec,omitempty"`

	// image is accepted and ignored, because manifests for ucloud/redis-cluster-operator name
	// that operator's own tools here. podSpec.image replaces our image.
	// +optional
	// +kubebuilder:validation:MaxLength=512
	Image string `json:"image,omitempty"`

	// suspend stops the controller from starting the backup, and from updating its status.
	// +optional
	Suspend bool `json:"suspend,omitempty"`
}

// The kinds of cluster that can be backed up.
const (
	KindUnsharded = "RedisCluster"
	KindSharded   = "DistributedRedisCluster"
)

// S3 is a folder in a bucket.
type S3 struct {
	// endpoint is the URL of the server. The default is S3_ENDPOINT in the Secret, or Amazon's.
	// +optional
	// +kubebuilder:validation:MaxLength=1024
	// +kubebuilder:validation:Pattern=`^[^\s$@]*$`
	Endpoint string `json:"endpoint,omitempty"`

	// bucket is the name of the bucket, which must exist.
	// +kubebuilder:validation:MaxLength=255
	// +kubebuilder:validation:Pattern=`^[A-Za-z0-9][A-Za-z0-9._-]*$`
	Bucket string `json:"bucket"`

	// prefix is the folder in the bucket.
	// +optional
	// +kubebuilder:validation:MaxLength=700
	// +kubebuilder:validation:Pattern=`^[^\s?#$]*$`
	Prefix string `json:"prefix,omitempty"`
}

// Local is a folder on a PersistentVolumeClaim.
type Local struct {
	// persistentVolumeClaim names the claim.
	PersistentVolumeClaim corev1.PersistentVolumeClaimVolumeSource `json:"persistentVolumeClaim"`

	// subPath is the folder on its volume.
	// +optional
	// +kubebuilder:validation:MaxLength=700
	// +kubebuilder:validation:Pattern=`^[^\s?#$]*$`
	SubPath string `json:"subPath,omitempty"`

	// mountPath is accepted and ignored. It does not change where on the volume the backup is.
	// +optional
	// +kubebuilder:validation:MaxLength=1024
	MountPath string `json:"mountPath,omitempty"`
}

// The values of RedisClusterBackupStatus.Phase. It is empty until the backup starts.
const (
	PhaseRunning   = "Running"
	PhaseSucceeded = "Succeeded"
	PhaseFailed    = "Failed"
)

// RedisClusterBackupStatus is the state of a backup.
type RedisClusterBackupStatus struct {
	common.Status `json:",inline"`

	// phase is Running, Succeeded or Failed. It is Succeeded only once a server has loaded the
	// backup from the store, and found the recorded number of keys in each database.
	// +optional
	Phase string `json:"phase,omitempty"`

	// reason says why the backup failed.
	// +optional
	Reason string `json:"reason,omitempty"`

	// startTime is when the backup started.
	// +optional
	StartTime *metav1.Time `json:"startTime,omitempty"`

	// completionTime is when it succeeded or failed.
	// +optional
	CompletionTime *metav1.Time `json:"completionTime,omitempty"`

	// redisClusterKind is the kind of the cluster that is backed up.
	// +optional
	RedisClusterKind string `json:"redisClusterKind,omitempty"`

	// store is where the backup is.
	// +optional
	Store *Store `json:"store,omitempty"`

	// series is the cluster's status.backup.series when the backup started.
	// +optional
	Series string `json:"series,omitempty"`

	// storedName is the name of the backup's files, without their suffixes.
	// +optional
	StoredName string `json:"storedName,omitempty"`

	// snapshotTime is the time that the data is from.
	// +optional
	SnapshotTime *metav1.Time `json:"snapshotTime,omitempty"`

	// keys is the number of keys in all databases.
	// +optional
	Keys *int64 `json:"keys,omitempty"`

	// notPruned says why older backups could not be deleted afterwards.
	// +optional
	NotPruned string `json:"notPruned,omitempty"`
}

// Store is a place for backups, and what opens it.
type Store struct {
	// url has the backups of each cluster in <namespace>/redis-<name> under it, or in
	// <namespace>/drc-<name> for a sharded cluster.
	URL v1beta1.StoreURL `json:"url"`

	// endpoint is the URL of the S3 server, if the Secret does not give it.
	// +optional
	Endpoint string `json:"endpoint,omitempty"`

	v1beta1.StoreAccess `json:",inline"`
}

// IsFinished reports whether the backup has succeeded or failed.
func (r *RedisClusterBackup) IsFinished() bool {
	return r.Status.Phase != "" && r.Status.Phase != PhaseRunning
}

// ClusterKind returns the kind of the cluster, or "" while that is not known.
func (r *RedisClusterBackup) ClusterKind() string {
	if r.Status.Phase == "" {
		return r.Spec.RedisClusterKind
	}
	// Earlier releases recorded no kind.
	return cmp.Or(r.Status.RedisClusterKind, KindUnsharded)
}

// MayBeOf reports whether the backup is, or may turn out to be, of that kind of cluster.
func (r *RedisClusterBackup) MayBeOf(kind string) bool {
	return r.ClusterKind() == "" || r.ClusterKind() == kind
}

// CommonStatus implements common.Resource.
func (r *RedisClusterBackup) CommonStatus() *common.Status { return &r.Status.Status }

// Suspended implements common.Resource.
func (r *RedisClusterBackup) Suspended() bool { return r.Spec.Suspend }

// RedisClusterBackupList is a list of RedisClusterBackup resources.
//
// +kubebuilder:object:root=true
type RedisClusterBackupList struct {
	metav1.TypeMeta `json:",inline"`
	metav1.ListMeta `json:"metadata,omitempty"`
	Items           []RedisClusterBackup `json:"items"`
}
