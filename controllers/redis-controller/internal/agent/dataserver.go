package agent

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"sync/atomic"
	"time"

	"github.com/flotilla/flotilla/controllers/redis-controller/internal/agent/core"
	"github.com/flotilla/flotilla/controllers/redis-controller/internal/agent/guard"
	"github.com/flotilla/flotilla/controllers/redis-controller/internal/conn"
	"github.com/flotilla/flotilla/controllers/redis-controller/internal/protocol"
	"github.com/flotilla/flotilla/controllers/redis-controller/internal/replication"
)

const (
	// localReplyTimeout outlasts a slow command. A connection that was given up could not be made
	// again while clients use up maxclients.
	localReplyTimeout = time.Minute
	// maxReadySilence is how long the server may be silent before readiness probes fail.
	maxReadySilence = time.Second
)

// dataServer is what the agents of all servers that hold data have in common: the volume, the settings, the users,
// the port and the exporter. A [member] adds what Sentinel needs, and a [shardMember] what cluster mode needs.
type dataServer struct {
	*agent
	// sharded is true for a server in cluster mode.
	sharded bool
	volume  volume
	process *process

	// stopping is closed when the pod is being stopped.
	stopping <-chan struct{}

	// info is the server's INFO at the last poll.
	info      replication.Info
	config    memberConfig
	portState portState
	users     appliedUsers
	ruleCheck ruleCheck
	access    access
	memory    core.MemoryWatch

	// exporterDialer has the login that the server accepts from the exporter.
	exporterDialer atomic.Pointer[conn.Dialer]

	pollErrors      errorLog
	lifecycleErrors errorLog
}

func newDataServer(a *agent, dataDir string) *dataServer {
	d := &dataServer{agent: a, volume: volume(dataDir), users: appliedUsers{}}
	// The exporter has no login until the server has its user.
	d.exporterDialer.Store(new(conn.ToLocalMember(a.settings).As(conn.Login{})))
	return d
}

// address is the one by which the other pods know the server.
func (d *dataServer) address() string {
	return conn.Address(d.ip, protocol.RedisPort)
}

func (d *dataServer) localDialer() conn.Dialer {
	return conn.ToLocalMember(d.settings).WithReplyTimeout(localReplyTimeout)
}

// clientUsers returns the users of the clients. All are turned off while the cluster is closed.
func (d *dataServer) clientUsers() []protocol.User {
	users := d.settings.ClientUsers()
	if d.settings.Sharding.Closed {
		for i := range users {
			users[i].Rights.Disabled = true
		}
	}
	return users
}

func (d *dataServer) guardConfig() guard.Config {
	shown := d.config.wanted.shown
	return guard.Config{
		Settings:    d.settings,
		MinReplicas: cmp.Or(shown[protocol.MinReplicasAlias], shown[protocol.MinReplicasSetting]),
	}
}

// baseReport returns the fields of the report that do not depend on the server's role.
func (d *dataServer) baseReport(revision string) protocol.Report {
	return protocol.Report{
		Protocol:     protocol.Version,
		RunID:        d.info["run_id"],
		Users:        d.program.hasUsers(),
		Revision:     revision,
		Rejected:     slices.Sorted(maps.Keys(d.config.wanted.refused)),
		Reasons:      d.config.wanted.refused,
		RefusedRules: d.refusedRules(),
		TLSRefusal:   d.tlsCheck.refusal,
		NeedRestart:  slices.Clone(d.config.needRestart),
		Undone:       d.undone,
		Memory:       d.memory.Observe(d.info, d.config.memoryLimit),
		Identity:     d.settings.IdentityOf(d.ip),
		AtMaxClients: d.info.AtMaxClients(),
		VolumeFull:   d.volume.isFull() && !d.settings.Ephemeral,
		FreeBytes:    d.volume.freeBytes(),
	}
}

// drain ends a master's writes for good, and waits until its replicas have them.
func (d *dataServer) drain(ctx context.Context, timeout time.Duration) error {
	if _, err := d.client.PauseWrites(ctx, time.Hour); err != nil {
		return fmt.Errorf("pausing writes: %w", err)
	}

	deadline := time.Now().Add(timeout)
	for time.Now().Before(deadline) {
		info, err := d.client.Info(ctx)
		if err != nil {
			return err
		}
		if info.ReplicasCaughtUp() {
			return nil
		}
		time.Sleep(core.PollBusy)
	}
	return errors.New("a replica is still behind")
}

func (d *dataServer) awaitFreeSpace() {
	for d.volume.isFull() {
		report := *d.report.Load()
		report.VolumeFull = true
		d.report.Store(&report)

		select {
		case <-d.stopping:
			return
		case <-time.After(core.PollSettled):
		}
	}
}
