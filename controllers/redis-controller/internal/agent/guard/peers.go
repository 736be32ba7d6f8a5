package guard

import (
	"context"
	"time"

	"github.com/flotilla/flotilla/controllers/redis-controller/internal/agent/fence"
	"github.com/flotilla/flotilla/controllers/redis-controller/internal/conn"
	"github.com/flotilla/flotilla/controllers/redis-controller/internal/server"
)

const (
	// discoveryInterval is how often a master looks for Sentinels while one is missing.
	discoveryInterval = time.Second
	// forgetAfter is how long an address is asked after it last answered or was listed.
	forgetAfter = time.Minute
)

type peerKind int

const (
	memberPeer peerKind = iota
	sentinelPeer
)

// peer is a Sentinel or another member.
type peer struct {
	kind peerKind
	// listed is when its address was last found, and answered when it last answered.
	listed   time.Time
	answered time.Time
	// inDNS is true for an address that DNS has given as one of the cluster's.
	inDNS bool
}

// addPeer starts asking an address, unless that is being done. The caller holds the mutex.
func (t *term) addPeer(address string, kind peerKind) {
	if t.peers[address] == nil {
		t.peers[address] = &peer{kind: kind}
		go t.poll(address, kind)
	}
	t.peers[address].listed = time.Now()
}

// poll asks one address until the term ends or the address is forgotten. Each has a goroutine,
// so that one that hangs delays no other.
func (t *term) poll(address string, kind peerKind) {
	var client *server.Client
	for !t.forget(address) {
		if client == nil {
			client = t.dial(address, kind)
		}
		if client != nil {
			if err := t.ask(client, kind); err != nil {
				_ = client.Close()
				client = nil
			}
		}
		if !sleep(t.ctx, fence.Poll) {
			break
		}
	}
	if client != nil {
		_ = client.Close()
	}
}

// dial returns nil for an address that is not the cluster's, or does not answer.
func (t *term) dial(address string, kind peerKind) *server.Client {
	s := t.guard.Settings()
	t.mutex.Lock()
	inDNS := t.peers[address].inDNS
	t.mutex.Unlock()

	if !inDNS && !t.guard.IsTrusted(t.ctx, s, address) {
		return nil
	}

	dialer := conn.ToMembers(s)
	if kind == sentinelPeer {
		dialer = conn.ToSentinels(s)
	}
	client, err := server.Dial(t.ctx, dialer, address)
	if err != nil {
		// The fence notices that answers are missing.
		return nil
	}
	return client
}

// ask passes one answer of a peer to the fence.
func (t *term) ask(client *server.Client, kind peerKind) error {
	if kind == sentinelPeer {
		return t.recordVote(client)
	}
	return t.recordMember(client)
}

func (t *term) recordVote(client *server.Client) error {
	vote, err := askSentinel(t.ctx, client, t.guard.Address)
	if err != nil {
		return err
	}
	// Without a login of our own, this may be another cluster's Sentinel at an address that was ours.
	if vote.NamesOther && !t.guard.Settings().Isolated {
		return nil
	}

	t.mutex.Lock()
	defer t.mutex.Unlock()
	t.peers[client.Address].answered = time.Now()
	t.fence.SawSentinel(vote)
	return nil
}

func (t *term) recordMember(client *server.Client) error {
	member, err := askMember(t.ctx, client, t.guard.Address)
	if err != nil {
		return err
	}

	t.mutex.Lock()
	defer t.mutex.Unlock()
	t.peers[client.Address].answered = time.Now()
	t.fence.SawMember(member)
	return nil
}

// forget drops an address that is gone, and reports whether it did. While the master is fenced it keeps
// them all, since they may be all that it has when the network returns.
func (t *term) forget(address string) bool {
	t.mutex.Lock()
	defer t.mutex.Unlock()

	peer := t.peers[address]
	if t.guard.Fenced() || time.Since(peer.listed) < forgetAfter || time.Since(peer.answered) < forgetAfter {
		return false
	}

	delete(t.peers, address)
	t.fence.Forget(address)
	return true
}

func (t *term) answeringSentinels() []string {
	t.mutex.Lock()
	defer t.mutex.Unlock()

	var addresses []string
	for address, peer := range t.peers {
		if peer.kind == sentinelPeer && time.Since(peer.answered) < conn.Timeout {
			addresses = append(addresses, address)
		}
	}
	return addresses
}

// discover adds the Sentinels that find returns, whenever one is missing.
func (t *term) discover(find func(context.Context) []string, inDNS bool) {
	for {
		if len(t.answeringSentinels()) < t.guard.cluster().Sentinels {
			t.addSentinels(find(t.ctx), inDNS)
		}
		if !sleep(t.ctx, discoveryInterval) {
			return
		}
	}
}

func (t *term) addSentinels(addresses []string, inDNS bool) {
	t.mutex.Lock()
	defer t.mutex.Unlock()

	for _, address := range addresses {
		t.addPeer(address, sentinelPeer)
		if inDNS {
			t.peers[address].inDNS = true
		}
	}
}

// connectedSentinels returns the Sentinels that watch the server. DNS can take 30 s to list a new one.
func (t *term) connectedSentinels(ctx context.Context) []string {
	client, err := dialLocal(ctx, t.guard.Settings(), t.guard.LocalAddress)
	if err != nil {
		return nil
	}
	defer client.Close()
	addresses, _ := client.ConnectedSentinels(ctx) // The next try is a second away.

	if t.guard.RelayedSentinels != nil {
		addresses = append(addresses, t.guard.RelayedSentinels()...)
	}
	return addresses
}
