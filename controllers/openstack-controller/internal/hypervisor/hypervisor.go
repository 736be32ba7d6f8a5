// Package hypervisor exports the statistics of a node's libvirt as Prometheus metrics. It keeps the
// names and labels of the exporter that openstack-operator ran, so that existing dashboards work.
//
// Start at [Handler]. libvirt.go asks libvirt, and stats.go and nova.go turn its answers into metrics.
// In libvirt's terms, a virtual machine is a domain.
package hypervisor

import (
	"net/http"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/promhttp"
)

const metricPrefix = "libvirtd_"

// Handler serves all metrics at /metrics. At /, it serves only the versions, as a cheap check that
// libvirt answers. Each request opens its own connection, so libvirt can restart at any time.
func Handler(socket string) http.Handler {
	mux := http.NewServeMux()
	mux.Handle("GET /{$}", scrapeHandler(socket, readVersions))
	mux.Handle("GET /metrics", scrapeHandler(socket, readAll))
	return mux
}

func scrapeHandler(socket string, read readFunc) http.HandlerFunc {
	return func(w http.ResponseWriter, request *http.Request) {
		metrics, err := scrape(request.Context(), socket, read)
		if err != nil {
			http.Error(w, "libvirt: "+err.Error(), http.StatusServiceUnavailable)
			return
		}
		writeMetrics(w, request, metrics)
	}
}

// writeMetrics answers a request with exactly these metrics.
func writeMetrics(w http.ResponseWriter, request *http.Request, metrics []prometheus.Metric) {
	collector := prometheus.CollectorFunc(func(out chan<- prometheus.Metric) {
		for _, metric := range metrics {
			out <- metric
		}
	})

	registry := prometheus.NewRegistry()
	if err := registry.Register(collector); err != nil {
		http.Error(w, err.Error(), http.StatusInternalServerError)
		return
	}
	promhttp.HandlerFor(registry, promhttp.HandlerOpts{}).ServeHTTP(w, request)
}

// newMetric returns one sample. If a label is unusable, it returns a metric that fails the scrape.
func newMetric(
	name, help string, valueType prometheus.ValueType, value float64, labels prometheus.Labels,
) prometheus.Metric {
	desc := prometheus.NewDesc(metricPrefix+name, help, nil, labels)
	metric, err := prometheus.NewConstMetric(desc, valueType, value)
	if err != nil {
		return prometheus.NewInvalidMetric(desc, err)
	}
	return metric
}
