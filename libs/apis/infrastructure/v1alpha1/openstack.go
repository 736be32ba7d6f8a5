package v1alpha1

import (
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/flotilla/flotilla/libs/apis/common"
)

// StartEmptyAnnotation on an OpenStack gives up data that was found missing. Its value lists, with commas,
// what the DataMissing condition names. Each name holds for one loss, so one that stays allows no other.
const StartEmptyAnnotation = "flotilla.dev/start-empty"

// OpenStack is the control plane of one cloud. A namespace holds one at most.
// Secret <name>-admin has what a client needs to log in.
//
// +kubebuilder:object:root=true
// +kubebuilder:resource:path=openstacks,categories=flotilla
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

	// spec is the cloud that is wanted.
	Spec OpenStackSpec `json:"spec"`

	// status is what the controller last saw.
	// +optional
	// +kubebuilder:default={"observedGeneration":-1}
	Status OpenStackStatus `json:"status,omitzero"`
}

// OpenStackSpec describes a cloud. A service runs when its section is present, and {} is
// enough. Removing a section removes the workload and catalog entry, and keeps the data.
//
// +kubebuilder:validation:XValidation:rule="has(self.keystone) || !(has(self.placement) || has(self.glance) || has(self.barbican) || has(self.heat) || has(self.horizon) || has(self.neutron) || has(self.nova) || has(self.cinder) || has(self.magnum))",fieldPath=".keystone",message="is needed by the other services; {} is enough"
// +kubebuilder:validation:XValidation:rule="(has(self.region) ? self.region : 'RegionOne') == (has(oldSelf.region) ? oldSelf.region : 'RegionOne')",fieldPath=".region",message="cannot change, since the catalog would keep the old region's endpoints"
type OpenStackSpec struct {
	// keystone is the identity service, which the others need.
	// +optional
	Keystone *Keystone `json:"keystone,omitempty"`

	// placement tracks resource inventories.
	// +optional
	Placement *APIService `json:"placement,omitempty"`

	// glance stores images.
	// +optional
	Glance *Glance `json:"glance,omitempty"`

	// barbican stores secrets.
	// +optional
	Barbican *APIService `json:"barbican,omitempty"`

	// heat runs orchestration templates.
	// +optional
	Heat *Heat `json:"heat,omitempty"`

	// horizon is the web dashboard.
	// +optional
	Horizon *Horizon `json:"horizon,omitempty"`

	// neutron is networking.
	// +optional
	Neutron *APIService `json:"neutron,omitempty"`

	// nova is compute.
	// +optional
	Nova *Nova `json:"nova,omitempty"`

	// cinder is block storage.
	// +optional
	Cinder *APIService `json:"cinder,omitempty"`

	// magnum makes container clusters.
	// +optional
	Magnum *APIService `json:"magnum,omitempty"`

	// ceilometer collects events.
	// +optional
	Ceilometer *Ceilometer `json:"ceilometer,omitempty"`

	// chronyd keeps the nodes' time.
	// +optional
	Chronyd *NodeAgent `json:"chronyd,omitempty"`

	// libvirtd_exporter exports the hypervisors' metrics.
	// +optional
	LibvirtdExporter *NodeAgent `json:"libvirtd_exporter,omitempty"`

	// nodes says where the node agents run.
	// +optional
	Nodes Nodes `json:"nodes,omitzero"`

	// trial runs Open vSwitch, libvirt and Ceph as pods, so that the cloud needs no special
	// host. It is for trying things out: servers are emulated, and stop with their node's libvirt pod.
	// +optional
	Trial *Trial `json:"trial,omitempty"`

	// backup holds keys that win over those of every service's mysql. With a url, every database is backed up.
	// +optional
	Backup *MySQL `json:"backup,omitempty"`

	// restore names the backups that empty databases are loaded from, each once. A database that holds data
	// is never overwritten.
	// +optional
	Restore *Restore `json:"restore,omitempty"`

	// backupPods adjusts the pods that back up and restore.
	// +optional
	BackupPods common.PodSettings `json:"backupPods,omitzero"`

	// region names the catalog's region. The default is RegionOne. It cannot change.
	// +optional
	Region IdentityName `json:"region,omitempty"`

	// admin is the cloud's first user.
	// +optional
	Admin Admin `json:"admin,omitzero"`

	// database is the server that holds a database for each service.
	// +optional
	Database Database `json:"database,omitzero"`

	// messaging is the broker of the services that need one.
	// +optional
	Messaging Messaging `json:"messaging,omitzero"`

	// cache is where the services cache tokens and sessions.
	// +optional
	Cache Cache `json:"cache,omitzero"`

	// clusterDomain ends the host names of internal endpoints. The default is cluster.local.
	// +optional
	ClusterDomain Host `json:"clusterDomain,omitempty"`

	// monitoring controls the alerts of the cloud, and the monitoring of its caches and brokers.
	// +optional
	Monitoring common.Monitoring `json:"monitoring,omitzero"`

	// suspend stops the controller from changing anything, key rotation included. Deletion still works.
	// +optional
	Suspend bool `json:"suspend,omitempty"`
}

// IdentityName is the name of a region, user or project.
//
// +kubebuilder:validation:MaxLength=64
// +kubebuilder:validation:Pattern=`^[A-Za-z0-9_][A-Za-z0-9_.@-]*$`
type IdentityName string

// Admin describes the first user, who is in domain Default.
type Admin struct {
	// username is the user's name. The default is admin.
	// +optional
	Username IdentityName `json:"username,omitempty"`

	// projectName is the user's project. The default is admin.
	// +optional
	ProjectName IdentityName `json:"projectName,omitempty"`

	// passwordSecretRef names the Secret with the password, by default under the key
	// password. Unset, one is generated. A change is set in Keystone.
	// +optional
	PasswordSecretRef *SecretKey `json:"passwordSecretRef,omitempty"`
}

// OpenStackStatus is the state of a cloud. Its conditions include one for each service,
// such as KeystoneReady.
type OpenStackStatus struct {
	common.Status `json:",inline"`

	// endpoint is Keystone's public URL.
	// +optional
	Endpoint string `json:"endpoint,omitempty"`

	// services are those that the controller runs.
	// +optional
	// +listType=map
	// +listMapKey=name
	// +kubebuilder:validation:MaxItems=32
	Services []ServiceStatus `json:"services,omitempty"`

	// databases are those that are backed up or were restored.
	// +optional
	// +listType=map
	// +listMapKey=name
	// +kubebuilder:validation:MaxItems=32
	Databases []DatabaseStatus `json:"databases,omitempty"`

	// keysRotatedAt is when the Fernet keys were last rotated.
	// +optional
	KeysRotatedAt *metav1.Time `json:"keysRotatedAt,omitempty"`
}

// ServiceStatus is the state of one service.
type ServiceStatus struct {
	// name is the service's section in the spec.
	Name string `json:"name"`

	// url is the public URL of its API or pages.
	// +optional
	URL string `json:"url,omitempty"`

	// image is the last image for which every step and the rollout have ended. While it
	// differs from the one in status.images, an upgrade is under way.
	// +optional
	Image string `json:"image,omitempty"`

	// steps maps each schema step that has succeeded to a digest of its image, command and database.
	// +optional
	// +kubebuilder:validation:MaxProperties=32
	Steps map[string]string `json:"steps,omitempty"`

	// populated is true once tables were seen in its database. Should they all go, the cloud is Stalled.
	// +optional
	Populated bool `json:"populated,omitempty"`
}

// CommonStatus implements common.Resource.
func (o *OpenStack) CommonStatus() *common.Status { return &o.Status.Status }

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
