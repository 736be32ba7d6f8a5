package agent

import (
	"context"
	"errors"
	"log"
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

// reroute is how long the master Service takes to leave a member that is no longer master.
const reroute = 3 * time.Second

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
	// open is true while clients need no password, and strayed is when connections went bad.
	open    bool
	strayed time.Time
	// fenced is when the server was last seen without a fence.
	fenced time.Time

	exporterLogin atomic.Pointer[server.Login]
}

func runMember(stopping context.Context, a *agent) error {
	m := &member{agent: a, volume: settings.DataDir}
	ctx := context.WithoutCancel(stopping)
	if err := m.serve(ctx, settings.RedisPort); err != nil {
		return err
	}
	if err := m.boot(ctx); err != nil {
		return err
	}
	for {
		m.complain(m.tick(ctx))
		wait := tickBusy
		if m.loaded && (m.state.Master || m.state.Linked) {
			wait = tickSettled
		}
		select {
		case <-m.process.done:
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
	if err := errors.Join(m.vet(ctx), m.volume.reclaim()); err != nil {
		return err
	}
	m.booted = m.wanted
	m.record = m.volume.read(m.wanted.printed["appendonly"] == "yes")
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
	if configErr == nil {
		report.Revision = m.vettedRevision
	}
	m.describe(&report, info)
	m.report.Store(&report)
	m.renewExporterLogin()
	return errors.Join(reloadErr, vetErr, trackErr, configErr, m.dropStrays(ctx, wasMaster), m.join(ctx))
}

// dropStrays closes the connections that would otherwise get errors for ever, once
// those who made them have had time to learn better.
func (m *member) dropStrays(ctx context.Context, wasMaster bool) error {
	// The master Service still sent clients here, and not all of them know READONLY.
	demoted := wasMaster && !m.state.Master
	// An old server logs everyone out at its first password, and an old Sentinel stays on.
	locked := !m.program.users && m.open && m.settings.Password != ""
	m.open = m.settings.Password == ""
	switch {
	case demoted || locked:
		m.strayed = time.Now()
	case !m.strayed.IsZero() && time.Since(m.strayed) > reroute:
		m.strayed = time.Time{}
		return m.conn.DropClients(ctx)
	}
	return nil
}

// join attaches a server that has just started to the master, so that a cluster
// regains its replicas without the controller.
func (m *member) join(ctx context.Context) error {
	parked := !m.state.Master && m.state.Follows == "" && !m.state.SteppedDown && !m.state.Loading && !m.leaving
	if !parked && time.Since(m.lookedUp) > time.Minute {
		// For a hand-over at a time when DNS is down.
		m.findSentinels(ctx)
	}
	if !parked || time.Since(m.lookedUp) < time.Second {
		return nil
	}
	named, _ := topology.Named(server.ObserveSentinels(ctx, m.findSentinels(ctx), server.Logins(m.settings, m.settings.SentinelPassword)))
	if len(named) != 1 {
		return nil
	}
	// A master of the predecessor's has no agent, and so no report.
	report, _ := server.Ask(ctx, named[0])
	master, _ := server.ObserveMember(ctx, named[0], server.Logins(m.settings, m.settings.Password), report)
	if !master.Master || report.RunID == "" && report.Users || !topology.MayFollow(m.state, master) {
		return nil
	}
	// Asking took time, in which the controller may have promoted this very member.
	if info, err := m.conn.Info(ctx); err != nil || info["role"] == "master" {
		return err
	}
	log.Print("Following ", named[0])
	return m.conn.Follow(ctx, named[0])
}
