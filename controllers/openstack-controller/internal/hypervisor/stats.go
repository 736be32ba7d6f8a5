package hypervisor

import (
	"reflect"
	"regexp"
	"strings"

	"github.com/digitalocean/go-libvirt"
	"github.com/prometheus/client_golang/prometheus"
)

// gauges and counters map libvirt's fields, less the number of the device, to the end of a
// metric's name. An empty one stands for the field's own name.
var (
	gauges = map[string]string{
		"state.state": "domain_state", "state.reason": "domain_state_reason", "vcpu.state": "",
		"balloon.current": "", "balloon.maximum": "", "balloon.unused": "", "balloon.available": "", "balloon.rss": "",
		"balloon.usable": "", "balloon.disk_caches": "", "block.allocation": "", "block.capacity": "", "block.physical": "",
	}
	counters = map[string]string{
		"cpu.time": "", "cpu.user": "", "cpu.system": "", "vcpu.time": "",
		"balloon.swap_in": "", "balloon.swap_out": "", "balloon.major_fault": "", "balloon.minor_fault": "",
		"balloon.hugetlb_pgalloc": "", "balloon.hugetlb_pgfail": "",
		"net.rx.bytes": "", "net.rx.pkts": "net_rx_packets", "net.rx.errs": "net_rx_errors", "net.rx.drop": "",
		"net.tx.bytes": "", "net.tx.pkts": "net_tx_packets", "net.tx.errs": "net_tx_errors", "net.tx.drop": "",
		"block.rd.reqs": "block_read_requests", "block.rd.bytes": "block_read_bytes", "block.rd.times": "block_read_times",
		"block.wr.reqs": "block_write_requests", "block.wr.bytes": "block_write_bytes", "block.wr.times": "block_write_times",
		"block.fl.reqs": "block_flush_requests", "block.fl.times": "block_flush_times",
	}
)

var deviceField = regexp.MustCompile(`^(vcpu|net|block)\.(\d+)\.(.+)$`)

func domainMetrics(uuid string, params []libvirt.TypedParam) (found metrics) {
	texts := map[string]string{}
	for _, param := range params {
		texts[param.Field], _ = param.Value.I.(string)
	}
	for _, param := range params {
		field, labels := param.Field, prometheus.Labels{"uuid": uuid}
		if parts := deviceField.FindStringSubmatch(field); parts != nil {
			field = parts[1] + "." + parts[3]
			switch device := parts[1] + "." + parts[2]; parts[1] {
			case "vcpu":
				labels["vcpu"] = parts[2]
			case "net":
				labels["interface"] = texts[device+".name"]
			case "block":
				labels["device"], labels["path"] = parts[2], texts[device+".path"]
			}
		}
		kind := prometheus.GaugeValue
		name, known := gauges[field]
		if !known {
			kind = prometheus.CounterValue
			name, known = counters[field]
		}
		value := reflect.ValueOf(param.Value.I)
		if !known || !value.CanInt() && !value.CanUint() {
			continue
		}
		if name == "" {
			name = strings.ReplaceAll(field, ".", "_")
		}
		number := value.Convert(reflect.TypeFor[float64]()).Float()
		found = append(found, metric("domain_"+name, "Field "+field+" of virsh domstats.", kind, number, labels))
	}
	return found
}
