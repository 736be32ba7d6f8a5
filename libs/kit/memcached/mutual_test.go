package memcached

import (
	"context"
	"strings"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/flotilla/flotilla/libs/kit/certs"
	"github.com/flotilla/flotilla/libs/kit/kittest"
)

var _ = Describe("Client certificates", func() {
	credentialsOf := func(data map[string][]byte) certs.Credentials {
		GinkgoHelper()
		credentials, err := certs.Parse(data, certs.Requirements{Mutual: true})
		Expect(err).NotTo(HaveOccurred())
		return credentials
	}

	It("keep out a client with none, or with one of another authority", func(ctx context.Context) {
		data := kittest.NewAuthority().Issue(time.Hour, "cache")
		dir := GinkgoT().TempDir()
		kittest.WriteFiles(dir, data)
		// The rest of TLSArgs names the pod's own ports.
		args := append(TLSArgs()[:3], MutualTLSArgs()...)
		for i := range args {
			args[i] = strings.ReplaceAll(args[i], tlsDir, dir)
		}
		process := kittest.StartMemcached(kittest.FreeAddress(), args...)
		DeferCleanup(process.Kill)

		server := Server{Address: process.Address, TLS: true, Identity: credentialsOf(data).Identity}
		Eventually(server.Query).WithArguments(ctx, "version").WithTimeout(time.Minute).Should(HaveLen(1))
		server.Identity = nil
		Expect(server.Query(ctx, "version")).Error().To(HaveOccurred())
		server.Identity = credentialsOf(kittest.NewAuthority().Issue(time.Hour, "cache")).Identity
		Expect(server.Query(ctx, "version")).Error().To(HaveOccurred())
	})

	It("have a digest that a renewal keeps and a new authority changes", func() {
		authority := kittest.NewAuthority()
		first := credentialsOf(authority.Issue(time.Hour)).ClientAuthority
		Expect(credentialsOf(authority.Issue(time.Hour)).ClientAuthority).To(Equal(first))
		Expect(credentialsOf(kittest.NewAuthority().Issue(time.Hour)).ClientAuthority).NotTo(Equal(first))
	})

	It("need a certificate that the Secret's own authority signed", func() {
		data := kittest.NewAuthority().Issue(time.Hour)
		data[certs.AuthorityKey] = kittest.NewAuthority().Issue(time.Hour)[certs.AuthorityKey]
		_, err := certs.Parse(data, certs.Requirements{Mutual: true})
		Expect(err).To(MatchError(ContainSubstring("does not accept for a client")))
	})
})
