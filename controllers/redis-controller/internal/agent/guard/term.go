package guard

import (
	"context"
	"log"
	"sync"
	"time"

	"github.com/flotilla/flotilla/controllers/redis-controller/internal/agent/fence"
	"github.com/flotilla/flotilla/controllers/redis-controller/internal/conn"
	"github.com/flotilla/flotilla/controllers/redis-controller/internal/replication"
	"github.com/flotilla/flotilla/controllers/redis-controller/internal/server"
)

// term is one period in which the server is master. It ends when the server is demoted.
type term struct {
	guard *Guard
	ctx   context.Context
	end   context.CancelFunc

	mutex sync.Mutex
	fence *fence.Fence
	// peers holds the addresses that are being asked.
	peers map[string]*peer
	// announcing is true while this master is being announced to Sentinels.
	announcing bool
}

func beginTerm(ctx context.Context, guard *Guard, promoted time.Time) *term {
	t := &term{guard: guard, fence: fence.New(promoted), peers: map[string]*peer{}}
	t.ctx, t.end = context.WithCancel(ctx)

	// Each source has a goroutine, so that neither waits for the other.
	go t.discover(guard.LookUpSentinels, true)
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

	mustAnnounce := len(decision.Reclaim) > 0 || len(decision.Inform) > 0
	if mustAnnounce && !t.announcing {
		t.announcing = true
		go t.announceDecision(decision, cluster)
	}
	return decision.Fenced
}

func (t *term) announceDecision(decision fence.Decision, cluster fence.Cluster) {
	t.announce(decision.Inform, decision.Epoch, nil)
	reclaimed := t.reclaim(decision.Reclaim, cluster.Sentinels/2+1)
	if reclaimed {
		t.mutex.Lock()
		t.fence.Reclaimed(time.Now())
		t.mutex.Unlock()
	}

	// Until the Sentinels have been polled again, the fence would ask for the same announcements.
	sleep(t.ctx, fence.Poll)
	t.mutex.Lock()
	t.announcing = false
	t.mutex.Unlock()
}

// announce tells Sentinels of this master as of epoch, and returns how many accepted it.
func (t *term) announce(addresses []string, epoch int64, peers []replication.Sentinel) int {
	settings := t.guard.Settings()
	announcement := server.Announcement{Master: t.guard.Address, Epoch: epoch, Peers: peers}

	accepted := 0
	for _, address := range addresses {
		if err := server.Announce(t.ctx, settings, address, announcement); err != nil {
			log.Print("Telling a Sentinel of this master: ", err)
			continue
		}
		accepted++
	}
	return accepted
}

// reclaim has a majority of the Sentinels name this master with a new epoch, if they still name it.
func (t *term) reclaim(addresses []string, majority int) bool {
	sentinels := server.ObserveSentinels(t.ctx, conn.ToSentinels(t.guard.Settings()), addresses)
	if len(sentinels) < majority || !replication.AgreeOn(sentinels, t.guard.Address) {
		return false
	}

	_, epoch := replication.NamedMasters(sentinels)
	accepted := t.announce(addresses, replication.NextEpoch(epoch, time.Now()), sentinels)
	return accepted >= majority
}
