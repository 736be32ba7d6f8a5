package agent

import (
	"cmp"
	"context"
	"io"
	"maps"
	"os"
	"path/filepath"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/flotilla/flotilla/controllers/redis-controller/internal/agent/core"
	"github.com/flotilla/flotilla/controllers/redis-controller/internal/conn"
	"github.com/flotilla/flotilla/controllers/redis-controller/internal/protocol"
	"github.com/flotilla/flotilla/controllers/redis-controller/internal/replication"
	"github.com/flotilla/flotilla/controllers/redis-controller/internal/sentinel/config"
	"github.com/flotilla/flotilla/controllers/redis-controller/internal/server"
	"github.com/flotilla/flotilla/libs/kit/kittest"
)

// specSettings returns what the controller writes for a cluster with that spec.config, and the password "first".
func specSettings(specConfig map[string]string) protocol.Settings {
	GinkgoHelper()
	redisConfig, err := config.ForRedis(specConfig, true, 0)
	Expect(err).NotTo(HaveOccurred())
	sentinelConfig, err := config.ForSentinel(nil, 3)
	Expect(err).NotTo(HaveOccurred())

	return protocol.Settings{
		Protocol:       protocol.Version,
		Password:       "first",
		SystemPassword: "system",
		Isolated:       true,
		Redis:          redisConfig,
		Fitted:         config.FittedNames(specConfig),
		Sentinel:       sentinelConfig,
	}
}

// shortTempDir returns a folder whose path is short enough for a socket.
func shortTempDir() string {
	GinkgoHelper()
	dir, err := os.MkdirTemp("/tmp", "agent")
	Expect(err).NotTo(HaveOccurred())
	DeferCleanup(os.RemoveAll, dir)
	return dir
}

// loopbackAgent returns an agent with those settings, whose server is yet to start. FLOTILLA_REDIS_SERVER can name
// another server's binary.
func loopbackAgent(ctx context.Context, s protocol.Settings) *agent {
	GinkgoHelper()
	redis, err := inspectProgram(ctx, cmp.Or(os.Getenv("FLOTILLA_REDIS_SERVER"), kittest.Tool("bin/redis-server")))
	Expect(err).NotTo(HaveOccurred())

	address := kittest.FreeAddress()
	a := &agent{program: redis, ip: "127.0.0.1", runDir: shortTempDir(), listenAddress: address, localAddress: address}
	DeferCleanup(a.closeFront)
	Expect(a.adoptSettings(s.Encode())).To(Succeed())
	return a
}

// runOnLoopback starts an agent's server from a configuration file with that text.
func runOnLoopback(a *agent, text string, args ...string) {
	GinkgoHelper()
	host, port := conn.SplitAddress(a.localAddress)
	dir := GinkgoT().TempDir()
	file := filepath.Join(dir, "conf")
	text += configLine("bind", host) + configLine("port", port) + configLine("dir", dir)
	Expect(os.WriteFile(file, []byte(text), 0o600)).To(Succeed())

	running := kittest.StartServer(a.localAddress, a.program.path, append([]string{file}, args...)...)
	DeferCleanup(running.Kill)
}

// loadedMember returns a member whose core has seen its server load its data, with that role.
func loadedMember(a *agent, role string) *member {
	m := newMember(a, GinkgoT().TempDir())
	m.core.Handle(time.Now(), core.Observed{Info: replication.Info{"role": role}})
	return m
}

// configuredMember returns the agent of a master that runs with those settings.
func configuredMember(ctx context.Context, s protocol.Settings) *member {
	GinkgoHelper()
	return startMaster(ctx, loopbackAgent(ctx, s))
}

func startMaster(ctx context.Context, a *agent) *member {
	GinkgoHelper()
	m := loadedMember(a, "master")
	Expect(m.validateSettings(ctx)).To(Succeed())
	m.config.atStart = m.config.wanted

	lines := maps.Clone(m.config.atStart.accepted)
	maps.Copy(lines, m.agentSettings())
	runOnLoopback(a, configLines(lines)+userLines(m.wantedUsers()))
	applySettings(ctx, m, a.settings)
	return m
}

// applySettings has a member act on new settings, and returns its report.
func applySettings(ctx context.Context, m *member, s protocol.Settings) protocol.Report {
	GinkgoHelper()
	Expect(m.adoptSettings(s.Encode())).To(Succeed())
	Expect(m.validateSettings(ctx)).To(Succeed())

	Eventually(func(g Gomega) {
		var err error
		m.info, err = m.connect(ctx, m.localDialer())
		g.Expect(err).NotTo(HaveOccurred())
		g.Expect(m.configure(ctx)).To(Succeed())
	}, "30s").Should(Succeed())

	m.publishReport(m.config.revision)
	return *m.report.Load()
}

// closeAfterSpec ignores errors, because closing a TLS connection fails if the server has closed it first.
func closeAfterSpec(connection io.Closer) {
	DeferCleanup(func() { _ = connection.Close() })
}

func loggedIn(ctx context.Context, address, user, password string) *server.Client {
	GinkgoHelper()
	dialer := conn.Dialer{}.As(conn.Login{User: user, Password: password})
	client, err := server.Dial(ctx, dialer, address)
	Expect(err).NotTo(HaveOccurred())
	closeAfterSpec(client)
	return client
}

// awaitLink waits until a replica is in sync.
func awaitLink(ctx context.Context, replica *member) {
	GinkgoHelper()
	Eventually(replica.client.Info, "60s").WithArguments(ctx).Should(HaveKeyWithValue("master_link_status", "up"))
}
