package service

import (
	"cmp"
	"fmt"
	"strconv"
	"time"

	corev1 "k8s.io/api/core/v1"

	"github.com/flotilla/flotilla/controllers/openstack-controller/internal/keys"
	"github.com/flotilla/flotilla/controllers/openstack-controller/internal/oslo"
	"github.com/flotilla/flotilla/libs/apis/infrastructure/v1alpha1"
	"github.com/flotilla/flotilla/libs/kit/podspec"
)

const (
	keystoneName     = "keystone"
	bootstrapStep    = "bootstrap"
	fernetSecret     = "keystone-fernet"
	credentialSecret = "keystone-credential"

	// maxFernetKeys is a limit because Keystone may try every key on a token.
	maxFernetKeys = 1000
)

// keystone is the identity service.
var keystone = &Service{
	Name:    keystoneName,
	Section: keystoneSection,
	Needs: Needs{
		Databases: []Database{{Name: keystoneName, Section: "database", BackupMinute: 40}},
		Cache:     true,
	},
	Keys: []Key{
		{Secret: fernetSecret, Rotation: fernetRotation},
		// These do not rotate: every stored credential would have to be encrypted again.
		{Secret: credentialSecret, Encrypts: "EC2 and TOTP credentials"},
	},
	ConfigFile: "keystone.conf",
	Configure:  configureKeystone,
	Mounts: func(Context) []Mount {
		return []Mount{
			{Name: "fernet-keys", Path: "/etc/keystone/fernet-keys", Source: podspec.SecretVolume(fernetSecret)},
			{Name: "credential-keys", Path: "/etc/keystone/credential-keys", Source: podspec.SecretVolume(credentialSecret)},
		}
	},
	Steps: keystoneSteps,
	Processes: []Process{
		{Name: keystoneName, Port: 5000, WSGI: "keystone.wsgi.api", ReadinessPath: "/healthcheck"},
	},
	Identity: &Identity{AdminPasswordSecret: "keystone-init", BootstrapStep: bootstrapStep},
	Catalog:  []CatalogEntry{{Name: keystoneName, Type: "identity", ServiceName: keystoneName}},
	// Keystone does not cache this list, so the request reaches the database.
	HealthCheckPath: "/v3/regions",
}

func keystoneSection(spec *v1alpha1.OpenStackSpec) *Section {
	if spec.Keystone == nil {
		return nil
	}
	section := &Section{OsloService: spec.Keystone.OsloService, PublicURL: spec.Keystone.PublicURL}
	section.setIngress(keystoneName, spec.Keystone.Ingress)
	return section
}

func configureKeystone(c Context) oslo.File {
	lifetime := cmp.Or(c.Cloud.Spec.Keystone.TokenLifetimeSeconds, 86400)
	return oslo.File{
		"token": {"expiration": strconv.Itoa(int(lifetime))},
		"cache": c.cacheOptions(),
	}
}

func keystoneSteps(c Context) []Step {
	bootstrap := Step{
		Name: bootstrapStep,
		Command: []string{
			"keystone-manage", "bootstrap",
			"--bootstrap-username", c.AdminUser(),
			"--bootstrap-project-name", c.AdminProject(),
			"--bootstrap-region-id", c.Region(),
			"--bootstrap-public-url", c.PublicURL(keystoneName),
			"--bootstrap-internal-url", c.InternalURL(keystoneName),
			"--bootstrap-admin-url", c.InternalURL(keystoneName),
		},
		Env: []corev1.EnvVar{podspec.EnvFromSecret("OS_BOOTSTRAP_PASSWORD", c.AdminSecret(), "OS_PASSWORD")},
		// Running it again is how a changed password reaches Keystone.
		Input: c.AdminPassword,
	}
	return []Step{
		upgradeCheck("keystone-status"),
		{Name: "db-sync", Command: []string{"keystone-manage", "db_sync"}, When: Install},
		{Name: "db-expand", Command: []string{"keystone-manage", "db_sync", "--expand"}, When: BeforeRollout},
		bootstrap,
		{Name: "db-contract", Command: []string{"keystone-manage", "db_sync", "--contract"}, When: AfterRollout},
	}
}

// fernetRotation keeps enough keys to validate a token for as long as Keystone accepts it. It reads
// that time from the finished file, because the user's settings or file can change it.
func fernetRotation(c Context, file string) (Rotation, error) {
	lifetime, err := tokenOption(file, "expiration", time.Hour)
	if err != nil {
		return Rotation{}, err
	}
	grace, err := tokenOption(file, "allow_expired_window", 48*time.Hour)
	if err != nil {
		return Rotation{}, err
	}

	interval := time.Duration(cmp.Or(c.Cloud.Spec.Keystone.KeyRotationSeconds, 3600)) * time.Second
	count := keys.MaxActiveKeys(lifetime+grace, interval)
	if count > maxFernetKeys {
		return Rotation{}, fmt.Errorf(
			"tokens would need %d Fernet keys, and the limit is %d; raise keyRotationSeconds or shorten their life",
			count, maxFernetKeys)
	}
	return Rotation{Interval: interval, Keys: count}, nil
}

// tokenOption reads a number of seconds from the section token.
func tokenOption(file, option string, keystoneDefault time.Duration) (time.Duration, error) {
	value, _ := oslo.Lookup(file, "token", option)
	if value == "" {
		return keystoneDefault, nil
	}
	seconds, err := strconv.ParseUint(value, 10, 31)
	if err != nil {
		return 0, fmt.Errorf("option %s of section token must be a number of seconds", option)
	}
	return time.Duration(seconds) * time.Second, nil
}

// DefaultPublicAuthURL sets Keystone's public URL in a spec that has Keystone and names no such URL.
func DefaultPublicAuthURL(spec *v1alpha1.OpenStackSpec, publicURL string) {
	if spec.Keystone != nil && spec.Keystone.PublicURL == "" {
		spec.Keystone.PublicURL = publicURL
	}
}
