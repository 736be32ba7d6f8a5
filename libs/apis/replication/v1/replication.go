package v1

import (
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/flotilla/flotilla/libs/apis/common"
)

// Finalizer keeps a deleted resource until its replication has stopped. The name is kube-arangodb's.
const Finalizer = "replication.database.arangodb.com/stop-sync"

// The annotations with which a user overrides the controller's safety checks.
const (
	// ForceStopAnnotation set to "true" makes a deletion stop the replication without
	// waiting for the source. Writes that the destination has not received are lost.
	ForceStopAnnotation = "flotilla.dev/force-stop"
	// OrphanAnnotation set to "true" makes a deletion leave the replication running.
	OrphanAnnotation = "flotilla.dev/orphan"
	// OverwriteAnnotation set to "true" lets the controller configure the destination where it would
	// otherwise wait: after someone stopped the replication, or while the source does not answer.
	OverwriteAnnotation = "flotilla.dev/overwrite"
	// ReplaceSourceAnnotation holds the URL of another source. If the destination replicates from
	// that source, the controller may stop that replication to start this one.
	ReplaceSourceAnnotation = "flotilla.dev/replace-source"
)

// ArangoDeploymentReplication keeps one ArangoDB cluster as a copy of another, by configuring
// their syncmasters. Deleting it stops the replication.
//
// +kubebuilder:object:root=true
// +kubebuilder:resource:path=arangodeploymentreplications,shortName=arangorepl,categories=flotilla
// +kubebuilder:subresource:status
// +kubebuilder:printcolumn:name="Ready",type=string,JSONPath=`.status.conditions[?(@.type=="Ready")].status`
// +kubebuilder:printcolumn:name="Reason",type=string,JSONPath=`.status.conditions[?(@.type=="Ready")].reason`
// +kubebuilder:printcolumn:name="Progress",type=number,JSONPath=`.status.incoming-synchronization.progress`
// +kubebuilder:printcolumn:name="Lag",type=string,JSONPath=`.status.incoming-synchronization.lag`
// +kubebuilder:printcolumn:name="Endpoint",type=string,JSONPath=`.status.endpoint`
// +kubebuilder:printcolumn:name="Age",type=date,JSONPath=`.metadata.creationTimestamp`
// +kubebuilder:printcolumn:name="Message",type=string,priority=1,JSONPath=`.status.conditions[?(@.type=="Ready")].message`
// +kubebuilder:storageversion
// +kubebuilder:metadata:annotations={"helm.sh/resource-policy=keep","argocd.argoproj.io/sync-options=Prune=false,Delete=false","kustomize.toolkit.fluxcd.io/prune=disabled"}
type ArangoDeploymentReplication struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitempty"`

	// spec describes the desired replication.
	Spec Spec `json:"spec"`

	// status is what the controller last observed.
	// +optional
	// +kubebuilder:default={"observedGeneration":-1}
	Status Status `json:"status,omitzero"`
}

// Spec describes a replication. Names in it refer to objects in the resource's namespace.
//
// +kubebuilder:validation:XValidation:rule=`self.source.?deploymentName.orValue("") == "" || !has(self.destination.deploymentName) || self.source.deploymentName != self.destination.deploymentName`,fieldPath=".destination.deploymentName",message="must differ from the source"
type Spec struct {
	// source is the cluster that is copied.
	// +kubebuilder:validation:XValidation:rule=`self.?auth.?keyfileSecretName.orValue("") != ""`,fieldPath=".auth.keyfileSecretName",message="is required: the destination shows this certificate to the source"
	// +kubebuilder:validation:XValidation:rule=`self.?deploymentName.orValue("") != "" || self.?tls.?caSecretName.orValue("") != ""`,fieldPath=".tls.caSecretName",message="is required without deploymentName"
	Source Datacenter `json:"source"`

	// destination is the cluster that becomes the copy. All of its data is overwritten.
	// +kubebuilder:validation:XValidation:rule=`self.?deploymentName.orValue("") != "" || self.?auth.?keyfileSecretName.orValue("") != ""`,fieldPath=".auth.keyfileSecretName",message="is required without deploymentName"
	// +kubebuilder:validation:XValidation:rule=`self.?deploymentName.orValue("") != "" || self.?tls.?caSecretName.orValue("") != "" || self.?tls.?insecureSkipVerify.orValue(false)`,fieldPath=".tls.caSecretName",message="is required without deploymentName"
	Destination Datacenter `json:"destination"`

	// cancellation says how deleting the resource stops the replication.
	// +optional
	Cancellation Cancellation `json:"cancellation,omitzero"`

	// resetFailedShards makes the destination synchronize each failed shard from the start.
	// +optional
	ResetFailedShards bool `json:"resetFailedShards,omitempty"`

	// monitoring controls the PrometheusRule.
	// +optional
	Monitoring common.Monitoring `json:"monitoring,omitzero"`

	// suspend stops the controller from changing anything. The replication continues,
	// and deleting the resource still stops it.
	// +optional
	Suspend bool `json:"suspend,omitempty"`
}

// Datacenter says how to reach the syncmasters of one cluster.
//
// +kubebuilder:validation:XValidation:rule=`self.?deploymentName.orValue("") != "" || self.?masterEndpoint.orValue([]).size() > 0`,message="set deploymentName or masterEndpoint"
// +kubebuilder:validation:XValidation:rule=`has(self.deploymentName) && has(oldSelf.deploymentName) ? self.deploymentName == oldSelf.deploymentName : self.?deploymentName.orValue("") == "" && oldSelf.?deploymentName.orValue("") == ""`,fieldPath=".deploymentName",message="is immutable; delete the resource and make another"
type Datacenter struct {
	// deploymentName names an ArangoDeployment, which provides the address, the JWT
	// Secret and the CA. It takes precedence over masterEndpoint and tls.caSecretName.
	// +optional
	DeploymentName ObjectName `json:"deploymentName,omitempty"`

	// masterEndpoint lists the https URLs of the syncmasters. Any path in a URL is ignored.
	// +optional
	// +listType=atomic
	// +kubebuilder:validation:MaxItems=16
	// +kubebuilder:validation:items:MaxLength=512
	// +kubebuilder:validation:items:Pattern=`^https://([A-Za-z0-9_][A-Za-z0-9_.-]*|\[[0-9A-Fa-f:.]+\])(:[0-9]{1,5})?(/\S*)?$`
	MasterEndpoint []string `json:"masterEndpoint,omitempty"`

	// auth names the credentials. The controller logs in with the first of these that it has:
	// the user, the ArangoDeployment's JWT Secret, or the keyfile.
	// +optional
	Auth Auth `json:"auth,omitzero"`

	// tls says how the syncmasters' certificate is verified.
	// +optional
	TLS TLS `json:"tls,omitzero"`
}

// ObjectName names an object in the resource's namespace.
//
// +kubebuilder:validation:MaxLength=253
// +kubebuilder:validation:Pattern=`^[a-z0-9.-]*$`
type ObjectName string

// Auth names the Secrets with the credentials for a syncmaster.
type Auth struct {
	// keyfileSecretName names a Secret whose key tls.keyfile holds a client
	// certificate and its private key, in PEM.
	// +optional
	KeyfileSecretName ObjectName `json:"keyfileSecretName,omitempty"`

	// userSecretName names a Secret with the keys username and password. That user
	// must be allowed to write to the _system database.
	// +optional
	UserSecretName ObjectName `json:"userSecretName,omitempty"`
}

// TLS says how a syncmaster's certificate is verified.
type TLS struct {
	// caSecretName names a Secret whose key ca.crt holds the CA that signed the
	// syncmasters' certificate.
	// +optional
	CASecretName ObjectName `json:"caSecretName,omitempty"`

	// insecureSkipVerify makes the controller trust any server that answers. Be careful with it
	// for the destination, because the controller sends the source's private key there.
	// +optional
	InsecureSkipVerify bool `json:"insecureSkipVerify,omitempty"`
}

// Cancellation says how a replication is stopped.
type Cancellation struct {
	// ensureInSync makes the source read-only and lets the destination catch up
	// before the stop. The default is true.
	// +optional
	EnsureInSync *bool `json:"ensureInSync,omitempty"`

	// sourceReadOnly leaves the source read-only after the stop. The default is false.
	// +optional
	SourceReadOnly *bool `json:"sourceReadOnly,omitempty"`

	// timeoutSeconds is how long a clean stop may take. After that, the stop is forced if the
	// source is dead. Otherwise it continues, and the resource is Stalled. The default is 900.
	// +optional
	// +kubebuilder:validation:Minimum=1
	// +kubebuilder:validation:Maximum=86400
	TimeoutSeconds *int32 `json:"timeoutSeconds,omitempty"`

	// forceAfterTimeout forces the stop after timeoutSeconds even if the source is alive.
	// The destination never gets the writes that it has not yet received.
	// +optional
	ForceAfterTimeout bool `json:"forceAfterTimeout,omitempty"`

	// cleanUpSource makes the controller remove the source's entry for the destination, which a
	// forced stop leaves behind. The controller has to be able to reach the source for that.
	// +optional
	CleanUpSource bool `json:"cleanUpSource,omitempty"`
}

// CommonStatus implements common.Resource.
func (r *ArangoDeploymentReplication) CommonStatus() *common.Status { return &r.Status.Status }

// Suspended implements common.Resource.
func (r *ArangoDeploymentReplication) Suspended() bool { return r.Spec.Suspend }

// ArangoDeploymentReplicationList is a list of ArangoDeploymentReplication resources.
//
// +kubebuilder:object:root=true
type ArangoDeploymentReplicationList struct {
	metav1.TypeMeta `json:",inline"`
	metav1.ListMeta `json:"metadata,omitempty"`
	Items           []ArangoDeploymentReplication `json:"items"`
}
