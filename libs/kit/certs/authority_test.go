package certs_test

import (
	"crypto/tls"
	"crypto/x509"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/flotilla/flotilla/libs/kit/certs"
)

var _ = Describe("An authority", func() {
	const day = 24 * time.Hour
	var (
		start     = time.Date(2030, time.January, 1, 0, 0, 0, 0, time.UTC)
		request   = certs.Request{Name: "server", Hosts: []string{"shop.test"}, Server: true}
		authority certs.Authority
		issued    certs.Pair
	)
	verify := func(pair certs.Pair, trusted []byte, now time.Time) error {
		parsed, err := tls.X509KeyPair(pair.Certificate, pair.Key)
		Expect(err).NotTo(HaveOccurred())
		roots := x509.NewCertPool()
		Expect(roots.AppendCertsFromPEM(trusted)).To(BeTrue())
		_, err = parsed.Leaf.Verify(x509.VerifyOptions{Roots: roots, DNSName: "shop.test", CurrentTime: now})
		return err
	}

	BeforeEach(func() {
		made, err := certs.NewAuthority("shop", start)
		Expect(err).NotTo(HaveOccurred())
		stored, err := made.Encode()
		Expect(err).NotTo(HaveOccurred())
		authority, err = certs.ParseAuthority(stored)
		Expect(err).NotTo(HaveOccurred())
		issued, err = authority.Ensure(certs.Pair{}, request, start)
		Expect(err).NotTo(HaveOccurred())
	})

	It("keeps a certificate for eight months, and then renews it", func() {
		Expect(verify(issued, authority.Certificate(), start)).To(Succeed())
		Expect(authority.Ensure(issued, request, start.Add(240*day))).To(Equal(issued))

		renewed, err := authority.Ensure(issued, request, start.Add(245*day))
		Expect(err).NotTo(HaveOccurred())
		Expect(verify(issued, authority.Certificate(), start.Add(400*day))).NotTo(Succeed())
		Expect(verify(renewed, authority.Certificate(), start.Add(400*day))).To(Succeed())
	})

	It("replaces a certificate that has other names, or is another authority's", func() {
		wider := request
		wider.Hosts = []string{"shop.test", "other.test"}
		Expect(authority.Ensure(issued, wider, start)).NotTo(Equal(issued))

		other, err := certs.NewAuthority("shop", start)
		Expect(err).NotTo(HaveOccurred())
		replaced, err := other.Ensure(issued, request, start)
		Expect(err).NotTo(HaveOccurred())
		Expect(verify(replaced, other.Certificate(), start)).To(Succeed())
		Expect(verify(replaced, authority.Certificate(), start)).NotTo(Succeed())
	})

	It("renews itself without locking out the clients that trust its earlier certificate", func() {
		Expect(authority.Renewed(start.Add(6 * 365 * day))).To(Equal(authority))

		later := start.Add(7 * 365 * day)
		renewed, err := authority.Renewed(later)
		Expect(err).NotTo(HaveOccurred())
		Expect(renewed.Certificate()).NotTo(Equal(authority.Certificate()))

		pair, err := renewed.Ensure(issued, request, later)
		Expect(err).NotTo(HaveOccurred())
		Expect(verify(pair, authority.Certificate(), later)).To(Succeed())
		Expect(verify(pair, renewed.Certificate(), later)).To(Succeed())
	})

	It("is not read from an ordinary certificate", func() {
		Expect(certs.ParseAuthority(issued)).Error().To(MatchError(ContainSubstring("not that of an authority")))
	})
})
