package v1alpha1

// The annotations with which a user asks an OpenStack for something, once.
const (
	// RotatePasswordsAnnotation replaces the passwords that the controller generated for the services. Each new
	// value asks for one rotation.
	RotatePasswordsAnnotation = "flotilla.dev/rotate-passwords"
	// StartDatabaseFromAnnotation starts a stopped Galera cluster from one member, and gives up whatever only the
	// others have. Its value is the word that the Ready condition gives, which is valid for that one stop.
	StartDatabaseFromAnnotation = "flotilla.dev/start-database-from"
)

// CloudTLS configures TLS on the connections inside a cloud.
type CloudTLS struct {
	// enabled turns TLS on or off. If it is unset, a new cloud has TLS, and an existing one stays as it is.
	// Setting it to true also moves the cloud to one shared broker.
	// +optional
	Enabled *bool `json:"enabled,omitempty"`

	// caSecretName names a Secret with a certificate authority of your own, in the keys tls.crt and tls.key. If that
	// is an intermediate, ca.crt must hold its root. By default the controller makes an authority.
	// +optional
	CASecretName ObjectName `json:"caSecretName,omitempty"`
}

// Layout records how a cloud is built at present. The controller moves it towards the spec, one step at a time.
type Layout struct {
	// tls says how far the cloud has turned TLS on.
	// +optional
	TLS TLSStage `json:"tls,omitempty"`

	// sharedBroker is true if the services share one broker, and false if each has its own.
	// +optional
	SharedBroker bool `json:"sharedBroker,omitempty"`

	// highAvailability is true once the cloud runs several of everything.
	// +optional
	HighAvailability bool `json:"highAvailability,omitempty"`

	// passwordRotation is the last rotation that was asked for.
	// +optional
	PasswordRotation PasswordRotation `json:"passwordRotation,omitzero"`
}

// TLSStage is a step between a cloud without TLS and one with nothing else.
//
// +kubebuilder:validation:Enum=Off;Offered;Used;Required
type TLSStage string

// The stages, in order.
const (
	// TLSOff means that no server offers TLS.
	TLSOff TLSStage = "Off"
	// TLSOffered means that the servers accept both, and the clients do not use TLS.
	TLSOffered TLSStage = "Offered"
	// TLSUsed means that the servers accept both, and the clients use TLS.
	TLSUsed TLSStage = "Used"
	// TLSRequired means that the servers accept only TLS.
	TLSRequired TLSStage = "Required"
)

// PasswordRotation is the state of one rotation of the services' passwords.
type PasswordRotation struct {
	// request is the value of the annotation flotilla.dev/rotate-passwords.
	// +optional
	Request string `json:"request,omitempty"`

	// phase is Overlapping while the pods move to the new passwords, Revoking while the old ones are withdrawn, and
	// then Done.
	// +optional
	Phase RotationPhase `json:"phase,omitempty"`
}

// RotationPhase is a step of a PasswordRotation.
//
// +kubebuilder:validation:Enum=Overlapping;Revoking;Done
type RotationPhase string

// The phases, in order.
const (
	RotationOverlapping RotationPhase = "Overlapping"
	RotationRevoking    RotationPhase = "Revoking"
	RotationDone        RotationPhase = "Done"
)
