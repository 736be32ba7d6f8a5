package switchover

import (
	"cmp"
	"context"
	"os"
	"sync"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/flotilla/flotilla/controllers/redis-controller/internal/conn"
	"github.com/flotilla/flotilla/controllers/redis-controller/internal/protocol"
	"github.com/flotilla/flotilla/controllers/redis-controller/internal/server"
	"github.com/flotilla/flotilla/libs/kit/kittest"
)

var _ = Describe("On real servers", func() {
	var (
		ctx     = context.Background()
		servers [3]*server.Client
	)
	dial := func(address string) *server.Client {
		GinkgoHelper()
		client, err := server.Dial(ctx, conn.Dialer{}, address)
		Expect(err).NotTo(HaveOccurred())
		DeferCleanup(client.Close)
		return client
	}
	masters := func() []*server.Client {
		var found []*server.Client
		for _, client := range servers {
			info, _ := client.Info(ctx)
			if info.IsMaster() {
				found = append(found, client)
			}
		}
		return found
	}

	BeforeEach(func() {
		// With FLOTILLA_REDIS_5, the specs run on the predecessor's default version.
		program := cmp.Or(os.Getenv("FLOTILLA_REDIS_5"), kittest.Tool("bin/redis-server"))
		for i := range servers {
			address := kittest.FreeAddress()
			host, port := conn.SplitAddress(address)
			kittest.StartServer(address, program,
				"--bind", host, "--port", port, "--dir", GinkgoT().TempDir(), "--save", "")
			servers[i] = dial(address)
		}

		for _, replica := range servers[1:] {
			Expect(replica.Follow(ctx, servers[0].Address)).To(Succeed())
			Eventually(replica.Info, "30s").WithArguments(ctx).Should(HaveKeyWithValue("master_link_status", "up"))
		}
	})

	It("swapping roles loses no write even when the pause has run out", func() {
		writer := dial(servers[0].Address)
		var acknowledged int64
		var writing sync.WaitGroup
		writing.Go(func() {
			for {
				count, err := writer.Incr(ctx, "n").Result()
				if err != nil {
					return
				}
				acknowledged = count
			}
		})
		time.Sleep(50 * time.Millisecond)

		// Writes are not paused, so it may take a few attempts.
		Eventually(swapRoles, "60s").WithArguments(ctx, servers[0], servers[1]).Should(Succeed())
		writing.Wait()

		Expect(masters()).To(ConsistOf(servers[1]))
		Expect(acknowledged).To(BeNumerically(">", 0))
		Expect(servers[1].Get(ctx, "n").Int64()).To(Equal(acknowledged))
	})

	It("swapping roles leaves one master when two callers race", func() {
		results := server.MapConcurrently(servers[1:], func(target *server.Client) error {
			return swapRoles(ctx, dial(servers[0].Address), target)
		})
		Expect(results).To(ContainElement(Succeed()))
		Expect(masters()).To(HaveLen(1))
	})

	It("swapping roles keeps the master when the target is behind", func() {
		Expect(servers[1].Follow(ctx, protocol.DetachedAddress)).To(Succeed())
		Expect(servers[0].Set(ctx, "key", "1", 0).Err()).To(Succeed())
		Expect(swapRoles(ctx, servers[0], servers[1])).To(MatchError(errTargetBehind))
		Expect(masters()).To(ConsistOf(servers[0]))
	})

	It("swapping roles keeps the master when the target is stopping", func() {
		Expect(servers[1].SetConfig(ctx, "slave-priority", "0")).To(Succeed())
		Expect(swapRoles(ctx, servers[0], servers[1])).NotTo(Succeed())
		Expect(masters()).To(ConsistOf(servers[0]))
	})

	It("a pause stops writes and not reads, until it is ended", func() {
		resume, err := servers[0].PauseWrites(ctx, time.Minute)
		Expect(err).NotTo(HaveOccurred())
		Expect(dial(servers[0].Address).Send(ctx, "SET", "key", "1")).NotTo(Succeed())
		Expect(dial(servers[0].Address).Send(ctx, "EXISTS", "key")).To(Succeed())

		resume()
		Expect(dial(servers[0].Address).Send(ctx, "SET", "key", "1")).To(Succeed())
	})
})
