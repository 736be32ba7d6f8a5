package service

import (
	"strings"

	"github.com/flotilla/flotilla/controllers/openstack-controller/internal/oslo"
)

// defaultConfig returns the oslo.config file of a service whose user provides none: the options that
// follow from Needs, and those of Configure.
func (s *Service) defaultConfig(c Context) oslo.File {
	file := oslo.File{
		"DEFAULT":          {"use_stderr": "true"},
		"oslo_concurrency": {"lock_path": "/tmp"},
		"oslo_middleware":  {"enable_proxy_headers_parsing": "true"},
	}
	for i, db := range s.Needs.Databases {
		if db.Section != "" {
			file[db.Section] = databaseOptions(c.databaseURL(i))
		}
	}
	if s.Needs.Broker != "" {
		file["DEFAULT"]["transport_url"] = c.TransportURL
	}
	if s.Needs.User {
		file["keystone_authtoken"] = c.authTokenOptions(s.Name)
	}

	if s.Configure == nil {
		return file
	}
	return file.With(s.Configure(c))
}

// databaseOptions limit the pool, so that the server's connection limit can be planned.
func databaseOptions(connection string) oslo.Section {
	return oslo.Section{
		"connection":              connection,
		"max_pool_size":           "5",
		"max_overflow":            "10",
		"connection_recycle_time": "600",
	}
}

// loginOptions let a service call another one as its own Keystone user.
func (c Context) loginOptions(user string) oslo.Section {
	return oslo.Section{
		"auth_type":         "password",
		"auth_url":          c.AuthURL(),
		"region_name":       c.Region(),
		"username":          user,
		"password":          c.Password,
		"user_domain_id":    "default",
		"project_name":      Project,
		"project_domain_id": "default",
	}
}

// authTokenOptions let a service validate the tokens of its clients.
func (c Context) authTokenOptions(user string) oslo.Section {
	return c.loginOptions(user).With(oslo.Section{
		"www_authenticate_uri":         c.AuthURL(),
		"interface":                    "internal",
		"service_token_roles":          "service",
		"service_token_roles_required": "true",
		"memcached_servers":            strings.Join(c.CacheServers, ","),
		// External cache servers may have other clients.
		"memcache_security_strategy": "ENCRYPT",
		"memcache_secret_key":        c.Password + c.cacheGeneration(),
	})
}

// cacheGeneration makes a service miss what it cached before it used TLS, or after. A cached token or session has the
// catalog in it, with URLs that are about to stop working.
func (c Context) cacheGeneration() string {
	if c.UsesTLS() {
		return "tls"
	}
	return ""
}

// serviceTokenOptions add the service's own token to the requests that it makes for a user. Cinder
// requires that of Nova.
func (c Context) serviceTokenOptions(user string) oslo.Section {
	return c.loginOptions(user).With(oslo.Section{"send_service_user_token": "true"})
}

func (c Context) cacheOptions() oslo.Section {
	return oslo.Section{
		"enabled":          "true",
		"backend":          "oslo_cache.memcache_pool",
		"memcache_servers": strings.Join(c.CacheServers, ","),
		// A process that has given up on the cache no longer invalidates what the others read from it.
		// So it waits long, and tries again soon.
		"memcache_socket_timeout": "3",
		"memcache_dead_retry":     "5",
	}
}

// keyManagerOptions let a service find Barbican.
func (c Context) keyManagerOptions() oslo.Section {
	return oslo.Section{
		"auth_endpoint":          c.AuthURL(),
		"barbican_endpoint_type": "internal",
		"barbican_region_name":   c.Region(),
	}
}

// standardRoleOptions make the roles member and reader mean what they do by default in the other services.
func standardRoleOptions() oslo.Section {
	return oslo.Section{"enforce_new_defaults": "true"}
}

// rootwrapConfig returns the rootwrap.conf of a service, which the images lack.
func rootwrapConfig(name string) string {
	file := oslo.File{"DEFAULT": {
		"filters_path": "/etc/" + name + "/rootwrap.d,/usr/share/" + name + "/rootwrap",
		"exec_dirs":    "/usr/sbin,/usr/bin",
	}}
	return file.String()
}
