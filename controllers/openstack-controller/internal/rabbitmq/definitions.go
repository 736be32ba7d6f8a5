package rabbitmq

import (
	"crypto/sha256"
	"encoding/base64"
	"encoding/json"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
)

const (
	definitionsKey    = "definitions.json"
	hashingAlgorithm  = "rabbit_password_hashing_sha256"
	unusedQueueExpiry = 7 * 24 * time.Hour
)

// definitions are loaded at each start, whereas default_pass only applies to an empty volume.
// See https://www.rabbitmq.com/docs/definitions.
type definitions struct {
	Vhosts      []vhost      `json:"vhosts"`
	Users       []user       `json:"users"`
	Permissions []permission `json:"permissions"`
	Policies    []policy     `json:"policies,omitempty"`
}

type vhost struct {
	Name string `json:"name"`
}

type user struct {
	Name      string `json:"name"`
	Tags      string `json:"tags"`
	Algorithm string `json:"hashing_algorithm"`
	// Hash is empty for a user who cannot log in with any password.
	Hash string `json:"password_hash"`
}

type permission struct {
	User      string `json:"user"`
	Vhost     string `json:"vhost"`
	Configure string `json:"configure"`
	Write     string `json:"write"`
	Read      string `json:"read"`
}

type policy struct {
	Name       string           `json:"name"`
	Vhost      string           `json:"vhost"`
	Pattern    string           `json:"pattern"`
	ApplyTo    string           `json:"apply-to"`
	Priority   int              `json:"priority"`
	Definition map[string]int64 `json:"definition"`
}

func (s Server) definitions() string {
	wanted := definitions{
		Vhosts:      []vhost{{Name: "/"}},
		Users:       []user{{Name: s.Username, Tags: "administrator", Algorithm: hashingAlgorithm, Hash: s.passwordHash()}},
		Permissions: []permission{{User: s.Username, Vhost: "/", Configure: ".*", Write: ".*", Read: ".*"}},
	}

	// Definitions cannot delete a user, but they can remove its password.
	for _, name := range s.FormerUsernames {
		wanted.Users = append(wanted.Users, user{Name: name, Algorithm: hashingAlgorithm})
	}
	if s.servesCloud() {
		wanted.Policies = []policy{expireUnusedQueues()}
	}

	// Encoding these types cannot fail.
	encoded, _ := json.Marshal(wanted)
	return string(encoded)
}

// passwordHash derives the salt from the seed, so that the hash only changes with the password.
func (s Server) passwordHash() string {
	seedHash := sha256.Sum256([]byte(s.Seed))
	salt := seedHash[:4]
	hash := sha256.Sum256(slices.Concat(salt, []byte(s.Password)))
	return base64.StdEncoding.EncodeToString(slices.Concat(salt, hash[:]))
}

// expireUnusedQueues removes the durable queues that each pod of an OpenStack daemon leaves behind.
// Notifications are exempt, since they wait for their consumer.
func expireUnusedQueues() policy {
	return policy{
		Name:    "unused-queues",
		Vhost:   "/",
		Pattern: "^(?!.*notifications)",
		ApplyTo: "queues",
		// Any policy that the user adds takes precedence.
		Priority:   -1,
		Definition: map[string]int64{"expires": unusedQueueExpiry.Milliseconds()},
	}
}

// FormerUsernames returns the users other than current that a server's live configuration defines.
func FormerUsernames(config *corev1.Secret, current string) []string {
	// A new server has no definitions, and damaged ones are simply replaced.
	var defined definitions
	_ = json.Unmarshal(config.Data[definitionsKey], &defined)

	var names []string
	for _, known := range defined.Users {
		if known.Name != current {
			names = append(names, known.Name)
		}
	}
	slices.Sort(names)
	return names
}
