// Package memcached holds what the cache and its router share: the server's
// defaults, its exporter, and enough of the text protocol to check on it.
package memcached

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"strconv"
	"strings"
	"time"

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
	// Image is the default image. The proxy needs 1.6.38 or later.
	Image = "memcached:1.6.45"
	// ExporterImage is the default image of the exporter.
	ExporterImage = "quay.io/prometheus/memcached-exporter:v0.16.0"
	// ExporterName is the name of the sidecar in cache and router pods.
	ExporterName = "exporter"
	// MetricsPort is the name of that sidecar's port.
	MetricsPort = "metrics"
	// Predecessor is the operator that made caches and routers before.
	Predecessor = "openstack-operator"

	queryTimeout = 2 * time.Second
	maxReply     = 1 << 20
)

// Identity labels the pods of a cache or a router. The selector keeps the
// predecessor's name: it is immutable, and users' network policies repeat it.
func Identity(controller string, parent metav1.Object) labels.Identity {
	return labels.Identity{
		Controller: controller,
		Parent:     parent,
		Selector:   map[string]string{labels.Name: controller, labels.Instance: parent.GetName(), labels.ManagedBy: Predecessor},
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

// Query sends one command and returns the lines of its reply, without the closing
// END. It gives up after two seconds.
func Query(ctx context.Context, address, command string) ([]string, error) {
	ctx, cancel := context.WithTimeout(ctx, queryTimeout)
	defer cancel()
	conn, err := (&net.Dialer{}).DialContext(ctx, "tcp", address)
	if err != nil {
		return nil, err
	}
	defer conn.Close()
	defer context.AfterFunc(ctx, func() { _ = conn.SetDeadline(time.Now()) })()

	if _, err := io.WriteString(conn, command+"\r\n"); err != nil {
		return nil, err
	}
	return readReply(bufio.NewScanner(io.LimitReader(conn, maxReply)))
}

func readReply(scanner *bufio.Scanner) ([]string, error) {
	var lines []string
	for scanner.Scan() {
		line := scanner.Text()
		word, _, _ := strings.Cut(line, " ")
		switch {
		case word == "END":
			return lines, nil
		case len(lines) > 0, word == "STAT", word == "VALUE":
			lines = append(lines, line)
		case strings.HasSuffix(word, "ERROR"):
			return nil, fmt.Errorf("the server answered %.100q", line)
		default:
			return []string{line}, nil
		}
	}
	return nil, errors.Join(scanner.Err(), io.ErrUnexpectedEOF)
}
