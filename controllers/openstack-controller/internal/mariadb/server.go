// Package mariadb knows a cloud's database server: the objects of the built-in MariaDB (server.go,
// config.go), whether that is healthy (health.go), and the accounts that services have on it or on an
// external server (accounts.go). Package database holds the SQL.
package mariadb

import (
	"slices"

	appsv1 "k8s.io/api/apps/v1"
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"

	"github.com/flotilla/flotilla/controllers/openstack-controller/internal/build"
	"github.com/flotilla/flotilla/controllers/openstack-controller/internal/service"
	"github.com/flotilla/flotilla/libs/apis/infrastructure/v1alpha1"
	"github.com/flotilla/flotilla/libs/kit/labels"
	"github.com/flotilla/flotilla/libs/kit/podspec"
	"github.com/flotilla/flotilla/libs/kit/release"
	"github.com/flotilla/flotilla/libs/kit/workload"
)

const (
	// Name is the name of the server's StatefulSet, Service, claim, root Secret and image.
	Name = "mariadb"
	// DefaultImage is the image that the server runs if neither a flag nor the spec names one.
	DefaultImage = release.Repository + "mariadb:11.8"

	port = 3306
	// mysqlUser is the ID of the user in the image.
	mysqlUser = 999
)

// installScript fills the data folder under another name, so that an incomplete one is never used.
const installScript = `cd /var/lib/mysql
[ ! -d data ] || exit 0
rm -rf new
mariadb-install-db --no-defaults --datadir=/var/lib/mysql/new --skip-test-db --skip-name-resolve
mv new data`

// readinessScript runs a query. It also passes on "too many connections" and "access denied": removing
// the only server from its Service for those would stop the clients that it does serve.
const readinessScript = `answer=$(mariadb --defaults-file=/etc/mariadb/root.cnf --connect-timeout=5 ` +
	`--execute='SELECT 1' 2>&1)
status=$?
echo "$answer"
case $answer in *'ERROR 1040 '* | *'ERROR 1045 '*) exit 0 ;; esac
exit $status`

// checkConfigScript parses the options, and exits without touching any data.
const checkConfigScript = "exec mariadbd --defaults-file=/etc/mariadb/my.cnf --datadir=/tmp --help --verbose >/dev/null"

// Server builds the objects of a cloud's built-in MariaDB.
type Server struct {
	Cloud        *v1alpha1.OpenStack
	Image        string
	RootPassword string
}

// Identity labels the server's objects.
func (s Server) Identity() labels.Identity { return build.Identity(s.Cloud, Name, Name) }

// Claim returns the server's volume.
func (s Server) Claim() build.Claim {
	spec := &s.Cloud.Spec
	return build.NewClaim(s.Identity().Meta(Name), "spec.database", spec.Database.Volume, service.DatabaseSize(spec))
}

// Service returns what clients connect to.
func (s Server) Service() *corev1.Service {
	return workload.Service(s.Identity(), Name, containerPort())
}

func containerPort() corev1.ContainerPort { return workload.Port("mysql", port) }

// StatefulSet returns the server.
func (s Server) StatefulSet() *appsv1.StatefulSet {
	id := s.Identity()
	return &appsv1.StatefulSet{
		ObjectMeta: id.Meta(Name),
		Spec: appsv1.StatefulSetSpec{
			Replicas:    new(int32(1)),
			ServiceName: Name,
			Selector:    id.LabelSelector(),
			Template:    workload.Template(id, s.pod(), mysqlUser, s.Cloud.Spec.Database.PodSettings),
			// The controller replaces the pod itself, so that this never happens during a migration.
			UpdateStrategy: appsv1.StatefulSetUpdateStrategy{Type: appsv1.OnDeleteStatefulSetStrategyType},
		},
	}
}

func (s Server) pod() corev1.PodSpec {
	settings := s.Cloud.Spec.Database

	// There is no memory limit, because the user can configure a larger buffer pool.
	resources := workload.DefaultResources("50m", "256Mi", "256Mi")
	resources.Limits = nil

	install := corev1.Container{
		Name:            "install",
		Image:           s.Image,
		ImagePullPolicy: settings.ImagePullPolicy,
		Command:         []string{"sh", "-ec", installScript},
		Resources:       workload.Resources(resources, settings.Resources),
	}
	// There is no liveness probe, because crash recovery can take any length of time.
	server := corev1.Container{
		Name:      Name,
		Image:     s.Image,
		Command:   []string{"mariadbd", "--defaults-file=/etc/mariadb/my.cnf"},
		Ports:     []corev1.ContainerPort{containerPort()},
		Resources: resources,
		// The socket's file still exists after a crash, and a TCP probe would fill the log.
		ReadinessProbe: &corev1.Probe{
			ProbeHandler:   corev1.ProbeHandler{Exec: &corev1.ExecAction{Command: []string{"sh", "-c", readinessScript}}},
			PeriodSeconds:  5,
			TimeoutSeconds: 10,
		},
	}

	pod := corev1.PodSpec{
		InitContainers:                []corev1.Container{install},
		Containers:                    []corev1.Container{server},
		TerminationGracePeriodSeconds: new(int64(300)),
	}
	podspec.Mount(&pod, "data", "/var/lib/mysql", podspec.ClaimVolume(Name))
	s.mountConfig(&pod)
	return pod
}

func (s Server) mountConfig(pod *corev1.PodSpec) {
	podspec.Mount(pod, "etc", "/etc/mariadb", podspec.SecretVolume(s.Config().Name))
	podspec.Mount(pod, "tmp", "/tmp", podspec.EmptyDir())
}

// ConfigCheckIdentity labels the Job of ConfigCheck.
func (s Server) ConfigCheckIdentity() labels.Identity {
	return build.Identity(s.Cloud, Name, Name+"-trial")
}

// ConfigCheck returns a Job that succeeds if the server's image accepts its options.
func (s Server) ConfigCheck() *batchv1.Job {
	pod := corev1.PodSpec{Containers: []corev1.Container{{
		Name:      Name,
		Image:     s.Image,
		Command:   []string{"sh", "-c", checkConfigScript},
		Resources: workload.DefaultResources("10m", "64Mi", "512Mi"),
	}}}
	s.mountConfig(&pod)

	id := s.ConfigCheckIdentity()
	template := workload.Template(id, pod, mysqlUser, s.Cloud.Spec.Database.PodSettings)
	return build.Job(id, Name+"-trial", template, "")
}

// HasImageAndConfig reports whether pod already has the image and options that ConfigCheck would check.
func (s Server) HasImageAndConfig(pod corev1.PodSpec) bool {
	hasImage := slices.ContainsFunc(pod.Containers, func(container corev1.Container) bool {
		return container.Image == s.Image
	})

	config := s.Config().Name
	hasConfig := slices.ContainsFunc(pod.Volumes, func(volume corev1.Volume) bool {
		return volume.Secret != nil && volume.Secret.SecretName == config
	})
	return hasImage && hasConfig
}
