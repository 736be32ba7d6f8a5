package trust_test

import (
	"bytes"
	"crypto/ecdsa"
	"crypto/elliptic"
	cryptorand "crypto/rand"
	"crypto/tls"
	"crypto/x509"
	"crypto/x509/pkix"
	"encoding/pem"
	"math/rand/v2"
	"slices"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/flotilla/flotilla/controllers/openstack-controller/internal/trust"
	"github.com/flotilla/flotilla/libs/kit/certs"
)

var (
	start   = time.Date(2030, time.January, 1, 0, 0, 0, 0, time.UTC)
	request = certs.Request{Name: "server", Hosts: []string{"server"}, Server: true}
)

func secretOf(pair certs.Pair) map[string][]byte {
	return map[string][]byte{"tls.crt": pair.Certificate, "tls.key": pair.Key}
}

func newAuthority() certs.Pair {
	GinkgoHelper()
	authority, err := certs.NewAuthority("test", start)
	Expect(err).NotTo(HaveOccurred())
	pair, err := authority.Encode()
	Expect(err).NotTo(HaveOccurred())
	return pair
}

func newIssuer() trust.Issuer {
	GinkgoHelper()
	issuer, err := trust.ParseIssuer(secretOf(newAuthority()), start)
	Expect(err).NotTo(HaveOccurred())
	return issuer
}

func serving(pairs ...certs.Pair) trust.Servers {
	servers := trust.Servers{Healthy: true}
	for _, pair := range pairs {
		servers.Certificates = append(servers.Certificates, certs.ParseAll(pair.Certificate)...)
	}
	return servers
}

func verify(served certs.Pair, trusted trust.Bundle, now time.Time) error {
	GinkgoHelper()
	parsed, err := tls.X509KeyPair(served.Certificate, served.Key)
	Expect(err).NotTo(HaveOccurred())
	_, err = parsed.Leaf.Verify(x509.VerifyOptions{Roots: certs.Pool(trusted.PEM), DNSName: "server", CurrentTime: now})
	return err
}

var _ = Describe("Replacing the authority", func() {
	It("never shows a client a certificate that it does not accept, however late the files arrive", func() {
		const step = 30 * time.Second
		// A client's file is up to 90 s old, and RabbitMQ notices a new certificate up to 2 minutes after that.
		const clientLag, serverLag = 3, 7

		random := rand.New(rand.NewPCG(uint64(GinkgoRandomSeed()), 0))
		issuers := []trust.Issuer{newIssuer(), newIssuer(), newIssuer()}
		issuer := issuers[0]
		bundles := []trust.Bundle{trust.Update(trust.Bundle{}, issuer, serving(), start)}
		first, err := bundles[0].Certificate(issuer, certs.Pair{}, request, start)
		Expect(err).NotTo(HaveOccurred())
		served := []certs.Pair{first}

		const steps, quietSteps = 400, 30
		for i := 1; i <= steps; i++ {
			now := start.Add(time.Duration(i) * step)
			if i < steps-quietSteps && random.IntN(15) == 0 {
				issuer = issuers[random.IntN(len(issuers))]
			}
			bundles = append(bundles, trust.Update(bundles[i-1], issuer, serving(served[i-1]), now))
			pair, err := bundles[i].Certificate(issuer, served[i-1], request, now)
			Expect(err).NotTo(HaveOccurred())
			served = append(served, pair)

			Expect(verify(served[i], bundles[max(0, i-clientLag)], now)).To(Succeed(), "step %d", i)
			Expect(verify(served[max(0, i-serverLag)], bundles[i], now)).To(Succeed(), "step %d", i)
		}
		Expect(bundles[steps]).To(Equal(trust.Bundle{PEM: issuer.Certificate()}))
	})

	It("keeps the old one while a server has a certificate from it, or the cloud is not healthy", func() {
		old, next := newIssuer(), newIssuer()
		fromOld, err := old.Ensure(certs.Pair{}, request, start)
		Expect(err).NotTo(HaveOccurred())
		bundle := trust.Update(trust.Bundle{PEM: old.Certificate()}, next, serving(fromOld), start)

		// The controller was down between any two of these passes.
		for hour, servers := range []trust.Servers{serving(fromOld), serving(fromOld), serving(), {}} {
			bundle = trust.Update(bundle, next, servers, start.Add(time.Duration(hour+1)*time.Hour))
			Expect(certs.ParseAll(bundle.PEM)).To(HaveLen(2))
		}
		Expect(trust.Update(bundle, next, serving(), start.Add(9*time.Hour)).PEM).To(Equal(next.Certificate()))
	})

	It("gives the servers new certificates if only the authority's name changes", func() {
		key := newKey()
		named := func(name string) trust.Issuer {
			template := authorityTemplate(name)
			selfSigned := certs.Pair{Certificate: sign(template, template, key, key), Key: encode(key)}
			issuer, err := trust.ParseIssuer(secretOf(selfSigned), start)
			Expect(err).NotTo(HaveOccurred())
			return issuer
		}
		first, err := named("one").Ensure(certs.Pair{}, request, start)
		Expect(err).NotTo(HaveOccurred())
		Expect(named("one").Ensure(first, request, start)).To(Equal(first))
		Expect(named("two").Ensure(first, request, start)).NotTo(Equal(first))
	})
})

var _ = Describe("An authority's Secret", func() {
	It("is refused if it holds an ordinary certificate, or has expired", func() {
		ordinary, err := newIssuer().Ensure(certs.Pair{}, request, start)
		Expect(err).NotTo(HaveOccurred())
		Expect(trust.ParseIssuer(secretOf(ordinary), start)).Error().To(MatchError(ContainSubstring("of an authority")))
		Expect(trust.ParseIssuer(nil, start)).Error().To(MatchError(ContainSubstring("tls.crt")))
		Expect(trust.ParseIssuer(secretOf(newAuthority()), start.AddDate(11, 0, 0))).Error().
			To(MatchError(ContainSubstring("expired")))
	})

	It("is refused without a key usage, which openssl req leaves out", func() {
		key := newKey()
		template := authorityTemplate("plain")
		template.KeyUsage = 0
		data := secretOf(certs.Pair{Certificate: sign(template, template, key, key), Key: encode(key)})
		Expect(trust.ParseIssuer(data, start)).Error().To(MatchError(ContainSubstring("keyCertSign")))
	})

	It("can be saved with Windows line ends", func() {
		data := secretOf(newAuthority())
		for key, text := range data {
			data[key] = bytes.ReplaceAll(text, []byte("\n"), []byte("\r\n"))
		}
		Expect(trust.ParseIssuer(data, start)).Error().NotTo(HaveOccurred())
	})

	It("can hold an intermediate, if it has the root too", func() {
		rootKey, key := newKey(), newKey()
		root := authorityTemplate("root")
		intermediate := sign(authorityTemplate("intermediate"), root, key, rootKey)
		data := map[string][]byte{"tls.crt": intermediate, "tls.key": encode(key)}
		Expect(trust.ParseIssuer(data, start)).Error().To(MatchError(ContainSubstring("root")))

		data["ca.crt"] = sign(root, root, rootKey, rootKey)
		issuer, err := trust.ParseIssuer(data, start)
		Expect(err).NotTo(HaveOccurred())
		bundle := trust.Update(trust.Bundle{}, issuer, serving(), start)
		Expect(bundle.PEM).To(Equal(slices.Concat(data["tls.crt"], data["ca.crt"])))
	})
})

func newKey() *ecdsa.PrivateKey {
	GinkgoHelper()
	key, err := ecdsa.GenerateKey(elliptic.P256(), cryptorand.Reader)
	Expect(err).NotTo(HaveOccurred())
	return key
}

func encode(key *ecdsa.PrivateKey) []byte {
	GinkgoHelper()
	encoded, err := x509.MarshalECPrivateKey(key)
	Expect(err).NotTo(HaveOccurred())
	return pem.EncodeToMemory(&pem.Block{Type: "EC PRIVATE KEY", Bytes: encoded})
}

func authorityTemplate(name string) *x509.Certificate {
	return &x509.Certificate{
		Subject:               pkix.Name{CommonName: name},
		NotAfter:              start.AddDate(1, 0, 0),
		IsCA:                  true,
		BasicConstraintsValid: true,
		KeyUsage:              x509.KeyUsageCertSign,
	}
}

func sign(template, parent *x509.Certificate, key, parentKey *ecdsa.PrivateKey) []byte {
	GinkgoHelper()
	encoded, err := x509.CreateCertificate(cryptorand.Reader, template, parent, key.Public(), parentKey)
	Expect(err).NotTo(HaveOccurred())
	return pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: encoded})
}
