package v1alpha1

import (
	"k8s.io/apimachinery/pkg/api/resource"

	"github.com/flotilla/flotilla/libs/apis/common"
)

// MySQL configures a service's use of the database server, which all services share, and its backups.
type MySQL struct {
	// size is the service's share of the server's volume. Unless database.size is set, the volume is as
	// large as the sum of the shares, and at least 10Gi.
	// +optional
	// +kubebuilder:validation:XValidation:rule="type(self) == int ? self > 0 : quantity(self).isGreaterThan(quantity('0'))",message="must be more than 0"
	Size *resource.Quantity `json:"size,omitempty"`

	// mysqlConf holds options for the server. Two services must not give one option different values.
	// +optional
	MySQLConf Options `json:"mysqlConf,omitempty"`

	// url is where backups are stored: s3://bucket/folder, or pvc://claim/folder for a claim of your own.
	// +optional
	// +kubebuilder:validation:MaxLength=1024
	URL string `json:"url,omitempty"`

	// secretName names the Secret with the credentials for url.
	// +optional
	SecretName ObjectName `json:"secretName,omitempty"`

	// schedule says when backups are taken, in UTC: five cron fields, or six with the
	// seconds first. The default is hourly, at a minute that depends on the service.
	// +optional
	// +kubebuilder:validation:MaxLength=128
	// +kubebuilder:validation:Pattern=`^\s*(@[a-z]+|@every [0-9hm]+|([0-9*?][0-9*?,/-]*\s+){3,4}[0-9A-Za-z*?,/-]+\s+[0-9A-Za-z*?,/-]+)?\s*$`
	Schedule string `json:"schedule,omitempty"`

	// keep is how many scheduled backups of each database are kept. The default is 168, a week of hourly ones.
	// +optional
	// +kubebuilder:validation:Minimum=1
	// +kubebuilder:validation:Maximum=10000
	Keep int32 `json:"keep,omitempty"`

	// passphraseSecretRef names the Secret with the passphrase that encrypts backups. The default key is
	// passphrase. If this is unset, dumps are not encrypted and the service's keys are not backed up.
	// +optional
	PassphraseSecretRef *SecretKey `json:"passphraseSecretRef,omitempty"`
}

// Database describes the database server. Unless external is set, it is one MariaDB pod with a volume, or three
// in a highly available cloud.
type Database struct {
	// external names a server that runs elsewhere. If it is set, the other fields are ignored.
	// No data is moved when it changes.
	// +optional
	External *ExternalDatabase `json:"external,omitempty"`

	// maxConnections is the server's connection limit. The default is 1024.
	// +optional
	// +kubebuilder:validation:Minimum=10
	// +kubebuilder:validation:Maximum=100000
	MaxConnections int32 `json:"maxConnections,omitempty"`

	// mysqlConf holds options for the server, and overrides those of the services. A change restarts the server.
	// +optional
	MySQLConf Options `json:"mysqlConf,omitempty"`

	Volume             `json:",inline"`
	common.PodSettings `json:",inline"`
}

// ExternalDatabase is a MariaDB or MySQL server that the controller does not run.
type ExternalDatabase struct {
	// host is the server's DNS name or IP address.
	// +kubebuilder:validation:MaxLength=253
	// +kubebuilder:validation:Pattern=`^[A-Za-z0-9._:-]+$`
	Host string `json:"host"`

	// port is the server's port. The default is 3306.
	// +optional
	// +kubebuilder:validation:Minimum=1
	// +kubebuilder:validation:Maximum=65535
	Port int32 `json:"port,omitempty"`

	// adminSecretName names a Secret with the keys username and password. That account must be allowed to
	// create databases and users.
	AdminSecretName ObjectName `json:"adminSecretName"`
}
