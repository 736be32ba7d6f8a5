package hypervisor

import (
	"context"
	"net/http"
	"net/http/httptest"
	"path/filepath"
	"regexp"
	"time"

	"github.com/digitalocean/go-libvirt"
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"github.com/prometheus/client_golang/prometheus"
)

func newRequest(path string) *http.Request {
	return httptest.NewRequestWithContext(context.Background(), http.MethodGet, path, nil)
}

// exposition returns metrics as Prometheus would receive them.
func exposition(metrics []prometheus.Metric) string {
	response := httptest.NewRecorder()
	writeMetrics(response, newRequest("/"), metrics)
	return response.Body.String()
}

// The suite that runs a whole cloud on kind reads a real libvirt.
var _ = Describe("The exporter", func() {
	DescribeTable("gives a statistic the predecessor's name and labels",
		func(field, series string) {
			stats := []libvirt.TypedParam{
				{Field: field, Value: *libvirt.NewTypedParamValueUllong(7)},
				{Field: "net.0.name", Value: *libvirt.NewTypedParamValueString("tap0")},
				{Field: "block.1.path", Value: *libvirt.NewTypedParamValueString("/disk")},
				{Field: "net.count", Value: *libvirt.NewTypedParamValueUint(1)},
			}

			onlyThatSeries := `^# HELP .*\n# TYPE .*\n` + regexp.QuoteMeta(series) + ` 7\n$`
			Expect(exposition(statsMetrics("u", stats))).To(MatchRegexp(onlyThatSeries))
		},
		Entry(nil, "state.state", `libvirtd_domain_domain_state{uuid="u"}`),
		Entry(nil, "cpu.time", `libvirtd_domain_cpu_time{uuid="u"}`),
		Entry(nil, "vcpu.3.time", `libvirtd_domain_vcpu_time{uuid="u",vcpu="3"}`),
		Entry(nil, "net.0.rx.pkts", `libvirtd_domain_net_rx_packets{interface="tap0",uuid="u"}`),
		Entry(nil, "block.1.wr.bytes", `libvirtd_domain_block_write_bytes{device="1",path="/disk",uuid="u"}`),
	)

	DescribeTable("accepts each of libvirt's integer types",
		func(value *libvirt.TypedParamValue) {
			stats := []libvirt.TypedParam{{Field: "state.state", Value: *value}}
			Expect(exposition(statsMetrics("u", stats))).To(HaveSuffix("} 7\n"))
		},
		Entry("int", libvirt.NewTypedParamValueInt(7)),
		Entry("unsigned int", libvirt.NewTypedParamValueUint(7)),
		Entry("long long", libvirt.NewTypedParamValueLlong(7)),
		Entry("unsigned long long", libvirt.NewTypedParamValueUllong(7)),
	)

	It("takes a server's age, flavor and owner from Nova's metadata", func() {
		const metadata = `<instance>
			<creationTime>1970-01-01 00:00:10</creationTime>
			<flavor name="tiny"/>
			<owner><user uuid="a"/><project uuid="b"/></owner>
		</instance>`

		metrics := novaMetrics("u", metadata, time.Unix(70, 0))

		const series = `libvirtd_domain_seconds{instance_type="tiny",project_id="b",user_id="a",uuid="u"}`
		Expect(exposition(metrics)).To(HaveSuffix(series + " 60\n"))
	})

	It("ignores other metadata", func() {
		Expect(novaMetrics("u", "<other/>", time.Now())).To(BeEmpty())
	})

	DescribeTable("fails a request when libvirt is not there",
		func(path string) {
			missingSocket := filepath.Join(GinkgoT().TempDir(), "absent")
			response := httptest.NewRecorder()

			Handler(missingSocket).ServeHTTP(response, newRequest(path))

			Expect(response.Code).To(Equal(http.StatusServiceUnavailable))
		},
		Entry(nil, "/"),
		Entry(nil, "/metrics"),
	)
})
