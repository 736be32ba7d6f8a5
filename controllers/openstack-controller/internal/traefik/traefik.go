// Package traefik has the fields that we set of Traefik's ServersTransport. Traefik's own module would bring hundreds
// of others with it.
//
// https://doc.traefik.io/traefik/reference/routing-configuration/kubernetes/crd/http/serverstransport/
//
// +kubebuilder:object:generate=true
package traefik

import (
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
)

// AddToScheme registers the types.
func AddToScheme(scheme *runtime.Scheme) {
	version := schema.GroupVersion{Group: "traefik.io", Version: "v1alpha1"}
	scheme.AddKnownTypes(version, &ServersTransport{}, &ServersTransportList{})
	metav1.AddToGroupVersion(scheme, version)
}

// ServersTransport says how Traefik connects to the pods of a Service.
//
// +kubebuilder:object:root=true
type ServersTransport struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitempty"`
	Spec              ServersTransportSpec `json:"spec"`
}

// ServersTransportSpec has the name and the authorities by which Traefik verifies the pods.
type ServersTransportSpec struct {
	ServerName string   `json:"serverName"`
	RootCAs    []RootCA `json:"rootCAs"`
}

// RootCA names a ConfigMap with the key ca.crt.
type RootCA struct {
	ConfigMap string `json:"configMap"`
}

// ServersTransportList is a list of ServersTransports.
//
// +kubebuilder:object:root=true
type ServersTransportList struct {
	metav1.TypeMeta `json:",inline"`
	metav1.ListMeta `json:"metadata,omitempty"`
	Items           []ServersTransport `json:"items"`
}
