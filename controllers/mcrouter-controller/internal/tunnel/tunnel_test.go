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

var _ = Describe("The sidecar", func() {
	var (
		ctx           context.Context
		authority     kittest.Authority
		dir, admin    string
		server        memcached.Server
		log           *gbytes.Buffer
		entrance      string
		throughTunnel = func() ([]string, error) { return memcached.Query(ctx, entrance, "version") }
	)
	lead := func(to string) {
		kittest.WriteFiles(dir, map[string]string{"table": fmt.Sprintf("{%q: %q}", entrance, to)})
	}

	BeforeEach(func() {
		SetDefaultEventuallyTimeout(30 * time.Second)
		var cancel func()
		ctx, cancel = context.WithCancel(context.Background())
		authority, dir, admin, log = kittest.NewAuthority(), GinkgoT().TempDir(), kittest.FreeAddress(), gbytes.NewBuffer()
		kittest.WriteFiles(dir, authority.Issue(time.Hour, "127.0.0.1"))
		certificate, key := filepath.Join(dir, "tls.crt"), filepath.Join(dir, "tls.key")
		process := kittest.StartMemcached(kittest.FreeAddress(), "-Z", "-o", "ssl_chain_cert="+certificate+",ssl_key="+key,
			// By name, because memcached drops a later address that is part of an earlier one.
			"-l", "notls:"+strings.Replace(admin, "127.0.0.1", "localhost", 1))
		DeferCleanup(process.Kill)
		DeferCleanup(cancel)
		server, entrance = memcached.Server{Address: process.Address, TLS: true}, kittest.FreeAddress()

		lead(server.Address)
		logger := slog.New(slog.NewTextHandler(log, nil))
		go (&tunnel.Tunnels{TableFile: filepath.Join(dir, "table"), AuthorityFile: filepath.Join(dir, "ca.crt"), Log: logger}).Run(ctx)
		go (&tunnel.Renewer{CertificateFile: certificate, KeyFile: key, Admin: admin, Log: logger}).Run(ctx)
		Eventually(throughTunnel).Should(ConsistOf(HavePrefix("VERSION")))
		Eventually(log).Should(gbytes.Say("loaded the certificate"))
	})

	It("reaches only a server that the authority vouches for under that name", func() {
		_, port, _ := net.SplitHostPort(server.Address)
		lead("localhost:" + port)
		Eventually(func() *gbytes.Buffer { _, _ = throughTunnel(); return log }).Should(gbytes.Say("Cannot connect.*localhost"))
		Expect(throughTunnel()).Error().To(HaveOccurred())

		lead(server.Address)
		Eventually(throughTunnel).Should(HaveLen(1))
		kittest.WriteFiles(dir, map[string][]byte{"ca.crt": kittest.NewAuthority().Issue(time.Hour)["ca.crt"]})
		Expect(throughTunnel()).Error().To(HaveOccurred())
	})

	It("dials the address that it is given for a host, and still verifies the name", func() {
		named := GinkgoT().TempDir()
		kittest.WriteFiles(named, authority.Issue(time.Hour, "shard.invalid"))
		certificate, key := filepath.Join(named, "tls.crt"), filepath.Join(named, "tls.key")
		process := kittest.StartMemcached(kittest.FreeAddress(), "-Z", "-o", "ssl_chain_cert="+certificate+",ssl_key="+key)
		DeferCleanup(process.Kill)
		_, port, _ := net.SplitHostPort(process.Address)

		kittest.WriteFiles(dir, map[string]string{tunnel.HostsFile: `{"shard.invalid": "127.0.0.1", "other.invalid": "127.0.0.1"}`})
		lead("other.invalid:" + port)
		Eventually(func() *gbytes.Buffer { _, _ = throughTunnel(); return log }).Should(gbytes.Say("not other.invalid"))
		lead("shard.invalid:" + port)
		Eventually(throughTunnel).Should(HaveLen(1))
	})

	It("presents its certificate only when told to", func() {
		certificate, key, ca := filepath.Join(dir, "tls.crt"), filepath.Join(dir, "tls.key"), filepath.Join(dir, "ca.crt")
		strict := kittest.StartMemcached(kittest.FreeAddress(), "-Z",
			"-o", "ssl_chain_cert="+certificate+",ssl_key="+key+",ssl_ca_cert="+ca+",ssl_verify_mode=2")
		DeferCleanup(strict.Kill)
		lead(strict.Address)
		Eventually(func() error { _, err := throughTunnel(); return err }).Should(HaveOccurred())

		entrance = kittest.FreeAddress()
		kittest.WriteFiles(dir, map[string]string{"mutual": fmt.Sprintf("{%q: %q}", entrance, strict.Address)})
		go (&tunnel.Tunnels{
			TableFile: filepath.Join(dir, "mutual"), AuthorityFile: ca, CertificateFile: certificate, KeyFile: key, Log: slog.Default(),
		}).Run(ctx)
		Eventually(throughTunnel).Should(HaveLen(1))
	})

	It("keeps its tunnels through a damaged table, and closes one that is removed", func() {
		kittest.WriteFiles(dir, map[string]string{"table": "{"})
		Eventually(log).Should(gbytes.Say("keeping the current tunnels"))
		Expect(throughTunnel()).To(HaveLen(1))
		kittest.WriteFiles(dir, map[string]string{"table": "{}"})
		Eventually(func() error { _, err := throughTunnel(); return err }).Should(MatchError(ContainSubstring("refused")))
	})

	It("has a renewed certificate loaded, but not before its key", func() {
		next := authority.Issue(2*time.Hour, "127.0.0.1")
		kittest.WriteFiles(dir, map[string][]byte{"tls.crt": next["tls.crt"]})
		Eventually(log).Should(gbytes.Say("keeping the current certificate"))
		Expect(throughTunnel()).To(HaveLen(1))

		kittest.WriteFiles(dir, next)
		pair, err := tls.X509KeyPair(next["tls.crt"], next["tls.key"])
		Expect(err).NotTo(HaveOccurred())
		Eventually(func() (bool, error) { return server.Presents(ctx, pair.Leaf) }).WithPolling(100 * time.Millisecond).Should(BeTrue())
	})
})

var _ = It("Each server of the largest configuration has an entrance of its own, on loopback", func() {
	seen := map[string]bool{}
	for i := range 4096 {
		entrance := tunnel.Entrance(fmt.Sprintf("cache-%d.cache:11211", i))
		Expect(entrance.Addr().IsLoopback()).To(BeTrue())
		seen[entrance.String()] = true
	}
	Expect(seen).To(HaveLen(4096))
})
