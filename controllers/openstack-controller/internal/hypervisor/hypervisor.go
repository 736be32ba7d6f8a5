// Package hypervisor reads libvirt's figures as Prometheus metrics, under the names that
// the predecessor's exporter gave them.
package hypervisor

import (
	"context"
	"encoding/xml"
	"errors"
	"fmt"
	"net"
	"net/http"
	"time"

	"github.com/digitalocean/go-libvirt"
	"github.com/digitalocean/go-libvirt/socket/dialers"
	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/promhttp"
)

const (
	timeout = 9 * time.Second
	// novaNamespace marks what Nova notes on a domain.
	novaNamespace = "http://openstack.org/xmlns/libvirt/nova/1.1"
)

// Handler serves /metrics, and at / whether libvirt answers. Each request has its own
// connection, so a restart of libvirt needs no care.
func Handler(socket string) http.Handler {
	routes := http.NewServeMux()
	route := func(pattern string, read func(*libvirt.Libvirt) (metrics, error)) {
		routes.HandleFunc(pattern, func(w http.ResponseWriter, request *http.Request) {
			found, err := ask(request.Context(), socket, read)
			if err != nil {
				http.Error(w, "libvirt: "+err.Error(), http.StatusServiceUnavailable)
				return
			}
			serve(found).ServeHTTP(w, request)
		})
	}
	route("GET /{$}", versions)
	route("GET /metrics", everything)
	return routes
}

type metrics = []prometheus.Metric

func serve(found metrics) http.Handler {
	registry := prometheus.NewRegistry()
	if err := registry.Register(prometheus.CollectorFunc(func(to chan<- prometheus.Metric) {
		for _, metric := range found {
			to <- metric
		}
	})); err != nil {
		return http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
			http.Error(w, err.Error(), http.StatusInternalServerError)
		})
	}
	return promhttp.HandlerFor(registry, promhttp.HandlerOpts{})
}

func ask(ctx context.Context, socket string, read func(*libvirt.Libvirt) (metrics, error)) (metrics, error) {
	ctx, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()
	connection, err := (&net.Dialer{}).DialContext(ctx, "unix", socket)
	if err != nil {
		return nil, err
	}
	// The client takes no context, and gives up when its connection closes.
	context.AfterFunc(ctx, func() { _ = connection.Close() })
	client := libvirt.NewWithDialer(dialers.NewAlreadyConnected(connection))
	if err := client.ConnectToURI(libvirt.QEMUSystem); err != nil {
		return nil, err
	}
	found, err := read(client)
	return found, errors.Join(err, client.Disconnect())
}

func versions(client *libvirt.Libvirt) (metrics, error) {
	driver, typeErr := client.ConnectGetType()
	driverVersion, driverErr := client.ConnectGetVersion()
	version, err := client.ConnectGetLibVersion()
	dotted := func(n uint64) string { return fmt.Sprintf("%d.%d.%d", n/1e6, n/1e3%1e3, n%1e3) }
	return metrics{metric("info", "The versions of libvirt and of its hypervisor.", prometheus.GaugeValue, 1,
		prometheus.Labels{"driver": driver, "driver_version": dotted(driverVersion), "version": dotted(version)})}, errors.Join(typeErr, driverErr, err)
}

func everything(client *libvirt.Libvirt) (metrics, error) {
	found, err := versions(client)
	if err != nil {
		return nil, err
	}
	const wanted = libvirt.DomainStatsState | libvirt.DomainStatsCPUTotal | libvirt.DomainStatsBalloon |
		libvirt.DomainStatsVCPU | libvirt.DomainStatsInterface | libvirt.DomainStatsBlock
	// One busy domain must not hold up the scrape.
	records, err := client.ConnectGetAllDomainStats(nil, uint32(wanted), uint32(libvirt.ConnectGetAllDomainsStatsNowait))
	for _, record := range records {
		id := record.Dom.UUID
		uuid := fmt.Sprintf("%x-%x-%x-%x-%x", id[:4], id[4:6], id[6:8], id[8:10], id[10:])
		found = append(found, domainMetrics(uuid, record.Params)...)
		// A domain that is not Nova's has no such note.
		if note, err := client.DomainGetMetadata(record.Dom, int32(libvirt.DomainMetadataElement), libvirt.OptString{novaNamespace}, 0); err == nil {
			found = append(found, age(uuid, note, time.Now())...)
		}
	}
	return found, err
}

func age(uuid, note string, now time.Time) metrics {
	type named struct {
		Name string `xml:"name,attr"`
		UUID string `xml:"uuid,attr"`
	}
	var instance struct {
		Created string `xml:"creationTime"`
		Flavor  named  `xml:"flavor"`
		User    named  `xml:"owner>user"`
		Project named  `xml:"owner>project"`
	}
	err := xml.Unmarshal([]byte(note), &instance)
	created, timeErr := time.Parse(time.DateTime, instance.Created)
	if err != nil || timeErr != nil {
		return nil
	}
	return metrics{metric("domain_seconds", "How long ago Nova defined the domain.", prometheus.CounterValue, now.Sub(created).Seconds(),
		prometheus.Labels{"uuid": uuid, "instance_type": instance.Flavor.Name, "user_id": instance.User.UUID, "project_id": instance.Project.UUID})}
}

func metric(name, help string, kind prometheus.ValueType, value float64, labels prometheus.Labels) prometheus.Metric {
	description := prometheus.NewDesc("libvirtd_"+name, help, nil, labels)
	made, err := prometheus.NewConstMetric(description, kind, value)
	if err != nil {
		return prometheus.NewInvalidMetric(description, err)
	}
	return made
}
