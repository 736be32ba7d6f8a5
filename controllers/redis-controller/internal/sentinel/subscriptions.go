package sentinel

import (
	"context"
	"slices"

	"k8s.io/client-go/util/workqueue"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"

	"github.com/flotilla/flotilla/controllers/redis-controller/internal/conn"
	"github.com/flotilla/flotilla/controllers/redis-controller/internal/server"
)

// wakeUps is the source through which an event from a Sentinel triggers a pass.
type wakeUps struct {
	// lifetime and queue are those of the running controller, which starts its sources before its first pass.
	lifetime context.Context
	queue    workqueue.TypedRateLimitingInterface[reconcile.Request]
}

// Start implements source.Source.
func (w *wakeUps) Start(ctx context.Context, queue workqueue.TypedRateLimitingInterface[reconcile.Request]) error {
	w.lifetime = ctx
	w.queue = queue
	return nil
}

// String names the source in controller-runtime's log.
func (*wakeUps) String() string {
	return "Sentinel events"
}

func (w *wakeUps) subscriptionsFor(cluster client.ObjectKey) *subscriptions {
	return &subscriptions{
		lifetime:  w.lifetime,
		wakeUp:    func() { w.queue.Add(reconcile.Request{NamespacedName: cluster}) },
		byAddress: map[string]subscription{},
	}
}

// subscriptions holds one cluster's subscriptions to the events of its Sentinels.
type subscriptions struct {
	lifetime  context.Context
	wakeUp    func()
	byAddress map[string]subscription
}

type subscription struct {
	// ctx also ends when the connection breaks.
	ctx    context.Context
	cancel context.CancelFunc
}

// update subscribes to the Sentinels at those addresses, and to no others. It renews subscriptions that broke.
func (s *subscriptions) update(dialer conn.Dialer, addresses []string) {
	for address, existing := range s.byAddress {
		if existing.ctx.Err() != nil || !slices.Contains(addresses, address) {
			existing.cancel()
			delete(s.byAddress, address)
		}
	}

	for _, address := range addresses {
		if _, subscribed := s.byAddress[address]; !subscribed {
			s.subscribe(dialer, address)
		}
	}
}

func (s *subscriptions) subscribe(dialer conn.Dialer, address string) {
	ctx, cancel := context.WithCancel(s.lifetime)
	s.byAddress[address] = subscription{ctx: ctx, cancel: cancel}

	go func() {
		defer cancel()
		// A later pass subscribes again, and reports a Sentinel that does not answer.
		_ = server.With(ctx, dialer, address, func(sentinel *server.Client) error {
			return sentinel.WatchMasterEvents(ctx, s.wakeUp)
		})
	}()
}

func (s *subscriptions) cancelAll() {
	for _, existing := range s.byAddress {
		existing.cancel()
	}
	clear(s.byAddress)
}
