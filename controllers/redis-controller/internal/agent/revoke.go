package agent

import (
	"context"
	"fmt"
	"log"
	"net"
	"slices"
	"strings"

	"github.com/flotilla/flotilla/controllers/redis-controller/internal/settings"
)

// access is who could log in to a member at the last look. A connection outlives the
// password that opened it, so it has to be closed when that is revoked.
type access struct {
	known          bool
	clientPassword string
	oldestSalt     string
}

// keepAccess gives the server its users, and closes the connections whose password no longer holds.
func (m *member) keepAccess(ctx context.Context) error {
	if err := m.keepUsers(ctx, &m.users, m.wantedUsers()); err != nil {
		return err
	}
	now := access{known: true, clientPassword: m.settings.Password, oldestSalt: m.settings.Rotation.OldestSalt()}
	// Otherwise replicas and Sentinels are the default user too, and there is no other password to hide.
	if !m.settings.Isolated || !m.program.users {
		m.access = now
		return nil
	}

	if now.clientPassword != "" && now.clientPassword != m.access.clientPassword {
		// A client that stayed could read the next replication password.
		if err := m.conn.ClientKillByFilter(ctx, "USER", defaultUser).Err(); err != nil {
			return fmt.Errorf("closing the connections that have the last password: %w", err)
		}
	}
	// Settings that list no pods would make impostors of them all.
	if m.access.known && now.oldestSalt != m.access.oldestSalt && len(m.settings.Rotation.PodIPs) > 0 {
		if err := m.dropImpostors(ctx); err != nil {
			return err
		}
	}
	m.access = now
	return nil
}

// dropImpostors closes the connections that have logged in as a replica or Sentinel from outside the
// cluster's pods. The real ones stay, so that no replica has to sync again.
func (m *member) dropImpostors(ctx context.Context) error {
	clients, err := m.conn.ClientList(ctx).Result()
	if err != nil {
		return fmt.Errorf("listing connections: %w", err)
	}
	for client := range strings.Lines(clients) {
		fields := map[string]string{}
		for field := range strings.FieldsSeq(client) {
			name, value, _ := strings.Cut(field, "=")
			fields[name] = value
		}
		host, _, _ := net.SplitHostPort(fields["addr"]) // An address that does not parse is no pod's.
		fromPod := slices.Contains(m.settings.Rotation.PodIPs, host)
		if fromPod || !slices.Contains(settings.RotatedUsers, fields["user"]) {
			continue
		}
		log.Printf("Closing the connection of %s from %s", fields["user"], fields["addr"])
		if err := m.conn.ClientKillByFilter(ctx, "ID", fields["id"]).Err(); err != nil {
			return fmt.Errorf("closing the connection from %s: %w", fields["addr"], err)
		}
	}
	return nil
}
