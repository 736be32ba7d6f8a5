package service

import (
	"encoding/json"

	corev1 "k8s.io/api/core/v1"

	"github.com/flotilla/flotilla/controllers/openstack-controller/internal/keys"
	"github.com/flotilla/flotilla/libs/apis/infrastructure/v1alpha1"
)

var logos = []string{"logo.svg", "logo-splash.svg", "favicon.ico"}

var horizon = &Service{
	Name: "horizon",
	Section: func(spec *v1alpha1.OpenStackSpec) *Section {
		if spec.Horizon == nil {
			return nil
		}
		section := &Section{OsloService: v1alpha1.OsloService{ServicePods: spec.Horizon.ServicePods}}
		return section.published("horizon", spec.Horizon.Ingress)
	},
	Needs: Needs{Cache: true},
	Keys:  []Key{{Secret: "horizon", Entry: "secret_key", Generate: keys.Password}},
	Files: func(c Context) map[string]string { return map[string]string{"settings.json": horizonSettings(c)} },
	Mounts: func(c Context) []Mount {
		if c.Cloud.Spec.Horizon.Logo == "" {
			return nil
		}
		source := &corev1.ConfigMapVolumeSource{LocalObjectReference: corev1.LocalObjectReference{Name: string(c.Cloud.Spec.Horizon.Logo)}}
		for _, name := range logos {
			source.Items = append(source.Items, corev1.KeyToPath{Key: name, Path: name})
		}
		return []Mount{{"logo", "/etc/logo", corev1.VolumeSource{ConfigMap: source}}}
	},
	Processes: []Process{{
		Name: "horizon", Port: 8000, WSGI: "/usr/share/openstack-dashboard/wsgi.py", Threads: 8, Health: "/auth/login/",
		Command: func(Context) []string {
			// uWSGI serves from the first map that has the file.
			return []string{
				"--static-map", "/static/dashboard/img=/etc/logo",
				"--static-map", "/static=/var/lib/openstack-dashboard/static",
			}
		},
	}},
	Proof:   "/auth/login/",
	Uploads: true,
}

// djangoSettings are read by images/openstack-horizon/site.py. As JSON, no value can turn into Python.
type djangoSettings struct {
	SecretKey    string                 `json:"SECRET_KEY"`
	Debug        bool                   `json:"DEBUG"`
	AllowedHosts []string               `json:"ALLOWED_HOSTS"`
	Caches       map[string]djangoCache `json:"CACHES"`
	ProxyHeader  [2]string              `json:"SECURE_PROXY_SSL_HEADER"`
	SecureCookie bool                   `json:"SESSION_COOKIE_SECURE"`
	SecureCSRF   bool                   `json:"CSRF_COOKIE_SECURE"`
	Sessions     string                 `json:"SESSION_ENGINE"`
	Timeout      int                    `json:"SESSION_TIMEOUT"`
	Keystone     string                 `json:"OPENSTACK_KEYSTONE_URL"`
	Endpoints    string                 `json:"OPENSTACK_ENDPOINT_TYPE"`
	Identity     string                 `json:"OPENSTACK_KEYSTONE_ENDPOINT_TYPE"`
	Multidomain  bool                   `json:"OPENSTACK_KEYSTONE_MULTIDOMAIN_SUPPORT"`
	Passwords    bool                   `json:"OPENSTACK_ENABLE_PASSWORD_RETRIEVE"`
	OperationLog bool                   `json:"OPERATION_LOG_ENABLED"`
	Uploads      string                 `json:"HORIZON_IMAGES_UPLOAD_MODE"`
}

type djangoCache struct {
	Backend  string   `json:"BACKEND"`
	Location []string `json:"LOCATION"`
	Options  struct {
		// Threads must not share a connection.
		Pooled         bool `json:"use_pooling"`
		ConnectTimeout int  `json:"connect_timeout"`
		Timeout        int  `json:"timeout"`
	} `json:"OPTIONS"`
}

func horizonSettings(c Context) string {
	cache := djangoCache{Backend: "django.core.cache.backends.memcached.PyMemcacheCache", Location: c.Cache}
	cache.Options.Pooled, cache.Options.ConnectTimeout, cache.Options.Timeout = true, 3, 3
	// Nothing in it can fail to encode.
	text, _ := json.MarshalIndent(djangoSettings{
		SecretKey:    c.Keys["horizon"],
		AllowedHosts: []string{"*"},
		Caches:       map[string]djangoCache{"default": cache},
		ProxyHeader:  [2]string{"HTTP_X_FORWARDED_PROTO", "https"},
		SecureCookie: c.Section.Ingress != nil,
		SecureCSRF:   c.Section.Ingress != nil,
		Sessions:     "django.contrib.sessions.backends.cache",
		Timeout:      14400,
		Keystone:     c.AuthURL(),
		Endpoints:    "internalURL",
		Identity:     "internalURL",
		Multidomain:  c.Cloud.Spec.Horizon.Multidomain,
		Passwords:    true,
		OperationLog: true,
		// Through Horizon, so that the browser need not reach Glance.
		Uploads: "legacy",
	}, "", "  ")
	return string(text) + "\n"
}
