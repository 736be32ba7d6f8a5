package v1alpha1

// The reasons that this package's kinds give for Ready, Reconciling and Stalled, besides those in
// package common.
const (
	// ReasonCloudMissing means that the OpenStack in spec.cloudRef does not exist, or has no Keystone.
	ReasonCloudMissing = "CloudMissing"
	// ReasonKeystoneUnavailable means that the cloud's Keystone has not started, or fails a request.
	ReasonKeystoneUnavailable = "KeystoneUnavailable"
	// ReasonAdopting means that the controller is taking the resource over from openstack-operator.
	ReasonAdopting = "Adopting"
	// ReasonListedByCloud means that the cloud maintains this catalog entry itself.
	ReasonListedByCloud = "ListedByCloud"
	// ReasonServiceMissing means that the catalog has no service of an Endpoint's type.
	ReasonServiceMissing = "ServiceMissing"
	// ReasonServiceAmbiguous means that the catalog has several services of an Endpoint's type.
	ReasonServiceAmbiguous = "ServiceAmbiguous"
)

// The reasons of events.
const (
	// ReasonCredentialReplaced means that an ApplicationCredential's Secret was lost or did not work,
	// and has been given another credential.
	ReasonCredentialReplaced = "CredentialReplaced"
)
