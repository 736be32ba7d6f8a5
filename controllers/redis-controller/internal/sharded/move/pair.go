package move

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/flotilla/flotilla/controllers/redis-controller/internal/conn"
	"github.com/flotilla/flotilla/controllers/redis-controller/internal/gossip"
	"github.com/flotilla/flotilla/controllers/redis-controller/internal/replication"
	"github.com/flotilla/flotilla/controllers/redis-controller/internal/server"
)

const (
	// replyTimeout allows for a server that is busy with another caller's large key, and for Valkey's SETSLOT,
	// which waits up to 2 s for the replicas.
	replyTimeout = 5 * time.Second
	// gossipTimeout is how long one master may take to hear news of the other.
	gossipTimeout = 5 * time.Second
)

// pair is the two masters of a move, during one call.
type pair struct {
	source    *end
	target    *end
	peerLogin conn.Login

	// watching is true from when a job of the two is started or seen running, until it has ended.
	watching bool
	// earlierFailure is that of the job which the running one repeats.
	earlierFailure error
}

// end is the connection to one master, and what it said last.
type end struct {
	*server.Client
	Master Master
	// role is "source" or "target".
	role   string
	dialer conn.Dialer
	// about is the server section of its INFO.
	about replication.Info
	// prompter is a second connection. awaitReplicas opens it.
	prompter *server.Client

	view gossip.Nodes
	self gossip.Node
	jobs jobList
}

func (m Move) with(ctx context.Context, use func(*pair) error) error {
	if m.Source.ID == m.Target.ID {
		return errors.New("the source is also the target")
	}

	dialer := m.Dialer.WithReplyTimeout(replyTimeout)
	source, err := connect(ctx, dialer, m.Source, "source")
	if err != nil {
		return err
	}
	defer source.close()
	target, err := connect(ctx, dialer, m.Target, "target")
	if err != nil {
		return err
	}
	defer target.close()

	return use(&pair{source: source, target: target, peerLogin: m.choosePeerLogin(source.Login, target.Login)})
}

// choosePeerLogin takes the logins that the two ends have accepted. An end that has no users may be Redis 5, which
// can neither send nor accept a user's name. All servers have the same password for the default user.
func (m Move) choosePeerLogin(source, target conn.Login) conn.Login {
	switch {
	case target.User == "":
		return target
	case source.User == "":
		return source
	case m.PeerLogin != conn.Login{}:
		return m.PeerLogin
	default:
		return target
	}
}

func connect(ctx context.Context, dialer conn.Dialer, master Master, role string) (*end, error) {
	client, err := server.Dial(ctx, dialer, master.Address)
	if err != nil {
		return nil, fmt.Errorf("reaching the %s: %w", role, err)
	}

	e := &end{Client: client, Master: master, role: role, dialer: dialer}
	if e.about, err = e.section(ctx, "server"); err == nil {
		err = e.observe(ctx)
	}
	if err != nil {
		e.close()
		return nil, err
	}
	return e, nil
}

func (e *end) close() {
	_ = e.Close()
	if e.prompter != nil {
		_ = e.prompter.Close()
	}
}

func (e *end) isValkey() bool {
	return e.about.ValkeyVersion() != ""
}

func (e *end) section(ctx context.Context, names ...string) (replication.Info, error) {
	info, err := e.InfoSections(ctx, names...)
	if err != nil {
		return nil, fmt.Errorf("reading the %s's INFO: %w", e.role, err)
	}
	return info, nil
}

func (e *end) observe(ctx context.Context) error {
	view, err := e.Nodes(ctx)
	if err != nil {
		return fmt.Errorf("asking the %s: %w", e.role, err)
	}

	e.view = view
	e.self = view.Myself()
	if e.self.ID != e.Master.ID {
		return fmt.Errorf("the %s is node %s, and not %s", e.role, e.self.ID, e.Master.ID)
	}
	return nil
}

// ownerOf returns the node that serves a slot in this end's view, or the zero value.
func (e *end) ownerOf(slot int) gossip.Node {
	for _, node := range e.view {
		if node.Slots.Has(slot) {
			return node
		}
	}
	return gossip.Node{}
}

// observe asks the source first. The target takes a slot before the source gives it up, so a slot that another
// caller is moving is seen at one of them at least.
func (p *pair) observe(ctx context.Context) error {
	if err := p.source.observe(ctx); err != nil {
		return err
	}
	if err := p.target.observe(ctx); err != nil {
		return err
	}
	if !p.target.self.Master {
		return errors.New("the target is a replica")
	}
	return nil
}

// unfinished returns the slots that are open, or that both ends claim.
func (p *pair) unfinished() gossip.Slots {
	slots := p.source.self.Slots.SharedWith(p.target.self.Slots)
	for slot := range p.source.self.Migrating {
		slots.Add(slot)
	}
	for slot := range p.target.self.Importing {
		slots.Add(slot)
	}
	return slots
}

// awaitAcquaintance waits until each end knows the other as a master, and the target knows the source's epoch. It could
// otherwise claim a slot with a lower one, be overruled, and delete the slot's keys.
func (p *pair) awaitAcquaintance(ctx context.Context) error {
	areAcquainted := func() bool {
		source, _ := p.target.view.Find(p.source.self.ID)
		target, _ := p.source.view.Find(p.target.self.ID)
		return source.Master && target.Master && source.Epoch >= p.source.self.Epoch
	}

	acquainted, err := await(ctx, gossipTimeout, pollInterval, func() (bool, error) {
		if areAcquainted() {
			return true, nil
		}
		err := p.observe(ctx)
		return err == nil && areAcquainted(), err
	})
	if err == nil && !acquainted {
		return errors.New("the two do not know each other as masters yet")
	}
	return err
}
