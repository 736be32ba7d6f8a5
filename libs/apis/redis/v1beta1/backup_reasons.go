package v1beta1

// The condition types that concern backups and imports.
const (
	// BackedUp is true while the last good backup is as recent as the schedule calls for.
	BackedUp = "BackedUp"
	// Archiving is true while every write reaches the store within seconds, and can be restored.
	Archiving = "Archiving"
	// CaughtUp is true while an import has the source's data, except for its last seconds.
	CaughtUp = "CaughtUp"
)

// The reasons why a cluster with spec.restore or spec.import is not Ready.
const (
	// ReasonRestoring means that the members are loading a backup.
	ReasonRestoring = "Restoring"
	// ReasonImporting means that the members are copying the source.
	ReasonImporting = "Importing"
	// ReasonAwaitingCutOver means that the import has caught up, and spec.import.cutOver is not set.
	ReasonAwaitingCutOver = "AwaitingCutOver"
	// ReasonDataExists means that a member already has data, which is never overwritten.
	ReasonDataExists = "DataExists"
	// ReasonDataIncomplete means that the members have only a part of the data.
	ReasonDataIncomplete = "DataIncomplete"
	// ReasonDataTooLarge means that the data does not fit in maxmemory.
	ReasonDataTooLarge = "DataTooLarge"
	// ReasonRestoreFailed means that the store, or the backup in it, cannot be read.
	ReasonRestoreFailed = "RestoreFailed"
	// ReasonSnapshotRefused means that the server does not load the data, as when a newer one wrote it.
	ReasonSnapshotRefused = "SnapshotRefused"
	// ReasonImportFailed means that the source cannot be reached, or refuses the login or replication.
	ReasonImportFailed = "ImportFailed"
	// ReasonCutOverFailed means that a cut-over was given up, and will be tried again.
	ReasonCutOverFailed = "CutOverFailed"
	// ReasonSecretUnusable means that a Secret for a store or a source, or a key in it, is missing.
	ReasonSecretUnusable = "SecretUnusable"
)

// The reasons of BackedUp, Archiving and CaughtUp, and of a RedisClusterBackup.
const (
	// ReasonUpToDate means that the condition is true.
	ReasonUpToDate = "UpToDate"
	// ReasonAwaitingBackup means that the first backup, or the one that an archive starts from, has not finished.
	ReasonAwaitingBackup = "AwaitingBackup"
	// ReasonBackupStale means that a scheduled backup is overdue.
	ReasonBackupStale = "BackupStale"
	// ReasonBackupFailed means that a backup has failed.
	ReasonBackupFailed = "BackupFailed"
	// ReasonNotPruned means that old backups or archived writes could not be deleted.
	ReasonNotPruned = "NotPruned"
	// ReasonArchiveBehind means that writes are not reaching the store.
	ReasonArchiveBehind = "ArchiveBehind"
	// ReasonAwaitingCluster means that the cluster to back up does not exist, or has no master yet.
	ReasonAwaitingCluster = "AwaitingCluster"
	// ReasonBackupRunning means that the backup is being taken or checked.
	ReasonBackupRunning = "BackupRunning"
)

// The reasons of events.
const (
	// ReasonRestored means that a restore has completed.
	ReasonRestored = "Restored"
	// ReasonCutOver means that the source of an import refuses writes, and this cluster has all the earlier ones.
	ReasonCutOver = "CutOver"
)
