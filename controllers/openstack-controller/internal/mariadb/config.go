package mariadb

import (
	"cmp"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/flotilla/flotilla/controllers/openstack-controller/internal/build"
	"github.com/flotilla/flotilla/controllers/openstack-controller/internal/dbagent"
	"github.com/flotilla/flotilla/controllers/openstack-controller/internal/service"
)

const defaultMaxConnections = 1024

// escaper makes text safe within single or double quotes, in an option file and in SQL.
var escaper = strings.NewReplacer(`\`, `\\`, `"`, `\"`, `'`, `\'`, "\n", `\n`, "\r", `\r`)

// Config returns the Secret with the server's options, the agent's password, and the SQL that the server runs
// at each start. That SQL sets root's password, so the password can be changed, or lost, at any time.
func (s Server) Config() *corev1.Secret {
	const grant = "GRANT ALL ON *.* TO %s IDENTIFIED BY '%s' WITH GRANT OPTION;\n"
	script := fmt.Sprintf(grant, "'root'@'%'", escaper.Replace(s.RootPassword)) +
		fmt.Sprintf(grant, "'"+dbagent.User+"'@'localhost'", s.agentPassword())

	return build.VersionedSecret(s.Identity(), Name+"-etc", map[string]string{
		dbagent.OptionFile:   s.optionFile(),
		dbagent.PasswordFile: s.agentPassword(),
		"init.sql":           script,
	})
}

// agentPassword has only digits and letters, because Galera passes it through shell scripts.
func (s Server) agentPassword() string {
	digest := sha256.Sum256([]byte("agent " + s.RootPassword))
	return hex.EncodeToString(digest[:])
}

func (s Server) optionFile() string {
	maxConnections := s.Cloud.Spec.Database.MaxConnections
	defaults := map[string]string{
		"datadir":           dbagent.DataFolder,
		"socket":            dbagent.Socket,
		"pid_file":          "/tmp/mysqld.pid",
		"init_file":         dbagent.ConfigFolder + "/init.sql",
		"skip_name_resolve": "ON",
		"max_connections":   strconv.Itoa(int(cmp.Or(maxConnections, defaultMaxConnections))),
		// This is on since MariaDB 11.6, and fails concurrent updates with an error that oslo.db does not retry.
		"loose_innodb_snapshot_isolation": "OFF",
	}

	if s.context().ServesTLS() {
		defaults["ssl_cert"] = dbagent.ServerFolder + "/tls.crt"
		defaults["ssl_key"] = dbagent.ServerFolder + "/tls.key"
	}
	if s.context().RequiresTLS() {
		defaults["require_secure_transport"] = "ON"
	}
	if s.IsCluster() {
		defaults["wsrep_slave_threads"] = "4"
	}

	// The spec was validated, so there are no faults.
	fromSpec, _ := service.ServerOptions(&s.Cloud.Spec)
	if maxConnections != 0 {
		delete(fromSpec, "max_connections")
	}
	for name := range fromSpec {
		delete(defaults, name)
	}

	// If an option appears in two spellings, the later one wins. So the user's come last.
	file := "[client]\nsocket = " + dbagent.Socket + "\n\n[mysqld]\n" + formatOptions(defaults) + formatOptions(fromSpec)
	if s.IsCluster() {
		file += formatOptions(s.galeraOptions()) + "\n[sst]\n" + formatOptions(transferOptions)
	}
	return file
}

// galeraOptions leave out those that depend on the moment, which the agent adds.
func (s Server) galeraOptions() map[string]string {
	provider := []string{
		"socket.ssl=yes",
		"socket.ssl_ca=" + dbagent.MembersFolder + "/ca.crt",
		"socket.ssl_cert=" + dbagent.MembersFolder + "/tls.crt",
		"socket.ssl_key=" + dbagent.MembersFolder + "/tls.key",
		// The agents alone decide how a cluster starts again.
		"pc.recovery=false",
		"pc.wait_prim_timeout=PT15S",
	}
	return map[string]string{
		// Clients come through the agent, which lets them reach only the writer.
		"bind_address":             "127.0.0.1",
		"port":                     strconv.Itoa(dbagent.LocalPort),
		"binlog_format":            "ROW",
		"innodb_autoinc_lock_mode": "2",
		"wsrep_on":                 "ON",
		"wsrep_provider":           "/usr/lib/galera/libgalera_smm.so",
		"wsrep_provider_options":   strings.Join(provider, ";"),
		"wsrep_cluster_address":    "gcomm://",
		// Unlike rsync, this lets the member that gives its data go on working.
		"wsrep_sst_method": "mariabackup",
		"wsrep_sst_auth":   dbagent.User + ":" + s.agentPassword(),
	}
}

// transferOptions encrypt the copy that a new member gets, and let only members take part. See
// https://mariadb.com/kb/en/mariabackup-sst-method/#tls.
var transferOptions = map[string]string{
	"encrypt":  "3",
	"ssl-mode": "VERIFY_CA",
	"tca":      dbagent.MembersFolder + "/ca.crt",
	"tcert":    dbagent.MembersFolder + "/tls.crt",
	"tkey":     dbagent.MembersFolder + "/tls.key",
}

func formatOptions(options map[string]string) string {
	var text strings.Builder
	for _, name := range slices.Sorted(maps.Keys(options)) {
		value := options[name]
		if value == "" && strings.HasPrefix(name, "skip_") {
			fmt.Fprintln(&text, name)
		} else {
			fmt.Fprintf(&text, "%s = \"%s\"\n", name, escaper.Replace(value))
		}
	}
	return text.String()
}
