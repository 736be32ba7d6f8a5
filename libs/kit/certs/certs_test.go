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

var _ = It("issues certificates that hold only for their authority, hosts and end of a connection", func() {
	authority, pairs, err := certs.Issue("a",
		certs.Request{Name: "server", Hosts: []string{"*.a.svc"}, Server: true},
		certs.Request{Name: "client", Client: true})
	Expect(err).NotTo(HaveOccurred())
	server := pairs[0]
	client := pairs[1]
	Expect(verify(authority, server, "one.a.svc", x509.ExtKeyUsageServerAuth)).To(Succeed())
	Expect(verify(authority, client, "", x509.ExtKeyUsageClientAuth)).To(Succeed())

	Expect(verify(authority, server, "one.b.svc", x509.ExtKeyUsageServerAuth)).NotTo(Succeed())
	Expect(verify(authority, server, "", x509.ExtKeyUsageClientAuth)).NotTo(Succeed())
	Expect(verify(authority, client, "", x509.ExtKeyUsageServerAuth)).NotTo(Succeed())
	namesake, _, err := certs.Issue("a")
	Expect(err).NotTo(HaveOccurred())
	Expect(verify(namesake, client, "", x509.ExtKeyUsageClientAuth)).NotTo(Succeed())
})
