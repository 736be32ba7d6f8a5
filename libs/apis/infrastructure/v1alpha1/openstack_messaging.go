package v1alpha1

import "github.com/flotilla/flotilla/libs/apis/common"

// Messaging describes the message brokers. Unless urlSecretRef is set, each service that needs one gets
// a Rabbitmq.
type Messaging struct {
	// urlSecretRef names the Secret with the oslo.messaging transport URL of a broker that runs elsewhere.
	// The default key is url. If this is set, the other fields are ignored.
	// +optional
	URLSecretRef *SecretKey `json:"urlSecretRef,omitempty"`

	Volume             `json:",inline"`
	common.PodSettings `json:",inline"`
}
