package tunnel_test

import (
	"context"
	"crypto/tls"
	"fmt"
	"log/slog"
	"net"
	"path/filepath"
	"strings"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"github.com/onsi/gomega/gbytes"

	"github.com/flotilla/flotilla/controllers/mcrouter-controller/internal/tunnel"
	"github.com/flotilla/flotilla/libs/kit/kittest"
	"github.com/flotilla/flotilla/libs/kit/memcached"
)

// startTLSMemcached runs memcached with the certificate in dir, and returns its address.
func startTLSMemcached(dir string, args ...string) string {
	GinkgoHelper()
	options := "ssl_chain_cert=" + filepath.Join(dir, "tls.crt") + ",ssl_key=" + filepath.Join(dir, "tls.key")
	args = append([]string{"-Z", "-o", options}, args...)

	server := kittest.StartMemcached(kittest.FreeAddress(), args...)
	DeferCleanup(server.Kill)
	return server.Address
}

// withHost returns an address with another host.
func withHost(host, address string) string {
	GinkgoHelper()
	_, port, err := net.SplitHostPort(address)
	Expect(err).NotTo(HaveOccurred())
	return net.JoinHostPort(host, port)
}

var _ = Describe("The sidecar", func() {
	var (
		ctx       context.Context
		authority kittest.Authority
		// dir holds the table, and the files of the Secret.
		dir string
		log *gbytes.Buffer

		localAddress  string
		serverAddress string
	)

	writeFile := func(name, text string) {
		kittest.WriteFiles(dir, map[string]string{name: text})
	}
	tableFor := func(server string) string {
		return fmt.Sprintf("{%q: %q}", localAddress, server)
	}
	forwardTo := func(server string) {
		writeFile("table", tableFor(server))
	}
	queryTunnel := func() ([]string, error) {
		return memcached.Query(ctx, localAddress, "version")
	}
	queryError := func() error {
		_, err := queryTunnel()
		return err
	}
	logAfterQuery := func() *gbytes.Buffer {
		_, _ = queryTunnel()
		return log
	}

	BeforeEach(func() {
		SetDefaultEventuallyTimeout(30 * time.Second)
		authority = kittest.NewAuthority()
		dir = GinkgoT().TempDir()
		kittest.WriteFiles(dir, authority.Issue(time.Hour, "127.0.0.1"))

		// The admin address is given by name, because memcached drops an address that is part of an earlier one.
		adminAddress := kittest.FreeAddress()
		serverAddress = startTLSMemcached(dir, "-l", "notls:"+strings.Replace(adminAddress, "127.0.0.1", "localhost", 1))
		localAddress = kittest.FreeAddress()
		forwardTo(serverAddress)

		var cancel context.CancelFunc
		ctx, cancel = context.WithCancel(context.Background())
		DeferCleanup(cancel)
		log = gbytes.NewBuffer()
		logger := slog.New(slog.NewTextHandler(log, nil))

		forwarder := &tunnel.Forwarder{
			TableFile: filepath.Join(dir, "table"),
			CAFile:    filepath.Join(dir, "ca.crt"),
			Log:       logger,
		}
		renewer := &tunnel.Renewer{
			CertificateFile: filepath.Join(dir, "tls.crt"),
			KeyFile:         filepath.Join(dir, "tls.key"),
			AdminAddress:    adminAddress,
			Log:             logger,
		}
		go forwarder.Run(ctx)
		go renewer.Run(ctx)

		Eventually(queryTunnel).Should(ConsistOf(HavePrefix("VERSION")))
		Eventually(log).Should(gbytes.Say("loaded the certificate"))
	})

	It("connects only to a server whose certificate has its name and is signed by the CA", func() {
		forwardTo(withHost("localhost", serverAddress))
		Eventually(logAfterQuery).Should(gbytes.Say("Cannot connect.*localhost"))
		Expect(queryTunnel()).Error().To(HaveOccurred())

		forwardTo(serverAddress)
		Eventually(queryTunnel).Should(HaveLen(1))

		otherCA := kittest.NewAuthority().Issue(time.Hour)["ca.crt"]
		writeFile("ca.crt", string(otherCA))
		Expect(queryTunnel()).Error().To(HaveOccurred())
	})

	It("dials the address that the hosts file has for a name, and still verifies the name", func() {
		shardDir := GinkgoT().TempDir()
		kittest.WriteFiles(shardDir, authority.Issue(time.Hour, "shard.invalid"))
		shardAddress := startTLSMemcached(shardDir)
		writeFile(tunnel.HostsFile, `{"shard.invalid": "127.0.0.1", "other.invalid": "127.0.0.1"}`)

		forwardTo(withHost("other.invalid", shardAddress))
		Eventually(logAfterQuery).Should(gbytes.Say("not other.invalid"))

		forwardTo(withHost("shard.invalid", shardAddress))
		Eventually(queryTunnel).Should(HaveLen(1))
	})

	It("presents a client certificate only if it is given one", func() {
		caFile := filepath.Join(dir, "ca.crt")
		mutualServer := startTLSMemcached(dir, "-o", "ssl_ca_cert="+caFile+",ssl_verify_mode=2")
		forwardTo(mutualServer)
		Eventually(queryError).Should(HaveOccurred())

		localAddress = kittest.FreeAddress()
		writeFile("second-table", tableFor(mutualServer))
		withCertificate := &tunnel.Forwarder{
			TableFile:       filepath.Join(dir, "second-table"),
			CAFile:          caFile,
			CertificateFile: filepath.Join(dir, "tls.crt"),
			KeyFile:         filepath.Join(dir, "tls.key"),
			Log:             slog.Default(),
		}
		go withCertificate.Run(ctx)
		Eventually(queryTunnel).Should(HaveLen(1))
	})

	It("keeps its tunnels while the table is damaged, and closes one that is removed", func() {
		writeFile("table", "{")
		Eventually(log).Should(gbytes.Say("keeping the current tunnels"))
		Expect(queryTunnel()).To(HaveLen(1))

		writeFile("table", "{}")
		Eventually(queryError).Should(MatchError(ContainSubstring("refused")))
	})

	It("has memcached load a renewed certificate, but not before its key is there too", func() {
		renewed := authority.Issue(2*time.Hour, "127.0.0.1")
		writeFile("tls.crt", string(renewed["tls.crt"]))
		Eventually(log).Should(gbytes.Say("keeping the current certificate"))
		Expect(queryTunnel()).To(HaveLen(1))

		kittest.WriteFiles(dir, renewed)
		pair, err := tls.X509KeyPair(renewed["tls.crt"], renewed["tls.key"])
		Expect(err).NotTo(HaveOccurred())
		server := memcached.Server{Address: serverAddress, TLS: true}
		Eventually(server.Presents).WithArguments(ctx, pair.Leaf).WithPolling(100 * time.Millisecond).Should(BeTrue())
	})
})

var _ = It("Each server of the largest configuration has its own loopback address", func() {
	const maxServers = 4096

	seen := map[string]bool{}
	for i := range maxServers {
		address := tunnel.LocalAddress(fmt.Sprintf("cache-%d.cache:11211", i))
		Expect(address.Addr().IsLoopback()).To(BeTrue())
		seen[address.String()] = true
	}
	Expect(seen).To(HaveLen(maxServers))
})
