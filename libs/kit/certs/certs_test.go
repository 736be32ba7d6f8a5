package certs_test

import (
	"crypto/tls"
	"crypto/x509"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/flotilla/flotilla/libs/kit/certs"
)

func verify(authority []byte, pair certs.Pair, host string, usage x509.ExtKeyUsage) error {
	GinkgoHelper()
	roots := x509.NewCertPool()
	Expect(roots.AppendCertsFromPEM(authority)).To(BeTrue())

	loaded, err := tls.X509KeyPair(pair.Certificate, pair.Key)
	Expect(err).NotTo(HaveOccurred())

	_, err = loaded.Leaf.Verify(x509.VerifyOptions{Roots: roots, DNSName: host, KeyUsages: []x509.ExtKeyUsage{usage}})
	return err
}

var _ = Describe("The certificates from Issue", func() {
	var (
		authority []byte
		server    certs.Pair
		client    certs.Pair
	)
	BeforeEach(func() {
		issued, pairs, err := certs.Issue("a",
			certs.Request{Name: "server", Hosts: []string{"*.a.svc"}, Server: true},
			certs.Request{Name: "client", Client: true},
		)
		Expect(err).NotTo(HaveOccurred())

		authority = issued
		server = pairs[0]
		client = pairs[1]
	})

	It("are valid for what was requested", func() {
		Expect(verify(authority, server, "one.a.svc", x509.ExtKeyUsageServerAuth)).To(Succeed())
		Expect(verify(authority, client, "", x509.ExtKeyUsageClientAuth)).To(Succeed())
	})

	It("are not valid for another host", func() {
		Expect(verify(authority, server, "one.b.svc", x509.ExtKeyUsageServerAuth)).NotTo(Succeed())
	})

	It("are not valid for the other end of a connection", func() {
		Expect(verify(authority, server, "", x509.ExtKeyUsageClientAuth)).NotTo(Succeed())
		Expect(verify(authority, client, "", x509.ExtKeyUsageServerAuth)).NotTo(Succeed())
	})

	It("are not valid under another authority of the same name", func() {
		otherAuthority, _, err := certs.Issue("a")
		Expect(err).NotTo(HaveOccurred())
		Expect(verify(otherAuthority, client, "", x509.ExtKeyUsageClientAuth)).NotTo(Succeed())
	})
})
