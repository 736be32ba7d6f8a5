package guard

import (
	"context"
	"time"

	"github.com/flotilla/flotilla/controllers/redis-controller/internal/fence"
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
	listed, answered time.Time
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
	var conn *server.Conn
	for !t.forget(address) {
		if conn == nil {
			conn = t.dial(address, kind)
		}
		if conn != nil && t.ask(conn, kind) != nil {
			_ = conn.Close()
			conn = nil
		}
		if !sleep(t.ctx, fence.Poll) {
			break
		}
	}
	if conn != nil {
		_ = conn.Close()
	}
}

// dial returns nil for an address that is not the cluster's, or does not answer.
func (t *term) dial(address string, kind peerKind) *server.Conn {
	s := t.guard.Settings()
	t.mutex.Lock()
	inDNS := t.peers[address].inDNS
	t.mutex.Unlock()
	if !inDNS && !t.guard.Trusts(t.ctx, s, address) {
		return nil
	}
	password := s.Password
	if kind == sentinelPeer {
		password = s.SentinelPassword
	}
	conn, _ := server.Dial(t.ctx, address, server.Logins(s, password)) // Silence is the fence's to judge.
	return conn
}

func (t *term) ask(conn *server.Conn, kind peerKind) error {
	var vote fence.Vote
	var member fence.Member
	var err error
	if kind == sentinelPeer {
		vote, err = conn.Vote(t.ctx, t.guard.Address)
	} else {
		member, err = conn.Attachment(t.ctx, t.guard.Address)
	}
	if err != nil {
		return err
	}
	// With no login of our own, this may be another cluster's Sentinel at an address that was ours.
	if vote.NamesOther && !t.guard.Settings().Isolated {
		return nil
	}

	t.mutex.Lock()
	defer t.mutex.Unlock()
	t.peers[conn.Address].answered = time.Now()
	if kind == sentinelPeer {
		t.fence.SawSentinel(vote)
	} else {
		t.fence.SawMember(member)
	}
	return nil
}

// forget drops an address that is gone, and reports whether it did. While the master is fenced it keeps
// them all, since they may be all that it has when the network returns.
func (t *term) forget(address string) bool {
	t.mutex.Lock()
	defer t.mutex.Unlock()
	peer := t.peers[address]
	if t.guard.Closed() || time.Since(peer.listed) < forgetAfter || time.Since(peer.answered) < forgetAfter {
		return false
	}
	delete(t.peers, address)
	t.fence.Forget(address)
	return true
}

func (t *term) answeringSentinels() (addresses []string) {
	t.mutex.Lock()
	defer t.mutex.Unlock()
	for address, peer := range t.peers {
		if peer.kind == sentinelPeer && time.Since(peer.answered) < server.Timeout {
			addresses = append(addresses, address)
		}
	}
	return addresses
}

// discover adds the Sentinels that find returns, whenever one is missing.
func (t *term) discover(find func(context.Context) []string, inDNS bool) {
	for {
		if len(t.answeringSentinels()) < t.guard.cluster().Sentinels {
			addresses := find(t.ctx)
			t.mutex.Lock()
			for _, address := range addresses {
				t.addPeer(address, sentinelPeer)
				t.peers[address].inDNS = t.peers[address].inDNS || inDNS
			}
			t.mutex.Unlock()
		}
		if !sleep(t.ctx, discoveryInterval) {
			return
		}
	}
}

// connectedSentinels returns the Sentinels that watch the server. DNS can take 30 s to list a new one.
func (t *term) connectedSentinels(ctx context.Context) []string {
	conn, err := t.guard.dialLocal(ctx)
	if err != nil {
		return nil
	}
	defer conn.Close()
	addresses, _ := conn.WatchingSentinels(ctx) // The next try is a second away.
	return addresses
}
