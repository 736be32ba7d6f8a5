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
)

const (
	keystoneName = "keystone"
	// Bootstrap is the step that makes the admin, the region and Keystone's own catalog entry.
	Bootstrap = "bootstrap"
	// maxKeys bounds the keys that Keystone tries on every token.
	maxKeys = 1000
)

// Keystone is the identity service.
var Keystone = &Service{
	Name:    keystoneName,
	Section: keystoneSection,
	Needs:   Needs{Databases: oneDatabase(keystoneName, 40), Cache: true},
	Keys: []Key{
		{Secret: "keystone-fernet", Rotates: true},
		// Rotating these would need every stored credential encrypted again.
		{Secret: "keystone-credential", Opens: "EC2 and TOTP credentials"},
	},
	ConfigFile: "keystone.conf",
	Configure: func(c Context) oslo.File {
		return oslo.File{
			"token": {"expiration": fmt.Sprint(cmp.Or(c.Cloud.Spec.Keystone.TokenLifetimeSeconds, 86400))},
			"cache": c.cacheSection(),
		}
	},
	Mounts: func(Context) []Mount {
		return []Mount{
			{"fernet-keys", "/etc/keystone/fernet-keys", secretVolume("keystone-fernet")},
			{"credential-keys", "/etc/keystone/credential-keys", secretVolume("keystone-credential")},
		}
	},
	Steps: func(c Context) []Step {
		user, project := c.Admin()
		bootstrap := Step{
			Name: Bootstrap,
			Command: []string{
				"keystone-manage", "bootstrap", "--bootstrap-username", user, "--bootstrap-project-name", project,
				"--bootstrap-region-id", c.Region(), "--bootstrap-public-url", c.PublicURL(keystoneName),
				"--bootstrap-internal-url", c.InternalURL(keystoneName), "--bootstrap-admin-url", c.InternalURL(keystoneName),
			},
			Env: []corev1.EnvVar{{Name: "OS_BOOTSTRAP_PASSWORD", ValueFrom: &corev1.EnvVarSource{SecretKeyRef: &corev1.SecretKeySelector{
				LocalObjectReference: corev1.LocalObjectReference{Name: c.AdminSecret()}, Key: "OS_PASSWORD",
			}}}},
			// Bootstrap resets a password that differs.
			Input: c.AdminPassword,
		}
		return []Step{
			upgradeCheck("keystone-status"),
			{Name: "db-sync", Command: []string{"keystone-manage", "db_sync"}, When: Install},
			{Name: "db-expand", Command: []string{"keystone-manage", "db_sync", "--expand"}, When: BeforeRollout},
			bootstrap,
			{Name: "db-contract", Command: []string{"keystone-manage", "db_sync", "--contract"}, When: AfterRollout},
		}
	},
	Processes: []Process{{Name: keystoneName, Port: 5000, WSGI: "keystone.wsgi.api", Health: "/healthcheck"}},
	Catalog:   []Entry{{Name: keystoneName, Type: "identity", Address: keystoneName}},
	// Not cached, so it reaches the database.
	Proof: "/v3/regions",
}

func keystoneSection(spec *v1alpha1.OpenStackSpec) *Section {
	if spec.Keystone == nil {
		return nil
	}
	section := &Section{OsloService: spec.Keystone.OsloService, PublicURL: spec.Keystone.PublicURL}
	return section.published(keystoneName, spec.Keystone.Ingress)
}

// Rotation says how often the Fernet keys rotate and how many are kept. It reads the
// token life from the finished file, which settings or the user may have had a say in.
func Rotation(spec *v1alpha1.Keystone, config string) (interval time.Duration, count int, err error) {
	var span time.Duration
	for _, option := range [][2]string{{"expiration", "3600"}, {"allow_expired_window", "172800"}} {
		given, _ := oslo.Lookup(config, "token", option[0])
		seconds, err := strconv.ParseUint(cmp.Or(given, option[1]), 10, 31)
		if err != nil {
			return 0, 0, fmt.Errorf("option %s of section token must be a number of seconds", option[0])
		}
		span += time.Duration(seconds) * time.Second
	}
	interval = time.Duration(cmp.Or(spec.KeyRotationSeconds, 3600)) * time.Second
	if count = keys.Count(span, interval); count > maxKeys {
		return 0, 0, fmt.Errorf("tokens would need %d Fernet keys, and the limit is %d; raise keyRotationSeconds or shorten their life", count, maxKeys)
	}
	return interval, count, nil
}
