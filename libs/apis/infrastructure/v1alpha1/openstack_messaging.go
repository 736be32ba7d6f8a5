package v1alpha1

import "github.com/flotilla/flotilla/libs/apis/common"

// Messaging describes the message broker. Unless urlSecretRef is set, it is a Rabbitmq with a virtual host and a
// user for each service.
type Messaging struct {
	// urlSecretRef names the Secret with the oslo.messaging transport URL of a broker that runs elsewhere.
	// The default key is url. If this is set, the other fields are ignored.
	// +optional
	URLSecretRef *SecretKey `json:"urlSecretRef,omitempty"`

	// shared moves a cloud that has a broker for each service to one for all, with its queued messages. A new cloud
	// needs no such setting. The move cannot be undone.
	// +optional
	Shared bool `json:"shared,omitempty"`

	Volume             `json:",inline"`
	common.PodSettings `json:",inline"`
}
