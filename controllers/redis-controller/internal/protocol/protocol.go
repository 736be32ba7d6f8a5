// Package protocol defines everything that the controller and the agents exchange:
//
//   - [Settings], which the controller writes to a Secret that every pod mounts,
//   - [Report], which each agent serves over HTTP,
//   - [Record], which an agent leaves on its volume for the next one, and
//   - the ports, paths, environment variables and user names in this file.
//
// Agents of several releases run side by side, and a cluster keeps its agent when the controller
// is upgraded. So a field is never renamed or removed, and [Version] says what an agent can do.
package protocol

// Version is the version of this protocol. A release raises it when agents have to act on
// something new. The controller then replaces the agents that report a lower version.
const Version = 2

// The ports of a pod.
const (
	RedisPort    = 6379
	SentinelPort = 26379
	// AgentPortOffset, added to the port of a server, gives the port of its agent.
	AgentPortOffset = 1
)

// The paths that an agent serves over HTTP.
const (
	ReadinessPath = "/ready"
	LivenessPath  = "/live"
	// ReportPath returns a Report as JSON.
	ReportPath = "/report"
)

// The files and directories of a pod.
const (
	// SettingsDir is where the Secret with SettingsFile is mounted.
	SettingsDir  = "/etc/flotilla"
	SettingsFile = "settings.json"

	// RunDir holds the agent's binary, and the files that do not outlive the pod.
	RunDir      = "/flotilla"
	AgentBinary = RunDir + "/redis-agent"
	// ExporterSocket gives the exporter a connection to the server that is already logged in.
	ExporterSocket = RunDir + "/exporter.sock"
	// ServerSocket is how the agent reaches its server, whatever the server's ports accept.
	ServerSocket = RunDir + "/server.sock"

	// DataDir holds a member's data and its RecordFile.
	DataDir    = "/data"
	RecordFile = "flotilla.json"

	// SentinelDir is where the predecessor kept sentinel.conf, so a custom command may refer to it.
	SentinelDir = "/redis"
)

// The agent's first argument.
const (
	// CommandInstall copies the agent to AgentBinary.
	CommandInstall = "install"
	// CommandRedis and CommandSentinel run a server. Any further arguments replace its command line.
	CommandRedis    = "redis"
	CommandSentinel = "sentinel"
)

// The agent's environment variables.
const (
	EnvPodIP   = "FLOTILLA_POD_IP"
	EnvPodName = "FLOTILLA_POD_NAME"
	// EnvSentinels is a host name that resolves to all Sentinels.
	EnvSentinels = "FLOTILLA_SENTINELS"
	// EnvMemoryLimit is the spec's memory limit in bytes, for a container that cannot read its cgroup.
	EnvMemoryLimit = "FLOTILLA_MEMORY_LIMIT"
	// EnvProtocol makes the pod template change with Version, even if the agent's image keeps its tag.
	EnvProtocol = "FLOTILLA_PROTOCOL"
	// EnvMaxMemory is the default maxmemory in the pods that a controller of version 0 makes.
	EnvMaxMemory = "FLOTILLA_MAXMEMORY"
)

// MasterName is the name by which clients ask Sentinel for the master.
const MasterName = "mymaster"

// The ACL users of the servers.
const (
	// DefaultUser is the user of the clients that name none.
	DefaultUser = "default"
	// SystemUser is the user of the controller and the agents.
	SystemUser = "flotilla"
	// SentinelUser is how a Sentinel logs in to a member. It can reconfigure only one that has been in sync.
	SentinelUser = "flotilla-sentinel"
	// ReplicaUser can only replicate, because CONFIG GET shows its password to any client.
	ReplicaUser = "flotilla-replica"
	// PeerUser is how a Sentinel logs in to another.
	PeerUser = "flotilla-peer"
	// ExporterUser can read statistics, but no keys.
	ExporterUser = "flotilla-exporter"
)

// A member is detached by making it a replica of an address where nothing listens. It then accepts
// no writes and feeds no replicas. The port tells the controller and the other agents why.
const (
	// DetachedAddress is where a server starts, until it is known which master it may follow.
	DetachedAddress = "127.0.0.1:1"
	// SteppedDownAddress marks the former master in the middle of a switchover.
	SteppedDownAddress = "127.0.0.1:2"
	// BackOffAddress marks a replica that waits between full syncs that fail.
	BackOffAddress = "127.0.0.1:3"
)

// A master with fewer replicas than MinReplicasSetting refuses writes with NOREPLICAS. That is how
// it is fenced. Unlike a pause, this leaves no write waiting to be acknowledged later. Unlike a
// demotion, it lets replicas catch up, and leaves the choice of the master to the Sentinels.
const (
	MinReplicasSetting = "min-slaves-to-write"
	// MinReplicasAlias is the later name of the same setting.
	MinReplicasAlias = "min-replicas-to-write"

	// MinReplicasFenced is the value on a fenced master.
	MinReplicasFenced = "999999"
	// MinReplicasPaused is the value during a switchover on a server before 6.2, which cannot pause writes.
	MinReplicasPaused = "1000000"
)

// BlocksWrites reports whether a setting has a value by which a fence or a switchover stops writes.
func BlocksWrites(name, value string) bool {
	if name != MinReplicasSetting && name != MinReplicasAlias {
		return false
	}
	return value == MinReplicasFenced || value == MinReplicasPaused
}
