package agent

import (
	"context"
	"fmt"
	"net"
	"os"
	"path/filepath"
	"strconv"
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/flotilla/flotilla/controllers/redis-controller/internal/protocol"
)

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
		Expect(m.config.revision).To(Equal(protocol.Revision(s.Encode())))

		s.Protocol++
		s.Password = "second"
		Expect(applySettings(ctx, m, s).Protocol).To(Equal(protocol.Version))
		Expect(m.config.revision).NotTo(Equal(protocol.Revision(s.Encode())))
		loggedIn(ctx, m.localAddress, "", "second")
	})

	It("are refused in the server's own words", func(ctx context.Context) {
		m := configuredMember(ctx, specSettings(map[string]string{"maxmemory-policy": "allkeys-lru"}))
		report := applySettings(ctx, m, specSettings(map[string]string{"maxmemory-policy": "allkey-lru", "hx": "1"}))
		Expect(report.Reasons).To(And(
			HaveKeyWithValue("maxmemory-policy", MatchRegexp("must be one of.*allkeys-lru")),
			HaveKeyWithValue("hx", MatchRegexp("Bad directive|neither the server nor a module"))))
		Expect(m.client.GetConfig(ctx, "maxmemory-policy")).To(ConsistOf("allkeys-lru"))
	})

	It("keep a secret out of a refusal", func() {
		Expect(redactSecret(`cannot use "hunter2"`, "tls-key-file-pass", "hunter2")).To(Equal(`cannot use "***"`))
	})

	It("are tried on no port that the real server has", func(ctx context.Context) {
		m := configuredMember(ctx, specSettings(nil))
		_, taken, err := net.SplitHostPort(m.localAddress)
		Expect(err).NotTo(HaveOccurred())
		got, err := m.program.validate(ctx, map[string]string{"tls-port": taken, "hz": "12"}, nil)
		Expect(err).NotTo(HaveOccurred())
		Expect(got.refused).To(BeEmpty())
		// Or the agent would give the real server the trial's port.
		Expect(got.shown).To(Equal(map[string]string{"hz": "12"}))
	})

	Describe("and the image's modules", func() {
		module := func(name, content string, mode os.FileMode) string {
			path := filepath.Join(moduleDirs[0], name)
			Expect(os.WriteFile(path, []byte(content), mode)).To(Succeed())
			return path
		}

		It("load each that can be loaded once", func() {
			bloom := module("bloom.so", "x", 0o755)
			search := module("search.so", "x", 0o755)
			module("empty.so", "", 0o755)
			module("plain.so", "x", 0o644)
			module("notes.txt", "x", 0o755)
			Expect(configLines(nil)).To(Equal(configLine(loadModule, bloom) + configLine(loadModule, search)))
			Expect(configLines(map[string]string{loadModule: search + " TIMEOUT 5"})).To(
				Equal(configLine(loadModule, bloom) + configLine(loadModule, search, "TIMEOUT", "5")))
		})

		It("reach the server, which says so if it cannot load one", func(ctx context.Context) {
			broken := module("broken.so", "no library", 0o755)
			_, err := loopbackAgent(ctx, specSettings(nil)).program.validate(ctx, nil, nil)
			Expect(err).To(MatchError(ContainSubstring("on: Can't load module from " + broken)))
		})
	})
})

var _ = Describe("A member's memory", func() {
	DescribeTable("limit is that of its container",
		func(file, content, fromSpec string, want int) {
			writeCgroup(file, content)
			GinkgoT().Setenv(protocol.EnvMemoryLimit, fromSpec)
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
		Expect(m.client.GetConfig(ctx, "maxmemory")).To(ConsistOf(strconv.Itoa(64 << 20)))

		writeCgroup("memory.max", strconv.Itoa(192<<20))
		applySettings(ctx, m, specSettings(nil))
		Expect(m.client.GetConfig(ctx, "maxmemory")).To(ConsistOf(strconv.Itoa(128 << 20)))

		report := applySettings(ctx, m, specSettings(map[string]string{"maxmemory": "2gb"}))
		Expect(report.Reasons).To(HaveKeyWithValue("maxmemory", ContainSubstring("192 MiB")))
		Expect(m.client.GetConfig(ctx, "maxmemory")).To(ConsistOf(strconv.Itoa(128 << 20)))
	})

	It("leaves room for the data beside the backlog, and says when it is full", func(ctx context.Context) {
		writeCgroup("memory.max", strconv.Itoa(64<<20))
		s := specSettings(map[string]string{"appendonly": "no", "save": ""})
		m := configuredMember(ctx, s)
		replica := configuredMember(ctx, s)
		Expect(replica.client.Follow(ctx, m.localAddress)).To(Succeed())
		awaitLink(ctx, replica)
		client := loggedIn(ctx, m.localAddress, "", "first")
		value := strings.Repeat("x", 50_000)

		By("writing 65 MB over 5 MB of keys")
		for i := range 1300 {
			Expect(client.Set(ctx, fmt.Sprint("key", i%100), value, 0).Err()).To(Succeed())
		}
		Expect(applySettings(ctx, m, s).Memory).To(Equal(protocol.Memory{Capped: true, Fits: true}))

		By("filling it")
		var refusal error
		for i := 0; refusal == nil && i < 2000; i++ {
			refusal = client.Set(ctx, fmt.Sprint("more", i), value, 0).Err()
		}
		Expect(refusal).To(MatchError(HavePrefix("OOM")))
		Expect(applySettings(ctx, m, s).Memory).To(Equal(protocol.Memory{Capped: true, Full: true}))
		Expect(applySettings(ctx, m, s).Memory.Full).To(BeTrue())

		Expect(client.FlushAll(ctx).Err()).To(Succeed())
		Expect(applySettings(ctx, m, s).Memory.Full).To(BeFalse())
	})
})

var _ = It("An agent adds no maxmemory, and keeps its majority, when the controller is rolled back", func() {
	var a agent
	current := protocol.Settings{Protocol: protocol.Version, Uncapped: true, Members: 4, Sentinels: 5}
	Expect(a.adoptSettings(current.Encode())).To(Succeed())
	Expect(a.adoptSettings(protocol.Settings{}.Encode())).To(Succeed())
	Expect(a.settings).To(And(HaveField("Uncapped", true), HaveField("Members", 4), HaveField("Sentinels", 5)))
})

var _ = It("A member evicts nothing when one edit lowers maxmemory and turns eviction off", func(ctx context.Context) {
	m := configuredMember(ctx, specSettings(map[string]string{"maxmemory-policy": "allkeys-lru"}))
	client := loggedIn(ctx, m.localAddress, "", "first")
	for i := range 100 {
		Expect(client.Set(ctx, fmt.Sprint("key", i), strings.Repeat("x", 100_000), 0).Err()).To(Succeed())
	}
	applySettings(ctx, m, specSettings(map[string]string{"maxmemory": "4mb"}))
	Expect(client.DBSize(ctx).Result()).To(BeEquivalentTo(100))
})

var _ = It("A member reports what it undoes, and nothing that the spec changes", func(ctx context.Context) {
	m := configuredMember(ctx, specSettings(map[string]string{"hz": "11"}))
	s := specSettings(map[string]string{"hz": "12"})
	s.Password = "second"
	applySettings(ctx, m, s)
	Expect(applySettings(ctx, m, s).Undone).To(BeZero())

	Expect(m.client.SetConfig(ctx, "hz", "13")).To(Succeed())
	Expect(m.client.Send(ctx, "ACL", "SETUSER", "default", ">backdoor")).To(Succeed())
	Expect(m.client.Send(ctx, "ACL", "SETUSER", "guest", "on")).To(Succeed())
	applySettings(ctx, m, s)
	Expect(applySettings(ctx, m, s).Undone).To(Equal(protocol.Undone{
		Count: 3, Latest: []string{"the user default", "the user guest", "the setting hz"},
	}))
})
