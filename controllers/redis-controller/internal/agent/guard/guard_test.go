package guard

import (
	"context"
	"net"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/flotilla/flotilla/controllers/redis-controller/internal/conn"
	"github.com/flotilla/flotilla/controllers/redis-controller/internal/protocol"
	"github.com/flotilla/flotilla/controllers/redis-controller/internal/server"
	"github.com/flotilla/flotilla/libs/kit/kittest"
)

var _ = Describe("A guarded master with real replicas and Sentinels", func() {
	var (
		ctx       = context.Background()
		guard     *Guard
		members   []*kittest.Server
		sentinels []*kittest.Server
		// strangers are addresses that the guard must not log in at.
		strangers sync.Map
	)
	dial := func(address string) *server.Client {
		GinkgoHelper()
		client, err := server.Dial(ctx, conn.Dialer{}.WithReplyTimeout(time.Minute), address)
		Expect(err).NotTo(HaveOccurred())
		DeferCleanup(client.Close)
		return client
	}
	start := func(config string, args ...string) *kittest.Server {
		address := kittest.FreeAddress()
		_, port, _ := net.SplitHostPort(address)
		file := filepath.Join(GinkgoT().TempDir(), "conf")
		config += "\nbind 127.0.0.1\nport " + port + "\ndir " + filepath.Dir(file)
		config += "\nuser flotilla on >secret ~* &* +@all\n"
		Expect(os.WriteFile(file, []byte(config), 0o600)).To(Succeed())
		return kittest.StartServer(address, kittest.Tool("bin/redis-server"), append([]string{file}, args...)...)
	}
	startReplica := func() *kittest.Server {
		_, port, _ := net.SplitHostPort(members[0].Address)
		return start("save \"\"\nslaveof 127.0.0.1 " + port)
	}
	startSentinel := func() *kittest.Server {
		_, port, _ := net.SplitHostPort(members[0].Address)
		// They never fail over, so that a busy machine cannot make them.
		return start("sentinel monitor mymaster 127.0.0.1 "+port+" 9", "--sentinel")
	}
	stop := func(servers ...*kittest.Server) {
		for _, each := range servers {
			each.Kill()
		}
	}
	write := func() error {
		return server.With(ctx, conn.Dialer{}, members[0].Address, func(client *server.Client) error {
			return client.Incr(ctx, "n").Err()
		})
	}
	expectWrites := func() {
		GinkgoHelper()
		// For twice as long as the fence needs to close.
		Eventually(write, "90s", "100ms").MustPassRepeatedly(25).Should(Succeed())
	}
	expectRefusals := func() {
		GinkgoHelper()
		Eventually(write, "60s", "100ms").Should(MatchError(ContainSubstring("NOREPLICAS")))
		Expect(guard.Fenced()).To(BeTrue())
	}

	BeforeEach(func() {
		members = []*kittest.Server{start("save \"\"\nlua-time-limit 500")}
		members = append(members, startReplica(), startReplica())
		sentinels = []*kittest.Server{startSentinel(), startSentinel(), startSentinel()}
		inDNS := []string{sentinels[0].Address, sentinels[1].Address, sentinels[2].Address}
		guard = &Guard{
			LocalAddress:    members[0].Address,
			Address:         members[0].Address,
			LookUpSentinels: func(context.Context) []string { return slices.Clone(inDNS) },
			IsTrusted: func(_ context.Context, _ protocol.Settings, address string) bool {
				_, stranger := strangers.Load(address)
				// The guard takes connected Sentinels to listen on their usual port, where none of ours does.
				return !stranger && address != conn.LocalAddress(protocol.SentinelPort)
			},
		}
		guard.Configure(Config{Settings: protocol.Settings{
			SystemPassword: "secret", Isolated: true, Sentinel: map[string]string{"down-after-milliseconds": "2000"},
		}})
		running, cancel := context.WithCancel(ctx)
		DeferCleanup(cancel)
		go guard.Run(running)
		Eventually(guard.Sentinels, "60s").Should(HaveLen(3))
	})

	It("takes writes with no Sentinel, stops when a replica goes too, and resumes when another is in sync", func() {
		stop(sentinels...)
		expectWrites()
		subscriber := dial(members[0].Address).Subscribe(ctx, "news")
		Expect(subscriber.Receive(ctx)).NotTo(BeNil())
		stop(members[1])
		expectRefusals()
		Expect(subscriber.ReceiveTimeout(ctx, time.Minute)).Error().To(MatchError("EOF"))
		startReplica()
		expectWrites()
	})

	It("takes writes with no replica and two Sentinels, and stops with one", func() {
		stop(members[1], members[2], sentinels[0])
		expectWrites()
		stop(sentinels[1])
		expectRefusals()
	})

	It("is open again once it is a replica, with the user's own limit", func() {
		guard.Configure(Config{Settings: guard.Settings(), MinReplicas: "1"})
		stop(slices.Concat(sentinels, members[1:])...)
		expectRefusals()
		master := dial(members[0].Address)
		Eventually(master.Follow, "60s").WithArguments(ctx, protocol.DetachedAddress).Should(Succeed())
		Eventually(master.GetConfig, "60s").WithArguments(ctx, protocol.MinReplicasSetting).Should(
			HaveKeyWithValue(protocol.MinReplicasSetting, "1"))
	})

	It("sends its password to no stranger that poses as a replica", func() {
		stranger := start(`save ""`)
		strangers.Store(stranger.Address, true)
		client := dial(stranger.Address)
		Expect(client.Follow(ctx, members[0].Address)).To(Succeed())
		Eventually(client.Info, "60s").WithArguments(ctx).Should(HaveKeyWithValue("master_link_status", "up"))
		clients := func() string { return client.ClientList(ctx).Val() }
		Consistently(clients, "1s").ShouldNot(ContainSubstring("user=flotilla"))
	})

	It("does not acknowledge a write that waited while the server was stopped for longer than down-after", func() {
		sleeper := dial(members[0].Address)
		writer := dial(members[0].Address)
		expectWrites()
		go sleeper.Do(ctx, "DEBUG", "SLEEP", 6)
		Eventually(guard.Fenced, "5s").Should(BeTrue())
		Expect(writer.Incr(ctx, "n").Err()).NotTo(Succeed())
		expectWrites()
	})

	It("is fenced when a script ends that ran for longer than down-after, and then resumes", func() {
		runner := dial(members[0].Address)
		killer := dial(members[0].Address)
		expectWrites()
		connection := killer.ClientID(ctx).Val()
		go runner.Eval(ctx, "while true do end", nil)
		Eventually(guard.Fenced, "60s").Should(BeTrue())
		Expect(killer.ScriptKill(ctx).Err()).To(Succeed())
		// The fence closes every client's connection, and this client makes a new one.
		Eventually(func() (int64, error) { return killer.ClientID(ctx).Result() }, "60s").ShouldNot(Equal(connection))
		expectWrites()
	})
})
