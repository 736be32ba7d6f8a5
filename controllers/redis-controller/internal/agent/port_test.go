package agent

import (
	"bufio"
	"context"
	"crypto/tls"
	"crypto/x509"
	"fmt"
	"net"
	"slices"
	"strings"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"github.com/redis/go-redis/v9"

	"github.com/flotilla/flotilla/controllers/redis-controller/internal/conn"
	"github.com/flotilla/flotilla/controllers/redis-controller/internal/protocol"
	"github.com/flotilla/flotilla/controllers/redis-controller/internal/sentinel/switchover"
	"github.com/flotilla/flotilla/controllers/redis-controller/internal/server"
	"github.com/flotilla/flotilla/libs/kit/certs"
)

const testHostName = "127-0-0-1.shop.pod"

// newCredentials returns credentials from a new authority.
func newCredentials() protocol.Credentials {
	GinkgoHelper()
	authority, pairs, err := certs.Issue(fmt.Sprint(time.Now().UnixNano()),
		certs.Request{Name: "server", Hosts: []string{"*.shop.pod"}, Server: true, Client: true},
		certs.Request{Name: "client", Client: true})
	Expect(err).NotTo(HaveOccurred())

	return protocol.Credentials{
		Certificate: string(pairs[0].Certificate), Key: string(pairs[0].Key), Authority: string(authority),
		ClientCertificate: string(pairs[1].Certificate), ClientKey: string(pairs[1].Key),
	}
}

// applicationTLS verifies the server as an application does, and presents the client certificate if there is one.
func applicationTLS(credentials protocol.Credentials) *tls.Config {
	GinkgoHelper()
	config := &tls.Config{ServerName: testHostName, RootCAs: x509.NewCertPool()}
	Expect(config.RootCAs.AppendCertsFromPEM([]byte(credentials.Authority))).To(BeTrue())
	if credentials.ClientCertificate != "" {
		pair, err := tls.X509KeyPair([]byte(credentials.ClientCertificate), []byte(credentials.ClientKey))
		Expect(err).NotTo(HaveOccurred())
		config.Certificates = []tls.Certificate{pair}
	}
	return config
}

// dialAs returns a connection, with TLS unless config is nil. A refusal shows when it is first used.
func dialAs(ctx context.Context, address string, config *tls.Config) plainConnection {
	GinkgoHelper()
	socket := dialPlain(ctx, address).Conn
	Expect(socket.SetDeadline(time.Now().Add(2 * time.Minute))).To(Succeed())
	if config != nil {
		socket = tls.Client(socket, config)
	}
	return plainConnection{Conn: socket, replies: bufio.NewReader(socket)}
}

// isServed reports whether a new client can log in.
func isServed(ctx context.Context, address string, config *tls.Config) bool {
	GinkgoHelper()
	client := dialAs(ctx, address, config)
	// A server without TLS takes the handshake for the start of a command, and waits for the rest.
	Expect(client.SetDeadline(time.Now().Add(3 * time.Second))).To(Succeed())
	reply, _ := client.send("AUTH", "first")
	return reply == "+OK"
}

var _ = Describe("A member's port", func() {
	var (
		s           protocol.Settings
		credentials protocol.Credentials
	)
	BeforeEach(func() {
		s = specSettings(nil)
		credentials = newCredentials()
	})
	atStage := func(stage protocol.Stage) protocol.TLS {
		if stage == protocol.TLSOff {
			return protocol.TLS{}
		}
		return protocol.TLS{Stage: stage, Current: credentials, PodDomain: "shop.pod"}
	}
	// applyToBoth makes the replica connect anew after each member has changed.
	applyToBoth := func(ctx context.Context, first, second, master, replica *member) {
		GinkgoHelper()
		for _, m := range []*member{first, second} {
			pollWith(ctx, m, s)
			Expect(sendWords(ctx, replica.client, "CLIENT KILL TYPE master")).To(Succeed())
			awaitLink(ctx, replica)
			Expect(master.client.Info(ctx)).To(HaveKeyWithValue("sync_full", "1"))
		}
	}

	It("goes to TLS and back without a restart or a full sync", func(ctx context.Context) {
		master := podMaster(ctx, s)
		replica := podReplica(ctx, s, master)
		early := dialAs(ctx, master.listenAddress, nil)
		Expect(early.send("AUTH", "first")).To(Equal("+OK"))

		stages := []protocol.Stage{
			protocol.TLSAccepted, protocol.TLSUsed, protocol.TLSRequired,
			protocol.TLSUsed, protocol.TLSAccepted, protocol.TLSOff,
		}
		for i, stage := range stages {
			By(fmt.Sprint("going to stage ", stage))
			s.TLS = atStage(stage)
			if i%2 == 0 {
				applyToBoth(ctx, master, replica, master, replica)
			} else {
				applyToBoth(ctx, replica, master, master, replica)
			}

			Expect(isServed(ctx, master.listenAddress, nil)).To(Equal(stage != protocol.TLSRequired))
			Expect(isServed(ctx, master.listenAddress, applicationTLS(credentials))).To(Equal(stage != protocol.TLSOff))
			info, err := master.client.Info(ctx)
			Expect(err).NotTo(HaveOccurred())
			Expect(info.ConnectedReplicas()).To(ContainElement(replica.listenAddress))

			_, err = early.send("PING")
			Expect(err == nil).To(Equal(i < 2), "a plaintext connection lasts until plaintext is refused")
		}
	})

	It("closes plaintext connections before the server opens it, so that no replica is cut off twice",
		func(ctx context.Context) {
			s = specSettings(map[string]string{"slowlog-log-slower-than": "0", "slowlog-max-len": "10000"})
			master := podMaster(ctx, s)
			early := dialAs(ctx, master.listenAddress, nil)
			Expect(early.send("AUTH", "first")).To(Equal("+OK"))
			s.TLS = atStage(protocol.TLSUsed)
			pollWith(ctx, master, s)

			Expect(master.client.Send(ctx, "SLOWLOG", "RESET")).To(Succeed())
			s.TLS = atStage(protocol.TLSRequired)
			pollWith(ctx, master, s)

			entries, err := master.client.SlowLogGet(ctx, 10000).Result()
			Expect(err).NotTo(HaveOccurred())
			var commands []string
			for _, entry := range slices.Backward(entries) {
				commands = append(commands, strings.ToLower(strings.Join(entry.Args, " ")))
			}
			Expect(strings.Join(commands, "\n")).To(MatchRegexp(`(?s)client kill laddr .*config set tls-port`))
		})

	It("takes a new authority, and then client certificates, while replication goes on", func(ctx context.Context) {
		s.TLS = atStage(protocol.TLSRequired)
		master := podMaster(ctx, s)
		replica := podReplica(ctx, s, master)
		anonymous := applicationTLS(protocol.Credentials{Authority: credentials.Authority})
		early := dialAs(ctx, master.listenAddress, anonymous)
		Expect(early.send("AUTH", "first")).To(Equal("+OK"))

		By("asking for client certificates")
		s.TLS.ClientCertificates = true
		applyToBoth(ctx, master, replica, master, replica)
		Expect(early.send("PING")).Error().To(HaveOccurred())
		Expect(isServed(ctx, master.listenAddress, anonymous)).To(BeFalse())
		ofOldAuthority := dialAs(ctx, master.listenAddress, applicationTLS(credentials))
		Expect(ofOldAuthority.send("AUTH", "first")).To(Equal("+OK"))

		By("replacing the authority")
		next := newCredentials()
		s.TLS = s.TLS.Offer(next)
		applyToBoth(ctx, master, replica, master, replica)
		Expect(isServed(ctx, master.listenAddress, applicationTLS(credentials))).To(BeTrue())
		s.TLS = s.TLS.Switch()
		applyToBoth(ctx, master, replica, master, replica)
		Expect(ofOldAuthority.send("PING")).To(Equal("+PONG"))
		s.TLS = s.TLS.Settle()
		applyToBoth(ctx, master, replica, master, replica)

		Expect(isServed(ctx, master.listenAddress, applicationTLS(next))).To(BeTrue())
		oldClient := credentials
		oldClient.Authority = next.Authority
		Expect(isServed(ctx, master.listenAddress, applicationTLS(oldClient))).To(BeFalse())
		Expect(ofOldAuthority.send("PING")).Error().To(HaveOccurred())
	})

	It("is closed again to plaintext after a client has opened it", func(ctx context.Context) {
		s.TLS = atStage(protocol.TLSRequired)
		master := podMaster(ctx, s)
		Expect(master.client.SetConfig(ctx, "tls-port", closedPort)).To(Succeed())
		Expect(master.client.SetConfig(ctx, "port", master.port())).To(Succeed())

		pollWith(ctx, master, s)
		Expect(isServed(ctx, master.listenAddress, nil)).To(BeFalse())
		Expect(isServed(ctx, master.listenAddress, applicationTLS(credentials))).To(BeTrue())
	})

	It("keeps its certificate when the server refuses the next, and says so", func(ctx context.Context) {
		s.TLS = atStage(protocol.TLSRequired)
		master := podMaster(ctx, s)
		unfit := credentials
		unfit.Key = newCredentials().Key

		s.TLS = s.TLS.Offer(unfit)
		Expect(pollWith(ctx, master, s).TLSRefusal).NotTo(BeEmpty())
		Expect(isServed(ctx, master.listenAddress, applicationTLS(credentials))).To(BeTrue())

		s.TLS = s.TLS.Offer(credentials)
		Expect(pollWith(ctx, master, s).TLSRefusal).To(BeEmpty())
	})

	It("is trusted by our own dialer only with the cluster's certificate", func(ctx context.Context) {
		s.TLS = atStage(protocol.TLSRequired)
		master := podMaster(ctx, s)
		Expect(server.FetchInfo(ctx, conn.ToMembers(s), master.listenAddress)).To(HaveKeyWithValue("role", "master"))

		s.TLS.Current = newCredentials()
		s.TLS.Current.Authority = credentials.Authority
		_, err := server.FetchInfo(ctx, conn.ToMembers(s), master.listenAddress)
		Expect(err).To(MatchError(conn.ErrWrongCertificate))
	})

	DescribeTable("passes the clients of a former master on to the new one, for a moment",
		func(ctx context.Context, stage protocol.Stage, withTLS bool) {
			var config *tls.Config
			if withTLS {
				config = applicationTLS(credentials)
			}
			s.TLS = atStage(stage)
			former := podMaster(ctx, s)
			next := podReplica(ctx, s, former)
			pollWith(ctx, next, s)
			watcher := podSentinel(ctx, s)
			Expect(watcher.client.Announce(ctx, s, server.Announcement{Master: former.listenAddress})).To(Succeed())

			move := switchover.Switchover{
				Settings: s, Master: former.listenAddress, Target: next.listenAddress,
				Sentinels: []string{watcher.listenAddress},
			}
			Expect(move.Run(ctx)).To(Succeed())
			pollWith(ctx, former, s)

			client := dialAs(ctx, former.listenAddress, config)
			Expect(client.send("AUTH", "first")).To(Equal("+OK"))
			Expect(client.send("SET", "key", "value")).To(Equal("+OK"))
			Expect(next.client.Get(ctx, "key").Result()).To(Equal("value"))
			Expect(server.FetchInfo(ctx, conn.ToMembers(s), former.listenAddress)).To(HaveKeyWithValue("role", "slave"))

			By("being a replica to everyone afterwards")
			Eventually(func() error {
				pollWith(ctx, former, s)
				_, err := client.send("PING")
				return err
			}, "30s", "200ms").Should(HaveOccurred())
			client = dialAs(ctx, former.listenAddress, config)
			Expect(client.send("AUTH", "first")).To(Equal("+OK"))
			Expect(client.send("SET", "key", "value")).To(HavePrefix("-READONLY"))
		},
		Entry("in plaintext", protocol.TLSOff, false),
		Entry("with TLS", protocol.TLSRequired, true),
		Entry("in plaintext beside TLS", protocol.TLSUsed, false),
	)

	DescribeTable("is given by a Sentinel as a name that the certificate has, and to our own users as an address",
		func(ctx context.Context, respVersion int) {
			s.TLS = atStage(protocol.TLSRequired)
			master := podMaster(ctx, s)
			watcher := podSentinel(ctx, s)
			Expect(watcher.client.Announce(ctx, s, server.Announcement{Master: master.listenAddress})).To(Succeed())
			Expect(server.ObserveSentinel(ctx, conn.ToSentinels(s), watcher.listenAddress)).To(
				HaveField("Master", master.listenAddress))
			Expect(dialAs(ctx, watcher.listenAddress, nil).send("PING")).To(Equal("-ERR this server accepts only TLS"))

			client := redis.NewFailoverClient(&redis.FailoverOptions{
				MasterName:    protocol.MasterName,
				SentinelAddrs: []string{net.JoinHostPort(testHostName, watcher.port())},
				Password:      "first",
				Protocol:      respVersion,
				Dialer: func(ctx context.Context, network, address string) (net.Conn, error) {
					config := applicationTLS(credentials)
					config.ServerName, _ = conn.SplitAddress(address)
					dialer := tls.Dialer{Config: config}
					return dialer.DialContext(ctx, network, strings.Replace(address, testHostName, "127.0.0.1", 1))
				},
			})
			closeAfterSpec(client)
			Expect(client.Set(ctx, "key", "value", 0).Err()).To(Succeed())

			By("watching the master over TLS")
			Eventually(watcher.client.GetSentinelOptions, "30s").WithArguments(ctx).
				Should(HaveKeyWithValue("runid", master.info["run_id"]))
		},
		Entry("in RESP2", 2),
		Entry("in RESP3", 3),
	)
})
