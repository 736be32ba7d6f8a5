package service

import (
	"maps"
	"slices"
	"strings"

	"github.com/flotilla/flotilla/controllers/openstack-controller/internal/oslo"
)

// Project is the project of the services' own users.
const Project = "service"

// Configuration returns the files of /etc/<name>. A file that the user wrote replaces
// ours of the same name whole: merged, two ways to log in or to store images would mix.
func (s *Service) Configuration(c Context, written map[string]string) map[string]string {
	files := map[string]string{}
	if s.Files != nil {
		files = s.Files(c)
	}
	maps.Copy(files, written)
	if s.ConfigFile == "" {
		return files
	}

	// A service that finds no key falls back to one that everybody knows, so the user's file gets ours too.
	added := oslo.File{}
	for _, key := range s.Keys {
		if key.Option != "" && !s.Overridden(c, written, key.Section, key.Option) {
			added = added.With(oslo.File{key.Section: {key.Option: c.Keys[key.Secret]}})
		}
	}
	// With the pods' own names, every restart would strand Cinder's volumes and leave a dead service listed.
	if len(s.Roll) > 0 && !s.Overridden(c, written, "DEFAULT", "host") {
		added = added.With(oslo.File{"DEFAULT": {"host": s.Name}})
	}
	for section, options := range s.safeguards(written) {
		for option, value := range options {
			if !s.Overridden(c, written, section, option) {
				added = added.With(oslo.File{section: {option: value}})
			}
		}
	}
	added = added.With(c.settings())
	if theirs, replaced := written[s.ConfigFile]; !replaced {
		files[s.ConfigFile] = s.own(c).With(added).String()
	} else if len(added) > 0 {
		files[s.ConfigFile] = theirs + "\n" + added.String()
	}
	if s.Derive != nil {
		for name, text := range s.Derive(files[s.ConfigFile]) {
			if theirs, replaced := written[name]; replaced {
				text = theirs + "\n" + c.settings().String()
			}
			files[name] = text
		}
	}
	return files
}

// safeguards returns the service's own, and durable queues. Those are left out if the user's file names another
// broker, whose other clients may refuse them.
func (s *Service) safeguards(written map[string]string) oslo.File {
	if s.Needs.Broker == "" {
		return s.Safeguards
	}
	theirs, replaced := written[s.ConfigFile]
	transport, _ := oslo.Lookup(theirs, "DEFAULT", "transport_url")
	if replaced && !strings.Contains(transport, "@rabbitmq-"+s.Needs.Broker) {
		return s.Safeguards
	}
	return s.Safeguards.With(oslo.File{"oslo_messaging_rabbit": {"amqp_durable_queues": "true"}})
}

// Overridden reports whether the user gives an option a value, in their file or in settings.
func (s *Service) Overridden(c Context, written map[string]string, section, option string) bool {
	value, _ := oslo.Lookup(written[s.ConfigFile]+"\n"+c.settings().String(), section, option)
	return value != ""
}

// Connection returns the database URLs in the finished file, and whether they are those of c.
func (s *Service) Connection(c Context, written map[string]string) (urls string, ours bool) {
	var given, own []string
	for i, database := range s.Needs.Databases {
		if database.Section != "" {
			given, own = append(given, s.ConnectionTo(database, c, written)), append(own, c.databaseURL(i))
		}
	}
	return strings.Join(given, " "), slices.Equal(given, own)
}

// ConnectionTo returns the URL that the finished file has for one database.
func (s *Service) ConnectionTo(database Database, c Context, written map[string]string) string {
	url, _ := oslo.Lookup(s.Configuration(c, written)[s.ConfigFile], database.Section, "connection")
	return url
}

// UsesAccount reports whether the finished file logs in to Keystone with the password of c.
func (s *Service) UsesAccount(c Context, written map[string]string) bool {
	given, _ := oslo.Lookup(s.Configuration(c, written)[s.ConfigFile], "keystone_authtoken", "password")
	ours, _ := oslo.Lookup(s.own(c).String(), "keystone_authtoken", "password")
	return ours != "" && given == ours
}

// databaseURL is empty for a context that is only used to check a spec.
func (c Context) databaseURL(i int) string {
	if i < len(c.DatabaseURLs) {
		return c.DatabaseURLs[i]
	}
	return ""
}

// login returns a section with which the service calls another one as its own user.
func (c Context) login(user string) oslo.Section {
	return oslo.Section{
		"auth_type": "password", "auth_url": c.AuthURL(), "region_name": c.Region(),
		"username": user, "password": c.Password, "user_domain_id": "default",
		"project_name": Project, "project_domain_id": "default",
	}
}

// serviceToken has a service vouch for the requests that it makes for a user. Cinder demands that of Nova.
func (c Context) serviceToken(user string) oslo.Section {
	return c.login(user).With(oslo.Section{"send_service_user_token": "true"})
}

func (c Context) cacheSection() oslo.Section {
	return oslo.Section{
		"enabled": "true", "backend": "oslo_cache.memcache_pool", "memcache_servers": strings.Join(c.Cache, ","),
		// A process that goes without the cache does not invalidate what the others read from it. So it is slow to
		// give up, and soon tries again.
		"memcache_socket_timeout": "3", "memcache_dead_retry": "5",
	}
}

// keyManager returns the section with which a service finds Barbican.
func (c Context) keyManager() oslo.Section {
	return oslo.Section{
		"auth_endpoint": c.AuthURL(), "barbican_endpoint_type": "internal", "barbican_region_name": c.Region(),
	}
}

// standardRoles has member and reader mean what they do in the services where this is the default.
func standardRoles() oslo.Section { return oslo.Section{"enforce_new_defaults": "true"} }

// rootwrap returns the rootwrap.conf of a service. The images have none.
func rootwrap(name string) string {
	return oslo.File{"DEFAULT": {
		"filters_path": "/etc/" + name + "/rootwrap.d,/usr/share/" + name + "/rootwrap",
		"exec_dirs":    "/usr/sbin,/usr/bin",
	}}.String()
}

func (c Context) settings() oslo.File {
	settings := oslo.File{}
	for name, options := range c.Section.Settings {
		settings[name] = oslo.Section{}
		for key, value := range options {
			settings[name][key] = value.String()
		}
	}
	return settings
}

// own returns the sections that follow from the service's needs, and those particular to it.
func (s *Service) own(c Context) oslo.File {
	file := oslo.File{
		"DEFAULT":          {"use_stderr": "true"},
		"oslo_concurrency": {"lock_path": "/tmp"},
		"oslo_middleware":  {"enable_proxy_headers_parsing": "true"},
	}
	for i, database := range s.Needs.Databases {
		if database.Section != "" {
			// A pool of a fixed size, so that the server's limit can be planned.
			file[database.Section] = oslo.Section{"connection": c.databaseURL(i), "max_pool_size": "5", "max_overflow": "10", "connection_recycle_time": "600"}
		}
	}
	if s.Needs.Broker != "" {
		file["DEFAULT"]["transport_url"] = c.TransportURL
	}
	if s.Needs.User {
		file["keystone_authtoken"] = c.login(s.Name).With(oslo.Section{
			"www_authenticate_uri":         c.AuthURL(),
			"interface":                    "internal",
			"service_token_roles":          "service",
			"service_token_roles_required": "true",
			"memcached_servers":            strings.Join(c.Cache, ","),
			// Outside servers may be open to others.
			"memcache_security_strategy": "ENCRYPT",
			"memcache_secret_key":        c.Password,
		})
	}
	if s.Configure != nil {
		return file.With(s.Configure(c))
	}
	return file
}
