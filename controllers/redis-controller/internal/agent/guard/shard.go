package guard

import (
	"context"
	"log"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/flotilla/flotilla/controllers/redis-controller/internal/agent/fence"
	"github.com/flotilla/flotilla/controllers/redis-controller/internal/agent/shardcore"
	"github.com/flotilla/flotilla/controllers/redis-controller/internal/conn"
	"github.com/flotilla/flotilla/controllers/redis-controller/internal/gossip"
	"github.com/flotilla/flotilla/controllers/redis-controller/internal/server"
)

// idlePoll is how often the other masters are asked while the replicas confirm this one. It keeps the connections
// open for the moment that they are needed.
const idlePoll = 2 * time.Second

// Shard is a Guard for a server of a sharded cluster. Set LocalAddress, call Configure, and then Run.
type Shard struct {
	// LocalAddress is the server's address from within the pod.
	LocalAddress string

	config atomic.Pointer[Config]

	mutex sync.Mutex
	fence shardcore.Fence
	// fenced is the last decision.
	fenced bool
	// witnesses holds, by address, what ends the questions to each.
	witnesses map[string]context.CancelFunc
	// answered is when the server last answered.
	answered time.Time
	// master is a replica's entry for its master, and masterAnswered is when that last answered.
	master         gossip.Node
	masterAnswered shardcore.Moment
}

// Configure sets or changes the configuration.
func (g *Shard) Configure(config Config) { g.config.Store(&config) }

// Fenced reports whether the server is to refuse writes.
func (g *Shard) Fenced() bool {
	g.mutex.Lock()
	defer g.mutex.Unlock()
	return g.fenced
}

// Silence returns how long the server has not answered.
func (g *Shard) Silence() time.Duration {
	g.mutex.Lock()
	defer g.mutex.Unlock()
	return time.Since(g.answered)
}

// MasterSilence returns how long a replica's master has not answered. It is 0 on a master.
func (g *Shard) MasterSilence() time.Duration {
	g.mutex.Lock()
	defer g.mutex.Unlock()
	if g.master.ID == "" {
		return 0
	}
	return time.Duration(g.fence.Tick(time.Now()) - g.masterAnswered)
}

// Run guards the server until ctx ends.
func (g *Shard) Run(ctx context.Context) {
	g.witnesses = map[string]context.CancelFunc{}
	sampled := make(chan struct{}, 1)
	go watchServer(ctx, g.LocalAddress, &g.config, sampled, g.sample)

	enforcer := enforcer{address: g.LocalAddress, config: &g.config}
	enforcer.run(ctx, sampled, g.decide)
}

func (g *Shard) sample(ctx context.Context, client *server.Client) error {
	// The fence waits for the data to be loaded, because it could make the server skip writes in its files.
	nodes, info, err := client.NodesAndInfo(ctx, "persistence")
	loading := conn.IsLoading(err) || info.IsLoading()
	if err != nil && !loading {
		return err
	}

	g.mutex.Lock()
	defer g.mutex.Unlock()
	g.answered = time.Now()
	if !loading {
		now := g.fence.Tick(g.answered)
		master, _ := nodes.Find(nodes.Myself().Follows)
		if master.ID != g.master.ID {
			g.masterAnswered = now
		}
		g.master = master

		g.fence.WantsReplicas = g.config.Load().Sharding.Replicas > 0
		g.fence.SawServer(nodes)
		g.updateWitnesses(ctx)
	}
	return nil
}

// decide reports whether writes must be refused, and logs each change of that.
func (g *Shard) decide() bool {
	g.mutex.Lock()
	defer g.mutex.Unlock()

	g.fence.Tick(time.Now())
	fenced := g.fence.Fenced()
	switch {
	case fenced && !g.fenced:
		log.Print("Refusing writes: neither all replicas nor a majority of the masters confirm this master")
	case g.fenced && !fenced:
		log.Print("No longer refusing writes for lack of confirmation")
	}
	g.fenced = fenced
	return fenced
}

// updateWitnesses has one goroutine ask each witness, so that none waits for another. A replica asks its master.
func (g *Shard) updateWitnesses(ctx context.Context) {
	replicas, voters := g.fence.Witnesses()
	wanted := server.NodeAddresses(slices.Concat(replicas, voters, gossip.Nodes{g.master}))

	for address, stop := range g.witnesses {
		if !slices.Contains(wanted, address) {
			stop()
			delete(g.witnesses, address)
		}
	}
	for _, address := range wanted {
		if g.witnesses[address] == nil {
			asking, stop := context.WithCancel(ctx)
			g.witnesses[address] = stop
			go g.keepAsking(asking, address)
		}
	}
}

// keepAsking connects again at once to a witness that has just answered, because a change of the TLS stage closes
// every connection, and the lease is short.
func (g *Shard) keepAsking(ctx context.Context, address string) {
	answered := false
	for ctx.Err() == nil {
		trusted := answered || conn.IsTrusted(ctx, g.config.Load().Settings, address)
		answered = trusted && g.askOnOneConnection(ctx, address)
		if !answered {
			sleep(ctx, fence.Tick)
		}
	}
}

// askOnOneConnection asks until that fails or the TLS stage changes, and reports whether it got any answer.
func (g *Shard) askOnOneConnection(ctx context.Context, address string) (answered bool) {
	settings := g.config.Load().Settings
	client, err := server.Dial(ctx, conn.ToMembers(settings), address)
	if err != nil {
		return false
	}
	defer client.Close()

	for g.config.Load().TLS.Stage == settings.TLS.Stage {
		witness, err := g.ask(ctx, client)
		if err != nil {
			break
		}
		answered = true
		g.awaitNextQuestion(ctx, witness)
	}
	return answered
}

// ask returns the witness's own entry.
func (g *Shard) ask(ctx context.Context, client *server.Client) (gossip.Node, error) {
	g.mutex.Lock()
	asked := g.fence.Tick(time.Now())
	g.mutex.Unlock()

	nodes, info, err := client.NodesAndInfo(ctx, "replication")
	if err != nil {
		return gossip.Node{}, err
	}

	g.mutex.Lock()
	defer g.mutex.Unlock()
	g.fence.SawWitness(asked, shardcore.Server{Nodes: nodes, Info: info})
	if nodes.Myself().ID == g.master.ID {
		g.masterAnswered = g.fence.Tick(time.Now())
	}
	return nodes.Myself(), nil
}

func (g *Shard) awaitNextQuestion(ctx context.Context, witness gossip.Node) {
	answered := time.Now()
	sleep(ctx, fence.Poll)
	for witness.Master && !g.needsMasters() && time.Since(answered) < idlePoll {
		if !sleep(ctx, fence.Tick) {
			return
		}
	}
}

func (g *Shard) needsMasters() bool {
	g.mutex.Lock()
	defer g.mutex.Unlock()
	return g.master.ID != "" || g.fence.NeedsVoters()
}
