package agent

import (
	"context"
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/flotilla/flotilla/controllers/redis-controller/internal/conn"
	"github.com/flotilla/flotilla/controllers/redis-controller/internal/protocol"
	"github.com/flotilla/flotilla/controllers/redis-controller/internal/server"
)

func userWith(name, rules string) protocol.User {
	return protocol.User{Name: name, Password: "secret", Rights: protocol.Rights{Rules: strings.Fields(rules)}}
}

var _ = Describe("The users from the spec", func() {
	var s protocol.Settings
	BeforeEach(func() { s = specSettings(nil) })

	It("have their rules from the server's first second", func(ctx context.Context) {
		s.Users = []protocol.User{userWith("cart", `~cart:* ~"quoted\ &news +@read +@write +publish`)}
		m := launchMember(ctx, s, GinkgoT().TempDir())
		system := conn.ToMembers(s)
		Eventually(server.With, "30s").WithArguments(ctx, system, m.listenAddress, func(c *server.Client) error {
			return c.Promote(ctx)
		}).Should(Succeed())

		client := dialPlain(ctx, m.listenAddress)
		Expect(client.send("AUTH", "cart", "secret")).To(Equal("+OK"))
		Expect(client.send("SET", "cart:1", "x")).To(Equal("+OK"))
		Expect(client.send("SET", `"quoted\`, "x")).To(Equal("+OK"))
		Expect(client.send("PUBLISH", "news", "x")).To(Equal(":0"))
		Expect(client.send("CLIENT", "SETNAME", "app")).To(Equal("+OK"))
		Expect(client.send("GET", "other")).To(HavePrefix("-NOPERM"))
		Expect(client.send("PUBLISH", "other", "x")).To(HavePrefix("-NOPERM"))
	})

	DescribeTable("cannot break replication or read its password",
		func(ctx context.Context, rules string) {
			s.Users = []protocol.User{userWith("app", rules)}
			s.DefaultRights.Rules = strings.Fields(rules)
			m := podMaster(ctx, s)

			for user, password := range map[string]string{"app": "secret", "default": "first"} {
				client := loggedIn(ctx, m.listenAddress, user, password)
				expectRights(ctx, client, []string{"SET key value"}, []string{
					"CONFIG GET masterauth", "CONFIG SET min-slaves-to-write 0", "ACL LIST", "ACL SETUSER app +@all",
					"REPLICAOF NO ONE", "SLAVEOF NO ONE", "FAILOVER", "SYNC", "PSYNC ? -1", "REPLCONF listening-port 1",
					"CLIENT KILL TYPE slave", "CLIENT PAUSE 1", "CLIENT UNPAUSE", "MONITOR", "SLOWLOG GET", "SHUTDOWN",
				})
				// Later versions refuse these before they look at the user's rights.
				Expect(sendWords(ctx, client, "DEBUG SLEEP 0")).NotTo(Succeed())
				Expect(sendWords(ctx, client, "MODULE LIST")).NotTo(Succeed())
			}
		},
		Entry(nil, "~* &* +@all"),
		Entry(nil, "allkeys allchannels allcommands"),
		Entry(nil, "~* +set +info +@dangerous +@slow +@connection"),
		Entry(nil, "~* +set +info +config|get +client|kill +acl|setuser +replicaof"),
	)

	It("keep their last good rules while the server refuses the next, also after a restart", func(ctx context.Context) {
		user := userWith("app", "~* +info +sett")
		user.Rights.LastGoodRules = []string{"~*", "+info", "+get"}
		s.Users = []protocol.User{user, userWith("new", "+@raed")}
		m := podMaster(ctx, s)

		Expect(pollWith(ctx, m, s).RefusedRules).To(And(
			HaveKeyWithValue("app", ContainSubstring("+sett")),
			HaveKeyWithValue("new", ContainSubstring("+@raed"))))
		client := dialPlain(ctx, m.listenAddress)
		Expect(client.send("AUTH", "app", "secret")).To(Equal("+OK"))
		Expect(client.send("GET", "key")).To(Equal("$-1"))
		Expect(client.send("AUTH", "new", "secret")).To(Equal("+OK"))
		Expect(client.send("GET", "key")).To(HavePrefix("-NOPERM"))
	})

	It("have both passwords during an overlap, and lose their connections when it ends", func(ctx context.Context) {
		s.Users = []protocol.User{userWith("app", "+@read"), userWith("other", "+@read")}
		m := podMaster(ctx, s)
		app := dialPlain(ctx, m.listenAddress)
		Expect(app.send("AUTH", "app", "secret")).To(Equal("+OK"))
		other := dialPlain(ctx, m.listenAddress)
		Expect(other.send("AUTH", "other", "secret")).To(Equal("+OK"))

		s.Users[0].Password = "next"
		s.Users[0].OldPasswords = protocol.OldPasswords{{Password: "secret"}}
		pollWith(ctx, m, s)
		Expect(app.send("PING")).To(Equal("+PONG"))
		for _, password := range []string{"secret", "next"} {
			Expect(dialPlain(ctx, m.listenAddress).send("AUTH", "app", password)).To(Equal("+OK"))
		}

		s.Users[0].OldPasswords = nil
		pollWith(ctx, m, s)
		Expect(app.send("PING")).Error().To(HaveOccurred())
		Expect(dialPlain(ctx, m.listenAddress).send("AUTH", "app", "secret")).To(HavePrefix("-WRONGPASS"))
		Expect(other.send("PING")).To(Equal("+PONG"))

		By("removing a user")
		s.Users = s.Users[:1]
		pollWith(ctx, m, s)
		Expect(other.send("PING")).Error().To(HaveOccurred())
		Expect(listUsers(ctx, m.client)).NotTo(HaveKey("other"))
	})

	It("are disconnected by the fence, even while one of them is still to be made", func(ctx context.Context) {
		s.Users = []protocol.User{userWith("app", "+@read")}
		m := podMaster(ctx, s)
		app := dialPlain(ctx, m.listenAddress)
		Expect(app.send("AUTH", "app", "secret")).To(Equal("+OK"))

		s.Users = []protocol.User{userWith("new", "+@read"), s.Users[0]}
		Expect(m.client.Fence(ctx, s)).To(Succeed())
		Expect(app.send("PING")).Error().To(HaveOccurred())
	})

	It("end what the default user began before it was limited", func(ctx context.Context) {
		m := podMaster(ctx, s)
		watching := dialPlain(ctx, m.listenAddress)
		Expect(watching.send("AUTH", "first")).To(Equal("+OK"))
		Expect(watching.send("MONITOR")).To(Equal("+OK"))

		s.DefaultRights.Rules = []string{"+get"}
		pollWith(ctx, m, s)
		Expect(m.client.Do(ctx, "CLIENT", "LIST").Text()).NotTo(ContainSubstring("user=default"))
	})

	It("cannot move the master by publishing as a Sentinel would", func(ctx context.Context) {
		s.Users = []protocol.User{userWith("app", "&* +publish")}
		m := podMaster(ctx, s)
		watcher := podSentinel(ctx, s)
		Expect(watcher.client.Announce(ctx, s, server.Announcement{Master: m.listenAddress})).To(Succeed())

		client := dialPlain(ctx, m.listenAddress)
		Expect(client.send("AUTH", "app", "secret")).To(Equal("+OK"))
		hello := "127.0.0.1,1," + strings.Repeat("a", 40) + ",99,mymaster,127.0.0.1,1,99"
		Eventually(client.send, "30s").WithArguments("PUBLISH", "__sentinel__:hello", hello).Should(Equal(":1"))
		Consistently(watcher.client.SentinelState, "500ms").WithArguments(ctx).
			Should(HaveField("Master", m.listenAddress))
	})

	It("can turn the default user off, while replication goes on", func(ctx context.Context) {
		s.Password = ""
		master := podMaster(ctx, s)
		anonymous := dialPlain(ctx, master.listenAddress)
		Expect(anonymous.send("PING")).To(Equal("+PONG"))

		s.DefaultRights.Disabled = true
		pollWith(ctx, master, s)
		Expect(anonymous.send("PING")).Error().To(HaveOccurred())
		Expect(dialPlain(ctx, master.listenAddress).send("GET", "key")).To(HavePrefix("-NOAUTH"))
		Expect(dialPlain(ctx, master.listenAddress).send("AUTH", "default", "")).To(HavePrefix("-WRONGPASS"))
		podReplica(ctx, s, master)
	})

	DescribeTable("lose no transaction in a restart",
		func(ctx context.Context, rights protocol.Rights) {
			s.DefaultRights = rights
			s.Users = []protocol.User{userWith("app", "~* +@all")}
			dir := GinkgoT().TempDir()
			Expect(volume(dir).writeRecord(protocol.Record{AOF: true}, true)).To(Succeed())
			m := launchMember(ctx, s, dir)
			pollWith(ctx, m, s)
			Expect(m.client.Promote(ctx)).To(Succeed())

			transaction := loggedIn(ctx, m.listenAddress, "app", "secret").TxPipeline()
			transaction.Set(ctx, "a", "1", 0)
			transaction.Set(ctx, "b", "2", 0)
			Expect(transaction.Exec(ctx)).Error().NotTo(HaveOccurred())
			Expect(m.process.stop()).To(Succeed())

			restarted := launchMember(ctx, s, dir)
			pollWith(ctx, restarted, s)
			Expect(restarted.client.DBSize(ctx).Result()).To(BeEquivalentTo(2))
		},
		Entry("with the default user off", protocol.Rights{Disabled: true}),
		Entry("with the default user limited", protocol.Rights{Rules: []string{"+get"}}),
	)
})
