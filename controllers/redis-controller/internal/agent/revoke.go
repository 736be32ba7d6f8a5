package agent

import (
	"context"
	"fmt"
	"log"
	"slices"

	"github.com/flotilla/flotilla/controllers/redis-controller/internal/conn"
	"github.com/flotilla/flotilla/controllers/redis-controller/internal/protocol"
)

// access is who could log in to a server at the last poll. A connection outlives the password that
// opened it, so it has to be closed when that password is revoked.
type access struct {
	known      bool
	users      []protocol.User
	oldestSalt string
}

// user returns the user with a name. One that was not there counts as open and unlimited, which the default user of
// a server with a custom command is.
func (a access) user(name string) protocol.User {
	for _, user := range a.users {
		if user.Name == name {
			return user
		}
	}
	return protocol.User{Name: name}
}

// applyAccess gives the server its users, and closes the connections whose password has been revoked.
// It calls wantedUsers once it knows which rules the server accepts.
func (d *dataServer) applyAccess(ctx context.Context, wantedUsers func() map[string]aclRules) error {
	if err := d.checkRules(ctx); err != nil {
		return err
	}
	if err := d.applyUsers(ctx, d.localDialer(), d.users, wantedUsers()); err != nil {
		return err
	}

	current := access{known: true, users: d.clientUsers(), oldestSalt: d.settings.Rotation.OldestSalt()}
	if err := d.disconnectRevoked(ctx, d.access, current); err != nil {
		return err
	}
	if err := d.finishRotation(ctx, current); err != nil {
		return err
	}
	d.access = current
	return nil
}

// applyAccess gives the Sentinel its users, and closes the connections whose password has been revoked.
func (s *sentinel) applyAccess(ctx context.Context) error {
	if err := s.applyUsers(ctx, s.localDialer(), s.users, s.wantedUsers()); err != nil {
		return err
	}

	current := access{known: true, users: []protocol.User{s.settings.SentinelClientUser()}}
	if err := s.disconnectRevoked(ctx, s.access, current); err != nil {
		return err
	}
	s.access = current
	return nil
}

// disconnectRevoked closes all the connections of a user who has lost a password, because the server does not say
// which password opened which.
func (a *agent) disconnectRevoked(ctx context.Context, earlier, current access) error {
	// In any other cluster, replicas and Sentinels are the default user too, and have no password to hide.
	if !a.settings.Isolated || !a.program.hasUsers() {
		return nil
	}

	for _, user := range current.users {
		isNew := user.Name != protocol.DefaultUser && earlier.user(user.Name).Password == ""
		if isNew || !user.Revokes(earlier.user(user.Name)) {
			continue
		}
		if err := a.client.Send(ctx, "CLIENT", "KILL", "USER", user.Name); err != nil {
			return fmt.Errorf("closing the connections of user %s: %w", user.Name, err)
		}
	}
	return nil
}

func (d *dataServer) finishRotation(ctx context.Context, current access) error {
	if !d.settings.Isolated || !d.program.hasUsers() {
		return nil
	}

	rotationEnded := d.access.known && current.oldestSalt != d.access.oldestSalt
	// With no list of pods, every connection would count as an outsider's.
	if rotationEnded && len(d.settings.Rotation.PodIPs) > 0 {
		return d.disconnectOutsiders(ctx)
	}
	return nil
}

// disconnectOutsiders closes the connections that logged in as a replica or Sentinel from outside
// the cluster's pods. Those of the pods stay, so that no replica has to sync again.
func (d *dataServer) disconnectOutsiders(ctx context.Context) error {
	clients, err := d.client.ListClients(ctx)
	if err != nil {
		return err
	}

	for _, client := range clients {
		host, _ := conn.SplitAddress(client["addr"])
		fromPod := slices.Contains(d.settings.Rotation.PodIPs, host)
		if fromPod || !protocol.IsRotatedUser(client["user"]) {
			continue
		}

		log.Printf("Closing the connection of %s from %s", client["user"], client["addr"])
		if err := d.client.Disconnect(ctx, client); err != nil {
			return err
		}
	}
	return nil
}
