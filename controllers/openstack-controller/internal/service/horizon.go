package service

import (
	"encoding/json"

	corev1 "k8s.io/api/core/v1"

	"github.com/flotilla/flotilla/controllers/openstack-controller/internal/keys"
	"github.com/flotilla/flotilla/libs/apis/infrastructure/v1alpha1"
)

const horizonSecret = "horizon"

// horizon is the dashboard.
var horizon = &Service{
	Name:    "horizon",
	Section: horizonSection,
	Needs:   Needs{Cache: true},
	Keys:    []Key{{Secret: horizonSecret, Entry: "secret_key", Generate: keys.Password}},
	Files: func(c Context) map[string]string {
		return map[string]string{"settings.json": horizonSettings(c)}
	},
	Mounts: logoMounts,
	Processes: []Process{{
		Name:          "horizon",
		Port:          8000,
		WSGI:          "/usr/share/openstack-dashboard/wsgi.py",
		Threads:       8,
		ReadinessPath: "/auth/login/",
		// uWSGI serves a file from the first map that has it.
		Command: command(
			"--static-map", "/static/dashboard/img=/etc/logo",
			"--static-map", "/static=/var/lib/openstack-dashboard/static",
		),
	}},
	LargeUploads:    true,
	HealthCheckPath: "/auth/login/",
}

func horizonSection(spec *v1alpha1.OpenStackSpec) *Section {
	if spec.Horizon == nil {
		return nil
	}
	section := &Section{}
	section.ServicePods = spec.Horizon.ServicePods
	section.setIngress("horizon", spec.Horizon.Ingress)
	return section
}

func logoMounts(c Context) []Mount {
	configMap := string(c.Cloud.Spec.Horizon.Logo)
	if configMap == "" {
		return nil
	}

	logos := &corev1.ConfigMapVolumeSource{LocalObjectReference: corev1.LocalObjectReference{Name: configMap}}
	for _, name := range []string{"logo.svg", "logo-splash.svg", "favicon.ico"} {
		logos.Items = append(logos.Items, corev1.KeyToPath{Key: name, Path: name})
	}
	return []Mount{{Name: "logo", Path: "/etc/logo", Source: corev1.VolumeSource{ConfigMap: logos}}}
}

// djangoSettings are read by images/openstack-horizon/site.py. They are JSON, and not Python, so that
// no value can become code.
type djangoSettings struct {
	SecretKey            string                 `json:"SECRET_KEY"`
	Debug                bool                   `json:"DEBUG"`
	AllowedHosts         []string               `json:"ALLOWED_HOSTS"`
	Caches               map[string]djangoCache `json:"CACHES"`
	ProxySSLHeader       [2]string              `json:"SECURE_PROXY_SSL_HEADER"`
	SecureSessionCookie  bool                   `json:"SESSION_COOKIE_SECURE"`
	SecureCSRFCookie     bool                   `json:"CSRF_COOKIE_SECURE"`
	SessionEngine        string                 `json:"SESSION_ENGINE"`
	SessionTimeout       int                    `json:"SESSION_TIMEOUT"`
	KeystoneURL          string                 `json:"OPENSTACK_KEYSTONE_URL"`
	EndpointType         string                 `json:"OPENSTACK_ENDPOINT_TYPE"`
	KeystoneEndpointType string                 `json:"OPENSTACK_KEYSTONE_ENDPOINT_TYPE"`
	Multidomain          bool                   `json:"OPENSTACK_KEYSTONE_MULTIDOMAIN_SUPPORT"`
	PasswordRetrieve     bool                   `json:"OPENSTACK_ENABLE_PASSWORD_RETRIEVE"`
	OperationLog         bool                   `json:"OPERATION_LOG_ENABLED"`
	ImageUploadMode      string                 `json:"HORIZON_IMAGES_UPLOAD_MODE"`
}

type djangoCache struct {
	Backend   string             `json:"BACKEND"`
	Location  []string           `json:"LOCATION"`
	KeyPrefix string             `json:"KEY_PREFIX"`
	Options   djangoCacheOptions `json:"OPTIONS"`
}

type djangoCacheOptions struct {
	UsePooling     bool `json:"use_pooling"`
	ConnectTimeout int  `json:"connect_timeout"`
	Timeout        int  `json:"timeout"`
}

func horizonSettings(c Context) string {
	sessionCache := djangoCache{
		Backend:   "django.core.cache.backends.memcached.PyMemcacheCache",
		Location:  c.CacheServers,
		KeyPrefix: c.cacheGeneration(),
		// Threads must not share a connection.
		Options: djangoCacheOptions{UsePooling: true, ConnectTimeout: 3, Timeout: 3},
	}
	settings := djangoSettings{
		SecretKey:            c.Keys[horizonSecret],
		AllowedHosts:         []string{"*"},
		Caches:               map[string]djangoCache{"default": sessionCache},
		ProxySSLHeader:       [2]string{"HTTP_X_FORWARDED_PROTO", "https"},
		SecureSessionCookie:  c.Section.Ingress != nil || c.RequiresTLS(),
		SecureCSRFCookie:     c.Section.Ingress != nil || c.RequiresTLS(),
		SessionEngine:        "django.contrib.sessions.backends.cache",
		SessionTimeout:       14400,
		KeystoneURL:          c.AuthURL(),
		EndpointType:         "internalURL",
		KeystoneEndpointType: "internalURL",
		Multidomain:          c.Cloud.Spec.Horizon.Multidomain,
		PasswordRetrieve:     true,
		OperationLog:         true,
		// Uploads go through Horizon, so the browser does not have to reach Glance.
		ImageUploadMode: "legacy",
	}

	// Encoding these types cannot fail.
	text, _ := json.MarshalIndent(settings, "", "  ")
	return string(text) + "\n"
}
