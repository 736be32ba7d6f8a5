package kittest

import (
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/x509"
	"crypto/x509/pkix"
	"encoding/pem"
	"net"
	"time"

	"github.com/onsi/ginkgo/v2"
	"github.com/onsi/gomega"
)

const day = 24 * time.Hour

// Authority is a certificate authority for a test. Unlike package certs, it can sign more than once,
// and its certificates can expire.
type Authority struct {
	certificate *x509.Certificate
	key         *ecdsa.PrivateKey
}

// NewAuthority returns an authority that nothing else trusts.
func NewAuthority() Authority {
	ginkgo.GinkgoHelper()
	template := &x509.Certificate{
		Subject:               pkix.Name{CommonName: "Test authority"},
		NotBefore:             time.Now().Add(-day),
		NotAfter:              time.Now().Add(day),
		IsCA:                  true,
		BasicConstraintsValid: true,
		KeyUsage:              x509.KeyUsageCertSign,
	}

	key := newKey()
	selfSigner := Authority{certificate: template, key: key}
	return Authority{certificate: selfSigner.sign(template, key), key: key}
}

// Issue returns the data of a TLS Secret for those host names or IP addresses. The certificate expires
// after life, so a negative life gives one that has already expired.
func (a Authority) Issue(life time.Duration, names ...string) map[string][]byte {
	ginkgo.GinkgoHelper()
	template := &x509.Certificate{
		Subject:   pkix.Name{CommonName: "Test server"},
		NotBefore: time.Now().Add(-day),
		NotAfter:  time.Now().Add(life),
	}
	for _, name := range names {
		if address := net.ParseIP(name); address != nil {
			template.IPAddresses = append(template.IPAddresses, address)
		} else {
			template.DNSNames = append(template.DNSNames, name)
		}
	}

	key := newKey()
	certificate := a.sign(template, key)
	encodedKey, err := x509.MarshalPKCS8PrivateKey(key)
	gomega.Expect(err).NotTo(gomega.HaveOccurred())

	return map[string][]byte{
		"ca.crt":  pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: a.certificate.Raw}),
		"tls.crt": pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: certificate.Raw}),
		"tls.key": pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: encodedKey}),
	}
}

// sign returns a certificate from template for the public half of key.
func (a Authority) sign(template *x509.Certificate, key *ecdsa.PrivateKey) *x509.Certificate {
	ginkgo.GinkgoHelper()
	encoded, err := x509.CreateCertificate(rand.Reader, template, a.certificate, key.Public(), a.key)
	gomega.Expect(err).NotTo(gomega.HaveOccurred())

	certificate, err := x509.ParseCertificate(encoded)
	gomega.Expect(err).NotTo(gomega.HaveOccurred())
	return certificate
}

func newKey() *ecdsa.PrivateKey {
	ginkgo.GinkgoHelper()
	key, err := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	gomega.Expect(err).NotTo(gomega.HaveOccurred())
	return key
}
