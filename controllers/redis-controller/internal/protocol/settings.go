package protocol

import (
	"bytes"
	"crypto/hmac"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"fmt"
	"strconv"
	"time"
)

// The options of SENTINEL SET that the controller or the agent reads from Settings.Sentinel.
const (
	QuorumOption    = "quorum"
	DownAfterOption = "down-after-milliseconds"
	// RebootOption has no default here, because Redis 6 lacks it.
	RebootOption = "master-reboot-down-after-period"
)

// ExtraPortSettings make a server listen on another port, unless they are 0.
var ExtraPortSettings = []string{"rdma-port", "tls-port"}

// Settings is the content of SettingsFile. The order of the fields is part of its Revision.
type Settings struct {
	// Protocol is the controller's Version.
	Protocol int `json:"protocol,omitempty"`

	// Password and SentinelPassword are what clients log in with.
	Password         string `json:"password,omitempty"`
	SentinelPassword string `json:"sentinelPassword,omitempty"`
	// SystemPassword is the password of SystemUser. Those of our other users are derived from it.
	SystemPassword string `json:"systemPassword"`
	// Rotation says which passwords ReplicaUser and SentinelUser have.
	Rotation Rotation `json:"rotation,omitzero"`
	// Isolated is true when every server has our users. The servers then log in to each other as
	// those, so the clients' passwords can change freely, and another cluster's servers are kept out.
	Isolated bool `json:"isolated"`
	// Volatile is true when the data is lost with the last member: there are no volumes, or nothing is saved.
	Volatile bool `json:"volatile,omitempty"`
	// Host resolves for as long as the cluster exists, even with no pod running.
	Host string `json:"host,omitempty"`
	// MembersHost resolves to all members.
	MembersHost string `json:"membersHost,omitempty"`
	// Members and Sentinels count the pods that are wanted or still exist. The fence needs them for its majority.
	Members   int `json:"members,omitempty"`
	Sentinels int `json:"sentinels,omitempty"`
	// Ephemeral is true when persistence is off. No saved data is then kept or loaded.
	Ephemeral bool `json:"ephemeral,omitempty"`

	// Redis holds the members' settings, and Sentinel the options of SENTINEL SET.
	Redis    map[string]string `json:"redis"`
	Sentinel map[string]string `json:"sentinel"`
	// Fitted names the defaults in Redis that each agent fits to its container's memory limit.
	Fitted []string `json:"fitted,omitempty"`
	// Uncapped withholds the default maxmemory from a cluster that ran without one, until its data is known to fit.
	Uncapped bool `json:"uncapped,omitempty"`

	// OldPasswords and OldSentinelPasswords still work beside Password and SentinelPassword.
	OldPasswords         OldPasswords `json:"oldPasswords,omitempty"`
	OldSentinelPasswords OldPasswords `json:"oldSentinelPasswords,omitempty"`
	// DefaultRights are those of the members' default user, and Users are their other users for clients.
	DefaultRights Rights `json:"defaultRights,omitzero"`
	Users         []User `json:"users,omitempty"`
	TLS           TLS    `json:"tls,omitzero"`

	// Sharding is zero unless the cluster is a DistributedRedisCluster.
	Sharding Sharding `json:"sharding,omitzero"`
}

// Encode returns the content of SettingsFile.
func (s Settings) Encode() []byte {
	text, _ := json.Marshal(s) // Strings, numbers, current times and collections of them always encode.
	return text
}

// Decode parses SettingsFile. For the settings of a later release, it returns the part that it
// knows, and understood is false.
func Decode(text []byte) (s Settings, understood bool, err error) {
	if err := json.Unmarshal(text, &s); err != nil {
		return Settings{}, false, fmt.Errorf("reading %s: %w", SettingsFile, err)
	}

	strict := json.NewDecoder(bytes.NewReader(text))
	strict.DisallowUnknownFields()
	allFieldsKnown := strict.Decode(&Settings{}) == nil

	return s, allFieldsKnown && s.Protocol <= Version, nil
}

// Revision identifies the content of SettingsFile. It can be shown to anyone: the random system
// password in the file keeps the hash from giving the other passwords away.
func Revision(text []byte) string {
	sum := sha256.Sum256(text)
	return hex.EncodeToString(sum[:8])
}

// Quorum returns the number of Sentinels that must see the master down.
func (s Settings) Quorum() int {
	return s.sentinelNumber(QuorumOption)
}

// DownAfter returns how long a master must be silent before a Sentinel considers it down.
func (s Settings) DownAfter() time.Duration {
	return time.Duration(s.sentinelNumber(DownAfterOption)) * time.Millisecond
}

func (s Settings) sentinelNumber(option string) int {
	number, _ := strconv.Atoi(s.Sentinel[option]) // The controller has validated it.
	return number
}

// IdentityOf returns what the agent at an IP address reports to prove that it belongs to this
// cluster. It is not a secret, because it is of no use at any other address.
func (s Settings) IdentityOf(ip string) string {
	return s.sign("identity of " + ip)
}

// sign returns the HMAC of text under the system password.
func (s Settings) sign(text string) string {
	mac := hmac.New(sha256.New, []byte(s.SystemPassword))
	mac.Write([]byte(text))
	return hex.EncodeToString(mac.Sum(nil))
}
