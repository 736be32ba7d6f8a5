package v1alpha1

// The condition types of an OpenStack, besides the shared ones and one for each service, such as GlanceReady.
const (
	// BackupReady is true when no backup is late, failing or incomplete.
	BackupReady = "BackupReady"
	// ConfigAccepted is true when the operator-config ConfigMap that the cloud comes from is valid.
	ConfigAccepted = "ConfigAccepted"
	// Encrypted is true when every server of the cloud accepts only TLS.
	Encrypted = "Encrypted"
	// HighlyAvailable is true when the cloud is built so that no API depends on one pod. Only a cloud with
	// spec.highAvailability has it.
	HighlyAvailable = "HighlyAvailable"
	// HypervisorsDrained is true when no hypervisor that is being drained, or was deleted, has a guest. Only a
	// cloud with Nova has it.
	HypervisorsDrained = "HypervisorsDrained"
)

// The reasons of a service's condition that concern its database. Ready repeats the reason of a
// service that is not ready.
const (
	// ReasonDatabaseStarting means that the built-in MariaDB is starting.
	ReasonDatabaseStarting = "DatabaseStarting"
	// ReasonDatabaseRestarting means that the built-in MariaDB restarts with new settings, or will
	// once a schema migration has ended.
	ReasonDatabaseRestarting = "DatabaseRestarting"
	// ReasonDatabaseDegraded means that the built-in MariaDB serves, but one of its members does not.
	ReasonDatabaseDegraded = "DatabaseDegraded"
	// ReasonDatabaseStopped means that a Galera member does not start, because that could lose data.
	ReasonDatabaseStopped = "DatabaseStopped"
	// ReasonDatabaseUnreachable means that the database server does not answer.
	ReasonDatabaseUnreachable = "DatabaseUnreachable"
	// ReasonDatabaseRefused means that the database server refuses a login or a statement.
	ReasonDatabaseRefused = "DatabaseRefused"
	// ReasonDatabaseLost means that a database from openstack-operator has lost its Secret or its Service.
	ReasonDatabaseLost = "DatabaseLost"
	// ReasonJobRunning means that a Job is running, such as a schema migration or a restore.
	ReasonJobRunning = "JobRunning"
	// ReasonJobFailed means that a Job keeps failing, and is still retried. The message has its last lines.
	ReasonJobFailed = "JobFailed"
	// ReasonRestoreUnfinished means that spec.restore was removed while a dump was being loaded.
	ReasonRestoreUnfinished = "RestoreUnfinished"
	// ReasonKeysSealed means that the passphrase does not decrypt the keys in the backup.
	ReasonKeysSealed = "KeysSealed"
	// ReasonKeyDiffers means that a Secret holds a different key from the one in the backup.
	ReasonKeyDiffers = "KeyDiffers"
	// ReasonKeyMissing means that a key is missing without which the database's contents cannot be read.
	ReasonKeyMissing = "KeyMissing"
)

// The reasons of a service's condition that concern what its pods need.
const (
	// ReasonFileMissing means that a ConfigMap, or a file in it, is missing.
	ReasonFileMissing = "FileMissing"
	// ReasonClaimMissing means that the claim that a pvc:// backup URL names does not exist.
	ReasonClaimMissing = "ClaimMissing"
	// ReasonVolumeUnchanged means that a bound claim cannot be changed as the spec asks. A Rabbitmq
	// gives this reason too.
	ReasonVolumeUnchanged = "VolumeUnchanged"
	// ReasonCacheTooOld means that the Memcached CRD does not support client certificates.
	ReasonCacheTooOld = "CacheTooOld"
	// ReasonMemcachedNotReady means that the service's Memcached is not Ready.
	ReasonMemcachedNotReady = "MemcachedNotReady"
	// ReasonMemcachedStalled means that the service's Memcached is Stalled.
	ReasonMemcachedStalled = "MemcachedStalled"
	// ReasonRabbitmqNotReady means that the service's Rabbitmq is not Ready.
	ReasonRabbitmqNotReady = "RabbitmqNotReady"
	// ReasonRabbitmqStalled means that the service's Rabbitmq is Stalled.
	ReasonRabbitmqStalled = "RabbitmqStalled"
	// ReasonBrokerFailing means that the shared broker has not accepted the service's virtual host or user.
	ReasonBrokerFailing = "BrokerFailing"
	// ReasonMovingMessages means that the service's former broker may still hold messages.
	ReasonMovingMessages = "MovingMessages"
	// ReasonGatewayAPIMissing means that a service names a Gateway, and a CRD of the Gateway API is not installed.
	ReasonGatewayAPIMissing = "GatewayAPIMissing"
	// ReasonRouteRefused means that the Gateway does not accept the service's HTTPRoute.
	ReasonRouteRefused = "RouteRefused"
)

// The reasons of a service that waits for another. Each is WaitingForPrefix and the other's name.
const (
	// WaitingForPrefix starts these reasons.
	WaitingForPrefix = "WaitingFor"

	// ReasonWaitingForKeystone means that the service waits for Keystone.
	ReasonWaitingForKeystone = "WaitingForKeystone"
	// ReasonWaitingForPlacement means that Nova waits for Placement.
	ReasonWaitingForPlacement = "WaitingForPlacement"
	// ReasonWaitingForLibvirt means that the service waits for the trial's libvirt.
	ReasonWaitingForLibvirt = "WaitingForLibvirt"
	// ReasonWaitingForOpenvswitch means that Neutron waits for the trial's Open vSwitch.
	ReasonWaitingForOpenvswitch = "WaitingForOpenvswitch"
	// ReasonWaitingForCeph means that Cinder waits for the trial's Ceph.
	ReasonWaitingForCeph = "WaitingForCeph"
)

// The reasons of a service's condition that concern its health.
const (
	// ReasonRollingOut means that pods are starting or being replaced. A Rabbitmq gives this reason too.
	ReasonRollingOut = "RollingOut"
	// ReasonAPIFailing means that the pods are Ready, but the API returns errors or does not answer.
	ReasonAPIFailing = "APIFailing"
	// ReasonProcessSilent means that a pod is Ready, but the service's API lists its process as down.
	ReasonProcessSilent = "ProcessSilent"
	// ReasonNodeDown means that the service is rolled out, except on a node that does not answer.
	ReasonNodeDown = "NodeDown"
	// ReasonAdminRefused means that Keystone refuses the admin's password.
	ReasonAdminRefused = "AdminRefused"
	// ReasonNotChecked means that the cloud as a whole is stalled, so the service was not looked at.
	ReasonNotChecked = "NotChecked"
)

// The reasons that only an OpenStack's Ready condition has.
const (
	// ReasonRestoreRefused means that spec.restore is set, but a database already has tables.
	ReasonRestoreRefused = "RestoreRefused"
	// ReasonNamespaceTaken means that an older cloud is in the same namespace.
	ReasonNamespaceTaken = "NamespaceTaken"
	// ReasonLayoutUnchanged means that the cloud cannot be rebuilt as the spec asks, and runs on as it is.
	ReasonLayoutUnchanged = "LayoutUnchanged"
	// ReasonRotatingPasswords means that the services' passwords are being replaced.
	ReasonRotatingPasswords = "RotatingPasswords"
)

// The reasons of Encrypted and HighlyAvailable.
const (
	// ReasonTLSRequired means that every server accepts only TLS.
	ReasonTLSRequired = "TLSRequired"
	// ReasonTLSOff means that the cloud does not use TLS.
	ReasonTLSOff = "TLSOff"
	// ReasonTLSChanging means that TLS is being turned on or off. Ready gives this reason too.
	ReasonTLSChanging = "TLSChanging"
	// ReasonPlainClients means that the servers still accept connections without TLS, because the user's own
	// configuration makes some.
	ReasonPlainClients = "PlainClients"
	// ReasonRedundant means that no API depends on one pod.
	ReasonRedundant = "Redundant"
	// ReasonSinglePod means that an API depends on one pod, which the message names.
	ReasonSinglePod = "SinglePod"
)

// The reasons of HypervisorsDrained. It can also have APIFailing.
const (
	// ReasonNoGuestsLeft means that nothing holds up a drain.
	ReasonNoGuestsLeft = "NoGuestsLeft"
	// ReasonMovingGuests means that guests are moving to other hypervisors.
	ReasonMovingGuests = "MovingGuests"
	// ReasonGuestCannotMove means that a guest holds up a drain. The message names it, and says why.
	ReasonGuestCannotMove = "GuestCannotMove"
	// ReasonGuardNotRunning means that the pod that would hold up the drain of a hypervisor cannot start.
	ReasonGuardNotRunning = "GuardNotRunning"
	// ReasonNodesUnreadable means that the controller is confined to namespaces, and so does not see drains.
	ReasonNodesUnreadable = "NodesUnreadable"
)

// The reasons of BackupReady.
const (
	// ReasonOnSchedule means that backups work.
	ReasonOnSchedule = "OnSchedule"
	// ReasonPruneRefused means that backups work, but old ones cannot be deleted.
	ReasonPruneRefused = "PruneRefused"
	// ReasonWriteOnly means that backups work, but cannot be read back or listed.
	ReasonWriteOnly = "WriteOnly"
	// ReasonStale means that a backup is overdue.
	ReasonStale = "Stale"
	// ReasonBackupFailed means that the last attempt failed. The message has its last lines.
	ReasonBackupFailed = "BackupFailed"
	// ReasonKeysNotBackedUp means that there is no passphrase, so a service's keys are not saved.
	ReasonKeysNotBackedUp = "KeysNotBackedUp"
	// ReasonNotEncrypted means that there is no passphrase, or that the backup image ignores it.
	ReasonNotEncrypted = "NotEncrypted"
	// ReasonWaitingForDatabase means that a database has no tables to back up yet.
	ReasonWaitingForDatabase = "WaitingForDatabase"
	// ReasonDatabaseElsewhere means that a service is not backed up, because the user's configuration
	// names another database.
	ReasonDatabaseElsewhere = "DatabaseElsewhere"
)

// The reasons of ConfigAccepted, and of the events on the operator-config ConfigMap.
const (
	// ReasonAccepted means that the ConfigMap is valid.
	ReasonAccepted = "Accepted"
	// ReasonInvalidConfig means that the ConfigMap has an error, so the cloud is left as it was.
	ReasonInvalidConfig = "InvalidConfig"
	// ReasonKeysIgnored means that the ConfigMap has keys that are no longer used.
	ReasonKeysIgnored = "KeysIgnored"
)

// The reasons of a Rabbitmq.
const (
	// ReasonUnreachable means that the pod is Ready, but the server does not answer the controller.
	ReasonUnreachable = "Unreachable"
	// ReasonLoginRefused means that the server refuses the login in the Secret.
	ReasonLoginRefused = "LoginRefused"
	// ReasonWaitingForClients means that a restart waits until no client is left that cannot use
	// durable queues.
	ReasonWaitingForClients = "WaitingForClients"
	// ReasonClusterIncomplete means that the pods are Ready, but a node has not joined the others, or a queue is not
	// on all of them yet.
	ReasonClusterIncomplete = "ClusterIncomplete"
)

// The reasons of an OpenStack's events. Each follows the name of a service or database, as in KeystoneUpgraded.
const (
	// ReasonUpgraded means that the service has finished moving to another image.
	ReasonUpgraded = "Upgraded"
	// ReasonRestored means that the database was restored from a backup.
	ReasonRestored = "Restored"
	// ReasonKeysUnchecked means that a restore had no passphrase, so the service's keys were not
	// compared with those in the backup.
	ReasonKeysUnchecked = "KeysUnchecked"
	// ReasonStartedEmpty means that a database or claim starts empty, as StartEmptyAnnotation asked.
	ReasonStartedEmpty = "StartedEmpty"
)
