// Package memcached holds what the cache and its router share: the server's
// defaults, its exporter, TLS, and enough of the text protocol to check on it.
package memcached

import (
	"net"
	"strconv"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/flotilla/flotilla/libs/apis/common"
	"github.com/flotilla/flotilla/libs/kit/labels"
	"github.com/flotilla/flotilla/libs/kit/workload"
)

const (
	// Port is where servers and routers listen.
	Port = 11211
	// User is the user of the official image.
	User = 11211
	// Image is the default image. The proxy needs 1.6.40 or later.
	Image = "memcached:1.6.45"
	// ExporterImage is the default image of the exporter.
	ExporterImage = "quay.io/prometheus/memcached-exporter:v0.18.0"
	// ExporterName is the name of the sidecar in cache and router pods.
	ExporterName = "exporter"
	// MetricsPort is the name of that sidecar's port.
	MetricsPort = "metrics"
	// Predecessor is the operator that made caches and routers before.
	Predecessor = "openstack-operator"
	// MarkPrefix and a position make the key that routers store on the other replicas
	// when the one at that position misses a write.
	MarkPrefix = "__flotilla__.stale."
)

// Identity labels the pods of a cache or a router. The selector keeps the
// predecessor's name: it is immutable, and users' network policies repeat it.
func Identity(controller string, parent metav1.Object) labels.Identity {
	return labels.Identity{
		Controller: controller,
		Parent:     parent,
		Selector: map[string]string{
			labels.Name:      controller,
			labels.Instance:  parent.GetName(),
			labels.ManagedBy: Predecessor,
		},
	}
}

// Exporter returns the sidecar that exports the metrics of a memcached process.
func Exporter(image string, settings common.Exporter) corev1.Container {
	return workload.Exporter(ExporterName, image, workload.Port(MetricsPort, 9150), settings)
}

// Address returns where the server in pod listens.
func Address(pod *corev1.Pod) string {
	return net.JoinHostPort(pod.Status.PodIP, strconv.Itoa(Port))
}
