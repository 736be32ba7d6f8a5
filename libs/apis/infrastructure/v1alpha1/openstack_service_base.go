package v1alpha1

import (
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/intstr"

	"github.com/flotilla/flotilla/libs/apis/common"
)

// The section of each service in the spec is built from these types, each of which embeds the one before:
// ServicePods, OsloService, CatalogService and APIService.

// ServicePods adjusts all pods of a service, including those of its Jobs.
type ServicePods struct {
	// replicas is the number of pods for each of the service's processes. The default is 1, and 2 in a highly
	// available cloud.
	// +optional
	// +kubebuilder:validation:Minimum=1
	// +kubebuilder:validation:Maximum=64
	Replicas int32 `json:"replicas,omitempty"`

	// workers is the number of worker processes in each pod, whatever the size of the node. The default is 2.
	// +optional
	// +kubebuilder:validation:Minimum=1
	// +kubebuilder:validation:Maximum=64
	Workers int32 `json:"workers,omitempty"`

	// sentryDSN makes the service report its errors to Sentry. It needs one of Flotilla's images.
	// +optional
	// +kubebuilder:validation:MaxLength=512
	SentryDSN string `json:"sentryDSN,omitempty"`

	// hostAliases are added to the pods' hosts file.
	// +optional
	// +listType=atomic
	// +kubebuilder:validation:MaxItems=64
	HostAliases []corev1.HostAlias `json:"hostAliases,omitempty"`

	common.PodSettings `json:",inline"`
}

// OsloSettings are options for an oslo.config file, by section and key.
//
// +kubebuilder:validation:MaxProperties=64
// +kubebuilder:validation:XValidation:rule="self.all(section, section.matches('^[A-Za-z0-9_.:-]{1,128}$'))",message="a section's name must be 1 to 128 letters, digits and _.:-"
type OsloSettings map[string]Options

// Options maps the keys of a configuration file to their values. Put booleans and fractions in quotes.
//
// +kubebuilder:validation:MaxProperties=128
// +kubebuilder:validation:XValidation:rule="self.all(key, key.matches('^[A-Za-z0-9_.-]{1,128}$'))",message="a key must be 1 to 128 letters, digits and _.-"
type Options map[string]intstr.IntOrString

// OsloService is a service with a database and an oslo.config file.
type OsloService struct {
	ServicePods `json:",inline"`

	// settings override options of the configuration file, by section and key. A value is taken
	// literally. A value with several lines sets the option once for each line.
	// +optional
	Settings OsloSettings `json:"settings,omitempty"`

	// mysql configures the service's use of the database server, and its backups.
	// +optional
	MySQL *MySQL `json:"mysql,omitempty"`
}

// CatalogService is a service that is listed in Keystone's catalog.
type CatalogService struct {
	OsloService `json:",inline"`

	// endpoint set to false keeps the service out of the catalog.
	// +optional
	Endpoint *bool `json:"endpoint,omitempty"`
}

// APIService is a service with one API.
type APIService struct {
	CatalogService `json:",inline"`

	// ingress publishes the API.
	// +optional
	Ingress *Ingress `json:"ingress,omitempty"`
}
