package hypervisor

import (
	"context"
	"net/http"
	"net/http/httptest"
	"path/filepath"
	"time"

	"github.com/digitalocean/go-libvirt"
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
)

func get(handler http.Handler, path string) *httptest.ResponseRecorder {
	answer := httptest.NewRecorder()
	handler.ServeHTTP(answer, httptest.NewRequestWithContext(context.Background(), http.MethodGet, path, nil))
	return answer
}

func text(found metrics) string {
	return get(serve(found), "/").Body.String()
}

// The whole-cloud suite reads a real libvirt.
var _ = Describe("The exporter", func() {
	DescribeTable("gives a figure the predecessor's name and labels",
		func(field, line string) {
			Expect(text(domainMetrics("u", []libvirt.TypedParam{
				{Field: field, Value: *libvirt.NewTypedParamValueUllong(7)},
				{Field: "net.0.name", Value: *libvirt.NewTypedParamValueString("tap0")},
				{Field: "block.1.path", Value: *libvirt.NewTypedParamValueString("/disk")},
				{Field: "net.count", Value: *libvirt.NewTypedParamValueUint(1)},
			}))).To(MatchRegexp(`^(#.*\n){2}\Q` + line + `\E 7\n$`))
		},
		Entry(nil, "state.state", `libvirtd_domain_domain_state{uuid="u"}`),
		Entry(nil, "cpu.time", `libvirtd_domain_cpu_time{uuid="u"}`),
		Entry(nil, "vcpu.3.time", `libvirtd_domain_vcpu_time{uuid="u",vcpu="3"}`),
		Entry(nil, "net.0.rx.pkts", `libvirtd_domain_net_rx_packets{interface="tap0",uuid="u"}`),
		Entry(nil, "block.1.wr.bytes", `libvirtd_domain_block_write_bytes{device="1",path="/disk",uuid="u"}`),
	)

	It("tells a server's age, flavor and owner from Nova's note, and nothing from another", func() {
		const note = `<instance><creationTime>1970-01-01 00:00:10</creationTime><flavor name="tiny"/><owner><user uuid="a"/><project uuid="b"/></owner></instance>`
		Expect(text(age("u", note, time.Unix(70, 0)))).To(HaveSuffix(`libvirtd_domain_seconds{instance_type="tiny",project_id="b",user_id="a",uuid="u"} 60` + "\n"))
		Expect(age("u", "<other/>", time.Now())).To(BeEmpty())
	})

	DescribeTable("fails a request when libvirt is not there",
		func(path string) {
			Expect(get(Handler(filepath.Join(GinkgoT().TempDir(), "absent")), path).Code).To(Equal(http.StatusServiceUnavailable))
		},
		Entry(nil, "/"), Entry(nil, "/metrics"),
	)
})
