package agent

import (
	"bufio"
	"context"
	"errors"
	"io"
	"net"
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"github.com/redis/go-redis/v9"

	"github.com/flotilla/flotilla/controllers/redis-controller/internal/conn"
	"github.com/flotilla/flotilla/controllers/redis-controller/internal/protocol"
	"github.com/flotilla/flotilla/controllers/redis-controller/internal/server"
)

// sendWords returns an error reply as the server gave it.
func sendWords(ctx context.Context, client *server.Client, command string) error {
	if err := client.Send(ctx, strings.Fields(command)...); err != nil {
		return errors.New(server.ReplyText(err))
	}
	return nil
}

func expectRights(ctx context.Context, client *server.Client, allowed, denied []string) {
	GinkgoHelper()
	for _, command := range allowed {
		Expect(sendWords(ctx, client, command)).To(Succeed(), command)
	}
	for _, command := range denied {
		Expect(sendWords(ctx, client, command)).To(MatchError(HavePrefix("NOPERM")), command)
	}
}

// plainConnection is a connection that no library replaces when the server closes it.
type plainConnection struct {
	net.Conn
	replies *bufio.Reader
}

func dialPlain(ctx context.Context, address string) plainConnection {
	GinkgoHelper()
	socket, err := (&net.Dialer{}).DialContext(ctx, "tcp", address)
	Expect(err).NotTo(HaveOccurred())
	closeAfterSpec(socket)
	return plainConnection{Conn: socket, replies: bufio.NewReader(socket)}
}

// send returns the first line of the reply.
func (c plainConnection) send(words ...string) (string, error) {
	if _, err := io.WriteString(c, conn.EncodeCommand(words)); err != nil {
		return "", err
	}
	reply, err := c.replies.ReadString('\n')
	return strings.TrimSpace(reply), err
}

var _ = Describe("A member's users", func() {
	var s protocol.Settings
	BeforeEach(func() { s = specSettings(nil) })

	It("keep clients from the others' rights, and the exporter and Sentinel from keys", func(ctx context.Context) {
		m := configuredMember(ctx, s)
		expectRights(ctx, loggedIn(ctx, m.localAddress, "", "first"),
			[]string{"SET key value", "CONFIG GET maxmemory", "ACL WHOAMI", "ACL LOG", "MODULE LIST"},
			[]string{"ACL SETUSER flotilla >mine", "ACL DELUSER flotilla", "REPLICAOF NO ONE", "FAILOVER"})
		reads := []string{"GET key", "SCAN 0", "KEYS *", "EVAL return 0", "RANDOMKEY", "FLUSHALL", "ACL LIST"}
		expectRights(ctx, loggedIn(ctx, m.localAddress, protocol.ExporterUser, s.PasswordOf(protocol.ExporterUser)),
			[]string{"INFO ALL", "CONFIG GET *", "SLOWLOG LEN", "LATENCY LATEST", "CLIENT SETNAME exporter"}, reads)
		expectRights(ctx, loggedIn(ctx, m.localAddress, protocol.SentinelUser, s.PasswordOf(protocol.SentinelUser)),
			[]string{"PING", "PUBLISH __sentinel__:hello x", "SLAVEOF NO ONE", "CONFIG REWRITE"}, reads)
	})

	It("are the only ones", func(ctx context.Context) {
		m := configuredMember(ctx, s)
		Expect(sendWords(ctx, m.client, "ACL SETUSER leftover on >secret ~* +@all")).To(Succeed())
		applySettings(ctx, m, s)
		Expect(listUsers(ctx, m.client)).To(And(HaveLen(len(m.wantedUsers())), Not(HaveKey("leftover"))))
	})

	It("join those of a custom command, and can be changed later", func(ctx context.Context) {
		a := loopbackAgent(ctx, s)
		a.command = []string{"redis-server"}
		m := loadedMember(a, "slave")
		runOnLoopback(m.agent, "user theirs on >secret ~* +@all\nuser flotilla-former on >secret\n")
		applySettings(ctx, m, s)
		Expect(listUsers(ctx, m.client)).To(And(HaveKey("theirs"), Not(HaveKey("flotilla-former"))))

		s.Password = "second"
		applySettings(ctx, m, s)
		loggedIn(ctx, m.localAddress, "", "second")
	})

	It("leave a revoked client nothing, and replication running", func(ctx context.Context) {
		master := configuredMember(ctx, s)
		replica := configuredMember(ctx, s)
		Expect(replica.client.Follow(ctx, master.localAddress)).To(Succeed())
		awaitLink(ctx, replica)
		shown, err := loggedIn(ctx, master.localAddress, "", "first").GetConfig(ctx, "masterauth")
		Expect(err).NotTo(HaveOccurred())
		asClient := dialPlain(ctx, master.localAddress)
		Expect(asClient.send("AUTH", "first")).To(Equal("+OK"))

		s.Password = "second"
		s.Rotation = s.Rotation.Start()
		for _, phase := range []protocol.Phase{protocol.Offering, protocol.Switching, protocol.Settled} {
			Expect(s.Rotation.Phase).To(Equal(phase))
			for _, m := range []*member{replica, master} {
				applySettings(ctx, m, s)
				// The replica has to log in anew while the two have different settings.
				Expect(sendWords(ctx, master.client, "CLIENT KILL TYPE slave")).To(Succeed())
				Eventually(master.client.Info, "60s").WithArguments(ctx).
					Should(HaveKeyWithValue("connected_slaves", "1"))
				awaitLink(ctx, replica)
			}
			s.Rotation = s.Rotation.Advance([]string{"127.0.0.1"})
		}

		Expect(asClient.send("PING")).Error().To(HaveOccurred())
		Expect(dialPlain(ctx, master.localAddress).send("AUTH", protocol.ReplicaUser, shown["masterauth"])).To(
			HavePrefix("-WRONGPASS"))
		Expect(master.client.Info(ctx)).To(HaveKeyWithValue("sync_full", "1"))
	})

	DescribeTable("keep a connection with the last replication password only if it is a pod's",
		func(ctx context.Context, podIP string, stays bool) {
			m := configuredMember(ctx, s)
			asReplica := dialPlain(ctx, m.localAddress)
			Expect(asReplica.send("AUTH", protocol.ReplicaUser, s.PasswordOf(protocol.ReplicaUser))).To(Equal("+OK"))

			s.Rotation = s.Rotation.Start()
			for s.Rotation.Phase != protocol.Settled {
				s.Rotation = s.Rotation.Advance([]string{podIP})
				applySettings(ctx, m, s)
			}
			_, err := asReplica.send("PING")
			Expect(err == nil).To(Equal(stays))
		},
		Entry("from a pod", "127.0.0.1", true),
		Entry("from elsewhere", "127.0.0.2", false),
	)

	It("are not needed to keep the exporter from keys", func(ctx context.Context) {
		m := configuredMember(ctx, s)
		Expect(sendWords(ctx, m.client, "SET key value")).To(Succeed())
		ours, theirs := net.Pipe()
		DeferCleanup(ours.Close)
		// The login that a server without users needs.
		dialer := conn.Dialer{}.As(conn.Login{Password: "first"})
		go relay(ctx, theirs, dialer, m.localAddress, m.program.exporterCommands())
		exporter := plainConnection{Conn: ours, replies: bufio.NewReader(ours)}

		Expect(exporter.send("client", "SETNAME", "redis_exporter")).To(Equal("+OK"))
		for _, command := range []string{"GET key", "SCAN 0", "CONFIG SET hz 1", "CONFIG"} {
			Expect(exporter.send(strings.Fields(command)...)).To(HavePrefix("-ERR unknown command"))
		}
		Expect(exporter.send("PING")).To(Equal("+PONG"))
	})
})

var _ = DescribeTable("The exporter's connection ends at what is no command",
	func(text string) {
		var forwarded strings.Builder
		Expect(forwardCommands(&forwarded, bufio.NewReader(strings.NewReader(text)), []string{"ping"})).NotTo(Succeed())
		Expect(forwarded.String()).To(BeEmpty())
	},
	Entry(nil, "GET key\r\n"), Entry(nil, "*0\r\n"), Entry(nil, "*1\r\n$-1\r\n"), Entry(nil, "*1\r\n$999999999\r\n"),
	Entry(nil, "*2\r\n$4\r\nPING\r\n"),
)

var _ = Describe("A Sentinel's clients", func() {
	var (
		s       protocol.Settings
		master  *member
		watcher *sentinel
	)
	BeforeEach(func(ctx context.Context) {
		s = specSettings(nil)
		master = configuredMember(ctx, s)
		watcher = newSentinel(loopbackAgent(ctx, s))
		runOnLoopback(watcher.agent, userLines(watcher.wantedUsers()), "--sentinel")
		Eventually(watcher.connect, "30s").WithArguments(ctx, watcher.localDialer()).ShouldNot(BeEmpty())
		Expect(watcher.applyUsers(ctx, watcher.localDialer(), watcher.users, watcher.wantedUsers())).To(Succeed())
		Expect(watcher.client.Announce(ctx, s, server.Announcement{Master: master.localAddress, Epoch: 1})).To(Succeed())
	})

	It("can discover, and change nothing", func(ctx context.Context) {
		expectRights(ctx, loggedIn(ctx, watcher.localAddress, "", ""), []string{
			"PING", "ROLE", "CLIENT SETNAME app", "SENTINEL MASTERS", "SENTINEL MASTER mymaster",
			"SENTINEL SLAVES mymaster", "SENTINEL REPLICAS mymaster", "SENTINEL SENTINELS mymaster",
			"SENTINEL GET-MASTER-ADDR-BY-NAME mymaster",
		}, []string{
			"SENTINEL FAILOVER mymaster", "SENTINEL RESET *", "SENTINEL REMOVE mymaster",
			"SENTINEL SET mymaster quorum 1",
			"SENTINEL IS-MASTER-DOWN-BY-ADDR 127.0.0.1 1 99 *", "SENTINEL FLUSHCONFIG", "SENTINEL CONFIG GET *",
			"PUBLISH __sentinel__:hello x", "CLIENT KILL TYPE normal", "CLIENT PAUSE 1", "ACL LIST", "SHUTDOWN",
		})

		client := redis.NewFailoverClient(&redis.FailoverOptions{
			MasterName: protocol.MasterName, SentinelAddrs: []string{watcher.localAddress}, Password: "first",
		})
		closeAfterSpec(client)
		Expect(client.Set(ctx, "key", "value", 0).Err()).To(Succeed())
	})

	It("hear of changes, but not the password that Sentinel is given", func(ctx context.Context) {
		events := loggedIn(ctx, watcher.localAddress, "", "").PSubscribe(ctx, "*")
		closeAfterSpec(events)
		messages := events.Channel()
		var heard []string

		hear := func() []string {
			// Something to hear, once the client has subscribed.
			Expect(sendWords(ctx, watcher.client, "SENTINEL SET mymaster parallel-syncs 7")).To(Succeed())
			for len(messages) > 0 {
				heard = append(heard, (<-messages).Payload)
			}
			return heard
		}
		Eventually(hear, "30s").Should(ContainElement(HaveSuffix("parallel-syncs 7")))

		Expect(watcher.applyOptions(ctx)).To(Succeed())
		Eventually(func() []string {
			Expect(sendWords(ctx, watcher.client, "SENTINEL SET mymaster failover-timeout 4321")).To(Succeed())
			return hear()
		}, "30s").Should(ContainElement(HaveSuffix("4321")))
		Expect(heard).NotTo(ContainElement(ContainSubstring(s.PasswordOf(protocol.SentinelUser))))
	})

	It("leave failovers to Sentinel, whose user has the rights for one", func(ctx context.Context) {
		replica := configuredMember(ctx, s)
		Expect(replica.client.Follow(ctx, master.localAddress)).To(Succeed())
		awaitLink(ctx, replica)
		Expect(watcher.client.ResetSentinel(ctx)).To(Succeed())
		Eventually(sendWords, "60s").WithArguments(ctx, watcher.client, "SENTINEL FAILOVER mymaster").Should(Succeed())

		Eventually(watcher.client.SentinelState, "60s").WithArguments(ctx).
			Should(HaveField("Master", replica.localAddress))
		Expect(replica.client.Do(ctx, "ACL", "LOG").Result()).NotTo(
			ContainElement(ContainElement(protocol.SentinelUser)))
	})
})

var _ = It("A Sentinel's log shows no password, however it is split", func() {
	const text = "1:X # +set master mymaster 10.0.0.1 6379 auth-pass hunter2\n1:X # +sdown\n"
	for at := range len(text) {
		var shown strings.Builder
		filter := &redactingWriter{out: &shown}
		Expect(io.WriteString(filter, text[:at])).To(Equal(at))
		Expect(io.WriteString(filter, text[at:])).To(Equal(len(text) - at))
		Expect(shown.String()).To(Equal(strings.Replace(text, "hunter2", "***", 1)))
	}
})
