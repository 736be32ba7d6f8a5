package agent

import (
	"context"
	"fmt"
	"log"
	"slices"
	"time"

	"github.com/flotilla/flotilla/controllers/redis-controller/internal/agent/core"
	"github.com/flotilla/flotilla/controllers/redis-controller/internal/conn"
	"github.com/flotilla/flotilla/controllers/redis-controller/internal/protocol"
	"github.com/flotilla/flotilla/controllers/redis-controller/internal/sentinel/switchover"
	"github.com/flotilla/flotilla/controllers/redis-controller/internal/server"
)

// inspectTimeout is short, because a master that is gone must not delay this member's report.
const inspectTimeout = 200 * time.Millisecond

// perform carries out one of the core's actions. It returns the answer, if the action has one.
func (m *member) perform(ctx context.Context, action core.Action) (core.Event, error) {
	switch action := action.(type) {
	// The agent and its server process.
	case core.Poll:
		m.pollErrors.report(m.poll(ctx))
		return core.Polled{}, nil
	case core.Wait:
		return m.wait(action), nil
	case core.StopServer:
		m.result = m.process.stop()
		return nil, nil
	case core.SuspendLiveness:
		m.preparing.Store(true)
		return nil, nil
	case core.Log:
		log.Print(action.Message)
		return nil, nil

	// The server.
	case core.Configure:
		err := m.configureAndReport(ctx)
		return core.Configured{FreeBytes: m.volume.freeBytes()}, err
	case core.Detach:
		return nil, m.client.Follow(ctx, protocol.DetachedAddress)
	case core.Follow:
		return nil, m.followUnlessPromoted(ctx, action.Address)
	case core.DisconnectClients:
		return nil, m.client.DisconnectClients(ctx, m.settings)
	case core.DisconnectWriters:
		return nil, m.client.DisconnectWriters(ctx)
	case core.Drain:
		return nil, m.drain(ctx, action.Timeout)
	case core.SwitchOver:
		err := m.switchOver(ctx, action.Target)
		return core.SwitchoverEnded{Succeeded: err == nil}, err

	// The rest of the cluster.
	case core.LookUpSentinels:
		m.refreshSentinels(ctx)
		return nil, nil
	case core.FindMaster:
		return core.MasterFound{Master: m.findMaster(ctx, m.settings, m.findSentinels(ctx))}, nil
	case core.FetchMasterReport:
		return m.fetchMasterReport(ctx, action.Address), nil
	case core.InspectMaster:
		return m.inspectMaster(ctx, action.Address), nil
	case core.ListReplicas:
		replicas, err := m.listReplicas(ctx)
		return core.ReplicasListed{Replicas: replicas}, err
	case core.CheckDeletion:
		return core.DeletionChecked{Deleted: conn.IsServiceDeleted(ctx, m.settings.Host)}, nil

	// The volume.
	case core.WriteRecord:
		if err := m.volume.writeRecord(action.Record, action.Sync); err != nil {
			return nil, err
		}
		return core.RecordWritten{Record: action.Record}, nil
	case core.RemoveDataFiles:
		return nil, m.volume.removeData()
	case core.ClearVolume:
		return nil, m.volume.clear()
	case core.AwaitFreeSpace:
		m.awaitFreeSpace()
		return nil, nil

	default:
		return nil, fmt.Errorf("there is no action %T", action)
	}
}

func (m *member) wait(wait core.Wait) core.Event {
	// A nil channel never becomes ready.
	var stopping, demoted <-chan struct{}
	if wait.Interruptible {
		stopping = m.stopping
		demoted = m.demoted
	}

	select {
	case <-m.process.exited:
		m.result = m.process.unexpectedExit()
		return core.Exited{}
	case <-stopping:
		return core.StopRequested{}
	case <-demoted:
		return core.Waited{}
	case <-time.After(wait.Duration):
		return core.Waited{}
	}
}

// followUnlessPromoted reads the role again, because the controller may have promoted this very
// member while the agent was asking others.
func (m *member) followUnlessPromoted(ctx context.Context, address string) error {
	info, err := m.client.Info(ctx)
	if err != nil {
		return err
	}
	if info.IsMaster() {
		return nil
	}
	return m.client.Follow(ctx, address)
}

func (m *member) switchOver(ctx context.Context, target string) error {
	move := switchover.Switchover{
		Settings:     m.settings,
		Master:       m.address(),
		Target:       target,
		Sentinels:    m.findSentinels(ctx),
		MasterClient: m.client,
	}
	if err := move.Run(ctx); err != nil {
		return fmt.Errorf("handing over: %w", err)
	}

	log.Print("Handed over to ", target)
	return nil
}

// findSentinels adds the Sentinels that answer the guard, which DNS may not list yet.
func (m *member) findSentinels(ctx context.Context) []string {
	addresses := slices.Concat(m.refreshSentinels(ctx), m.guard.Sentinels())
	slices.Sort(addresses)
	return slices.Compact(addresses)
}

// findMaster observes the master that the Sentinels name, if that is another member.
func (m *member) findMaster(ctx context.Context, s protocol.Settings, sentinels []string) core.NamedMaster {
	address := core.OtherMaster(server.ObserveSentinels(ctx, conn.ToSentinels(s), sentinels), m.address())
	if address == "" {
		return core.NamedMaster{}
	}

	// After an error each result is zero, which the core understands.
	dialer := conn.ToMembers(s)
	report, _ := dialer.FetchReport(ctx, address)
	state, _ := server.ObserveMember(ctx, dialer, address, report)
	return core.NamedMaster{Address: address, Server: state, Report: report}
}

func (m *member) fetchMasterReport(ctx context.Context, address string) core.Event {
	report, err := conn.ToMembers(m.settings).FetchReport(ctx, address)
	if err != nil {
		return core.MasterReported{}
	}
	return core.MasterReported{Report: report}
}

// inspectMaster returns nil if the master does not answer.
func (m *member) inspectMaster(ctx context.Context, address string) core.Event {
	ctx, cancel := context.WithTimeout(ctx, inspectTimeout)
	defer cancel()

	if !conn.IsTrusted(ctx, m.settings, address) {
		return nil
	}
	info, err := server.FetchInfo(ctx, conn.ToMembers(m.settings), address)
	if err != nil {
		return nil
	}
	return core.MasterInspected{Info: info, FreeBytes: m.volume.freeBytes()}
}

// listReplicas gives a zero state to a replica that does not answer, or is not the cluster's.
func (m *member) listReplicas(ctx context.Context) ([]core.Replica, error) {
	info, err := m.client.Info(ctx)
	if err != nil {
		return nil, err
	}

	replicas := server.MapConcurrently(info.OnlineReplicas(), func(address string) core.Replica {
		replica := core.Replica{Address: address}
		if conn.IsTrusted(ctx, m.settings, address) {
			replica.Server, _ = server.ObserveMember(ctx, conn.ToMembers(m.settings), address, protocol.Report{})
		}
		return replica
	})
	return replicas, nil
}
