package agent

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"reflect"
	"strconv"
	"sync/atomic"
	"time"

	"github.com/flotilla/flotilla/controllers/redis-controller/internal/agent/core"
	"github.com/flotilla/flotilla/controllers/redis-controller/internal/agent/guard"
	"github.com/flotilla/flotilla/controllers/redis-controller/internal/agent/shardcore"
	"github.com/flotilla/flotilla/controllers/redis-controller/internal/conn"
	"github.com/flotilla/flotilla/controllers/redis-controller/internal/gossip"
	"github.com/flotilla/flotilla/controllers/redis-controller/internal/protocol"
)

// shardMember is the agent of a server in a sharded cluster. Package shardcore makes its decisions. It starts in
// shardstart.go, polls its server here, and stops in shardleave.go.
type shardMember struct {
	*dataServer
	// shard is the number of its shard.
	shard int
	// arguments are added to the server's command line.
	arguments []string
	// output takes the server's log.
	output io.Writer
	// settledPoll is the pause between two polls of a ready server.
	settledPoll time.Duration
	// linger is how long a former master stays after its hand-over.
	linger time.Duration
	// lookUpShard returns the addresses that DNS has for the shard's pods.
	lookUpShard func(context.Context) []string

	guard *guard.Shard
	state shardcore.Member
	// record is what the volume has.
	record protocol.Record
	// startedClean is true if the volume was from a clean stop.
	startedClean bool
	// formerReplicas are those of a master that has lost its data and its ID.
	formerReplicas gossip.Nodes

	// lastAnswer is for restartIfStuck.
	lastAnswer atomic.Pointer[lastAnswer]

	// peerCredentials are what the servers present to each other. They were derived from peerPassword.
	peerCredentials protocol.Credentials
	peerPassword    string
	bus             protocol.BusStep
	// announced is when a new TLS stage last changed the port that the server announces.
	announced time.Time
	// highestShard is the highest number that another shard can have, as far as the server has seen.
	highestShard int
	leaving      bool

	// askedForElection and redirected are when those commands were last sent.
	askedForElection time.Time
	redirected       time.Time
	// linked is when the server was last no replica, or one in sync.
	linked time.Time
}

func newShardMember(a *agent, dataDir string, shard int) *shardMember {
	m := &shardMember{dataServer: newDataServer(a, dataDir), shard: shard, arguments: a.command, output: os.Stdout}
	m.sharded = true
	m.linger = lingerTime
	m.settledPoll = core.PollSettled
	// As for the predecessor, the spec's command adds to the server's, and does not replace it.
	a.command = nil
	m.lookUpShard = func(ctx context.Context) []string {
		return conn.Lookup(ctx, os.Getenv(protocol.EnvShardHost), protocol.RedisPort)
	}
	return m
}

// runShard runs a server in cluster mode until it exits, or the pod is stopped.
func runShard(stopping context.Context, a *agent) error {
	shard, err := strconv.Atoi(os.Getenv(protocol.EnvShard))
	if err != nil {
		return fmt.Errorf("reading %s: %w", protocol.EnvShard, err)
	}

	m := newShardMember(a, protocol.DataDir, shard)
	a.setAddresses(protocol.RedisPort)
	return m.run(stopping)
}

func (m *shardMember) run(stopping context.Context) error {
	m.stopping = stopping.Done()
	m.guard = &guard.Shard{LocalAddress: m.localAddress}

	// The hand-over needs its connections after the signal to stop.
	ctx, cancel := context.WithCancel(context.WithoutCancel(stopping))
	defer cancel()
	defer m.closeFront()

	m.preparing.Store(true)
	if err := m.serveHTTP(ctx, protocol.RedisPort, m.isReady); err != nil {
		return err
	}
	err := m.startServer(ctx)
	if errors.Is(err, errStopped) {
		return nil
	}
	if err != nil {
		m.repairVolume(ctx)
		return err
	}
	m.preparing.Store(false)

	m.guard.Configure(m.guardConfig())
	go m.guard.Run(ctx)
	go m.restartIfStuck(ctx)
	return m.serve(ctx)
}

func (m *shardMember) serve(ctx context.Context) error {
	for {
		m.pollErrors.report(m.poll(ctx))
		if m.isAnswering() {
			m.lifecycleErrors.report(m.recoverShard(ctx))
		}

		select {
		case <-m.process.exited:
			m.ready.Store(false)
			if !m.state.Loaded {
				m.repairVolume(ctx)
			}
			return m.process.unexpectedExit()
		case <-m.stopping:
			return m.leave(ctx)
		case <-time.After(m.pollInterval()):
		}
	}
}

// isAnswering is true if the server has loaded its data, and the last poll left a connection to it.
func (m *shardMember) isAnswering() bool {
	return m.client != nil && m.state.Loaded
}

// pollInterval is short while something waits for the agent.
func (m *shardMember) pollInterval() time.Duration {
	switch {
	case m.state.Loaded && m.state.IsSpare(), m.state.Live && m.settings.Sharding.Closed:
		return sparePoll
	case m.ready.Load() && m.hasSettledBus() && m.guard.MasterSilence() < core.PollSettled:
		return m.settledPoll
	default:
		return core.PollBusy
	}
}

// sparePoll is for states that end by the controller's doing, and can last long.
const sparePoll = 3 * core.PollBusy

// isReady asks the guard too, because a poll can wait a long time for a silent server.
func (m *shardMember) isReady() bool {
	return m.ready.Load() && !m.guard.Fenced() && m.guard.Silence() < maxReadySilence
}

// poll reads the settings and the server's state, gives the server what it lacks, and reports.
func (m *shardMember) poll(ctx context.Context) error {
	settingsErr := errors.Join(m.reloadSettings(), m.validateSettings(ctx))
	m.guard.Configure(m.guardConfig())

	if err := m.observe(ctx); err != nil {
		m.ready.Store(false)
		return errors.Join(settingsErr, err)
	}
	recordErr := m.saveRecord()
	m.advanceBus(ctx)
	configureErr := m.configure(ctx)

	revision := m.config.revision
	// The next TLS stage relies on the others having heard of the ports of this one.
	announcing := time.Since(m.announced) < m.nodeTimeout()
	if configureErr != nil || !m.hasSettledBus() || announcing {
		revision = m.report.Load().Revision
	}
	m.publishReport(revision)
	m.renewExporterLogin()
	m.ready.Store(m.decideReady(ctx))
	return errors.Join(settingsErr, recordErr, configureErr)
}

func (m *shardMember) observe(ctx context.Context) error {
	info, err := m.connect(ctx, m.localDialer())
	if err != nil {
		return err
	}
	nodes, err := m.client.Nodes(ctx)
	if conn.IsLoading(err) {
		// Some versions list no nodes while they load.
		nodes = m.state.Nodes
		info["loading"] = "1"
	} else if err != nil {
		return err
	}

	m.info = info
	m.state.Observe(shardcore.Server{Address: m.address(), Report: *m.report.Load(), Nodes: nodes, Info: info})
	// Each shard has a node, and their numbers have no gaps.
	m.highestShard = max(m.highestShard, len(nodes)-1)
	if info.IsMaster() || m.state.InSync() {
		m.linked = time.Now()
	}
	m.noteAnswer()
	return nil
}

func (m *shardMember) saveRecord() error {
	next := m.state.Record
	if !m.state.Loaded || reflect.DeepEqual(next, m.record) {
		return nil
	}
	if err := m.volume.writeRecord(next, next.AOF != m.record.AOF); err != nil {
		return err
	}
	m.record = next
	return nil
}

// configure changes the ports, users and settings that differ from the wanted ones.
func (m *shardMember) configure(ctx context.Context) error {
	return errors.Join(
		m.applyPorts(ctx),
		m.applyAccess(ctx, m.wantedUsers),
		m.checkTLS(ctx),
		m.applySettings(ctx, m.agentSettings(), m.state.Loaded && !m.info.IsLoading()),
	)
}

func (m *shardMember) decideReady(ctx context.Context) bool {
	if m.leaving || m.settings.Sharding.Closed {
		return false
	}

	around := shardcore.Surroundings{Fenced: m.guard.Fenced()}
	if m.state.HasSlots() {
		around.ClusterOK = m.client.IsClusterOK(ctx)
	}
	if m.state.IsSpare() && !m.state.IsAlone() {
		around.Peers = m.observeShard(ctx)
	}
	return m.state.Ready(around)
}

func (m *shardMember) publishReport(revision string) {
	report := m.baseReport(revision)
	report.Live = m.state.Live
	report.Fenced = m.guard.Fenced()
	report.Unsaved = m.state.Unsaved
	report.Shard = protocol.ShardReport{
		Number:   m.shard,
		NodeID:   m.state.Nodes.Myself().ID,
		Leaving:  m.leaving,
		PeerPort: m.peerPort(),
		Bus:      m.bus,
	}
	if m.info.IsMaster() || m.info.IsLinked() {
		report.Shard.Offset = new(m.info.Offset())
	}
	m.report.Store(&report)
}
