package v1alpha1

import metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

// Restore says where the backups are. Each empty database is loaded from its latest one.
type Restore struct {
	// url is the url that the backups were made with: s3://bucket/folder or pvc://claim/folder.
	// +kubebuilder:validation:MaxLength=1024
	// +kubebuilder:validation:Pattern=`^(s3|pvc)://[^/\s]+(/\S*)?$`
	URL string `json:"url"`

	// secretName names the Secret with the credentials for url.
	// +optional
	SecretName ObjectName `json:"secretName,omitempty"`

	// passphraseSecretRef names the Secret with the passphrase of the backups. The default key is passphrase.
	// If this is unset, the dumps are decrypted with the passphrase of spec.backup, and the Secrets with the
	// cloud's keys have to exist already.
	// +optional
	PassphraseSecretRef *SecretKey `json:"passphraseSecretRef,omitempty"`

	// namespace is the namespace of the cloud that made the backups. The default is this cloud's namespace.
	// +optional
	// +kubebuilder:validation:MaxLength=63
	// +kubebuilder:validation:Pattern=`^[a-z0-9]([-a-z0-9]*[a-z0-9])?$`
	Namespace string `json:"namespace,omitempty"`

	// notAfter skips the backups that began after this time. It is required if the backups come from several
	// resources or epochs, because the latest may be of a cloud that lost its data and started empty.
	// +optional
	NotAfter *metav1.Time `json:"notAfter,omitempty"`
}
