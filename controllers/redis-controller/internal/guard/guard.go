// Package guard runs a member's fence. It watches the local server and, while that is master, asks the
// Sentinels and the other members about it. Package fence decides; this package observes and acts.
package guard

import (
	"context"
	"log"
	"sync"
	"sync/atomic"
	"time"

	"github.com/flotilla/flotilla/controllers/redis-controller/internal/fence"
	"github.com/flotilla/flotilla/controllers/redis-controller/internal/server"
	"github.com/flotilla/flotilla/controllers/redis-controller/internal/settings"
)

// smallestCluster is the fewest members, and the fewest Sentinels, that the API allows.
const smallestCluster = 3

// Guard fences one server. Set its fields, call Configure, and then Run.
type Guard struct {
	// Local is the server's address from within the pod, and Address the one by which others know it.
	Local, Address string
	// Lookup returns the Sentinels that DNS knows.
	Lookup func(context.Context) []string
	// Trusts reports whether another address is one of the cluster's, and so may be sent the password.
	Trusts func(context.Context, settings.Settings, string) bool

	config atomic.Pointer[Config]
	closed atomic.Bool

	mutex sync.Mutex
	// term is nil unless the server is master.
	term *term
	// answered is when the server last answered.
	answered time.Time
}

// Config is the part of a guard that changes with the spec.
type Config struct {
	settings.Settings
	// MinReplicas is the value that min-replicas-to-write has while the fence is open.
	MinReplicas string
}

// Configure sets or changes the configuration.
func (g *Guard) Configure(config Config) { g.config.Store(&config) }

// Settings returns the settings of the configuration.
func (g *Guard) Settings() settings.Settings { return g.config.Load().Settings }

// Closed reports whether the fence is refusing writes.
func (g *Guard) Closed() bool { return g.closed.Load() }

// Silence returns how long the server has not answered, and whether it was master when it last did.
func (g *Guard) Silence() (silence time.Duration, master bool) {
	g.mutex.Lock()
	defer g.mutex.Unlock()
	if g.answered.IsZero() {
		return 0, false
	}
	return time.Since(g.answered), g.term != nil
}

// Sentinels returns the addresses of the Sentinels that answer a master. They can be newer than DNS's.
func (g *Guard) Sentinels() []string {
	term := g.currentTerm()
	if term == nil {
		return nil
	}
	return term.answeringSentinels()
}

// Run guards the server until ctx ends.
func (g *Guard) Run(ctx context.Context) {
	sampled := make(chan struct{}, 1)
	go g.watchServer(ctx, sampled)

	gate := gate{guard: g}
	defer gate.disconnect()
	lastError := ""
	for {
		fresh := false
		select {
		case <-ctx.Done():
			return
		case <-sampled:
			fresh = true
		case <-time.After(fence.Poll):
			// The server is silent, which is when the fence has to be ready for its return.
		}

		closed := false
		if term := g.currentTerm(); term != nil {
			closed = term.decide(g.cluster())
		}
		wasClosed := g.closed.Swap(closed)
		if closed && !wasClosed {
			log.Print("Refusing writes: neither all replicas nor a majority of the Sentinels confirm this master")
		} else if wasClosed && !closed {
			log.Print("No longer refusing writes for lack of confirmation")
		}

		err := gate.set(ctx, closed, fresh)
		if err != nil && err.Error() != lastError && ctx.Err() == nil {
			lastError = err.Error()
			log.Print(err)
		}
	}
}

func (g *Guard) currentTerm() *term {
	g.mutex.Lock()
	defer g.mutex.Unlock()
	return g.term
}

func (g *Guard) cluster() fence.Cluster {
	config := g.config.Load()
	return fence.Cluster{
		Members:   max(config.Members, smallestCluster),
		Sentinels: max(config.Sentinels, smallestCluster),
		DownAfter: config.DownAfter(),
	}
}

// dialLocal opens a connection that outlasts a slow command. One that was given up could not be
// made again while clients use up maxclients.
func (g *Guard) dialLocal(ctx context.Context) (*server.Conn, error) {
	s := g.Settings()
	// A server with a custom command may not have our users yet.
	s.Isolated = false
	conn, err := server.Dial(ctx, g.Local, server.Logins(s, s.Password))
	if err != nil {
		return nil, err
	}
	conn.SetTimeout(time.Hour)
	return conn, nil
}

// sleep waits, and reports whether ctx is still alive.
func sleep(ctx context.Context, wait time.Duration) bool {
	select {
	case <-ctx.Done():
		return false
	case <-time.After(wait):
		return true
	}
}
