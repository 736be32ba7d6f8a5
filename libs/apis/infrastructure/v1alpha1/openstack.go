package v1alpha1

import (
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/flotilla/flotilla/libs/apis/common"
)

// StartEmptyAnnotation on an OpenStack lets a database or volume whose data is missing start empty. Its
// value is a comma-separated list of the names that the DataMissing message gives. Each name is valid for
// one loss only, so an annotation that is left in place cannot allow a later one.
const StartEmptyAnnotation = "flotilla.dev/start-empty"

// OpenStack is the control plane of one cloud. A namespace can have only one.
// The controller writes the admin's login to the Secret <name>-admin.
//
// +kubebuilder:object:root=true
// +kubebuilder:resource:path=openstacks,shortName=osc,categories=flotilla
// +kubebuilder:subresource:status
// +kubebuilder:metadata:annotations={"helm.sh/resource-policy=keep","argocd.argoproj.io/sync-options=Prune=false,Delete=false","kustomize.toolkit.fluxcd.io/prune=disabled"}
// +kubebuilder:printcolumn:name="Ready",type=string,JSONPath=`.status.conditions[?(@.type=="Ready")].status`
// +kubebuilder:printcolumn:name="Reason",type=string,JSONPath=`.status.conditions[?(@.type=="Ready")].reason`
// +kubebuilder:printcolumn:name="Endpoint",type=string,JSONPath=`.status.endpoint`
// +kubebuilder:printcolumn:name="Age",type=date,JSONPath=`.metadata.creationTimestamp`
// +kubebuilder:printcolumn:name="Message",type=string,priority=1,JSONPath=`.status.conditions[?(@.type=="Ready")].message`
// +kubebuilder:validation:XValidation:rule="size(self.metadata.name) <= 63",message="metadata.name must have at most 63 characters, because it becomes a label"
type OpenStack struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitempty"`

	// spec is the desired state of the cloud.
	Spec OpenStackSpec `json:"spec"`

	// status is the state that the controller last observed.
	// +optional
	// +kubebuilder:default={"observedGeneration":-1}
	Status OpenStackStatus `json:"status,omitzero"`
}

// OpenStackSpec describes a cloud. A service runs if its section is present, even as {}. Removing a
// section removes the service's pods and its catalog entry, and keeps its data.
//
// +kubebuilder:validation:XValidation:rule="has(self.keystone) || !(has(self.placement) || has(self.glance) || has(self.barbican) || has(self.heat) || has(self.horizon) || has(self.neutron) || has(self.nova) || has(self.cinder) || has(self.magnum))",fieldPath=".keystone",message="is needed by the other services; {} is enough"
// +kubebuilder:validation:XValidation:rule="(has(self.region) ? self.region : 'RegionOne') == (has(oldSelf.region) ? oldSelf.region : 'RegionOne')",fieldPath=".region",message="cannot change, since the catalog would keep the old region's endpoints"
type OpenStackSpec struct {
	// keystone runs the identity service. Every service with an API needs it.
	// +optional
	Keystone *Keystone `json:"keystone,omitempty"`

	// placement runs the service that tracks the capacity and usage of the hypervisors.
	// +optional
	Placement *APIService `json:"placement,omitempty"`

	// glance runs the image service.
	// +optional
	Glance *Glance `json:"glance,omitempty"`

	// barbican runs the key manager service.
	// +optional
	Barbican *APIService `json:"barbican,omitempty"`

	// heat runs the orchestration service.
	// +optional
	Heat *Heat `json:"heat,omitempty"`

	// horizon runs the web dashboard.
	// +optional
	Horizon *Horizon `json:"horizon,omitempty"`

	// neutron runs the networking service.
	// +optional
	Neutron *APIService `json:"neutron,omitempty"`

	// nova runs the compute service.
	// +optional
	Nova *Nova `json:"nova,omitempty"`

	// cinder runs the block storage service.
	// +optional
	Cinder *Cinder `json:"cinder,omitempty"`

	// magnum runs the service that creates container clusters.
	// +optional
	Magnum *APIService `json:"magnum,omitempty"`

	// ceilometer runs the agent that collects the other services' events.
	// +optional
	Ceilometer *Ceilometer `json:"ceilometer,omitempty"`

	// chronyd runs the agent that synchronises the nodes' clocks.
	// +optional
	Chronyd *NodeAgent `json:"chronyd,omitempty"`

	// libvirtd_exporter runs a Prometheus exporter for libvirt on each hypervisor.
	// +optional
	LibvirtdExporter *NodeAgent `json:"libvirtd_exporter,omitempty"`

	// highAvailability lets the cloud survive the loss of a node. It runs three Galera members, three RabbitMQ
	// nodes, replicated caches, and two of each API and daemon. It needs three nodes, and cannot be turned off again.
	// +optional
	HighAvailability bool `json:"highAvailability,omitempty"`

	// tls configures TLS on the connections inside the cloud. A new cloud has it by default.
	// +optional
	TLS CloudTLS `json:"tls,omitzero"`

	// nodes selects the nodes on which the agents run.
	// +optional
	Nodes Nodes `json:"nodes,omitzero"`

	// trial runs Open vSwitch, libvirt and Ceph as pods, so that the nodes need no preparation. It is not
	// for production: virtual machines are emulated, and stop when their node's libvirt pod does.
	// +optional
	Trial *Trial `json:"trial,omitempty"`

	// backup overrides the same fields in every service's mysql section. If it has a url, every database is
	// backed up.
	// +optional
	Backup *MySQL `json:"backup,omitempty"`

	// restore loads each empty database from its backup, once. A database that holds data is never
	// overwritten.
	// +optional
	Restore *Restore `json:"restore,omitempty"`

	// backupPods adjusts the pods of the backup and restore Jobs.
	// +optional
	BackupPods common.PodSettings `json:"backupPods,omitzero"`

	// region is the name of the cloud's region in the catalog. The default is RegionOne. It cannot be changed.
	// +optional
	Region IdentityName `json:"region,omitempty"`

	// admin configures the cloud's first user, who is its administrator.
	// +optional
	Admin Admin `json:"admin,omitzero"`

	// database configures the server that holds a database for each service.
	// +optional
	Database Database `json:"database,omitzero"`

	// messaging configures the message broker of the services that need one.
	// +optional
	Messaging Messaging `json:"messaging,omitzero"`

	// cache configures the memcached servers in which the services cache tokens and sessions.
	// +optional
	Cache Cache `json:"cache,omitzero"`

	// clusterDomain is the cluster's DNS domain, which ends the host names of internal endpoints.
	// The default is cluster.local.
	// +optional
	ClusterDomain Host `json:"clusterDomain,omitempty"`

	// monitoring controls the alerts of the cloud, and the monitoring of its caches and brokers.
	// +optional
	Monitoring common.Monitoring `json:"monitoring,omitzero"`

	// commonLabels are added to every pod, claim and other object of this resource. Changing
	// them replaces the pods. The controller's own labels win, and then podLabels.
	// +optional
	CommonLabels common.Labels `json:"commonLabels,omitempty"`

	// suspend stops the controller from changing anything, key rotation included. Deletion still works.
	// +optional
	Suspend bool `json:"suspend,omitempty"`
}

// IdentityName is the name of a region, user or project.
//
// +kubebuilder:validation:MaxLength=64
// +kubebuilder:validation:Pattern=`^[A-Za-z0-9_][A-Za-z0-9_.@-]*$`
type IdentityName string

// Admin describes the cloud's administrator, who is in the domain Default.
type Admin struct {
	// username is the user's name. The default is admin.
	// +optional
	Username IdentityName `json:"username,omitempty"`

	// projectName is the user's project. The default is admin.
	// +optional
	ProjectName IdentityName `json:"projectName,omitempty"`

	// passwordSecretRef names the Secret with the password. The default key is password. If this is unset,
	// a password is generated. If the password in the Secret changes, the controller sets it in Keystone.
	// +optional
	PasswordSecretRef *SecretKey `json:"passwordSecretRef,omitempty"`
}

// CommonStatus implements common.Resource.
func (o *OpenStack) CommonStatus() *common.Status { return &o.Status.Status }

// CommonLabels implements common.Labelled.
func (o *OpenStack) CommonLabels() common.Labels { return o.Spec.CommonLabels }

// Suspended implements common.Resource.
func (o *OpenStack) Suspended() bool { return o.Spec.Suspend }

// OpenStackList is a list of OpenStack resources.
//
// +kubebuilder:object:root=true
type OpenStackList struct {
	metav1.TypeMeta `json:",inline"`
	metav1.ListMeta `json:"metadata,omitempty"`
	Items           []OpenStack `json:"items"`
}
