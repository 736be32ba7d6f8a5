package build

import (
	"net"
	"net/url"
	"strconv"

	corev1 "k8s.io/api/core/v1"

	"github.com/flotilla/flotilla/controllers/redis-controller/internal/protocol"
	"github.com/flotilla/flotilla/libs/kit/certs"
)

// PasswordKey is the key of a generated password in its Secret.
const PasswordKey = "password"

// AuthoritySecretName names the Secret of the controller's own CA. No pod mounts it.
func (c Cluster) AuthoritySecretName() string { return "redis-ca-" + c.Name }

// PasswordSecretName names the Secret with a user's generated password. A dot joins the names, because neither
// has one. With a dash, two clusters' Secrets could have the same name.
func (c Cluster) PasswordSecretName(user string) string {
	return "redis-password-" + c.Name + "." + user
}

// ConnectionSecretName names the connection Secret of a user.
func (c Cluster) ConnectionSecretName(user string) string {
	name := "redis-connection-" + c.Name
	if user == protocol.DefaultUser {
		return name
	}
	return name + "." + user
}

// AuthoritySecret returns the Secret of the controller's own CA.
func (c Cluster) AuthoritySecret(authority certs.Pair) *corev1.Secret {
	return &corev1.Secret{
		ObjectMeta: c.Identity(Redis).Meta(c.AuthoritySecretName()),
		Data:       map[string][]byte{corev1.TLSCertKey: authority.Certificate, corev1.TLSPrivateKeyKey: authority.Key},
	}
}

// ConnectionSecret returns what an application needs in order to connect as a user. It has only what every server
// already accepts. The keys are those of https://servicebinding.io/spec/core/1.1.0/#well-known-secret-entries
func (c Cluster) ConnectionSecret(settings protocol.Settings, user protocol.User) *corev1.Secret {
	usesTLS := settings.TLS.Stage >= protocol.TLSUsed
	uri := url.URL{Scheme: "redis", Host: net.JoinHostPort(c.masterHost(), strconv.Itoa(protocol.RedisPort))}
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

	if c.Spec.Size > 1 {
		c.addSentinel(values, settings)
	}
	if settings.TLS.Stage != protocol.TLSOff {
		addCertificates(values, settings.TLS)
	}

	secret := &corev1.Secret{
		ObjectMeta: c.Identity(Redis).Meta(c.ConnectionSecretName(user.Name)),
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

func (c Cluster) addSentinel(values map[string]string, settings protocol.Settings) {
	port := strconv.Itoa(protocol.SentinelPort)
	values["sentinel-host"] = c.SentinelHost()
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
