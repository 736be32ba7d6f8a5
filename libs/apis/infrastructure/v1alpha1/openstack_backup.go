package v1alpha1

import metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

// Restore names the backups that empty databases are loaded from: the latest of each.
type Restore struct {
	// url is the url that the backups were made with.
	// +kubebuilder:validation:MaxLength=1024
	// +kubebuilder:validation:Pattern=`^(s3|pvc)://[^/\s]+(/\S*)?$`
	URL string `json:"url"`

	// secretName names the Secret with the credentials for url.
	// +optional
	SecretName ObjectName `json:"secretName,omitempty"`

	// passphraseSecretRef names the Secret with the passphrase of the backups, by default under the key
	// passphrase. Without it, dumps are opened with that of spec.backup, and the keys' Secrets have to exist.
	// +optional
	PassphraseSecretRef *SecretKey `json:"passphraseSecretRef,omitempty"`

	// namespace is that of the cloud that made the backups. The default is this one's.
	// +optional
	// +kubebuilder:validation:MaxLength=63
	// +kubebuilder:validation:Pattern=`^[a-z0-9]([-a-z0-9]*[a-z0-9])?$`
	Namespace string `json:"namespace,omitempty"`

	// notAfter passes over the backups that began later. It has to be set if the backups are
	// of several resources or epochs, since the latest may be of a cloud that came back empty.
	// +optional
	NotAfter *metav1.Time `json:"notAfter,omitempty"`
}

// DatabaseStatus is the record of one database's backups.
type DatabaseStatus struct {
	// name is the service or, for Nova, nova-api, nova-cell0 or nova-cell1.
	Name string `json:"name"`

	// lastBackup is when a backup last ended well.
	// +optional
	LastBackup *metav1.Time `json:"lastBackup,omitempty"`

	// epoch counts the times that the database was restored or started empty again.
	// Backups of an earlier one are never pruned.
	// +optional
	Epoch int32 `json:"epoch,omitempty"`

	// restoredFrom names the backup that the database started from.
	// +optional
	RestoredFrom string `json:"restoredFrom,omitempty"`
}
