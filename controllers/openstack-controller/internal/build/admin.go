package build

import (
	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/yaml"

	"github.com/flotilla/flotilla/controllers/openstack-controller/internal/service"
)

// clientAuthorityFile is where a client has the authority if it mounts the Secret at /etc/openstack, where it looks
// for clouds.yaml too.
const clientAuthorityFile = "/etc/openstack/" + authorityKey

// cloudProfile is an entry of clouds.yaml.
type cloudProfile struct {
	Auth      map[string]string `json:"auth"`
	Region    string            `json:"region_name"`
	Interface string            `json:"interface"`
	// Authority is the file that verifies the APIs, if the system's authorities do not.
	Authority string `json:"cacert,omitempty"`
}

// AdminSecret returns the Secret that clients log in with, or nil unless this is the identity service.
// Its variables suit a pod in the cluster. Its clouds.yaml also has the public endpoints.
func (s Service) AdminSecret() *corev1.Secret {
	if s.Identity == nil {
		return nil
	}

	c := s.Context
	entries := map[string]string{
		"clouds.yaml":             cloudsYAML(c),
		"OS_AUTH_TYPE":            "password",
		"OS_AUTH_URL":             c.AuthURL(),
		"OS_IDENTITY_API_VERSION": "3",
		"OS_INTERFACE":            "internal",
		"OS_REGION_NAME":          c.Region(),
		"OS_USERNAME":             c.AdminUser(),
		"OS_PASSWORD":             c.AdminPassword,
		"OS_PROJECT_NAME":         c.AdminProject(),
		"OS_USER_DOMAIN_ID":       "default",
		"OS_PROJECT_DOMAIN_ID":    "default",
	}
	if c.ServesTLS() {
		entries[authorityKey] = c.Authority
		entries["OS_CACERT"] = clientAuthorityFile
	}
	return s.Secret(c.AdminSecret(), entries)
}

func cloudsYAML(c service.Context) string {
	profiles := map[string]cloudProfile{
		c.Cloud.Name:               adminProfile(c, c.PublicAuthURL(), "public"),
		c.Cloud.Name + "-internal": adminProfile(c, c.AuthURL(), "internal"),
	}

	// Encoding these types cannot fail.
	text, _ := yaml.Marshal(map[string]map[string]cloudProfile{"clouds": profiles})
	return string(text)
}

func adminProfile(c service.Context, authURL, endpointInterface string) cloudProfile {
	authority := ""
	if c.ServesTLS() && authURL == c.AuthURL() {
		authority = clientAuthorityFile
	}

	return cloudProfile{
		Authority: authority,
		Region:    c.Region(),
		Interface: endpointInterface,
		Auth: map[string]string{
			"auth_url":          authURL,
			"username":          c.AdminUser(),
			"password":          c.AdminPassword,
			"project_name":      c.AdminProject(),
			"user_domain_id":    "default",
			"project_domain_id": "default",
		},
	}
}
