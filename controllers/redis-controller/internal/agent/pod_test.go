package agent

import (
	"context"
	"os"
	"path/filepath"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/flotilla/flotilla/controllers/redis-controller/internal/agent/core"
	"github.com/flotilla/flotilla/controllers/redis-controller/internal/protocol"
)

// The fixtures in this file start a server as a pod's agent does, with a socket for the agent and a port for clients.

func socketAgent(ctx context.Context, s protocol.Settings) *agent {
	GinkgoHelper()
	a := loopbackAgent(ctx, s)
	a.localAddress = filepath.Join(a.runDir, "server.sock")
	return a
}

func runUntilCleanup(command ...string) *process {
	GinkgoHelper()
	running, err := startProcess(GinkgoWriter, command...)
	Expect(err).NotTo(HaveOccurred())
	DeferCleanup(func() {
		_ = running.Kill() // The spec may have stopped it.
		<-running.exited
	})
	return running
}

// launchMember starts a detached member on a volume, and returns before its agent has configured it.
func launchMember(ctx context.Context, s protocol.Settings, dir string) *member {
	GinkgoHelper()
	m := newMember(socketAgent(ctx, s), dir)
	record, err := m.prepareVolume(ctx)
	Expect(err).NotTo(HaveOccurred())
	file, err := m.writeStartupConfig(ctx, record)
	Expect(err).NotTo(HaveOccurred())

	m.process = runUntilCleanup(m.program.path, file, "--bind", "127.0.0.1")
	return m
}

// pollWith has a member act on new settings and on its server's role, and returns its report.
func pollWith(ctx context.Context, m *member, s protocol.Settings) protocol.Report {
	GinkgoHelper()
	Eventually(func(g Gomega) {
		info, err := m.connect(ctx, m.localDialer())
		g.Expect(err).NotTo(HaveOccurred())
		g.Expect(info.IsLoading()).To(BeFalse())
		m.core.Handle(time.Now(), core.SettingsRead{Settings: s})
		m.core.Handle(time.Now(), core.Observed{Info: info})
	}, "30s").Should(Succeed())
	return applySettings(ctx, m, s)
}

func podMaster(ctx context.Context, s protocol.Settings) *member {
	GinkgoHelper()
	m := launchMember(ctx, s, GinkgoT().TempDir())
	pollWith(ctx, m, s)
	Expect(m.client.Promote(ctx)).To(Succeed())
	pollWith(ctx, m, s)
	return m
}

func podReplica(ctx context.Context, s protocol.Settings, master *member) *member {
	GinkgoHelper()
	m := launchMember(ctx, s, GinkgoT().TempDir())
	pollWith(ctx, m, s)
	Expect(m.client.Follow(ctx, master.listenAddress)).To(Succeed())
	awaitLink(ctx, m)
	return m
}

func podSentinel(ctx context.Context, s protocol.Settings) *sentinel {
	GinkgoHelper()
	watcher := newSentinel(socketAgent(ctx, s))
	Expect(watcher.wantedTLSFiles().write(watcher.runDir)).To(Succeed())

	file := filepath.Join(watcher.runDir, "sentinel.conf")
	text := watcher.portLines() + configLine("bind", "127.0.0.1") + configLine("dir", watcher.runDir)
	Expect(os.WriteFile(file, []byte(text+userLines(watcher.wantedUsers())), 0o600)).To(Succeed())
	runUntilCleanup(watcher.program.path, file, "--sentinel")

	Eventually(watcher.connect, "30s").WithArguments(ctx, watcher.localDialer()).ShouldNot(BeEmpty())
	Expect(watcher.applyAccess(ctx)).To(Succeed())
	Expect(watcher.applyPort(ctx)).To(Succeed())
	return watcher
}
