package children

import (
	"net"
	"net/url"
	"strconv"

	corev1 "k8s.io/api/core/v1"

	"github.com/flotilla/flotilla/controllers/redis-controller/internal/protocol"
	"github.com/flotilla/flotilla/libs/kit/certs"
	"github.com/flotilla/flotilla/libs/kit/labels"
)

// PasswordKey is the key of a generated password in its Secret.
const PasswordKey = "password"

// Secrets builds the Secrets of one cluster.
type Secrets struct {
	Identity labels.Identity
	// Prefix begins their names. Each kind has its own, so that two clusters can have the same name.
	Prefix string
	// Host is where clients connect.
	Host string
	// SentinelHost is empty for a cluster without Sentinels.
	SentinelHost string
	// Sharded is true if clients have to speak the cluster protocol.
	Sharded bool
}

func (s Secrets) name(purpose string) string {
	return s.Prefix + "-" + purpose + "-" + s.Identity.Parent.GetName()
}

// SettingsName names the Secret with the agents' settings.
func (s Secrets) SettingsName() string { return s.name("settings") }

// AuthorityName names the Secret of the controller's own CA. No pod mounts it.
func (s Secrets) AuthorityName() string { return s.name("ca") }

// PasswordName names the Secret with a user's generated password. A dot joins the names, because neither
// has one. With a dash, two clusters' Secrets could have the same name.
func (s Secrets) PasswordName(user string) string {
	return s.name("password") + "." + user
}

// ConnectionName names the connection Secret of a user.
func (s Secrets) ConnectionName(user string) string {
	name := s.name("connection")
	if user == protocol.DefaultUser {
		return name
	}
	return name + "." + user
}

// Settings returns the Secret with the agents' settings.
func (s Secrets) Settings(settings protocol.Settings) *corev1.Secret {
	return &corev1.Secret{
		ObjectMeta: s.Identity.Meta(s.SettingsName()),
		Data:       map[string][]byte{protocol.SettingsFile: settings.Encode()},
	}
}

// Authority returns the Secret of the controller's own CA.
func (s Secrets) Authority(authority certs.Pair) *corev1.Secret {
	return &corev1.Secret{
		ObjectMeta: s.Identity.Meta(s.AuthorityName()),
		Data:       map[string][]byte{corev1.TLSCertKey: authority.Certificate, corev1.TLSPrivateKeyKey: authority.Key},
	}
}

// Connection returns what an application needs in order to connect as a user. It has only what every server
// already accepts. The keys are those of https://servicebinding.io/spec/core/1.1.0/#well-known-secret-entries
func (s Secrets) Connection(settings protocol.Settings, user protocol.User) *corev1.Secret {
	usesTLS := settings.TLS.Stage >= protocol.TLSUsed
	uri := url.URL{Scheme: "redis", Host: net.JoinHostPort(s.Host, strconv.Itoa(protocol.RedisPort))}
	if usesTLS {
		uri.Scheme = "rediss"
	}

	values := map[string]string{
		"type":     "redis",
		"provider": "flotilla",
		"host":     uri.Hostname(),
		"port":     uri.Port(),
		"ssl":      strconv.FormatBool(usesTLS),
	}
	if !user.Rights.Disabled {
		uri.User = addLogin(values, settings, user)
	}
	values["uri"] = uri.String()

	if s.SentinelHost != "" {
		s.addSentinel(values, settings)
	}
	if s.Sharded {
		values["cluster-mode"] = "true"
	}
	if settings.TLS.Stage != protocol.TLSOff {
		addCertificates(values, settings.TLS)
	}

	secret := &corev1.Secret{
		ObjectMeta: s.Identity.Meta(s.ConnectionName(user.Name)),
		Type:       "servicebinding.io/redis",
		Data:       map[string][]byte{},
	}
	for key, value := range values {
		secret.Data[key] = []byte(value)
	}
	return secret
}

// addLogin also returns the login for the URI, which is nil if none is needed.
func addLogin(values map[string]string, settings protocol.Settings, user protocol.User) *url.Userinfo {
	name := user.Name
	if !settings.Isolated && name == protocol.DefaultUser {
		// A server before 6.0 refuses a login that has a user name.
		name = ""
	}
	password := user.OldPasswords.Usable(user.Password)

	values["username"] = name
	values["password"] = password
	if password == "" {
		return nil
	}
	return url.UserPassword(name, password)
}

func (s Secrets) addSentinel(values map[string]string, settings protocol.Settings) {
	port := strconv.Itoa(protocol.SentinelPort)
	values["sentinel-host"] = s.SentinelHost
	values["sentinel-port"] = port
	values["sentinel-master"] = protocol.MasterName
	values["sentinel-password"] = settings.OldSentinelPasswords.Usable(settings.SentinelPassword)
}

func addCertificates(values map[string]string, settings protocol.TLS) {
	values[certs.AuthorityKey] = settings.Authorities()

	accepted := settings.Current
	if settings.Phase == protocol.Offering && !settings.TrustedSince.IsZero() {
		accepted = settings.Other
	}
	if accepted.ClientCertificate != "" {
		values[corev1.TLSCertKey] = accepted.ClientCertificate
		values[corev1.TLSPrivateKeyKey] = accepted.ClientKey
	}
}
