package agent

import (
	"context"
	"fmt"
	"log"
	"slices"

	"github.com/flotilla/flotilla/controllers/redis-controller/internal/conn"
	"github.com/flotilla/flotilla/controllers/redis-controller/internal/protocol"
)

// access is who could log in to a member at the last poll. A connection outlives the password that
// opened it, so it has to be closed when that password is revoked.
type access struct {
	known          bool
	clientPassword string
	oldestSalt     string
}

// applyAccess gives the server its users, and closes the connections whose password has been revoked.
func (m *member) applyAccess(ctx context.Context) error {
	if err := m.applyUsers(ctx, m.localDialer(), m.users, m.wantedUsers()); err != nil {
		return err
	}

	current := access{known: true, clientPassword: m.settings.Password, oldestSalt: m.settings.Rotation.OldestSalt()}
	// In any other cluster, replicas and Sentinels are the default user too, and have no password to hide.
	if m.settings.Isolated && m.program.hasUsers() {
		if err := m.disconnectRevoked(ctx, current); err != nil {
			return err
		}
	}
	m.access = current
	return nil
}

func (m *member) disconnectRevoked(ctx context.Context, current access) error {
	if current.clientPassword != "" && current.clientPassword != m.access.clientPassword {
		// A client that stayed could read the next replication password.
		if err := m.client.Send(ctx, "CLIENT", "KILL", "USER", protocol.DefaultUser); err != nil {
			return fmt.Errorf("closing the connections that have the last password: %w", err)
		}
	}

	rotationEnded := m.access.known && current.oldestSalt != m.access.oldestSalt
	// With no list of pods, every connection would count as an outsider's.
	if rotationEnded && len(m.settings.Rotation.PodIPs) > 0 {
		return m.disconnectOutsiders(ctx)
	}
	return nil
}

// disconnectOutsiders closes the connections that logged in as a replica or Sentinel from outside
// the cluster's pods. Those of the pods stay, so that no replica has to sync again.
func (m *member) disconnectOutsiders(ctx context.Context) error {
	clients, err := m.client.ListClients(ctx)
	if err != nil {
		return err
	}

	for _, client := range clients {
		host, _ := conn.SplitAddress(client["addr"])
		fromPod := slices.Contains(m.settings.Rotation.PodIPs, host)
		if fromPod || !slices.Contains(protocol.RotatedUsers, client["user"]) {
			continue
		}

		log.Printf("Closing the connection of %s from %s", client["user"], client["addr"])
		if err := m.client.Disconnect(ctx, client); err != nil {
			return err
		}
	}
	return nil
}
