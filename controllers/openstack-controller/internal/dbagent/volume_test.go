package dbagent

import (
	"crypto/tls"
	"crypto/x509"
	"net/http"
	"net/http/httptest"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/flotilla/flotilla/controllers/openstack-controller/internal/galera"
)

var _ = Describe("A member's volume", func() {
	It("is empty, then incomplete while it is filled, and then has the position of a clean stop", func(ctx SpecContext) {
		v := volume{folder: GinkgoT().TempDir()}
		data := func() galera.Data {
			found, _ := v.inspect(ctx)
			return found
		}
		Expect(data()).To(Equal(galera.Empty))

		position := galera.Position{History: "5f2c1a9e-0000-11f1-8000-0123456789ab", Seqno: 42}
		Expect(v.prepareCopy()).To(Succeed())
		Expect(v.prepareBootstrap(position)).To(Succeed())
		Expect(data()).To(Equal(galera.Incomplete))

		Expect(v.finishJoining()).To(Succeed())
		found, at := v.inspect(ctx)
		Expect(found).To(Equal(galera.Replicated))
		Expect(at).To(Equal(position))
	})

	It("remembers the members that it has seen, and no other names", func() {
		v := volume{folder: GinkgoT().TempDir()}
		members := []string{"a", "b", "c"}
		Expect(v.addPeers(members, []string{"a", "../x"})).To(Succeed())
		Expect(v.addPeers(members, []string{"c"})).To(Succeed())
		Expect(v.peers()).To(Equal([]string{"a", "c"}))
	})
})

var _ = DescribeTable("An agent starts a cluster on request",
	func(ctx SpecContext, connection *tls.ConnectionState, status, requests int) {
		a := &agent{forced: make(chan string, 1)}
		request := httptest.NewRequestWithContext(ctx, http.MethodPost, forcePath+"?consent=a:b", nil)
		request.TLS = connection
		response := httptest.NewRecorder()

		a.handler().ServeHTTP(response, request)
		Expect(response.Code).To(Equal(status))
		Expect(a.forced).To(HaveLen(requests))
	},
	Entry("of a client with the members' certificate",
		&tls.ConnectionState{VerifiedChains: [][]*x509.Certificate{{}}}, http.StatusOK, 1),
	Entry("and of no other", &tls.ConnectionState{}, http.StatusForbidden, 0),
)
