// Package switchover moves the master's role to a replica without losing an acknowledged write.
// Both the controller and the agent of a terminating master run it, so it must not depend on
// Kubernetes. Start at [Switchover.Run].
//
// Its safety rests on order, and not on timing. The master steps down first. The target is promoted
// only if it then has everything that the master had, and otherwise the master resumes. So there are
// never two masters, whenever the caller dies and however late a step is. Pausing writes beforehand
// only makes the first attempt succeed.
package switchover

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/flotilla/flotilla/controllers/redis-controller/internal/conn"
	"github.com/flotilla/flotilla/controllers/redis-controller/internal/protocol"
	"github.com/flotilla/flotilla/controllers/redis-controller/internal/replication"
	"github.com/flotilla/flotilla/controllers/redis-controller/internal/server"
)

const (
	// catchUpTimeout bounds each wait for the target. Writes are paused during the wait, and
	// Sentinel takes a pause that is longer than down-after for a crash.
	catchUpTimeout  = time.Second
	catchUpInterval = 2 * time.Millisecond
	// pauseLimit ends the pause if the caller dies.
	pauseLimit = 3 * time.Second
)

var errTargetBehind = errors.New("the replica does not catch up")

// Switchover describes one move of the master's role.
type Switchover struct {
	Settings protocol.Settings
	// Master and Target are addresses.
	Master string
	Target string
	// Sentinels are the addresses to announce the new master to. Any that miss it learn it from the others.
	Sentinels []string
	// MasterClient, if set, is used instead of a new connection, for which the master may have no room.
	MasterClient *server.Client
}

// Run carries out the switchover. After an error the old master still has its role, unless it has
// failed, or the error says that the target was promoted.
func (s Switchover) Run(ctx context.Context) error {
	sentinels := server.ObserveSentinels(ctx, conn.ToSentinels(s.Settings), s.Sentinels)
	if !replication.AgreeOn(sentinels, s.Master) {
		return errors.New("the Sentinels do not answer, name another master, or are failing over")
	}

	return s.withMaster(ctx, func(master *server.Client) error {
		return server.With(ctx, conn.ToMembers(s.Settings), s.Target, func(target *server.Client) error {
			return s.run(ctx, master, target, sentinels)
		})
	})
}

func (s Switchover) withMaster(ctx context.Context, use func(*server.Client) error) error {
	if s.MasterClient == nil {
		return server.With(ctx, conn.ToMembers(s.Settings), s.Master, use)
	}

	// The agent's connection is to the loopback address, to which the target could not be pointed back.
	master := *s.MasterClient
	master.Address = s.Master
	return use(&master)
}

func (s Switchover) run(ctx context.Context, master, target *server.Client, sentinels []replication.Sentinel) error {
	info, err := master.Info(ctx)
	if err != nil {
		return err
	}
	if err := awaitOffset(ctx, target, info); err != nil {
		return err
	}

	// From here on, stopping half-way costs more than finishing.
	ctx = context.WithoutCancel(ctx)

	resumeWrites, err := master.PauseWrites(ctx, pauseLimit)
	if err != nil {
		return fmt.Errorf("pausing writes: %w", err)
	}
	defer resumeWrites()

	if err := swapRoles(ctx, master, target); err != nil {
		return err
	}
	if err := s.announce(ctx, sentinels); err != nil {
		return err
	}

	// The controller repeats whichever of the remaining steps fail.
	_ = master.Follow(ctx, s.Target)
	_ = master.DisconnectClients(ctx, s.Settings)
	s.repointReplicas(ctx, info.OnlineReplicas())
	return nil
}

// announce succeeds if at least one Sentinel has learned the new master.
func (s Switchover) announce(ctx context.Context, sentinels []replication.Sentinel) error {
	_, epoch := replication.NamedMasters(sentinels)
	announcement := server.Announcement{Master: s.Target, Epoch: replication.NextEpoch(epoch, time.Now())}

	errs := server.MapConcurrently(sentinels, func(sentinel replication.Sentinel) error {
		return server.Announce(ctx, s.Settings, sentinel.Address, announcement)
	})
	if slices.Contains(errs, nil) {
		return nil
	}
	return fmt.Errorf("promoted, but no Sentinel accepted the new master: %w", errors.Join(errs...))
}

func (s Switchover) repointReplicas(ctx context.Context, replicas []string) {
	server.MapConcurrently(replicas, func(address string) error {
		if address == s.Target || !conn.IsTrusted(ctx, s.Settings, address) {
			return nil
		}
		return server.With(ctx, conn.ToMembers(s.Settings), address, func(replica *server.Client) error {
			return replica.Follow(ctx, s.Target)
		})
	})
}
