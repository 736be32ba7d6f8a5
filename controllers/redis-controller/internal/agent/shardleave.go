package agent

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log"
	"maps"
	"time"

	"github.com/flotilla/flotilla/controllers/redis-controller/internal/agent/core"
	"github.com/flotilla/flotilla/controllers/redis-controller/internal/agent/shardcore"
	"github.com/flotilla/flotilla/controllers/redis-controller/internal/conn"
	"github.com/flotilla/flotilla/controllers/redis-controller/internal/gossip"
	"github.com/flotilla/flotilla/controllers/redis-controller/internal/protocol"
	"github.com/flotilla/flotilla/controllers/redis-controller/internal/server"
	"github.com/flotilla/flotilla/controllers/redis-controller/internal/sharded/move"
)

// A server stops without losing an acknowledged write, in these stages:
//
//  1. Resigning: it reports that it is leaving, stands for no election, and lets no slot begin to move.
//  2. Handing over: while it has slots, it finishes those that are open, and has a replica take over.
//  3. Lingering: a former master stays, so that its clients are told where the slots are now.
//  4. Flushing: a master with no successor pauses writes. The server stops once its files are complete.

const (
	// resignDelay lets a hand-over to this server end that began before it reported that it is leaving.
	resignDelay = 5 * core.PollBusy
	// electionTime is how long the masters get to vote in a hand-over, before it goes on without them.
	electionTime = 5 * core.PollBusy
	// failoverTimeout is when Redis gives up a manual failover, and lets writes go on.
	failoverTimeout = 5 * time.Second
	// finishTimeout bounds one attempt to finish the open slots.
	finishTimeout = 30 * time.Second
	lingerTime    = 3 * time.Second
	// drainTimeout is how long a master with no successor waits for its replicas to get its last writes.
	drainTimeout = 2 * time.Second
)

func (m *shardMember) leave(ctx context.Context) error {
	began := time.Now()
	m.resign(ctx)

	wasMaster := m.state.HasSlots()
	if m.state.InSync() {
		m.process.exitsWithin(resignDelay)
	}
	// Only this poll shows the slots as they are with the mover locked out.
	for m.pollWhileRunning(ctx) && m.state.Loaded && m.state.HasSlots() {
		wasMaster = true
		if !m.tryToHandOver(ctx, time.Since(began)) {
			break
		}
	}

	switch {
	case m.state.HasSlots() && m.isAnswering():
		log.Print("Stopping with no successor")
		m.lifecycleErrors.report(m.drain(ctx, drainTimeout))
	case wasMaster && !m.state.HasSlots():
		m.process.exitsWithin(m.linger)
	}
	return m.stopServer(ctx, began)
}

func (m *shardMember) resign(ctx context.Context) {
	m.leaving = true
	m.ready.Store(false)
	report := *m.report.Load()
	report.Shard.Leaving = true
	m.report.Store(&report)

	m.pollErrors.report(m.poll(ctx))
	if m.client != nil {
		m.lifecycleErrors.report(m.client.Send(ctx, "CLIENT", "KILL", "USER", protocol.MoverUser))
	}
}

// pollWhileRunning polls, and reports whether the server is still there.
func (m *shardMember) pollWhileRunning(ctx context.Context) bool {
	m.pollErrors.report(m.poll(ctx))
	return !m.process.exitsWithin(time.Millisecond)
}

// tryToHandOver makes one attempt, and reports whether to go on.
func (m *shardMember) tryToHandOver(ctx context.Context, waited time.Duration) bool {
	if !m.isAnswering() {
		return waited < shardcore.LeaveTimeout && !m.process.exitsWithin(core.PollBusy)
	}
	finishErr := m.finishOpenSlots(ctx)
	if err := m.observe(ctx); err != nil || !m.state.HasSlots() {
		return waited < shardcore.LeaveTimeout && !m.process.exitsWithin(core.PollBusy)
	}

	moving, movingErr := move.InProgress(ctx, m.client)

	nodes := m.state.Nodes
	departure := shardcore.Departure{
		Master:        m.state.Server,
		Replicas:      m.observeNodes(ctx, shardcore.Followers(nodes, nodes.Myself().ID)),
		WantsReplicas: m.settings.Sharding.Replicas > 0,
		Volatile:      m.settings.Volatile,
		Moving:        moving,
		Waited:        waited,
	}
	if successor, found := departure.Successor(); found && waited < shardcore.LeaveTimeout {
		err := m.handOver(ctx, successor.Address)
		m.lifecycleErrors.report(err)
		return err == nil || !m.process.exitsWithin(core.PollSettled)
	}

	departure.Voters = m.observeNodes(ctx, shardcore.OtherVoters(nodes))
	departure.Deleted = m.settings.Host != "" && conn.IsServiceDeleted(ctx, m.settings.Host)
	if !departure.ShouldWait() {
		return false
	}
	m.lifecycleErrors.report(errors.Join(errors.New("waiting for a replica to hand over to"), finishErr, movingErr))
	return !m.process.exitsWithin(2 * core.PollBusy)
}

// finishOpenSlots completes the moves that the controller had begun. A replica would not know of them.
func (m *shardMember) finishOpenSlots(ctx context.Context) error {
	ctx, cancel := context.WithTimeout(ctx, finishTimeout)
	defer cancel()

	me := m.state.Nodes.Myself()
	here := move.Master{ID: me.ID, Address: m.address(), PeerAddress: conn.Address(m.ip, m.peerPort())}
	others := map[string]move.Master{}

	for slot, otherID := range joinMaps(me.Migrating, me.Importing) {
		if _, known := others[otherID]; !known {
			other, err := m.findMaster(ctx, otherID)
			if err != nil {
				return fmt.Errorf("finishing the move of slot %d: %w", slot, err)
			}
			others[otherID] = other
		}

		way := move.Move{Dialer: conn.ToMembers(m.settings), Source: here, Target: others[otherID]}
		if me.Migrating[slot] == "" {
			way.Source, way.Target = way.Target, way.Source
		}
		if err := way.Finish(ctx, slot); err != nil {
			return fmt.Errorf("finishing the move of slot %d: %w", slot, err)
		}
		log.Print("Finished the move of slot ", slot)
	}
	return nil
}

func joinMaps(first, second map[int]string) map[int]string {
	joined := map[int]string{}
	maps.Copy(joined, first)
	maps.Copy(joined, second)
	return joined
}

// findMaster returns the node with an ID as one end of a move, or the master that has replaced it.
func (m *shardMember) findMaster(ctx context.Context, id string) (move.Master, error) {
	node, _ := m.state.Nodes.Find(id)
	if node.Follows != "" {
		node, _ = m.state.Nodes.Find(node.Follows)
	}

	for _, peer := range m.observeNodes(ctx, gossip.Nodes{node}) {
		if peer.Nodes.Myself().ID == node.ID {
			peerAddress := conn.Address(node.IP, cmp.Or(peer.Report.Shard.PeerPort, protocol.RedisPort))
			return move.Master{ID: node.ID, Address: peer.Address, PeerAddress: peerAddress}, nil
		}
	}
	return move.Master{}, fmt.Errorf("node %s does not answer", id)
}

// handOver has a replica take over. Redis holds the writes until that has them all.
func (m *shardMember) handOver(ctx context.Context, address string) error {
	err := server.With(ctx, conn.ToMembers(m.settings), address, func(successor *server.Client) error {
		awaitOffset(ctx, successor, m.info.Offset())

		began := time.Now()
		if err := successor.Send(ctx, "CLUSTER", "FAILOVER"); err != nil {
			return err
		}
		if m.awaitDemotion(ctx, began.Add(electionTime)) {
			return nil
		}
		return m.handOverWithoutVotes(ctx, successor, began.Add(failoverTimeout))
	})
	if err != nil {
		return fmt.Errorf("handing over: %w", err)
	}
	log.Print("Handed over to ", address)
	// Redis 6.2.6 would keep the clients waiting until the pause runs out.
	return m.client.Send(ctx, "CLIENT", "UNPAUSE")
}

// awaitOffset gives a replica a moment to catch up while writes still go on. After a full sync, its master sends it
// nothing for up to a second.
func awaitOffset(ctx context.Context, replica *server.Client, offset int64) {
	const limit = 2 * time.Second

	for began := time.Now(); time.Since(began) < limit; time.Sleep(demotionPoll) {
		info, err := replica.InfoSections(ctx, "replication")
		if err != nil || info.Offset() >= offset {
			return
		}
	}
}

// handOverWithoutVotes ends a hand-over whose election has failed, as it does when two shards hold theirs at once.
// Redis would keep writes paused for five seconds, and hold no other election for four node timeouts. No votes are
// needed while the master is confirmed, takes no writes, and has none that the replica lacks.
func (m *shardMember) handOverWithoutVotes(ctx context.Context, successor *server.Client, deadline time.Time) error {
	if !m.isAnswering() {
		return errors.New("the server does not answer")
	}
	resume, err := m.client.PauseWrites(ctx, 2*failoverTimeout)
	if err != nil {
		return fmt.Errorf("pausing writes: %w", err)
	}
	defer resume()

	// Redis 6 has only one pause, which it ends at the deadline.
	for time.Until(deadline) > conn.Timeout {
		if err := m.observe(ctx); err != nil || !m.state.HasSlots() {
			return err
		}
		nodes, info, err := successor.NodesAndInfo(ctx, "replication")
		if err != nil {
			break
		}

		if shardcore.HasAllWrites(shardcore.Server{Nodes: nodes, Info: info}, m.state.Server) && !m.guard.Fenced() {
			log.Print("The election has not ended, so the replica takes over without it")
			// It refuses if it has just won after all. After any other error it may still act on the command.
			_ = successor.Send(ctx, "CLUSTER", "FAILOVER", "TAKEOVER")
			deadline = deadline.Add(failoverTimeout)
			break
		}
		time.Sleep(demotionPoll)
	}

	if !m.awaitDemotion(ctx, deadline) {
		return errors.New("the replica has not taken over")
	}
	return nil
}

// demotionPoll is short, because clients are waiting.
const demotionPoll = 20 * time.Millisecond

// awaitDemotion reports whether the server has given up its slots by a deadline.
func (m *shardMember) awaitDemotion(ctx context.Context, deadline time.Time) bool {
	for time.Now().Before(deadline) && !m.process.exitsWithin(demotionPoll) {
		if m.observe(ctx) == nil && !m.state.HasSlots() {
			return true
		}
	}
	return false
}

// stopServer waits until a master's files are complete, stops the server, and notes that on the volume.
func (m *shardMember) stopServer(ctx context.Context, began time.Time) error {
	for m.pollWhileRunning(ctx) && m.state.Live && !m.state.IsSaved() && time.Since(began) < shardcore.LeaveTimeout {
		time.Sleep(core.PollBusy)
	}

	if err := m.process.stop(); err != nil {
		return err
	}
	// A server that is stopped while it loads leaves its files as they were.
	if (m.state.Loaded && m.state.IsSaved()) || (!m.state.Loaded && m.startedClean) {
		return m.volume.markStopped(m.record)
	}
	return nil
}
