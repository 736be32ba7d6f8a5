package certs_test

import (
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/flotilla/flotilla/libs/kit/certs"
	"github.com/flotilla/flotilla/libs/kit/kittest"
)

var _ = Describe("Parse", func() {
	// data is a valid Secret for *.cache, and unrelated is one from another authority.
	var data, unrelated map[string][]byte
	BeforeEach(func() {
		data = kittest.NewAuthority().Issue(time.Hour, "*.cache")
		unrelated = kittest.NewAuthority().Issue(time.Hour)
	})

	serving := certs.Requirements{Serving: true}
	verifying := certs.Requirements{Verifying: true}
	validFor := func(names ...string) certs.Requirements {
		return certs.Requirements{Serving: true, Verifying: true, Names: names}
	}
	parse := func(required certs.Requirements) error {
		_, err := certs.Parse(data, required)
		return err
	}

	It("accepts a Secret that meets every requirement", func() {
		Expect(parse(validFor("a.cache", "b.cache"))).To(Succeed())
	})

	It("needs an authority only for verifying", func() {
		delete(data, "ca.crt")
		Expect(parse(serving)).To(Succeed())
		Expect(parse(verifying)).To(MatchError(ContainSubstring(`no certificate in "ca.crt"`)))
	})

	It("needs a key only for serving", func() {
		delete(data, "tls.key")
		Expect(parse(verifying)).To(Succeed())
		Expect(parse(serving)).To(MatchError(ContainSubstring(`"tls.key"`)))
	})

	It("refuses the key of another certificate", func() {
		data["tls.key"] = unrelated["tls.key"]
		Expect(parse(serving)).To(MatchError(ContainSubstring("does not match")))
	})

	It("refuses a certificate that has expired", func() {
		data = kittest.NewAuthority().Issue(-time.Hour, "*.cache")
		Expect(parse(serving)).To(MatchError(ContainSubstring("renew it")))
	})

	It("checks every name", func() {
		Expect(parse(validFor("a.cache", "b.other"))).To(MatchError(ContainSubstring("not valid for b.other")))
	})

	It("refuses a server's certificate that the Secret's authority did not sign", func() {
		data["ca.crt"] = unrelated["ca.crt"]
		Expect(parse(validFor("a.cache"))).To(MatchError(ContainSubstring("check who signed it")))
	})

	It("refuses a client's certificate that the Secret's authority did not sign", func() {
		data["ca.crt"] = unrelated["ca.crt"]
		Expect(parse(certs.Requirements{Mutual: true})).To(MatchError(ContainSubstring("does not accept for a client")))
	})

	It("gives a digest of the clients' authority that a renewal does not change", func() {
		digestOf := func(authority kittest.Authority) string {
			GinkgoHelper()
			credentials, err := certs.Parse(authority.Issue(time.Hour), certs.Requirements{Mutual: true})
			Expect(err).NotTo(HaveOccurred())
			return credentials.ClientAuthority
		}

		authority := kittest.NewAuthority()
		first := digestOf(authority)
		Expect(digestOf(authority)).To(Equal(first))
		Expect(digestOf(kittest.NewAuthority())).NotTo(Equal(first))
	})
})
