package hypervisor

import (
	"regexp"

	"github.com/digitalocean/go-libvirt"
	"github.com/prometheus/client_golang/prometheus"
)

// statMetric is the metric that one of a domain's statistics is exported as.
type statMetric struct {
	name      string
	valueType prometheus.ValueType
}

func gauge(name string) statMetric {
	return statMetric{name: name, valueType: prometheus.GaugeValue}
}

func counter(name string) statMetric {
	return statMetric{name: name, valueType: prometheus.CounterValue}
}

// metricsByField lists the exported statistics by their names in `virsh domstats`, without the index
// of the device.
var metricsByField = map[string]statMetric{
	"state.state":  gauge("domain_domain_state"),
	"state.reason": gauge("domain_domain_state_reason"),

	"cpu.time":   counter("domain_cpu_time"),
	"cpu.user":   counter("domain_cpu_user"),
	"cpu.system": counter("domain_cpu_system"),

	"vcpu.state": gauge("domain_vcpu_state"),
	"vcpu.time":  counter("domain_vcpu_time"),

	"balloon.current":         gauge("domain_balloon_current"),
	"balloon.maximum":         gauge("domain_balloon_maximum"),
	"balloon.unused":          gauge("domain_balloon_unused"),
	"balloon.available":       gauge("domain_balloon_available"),
	"balloon.rss":             gauge("domain_balloon_rss"),
	"balloon.usable":          gauge("domain_balloon_usable"),
	"balloon.disk_caches":     gauge("domain_balloon_disk_caches"),
	"balloon.swap_in":         counter("domain_balloon_swap_in"),
	"balloon.swap_out":        counter("domain_balloon_swap_out"),
	"balloon.major_fault":     counter("domain_balloon_major_fault"),
	"balloon.minor_fault":     counter("domain_balloon_minor_fault"),
	"balloon.hugetlb_pgalloc": counter("domain_balloon_hugetlb_pgalloc"),
	"balloon.hugetlb_pgfail":  counter("domain_balloon_hugetlb_pgfail"),

	"net.rx.bytes": counter("domain_net_rx_bytes"),
	"net.rx.pkts":  counter("domain_net_rx_packets"),
	"net.rx.errs":  counter("domain_net_rx_errors"),
	"net.rx.drop":  counter("domain_net_rx_drop"),
	"net.tx.bytes": counter("domain_net_tx_bytes"),
	"net.tx.pkts":  counter("domain_net_tx_packets"),
	"net.tx.errs":  counter("domain_net_tx_errors"),
	"net.tx.drop":  counter("domain_net_tx_drop"),

	"block.allocation": gauge("domain_block_allocation"),
	"block.capacity":   gauge("domain_block_capacity"),
	"block.physical":   gauge("domain_block_physical"),
	"block.rd.reqs":    counter("domain_block_read_requests"),
	"block.rd.bytes":   counter("domain_block_read_bytes"),
	"block.rd.times":   counter("domain_block_read_times"),
	"block.wr.reqs":    counter("domain_block_write_requests"),
	"block.wr.bytes":   counter("domain_block_write_bytes"),
	"block.wr.times":   counter("domain_block_write_times"),
	"block.fl.reqs":    counter("domain_block_flush_requests"),
	"block.fl.times":   counter("domain_block_flush_times"),
}

// deviceFieldPattern matches the statistics of one device, such as net.0.rx.bytes.
var deviceFieldPattern = regexp.MustCompile(`^(vcpu|net|block)\.(\d+)\.(.+)$`)

// statsMetrics turns the statistics of one domain into metrics.
func statsMetrics(uuid string, stats []libvirt.TypedParam) []prometheus.Metric {
	// The names and paths of devices come as statistics too.
	texts := map[string]string{}
	for _, stat := range stats {
		if text, isText := stat.Value.I.(string); isText {
			texts[stat.Field] = text
		}
	}

	var metrics []prometheus.Metric
	for _, stat := range stats {
		field, labels := splitDevice(stat.Field, texts)
		labels["uuid"] = uuid

		metric, exported := metricsByField[field]
		value, isInteger := integerValue(stat.Value)
		if !exported || !isInteger {
			continue
		}

		help := "Field " + field + " of virsh domstats."
		metrics = append(metrics, newMetric(metric.name, help, metric.valueType, value, labels))
	}
	return metrics
}

// splitDevice takes the index of a device out of a field's name, and returns the labels that identify
// the device instead. For example, net.0.rx.bytes becomes net.rx.bytes with interface="tap0".
func splitDevice(field string, texts map[string]string) (string, prometheus.Labels) {
	labels := prometheus.Labels{}
	match := deviceFieldPattern.FindStringSubmatch(field)
	if match == nil {
		return field, labels
	}
	deviceType := match[1]
	index := match[2]
	statistic := match[3]

	switch deviceType {
	case "vcpu":
		labels["vcpu"] = index
	case "net":
		labels["interface"] = texts["net."+index+".name"]
	case "block":
		labels["device"] = index
		labels["path"] = texts["block."+index+".path"]
	}
	return deviceType + "." + statistic, labels
}

// integerValue converts any of libvirt's integer types.
func integerValue(value libvirt.TypedParamValue) (float64, bool) {
	switch number := value.I.(type) {
	case int32:
		return float64(number), true
	case uint32:
		return float64(number), true
	case int64:
		return float64(number), true
	case uint64:
		return float64(number), true
	default:
		return 0, false
	}
}
