package agent

import (
	"context"
	"errors"
	"log"
	"time"

	"github.com/flotilla/flotilla/controllers/redis-controller/internal/agent/core"
	"github.com/flotilla/flotilla/controllers/redis-controller/internal/agent/guard"
	"github.com/flotilla/flotilla/controllers/redis-controller/internal/conn"
	"github.com/flotilla/flotilla/controllers/redis-controller/internal/protocol"
	"github.com/flotilla/flotilla/controllers/redis-controller/internal/replication"
)

// member is the agent of a RedisCluster's server. It performs the actions that its core decides on.
type member struct {
	*dataServer
	core  *core.Member
	guard *guard.Guard

	// demoted ends the wait between two polls when the guard sees that the server is no longer master.
	demoted chan struct{}
	// result is what the agent exits with.
	result error
	// forwarding is true if the port was last set up to pass clients on to the master.
	forwarding bool
}

func newMember(a *agent, dataDir string) *member {
	m := &member{dataServer: newDataServer(a, dataDir), demoted: make(chan struct{}, 1)}
	m.core = core.NewMember(time.Now(), core.Options{
		CustomCommand: a.hasCustomCommand(),
		HasUsers:      a.program.hasUsers(),
	})
	m.guard = &guard.Guard{
		LocalAddress:     a.localAddress,
		Address:          m.address(),
		LookUpSentinels:  lookUpSentinels,
		RelayedSentinels: a.relayedSentinels,
		Demoted:          m.signalDemotion,
		IsTrusted:        conn.IsTrusted,
	}
	return m
}

func (m *member) signalDemotion() {
	select {
	case m.demoted <- struct{}{}:
	default:
		// A signal is already waiting.
	}
}

// runMember runs a Redis server until it exits, or the pod is stopped.
func runMember(stopping context.Context, a *agent) error {
	a.setAddresses(protocol.RedisPort)
	m := newMember(a, protocol.DataDir)
	m.stopping = stopping.Done()

	// The hand-over needs its connections after the signal to stop.
	ctx := context.WithoutCancel(stopping)
	if err := m.serveHTTP(ctx, protocol.RedisPort, m.isReady); err != nil {
		return err
	}

	record, err := m.startServer(ctx)
	if err != nil {
		m.run(ctx, core.StartFailed{Record: record}, m.lifecycleErrors.report)
		return err
	}

	m.guard.Configure(m.guardConfig())
	go m.guard.Run(ctx)
	go m.restartIfStuck(ctx)

	m.run(ctx, core.Started{Record: record}, m.lifecycleErrors.report)
	return m.result
}

// run gives the core an event, and performs all that follows from it.
func (m *member) run(ctx context.Context, event core.Event, onError func(error)) {
	core.Run(m.core, event, time.Now, func(action core.Action) core.Event {
		answer, err := m.perform(ctx, action)
		if err != nil {
			onError(err)
		}
		return answer
	})
}

// poll reads the settings and the server's state, and does what is due.
func (m *member) poll(ctx context.Context) error {
	var errs []error
	collect := func(err error) { errs = append(errs, err) }

	collect(m.reloadSettings())
	collect(m.validateSettings(ctx))
	m.guard.Configure(m.guardConfig())
	m.run(ctx, core.SettingsRead{Settings: m.settings}, collect)

	info, err := m.connect(ctx, m.localDialer())
	if err != nil {
		m.run(ctx, core.Unanswered{}, collect)
		m.ready.Store(false)
		return err
	}

	m.info = info
	m.run(ctx, core.Observed{Info: info}, collect)
	return errors.Join(errs...)
}

// isReady asks the guard too, because a poll can wait a long time for a silent server.
func (m *member) isReady() bool {
	silence, _ := m.guard.Silence()
	return m.ready.Load() && silence < maxReadySilence
}

// configureAndReport gives the server its settings, and then tells others how it is.
func (m *member) configureAndReport(ctx context.Context) error {
	err := m.configure(ctx)

	revision := m.config.revision
	if err != nil {
		revision = m.report.Load().Revision
	}
	m.ready.Store(m.core.Ready())
	m.publishReport(revision)
	m.renewExporterLogin()
	return err
}

func (m *member) publishReport(revision string) {
	state := m.core.Server()

	report := m.baseReport(revision)
	report.Live = state.Live
	report.Position = state.Position
	report.Fenced = state.Master && m.guard.Fenced()
	report.VolumeFull = report.VolumeFull || m.core.LacksRoom()
	report.Unsaved = m.core.Unsaved()
	m.report.Store(&report)
}

// restartIfStuck kills a server that has been replaced as master and still does not answer. It runs
// beside the main loop, which waits for that server, and so uses only what is safe to share.
func (m *member) restartIfStuck(ctx context.Context) {
	for !m.process.exitsWithin(core.PollSettled) {
		silence, wasMaster := m.guard.Silence()
		if !core.IsStuck(silence, wasMaster) {
			continue
		}

		// The server cannot say whether it has keys, so it counts as having some if it ever had any.
		position := m.report.Load().Position
		ours := replication.ServerState{HasData: position.HadKeys, Position: position}
		master := m.findMaster(ctx, m.guard.Settings(), m.guard.Sentinels())
		if master.MayReplace(ours) {
			log.Printf("Restarting the server: it has been silent for %s, and %s is master",
				silence.Round(time.Second), master.Address)
			_ = m.process.Kill() // It may have just exited.
			return
		}
	}
}
