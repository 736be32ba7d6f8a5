package agent

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"strconv"
	"sync/atomic"
	"time"

	"github.com/flotilla/flotilla/controllers/redis-controller/internal/server"
	"github.com/flotilla/flotilla/controllers/redis-controller/internal/settings"
	"github.com/flotilla/flotilla/controllers/redis-controller/internal/topology"
)

const (
	// localTimeout outlasts a slow command. A connection that was given up could not be made again
	// while clients use up maxclients.
	localTimeout = time.Minute
	// unreadySilence is how long a server may be silent before readiness probes fail.
	unreadySilence = time.Second
)

// member is the agent of a Redis server.
type member struct {
	*agent
	volume  volume
	process *process

	// booted is what the server started with, and wanted what it should have now.
	booted, wanted vetted
	// vettedRevision is the revision of the settings that wanted comes from.
	vettedRevision string
	users          userKeeper
	atStart        []string
	access         access
	memory         memory

	// state is the server at the last look.
	state  topology.Redis
	record record
	// loaded is true once the data on the volume has been read and placed.
	loaded bool
	// rewriting is true while the AOF may still hold the data from before a full sync.
	rewriting bool
	// feeding is true while a replica is in its first sync from this server.
	feeding bool
	// replicated is true once this server has had a replica, or been one.
	replicated bool
	// inherited is the replication ID whose history has been taken over from the master.
	inherited string
	leaving   bool
	strays    strays
	resync    resync
	// purged is true once the files have gone that were saved before persistence was turned off.
	purged bool
	// fenced is when the server was last seen without a fence.
	fenced time.Time

	exporterLogin atomic.Pointer[server.Login]
}

func runMember(stopping context.Context, a *agent) error {
	m := &member{agent: a, volume: settings.DataDir}
	ctx := context.WithoutCancel(stopping)
	m.guard = m.newGuard()
	m.timeout = localTimeout
	// The master Service may still select this pod from before a restart.
	m.strays.expectedUntil = time.Now().Add(strayWindow)
	if err := m.serve(ctx, settings.RedisPort); err != nil {
		return err
	}
	if err := m.boot(ctx); err != nil {
		m.repairVolume(stopping)
		return err
	}
	m.configureGuard()
	go m.guard.Run(ctx)
	go m.restartIfStuck(ctx)
	for {
		m.complain(m.tick(ctx))
		wait := tickBusy
		if m.loaded && (m.state.Master || m.state.Linked && !m.strays.arriving() || m.state.Resting) {
			wait = tickSettled
		}
		select {
		case <-m.process.done:
			if !m.loaded {
				m.repairVolume(stopping)
			}
			return m.process.ended()
		case <-stopping.Done():
			return m.leave(ctx)
		case <-time.After(wait):
		}
	}
}

// boot starts the server as a replica of nobody, at priority 0, with every setting in force.
func (m *member) boot(ctx context.Context) error {
	m.preparing.Store(true)
	defer m.preparing.Store(false)
	m.complain(m.volume.removeLeftovers())
	prepareErr := errors.Join(m.vet(ctx), m.volume.reclaim())
	m.booted = m.wanted
	m.record = m.volume.read(m.wanted.printed["appendonly"] == "yes")
	if prepareErr != nil {
		return prepareErr
	}
	if m.settings.Ephemeral && !m.record.AOF {
		// A snapshot from a sync or an earlier setting would bring back keys that have been deleted since.
		m.record = record{}
		if err := m.volume.removeSaved(); err != nil {
			return fmt.Errorf("removing saved data, since persistence is off: %w", err)
		}
	}
	m.state.Position = m.record.Position

	command := m.command
	if len(command) == 0 {
		config := maps.Clone(m.booted.given)
		maps.Copy(config, m.ownSettings())
		// The file that holds the data is read. The wanted setting follows live, which is safe.
		config["appendonly"] = map[bool]string{true: "yes", false: "no"}[m.record.AOF]
		config["dir"], config["port"] = string(m.volume), strconv.Itoa(settings.RedisPort)
		// Written afresh each time, since Sentinel rewrites it.
		file := filepath.Join(settings.RunDir, "redis.conf")
		if err := os.WriteFile(file, []byte(directives(config)+"slaveof 127.0.0.1 1\n"+userDirectives(m.wantedUsers())), 0o600); err != nil {
			return err
		}
		command = []string{m.program.path, file}
	}
	var err error
	if m.process, err = start(os.Stdout, command...); err != nil {
		return err
	}
	return m.serveExporter(ctx)
}

// tick looks at the server once, and does what is due.
func (m *member) tick(ctx context.Context) error {
	reloadErr := m.reload()
	vetErr := m.vet(ctx)
	m.configureGuard()
	info, err := m.connect(ctx, m.settings.Password)
	if err != nil {
		m.state.Answered = false
		m.ready.Store(false)
		return err
	}
	if !m.loaded && info["role"] == "master" && len(m.command) > 0 {
		// Until it has our users, the replicas cannot log in and copy what may be nothing.
		if info.Int("loading") == 1 {
			return nil
		}
		return m.conn.Follow(ctx, server.Parked)
	}

	wasMaster := m.state.Master
	m.feeding = int(info.Int("connected_slaves")) > len(info.Replicas())
	trackErr := m.track(ctx, info)
	m.replicated = m.replicated || m.state.Linked || info.Int("connected_slaves") > 0
	configErr := m.configure(ctx)
	m.ready.Store(m.state.Live && !m.state.Loading)
	report := settings.Report{
		RunID: m.state.RunID, Users: m.program.users, Revision: m.report.Load().Revision,
		Rejected: m.wanted.rejected, AtStart: m.atStart, Live: m.state.Live, Position: m.state.Position,
	}
	report.Identity = m.settings.IdentityOf(m.ip)
	report.Fenced = m.state.Master && m.guard.Closed()
	report.AtMaxClients = info.AtMaxClients()
	report.VolumeFull = m.volume.full() && !m.settings.Ephemeral || m.resync.lacksRoom()
	if configErr == nil {
		report.Revision = m.vettedRevision
	}
	m.describe(&report, info)
	m.report.Store(&report)
	m.renewExporterLogin()
	return errors.Join(reloadErr, vetErr, trackErr, configErr,
		m.purge(info), m.dropStrays(ctx, info, wasMaster), m.backOff(ctx, info), m.join(ctx))
}

// purge removes what was saved before persistence was turned off.
func (m *member) purge(info server.Info) error {
	busy := info.Int("aof_enabled")+info.Int("rdb_bgsave_in_progress")+info.Int("master_sync_in_progress") > 0
	m.purged = m.purged && m.settings.Ephemeral
	if m.purged || !m.settings.Ephemeral || busy || m.state.Loading {
		return nil
	}
	m.purged = true
	return m.volume.remove(snapshotFile, aofFile, aofFolder)
}
