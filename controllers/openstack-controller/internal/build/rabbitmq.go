package build

import (
	"crypto/sha256"
	"encoding/hex"
	"fmt"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"

	"github.com/flotilla/flotilla/libs/apis/infrastructure/v1alpha1"
	"github.com/flotilla/flotilla/libs/kit/labels"
	"github.com/flotilla/flotilla/libs/kit/workload"
)

const (
	// RabbitmqName is the name of a broker's container.
	RabbitmqName = "rabbitmq"
	// AMQPPort is where a broker listens.
	AMQPPort = 5672
	// SeedEntry is the entry of a broker's configuration that holds Broker.Seed.
	SeedEntry = "seed"
	// BrokerConfigAnnotation on a broker's pods changes with its files.
	BrokerConfigAnnotation = "flotilla.dev/config"

	cookieEntry = "erlang-cookie"
)

// Broker builds the objects of a Rabbitmq.
type Broker struct {
	*v1alpha1.Rabbitmq
	Image              string
	Username, Password string
	// FormerUsernames are those of earlier logins, which the server still knows.
	FormerUsernames []string
	// Seed is a generated secret that salts the password, and from which the Erlang cookie follows.
	Seed string
}

// ChildName is the name of the broker's objects.
func (b Broker) ChildName() string { return "rabbitmq-" + b.Name }

// Identity labels the broker's objects.
func (b Broker) Identity() labels.Identity { return identity(b.Rabbitmq, RabbitmqName, b.Name) }

// Endpoint is what clients connect to.
func (b Broker) Endpoint() string {
	return fmt.Sprintf("%s.%s.svc:%d", b.ChildName(), b.Namespace, AMQPPort)
}

// Claim returns the broker's volume.
func (b Broker) Claim() Claim {
	return claim(b.Identity().Meta(b.ChildName()), "spec", b.Spec.Volume, resource.MustParse("1Gi"))
}

// Service returns what clients connect to.
func (b Broker) Service() *corev1.Service {
	return workload.Service(b.Identity(), b.ChildName(), workload.Port("rabbitmq", AMQPPort))
}

// Config returns the server's files.
func (b Broker) Config() *corev1.Secret {
	resources := workload.Resources(brokerResources(), b.Spec.Resources)
	cookie := sha256.Sum256([]byte("cookie " + b.Seed))
	return Secret(b.Identity(), b.ChildName(), map[string]string{
		SeedEntry:         b.Seed,
		cookieEntry:       hex.EncodeToString(cookie[:]),
		definitionsEntry:  b.definitions(),
		"enabled_plugins": "[rabbitmq_prometheus].\n",
		// Left to itself, it raises its memory alarm at a share of the node's memory.
		"rabbitmq.conf": "load_definitions = /etc/broker/definitions.json\nloopback_users = none\nlog.console = true\nlog.file = false\n" +
			fmt.Sprintf("total_memory_available_override_value = %d\n", resources.Limits.Memory().Value()),
	})
}

// startBroker copies the cookie, since Erlang refuses one that its group can read. It takes a lock, since a
// Deployment starts a pod while the last one is still stopping.
const startBroker = `install -m 0400 /etc/broker/` + cookieEntry + ` "$HOME/.erlang.cookie"
exec flock --no-fork /var/lib/rabbitmq/lock rabbitmq-server`

func brokerResources() corev1.ResourceRequirements {
	return workload.DefaultResources("50m", "192Mi", "1Gi")
}

// Deployment returns the server.
func (b Broker) Deployment() *appsv1.Deployment {
	config, port := b.Config(), workload.Port("rabbitmq", AMQPPort)
	pod := corev1.PodSpec{
		Containers: []corev1.Container{{
			Name: RabbitmqName, Image: b.Image,
			Command: []string{"sh", "-ec", startBroker},
			Env: []corev1.EnvVar{
				// Not on the volume, where fsGroup would open up the Erlang cookie, which is then refused.
				{Name: "HOME", Value: "/tmp"},
				// Whoever joins as an Erlang node can run anything. Only rabbitmqctl in this pod has to.
				{Name: "ERL_EPMD_ADDRESS", Value: "127.0.0.1"},
				{Name: "ERL_AFLAGS", Value: "-kernel inet_dist_use_interface {127,0,0,1}"},
				// The data is filed under this name, so it cannot be the pod's.
				{Name: "RABBITMQ_NODENAME", Value: "rabbit@localhost"},
				{Name: "RABBITMQ_MNESIA_BASE", Value: "/var/lib/rabbitmq/mnesia"},
				{Name: "RABBITMQ_LOG_BASE", Value: "/tmp"},
				{Name: "RABBITMQ_CONFIG_FILE", Value: "/etc/broker/rabbitmq.conf"},
				{Name: "RABBITMQ_ENABLED_PLUGINS_FILE", Value: "/etc/broker/enabled_plugins"},
				// Erlang sizes its port table by the descriptor limit, and some nodes allow a billion.
				{Name: "ERL_MAX_PORTS", Value: "65536"},
			},
			Ports:          []corev1.ContainerPort{port, workload.Port("metrics", 15692)},
			Resources:      brokerResources(),
			ReadinessProbe: workload.TCPProbe(port, 5, 3),
		}},
		TerminationGracePeriodSeconds: new(int64(120)),
	}
	mount(&pod, "data", "/var/lib/rabbitmq", fromClaim(b.ChildName()))
	mount(&pod, "etc", "/etc/broker", fromSecret(config.Name))
	mount(&pod, "tmp", "/tmp", scratch())
	template := workload.Template(b.Identity(), pod, 999, b.Spec.PodSettings)
	template.Annotations = labels.Merge(template.Annotations, map[string]string{BrokerConfigAnnotation: Digest(config.Data)})
	return deployment(b.Identity(), b.ChildName(), 1, template, false)
}
