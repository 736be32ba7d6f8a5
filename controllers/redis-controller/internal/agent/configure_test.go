package agent

import (
	"context"
	"fmt"
	"maps"
	"net"
	"os"
	"path/filepath"
	"strconv"
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/flotilla/flotilla/controllers/redis-controller/internal/server"
	"github.com/flotilla/flotilla/controllers/redis-controller/internal/settings"
	"github.com/flotilla/flotilla/libs/kit/kittest"
)

// specSettings returns what the controller writes for a cluster with that spec.config, and the password "first".
func specSettings(config map[string]string) settings.Settings {
	GinkgoHelper()
	redis, err := settings.ForRedis(config, true, 0)
	Expect(err).NotTo(HaveOccurred())
	options, err := settings.ForSentinel(nil, 3)
	Expect(err).NotTo(HaveOccurred())
	return settings.Settings{
		Protocol: settings.Protocol, Password: "first", SystemPassword: "system", Isolated: true,
		Redis: redis, Fitted: settings.FittedNames(config), Sentinel: options,
	}
}

// loopbackAgent returns an agent with those settings, whose server is yet to start.
func loopbackAgent(ctx context.Context, s settings.Settings) *agent {
	GinkgoHelper()
	redis, err := inspectProgram(ctx, kittest.Tool("bin/redis-server"))
	Expect(err).NotTo(HaveOccurred())
	a := &agent{program: redis, ip: "127.0.0.1", local: kittest.FreeAddress()}
	Expect(a.adopt(s.Encode())).To(Succeed())
	return a
}

// runOnLoopback starts an agent's server from a configuration file with that text.
func runOnLoopback(a *agent, text string, args ...string) {
	GinkgoHelper()
	host, port, err := net.SplitHostPort(a.local)
	Expect(err).NotTo(HaveOccurred())
	dir := GinkgoT().TempDir()
	file := filepath.Join(dir, "conf")
	text += line("bind", host) + line("port", port) + line("dir", dir)
	Expect(os.WriteFile(file, []byte(text), 0o600)).To(Succeed())
	DeferCleanup(kittest.StartServer(a.local, a.program.path, append([]string{file}, args...)...).Kill)
}

// configuredMember returns the agent of a master that runs with those settings.
func configuredMember(ctx context.Context, s settings.Settings) *member {
	GinkgoHelper()
	m := &member{agent: loopbackAgent(ctx, s), loaded: true}
	m.state.Live = true
	Expect(m.vet(ctx)).To(Succeed())
	m.booted = m.wanted
	config := maps.Clone(m.booted.given)
	maps.Copy(config, m.ownSettings())
	runOnLoopback(m.agent, directives(config)+userDirectives(m.wantedUsers()))
	applySettings(ctx, m, s)
	return m
}

// applySettings has a member act on new settings, and returns what it would report of them.
func applySettings(ctx context.Context, m *member, s settings.Settings) (report settings.Report) {
	GinkgoHelper()
	Expect(m.adopt(s.Encode())).To(Succeed())
	Expect(m.vet(ctx)).To(Succeed())
	Eventually(func(g Gomega) {
		info, err := m.connect(ctx, s.Password)
		g.Expect(err).NotTo(HaveOccurred())
		g.Expect(m.configure(ctx)).To(Succeed())
		m.describe(&report, info)
	}, "30s").Should(Succeed())
	return report
}

func loggedIn(ctx context.Context, address, user, password string) *server.Conn {
	GinkgoHelper()
	conn, err := server.Dial(ctx, address, []server.Login{{User: user, Password: password}})
	Expect(err).NotTo(HaveOccurred())
	DeferCleanup(conn.Close)
	return conn
}

func writeCgroup(name, content string) {
	GinkgoHelper()
	path := filepath.Join(cgroupRoot, name)
	Expect(os.MkdirAll(filepath.Dir(path), 0o700)).To(Succeed())
	Expect(os.WriteFile(path, []byte(content+"\n"), 0o600)).To(Succeed())
}

var _ = Describe("A member's settings", func() {

	It("are not acknowledged if they are from a later release, though the known ones apply", func(ctx context.Context) {
		s := specSettings(nil)
		m := configuredMember(ctx, s)
		Expect(m.vettedRevision).To(Equal(settings.Revision(s.Encode())))

		s.Protocol++
		s.Password = "second"
		Expect(applySettings(ctx, m, s).Protocol).To(Equal(settings.Protocol))
		Expect(m.vettedRevision).NotTo(Equal(settings.Revision(s.Encode())))
		loggedIn(ctx, m.local, "", "second")
	})

	It("are refused in the server's own words", func(ctx context.Context) {
		m := configuredMember(ctx, specSettings(map[string]string{"maxmemory-policy": "allkeys-lru"}))
		report := applySettings(ctx, m, specSettings(map[string]string{"maxmemory-policy": "allkey-lru", "hx": "1"}))
		Expect(report.Reasons).To(And(
			HaveKeyWithValue("maxmemory-policy", MatchRegexp("must be one of.*allkeys-lru")),
			HaveKeyWithValue("hx", MatchRegexp("Bad directive|neither the server nor a module"))))
		Expect(m.conn.Settings(ctx, []string{"maxmemory-policy"})).To(ConsistOf("allkeys-lru"))
	})

	It("keep a secret out of a refusal", func() {
		Expect(withoutSecret(`cannot use "hunter2"`, "tls-key-file-pass", "hunter2")).To(Equal(`cannot use "***"`))
	})

	It("are tried on no port that the real server has", func(ctx context.Context) {
		m := configuredMember(ctx, specSettings(nil))
		_, taken, err := net.SplitHostPort(m.local)
		Expect(err).NotTo(HaveOccurred())
		got, err := m.program.vet(ctx, map[string]string{"tls-port": taken, "hz": "12"}, nil)
		Expect(err).NotTo(HaveOccurred())
		Expect(got.reasons).To(BeEmpty())
		// Or the agent would give the real server the trial's port.
		Expect(got.printed).To(Equal(map[string]string{"hz": "12"}))
	})

	Describe("and the image's modules", func() {
		module := func(name, content string, mode os.FileMode) string {
			path := filepath.Join(moduleFolders[0], name)
			Expect(os.WriteFile(path, []byte(content), mode)).To(Succeed())
			return path
		}

		It("load each that can be loaded once", func() {
			bloom := module("bloom.so", "x", 0o755)
			search := module("search.so", "x", 0o755)
			module("empty.so", "", 0o755)
			module("plain.so", "x", 0o644)
			module("notes.txt", "x", 0o755)
			Expect(directives(nil)).To(Equal(line(loadModule, bloom) + line(loadModule, search)))
			Expect(directives(map[string]string{loadModule: search + " TIMEOUT 5"})).To(
				Equal(line(loadModule, bloom) + line(loadModule, search, "TIMEOUT", "5")))
		})

		It("reach the server, which says so if it cannot load one", func(ctx context.Context) {
			broken := module("broken.so", "no library", 0o755)
			_, err := loopbackAgent(ctx, specSettings(nil)).program.vet(ctx, nil, nil)
			Expect(err).To(MatchError(ContainSubstring("on: Can't load module from " + broken)))
		})
	})
})

var _ = Describe("A member's memory", func() {

	DescribeTable("limit is that of its container",
		func(file, content, fromSpec string, want int) {
			writeCgroup(file, content)
			GinkgoT().Setenv(settings.EnvMemoryLimit, fromSpec)
			Expect(memoryLimit()).To(BeEquivalentTo(want))
		},
		Entry("under cgroups 2", "memory.max", "134217728", "", 128<<20),
		Entry("under cgroups 1", "memory/memory.limit_in_bytes", "134217728", "", 128<<20),
		Entry("none under cgroups 2", "memory.max", "max", "", 0),
		Entry("none under cgroups 1", "memory/memory.limit_in_bytes", "9223372036854771712", "", 0),
		Entry("whatever the spec says", "memory.max", "134217728", "1000", 128<<20),
		Entry("or the spec's where the cgroup does not say", "cpu.max", "max", "1000", 1000),
	)

	It("follows the limit, and refuses a maxmemory above it", func(ctx context.Context) {
		writeCgroup("memory.max", strconv.Itoa(96<<20))
		m := configuredMember(ctx, specSettings(nil))
		Expect(m.conn.Settings(ctx, []string{"maxmemory"})).To(ConsistOf(strconv.Itoa(64 << 20)))

		writeCgroup("memory.max", strconv.Itoa(192<<20))
		applySettings(ctx, m, specSettings(nil))
		Expect(m.conn.Settings(ctx, []string{"maxmemory"})).To(ConsistOf(strconv.Itoa(128 << 20)))

		report := applySettings(ctx, m, specSettings(map[string]string{"maxmemory": "2gb"}))
		Expect(report.Reasons).To(HaveKeyWithValue("maxmemory", ContainSubstring("192 MiB")))
		Expect(m.conn.Settings(ctx, []string{"maxmemory"})).To(ConsistOf(strconv.Itoa(128 << 20)))
	})

	It("leaves room for the data beside the backlog, and says when it is full", func(ctx context.Context) {
		writeCgroup("memory.max", strconv.Itoa(64<<20))
		s := specSettings(map[string]string{"appendonly": "no", "save": ""})
		m := configuredMember(ctx, s)
		replica := configuredMember(ctx, s)
		Expect(replica.conn.Follow(ctx, m.local)).To(Succeed())
		Eventually(replica.conn.Info, "60s").WithArguments(ctx).Should(HaveKeyWithValue("master_link_status", "up"))
		client := loggedIn(ctx, m.local, "", "first")
		value := strings.Repeat("x", 50_000)

		By("writing 65 MB over 5 MB of keys")
		for i := range 1300 {
			Expect(client.Set(ctx, fmt.Sprint("key", i%100), value, 0).Err()).To(Succeed())
		}
		Expect(applySettings(ctx, m, s).Memory).To(Equal(settings.Memory{Capped: true, Fits: true}))

		By("filling it")
		var refusal error
		for i := 0; refusal == nil && i < 2000; i++ {
			refusal = client.Set(ctx, fmt.Sprint("more", i), value, 0).Err()
		}
		Expect(refusal).To(MatchError(HavePrefix("OOM")))
		Expect(applySettings(ctx, m, s).Memory).To(Equal(settings.Memory{Capped: true, Full: true}))
		Expect(applySettings(ctx, m, s).Memory.Full).To(BeTrue())

		Expect(client.FlushAll(ctx).Err()).To(Succeed())
		Expect(applySettings(ctx, m, s).Memory.Full).To(BeFalse())
	})

	It("is not full while the server evicts", func() {
		look := func(refusals, evictions string) server.Info {
			return server.Info{
				"role": "master", "maxmemory": "100", "used_memory": "101", "maxmemory_policy": "volatile-lru",
				"errorstat_OOM": "count=" + refusals, "evicted_keys": evictions,
			}
		}
		var watched memory
		Expect(watched.observe(look("0", "5")).Full).To(BeFalse())
		Expect(watched.observe(look("1", "9")).Full).To(BeTrue())
		Expect(watched.observe(look("1", "9")).Full).To(BeTrue())
		Expect(watched.observe(look("1", "10")).Full).To(BeFalse())
	})
})

var _ = It("An agent adds no maxmemory, and keeps its majority, when the controller is rolled back", func() {
	var a agent
	current := settings.Settings{Protocol: settings.Protocol, Uncapped: true, Members: 4, Sentinels: 5}
	Expect(a.adopt(current.Encode())).To(Succeed())
	Expect(a.adopt(settings.Settings{}.Encode())).To(Succeed())
	Expect(a.settings).To(And(HaveField("Uncapped", true), HaveField("Members", 4), HaveField("Sentinels", 5)))
})

var _ = It("A member evicts nothing when one edit lowers maxmemory and turns eviction off", func(ctx context.Context) {
	m := configuredMember(ctx, specSettings(map[string]string{"maxmemory-policy": "allkeys-lru"}))
	client := loggedIn(ctx, m.local, "", "first")
	for i := range 100 {
		Expect(client.Set(ctx, fmt.Sprint("key", i), strings.Repeat("x", 100_000), 0).Err()).To(Succeed())
	}
	applySettings(ctx, m, specSettings(map[string]string{"maxmemory": "4mb"}))
	Expect(client.DBSize(ctx).Result()).To(BeEquivalentTo(100))
})
