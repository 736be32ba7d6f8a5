package agent

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log"
	"maps"
	"os"
	"slices"
	"time"

	"github.com/flotilla/flotilla/controllers/redis-controller/internal/server"
	"github.com/flotilla/flotilla/controllers/redis-controller/internal/settings"
)

// adopt takes on the content of the settings file. Of a later release's settings it applies what it
// knows, such as a new password, and acknowledges nothing.
func (a *agent) adopt(text []byte) error {
	read, understood, err := settings.Decode(text)
	if err != nil {
		return err
	}
	if read.Protocol == 0 {
		// The controller has been rolled back. Its pods have a default maxmemory only if it gave them one.
		read.Uncapped = a.settings.Uncapped || a.revision == "" && os.Getenv("FLOTILLA_MAXMEMORY") == ""
		read.Members = a.settings.Members
		read.Sentinels = a.settings.Sentinels
	}
	a.settings = read
	a.revision = settings.Revision(text)
	if !understood {
		log.Print("Some settings are from a later release, and need its agent")
		a.revision = "part-of-" + a.revision
	}
	return nil
}

// vet tries settings that have changed. While the server refuses any, a running one
// keeps those that it has: a misspelt name must not revert the setting that was meant.
func (m *member) vet(ctx context.Context) error {
	// The limit can change under a running container.
	m.memory.limit = memoryLimit()
	config, refused := m.settings.Fit(m.memory.limit)
	if m.vettedRevision != "" && maps.Equal(config, m.wanted.asked) && maps.Equal(refused, m.wanted.tooLarge) {
		m.vettedRevision = m.revision
		return nil
	}
	next, err := m.program.vet(ctx, config, slices.Collect(maps.Keys(m.wanted.printed)))
	if err != nil {
		return err
	}
	next.asked = config
	next.tooLarge = refused
	for name, reason := range refused {
		next.reject(name, reason)
	}
	for _, name := range next.rejected {
		log.Printf("The setting %s is refused: %s", name, next.reasons[name])
	}
	if len(next.rejected) > 0 && m.vettedRevision != "" {
		next.given = m.wanted.given
		next.printed = m.wanted.printed
	}
	m.wanted = next
	m.vettedRevision = m.revision
	m.atStart = nil
	return nil
}

// describe adds to report what it says about settings and memory.
func (m *member) describe(report *settings.Report, info server.Info) {
	report.Protocol = settings.Protocol
	report.Reasons = m.wanted.reasons
	report.Memory = m.memory.observe(info)
}

// eligible is true for a member that Sentinel may promote: one that has been in sync, and stays. Once it
// has given that up, it has to be in sync again first, which the master's fence relies on.
func (m *member) eligible() bool { return m.state.Live && !m.leaving && m.resync.rest == 0 }

// ownSettings are those that the spec has no say in.
func (m *member) ownSettings() map[string]string {
	own := map[string]string{"slave-priority": "0", "masterauth": m.settings.Password, "slave-announce-ip": m.ip}
	if m.program.users {
		// It acts only with persistence off.
		own["rdb-del-sync-files"] = "yes"
	}
	if m.eligible() {
		own["slave-priority"] = "1"
	}
	switch {
	case !m.program.users:
		own["requirepass"] = m.settings.Password
	case m.settings.Isolated:
		own["masteruser"], own["masterauth"] = settings.ReplicaUser, m.settings.PasswordOf(settings.ReplicaUser)
	default:
		own["masteruser"] = ""
	}
	return own
}

// configure sets what differs from the wanted users and settings, and notes what only
// a restart can change. It sends nothing to a server that has them.
func (m *member) configure(ctx context.Context) error {
	usersErr := m.keepAccess(ctx)
	want := m.ownSettings()
	if m.loaded && !m.state.Loading {
		maps.Copy(want, m.wanted.printed)
	}
	names := inOrder(want)
	have, err := m.conn.Settings(ctx, names)
	if err != nil {
		return errors.Join(usersErr, err)
	}

	faults := []error{usersErr}
	for _, name := range names {
		if have[name] == want[name] || slices.Contains(m.atStart, name) || server.IsFence(name, have[name]) {
			continue
		}
		switch err := m.conn.ConfigSet(ctx, name, want[name]).Err(); {
		case err == nil:
			log.Print("Set ", name)
		// A custom command never started with the settings, and the controller does not restart it for them.
		case server.IsReply(err) && (m.wanted.printed[name] != m.booted.printed[name] || len(m.command) > 0 && m.wanted.printed[name] != ""):
			m.atStart = append(slices.Clone(m.atStart), name)
		default:
			// Not the reply, which can quote the value.
			faults = append(faults, fmt.Errorf("%s cannot be set", name))
		}
	}
	// What the server cannot show, such as a module, is compared with what it started with.
	for _, name := range slices.AppendSeq(slices.Collect(maps.Keys(m.booted.given)), maps.Keys(m.wanted.given)) {
		if _, shown := m.wanted.printed[name]; !shown && m.wanted.given[name] != m.booted.given[name] && !slices.Contains(m.atStart, name) {
			m.atStart = append(slices.Clone(m.atStart), name)
		}
	}
	return errors.Join(append(faults, m.liftFence(ctx))...)
}

// inOrder returns the names of settings in the order in which to set them. Eviction is turned off before
// maxmemory changes, and on after it, so that no key goes which the new settings would have kept.
func inOrder(want map[string]string) []string {
	const policy = "maxmemory-policy"
	names := slices.Sorted(maps.Keys(want))
	if want[policy] != "noeviction" {
		return names
	}
	others := slices.DeleteFunc(names, func(name string) bool { return name == policy })
	return append([]string{policy}, others...)
}

// liftFence undoes the hold on an old server's writes, should a switchover die with it.
func (m *member) liftFence(ctx context.Context) error {
	if m.program.users {
		return nil
	}
	have, err := m.conn.Settings(ctx, []string{server.MinReplicasSetting})
	if have[server.MinReplicasSetting] != server.HeldValue || m.leaving {
		m.fenced = time.Now()
	}
	if err != nil || time.Since(m.fenced) < 5*time.Second {
		return err
	}
	return m.conn.ConfigSet(ctx, server.MinReplicasSetting, cmp.Or(m.wanted.printed[server.MinReplicasSetting], "0")).Err()
}
