package service

import (
	"time"

	"github.com/flotilla/flotilla/controllers/openstack-controller/internal/oslo"
	"github.com/flotilla/flotilla/libs/apis/infrastructure/v1alpha1"
	"github.com/flotilla/flotilla/libs/kit/certs"
)

// Key is a key that is generated once, and stays when the cloud is deleted.
type Key struct {
	// Secret is the name of its Secret.
	Secret string
	// Entry is its name in that Secret. It is empty for a Fernet key repository, which fills the Secret.
	Entry string
	// Section and Option say where the value of Entry goes in the oslo.config file, if it does.
	Section string
	Option  string
	// Generate returns a value for Entry.
	Generate func() string
	// Check, if set, returns an error for a value of Entry that the service cannot use.
	Check func(string) error
	// Encrypts says, for messages, what in the database cannot be read without the key. Such a key is
	// never generated while the database has tables.
	Encrypts string
	// Rotation, if set, rotates the repository. It gets the finished oslo.config file.
	Rotation func(c Context, file string) (Rotation, error)
}

// IsRepository reports whether the key is a Fernet key repository.
func (k Key) IsRepository() bool { return k.Entry == "" }

// Rotation says how a Fernet key repository rotates.
type Rotation struct {
	Interval time.Duration
	// Keys is the number of keys to keep.
	Keys int
}

// Certificates describes a Secret with its own certificate authority and the certificates that it signed.
type Certificates struct {
	Secret string
	// Requests are stored as <Name>.crt and <Name>.key.
	Requests []certs.Request
}

// ClientSecret is a Secret that the controller generates for the clients of a server. A user who
// runs that server elsewhere writes a Secret of the same name, so the two exclude each other.
type ClientSecret struct {
	Name     string
	Generate func(Context) map[string]string
	// ConflictMessage tells the user what to do if their own Secret is in the way.
	ConflictMessage string
}

// ConfigSecret names the Secret in which the user can provide files for /etc/<name>.
func (s *Service) ConfigSecret() string { return s.Name + "-config" }

// UserSecrets names all Secrets in which the user can provide files. Files in later ones win.
func (s *Service) UserSecrets() []string {
	var names []string
	if s.ClientSecret == nil || s.ClientSecret.Name != s.ConfigSecret() {
		names = append(names, s.ConfigSecret())
	}
	if s.ExtraConfigSecret != "" {
		names = append(names, s.ExtraConfigSecret)
	}
	return names
}

// PasswordSecret names the Secret with the password of the service's Keystone user.
func (s *Service) PasswordSecret() string { return s.Name + "-keystone" }

// BrokerLoginSecret names the Secret with the login of one of the cloud's own brokers.
func BrokerLoginSecret(broker string) string { return broker + "-rabbitmq" }

// NotificationsBroker names the broker on which the service listens for notifications. It returns
// "" if the service does not listen, or if spec lacks the service that would send them.
func (s *Service) NotificationsBroker(spec *v1alpha1.OpenStackSpec) string {
	publisher := s.Needs.NotificationsFrom
	if publisher == nil || publisher.Section(spec) == nil {
		return ""
	}
	return publisher.Needs.Broker
}

// UserProvides reports whether the user's configuration has its own value for key.
func (s *Service) UserProvides(c Context, key Key) bool {
	return key.Option != "" && s.userSets(c, key.Section, key.Option)
}

// SecretsToBackUp names the Secrets that are saved along with the service's first database.
func (s *Service) SecretsToBackUp(c Context) []string {
	var names []string
	for _, key := range s.Keys {
		if key.Encrypts == "" && key.Rotation == nil {
			// Nothing is lost if this one is generated again.
			continue
		}

		_, inUserFile := oslo.Lookup(c.UserFiles[s.ConfigFile], key.Section, key.Option)
		if !s.UserProvides(c, key) {
			names = append(names, key.Secret)
		} else if inUserFile {
			names = append(names, s.ConfigSecret())
		}
	}

	if s.Identity != nil && c.Cloud.Spec.Admin.PasswordSecretRef == nil {
		names = append(names, s.Identity.AdminPasswordSecret)
	}
	return names
}
