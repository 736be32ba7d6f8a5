package importer_test

import (
	"context"
	"crypto/tls"
	"crypto/x509"
	"fmt"
	"log"
	"path/filepath"
	"strconv"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"github.com/redis/go-redis/v9"

	"github.com/flotilla/flotilla/controllers/redis-controller/internal/conn"
	"github.com/flotilla/flotilla/controllers/redis-controller/internal/importer"
	"github.com/flotilla/flotilla/controllers/redis-controller/internal/protocol"
	"github.com/flotilla/flotilla/controllers/redis-controller/internal/psync"
	"github.com/flotilla/flotilla/controllers/redis-controller/internal/redistest"
	"github.com/flotilla/flotilla/libs/kit/kittest"
)

var ctx = context.Background()

var _ = BeforeEach(func() {
	log.SetOutput(GinkgoWriter)
	SetDefaultEventuallyTimeout(redistest.Timeout)
})

// fixture is an importer, and the real server that follows it.
type fixture struct {
	*importer.Importer
	member *redistest.Server
	stop   func()
}

func startImport(source importer.Source) *fixture {
	f := &fixture{Importer: importer.New(source), member: redistest.Start()}
	f.stop = redistest.Run(f.Run)
	f.member.Follow(redistest.Serve(psync.Master{Sync: f.Sync, Control: f.Control}))
	return f
}

func plain(master *redistest.Server) importer.Source {
	return importer.Source{Source: protocol.Source{Address: master.Address}}
}

func (f *fixture) catchUp() {
	GinkgoHelper()
	f.member.AwaitPosition(func() protocol.Position { return f.Report().Position })
}

func (f *fixture) freeze() {
	GinkgoHelper()
	reply, err := f.Control(ctx, protocol.CutOverFreeze)
	Expect(err).NotTo(HaveOccurred())

	var last psync.Position
	Expect(fmt.Sscan(reply, &last.ID, &last.Offset)).To(Equal(2))
	f.member.AwaitPosition(last.ForReport)
}

func (f *fixture) cutOver() {
	GinkgoHelper()
	f.freeze()
	Expect(f.Control(ctx, protocol.CutOverCommit)).To(Equal("OK"))
	f.member.Do("REPLICAOF", "NO", "ONE")
	Expect(f.Control(ctx, protocol.CutOverRetire)).To(Equal("OK"))
}

func tryWrite(server *redistest.Server) func() error {
	return func() error { return server.Client.Set(ctx, "probe", 1, 0).Err() }
}

var refuseWrites = MatchError(HavePrefix("NOREPLICAS"))

var _ = Describe("An import", func() {
	It("follows a master through its Sentinel and a failover, unseen, and cuts over with every write", func() {
		master := redistest.Start()
		replica := redistest.Start()
		replica.Follow(master.Address)
		master.FillWithEveryType("a")
		replica.CatchUp(master)
		replica.Do("CONFIG", "RESETSTAT")
		sentinel := redistest.StartSentinel(master)
		source := importer.Source{Source: protocol.Source{Address: sentinel.Address, MasterName: "mymaster"}}
		f := startImport(source)
		f.catchUp()

		failOver := func() error { return sentinel.Client.Do(ctx, "SENTINEL", "FAILOVER", "mymaster").Err() }
		Eventually(failOver).Should(Succeed())
		Eventually(master.Info).Should(HaveKeyWithValue("master_link_status", "up"))
		master, replica = replica, master
		f.member.CatchUp(master)

		By("having the Sentinel read the master's list of replicas again")
		sentinel.Do("SENTINEL", "RESET", "mymaster")
		listed := func() []any { return sentinel.Client.Do(ctx, "SENTINEL", "REPLICAS", "mymaster").Val().([]any) }
		Eventually(listed).ShouldNot(BeEmpty())
		Expect(master.Info().Int("connected_slaves")).To(BeEquivalentTo(2))
		Expect(listed()).To(HaveLen(1))

		stop := master.KeepWriting("counter")
		Eventually(func() error { return f.member.Client.Get(ctx, "counter").Err() }).Should(Succeed())
		f.cutOver()

		Expect(f.member.Do("GET", "counter")).To(Equal(strconv.FormatInt(stop(), 10)))
		Eventually(func() error {
			return sentinel.Client.Do(ctx, "SENTINEL", "GET-MASTER-ADDR-BY-NAME", "mymaster").Err()
		}).Should(MatchError(redis.Nil))
		Eventually(func() (any, error) { return master.Client.Do(ctx, "DEBUG", "DIGEST").Result() }).
			Should(Equal(f.member.Digest()))

		By("refusing writes for good, even on a replica that is promoted")
		f.stop()
		Eventually(tryWrite(master)).Should(refuseWrites)
		Eventually(func() error { return replica.Client.Do(ctx, "REPLICAOF", "NO", "ONE").Err() }).Should(Succeed())
		Eventually(tryWrite(replica)).Should(refuseWrites)
	})

	DescribeTable("leaves the source as it was if the cut-over is not committed",
		func(end func(*fixture)) {
			master := redistest.Start("min-replicas-to-write 1")
			f := startImport(plain(master))
			f.Lease = 2 * time.Second
			f.catchUp()
			f.freeze()
			Expect(tryWrite(master)()).To(refuseWrites)

			end(f)

			Eventually(tryWrite(master)).Should(Succeed())
			Expect(master.Do("CONFIG", "GET", "min-replicas-to-write")).To(Equal("[min-replicas-to-write 1]"))
			Expect(f.Control(ctx, protocol.CutOverCommit)).Error().To(HaveOccurred())
		},
		Entry("when the controller goes silent", func(*fixture) {}),
		Entry("when the controller gives up", func(f *fixture) {
			Expect(f.Control(ctx, protocol.CutOverThaw)).To(Equal("OK"))
		}),
		Entry("when the importer is stopped", func(f *fixture) { f.stop() }),
	)

	It("never lets a script write to a source after its freeze", func() {
		master := redistest.Start()
		f := startImport(plain(master))
		f.catchUp()
		runScript := func() error { return master.Client.Eval(ctx, "return redis.call('INCR', 'key')", nil).Err() }
		Expect(runScript()).To(Succeed())

		_, err := f.Control(ctx, protocol.CutOverFreeze)

		if redistest.IsVersion6() {
			Expect(err).To(MatchError(HavePrefix("the source has run Lua scripts")))
		} else {
			Expect(err).NotTo(HaveOccurred())
			Expect(runScript()).To(MatchError(ContainSubstring("NOREPLICAS")))
		}
	})

	It("thaws a replica that has been promoted and has dropped its clients meanwhile", func() {
		master := redistest.Start()
		replica := redistest.Start()
		replica.Follow(master.Address)
		replica.CatchUp(master)
		f := startImport(plain(master))
		f.catchUp()
		f.freeze()
		replica.Do("REPLICAOF", "NO", "ONE")
		replica.Do("CLIENT", "KILL", "TYPE", "normal")

		Expect(f.Control(ctx, protocol.CutOverThaw)).To(Equal("OK"))
		Expect(tryWrite(replica)()).To(Succeed())
	})

	It("thaws a source that an earlier process has frozen", func() {
		master := redistest.Start()
		f := startImport(plain(master))
		f.catchUp()
		f.freeze()
		Expect(f.Control(ctx, protocol.CutOverCommit)).To(Equal("OK"))

		Expect(importer.New(plain(master)).Control(ctx, protocol.CutOverThaw)).To(Equal("OK"))
		Expect(tryWrite(master)()).To(Succeed())
	})

	DescribeTable("says why a source cannot be frozen, and changes nothing",
		func(config, cause string) {
			master := redistest.Start(config)
			f := startImport(plain(master))
			f.catchUp()

			Expect(f.Control(ctx, protocol.CutOverFreeze)).Error().To(MatchError(ContainSubstring(cause)))
			Expect(f.Control(ctx, protocol.CutOverCommit)).Error().To(HaveOccurred())
			Expect(tryWrite(master)()).To(Succeed())
			Expect(f.Control(ctx, protocol.CutOverThaw)).To(Equal("OK"))
		},
		Entry(nil, `rename-command CONFIG ""`, "must allow CONFIG"),
		Entry(nil, "min-replicas-max-lag 0", "min-replicas-max-lag above 0"),
	)

	DescribeTable("says why a source cannot be followed",
		func(config, cause string) {
			f := startImport(plain(redistest.Start(config)))
			Eventually(f.Report).Should(HaveField("Problem", ContainSubstring(cause)))
		},
		Entry(nil, `rename-command PSYNC ""`, "the source refuses PSYNC"),
		Entry(nil, "requirepass secret", "refuses the password"),
		Entry(nil, "replicaof 127.0.0.1 1", "it is a replica"),
	)

	It("logs in as a user, over TLS that it verifies", func() {
		dir := GinkgoT().TempDir()
		issued := kittest.NewAuthority().Issue(time.Hour, "source.example")
		kittest.WriteFiles(dir, issued)
		address := kittest.FreeAddress()
		_, port := conn.SplitAddress(address)
		master := redistest.Start("tls-port "+port, "tls-auth-clients no", "user mover on >secret ~* &* +@all",
			"tls-cert-file "+filepath.Join(dir, "tls.crt"), "tls-key-file "+filepath.Join(dir, "tls.key"))
		master.FillWithEveryType("a")
		master.Do("CONFIG", "RESETSTAT")

		source := importer.Source{Source: protocol.Source{Address: address, User: "mover"}, Password: "secret"}
		source.Config = &tls.Config{RootCAs: x509.NewCertPool()}
		source.Config.RootCAs.AppendCertsFromPEM(issued["ca.crt"])
		Eventually(startImport(source).Report).Should(HaveField("Problem", ContainSubstring("certificate")))

		source.ServerName = "source.example"
		f := startImport(source)
		f.catchUp()
		digest := master.Digest()
		f.cutOver()
		Expect(f.member.Digest()).To(Equal(digest))
	})

	It("gives nothing to a server without the cluster's password", func() {
		master := redistest.Start()
		running := importer.New(plain(master))
		address := redistest.Serve(psync.Master{Sync: running.Sync, Control: running.Control})

		for _, login := range []conn.Login{{}, {User: protocol.ReplicaUser, Password: "guess"}} {
			link, err := psync.Dial(ctx, conn.ToOutsider(login, nil), address, "")
			Expect(err).NotTo(HaveOccurred())
			DeferCleanup(link.Close)
			Expect(link.RequestSnapshot()).Error().To(MatchError(ContainSubstring("NOAUTH")))
			Expect(link.Ask(protocol.CutOverFreeze)).Error().To(MatchError(ContainSubstring("NOAUTH")))
		}
	})
})
