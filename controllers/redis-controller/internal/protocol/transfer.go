package protocol

import "time"

// The program redis-backup moves data between the members and the outside. It runs in pods of its own, which mount
// the same settings as the members. It listens on RedisPort as a master would, and serves a Transfer at ReportPath.

// The first argument of redis-backup.
const (
	CommandSave    = "save"
	CommandArchive = "archive"
	CommandRestore = "restore"
	CommandImport  = "import"
)

// CommandScratch has the agent run a server on ScratchSocket that keeps nothing. A backup is loaded into that.
const CommandScratch = "scratch"

// ScratchSocket is where that server listens.
const ScratchSocket = RunDir + "/scratch.sock"

// The environment variables of redis-backup.
const (
	// EnvTask holds a Task as JSON.
	EnvTask = "FLOTILLA_TASK"
	// EnvSourcePassword and EnvSentinelPassword open the source of an import.
	EnvSourcePassword   = "FLOTILLA_SOURCE_PASSWORD"
	EnvSentinelPassword = "FLOTILLA_SENTINEL_PASSWORD"
)

// SourceTLSDir is where the Secret of spec.import.tls is mounted.
const SourceTLSDir = "/etc/source-tls"

// The commands by which the controller leads an importer through a cut-over. Each can be repeated.
const (
	// CutOverFreeze makes the source refuse writes, and returns its replication ID and offset. The source accepts
	// writes again by itself, unless CutOverCommit follows within seconds.
	CutOverFreeze = "FREEZE"
	// CutOverThaw makes it accept writes again now.
	CutOverThaw = "THAW"
	// CutOverCommit makes the freeze last.
	CutOverCommit = "COMMIT"
	// CutOverRetire sends the source's clients away. It returns Retired once that is over.
	CutOverRetire = "RETIRE"

	Retired = "RETIRED"
)

// Task tells redis-backup what to do.
type Task struct {
	// Folder has the cluster's backups. It is a backup.Folder.
	Folder string `json:"folder,omitempty"`
	// OtherFolder is that of a cluster of the same name and the other kind. A sharded cluster can be filled from both.
	OtherFolder string `json:"otherFolder,omitempty"`
	// Encrypted is true if the pod must have a passphrase.
	Encrypted bool `json:"encrypted,omitempty"`
	// Series, Keep, Manual and Extra are those of backup.SaveOptions.
	Series string `json:"series,omitempty"`
	Keep   int    `json:"keep,omitempty"`
	Manual bool   `json:"manual,omitempty"`
	Extra  bool   `json:"extra,omitempty"`

	// Sharded is true for a backup of a DistributedRedisCluster.
	Sharded bool `json:"sharded,omitempty"`

	Restore Selection `json:"restore,omitzero"`
	Import  Source    `json:"import,omitzero"`
}

// Selection says what to restore. The zero value means the newest data.
type Selection struct {
	// Backup is the name of a backup in the store, and File that of a plain RDB file.
	Backup string `json:"backup,omitempty"`
	File   string `json:"file,omitempty"`
	// Series, if it is set, leaves out the backups of other series.
	Series string `json:"series,omitempty"`
	// NotAfter leaves out the later writes. With Exact, the store must have all the earlier ones.
	NotAfter time.Time `json:"notAfter,omitzero"`
	Exact    bool      `json:"exact,omitempty"`
}

// Source is the outside master of an import.
type Source struct {
	// Address is that of the master or, if MasterName is set, of a Sentinel.
	Address    string `json:"address"`
	MasterName string `json:"masterName,omitempty"`
	User       string `json:"user,omitempty"`
	TLS        bool   `json:"tls,omitempty"`
	ServerName string `json:"serverName,omitempty"`
}

// Transfer is the report of a pod that archives, restores or imports.
type Transfer struct {
	// Revision identifies the settings that the pod has.
	Revision string `json:"revision,omitempty"`
	// Problem is the first failure since the work last succeeded. The pod keeps trying.
	Problem string `json:"problem,omitempty"`

	// Position is what a member has to reach in order to have all the data. It is zero until that is known. Its
	// name in JSON is that in a Report, which a member's agent expects of its master.
	Position Position `json:"position,omitzero"`
	// Refusal is set if a member did not take the snapshot.
	Refusal *Refusal `json:"refusal,omitempty"`
	// Backup and AsOf say what is being restored.
	Backup string    `json:"backup,omitempty"`
	AsOf   time.Time `json:"asOf,omitzero"`

	// Archive names the archive that is being written, once the store has its beginning.
	Archive string `json:"archive,omitempty"`
	// From and Until are the window that it can restore. From is zero until a backup is known to be part of it.
	From  time.Time `json:"from,omitzero"`
	Until time.Time `json:"until,omitzero"`
	// NeedsBackup is true once it is known that none is.
	NeedsBackup bool `json:"needsBackup,omitempty"`
	// Behind is true when the store may lack writes that are more than a few seconds old.
	Behind bool `json:"behind,omitempty"`
	// NotPruned says why old parts of archives could not be deleted.
	NotPruned string `json:"notPruned,omitempty"`
}

// Refusal describes a snapshot that a member did not take.
type Refusal struct {
	// Writer is the server that wrote it, such as "Redis 8.0.2".
	Writer string `json:"writer"`
	// SentBytes is how much of it had been sent.
	SentBytes int64 `json:"sentBytes"`
}

// Saved is the termination message of the pod that has taken a backup.
type Saved struct {
	Name      string    `json:"name"`
	Time      time.Time `json:"time"`
	Keys      int64     `json:"keys"`
	NotPruned string    `json:"notPruned,omitempty"`
}
