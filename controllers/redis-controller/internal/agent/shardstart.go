package agent

import (
	"context"
	"errors"
	"fmt"
	"log"
	"time"

	"github.com/flotilla/flotilla/controllers/redis-controller/internal/agent/core"
	"github.com/flotilla/flotilla/controllers/redis-controller/internal/agent/shardcore"
	"github.com/flotilla/flotilla/controllers/redis-controller/internal/protocol"
)

// errStopped means that the pod was stopped before the server had started.
var errStopped = errors.New("the pod is being stopped")

// startServer starts the server with every setting in force, once that endangers no data.
func (m *shardMember) startServer(ctx context.Context) error {
	if err := m.renewPeerCredentials(); err != nil {
		return err
	}
	if shardcore.WantsSecureBus(m.settings) {
		m.bus = protocol.BusSecure
	}
	if err := m.stayIfUnfit(ctx); err != nil {
		return err
	}

	found, err := m.prepareShardVolume(ctx)
	if err != nil {
		return err
	}
	if found.MayBeBehind() {
		if err := m.hold(ctx, found); err != nil {
			return err
		}
	}
	if found.Nodes == nil {
		m.lifecycleErrors.report(m.replaceLostMaster(ctx))
	}

	file, err := m.writeStartupConfig(ctx)
	if err != nil {
		return err
	}
	if err := m.volume.markRunning(); err != nil {
		return err
	}
	m.process, err = startProcess(m.output, append([]string{m.program.path, file}, m.arguments...)...)
	if err != nil {
		return err
	}
	return m.serveExporter(ctx)
}

// reportWaiting publishes the report of an agent that has no server.
func (m *shardMember) reportWaiting(shard protocol.ShardReport) {
	report := m.baseReport(m.revision)
	shard.Number = m.shard
	shard.Bus = m.bus
	report.Shard = shard
	m.report.Store(&report)
}

// stayIfUnfit keeps the agent up without a server, so that the controller can give the reason instead of seeing only
// a crash loop. It leaves the volume as it is.
func (m *shardMember) stayIfUnfit(ctx context.Context) error {
	reason, err := m.findUnfitness(ctx)
	if err != nil {
		return err
	}
	m.reportWaiting(protocol.ShardReport{Unfit: reason})
	if reason == "" {
		return nil
	}

	log.Print("Not starting the server: ", reason)
	<-m.stopping
	return errStopped
}

func (m *shardMember) findUnfitness(ctx context.Context) (string, error) {
	if !m.program.hasUsers() {
		return fmt.Sprintf("the image has %s, and a sharded cluster needs 6.2 or later", m.program.name()), nil
	}

	refusal, err := m.program.tryCredentials(ctx, m.peerCredentials)
	if refusal == "" {
		return "", err
	}
	return fmt.Sprintf("the image's %s refuses TLS, which a sharded cluster needs: %s", m.program.name(), refusal), nil
}

// prepareShardVolume leaves the volume fit to start from, and returns what is on it.
func (m *shardMember) prepareShardVolume(ctx context.Context) (shardcore.Volume, error) {
	m.lifecycleErrors.report(m.volume.remove(predecessorPasswordFile))

	record, err := m.prepareVolume(ctx)
	if err != nil {
		return shardcore.Volume{}, err
	}
	found, err := m.volume.inspect(record)
	if err != nil {
		return found, err
	}

	if found.NeedsNewID() {
		log.Print("Starting as a new node: this was a master, and its data is gone")
		if err := m.volume.remove(nodesFile); err != nil {
			return found, fmt.Errorf("removing %s: %w", nodesFile, err)
		}
		// The old list still says where its replicas are.
		m.formerReplicas = shardcore.Followers(found.Nodes, found.Nodes.Myself().ID)
		found.Nodes = nil
	}

	m.record = record
	m.startedClean = found.Stopped
	m.state.Record = record
	m.state.Nodes = found.Nodes
	m.highestShard = len(found.Nodes) - 1
	return found, nil
}

// hold keeps a master from starting for as long as a replica would give up newer data for that on the volume.
func (m *shardMember) hold(ctx context.Context, found shardcore.Volume) error {
	began := time.Now()
	for {
		decision := shardcore.DecideHold(found, m.observeShard(ctx), time.Since(began), m.nodeTimeout())
		if !decision.Held {
			m.reportWaiting(protocol.ShardReport{NodeID: found.Nodes.Myself().ID})
			return nil
		}

		if !m.report.Load().Shard.Held {
			log.Print("Not starting the server yet: it did not stop cleanly, and a replica may have newer data")
		}
		m.reportWaiting(protocol.ShardReport{NodeID: found.Nodes.Myself().ID, Held: true})
		if decision.Promote != "" {
			m.lifecycleErrors.report(m.askForElection(ctx, decision.Promote, "its master has crashed"))
		}

		select {
		case <-m.stopping:
			return errStopped
		case <-time.After(2 * core.PollBusy):
		}
	}
}

// replaceLostMaster spares a shard the node timeout, if its master ran in this pod and has left nothing behind.
func (m *shardMember) replaceLostMaster(ctx context.Context) error {
	successor, found := shardcore.SuccessorOfPod(m.observeShard(ctx), m.settings.Sharding.Replicas)
	if !found {
		return nil
	}
	return m.askForElection(ctx, successor.Address, "its master has lost its data")
}

func (m *shardMember) writeStartupConfig(ctx context.Context) (string, error) {
	if err := m.checkRules(ctx); err != nil {
		return "", err
	}
	portSettings, err := m.preparePorts()
	if err != nil {
		return "", err
	}

	cluster := map[string]string{"cluster-enabled": "yes", "cluster-config-file": nodesFile}
	return m.writeConfig(m.startupLines(m.record, m.agentSettings(), portSettings, cluster) + userLines(m.wantedUsers()))
}

// repairVolume runs when the server cannot start from its volume, before the container restarts.
func (m *shardMember) repairVolume(ctx context.Context) {
	m.preparing.Store(true)
	if shardcore.IsReplaceable(m.observeShard(ctx)) {
		log.Print("The server does not start, and another serves the shard's data: clearing the volume")
		m.lifecycleErrors.report(errors.Join(m.volume.remove(nodesFile), m.volume.clear()))
	}
	m.awaitFreeSpace()
}
