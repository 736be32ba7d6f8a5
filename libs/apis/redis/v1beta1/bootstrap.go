package v1beta1

import metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

// Restore names the data that a new cluster starts with.
//
// +kubebuilder:validation:XValidation:rule="has(self.backupName) != has(self.url)",message="set one of backupName and url"
// +kubebuilder:validation:XValidation:rule="[has(self.backupName), has(self.file), has(self.pointInTime), has(self.notAfter)].filter(given, given).size() <= 1",message="set at most one of backupName, file, pointInTime and notAfter"
// +kubebuilder:validation:XValidation:rule="!(has(self.backupName) || has(self.file)) || !(has(self.clusterName) || has(self.__namespace__) || has(self.series))",message="namespace, clusterName and series cannot be used with backupName or file"
type Restore struct {
	// backupName names a RedisClusterBackup in this namespace. Exactly that backup is
	// restored.
	// +optional
	BackupName ObjectName `json:"backupName,omitempty"`

	// url is the url that the backups were made with. By itself, it restores the newest
	// data that the store has.
	// +optional
	URL StoreURL `json:"url,omitempty"`

	StoreAccess `json:",inline"`

	// namespace is that of the cluster that made the backups. The default is this one's.
	// +optional
	// +kubebuilder:validation:MaxLength=63
	// +kubebuilder:validation:Pattern=`^[a-z0-9]([-a-z0-9]*[a-z0-9])?$`
	Namespace string `json:"namespace,omitempty"`

	// clusterName is the name of the cluster that made the backups. The default is this
	// one's.
	// +optional
	ClusterName ObjectName `json:"clusterName,omitempty"`

	// series is the status.backup.series of the cluster that made the backups. It is needed
	// only if the store has several under that name, and the condition Ready then lists them.
	// +optional
	// +kubebuilder:validation:MaxLength=32
	// +kubebuilder:validation:Pattern=`^[a-z0-9]+$`
	Series string `json:"series,omitempty"`

	// pointInTime restores the data as it was at that time. It is refused if the store does
	// not cover it.
	// +optional
	PointInTime *metav1.Time `json:"pointInTime,omitempty"`

	// notAfter restores the newest data that the store has up to that time.
	// +optional
	NotAfter *metav1.Time `json:"notAfter,omitempty"`

	// file names a plain RDB file in the folder at url, which any Redis has written.
	// +optional
	// +kubebuilder:validation:MaxLength=255
	// +kubebuilder:validation:Pattern=`^[A-Za-z0-9_][-A-Za-z0-9_.:+=@ ]*$`
	File string `json:"file,omitempty"`
}

// HostPort is a host and a port, such as redis.shop.svc:6379.
//
// +kubebuilder:validation:MaxLength=300
// +kubebuilder:validation:Pattern=`^([A-Za-z0-9][-A-Za-z0-9_.]*|\[[0-9A-Fa-f:.]+\]):[0-9]{1,5}$`
type HostPort string

// Import names the outside master that a new cluster copies, and later replaces.
//
// +kubebuilder:validation:XValidation:rule="has(self.address) != has(self.sentinel)",message="set one of address and sentinel"
type Import struct {
	// address is the host and port of the master.
	// +optional
	Address HostPort `json:"address,omitempty"`

	// sentinel finds the master through its Sentinels. Use it whenever there are any, so
	// that the cut-over can stop them from sending clients to the old servers.
	// +optional
	Sentinel *ImportSentinel `json:"sentinel,omitempty"`

	// username is the user to log in to the master as. The default is the default user.
	// +optional
	// +kubebuilder:validation:MaxLength=256
	Username string `json:"username,omitempty"`

	// passwordSecretRef names the Secret with that user's password.
	// +optional
	PasswordSecretRef *SecretKey `json:"passwordSecretRef,omitempty"`

	// tls connects to the master and its Sentinels with TLS.
	// +optional
	TLS *ImportTLS `json:"tls,omitempty"`

	// cutOver makes the source refuse writes for good, and this cluster take its place, as
	// soon as it has caught up.
	// +optional
	CutOver bool `json:"cutOver,omitempty"`
}

// ImportSentinel says how to ask the source's Sentinels for its master.
type ImportSentinel struct {
	// address is the host and port of a Sentinel, or of their Service.
	Address HostPort `json:"address"`

	// masterName is the name under which they monitor the master.
	// +optional
	// +kubebuilder:default=mymaster
	// +kubebuilder:validation:MaxLength=256
	MasterName string `json:"masterName,omitempty"`

	// passwordSecretRef names the Secret with the Sentinels' password.
	// +optional
	PasswordSecretRef *SecretKey `json:"passwordSecretRef,omitempty"`
}

// ImportTLS says how to verify the source, and what to present to it.
type ImportTLS struct {
	// secretName names a Secret with ca.crt and, if the source asks for a client
	// certificate, tls.crt and tls.key. If it is not set, the public authorities are trusted.
	// +optional
	SecretName ObjectName `json:"secretName,omitempty"`

	// serverName is the name that the source's certificates must have. The default is the
	// host in address.
	// +optional
	// +kubebuilder:validation:MaxLength=253
	ServerName string `json:"serverName,omitempty"`
}

// The values of Bootstrap.Phase.
const (
	// BootstrapLoading means that the members were empty, and may now hold a part of the data.
	BootstrapLoading = "Loading"
	// BootstrapCuttingOver means that the source of an import may be refusing writes.
	BootstrapCuttingOver = "CuttingOver"
	// BootstrapGivingUp means that a cut-over has failed, and the source is to accept writes again.
	BootstrapGivingUp = "GivingUp"
	// BootstrapCompleted means that the members have all the data. It is final.
	BootstrapCompleted = "Completed"
)

// Bootstrap is the state of a restore or an import.
type Bootstrap struct {
	// phase is Loading, CuttingOver, GivingUp or Completed. The cluster has no master before
	// it is Completed. From then on, spec.restore and spec.import have no effect.
	Phase string `json:"phase"`

	// backup is the name, in the store, of the backup or file that was restored.
	// +optional
	Backup string `json:"backup,omitempty"`

	// restoredTo is the time that the restored data is from.
	// +optional
	RestoredTo *metav1.Time `json:"restoredTo,omitempty"`

	// completionTime is when the phase became Completed.
	// +optional
	CompletionTime *metav1.Time `json:"completionTime,omitempty"`
}

// IsBootstrapping reports whether the cluster is waiting for the data of a restore or an import.
func (r *RedisCluster) IsBootstrapping() bool {
	if state := r.Status.Bootstrap; state != nil {
		return state.Phase != BootstrapCompleted
	}
	return r.Status.Master == "" && (r.Spec.Restore != nil || r.Spec.Import != nil)
}
