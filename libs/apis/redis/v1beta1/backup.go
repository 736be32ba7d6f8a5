package v1beta1

import metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

// ObjectName is the name of an object in the resource's namespace.
//
// +kubebuilder:validation:MaxLength=253
// +kubebuilder:validation:Pattern=`^[a-z0-9]([-a-z0-9.]*[a-z0-9])?$`
type ObjectName string

// StoreURL is s3://bucket/folder, or pvc://claim/folder for a PersistentVolumeClaim.
//
// +kubebuilder:validation:MaxLength=1024
// +kubebuilder:validation:Pattern=`^(s3|pvc)://[^/\s]+(/\S*)?$`
type StoreURL string

// StoreAccess names the Secrets that open a store of backups.
type StoreAccess struct {
	// secretName names the Secret with the credentials for S3: AWS_ACCESS_KEY_ID,
	// AWS_SECRET_ACCESS_KEY and, unless the server is Amazon's, S3_ENDPOINT.
	// +optional
	SecretName ObjectName `json:"secretName,omitempty"`

	// passphraseSecretRef names the Secret with the passphrase that the backups are
	// encrypted with.
	// +optional
	PassphraseSecretRef *PassphraseKey `json:"passphraseSecretRef,omitempty"`
}

// PassphraseKey is the key of a Secret that holds a passphrase.
type PassphraseKey struct {
	// name is the Secret's name.
	Name ObjectName `json:"name"`

	// key is the key that holds the passphrase.
	// +optional
	// +kubebuilder:default=passphrase
	// +kubebuilder:validation:MaxLength=253
	Key string `json:"key,omitempty"`
}

// Backup says where and when a cluster is backed up.
type Backup struct {
	// url is where the backups go: s3://bucket/folder or pvc://claim/folder. Those of this
	// cluster are in <namespace>/redis-<name> under it.
	URL StoreURL `json:"url"`

	StoreAccess `json:",inline"`

	// schedule is a cron schedule in UTC. The first backup is taken at once.
	// +optional
	// +kubebuilder:default="0 2 * * *"
	// +kubebuilder:validation:MaxLength=128
	Schedule string `json:"schedule,omitempty"`

	// keep is how many scheduled backups are kept. One that was taken by hand is never
	// deleted.
	// +optional
	// +kubebuilder:default=7
	// +kubebuilder:validation:Minimum=1
	// +kubebuilder:validation:Maximum=1000
	Keep int32 `json:"keep,omitempty"`

	// continuous also archives every write within seconds, so that any point in time can
	// be restored. The default is true.
	// +optional
	Continuous *bool `json:"continuous,omitempty"`
}

// IsContinuous reports whether the cluster's writes are to be archived. b can be nil.
func (b *Backup) IsContinuous() bool {
	return b != nil && (b.Continuous == nil || *b.Continuous)
}

// BackupStatus is the state of a cluster's backups.
type BackupStatus struct {
	// series marks this cluster's backups in the store. It changes if the cluster loses its
	// data, so that backups of the empty cluster do not push out the earlier ones.
	// +optional
	Series string `json:"series,omitempty"`

	// lastSuccessTime is the time of the data in the last backup that succeeded.
	// +optional
	LastSuccessTime *metav1.Time `json:"lastSuccessTime,omitempty"`

	// lastStart describes the last backup that the controller started by itself.
	// +optional
	LastStart *BackupStart `json:"lastStart,omitempty"`

	// restorableFrom is the earliest point in time from which every later one can be
	// restored.
	// +optional
	RestorableFrom *metav1.Time `json:"restorableFrom,omitempty"`

	// restorableUntil is the latest. It is set only while the condition Archiving is false.
	// Otherwise the window reaches the present, except for the last seconds.
	// +optional
	RestorableUntil *metav1.Time `json:"restorableUntil,omitempty"`
}

// BackupStart records that the controller started a backup.
type BackupStart struct {
	// time is when it did.
	Time metav1.Time `json:"time"`

	// url is spec.backup.url as it was then.
	URL StoreURL `json:"url"`

	// archive names the archive of writes that was being written then.
	// +optional
	Archive string `json:"archive,omitempty"`
}
