// Package memcached holds what memcached-controller and mcrouter-controller share. Both run
// memcached: one as a cache server, and the other as a proxy.
//
// This file has the defaults and the exporter. query.go is a small client for the text protocol.
// tls.go and client_certs.go set a pod up for TLS.
package memcached

import (
	"net"
	"strconv"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/flotilla/flotilla/libs/apis/common"
	"github.com/flotilla/flotilla/libs/kit/labels"
	"github.com/flotilla/flotilla/libs/kit/workload"
)

const (
	// Image is the default image. The proxy needs 1.6.40 or later.
	Image = "memcached:1.6.45"
	// User is the ID of the user in the official image.
	User = 11211
	// Port is the port on which servers and routers listen.
	Port = 11211

	// Predecessor is the operator that these controllers replace, and its field manager.
	Predecessor = "openstack-operator"

	// MarkPrefix starts the key that marks a member of a Replicated cache as stale. The member's
	// position follows it. Routers store that key on the other members when it misses a write.
	MarkPrefix = "__flotilla__.stale."
)

const (
	// FlushCommand empties a server. It has a delay of one second. Without a delay, memcached walks
	// the items that were stored in the current second, and skips any that is in use. With it,
	// memcached invalidates them all, and also those that are stored until its clock next ticks.
	FlushCommand = "flush_all 1"
	// FlushDuration is one tick of memcached's clock, and a margin. MAX_READ_SKEW_MS in the
	// routers' script relies on that margin.
	FlushDuration = 1100 * time.Millisecond
)

const (
	// ExporterImage is the default image of the exporter.
	ExporterImage = "quay.io/prometheus/memcached-exporter:v0.18.0"
	// ExporterName is the name of the exporter's container in the pods of caches and routers.
	ExporterName = "exporter"
	// MetricsPort is the name of that container's port.
	MetricsPort = "metrics"

	metricsPortNumber = 9150
)

// Identity returns the labels of a cache's or a router's pods. The selector keeps the predecessor's
// name, because it is immutable, and because users' network policies repeat it.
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
	port := workload.Port(MetricsPort, metricsPortNumber)
	return workload.Exporter(ExporterName, image, port, settings)
}

// Address returns the address on which the server in pod listens.
func Address(pod *corev1.Pod) string {
	return net.JoinHostPort(pod.Status.PodIP, strconv.Itoa(Port))
}
