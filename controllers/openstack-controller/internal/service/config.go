package service

import (
	"encoding/json"
	"maps"
	"strings"

	"github.com/flotilla/flotilla/controllers/openstack-controller/internal/oslo"
)

// Configuration returns the files of /etc/<name>, by name.
//
// A file from the user replaces ours of the same name as a whole. Merging the two would mix two ways
// to log in, or to store images.
func (s *Service) Configuration(c Context) map[string]string {
	files := map[string]string{}
	if s.Files != nil {
		files = s.Files(c)
	}
	maps.Copy(files, c.UserFiles)
	if s.ConfigFile == "" {
		return files
	}

	files[s.ConfigFile] = s.ConfigText(c)
	if c.PreviousPassword != "" {
		// Encoding these types cannot fail.
		passwords, _ := json.Marshal(map[string]string{"current": c.Password, "previous": c.PreviousPassword})
		files[PasswordsFile] = string(passwords)
	}
	if s.DerivedFiles == nil {
		return files
	}

	for name, text := range s.DerivedFiles(files[s.ConfigFile]) {
		if userFile, replaced := c.UserFiles[name]; replaced {
			text = userFile + "\n" + c.settings().String()
		}
		files[name] = text
	}
	return files
}

// ConfigText returns the finished oslo.config file, or "" for a service that has none.
func (s *Service) ConfigText(c Context) string {
	if s.ConfigFile == "" {
		return ""
	}

	additions := s.requiredOptions(c).With(c.settings())
	userFile, replaced := c.UserFiles[s.ConfigFile]
	switch {
	case !replaced:
		return s.defaultConfig(c).With(additions).String()
	case len(additions) == 0:
		return userFile
	default:
		return userFile + "\n" + additions.String()
	}
}

// requiredOptions returns the options that even a file from the user gets, unless the user sets them.
func (s *Service) requiredOptions(c Context) oslo.File {
	required := oslo.File{}
	require := func(section, option, value string) {
		if !s.userSets(c, section, option) {
			required = required.With(oslo.File{section: {option: value}})
		}
	}

	// A service that finds no key falls back to a publicly known one.
	for _, key := range s.Keys {
		if key.Option != "" {
			require(key.Section, key.Option, c.Keys[key.Secret])
		}
	}

	// The default is the pod's name. Each restart would then leave a dead daemon in the service's list,
	// and Cinder's volumes without a host.
	if len(s.HeartbeatPaths) > 0 {
		require("DEFAULT", "host", s.Name)
	}

	for section, options := range s.SafeDefaults {
		for option, value := range options {
			require(section, option, value)
		}
	}

	// The user cannot write this URL: it changes with the cloud's TLS and passwords.
	if s.Needs.Broker != "" && c.HasSharedBroker() {
		require("DEFAULT", "transport_url", c.TransportURL)
	}

	// The other clients of the user's own broker may refuse durable queues.
	if s.Needs.Broker != "" && !s.userFileNamesOtherBroker(c) {
		require("oslo_messaging_rabbit", "amqp_durable_queues", "true")
	}
	return required
}

func (s *Service) userFileNamesOtherBroker(c Context) bool {
	userFile, replaced := c.UserFiles[s.ConfigFile]
	if !replaced {
		return false
	}
	transport, _ := oslo.Lookup(userFile, "DEFAULT", "transport_url")
	return !strings.Contains(transport, "@"+BrokerServiceName(s.Needs.Broker))
}

// userSets reports whether the user gives an option a value, in their file or in the spec's settings.
func (s *Service) userSets(c Context, section, option string) bool {
	userConfig := c.UserFiles[s.ConfigFile] + "\n" + c.settings().String()
	value, _ := oslo.Lookup(userConfig, section, option)
	return value != ""
}

// settings returns the options that the spec sets.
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

// Connection returns the URL that the finished file has for a database.
func (s *Service) Connection(c Context, db Database) string {
	connection, _ := oslo.Lookup(s.ConfigText(c), db.Section, "connection")
	return connection
}

// Connections returns the URLs that the finished file has for the service's databases.
func (s *Service) Connections(c Context) []string {
	var connections []string
	for _, db := range s.Needs.Databases {
		if db.Section != "" {
			connections = append(connections, s.Connection(c, db))
		}
	}
	return connections
}

// UsesProvidedDatabases reports whether the finished file has exactly the database URLs of c.
func (s *Service) UsesProvidedDatabases(c Context) bool {
	for i, db := range s.Needs.Databases {
		if db.Section != "" && s.Connection(c, db) != c.databaseURL(i) {
			return false
		}
	}
	return true
}

// UsesProvidedAccount reports whether the finished file logs in to Keystone with the password of c.
func (s *Service) UsesProvidedAccount(c Context) bool {
	// Both values are read back from a file, so that they are quoted alike.
	configured, _ := oslo.Lookup(s.ConfigText(c), "keystone_authtoken", "password")
	provided, _ := oslo.Lookup(s.defaultConfig(c).String(), "keystone_authtoken", "password")
	return provided != "" && configured == provided
}
