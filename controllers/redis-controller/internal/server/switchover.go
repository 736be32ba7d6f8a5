package server

import (
	"context"
	"errors"
	"fmt"
	"net"
	"slices"
	"strings"
	"time"

	"github.com/redis/go-redis/v9"

	"github.com/flotilla/flotilla/controllers/redis-controller/internal/settings"
	"github.com/flotilla/flotilla/controllers/redis-controller/internal/topology"
)

const (
	// catchUp bounds each wait for the target. Writes are held for one of them, and
	// Sentinel takes a hold longer than down-after for a crash.
	catchUp = time.Second
	// pause ends by itself, should whoever began it die.
	pause = 3 * time.Second
)

var errBehind = errors.New("the replica does not catch up")

// Switchover moves the master's role to one of its replicas, and loses no acknowledged write.
//
// That rests on order and not on timing. The master stops being one first. Only if the
// target then has all that it had is the target promoted; otherwise the master resumes.
// So there are never two masters, whenever the caller dies and however late a step is.
// Holding writes beforehand only makes the first try succeed.
type Switchover struct {
	Settings       settings.Settings
	Master, Target string
	// Sentinels are the addresses to tell. Those that miss it learn from the others.
	Sentinels []string
	// MasterConn, if set, is used instead of a new connection, which the master may have no room for.
	MasterConn *Conn
}

// Run carries the switchover out. After an error the old master still leads, unless it failed.
func (s Switchover) Run(ctx context.Context) error {
	sentinelLogins, logins := Logins(s.Settings, s.Settings.SentinelPassword), Logins(s.Settings, s.Settings.Password)
	sentinels := ObserveSentinels(ctx, s.Sentinels, sentinelLogins)
	named, epoch := topology.Named(sentinels)
	if !slices.Equal(named, []string{s.Master}) || slices.ContainsFunc(sentinels, func(s topology.Sentinel) bool { return s.FailingOver }) {
		return errors.New("the Sentinels do not answer, name another master, or are failing over")
	}
	return s.withMaster(ctx, logins, func(master *Conn) error {
		return With(ctx, s.Target, logins, func(target *Conn) error {
			info, err := master.Info(ctx)
			if err != nil {
				return err
			}
			if err := target.reach(ctx, info); err != nil {
				return err
			}
			// From here on, stopping half-way costs more than finishing.
			ctx := context.WithoutCancel(ctx)
			release, err := master.HoldWrites(ctx, pause)
			if err != nil {
				return err
			}
			defer release()
			if err := swap(ctx, master, target); err != nil {
				return err
			}

			// The rest only spreads the news, and the controller finishes what fails.
			epoch := NewEpoch(epoch)
			told := Each(sentinels, func(sentinel topology.Sentinel) error {
				return With(ctx, sentinel.Address, sentinelLogins, func(conn *Conn) error {
					return conn.Tell(ctx, s.Settings, s.Target, epoch, nil)
				})
			})
			if !slices.Contains(told, nil) {
				return fmt.Errorf("promoted, but no Sentinel took the news: %w", errors.Join(told...))
			}
			_, _ = master.Follow(ctx, s.Target), master.DropClients(ctx)
			Each(slices.DeleteFunc(info.Replicas(), func(address string) bool { return address == s.Target }), func(address string) error {
				if !Trusts(ctx, s.Settings, address) {
					return nil
				}
				return With(ctx, address, logins, func(replica *Conn) error { return replica.Follow(ctx, s.Target) })
			})
			return nil
		})
	})
}

func (s Switchover) withMaster(ctx context.Context, logins []Login, use func(*Conn) error) error {
	if s.MasterConn == nil {
		return With(ctx, s.Master, logins, use)
	}
	// The target may have to be pointed back at it.
	master := *s.MasterConn
	master.Address = s.Master
	return use(&master)
}

// swap is the part that safety rests on.
func swap(ctx context.Context, master, target *Conn) error {
	info, err := master.Info(ctx)
	if err != nil {
		return err
	}
	if err := target.reach(ctx, info); err != nil {
		return err
	}

	// The role is read with the change, so that of two callers only one goes on. Not by
	// INFO: Redis 5 would add the transaction to its stream, beyond any replica's reach.
	host, port := split(steppedDown)
	transaction := master.TxPipeline()
	before := transaction.ConfigGet(ctx, "slaveof")
	transaction.SlaveOf(ctx, host, port)
	if _, err := transaction.Exec(ctx); err != nil {
		return err
	}
	for _, followed := range before.Val() {
		if host, port, isReplica := strings.Cut(followed, " "); isReplica {
			return errors.Join(errors.New("it is no longer master"), master.Follow(ctx, net.JoinHostPort(host, port)))
		}
	}
	if info, err = master.Info(ctx); err == nil {
		err = target.reach(ctx, info)
	}
	if err != nil {
		return errors.Join(err, master.Promote(ctx))
	}

	// A member that is told to stop lowers its priority, and then looks at its role. Doing
	// the same in the other order, either we see it leave or it sees itself promoted.
	promote, priority := redis.NewCmd(ctx, "SLAVEOF", "NO", "ONE"), redis.NewMapStringStringCmd(ctx, "CONFIG", "GET", "slave-priority")
	if err = target.batch(ctx, promote, priority); err == nil && priority.Val()["slave-priority"] == "0" {
		err = errors.New("the replica is stopping")
	}
	if err != nil {
		// Nobody has heard of it, so it has no writes of its own, even if this fails too.
		return errors.Join(err, target.Follow(ctx, master.Address), master.Promote(ctx))
	}
	return nil
}

// reach waits until the server has all that a master had when it gave that INFO.
func (c *Conn) reach(ctx context.Context, master Info) error {
	for deadline := time.Now().Add(catchUp); time.Now().Before(deadline); time.Sleep(2 * time.Millisecond) {
		info, err := c.Info(ctx)
		switch {
		case err != nil:
			return err
		case info["role"] == "master" || info.Int("slave_priority") == 0:
			return errors.New("the target is no eligible replica")
		case info["master_replid"] == master["master_replid"] && info.Offset() >= master.Offset():
			return nil
		}
	}
	return errBehind
}

// HoldWrites makes writers wait, for at most the given time. Before 6.2, when a pause
// would hold every command, it refuses their writes until release is called.
func (c *Conn) HoldWrites(ctx context.Context, limit time.Duration) (release func(), err error) {
	if err := c.Do(ctx, "CLIENT", "PAUSE", limit.Milliseconds(), "WRITE").Err(); !IsReply(err) {
		return func() { c.Do(ctx, "CLIENT", "UNPAUSE") }, err
	}
	before, err := c.ConfigGet(ctx, MinReplicasSetting).Result()
	if err != nil {
		return nil, err
	}
	return func() { c.ConfigSet(ctx, MinReplicasSetting, before[MinReplicasSetting]) }, c.ConfigSet(ctx, MinReplicasSetting, HeldValue).Err()
}
