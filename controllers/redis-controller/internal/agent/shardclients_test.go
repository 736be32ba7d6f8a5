package agent

import (
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"math/rand/v2"
	"net"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"github.com/redis/go-redis/v9"

	"github.com/flotilla/flotilla/controllers/redis-controller/internal/conn"
	"github.com/flotilla/flotilla/controllers/redis-controller/internal/protocol"
	"github.com/flotilla/flotilla/controllers/redis-controller/internal/redistest"
	"github.com/flotilla/flotilla/controllers/redis-controller/internal/server"
)

// The fixtures in this file are the clients of a shardedPods, which write to it and check that nothing was lost.

// clusterClient is an application's. config is nil for plaintext. It reaches nothing but RedisPort.
func (c *shardedPods) clusterClient(config *tls.Config) *redis.ClusterClient {
	client := redis.NewClusterClient(&redis.ClusterOptions{
		Addrs:           slices.Concat(c.addressesOf(0), c.addressesOf(1), c.addressesOf(2)),
		Password:        c.settings.Password,
		DisableIdentity: true,
		DialerRetries:   1,
		Dialer: func(ctx context.Context, network, address string) (net.Conn, error) {
			host, port := conn.SplitAddress(address)
			ip := strings.ReplaceAll(strings.TrimSuffix(host, ".shop.pod"), "-", ".")
			if port != strconv.Itoa(protocol.RedisPort) || !strings.HasPrefix(ip, c.subnet) {
				return nil, fmt.Errorf("%w: %s", errMisdirected, address)
			}
			if config == nil {
				return new(net.Dialer).DialContext(ctx, network, net.JoinHostPort(ip, port))
			}
			return (&tls.Dialer{Config: config}).DialContext(ctx, network, net.JoinHostPort(ip, port))
		},
	})
	closeAfterSpec(client)
	return client
}

var errMisdirected = errors.New("a client was sent to the wrong place")

// keyOf returns a key in the slots that a shard starts with.
func keyOf(shard int) string {
	return []string{"b", "c", "a"}[shard]
}

// writers add numbers to a set in each shard, and remember those that were acknowledged.
type writers struct {
	client *redis.ClusterClient
	stops  []func()

	mutex        sync.Mutex
	acknowledged [3][]any
	longestGap   time.Duration
	misdirected  error
}

func (c *shardedPods) keepWriting(config *tls.Config) *writers {
	GinkgoHelper()
	w := &writers{client: c.clusterClient(config)}
	for shard := range 3 {
		w.stops = append(w.stops, redistest.Run(func(ctx context.Context) { w.write(ctx, shard) }))
	}
	w.awaitProgress()
	return w
}

func (w *writers) write(ctx context.Context, shard int) {
	last := time.Now()
	for ; ctx.Err() == nil; time.Sleep(5 * time.Millisecond) {
		number := rand.Int64()
		err := w.client.SAdd(ctx, keyOf(shard), number).Err()

		w.mutex.Lock()
		switch {
		case err == nil:
			w.acknowledged[shard] = append(w.acknowledged[shard], number)
			w.longestGap = max(w.longestGap, time.Since(last))
			last = time.Now()
		case errors.Is(err, errMisdirected):
			w.misdirected = err
		default:
			w.client.ReloadState(ctx)
		}
		w.mutex.Unlock()
	}
}

// awaitProgress waits until every shard has taken more writes.
func (w *writers) awaitProgress() {
	GinkgoHelper()
	for shard := range 3 {
		count := func() int {
			w.mutex.Lock()
			defer w.mutex.Unlock()
			return len(w.acknowledged[shard])
		}
		Eventually(count, patience).Should(BeNumerically(">", count()+2))
	}
}

func (w *writers) stop() {
	for _, stop := range w.stops {
		stop()
	}
}

// expectNoLoss stops the writers once every shard works, and finds all that was acknowledged.
func (w *writers) expectNoLoss(ctx context.Context) {
	GinkgoHelper()
	w.awaitProgress()
	w.stop()
	AddReportEntry("longest gap", w.longestGap, ReportEntryVisibilityFailureOrVerbose)
	Expect(w.misdirected).NotTo(HaveOccurred())
	w.expectStored(ctx, w.client)
}

func (w *writers) expectStored(ctx context.Context, client *redis.ClusterClient) {
	GinkgoHelper()
	for shard, numbers := range w.acknowledged {
		var found []bool
		eventually(func(g Gomega) {
			client.ReloadState(ctx)
			var err error
			found, err = client.SMIsMember(ctx, keyOf(shard), numbers...).Result()
			g.Expect(err).NotTo(HaveOccurred())
		})
		Expect(slices.Index(found, false)).To(Equal(-1), "the first of %d writes that shard %d lost", len(found), shard)
	}
}

// awaitCopies waits until a master's replica has every write so far. Only a planned failover keeps later ones.
func (p *shardPod) awaitCopies(ctx context.Context) {
	GinkgoHelper()
	Expect(p.with(ctx, func(client *server.Client) error {
		return client.Batch(ctx,
			redis.NewCmd(ctx, "SET", "{"+keyOf(p.shard)+"}mark", 1), redis.NewCmd(ctx, "WAIT", 1, 0))
	})).To(Succeed())
}
