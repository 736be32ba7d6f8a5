package v1beta1

import corev1 "k8s.io/api/core/v1"

// Access says who can log in to a cluster, and whether its connections are encrypted.
type Access struct {
	// users are further users for applications, each with its own password and rights.
	// +optional
	// +listType=map
	// +listMapKey=name
	// +kubebuilder:validation:MaxItems=64
	Users []User `json:"users,omitempty"`

	// defaultUser limits or turns off the user of the clients that give no user name.
	// +optional
	DefaultUser DefaultUser `json:"defaultUser,omitzero"`

	// overlapSeconds is how long clients have to pick up a new password or a new CA, or to
	// stop using TLS. A replaced password keeps working for that long. With 0, it is revoked
	// at once, and its user's connections are closed. The default is 900.
	// +optional
	// +kubebuilder:validation:Minimum=0
	// +kubebuilder:validation:Maximum=2592000
	OverlapSeconds *int32 `json:"overlapSeconds,omitempty"`

	// tls encrypts the connections to the servers, and between them. {} is enough. Turning
	// it on or off restarts no pod.
	// +optional
	TLS *TLS `json:"tls,omitempty"`
}

// TLS configures the encryption of a cluster's connections.
type TLS struct {
	// secretName names a Secret with tls.crt, tls.key and ca.crt, as cert-manager writes
	// it. If it is not set, the controller issues and renews the certificates itself.
	// +optional
	// +kubebuilder:validation:MaxLength=253
	// +kubebuilder:validation:Pattern=`^[a-z0-9]([-a-z0-9.]*[a-z0-9])?$`
	SecretName string `json:"secretName,omitempty"`

	// dnsNames are further names that the certificate must have, such as that of a load
	// balancer.
	// +optional
	// +listType=set
	// +kubebuilder:validation:MaxItems=32
	// +kubebuilder:validation:items:MaxLength=253
	// +kubebuilder:validation:items:Pattern=`^(\*\.)?[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$`
	DNSNames []string `json:"dnsNames,omitempty"`

	// allowPlaintext serves clients without TLS as well, on the same ports, so that
	// applications can move to TLS one at a time.
	// +optional
	AllowPlaintext bool `json:"allowPlaintext,omitempty"`

	// clientCertificates admits a TLS client only if it has a certificate that the CA
	// signed. The servers present tls.crt to each other, so that must be valid for a client
	// too.
	// +optional
	ClientCertificates bool `json:"clientCertificates,omitempty"`
}

// User is a Redis ACL user for applications.
type User struct {
	// name is the name that the user logs in with.
	// +kubebuilder:validation:MaxLength=63
	// +kubebuilder:validation:Pattern=`^[a-z0-9]([-a-z0-9]*[a-z0-9])?$`
	// +kubebuilder:validation:XValidation:rule="self != 'default'",message="is configured in spec.defaultUser"
	// +kubebuilder:validation:XValidation:rule="!self.startsWith('flotilla')",message="must not start with flotilla, as the controller's own users do"
	Name string `json:"name"`

	// rules are Redis ACL rules for keys, channels and commands, separated by spaces, such
	// as "~cart:* +@read +@write". No rule grants an administrative command.
	// +kubebuilder:validation:MinLength=1
	// +kubebuilder:validation:MaxLength=4096
	Rules string `json:"rules"`

	// passwordSecretRef names the Secret that holds the password. If it is not set, the
	// controller generates one.
	// +optional
	PasswordSecretRef *SecretKey `json:"passwordSecretRef,omitempty"`
}

// DefaultUser configures the user of the clients that give no user name.
type DefaultUser struct {
	// enabled set to false refuses those clients. The default is true.
	// +optional
	Enabled *bool `json:"enabled,omitempty"`

	// rules limit the user, and are written like those in spec.users. If they are not set,
	// it can do everything except manage users and move the master.
	// +optional
	// +kubebuilder:validation:MaxLength=4096
	Rules string `json:"rules,omitempty"`
}

// Services configures the Services through which clients reach the Redis pods.
type Services struct {
	// master configures the Service redis-master-<name>.
	// +optional
	Master Service `json:"master,omitzero"`

	// replicas configures the Service redis-replicas-<name>.
	// +optional
	Replicas Service `json:"replicas,omitzero"`

	// aliases are further Services, under the names that clients already use. During an
	// import they take effect at the cut-over. A Service that exists is taken over only if
	// it has the annotation flotilla.dev/takeover, with this cluster's name as its value.
	// +optional
	// +listType=map
	// +listMapKey=name
	// +kubebuilder:validation:MaxItems=16
	Aliases []Alias `json:"aliases,omitempty"`
}

// The values of Alias.Role.
const (
	AliasMaster   = "master"
	AliasReplicas = "replicas"
	AliasSentinel = "sentinel"
)

// Alias is a further Service for a cluster's clients.
type Alias struct {
	// name is the Service's name.
	// +kubebuilder:validation:MaxLength=63
	// +kubebuilder:validation:Pattern=`^[a-z]([-a-z0-9]*[a-z0-9])?$`
	// +kubebuilder:validation:XValidation:rule="!self.matches('^redis-(cluster|master|replicas|sentinel)-')",message="must not begin like the Services that the controller names itself"
	Name string `json:"name"`

	// role says where the Service leads: master, replicas or sentinel.
	// +kubebuilder:validation:MaxLength=8
	// +kubebuilder:validation:Enum=master;replicas;sentinel
	Role string `json:"role"`

	// port is the Service's port. The default is 6379, or 26379 for sentinel.
	// +optional
	// +kubebuilder:validation:Minimum=1
	// +kubebuilder:validation:Maximum=65535
	Port int32 `json:"port,omitempty"`
}

// Service configures one Service.
type Service struct {
	// type is the Service's type. The default is ClusterIP.
	// +optional
	// +kubebuilder:validation:Enum=ClusterIP;NodePort;LoadBalancer
	Type corev1.ServiceType `json:"type,omitempty"`

	// annotations are added to the Service.
	// +optional
	// +kubebuilder:validation:MaxProperties=64
	Annotations map[string]string `json:"annotations,omitempty"`
}
