package kittest

import (
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/x509"
	"crypto/x509/pkix"
	"encoding/pem"
	"net"
	"os"
	"path/filepath"
	"time"

	"github.com/onsi/ginkgo/v2"
	"github.com/onsi/gomega"
)

// Authority signs certificates for a test.
type Authority struct {
	certificate *x509.Certificate
	key         *ecdsa.PrivateKey
}

// NewAuthority returns an authority that nothing else trusts.
func NewAuthority() Authority {
	ginkgo.GinkgoHelper()
	return Authority{}.sign(&x509.Certificate{
		Subject: pkix.Name{CommonName: "Test authority"}, IsCA: true, BasicConstraintsValid: true,
		KeyUsage: x509.KeyUsageCertSign, NotAfter: time.Now().Add(24 * time.Hour),
	})
}

// Issue returns the data of a TLS Secret for those names or addresses. A negative life
// gives a certificate that has expired.
func (a Authority) Issue(life time.Duration, names ...string) map[string][]byte {
	ginkgo.GinkgoHelper()
	template := &x509.Certificate{Subject: pkix.Name{CommonName: "Test server"}, NotAfter: time.Now().Add(life)}
	for _, name := range names {
		if address := net.ParseIP(name); address != nil {
			template.IPAddresses = append(template.IPAddresses, address)
		} else {
			template.DNSNames = append(template.DNSNames, name)
		}
	}
	issued := a.sign(template)
	key, err := x509.MarshalPKCS8PrivateKey(issued.key)
	gomega.Expect(err).NotTo(gomega.HaveOccurred())
	return map[string][]byte{
		"ca.crt":  pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: a.certificate.Raw}),
		"tls.crt": pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: issued.certificate.Raw}),
		"tls.key": pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: key}),
	}
}

func (a Authority) sign(template *x509.Certificate) Authority {
	ginkgo.GinkgoHelper()
	key, err := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	gomega.Expect(err).NotTo(gomega.HaveOccurred())
	if a.key == nil {
		a = Authority{template, key}
	}
	template.NotBefore = time.Now().Add(-24 * time.Hour)
	raw, err := x509.CreateCertificate(rand.Reader, template, a.certificate, key.Public(), a.key)
	gomega.Expect(err).NotTo(gomega.HaveOccurred())
	certificate, err := x509.ParseCertificate(raw)
	gomega.Expect(err).NotTo(gomega.HaveOccurred())
	return Authority{certificate, key}
}

// WriteFiles puts files into dir as the kubelet would: none is ever seen half written.
func WriteFiles[T string | []byte](dir string, files map[string]T) {
	ginkgo.GinkgoHelper()
	for name, content := range files {
		gomega.Expect(os.WriteFile(filepath.Join(dir, name+".next"), []byte(content), 0o600)).To(gomega.Succeed())
	}
	for name := range files {
		gomega.Expect(os.Rename(filepath.Join(dir, name+".next"), filepath.Join(dir, name))).To(gomega.Succeed())
	}
}
