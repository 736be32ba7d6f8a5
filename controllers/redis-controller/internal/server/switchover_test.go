package server

import (
	"context"
	"sync"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/flotilla/flotilla/controllers/redis-controller/internal/settings"
	"github.com/flotilla/flotilla/libs/kit/kittest"
)

var _ = Describe("Swapping roles on real servers", func() {
	var (
		ctx     = context.Background()
		servers [3]*Conn
	)
	dial := func(address string) *Conn {
		conn, err := Dial(ctx, address, []Login{{}})
		Expect(err).NotTo(HaveOccurred())
		DeferCleanup(conn.Close)
		return conn
	}
	masters := func() (found []*Conn) {
		for _, conn := range servers {
			if info, _ := conn.Info(ctx); info["role"] == "master" {
				found = append(found, conn)
			}
		}
		return found
	}
	BeforeEach(func() {
		for i := range servers {
			address := kittest.FreeAddress()
			host, port := split(address)
			kittest.StartServer(address, kittest.Tool("bin/redis-server"), "--bind", host, "--port", port, "--dir", GinkgoT().TempDir(), "--save", "")
			servers[i] = dial(address)
		}
		for _, replica := range servers[1:] {
			Expect(replica.Follow(ctx, servers[0].Address)).To(Succeed())
			Eventually(ObserveMember, "30s").WithArguments(ctx, replica.Address, []Login{{}}, settings.Report{}).Should(HaveField("Linked", true))
		}
	})

	It("loses no write even when the pause has run out", func() {
		writer, acknowledged := dial(servers[0].Address), int64(0)
		var writing sync.WaitGroup
		writing.Go(func() {
			for n, err := int64(0), error(nil); err == nil; n, err = writer.Incr(ctx, "n").Result() {
				acknowledged = n
			}
		})
		time.Sleep(50 * time.Millisecond)
		// No writes are held, so it may take a few tries.
		Eventually(swap, "60s").WithArguments(ctx, servers[0], servers[1]).Should(Succeed())
		writing.Wait()
		Expect(masters()).To(ConsistOf(servers[1]))
		Expect(acknowledged).To(BeNumerically(">", 0))
		Expect(servers[1].Get(ctx, "n").Int64()).To(Equal(acknowledged))
	})

	It("leaves one master when two callers race", func() {
		Expect(Each(servers[1:], func(target *Conn) error { return swap(ctx, dial(servers[0].Address), target) })).To(ContainElement(Succeed()))
		Expect(masters()).To(HaveLen(1))
	})

	It("keeps the master when the target is behind", func() {
		Expect(servers[1].Follow(ctx, Parked)).To(Succeed())
		Expect(servers[0].Set(ctx, "key", "1", 0).Err()).To(Succeed())
		Expect(swap(ctx, servers[0], servers[1])).To(MatchError(errBehind))
		Expect(masters()).To(ConsistOf(servers[0]))
	})

	It("keeps the master when the target is stopping", func() {
		Expect(servers[1].ConfigSet(ctx, "slave-priority", "0").Err()).To(Succeed())
		Expect(swap(ctx, servers[0], servers[1])).NotTo(Succeed())
		Expect(masters()).To(ConsistOf(servers[0]))
	})
})
