package controller

import (
	"context"
	"slices"
	"sync"
	"time"

	"k8s.io/client-go/util/workqueue"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"
	"sigs.k8s.io/controller-runtime/pkg/source"

	"github.com/flotilla/flotilla/controllers/redis-controller/internal/server"
	"github.com/flotilla/flotilla/controllers/redis-controller/internal/settings"
	"github.com/flotilla/flotilla/controllers/redis-controller/internal/topology"
)

// memory is what the controller holds between passes. Losing it only makes it wait longer,
// since the settings are in their Secret too.
type memory struct {
	mutex    sync.Mutex
	clusters map[client.ObjectKey]*recollection
	// lifetime and queue are the running controller's.
	lifetime context.Context
	queue    workqueue.TypedRateLimitingInterface[reconcile.Request]
}

// recollection is the memory of one cluster. Only its own pass uses it.
type recollection struct {
	lifetime context.Context
	wake     func()

	// leaderlessSince is zero while there is a master.
	leaderlessSince time.Time
	// silent names the pods that did not answer last time.
	silent []string
	// listeners holds what ends the subscription to each Sentinel, by address.
	listeners map[string]listener
	settings  settings.Settings

	failures stepFailures
	polling  polling
}

type listener struct {
	ctx  context.Context
	stop context.CancelFunc
}

// news is the source through which Sentinels wake a pass.
func (m *memory) news() source.Source {
	return source.Func(func(ctx context.Context, queue workqueue.TypedRateLimitingInterface[reconcile.Request]) error {
		m.mutex.Lock()
		defer m.mutex.Unlock()
		m.lifetime, m.queue, m.clusters = ctx, queue, map[client.ObjectKey]*recollection{}
		return nil
	})
}

func (m *memory) of(key client.ObjectKey) *recollection {
	m.mutex.Lock()
	defer m.mutex.Unlock()
	if m.clusters[key] == nil {
		queue := m.queue
		m.clusters[key] = &recollection{
			lifetime: m.lifetime, listeners: map[string]listener{},
			wake: func() { queue.Add(reconcile.Request{NamespacedName: key}) },
		}
	}
	return m.clusters[key]
}

func (m *memory) forget(key client.ObjectKey) {
	m.of(key).listen(nil, nil)
	healthy.DeleteLabelValues(key.Namespace, key.Name)
	m.mutex.Lock()
	defer m.mutex.Unlock()
	delete(m.clusters, key)
}

func (r *recollection) sawLeader(saw bool) {
	if saw {
		r.leaderlessSince = time.Time{}
	} else if r.leaderlessSince.IsZero() {
		r.leaderlessSince = time.Now()
	}
}

func (r *recollection) leaderless() time.Duration {
	if r.leaderlessSince.IsZero() {
		return 0
	}
	return time.Since(r.leaderlessSince)
}

// hurrying reports whether pod has been silent while a failover is likely to be under way.
func (r *recollection) hurrying(pod string) bool {
	leaderless := r.leaderless()
	return leaderless > 0 && leaderless < r.settings.DownAfter()+10*time.Second && slices.Contains(r.silent, pod)
}

// listen subscribes to the Sentinels that answer, and to no others. A subscription
// that breaks is made again by a later pass.
func (r *recollection) listen(sentinels []topology.Sentinel, logins []server.Login) {
	for address, l := range r.listeners {
		if l.ctx.Err() != nil || !slices.ContainsFunc(sentinels, func(s topology.Sentinel) bool { return s.Answered && s.Address == address }) {
			l.stop()
			delete(r.listeners, address)
		}
	}
	for _, sentinel := range sentinels {
		if _, listening := r.listeners[sentinel.Address]; listening || !sentinel.Answered {
			continue
		}
		ctx, stop := context.WithCancel(r.lifetime)
		r.listeners[sentinel.Address] = listener{ctx, stop}
		go func() {
			defer stop()
			_ = server.With(ctx, sentinel.Address, logins, func(conn *server.Conn) error { return conn.AwaitNews(ctx, r.wake) })
		}()
	}
}
