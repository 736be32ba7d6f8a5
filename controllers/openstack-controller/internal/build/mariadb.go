package build

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	appsv1 "k8s.io/api/apps/v1"
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"

	"github.com/flotilla/flotilla/controllers/openstack-controller/internal/service"
	"github.com/flotilla/flotilla/libs/apis/infrastructure/v1alpha1"
	"github.com/flotilla/flotilla/libs/kit/labels"
	"github.com/flotilla/flotilla/libs/kit/workload"
)

const (
	// MariaDBName names the database server's StatefulSet, Service, claim and Secret.
	MariaDBName = "mariadb"
	// MariaDBPort is where it listens.
	MariaDBPort = 3306
)

// install fills the data folder under another name, so that a half-made one is never used.
const install = `cd /var/lib/mysql
[ ! -d data ] || exit 0
rm -rf new
mariadb-install-db --no-defaults --datadir=/var/lib/mysql/new --skip-test-db --skip-name-resolve
mv new data`

// probe asks a query. A refusal of root's password, or of one more connection, is an answer too:
// taking the only server out of its Service for that would stop the services that are let in.
const probe = `answer=$(mariadb --defaults-file=/etc/mariadb/root.cnf --connect-timeout=5 --execute='SELECT 1' 2>&1)
status=$?
echo "$answer"
case $answer in *'ERROR 1040 '* | *'ERROR 1045 '*) exit 0 ;; esac
exit $status`

// MariaDB builds a cloud's own database server.
type MariaDB struct {
	Cloud        *v1alpha1.OpenStack
	Image        string
	RootPassword string
}

// Identity labels the server's objects.
func (m MariaDB) Identity() labels.Identity { return identity(m.Cloud, MariaDBName, MariaDBName) }

// Claim returns the server's volume.
func (m MariaDB) Claim() Claim {
	return claim(m.Identity().Meta(MariaDBName), "spec.database", m.Cloud.Spec.Database.Volume, service.DatabaseSize(&m.Cloud.Spec))
}

// Service returns what clients connect to.
func (m MariaDB) Service() *corev1.Service {
	return workload.Service(m.Identity(), MariaDBName, workload.Port("mysql", MariaDBPort))
}

// escape suits both option files and SQL, within either kind of quotes.
var escape = strings.NewReplacer(`\`, `\\`, `"`, `\"`, `'`, `\'`, "\n", `\n`, "\r", `\r`)

// Config returns the Secret with the server's options, root's login, and the SQL that the server
// runs at each start. That sets the root password, which can therefore be changed or lost.
func (m MariaDB) Config() *corev1.Secret {
	options := map[string]string{
		"datadir":           "/var/lib/mysql/data",
		"socket":            "/tmp/mysqld.sock",
		"pid_file":          "/tmp/mysqld.pid",
		"init_file":         "/etc/mariadb/init.sql",
		"skip_name_resolve": "ON",
		"max_connections":   fmt.Sprint(cmp.Or(m.Cloud.Spec.Database.MaxConnections, 1024)),
		// On since 11.6. It fails concurrent updates with an error that oslo.db does not retry.
		"loose_innodb_snapshot_isolation": "OFF",
	}
	given, _ := service.ServerOptions(&m.Cloud.Spec)
	if m.Cloud.Spec.Database.MaxConnections != 0 {
		delete(given, "max_connections")
	}
	maps.Copy(options, given)

	var file strings.Builder
	file.WriteString("[client]\nsocket = /tmp/mysqld.sock\n\n[mysqld]\n")
	// Of two spellings of one option the later counts, so the user's come last.
	names := slices.DeleteFunc(slices.Sorted(maps.Keys(options)), func(name string) bool { _, theirs := given[name]; return theirs })
	for _, name := range append(names, slices.Sorted(maps.Keys(given))...) {
		if options[name] == "" && strings.HasPrefix(name, "skip_") {
			fmt.Fprintln(&file, name)
		} else {
			fmt.Fprintf(&file, "%s = \"%s\"\n", name, escape.Replace(options[name]))
		}
	}
	// Over the socket, root is the account that only the system's root may use.
	login := fmt.Sprintf("[client]\nhost = 127.0.0.1\nuser = root\npassword = \"%s\"\n", escape.Replace(m.RootPassword))
	return versioned(m.Identity(), MariaDBName+"-etc", map[string]string{
		"root.cnf": login,
		"my.cnf":   file.String(),
		"init.sql": "GRANT ALL ON *.* TO 'root'@'%' IDENTIFIED BY '" + escape.Replace(m.RootPassword) + "' WITH GRANT OPTION;\n",
	})
}

// TrialIdentity labels the Job of Trial.
func (m MariaDB) TrialIdentity() labels.Identity {
	return identity(m.Cloud, MariaDBName, MariaDBName+"-trial")
}

// Trial returns a Job that succeeds if the server's image takes its options.
func (m MariaDB) Trial() *batchv1.Job {
	pod := corev1.PodSpec{Containers: []corev1.Container{{
		Name: MariaDBName, Image: m.Image, Resources: workload.DefaultResources("10m", "64Mi", "512Mi"),
		Command: []string{"sh", "-c", "exec mariadbd --defaults-file=/etc/mariadb/my.cnf --datadir=/tmp --help --verbose >/dev/null"},
	}}}
	mount(&pod, "etc", "/etc/mariadb", fromSecret(m.Config().Name))
	mount(&pod, "tmp", "/tmp", scratch())
	template := workload.Template(m.TrialIdentity(), pod, 999, m.Cloud.Spec.Database.PodSettings)
	return job(m.TrialIdentity(), MariaDBName+"-trial", template, "")
}

// Tried reports whether pod has the image and options that Trial checks.
func (m MariaDB) Tried(pod corev1.PodSpec) bool {
	name := m.Config().Name
	return slices.ContainsFunc(pod.Containers, func(container corev1.Container) bool { return container.Image == m.Image }) &&
		slices.ContainsFunc(pod.Volumes, func(volume corev1.Volume) bool { return volume.Secret != nil && volume.Secret.SecretName == name })
}

// StatefulSet returns the server.
func (m MariaDB) StatefulSet() *appsv1.StatefulSet {
	id, config, port := m.Identity(), m.Config(), workload.Port("mysql", MariaDBPort)
	// No liveness probe: recovery after a crash takes as long as it takes. And no memory
	// limit, which a larger buffer pool would run into.
	resources := workload.DefaultResources("50m", "256Mi", "256Mi")
	resources.Limits = nil
	pod := corev1.PodSpec{
		InitContainers: []corev1.Container{{
			Name: "install", Image: m.Image, Command: []string{"sh", "-ec", install},
			ImagePullPolicy: m.Cloud.Spec.Database.ImagePullPolicy, Resources: workload.Resources(resources, m.Cloud.Spec.Database.Resources),
		}},
		Containers: []corev1.Container{{
			Name: MariaDBName, Image: m.Image, Command: []string{"mariadbd", "--defaults-file=/etc/mariadb/my.cnf"},
			Ports: []corev1.ContainerPort{port}, Resources: resources,
			// The socket's file says nothing: it outlasts a crash. A TCP probe would fill the log.
			ReadinessProbe: &corev1.Probe{
				ProbeHandler:  corev1.ProbeHandler{Exec: &corev1.ExecAction{Command: []string{"sh", "-c", probe}}},
				PeriodSeconds: 5, TimeoutSeconds: 10,
			},
		}},
		TerminationGracePeriodSeconds: new(int64(300)),
	}
	mount(&pod, "data", "/var/lib/mysql", fromClaim(MariaDBName))
	mount(&pod, "etc", "/etc/mariadb", fromSecret(config.Name))
	mount(&pod, "tmp", "/tmp", scratch())
	template := workload.Template(id, pod, 999, m.Cloud.Spec.Database.PodSettings)
	return &appsv1.StatefulSet{ObjectMeta: id.Meta(MariaDBName), Spec: appsv1.StatefulSetSpec{
		Replicas:    new(int32(1)),
		ServiceName: MariaDBName,
		Selector:    id.LabelSelector(),
		Template:    template,
		// The controller replaces the pod, never during a migration.
		UpdateStrategy: appsv1.StatefulSetUpdateStrategy{Type: appsv1.OnDeleteStatefulSetStrategyType},
	}}
}
