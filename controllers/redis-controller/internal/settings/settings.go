// Package settings is what the controller and the agents in the pods tell each other.
// Agents of two releases run side by side during a roll, so fields are only ever added.
package settings

import (
	"bytes"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"fmt"

	"github.com/flotilla/flotilla/controllers/redis-controller/internal/topology"
)

// Protocol is the version of Settings and Report. A release raises it when agents have to
// act on something new, and the controller then replaces the agents that report a lower one.
const Protocol = 1

// Where things are in a pod.
const (
	RedisPort    = 6379
	SentinelPort = 26379
	// AgentOffset, added to a server's port, gives the port of its agent.
	AgentOffset = 1

	// Dir holds File, from a Secret.
	Dir  = "/etc/flotilla"
	File = "settings.json"
	// RunDir holds the agent's binary and what it writes for this pod alone.
	RunDir = "/flotilla"
	// ExporterSocket leads to the server, already logged in.
	ExporterSocket = RunDir + "/exporter.sock"
	DataDir        = "/data"
	// SentinelDir is where the predecessor kept sentinel.conf, which a custom command may name.
	SentinelDir = "/redis"
)

// The agent's environment.
const (
	EnvPodIP   = "FLOTILLA_POD_IP"
	EnvPodName = "FLOTILLA_POD_NAME"
	// EnvSentinels is a host name that resolves to all Sentinels.
	EnvSentinels = "FLOTILLA_SENTINELS"
	// EnvMemoryLimit is the spec's memory limit in bytes, for a container that cannot read its cgroup.
	EnvMemoryLimit = "FLOTILLA_MEMORY_LIMIT"
	// EnvProtocol is there to change the pod template with Protocol, since an image can change under its tag.
	EnvProtocol = "FLOTILLA_PROTOCOL"
)

// MasterName is the name by which clients ask Sentinel for the master.
const MasterName = "mymaster"

// The users that servers, agents and the controller log in as.
const (
	SystemUser = "flotilla"
	// SentinelUser may promote or repoint a member only once that has been in sync.
	SentinelUser = "flotilla-sentinel"
	// ReplicaUser may only replicate. Its password is a setting, which a server shows to any client.
	ReplicaUser = "flotilla-replica"
	// PeerUser exists only on Sentinels.
	PeerUser = "flotilla-peer"
	// ExporterUser may read statistics, and no key.
	ExporterUser = "flotilla-exporter"
)

// Settings is the content of File.
type Settings struct {
	// Protocol is that of the controller.
	Protocol int `json:"protocol,omitempty"`

	// Password and SentinelPassword are those of clients.
	Password         string `json:"password,omitempty"`
	SentinelPassword string `json:"sentinelPassword,omitempty"`
	// SystemPassword is that of SystemUser, and the root of the other users'.
	SystemPassword string `json:"systemPassword"`
	// Rotation says which passwords ReplicaUser and SentinelUser have.
	Rotation Rotation `json:"rotation,omitzero"`
	// Isolated is true when every server has those users. Servers then use them for
	// each other, so that clients' passwords can change freely, and another
	// cluster's servers have no say here.
	Isolated bool `json:"isolated"`
	// Volatile is true when the data goes with the last member: there are no volumes, or nothing is saved.
	Volatile bool `json:"volatile,omitempty"`
	// Host resolves for as long as the cluster exists, even with no pod running.
	Host string `json:"host,omitempty"`
	// MembersHost resolves to all members.
	MembersHost string `json:"membersHost,omitempty"`
	// Members and Sentinels count the pods that are wanted or still there. The fence takes its majority from them.
	Members   int `json:"members,omitempty"`
	Sentinels int `json:"sentinels,omitempty"`
	// Ephemeral is true when persistence is off. No saved data is then kept or loaded.
	Ephemeral bool `json:"ephemeral,omitempty"`

	// Redis holds the servers' settings, and Sentinel the options of SENTINEL SET.
	Redis    map[string]string `json:"redis"`
	Sentinel map[string]string `json:"sentinel"`
	// Fitted names the defaults in Redis that each agent fits to its container's memory.
	Fitted []string `json:"fitted,omitempty"`
	// Uncapped holds back the default maxmemory from a cluster that ran without one,
	// until its data is known to fit.
	Uncapped bool `json:"uncapped,omitempty"`
}

// Encode returns the content of File.
func (s Settings) Encode() []byte {
	text, _ := json.Marshal(s) // Strings and maps of them always encode.
	return text
}

// Decode reads the content of File. understood is false for settings of a later release,
// of which it returns the known part.
func Decode(text []byte) (s Settings, understood bool, err error) {
	if err := json.Unmarshal(text, &s); err != nil {
		return Settings{}, false, fmt.Errorf("reading %s: %w", File, err)
	}
	strict := json.NewDecoder(bytes.NewReader(text))
	strict.DisallowUnknownFields()
	allKnown := strict.Decode(&Settings{}) == nil
	return s, allKnown && s.Protocol <= Protocol, nil
}

// Revision identifies the content of File. The random system password in it keeps
// the hash from giving the others away.
func Revision(text []byte) string {
	sum := sha256.Sum256(text)
	return hex.EncodeToString(sum[:8])
}

// Report is what an agent serves at /report.
type Report struct {
	// Protocol is that of the agent. One that reports none acknowledges settings that it does not know.
	Protocol int `json:"protocol,omitempty"`
	// RunID is that of the server which the rest describes, or "" until it is under control.
	RunID string `json:"runID,omitempty"`
	// Users is true when the server is recent enough to have users.
	Users bool `json:"users"`
	// Revision is that of the settings that were last understood and acted on.
	Revision string `json:"revision,omitempty"`
	// Rejected names the settings that the server refuses.
	Rejected []string `json:"rejected,omitempty"`
	// Reasons says why, for each of those.
	Reasons map[string]string `json:"reasons,omitempty"`
	// AtStart names the changed settings that only a restart applies.
	AtStart []string `json:"atStart,omitempty"`
	// Memory is that of a member.
	Memory Memory `json:"memory,omitzero"`

	Live     bool              `json:"live,omitempty"`
	Position topology.Position `json:"position,omitzero"`

	// Identity is Settings.IdentityOf the pod's address.
	Identity string `json:"identity,omitempty"`
	// Fenced is true for a master that refuses writes, because it cannot tell that it is the only one.
	Fenced bool `json:"fenced,omitempty"`
	// AtMaxClients is true when the server takes no more connections.
	AtMaxClients bool `json:"atMaxClients,omitempty"`
	// VolumeFull is true when the volume has no room for the server's writes, or for a copy of the master.
	VolumeFull bool `json:"volumeFull,omitempty"`
}
