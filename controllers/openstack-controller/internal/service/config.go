package service

import (
	"cmp"
	"maps"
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
	added = added.With(c.settings())
	if theirs, replaced := written[s.ConfigFile]; !replaced {
		files[s.ConfigFile] = s.own(c).With(added).String()
	} else if len(added) > 0 {
		files[s.ConfigFile] = theirs + "\n" + added.String()
	}
	return files
}

// Overridden reports whether the user gives an option a value, in their file or in settings.
func (s *Service) Overridden(c Context, written map[string]string, section, option string) bool {
	value, _ := oslo.Lookup(written[s.ConfigFile]+"\n"+c.settings().String(), section, option)
	return value != ""
}

// Connection returns the database URL in the finished file, and whether it is the one of c.
func (s *Service) Connection(c Context, written map[string]string) (url string, ours bool) {
	url, _ = oslo.Lookup(s.Configuration(c, written)[s.ConfigFile], s.databaseSection(), "connection")
	return url, url == c.DatabaseURL
}

// UsesAccount reports whether the finished file logs in to Keystone with the password of c.
func (s *Service) UsesAccount(c Context, written map[string]string) bool {
	given, _ := oslo.Lookup(s.Configuration(c, written)[s.ConfigFile], "keystone_authtoken", "password")
	ours, _ := oslo.Lookup(s.own(c).String(), "keystone_authtoken", "password")
	return ours != "" && given == ours
}

func (s *Service) databaseSection() string { return cmp.Or(s.DatabaseSection, "database") }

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
	if s.Needs.Database {
		// A pool of a fixed size, so that the server's limit can be planned.
		file[s.databaseSection()] = oslo.Section{"connection": c.DatabaseURL, "max_pool_size": "5", "max_overflow": "10", "connection_recycle_time": "600"}
	}
	if s.Needs.Messaging {
		file["DEFAULT"]["transport_url"] = c.TransportURL
	}
	if s.Needs.User {
		file["keystone_authtoken"] = oslo.Section{
			"auth_type":                    "password",
			"auth_url":                     c.AuthURL(),
			"www_authenticate_uri":         c.AuthURL(),
			"interface":                    "internal",
			"region_name":                  c.Region(),
			"username":                     s.Name,
			"password":                     c.Password,
			"user_domain_id":               "default",
			"project_name":                 Project,
			"project_domain_id":            "default",
			"service_token_roles":          "service",
			"service_token_roles_required": "true",
			"memcached_servers":            strings.Join(c.Cache, ","),
			// Anyone who reaches memcached can read it, and write to it.
			"memcache_security_strategy": "ENCRYPT",
			"memcache_secret_key":        c.Password,
		}
	}
	if s.Configure != nil {
		return file.With(s.Configure(c))
	}
	return file
}
