package v1alpha1

import (
	"k8s.io/apimachinery/pkg/api/resource"

	"github.com/flotilla/flotilla/libs/apis/common"
)

// ObjectName is the name of a Kubernetes object.
//
// +kubebuilder:validation:MaxLength=253
// +kubebuilder:validation:Pattern=`^[a-z0-9]([-a-z0-9.]*[a-z0-9])?$`
type ObjectName string

// SecretKey is one key of a Secret in the resource's namespace.
type SecretKey struct {
	// name is the Secret's name.
	Name ObjectName `json:"name"`

	// key is the key that holds the value.
	// +optional
	// +kubebuilder:validation:MaxLength=253
	Key string `json:"key,omitempty"`
}

// Volume describes a claim, which outlives its resource.
type Volume struct {
	// size is the size of the volume. A larger one grows it, and a smaller one is refused.
	// +optional
	// +kubebuilder:validation:XValidation:rule="type(self) == int ? self > 0 : quantity(self).isGreaterThan(quantity('0'))",message="must be more than 0"
	Size *resource.Quantity `json:"size,omitempty"`

	// storageClassName names its StorageClass. It cannot change once the claim exists.
	// +optional
	StorageClassName ObjectName `json:"storageClassName,omitempty"`
}

// MySQL is what one service asks of the database server, which all services share.
type MySQL struct {
	// size is the service's share of the server's volume. Unless database.size is set,
	// the volume grows to the sum of the shares, and has at least 10Gi.
	// +optional
	// +kubebuilder:validation:XValidation:rule="type(self) == int ? self > 0 : quantity(self).isGreaterThan(quantity('0'))",message="must be more than 0"
	Size *resource.Quantity `json:"size,omitempty"`

	// mysqlConf holds server settings. Services must not disagree on one.
	// +optional
	MySQLConf Options `json:"mysqlConf,omitempty"`

	// url is where backups go: s3://bucket/folder, or pvc://claim/folder for a claim of your own.
	// +optional
	// +kubebuilder:validation:MaxLength=1024
	URL string `json:"url,omitempty"`

	// secretName names the Secret with the credentials for url.
	// +optional
	SecretName ObjectName `json:"secretName,omitempty"`

	// schedule says when backups are taken, in UTC: five cron fields, or six with the
	// seconds first. The default is hourly, at a minute of the service's own.
	// +optional
	// +kubebuilder:validation:MaxLength=128
	// +kubebuilder:validation:Pattern=`^\s*(@[a-z]+|@every [0-9hm]+|([0-9*?][0-9*?,/-]*\s+){3,4}[0-9A-Za-z*?,/-]+\s+[0-9A-Za-z*?,/-]+)?\s*$`
	Schedule string `json:"schedule,omitempty"`

	// keep is how many backups of each database stay. The default is 168, a week of hourly ones.
	// +optional
	// +kubebuilder:validation:Minimum=1
	// +kubebuilder:validation:Maximum=10000
	Keep int32 `json:"keep,omitempty"`

	// passphraseSecretRef names the Secret with the passphrase that encrypts the keys in a backup,
	// by default under the key passphrase. Without it, the keys are not backed up.
	// +optional
	PassphraseSecretRef *SecretKey `json:"passphraseSecretRef,omitempty"`
}

// Database describes the database server: one MariaDB pod with a volume, unless external is set.
type Database struct {
	// external names a server that runs elsewhere. The other fields then do not apply.
	// No data is moved when this changes.
	// +optional
	External *ExternalDatabase `json:"external,omitempty"`

	// maxConnections is the server's connection limit. The default is 1024.
	// +optional
	// +kubebuilder:validation:Minimum=10
	// +kubebuilder:validation:Maximum=100000
	MaxConnections int32 `json:"maxConnections,omitempty"`

	// mysqlConf holds server settings, which win over those of the services. A change restarts the server.
	// +optional
	MySQLConf Options `json:"mysqlConf,omitempty"`

	Volume             `json:",inline"`
	common.PodSettings `json:",inline"`
}

// ExternalDatabase is a MariaDB or MySQL server that the controller does not run.
type ExternalDatabase struct {
	// host is the server's name or address.
	// +kubebuilder:validation:MaxLength=253
	// +kubebuilder:validation:Pattern=`^[A-Za-z0-9._:-]+$`
	Host string `json:"host"`

	// port is its port. The default is 3306.
	// +optional
	// +kubebuilder:validation:Minimum=1
	// +kubebuilder:validation:Maximum=65535
	Port int32 `json:"port,omitempty"`

	// adminSecretName names a Secret with the username and password of an account that
	// may create databases and users.
	AdminSecretName ObjectName `json:"adminSecretName"`
}

// Messaging describes the brokers: a Rabbitmq for each service that needs one, unless urlSecretRef is set.
type Messaging struct {
	// urlSecretRef names the Secret with the oslo transport URL of a broker that runs
	// elsewhere, by default under the key url. The other fields then do not apply.
	// +optional
	URLSecretRef *SecretKey `json:"urlSecretRef,omitempty"`

	Volume             `json:",inline"`
	common.PodSettings `json:",inline"`
}

// Cache describes the caches: a Memcached for each service, unless servers is set.
type Cache struct {
	// servers are the host and port of memcached servers that run elsewhere, and that
	// no other cloud uses. The other fields then do not apply.
	// +optional
	// +listType=atomic
	// +kubebuilder:validation:MaxItems=64
	// +kubebuilder:validation:items:MaxLength=260
	// +kubebuilder:validation:items:Pattern=`^[A-Za-z0-9._-]+:[0-9]{1,5}$`
	Servers []string `json:"servers,omitempty"`

	// megabytes is the size of each cache in MiB. The default is 128.
	// +optional
	// +kubebuilder:validation:Minimum=32
	// +kubebuilder:validation:Maximum=1048576
	Megabytes int32 `json:"megabytes,omitempty"`

	// replicas is the number of shards, and of routers, in each cache. The default is 2.
	// +optional
	// +kubebuilder:validation:Minimum=1
	// +kubebuilder:validation:Maximum=16
	Replicas int32 `json:"replicas,omitempty"`

	common.PodSettings `json:",inline"`
}
