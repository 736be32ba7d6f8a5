package memcached

import (
	"context"
	"crypto/tls"
	"slices"
	"strings"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/flotilla/flotilla/libs/kit/certs"
	"github.com/flotilla/flotilla/libs/kit/kittest"
)

// startWithClientCertificates runs memcached as a pod would that mounts a Secret with that data.
func startWithClientCertificates(secret map[string][]byte) *kittest.Server {
	GinkgoHelper()
	dir := GinkgoT().TempDir()
	kittest.WriteFiles(dir, secret)

	// The arguments from -l on are the ports of a pod.
	args := TLSArgs()
	args = args[:slices.Index(args, "-l")]
	args = append(args, MutualTLSArgs()...)
	for i := range args {
		args[i] = strings.ReplaceAll(args[i], tlsDir, dir)
	}

	process := kittest.StartMemcached(kittest.FreeAddress(), args...)
	DeferCleanup(process.Kill)
	return process
}

func clientCertificate(secret map[string][]byte) *tls.Certificate {
	GinkgoHelper()
	credentials, err := certs.Parse(secret, certs.Requirements{Mutual: true})
	Expect(err).NotTo(HaveOccurred())
	return credentials.Identity
}

var _ = Describe("A server with MutualTLSArgs", func() {
	It("accepts only clients with a certificate from its own authority", func(ctx context.Context) {
		secret := kittest.NewAuthority().Issue(time.Hour, "cache")
		process := startWithClientCertificates(secret)

		server := Server{Address: process.Address, TLS: true, Identity: clientCertificate(secret)}
		Eventually(server.Query).WithArguments(ctx, "version").WithTimeout(time.Minute).Should(HaveLen(1))

		By("refusing a client without a certificate")
		server.Identity = nil
		Expect(server.Query(ctx, "version")).Error().To(HaveOccurred())

		By("refusing a certificate from another authority")
		server.Identity = clientCertificate(kittest.NewAuthority().Issue(time.Hour, "cache"))
		Expect(server.Query(ctx, "version")).Error().To(HaveOccurred())
	})
})
