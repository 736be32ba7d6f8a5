package agent

import (
	"context"
	"crypto/tls"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/flotilla/flotilla/controllers/redis-controller/internal/conn"
	"github.com/flotilla/flotilla/controllers/redis-controller/internal/protocol"
	"github.com/flotilla/flotilla/controllers/redis-controller/internal/replication"
	"github.com/flotilla/flotilla/controllers/redis-controller/internal/server"
)

var _ = Describe("A sharded cluster that has been taken over", Ordered, func() {
	var (
		c           *shardedPods
		credentials protocol.Credentials
		// first has the INFO of each server once the cluster had formed.
		first []replication.Info
	)
	BeforeAll(func(ctx context.Context) {
		s := shardSettings()
		// A change of the announced port takes this long.
		s.Redis[protocol.NodeTimeoutSetting] = "3000"
		s.Isolated = false
		s.Sharding.SecureBus = false
		c = startShards(ctx, s)
		credentials = newCredentials()
		for _, pod := range c.pods {
			info, err := pod.client(ctx).Info(ctx)
			Expect(err).NotTo(HaveOccurred())
			first = append(first, info)
		}
	})

	setStage := func(stage protocol.Stage) {
		GinkgoHelper()
		c.change(func(s *protocol.Settings) {
			s.TLS = protocol.TLS{Stage: stage, PodDomain: "shop.pod", Current: credentials}
		})
	}

	// expectUndisturbed checks that each replica copies its first master at a port, and has not had to start over.
	expectUndisturbed := func(ctx context.Context, port int) {
		GinkgoHelper()
		infoOf := func(pod *shardPod) (replication.Info, error) {
			return server.FetchInfo(ctx, conn.ToMembers(c.settings), pod.address())
		}
		for shard, master := range c.pods[:3] {
			eventually(func(g Gomega) {
				info, err := infoOf(c.pods[shard+3])
				g.Expect(err).NotTo(HaveOccurred())
				g.Expect(info.MasterAddress()).To(Equal(conn.Address(master.ip, port)))
				g.Expect(info).To(HaveKeyWithValue("master_link_status", "up"))
				g.Expect(infoOf(master)).To(HaveKeyWithValue("sync_full", first[shard]["sync_full"]))
			})
		}
		for i, pod := range c.pods {
			Expect(pod.report().RunID).To(Equal(first[i]["run_id"]))
		}
	}

	// expectEndpoints checks where every server sends a client.
	expectEndpoints := func(ctx context.Context, config *tls.Config, byName bool) {
		GinkgoHelper()
		var wanted []string
		for _, pod := range c.pods {
			if byName && c.program.atLeast(7, 0) {
				wanted = append(wanted, conn.Address(c.settings.TLS.HostNameOf(pod.ip), protocol.RedisPort))
			} else {
				wanted = append(wanted, pod.address())
			}
		}

		dialer := conn.ToOutsider(conn.Login{Password: c.settings.Password}, config)
		for _, pod := range c.pods {
			eventually(func(g Gomega) {
				g.Expect(server.With(ctx, dialer, pod.address(), func(client *server.Client) error {
					var given []string
					for _, slots := range client.ClusterSlots(ctx).Val() { //nolint:staticcheck // Most clients use it.
						for _, node := range slots.Nodes {
							given = append(given, node.Addr)
						}
					}
					g.Expect(given).To(ConsistOf(wanted))
					g.Expect(client.Nodes(ctx)).To(HaveEach(HaveField("Port", protocol.RedisPort)))
					g.Expect(client.Send(ctx, "GET", keyOf((pod.shard+1)%3))).To(MatchError(HaveSuffix(wanted[(pod.shard+1)%3])))
					return nil
				})).To(Succeed())
			})
		}
	}

	It("secures its bus while it runs", func(ctx context.Context) {
		w := c.keepWriting(nil)
		expectUndisturbed(ctx, protocol.RedisPort)
		c.change(func(s *protocol.Settings) { s.Isolated = true })

		// The kubelet gives some pods their settings long before others.
		c.settings.Sharding.SecureBus = true
		for _, early := range c.pods[1:] {
			early.writeSettings(c.settings)
		}
		for _, early := range c.pods[1:] {
			Eventually(early.report, patience).Should(HaveField("Shard.Bus", protocol.BusPrepared))
		}
		w.awaitProgress()
		c.change(func(*protocol.Settings) {})

		expectUndisturbed(ctx, protocol.PeerPort)
		expectEndpoints(ctx, nil, false)
		w.expectNoLoss(ctx)
	})

	It("turns TLS on while it runs", func(ctx context.Context) {
		plain := c.keepWriting(nil)
		setStage(protocol.TLSAccepted)
		secure := c.keepWriting(applicationTLS(credentials))
		expectEndpoints(ctx, applicationTLS(credentials), false)

		setStage(protocol.TLSUsed)
		expectUndisturbed(ctx, protocol.RedisPort)
		expectEndpoints(ctx, applicationTLS(credentials), true)
		plain.expectNoLoss(ctx)

		setStage(protocol.TLSRequired)
		expectUndisturbed(ctx, protocol.RedisPort)
		expectEndpoints(ctx, applicationTLS(credentials), true)
		Expect(isServed(ctx, c.pods[0].address(), nil)).To(BeFalse())
		secure.expectNoLoss(ctx)
	})

	It("does not let a certificate of the clients' authority join the bus", func(ctx context.Context) {
		expectStrangersKeptOut(ctx, c, credentials)
	})

	It("turns TLS off again, by way of a relay that needs certificates", func(ctx context.Context) {
		secure := c.keepWriting(applicationTLS(credentials))
		c.change(func(s *protocol.Settings) {
			s.TLS.Stage = protocol.TLSUsed
			s.TLS.ClientCertificates = true
		})
		expectUndisturbed(ctx, protocol.RedisPort)
		secure.expectNoLoss(ctx)

		plain := c.keepWriting(nil)
		setStage(protocol.TLSAccepted)
		c.change(func(s *protocol.Settings) { s.TLS = protocol.TLS{} })
		expectUndisturbed(ctx, protocol.PeerPort)
		expectEndpoints(ctx, nil, false)
		plain.expectNoLoss(ctx)
	})
})
