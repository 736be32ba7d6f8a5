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
	"strings"
	"time"

	"github.com/flotilla/flotilla/controllers/redis-controller/internal/server"
	"github.com/flotilla/flotilla/controllers/redis-controller/internal/settings"
)

// vet tries settings that have changed. While the server refuses any, a running one
// keeps those that it has: a misspelt name must not revert the setting that was meant.
func (m *member) vet(ctx context.Context) error {
	if m.vettedRevision == m.revision {
		return nil
	}
	config := maps.Clone(m.settings.Redis)
	if limit := os.Getenv(settings.EnvMaxMemory); limit != "" && config["maxmemory"] == "" {
		config["maxmemory"] = limit
	}
	next, err := m.program.vet(ctx, config, slices.Collect(maps.Keys(m.wanted.printed)))
	if err != nil {
		return err
	}
	if len(next.rejected) > 0 {
		log.Print("The server refuses these settings: ", strings.Join(next.rejected, ", "))
		if m.vettedRevision != "" {
			next.given, next.printed = m.wanted.given, m.wanted.printed
		}
	}
	m.wanted, m.vettedRevision, m.atStart = next, m.revision, nil
	return nil
}

// eligible is true for a member that Sentinel may promote: one that has been in sync, and stays.
func (m *member) eligible() bool { return m.state.Live && !m.leaving }

// ownSettings are those that the spec has no say in.
func (m *member) ownSettings() map[string]string {
	own := map[string]string{"slave-priority": "0", "masterauth": m.settings.Password, "slave-announce-ip": m.ip}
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

func (m *member) wantedUsers() map[string][]string {
	if !m.program.users {
		return nil
	}
	unless := func(allowed bool) []string {
		if allowed {
			return nil
		}
		return []string{"-slaveof", "-replicaof"}
	}
	return map[string][]string{
		settings.SystemUser:  rules(m.settings.SystemPassword),
		settings.ReplicaUser: rules(m.settings.PasswordOf(settings.ReplicaUser), "-@all", "+ping", "+replconf", "+psync", "+sync"),
		// Sentinel can act on the priority that a member had before it restarted empty.
		settings.SentinelUser: rules(m.settings.PasswordOf(settings.SentinelUser), unless(m.eligible())...),
		// Another cluster's Sentinel that fails to log in carries on as this user.
		"default": rules(m.settings.Password, unless(!m.settings.Isolated)...),
	}
}

// configure sets what differs from the wanted users and settings, and notes what only
// a restart can change. It sends nothing to a server that has them.
func (m *member) configure(ctx context.Context) error {
	usersErr := m.users.keep(ctx, m.conn, m.wantedUsers())
	want := m.ownSettings()
	if m.loaded && !m.state.Loading {
		maps.Copy(want, m.wanted.printed)
	}
	names := slices.Sorted(maps.Keys(want))
	have, err := m.conn.Settings(ctx, names)
	if err != nil {
		return errors.Join(usersErr, err)
	}

	faults := []error{usersErr}
	for _, name := range names {
		if have[name] == want[name] || slices.Contains(m.atStart, name) || name == server.FenceSetting && have[name] == server.Fence {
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

// liftFence undoes the hold on an old server's writes, should a switchover die with it.
func (m *member) liftFence(ctx context.Context) error {
	if m.program.users {
		return nil
	}
	have, err := m.conn.Settings(ctx, []string{server.FenceSetting})
	if have[server.FenceSetting] != server.Fence || m.leaving {
		m.fenced = time.Now()
	}
	if err != nil || time.Since(m.fenced) < 5*time.Second {
		return err
	}
	return m.conn.ConfigSet(ctx, server.FenceSetting, cmp.Or(m.wanted.printed[server.FenceSetting], "0")).Err()
}

// userKeeper keeps a server's users as wanted. Each version prints rules its own way,
// so it remembers how each user read when it was last set.
type userKeeper map[string]struct{ rules, listed string }

func (k *userKeeper) keep(ctx context.Context, conn *server.Conn, users map[string][]string) error {
	if len(users) == 0 {
		return nil
	}
	if *k == nil {
		*k = userKeeper{}
	}
	listed, err := listUsers(ctx, conn)
	// The default user last, since a custom command's connection runs as that.
	for _, name := range slices.Backward(slices.Sorted(maps.Keys(users))) {
		last := (*k)[name]
		if rules := strings.Join(users[name], " "); err == nil && (last.rules != rules || last.listed != listed[name]) {
			if err = conn.Do(ctx, server.Args([]string{"ACL", "SETUSER", name, "reset"}, users[name])...).Err(); err != nil {
				return fmt.Errorf("setting user %s: %w", name, err)
			}
			listed, err = listUsers(ctx, conn)
			last.rules, last.listed = rules, listed[name]
			(*k)[name] = last
		}
	}
	return err
}

func listUsers(ctx context.Context, conn *server.Conn) (map[string]string, error) {
	lines, err := conn.Do(ctx, "ACL", "LIST").StringSlice()
	users := map[string]string{}
	for _, line := range lines {
		name, rules, _ := strings.Cut(strings.TrimPrefix(line, "user "), " ")
		users[name] = rules
	}
	return users, err
}
