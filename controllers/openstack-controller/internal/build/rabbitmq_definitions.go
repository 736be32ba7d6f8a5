package build

import (
	"crypto/sha256"
	"encoding/base64"
	"encoding/json"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

const (
	definitionsEntry = "definitions.json"
	unusedQueueLife  = 7 * 24 * time.Hour
)

// definitions are loaded at each start. default_pass would count only on an empty volume.
// See https://www.rabbitmq.com/docs/definitions.
type definitions struct {
	Vhosts      []brokerVhost      `json:"vhosts"`
	Users       []brokerUser       `json:"users"`
	Permissions []brokerPermission `json:"permissions"`
	Policies    []brokerPolicy     `json:"policies,omitempty"`
}

type brokerVhost struct {
	Name string `json:"name"`
}

type brokerUser struct {
	Name      string `json:"name"`
	Tags      string `json:"tags"`
	Algorithm string `json:"hashing_algorithm"`
	// With an empty Hash, no password is right.
	Hash string `json:"password_hash"`
}

type brokerPermission struct {
	User      string `json:"user"`
	Vhost     string `json:"vhost"`
	Configure string `json:"configure"`
	Write     string `json:"write"`
	Read      string `json:"read"`
}

type brokerPolicy struct {
	Name       string           `json:"name"`
	Vhost      string           `json:"vhost"`
	Pattern    string           `json:"pattern"`
	ApplyTo    string           `json:"apply-to"`
	Priority   int              `json:"priority"`
	Definition map[string]int64 `json:"definition"`
}

// ServesCloud reports whether an OpenStack made the broker.
func (b Broker) ServesCloud() bool {
	owner := metav1.GetControllerOfNoCopy(b.Rabbitmq)
	return owner != nil && owner.Kind == "OpenStack"
}

func (b Broker) definitions() string {
	const algorithm = "rabbit_password_hashing_sha256"
	salt := sha256.Sum256([]byte(b.Seed))
	hash := sha256.Sum256(slices.Concat(salt[:4], []byte(b.Password)))
	encodedHash := base64.StdEncoding.EncodeToString(slices.Concat(salt[:4], hash[:]))
	wanted := definitions{
		Vhosts:      []brokerVhost{{Name: "/"}},
		Users:       []brokerUser{{Name: b.Username, Tags: "administrator", Algorithm: algorithm, Hash: encodedHash}},
		Permissions: []brokerPermission{{User: b.Username, Vhost: "/", Configure: ".*", Write: ".*", Read: ".*"}},
	}
	// Definitions cannot delete a user, but they can take away its password.
	for _, name := range b.FormerUsernames {
		wanted.Users = append(wanted.Users, brokerUser{Name: name, Algorithm: algorithm})
	}
	if b.ServesCloud() {
		// Each pod of a daemon leaves durable queues of its own name behind. Notifications wait for their reader.
		wanted.Policies = []brokerPolicy{{
			Name: "unused-queues", Vhost: "/", Pattern: "^(?!.*notifications)", ApplyTo: "queues",
			// Any policy of the user's wins.
			Priority:   -1,
			Definition: map[string]int64{"expires": unusedQueueLife.Milliseconds()},
		}}
	}
	// Nothing in it can fail to encode.
	encoded, _ := json.Marshal(wanted)
	return string(encoded)
}

// FormerUsernames returns the users, other than current, that a broker's configuration has defined so far.
func FormerUsernames(config *corev1.Secret, current string) (names []string) {
	var defined definitions
	// A new broker has no definitions, and damaged ones are written anew.
	_ = json.Unmarshal(config.Data[definitionsEntry], &defined)
	for _, user := range defined.Users {
		if user.Name != current {
			names = append(names, user.Name)
		}
	}
	slices.Sort(names)
	return names
}
