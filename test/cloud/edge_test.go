package cloud

import (
	"bytes"
	"crypto/rand"
	"io"
	"net/http"
	"strings"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/flotilla/flotilla/libs/apis/infrastructure/v1alpha1"
	"github.com/flotilla/flotilla/test/internal/harness"
)

// slowReader yields a little of its text each second.
type slowReader struct {
	text      io.Reader
	perSecond int
}

func (s slowReader) Read(buffer []byte) (int, error) {
	time.Sleep(time.Second)
	return s.text.Read(buffer[:min(len(buffer), s.perSecond)])
}

func publish(way *v1alpha1.IngressSettings) {
	GinkgoHelper()
	editCloud(func() {
		spec := &cloud.Spec
		spec.Glance.Ingress, spec.Horizon.Ingress, spec.Nova.Ingress = nil, nil, nil
		if way == nil {
			return
		}
		spec.Glance.Ingress = harness.Publish("image", *way)
		spec.Horizon.Ingress = harness.Publish("dashboard", *way)
		hosts := v1alpha1.NovaHosts{API: "compute." + harness.EdgeDomain, VNC: "console." + harness.EdgeDomain}
		spec.Nova.Ingress = &v1alpha1.NovaIngress{Host: hosts, IngressSettings: *way}
	})
	harness.AwaitCloud(cloud)
}

var _ = Describe("Through a real proxy", Ordered, ContinueOnFailure, harness.Needs(openstack), func() {
	var edge harness.Edge
	BeforeAll(func() {
		edge = harness.NewSandbox().StartEdge(namespace)
		DeferCleanup(func() { publish(nil) })
	})

	sendImage := func(method, id string, body io.Reader) (int, []byte) {
		GinkgoHelper()
		address := "https://image." + harness.EdgeDomain + "/v2/images/" + id + "/file"
		request, err := http.NewRequestWithContext(GinkgoT().Context(), method, address, body)
		Expect(err).NotTo(HaveOccurred())
		request.Header.Set("X-Auth-Token", admin.Run("openstack token issue -f value -c id"))
		request.Header.Set("Content-Type", "application/octet-stream")

		response, err := edge.Transport().RoundTrip(request)
		Expect(err).NotTo(HaveOccurred())
		defer response.Body.Close()
		answer, err := io.ReadAll(response.Body)
		Expect(err).NotTo(HaveOccurred())
		return response.StatusCode, answer
	}

	DescribeTable("a slow upload, Horizon's login and a console work",
		func(way v1alpha1.IngressSettings) {
			publish(&way)

			By("waiting for the proxy, which loads its routes in batches")
			dashboard := "https://dashboard." + harness.EdgeDomain
			browser := &http.Client{Transport: edge.Transport()}
			Eventually(browser.Get).WithArguments(dashboard + "/auth/login/").WithPolling(time.Second).
				MustPassRepeatedly(5).Should(HaveHTTPStatus(http.StatusOK))

			By("logging in to Horizon")
			horizon := harness.LogInToHorizon(edge.Transport(), dashboard, "admin", harness.AdminPassword(cloud))
			Expect(horizon.Get("/project/instances/").Body).To(ContainSubstring("first"))

			By("opening a console")
			console := consoleURL("first")
			Expect(console).To(HavePrefix("https://console." + harness.EdgeDomain))
			title := admin.Python(readConsoleTitle, console, edge.IP, "8443", string(edge.Authority))
			Expect(title).To(ContainSubstring("QEMU (instance-"))

			By("uploading an image for 70 s")
			const seconds, perSecond = 70, 16 << 10
			content := []byte(strings.Repeat(rand.Text(), seconds*perSecond)[:seconds*perSecond])
			id := admin.Python(`import openstack
print(openstack.connect().image.post("/images", json={"disk_format": "raw", "container_format": "bare"}).json()["id"])`)
			DeferCleanup(func() { admin.Run(`openstack image delete "$1"`, id) })

			status, answer := sendImage(http.MethodPut, id, slowReader{text: bytes.NewReader(content), perSecond: perSecond})
			Expect(status).To(Equal(http.StatusNoContent), "%s", answer)
			_, stored := sendImage(http.MethodGet, id, nil)
			Expect(bytes.Equal(stored, content)).To(BeTrue(), "the image differs from what was sent")
		},
		Entry("by an Ingress", harness.ByIngress),
		Entry("by a Gateway", harness.ByGateway),
	)
})
