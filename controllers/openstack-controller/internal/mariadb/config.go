package mariadb

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/flotilla/flotilla/controllers/openstack-controller/internal/build"
	"github.com/flotilla/flotilla/controllers/openstack-controller/internal/service"
)

const defaultMaxConnections = 1024

// escaper makes text safe within single or double quotes, in an option file and in SQL.
var escaper = strings.NewReplacer(`\`, `\\`, `"`, `\"`, `'`, `\'`, "\n", `\n`, "\r", `\r`)

// Config returns the Secret with the server's options, root's login, and the SQL that the server runs
// at each start. That SQL sets root's password, so the password can be changed, or lost, at any time.
func (s Server) Config() *corev1.Secret {
	password := escaper.Replace(s.RootPassword)
	return build.VersionedSecret(s.Identity(), Name+"-etc", map[string]string{
		"my.cnf": s.optionFile(),
		// The login uses TCP: over the socket, root is an account that only the system's root can use.
		"root.cnf": "[client]\nhost = 127.0.0.1\nuser = root\npassword = \"" + password + "\"\n",
		"init.sql": "GRANT ALL ON *.* TO 'root'@'%' IDENTIFIED BY '" + password + "' WITH GRANT OPTION;\n",
	})
}

func (s Server) optionFile() string {
	maxConnections := s.Cloud.Spec.Database.MaxConnections
	defaults := map[string]string{
		"datadir":           "/var/lib/mysql/data",
		"socket":            "/tmp/mysqld.sock",
		"pid_file":          "/tmp/mysqld.pid",
		"init_file":         "/etc/mariadb/init.sql",
		"skip_name_resolve": "ON",
		"max_connections":   strconv.Itoa(int(cmp.Or(maxConnections, defaultMaxConnections))),
		// This is on since MariaDB 11.6, and fails concurrent updates with an error that oslo.db does not retry.
		"loose_innodb_snapshot_isolation": "OFF",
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
	return "[client]\nsocket = /tmp/mysqld.sock\n\n[mysqld]\n" + formatOptions(defaults) + formatOptions(fromSpec)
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
