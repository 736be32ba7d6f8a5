package v1alpha1

import (
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/intstr"

	"github.com/flotilla/flotilla/libs/apis/common"
)

// ServicePods adjusts all pods of a service, those of its Jobs included.
type ServicePods struct {
	// replicas is the number of pods of each process. The default is 1.
	// +optional
	// +kubebuilder:validation:Minimum=1
	// +kubebuilder:validation:Maximum=64
	Replicas int32 `json:"replicas,omitempty"`

	// workers is the number of worker processes in each pod, on any size of node. The default is 2.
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

// OsloSettings are options by section and key.
//
// +kubebuilder:validation:MaxProperties=64
// +kubebuilder:validation:XValidation:rule="self.all(section, section.matches('^[A-Za-z0-9_.:-]{1,128}$'))",message="a section's name may have only letters, digits and _.:-"
type OsloSettings map[string]Options

// Options are the values of a configuration file's keys. Quote booleans and fractions.
//
// +kubebuilder:validation:MaxProperties=128
// +kubebuilder:validation:XValidation:rule="self.all(key, key.matches('^[A-Za-z0-9_.-]{1,128}$'))",message="a key may have only letters, digits and _.-"
type Options map[string]intstr.IntOrString

// OsloService is a service with a database and an oslo configuration file.
type OsloService struct {
	ServicePods `json:",inline"`

	// settings override options of the configuration file, by section and key. A value
	// is taken as text, and one with several lines gives the option once for each.
	// +optional
	Settings OsloSettings `json:"settings,omitempty"`

	// mysql is what the service asks of the database server.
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

// Keystone describes the identity service.
type Keystone struct {
	OsloService `json:",inline"`

	// ingress publishes the API.
	// +optional
	Ingress *Ingress `json:"ingress,omitempty"`

	// publicURL is the public endpoint in the catalog, if that is not the ingress.
	// +optional
	// +kubebuilder:validation:MaxLength=255
	// +kubebuilder:validation:Pattern=`^https?://[A-Za-z0-9._:/\[\]-]+$`
	PublicURL string `json:"publicURL,omitempty"`

	// tokenLifetimeSeconds is how long a token is valid. The default is a day.
	// +optional
	// +kubebuilder:validation:Minimum=60
	// +kubebuilder:validation:Maximum=2592000
	TokenLifetimeSeconds int32 `json:"tokenLifetimeSeconds,omitempty"`

	// keyRotationSeconds is how often the Fernet keys rotate. The default is an hour.
	// +optional
	// +kubebuilder:validation:Minimum=600
	// +kubebuilder:validation:Maximum=31536000
	KeyRotationSeconds int32 `json:"keyRotationSeconds,omitempty"`
}

// Glance describes the image service.
//
// +kubebuilder:validation:XValidation:rule="self.?replicas.orValue(1) == 1 || !self.?storage.?enabled.orValue(true) || self.?storage.?accessMode.orValue(\"\") == 'ReadWriteMany'",fieldPath=".replicas",message="above 1 needs a shared store: set storage.accessMode to ReadWriteMany, or storage.enabled to false"
type Glance struct {
	APIService `json:",inline"`

	// storage is the volume that holds the images.
	// +optional
	Storage ImageStorage `json:"storage,omitzero"`
}

// ImageStorage describes Glance's volume.
type ImageStorage struct {
	// enabled set to false leaves out the volume and the file store. settings, or Secret
	// glance-config, must then name another store.
	// +optional
	Enabled *bool `json:"enabled,omitempty"`

	// accessMode is ReadWriteOnce, the default, or ReadWriteMany. It cannot change once the claim exists.
	// +optional
	// +kubebuilder:validation:Enum=ReadWriteOnce;ReadWriteMany
	AccessMode corev1.PersistentVolumeAccessMode `json:"accessMode,omitempty"`

	Volume `json:",inline"`
}

// On reports whether the volume is wanted.
func (s ImageStorage) On() bool { return s.Enabled == nil || *s.Enabled }

// Heat describes the orchestration service.
type Heat struct {
	CatalogService `json:",inline"`

	// ingress publishes both APIs.
	// +optional
	Ingress *HeatIngress `json:"ingress,omitempty"`
}

// Nova describes the compute service.
type Nova struct {
	CatalogService `json:",inline"`

	// ingress publishes the API and the consoles.
	// +optional
	Ingress *NovaIngress `json:"ingress,omitempty"`
}

// Horizon describes the dashboard.
type Horizon struct {
	ServicePods `json:",inline"`

	// ingress publishes the dashboard.
	// +optional
	Ingress *Ingress `json:"ingress,omitempty"`

	// multidomain adds a domain field to the login page.
	// +optional
	Multidomain bool `json:"multidomain,omitempty"`

	// logo names a ConfigMap with logo.svg, logo-splash.svg and favicon.ico.
	// +optional
	Logo ObjectName `json:"logo,omitempty"`
}

// Ceilometer describes the notification agent.
type Ceilometer struct {
	ServicePods `json:",inline"`

	// settings override options of the configuration file, by section and key.
	// +optional
	Settings OsloSettings `json:"settings,omitempty"`

	// publishers are the URLs that events go to, as Ceilometer reads them, such as
	// http://billing/v1/events. The default writes them to the agent's log.
	// +optional
	// +listType=atomic
	// +kubebuilder:validation:MaxItems=16
	// +kubebuilder:validation:items:MaxLength=1024
	// +kubebuilder:validation:items:Pattern=`^[a-z][a-z0-9+]*://\S*$`
	Publishers []string `json:"publishers,omitempty"`

	// maxReplicas is the most pods that the autoscaler runs, and replicas the least. The default is 10.
	// +optional
	// +kubebuilder:validation:Minimum=1
	// +kubebuilder:validation:Maximum=64
	MaxReplicas int32 `json:"maxReplicas,omitempty"`

	// dbUri is the database of the predecessor's event collector, which is not part of
	// OpenStack and is not run. Run it yourself, and name it in publishers.
	// +optional
	// +kubebuilder:validation:MaxLength=1024
	DBURI string `json:"dbUri,omitempty"`

	// transports are the URLs of brokers to take notifications from, besides that of Nova.
	// +optional
	// +listType=atomic
	// +kubebuilder:validation:MaxItems=32
	// +kubebuilder:validation:items:MaxLength=1024
	Transports []string `json:"transports,omitempty"`
}

// NodeAgent describes a program that runs on nodes.
type NodeAgent struct {
	// enabled set to false leaves the agent out.
	// +optional
	Enabled *bool `json:"enabled,omitempty"`

	common.PodSettings `json:",inline"`
}

// On reports whether the agent is wanted. It may be called on nil.
func (a *NodeAgent) On() bool { return a != nil && (a.Enabled == nil || *a.Enabled) }
