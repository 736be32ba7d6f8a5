package guard

import (
	"context"
	"log"
	"slices"
	"sync"
	"time"

	"github.com/flotilla/flotilla/controllers/redis-controller/internal/fence"
	"github.com/flotilla/flotilla/controllers/redis-controller/internal/server"
	"github.com/flotilla/flotilla/controllers/redis-controller/internal/topology"
)

// term is the time for which the server is master.
type term struct {
	guard *Guard
	ctx   context.Context
	end   context.CancelFunc

	mutex sync.Mutex
	fence *fence.Fence
	// peers holds the addresses that are being asked.
	peers map[string]*peer
	// telling is true while Sentinels are being told of this master.
	telling bool
}

func beginTerm(ctx context.Context, guard *Guard, promoted time.Time) *term {
	t := &term{guard: guard, fence: fence.New(promoted), peers: map[string]*peer{}}
	t.ctx, t.end = context.WithCancel(ctx)
	// Apart, so that neither source waits for the other.
	go t.discover(guard.Lookup, true)
	go t.discover(t.connectedSentinels, false)
	return t
}

func (t *term) sawServer(sample fence.Sample) {
	t.mutex.Lock()
	defer t.mutex.Unlock()
	t.fence.SawServer(sample)
	for _, address := range sample.Replicas {
		t.addPeer(address, memberPeer)
	}
}

// decide reports whether writes must be refused.
func (t *term) decide(cluster fence.Cluster) bool {
	t.mutex.Lock()
	defer t.mutex.Unlock()
	decision := t.fence.Decide(time.Now(), cluster)
	if len(decision.Reclaim)+len(decision.Inform) > 0 && !t.telling {
		t.telling = true
		go t.tellSentinels(decision, cluster)
	}
	return decision.Closed
}

func (t *term) tellSentinels(decision fence.Decision, cluster fence.Cluster) {
	t.tell(decision.Inform, decision.Epoch, nil)
	reclaimed := t.reclaim(decision.Reclaim, cluster.Sentinels/2+1)
	t.mutex.Lock()
	if reclaimed {
		t.fence.Reclaimed(time.Now())
	}
	t.mutex.Unlock()

	// Until then, their answers still ask for the same.
	sleep(t.ctx, fence.Poll)
	t.mutex.Lock()
	t.telling = false
	t.mutex.Unlock()
}

// tell has Sentinels learn this master as of epoch, and returns how many did.
func (t *term) tell(addresses []string, epoch int64, peers []topology.Sentinel) (told int) {
	s := t.guard.Settings()
	for _, address := range addresses {
		err := server.With(t.ctx, address, server.Logins(s, s.SentinelPassword), func(conn *server.Conn) error {
			return conn.Tell(t.ctx, s, t.guard.Address, epoch, peers)
		})
		if err != nil {
			log.Print("Telling a Sentinel of this master: ", err)
			continue
		}
		told++
	}
	return told
}

// reclaim has a majority of the Sentinels name this master with a new epoch, if they still name it.
func (t *term) reclaim(addresses []string, majority int) bool {
	s := t.guard.Settings()
	sentinels := server.ObserveSentinels(t.ctx, addresses, server.Logins(s, s.SentinelPassword))
	named, epoch := topology.Named(sentinels)
	failingOver := slices.ContainsFunc(sentinels, func(s topology.Sentinel) bool { return s.FailingOver })
	if len(sentinels) < majority || failingOver || !slices.Equal(named, []string{t.guard.Address}) {
		return false
	}
	return t.tell(addresses, server.NewEpoch(epoch), sentinels) >= majority
}
