package rabbitmq

import (
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"strings"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/flotilla/flotilla/controllers/openstack-controller/internal/build"
	"github.com/flotilla/flotilla/controllers/openstack-controller/internal/service"
	"github.com/flotilla/flotilla/libs/apis/infrastructure/v1alpha1"
	"github.com/flotilla/flotilla/libs/kit/labels"
	"github.com/flotilla/flotilla/libs/kit/monitoring"
	"github.com/flotilla/flotilla/libs/kit/podspec"
	"github.com/flotilla/flotilla/libs/kit/release"
	"github.com/flotilla/flotilla/libs/kit/workload"
)

const (
	// Name is the name of the server's container and image.
	Name = "rabbitmq"
	// DefaultImage is the image that a server runs if neither a flag nor the spec names one.
	DefaultImage = release.Repository + "rabbitmq:4.0"

	// configAnnotation on the pod changes with the server's files, and so restarts it.
	configAnnotation = "flotilla.dev/config"

	seedKey   = "seed"
	cookieKey = "erlang-cookie"

	metricsPort     = 15692
	metricsPortName = "metrics"
	// rabbitmqUser is the ID of the user in the image.
	rabbitmqUser = 999
)

// startScript copies the cookie, because Erlang refuses one that its group can read. It takes a lock,
// because a Deployment starts a pod while the previous one is still terminating.
const startScript = `install -m 0400 /etc/broker/` + cookieKey + ` "$HOME/.erlang.cookie"
exec flock --no-fork /var/lib/rabbitmq/lock rabbitmq-server`

// Server builds the objects of a Rabbitmq.
type Server struct {
	*v1alpha1.Rabbitmq
	Image    string
	Username string
	Password string
	// FormerUsernames are those of earlier logins, which the server still knows.
	FormerUsernames []string
	// Seed is a generated secret. The password's salt and the Erlang cookie are derived from it.
	Seed string
}

// ChildName returns the name of all the server's objects.
func (s Server) ChildName() string { return service.BrokerServiceName(s.Name) }

// Identity labels the server's objects.
func (s Server) Identity() labels.Identity { return build.Identity(s.Rabbitmq, Name, s.Name) }

// Endpoint returns the host and port that clients connect to.
func (s Server) Endpoint() string {
	return fmt.Sprintf("%s.%s.svc:%d", s.ChildName(), s.Namespace, service.AMQPPort)
}

// servesCloud reports whether the Rabbitmq is the child of an OpenStack.
func (s Server) servesCloud() bool {
	owner := metav1.GetControllerOfNoCopy(s.Rabbitmq)
	return owner != nil && owner.Kind == "OpenStack"
}

// Claim returns the server's volume.
func (s Server) Claim() build.Claim {
	return build.NewClaim(s.Identity().Meta(s.ChildName()), "spec", s.Spec.Volume, resource.MustParse("1Gi"))
}

// Service returns what clients connect to.
func (s Server) Service() *corev1.Service {
	return workload.Service(s.Identity(), s.ChildName(), amqpPort())
}

func amqpPort() corev1.ContainerPort { return workload.Port("rabbitmq", service.AMQPPort) }

func defaultResources() corev1.ResourceRequirements {
	return workload.DefaultResources("50m", "192Mi", "1Gi")
}

// Config returns the Secret with the server's files.
func (s Server) Config() *corev1.Secret {
	cookie := sha256.Sum256([]byte("cookie " + s.Seed))
	return build.Secret(s.Identity(), s.ChildName(), map[string]string{
		seedKey:           s.Seed,
		cookieKey:         hex.EncodeToString(cookie[:]),
		definitionsKey:    s.definitions(),
		"enabled_plugins": "[rabbitmq_prometheus].\n",
		"rabbitmq.conf":   s.configFile(),
	})
}

func (s Server) configFile() string {
	resources := workload.Resources(defaultResources(), s.Spec.Resources)
	lines := []string{
		"load_definitions = /etc/broker/" + definitionsKey,
		"loopback_users = none",
		"log.console = true",
		"log.file = false",
		// Otherwise the memory alarm is at a share of the node's memory, and not of the pod's limit.
		fmt.Sprintf("total_memory_available_override_value = %d", resources.Limits.Memory().Value()),
	}
	return strings.Join(lines, "\n") + "\n"
}

// Deployment returns the server.
func (s Server) Deployment() *appsv1.Deployment {
	id := s.Identity()
	config := s.Config()

	pod := corev1.PodSpec{
		Containers:                    []corev1.Container{s.container()},
		TerminationGracePeriodSeconds: new(int64(120)),
	}
	podspec.Mount(&pod, "data", "/var/lib/rabbitmq", podspec.ClaimVolume(s.ChildName()))
	podspec.Mount(&pod, "etc", "/etc/broker", podspec.SecretVolume(config.Name))
	podspec.Mount(&pod, "tmp", "/tmp", podspec.EmptyDir())

	template := workload.Template(id, pod, rabbitmqUser, s.Spec.PodSettings)
	configDigest := map[string]string{configAnnotation: build.Digest(config.Data)}
	template.Annotations = labels.Merge(template.Annotations, configDigest)

	return &appsv1.Deployment{
		ObjectMeta: id.Meta(s.ChildName()),
		Spec: appsv1.DeploymentSpec{
			Replicas: new(int32(1)),
			Selector: id.LabelSelector(),
			Template: template,
			Strategy: build.StopFirst(),
		},
	}
}

func (s Server) container() corev1.Container {
	return corev1.Container{
		Name:    Name,
		Image:   s.Image,
		Command: []string{"sh", "-ec", startScript},
		Env: []corev1.EnvVar{
			// On the data volume, fsGroup would make the cookie readable by the group.
			{Name: "HOME", Value: "/tmp"},
			// Whoever joins as an Erlang node can run any code. Only rabbitmqctl in this pod needs to.
			{Name: "ERL_EPMD_ADDRESS", Value: "127.0.0.1"},
			{Name: "ERL_AFLAGS", Value: "-kernel inet_dist_use_interface {127,0,0,1}"},
			// The data is stored under the node's name, so that must not change with the pod's.
			{Name: "RABBITMQ_NODENAME", Value: "rabbit@localhost"},
			{Name: "RABBITMQ_MNESIA_BASE", Value: "/var/lib/rabbitmq/mnesia"},
			{Name: "RABBITMQ_LOG_BASE", Value: "/tmp"},
			{Name: "RABBITMQ_CONFIG_FILE", Value: "/etc/broker/rabbitmq.conf"},
			{Name: "RABBITMQ_ENABLED_PLUGINS_FILE", Value: "/etc/broker/enabled_plugins"},
			// Erlang sizes its port table by the descriptor limit, and some nodes allow a billion.
			{Name: "ERL_MAX_PORTS", Value: "65536"},
		},
		Ports:          []corev1.ContainerPort{amqpPort(), workload.Port(metricsPortName, metricsPort)},
		Resources:      defaultResources(),
		ReadinessProbe: workload.TCPProbe(amqpPort(), 5, 3),
	}
}

// Monitoring returns what to scrape and alert on.
func (s Server) Monitoring() monitoring.Target {
	return monitoring.Target{
		Identity: s.Identity(),
		Name:     s.ChildName(),
		Kind:     "Rabbitmq",
		Port:     metricsPortName,
		Interval: 30 * time.Second,
		Alerts: []monitoring.Alert{{
			Name:     "RabbitmqDown",
			Expr:     "(sum(up{$pods}) or vector(0)) == 0",
			For:      5 * time.Minute,
			Severity: monitoring.Critical,
			Summary:  "the server does not answer",
		}, {
			Name:     "RabbitmqBlocked",
			Expr:     "rabbitmq_alarms_memory_used_watermark{$pods} + rabbitmq_alarms_free_disk_space_watermark{$pods} > 0",
			For:      2 * time.Minute,
			Severity: monitoring.Critical,
			Summary:  "the server is short of memory or disk, and blocks publishers",
		}},
	}
}
