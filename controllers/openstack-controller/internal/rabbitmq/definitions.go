package rabbitmq

import (
	"crypto/sha256"
	"encoding/base64"
	"encoding/json"
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/flotilla/flotilla/controllers/openstack-controller/internal/broker"
)

const (
	definitionsKey   = "definitions.json"
	hashingAlgorithm = "rabbit_password_hashing_sha256"
)

// definitions are loaded at each start, whereas default_pass only applies to an empty volume.
// See https://www.rabbitmq.com/docs/definitions.
type definitions struct {
	Vhosts      []vhost             `json:"vhosts"`
	Users       []user              `json:"users"`
	Permissions []broker.Permission `json:"permissions"`
	Policies    []broker.Policy     `json:"policies,omitempty"`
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

func (s Server) definitions() string {
	wanted := definitions{
		Vhosts:      []vhost{{Name: "/"}},
		Users:       []user{{Name: s.Username, Tags: "administrator", Algorithm: hashingAlgorithm, Hash: s.passwordHash()}},
		Permissions: []broker.Permission{broker.AllRights(s.Username, "/")},
	}

	// Definitions cannot delete a user, but they can remove its password.
	for _, name := range s.FormerUsernames {
		wanted.Users = append(wanted.Users, user{Name: name, Algorithm: hashingAlgorithm})
	}
	if s.servesCloud() {
		wanted.Policies = []broker.Policy{broker.ExpireUnusedQueues("/")}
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
