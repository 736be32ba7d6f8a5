// Package guard runs a member's fence. It watches the local server and, while that is master, asks the
// Sentinels and the other members about it. Package fence decides; this package observes and acts.
// Start at [Guard.Run]. [Shard] does the same for a server of a sharded cluster.
package guard

import (
	"context"
	"log"
	"sync"
	"sync/atomic"
	"time"

	"github.com/flotilla/flotilla/controllers/redis-controller/internal/agent/fence"
	"github.com/flotilla/flotilla/controllers/redis-controller/internal/conn"
	"github.com/flotilla/flotilla/controllers/redis-controller/internal/protocol"
	"github.com/flotilla/flotilla/controllers/redis-controller/internal/server"
)

// defaultCount is how many members and Sentinels are assumed if the settings are from a release that does not say.
const defaultCount = 3

// Guard fences one server. Set its fields, call Configure, and then Run.
type Guard struct {
	// LocalAddress is the server's address from within the pod.
	LocalAddress string
	// Address is the one by which the other pods know the server.
	Address string
	// LookUpSentinels returns the Sentinels that DNS knows.
	LookUpSentinels func(context.Context) []string
	// RelayedSentinels returns the Sentinels that watch the server through the agent's relay. It can be nil.
	RelayedSentinels func() []string
	// Demoted, unless it is nil, is called when the server is found to be no longer master. It must not block.
	Demoted func()
	// IsTrusted reports whether another address is one of the cluster's, and so may be sent the password.
	IsTrusted func(context.Context, protocol.Settings, string) bool

	config atomic.Pointer[Config]
	fenced atomic.Bool

	mutex sync.Mutex
	// term is nil unless the server is master.
	term *term
	// answered is when the server last answered.
	answered time.Time
}

// Config is the part of a guard that changes with the spec.
type Config struct {
	protocol.Settings
	// MinReplicas is the value that min-replicas-to-write has while the server is not fenced.
	MinReplicas string
}

// Configure sets or changes the configuration.
func (g *Guard) Configure(config Config) { g.config.Store(&config) }

// Settings returns the settings of the configuration.
func (g *Guard) Settings() protocol.Settings { return g.config.Load().Settings }

// Fenced reports whether the server is to refuse writes.
func (g *Guard) Fenced() bool { return g.fenced.Load() }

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
	go watchServer(ctx, g.LocalAddress, &g.config, sampled, g.sample)

	enforcer := enforcer{address: g.LocalAddress, config: &g.config}
	enforcer.run(ctx, sampled, g.decide)
}

// decide reports whether writes must be refused, and logs each change of that.
func (g *Guard) decide() bool {
	fenced := false
	if term := g.currentTerm(); term != nil {
		fenced = term.decide(g.cluster())
	}

	wasFenced := g.fenced.Swap(fenced)
	switch {
	case fenced && !wasFenced:
		log.Print("Refusing writes: neither all replicas nor a majority of the Sentinels confirm this master")
	case wasFenced && !fenced:
		log.Print("No longer refusing writes for lack of confirmation")
	}
	return fenced
}

func (g *Guard) currentTerm() *term {
	g.mutex.Lock()
	defer g.mutex.Unlock()
	return g.term
}

func (g *Guard) cluster() fence.Cluster {
	config := g.config.Load()
	cluster := fence.Cluster{Members: config.Members, Sentinels: config.Sentinels, DownAfter: config.DownAfter()}
	if config.Members == 0 {
		cluster.Members = defaultCount
		cluster.Sentinels = defaultCount
	}
	return cluster
}

// dialLocal opens a connection that outlasts a slow command. One that was given up could not be
// made again while clients use up maxclients.
func dialLocal(ctx context.Context, s protocol.Settings, address string) (*server.Client, error) {
	return server.Dial(ctx, conn.ToLocalMember(s).WithReplyTimeout(time.Hour), address)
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
