package agent

import (
	"cmp"
	"context"
	"os"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/flotilla/flotilla/controllers/redis-controller/internal/conn"
	"github.com/flotilla/flotilla/controllers/redis-controller/internal/protocol"
	"github.com/flotilla/flotilla/controllers/redis-controller/internal/server"
)

// A takeover keeps the predecessor's image, which is Redis 5 by default. These specs run on such a
// server if FLOTILLA_REDIS_5 names its binary. Otherwise the agent takes the usual one for Redis 5.

var _ = Describe("A server before 6.2", func() {
	var (
		s protocol.Settings
		m *member
	)
	BeforeEach(func(ctx context.Context) {
		s = specSettings(nil)
		s.Isolated = false

		a := loopbackAgent(ctx, s)
		a.program = program{path: cmp.Or(os.Getenv("FLOTILLA_REDIS_5"), a.program.path), major: 5}
		m = startMaster(ctx, a)
	})

	It("gets a new password without users", func(ctx context.Context) {
		s.Password = "second"
		report := applySettings(ctx, m, s)
		Expect(report.Users).To(BeFalse())
		Expect(report.Reasons).To(BeEmpty())

		Expect(loggedIn(ctx, m.localAddress, "", "second").GetConfig(ctx, "masterauth")).To(ConsistOf("second"))
		revoked := conn.Dialer{}.As(conn.Login{Password: "first"})
		Expect(server.Dial(ctx, revoked, m.localAddress)).Error().To(MatchError(conn.ErrLoginRefused))
	})

	It("accepts writes again after a switchover that died, but not during one", func(ctx context.Context) {
		Expect(m.client.SetConfig(ctx, protocol.MinReplicasSetting, protocol.MinReplicasPaused)).To(Succeed())
		m.config.lastUnpaused = time.Now().Add(time.Hour)
		applySettings(ctx, m, s)
		Expect(m.client.Send(ctx, "SET", "key", "1")).To(MatchError(ContainSubstring("NOREPLICAS")))

		m.config.lastUnpaused = time.Now().Add(-abandonedPauseTimeout)
		applySettings(ctx, m, s)
		Expect(m.client.Send(ctx, "SET", "key", "1")).To(Succeed())
	})
})
