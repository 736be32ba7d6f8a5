package move

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/redis/go-redis/v9"

	"github.com/flotilla/flotilla/controllers/redis-controller/internal/conn"
	"github.com/flotilla/flotilla/controllers/redis-controller/internal/server"
)

const (
	// One MIGRATE carries at most this much, or else one key. The source serves nobody meanwhile.
	maxMigrateKeys  = 500
	maxMigrateBytes = 4 << 20

	// migrateTimeout is how long the source waits for a silent target. It is below the default node timeout, so
	// that the source is not failed over along with the target.
	migrateTimeout = 4 * time.Second
	// holdTimeout is how long the source's writers then wait for the target to answer or to be failed over.
	holdTimeout = 6 * time.Second
	// slowMigrateTimeout is for the second attempt, once the target has shown that it was only slow.
	slowMigrateTimeout = 30 * time.Second
)

// drain moves all keys of some open slots. The source creates no more keys in those.
func (p *pair) drain(ctx context.Context, slots []int) error {
	databases, err := p.databases(ctx)
	if err != nil {
		return err
	}
	for _, database := range databases {
		if err := p.drainDatabase(ctx, database, slots); err != nil {
			return err
		}
	}
	return nil
}

func (p *pair) drainDatabase(ctx context.Context, database int, slots []int) error {
	for {
		keysBySlot, err := p.listKeys(ctx, database, slots)
		if err != nil {
			return err
		}
		all := slices.Concat(keysBySlot...)
		if len(all) == 0 {
			return nil
		}
		sizes := p.measure(ctx, database, all)

		// These are not sent in a batch, in which each would block the source again if the target were silent.
		for i, keys := range keysBySlot {
			for len(keys) > 0 {
				count := countThatFit(keys, sizes)
				if err := p.migrate(ctx, database, keys[:count]); err != nil {
					return fmt.Errorf("sending the keys of slot %d: %w", slots[i], err)
				}
				keys = keys[count:]
			}
		}
	}
}

// listKeys returns some keys of each slot.
func (p *pair) listKeys(ctx context.Context, database int, slots []int) ([][]string, error) {
	var replies []*redis.StringSliceCmd
	var commands []redis.Cmder
	for _, slot := range slots {
		reply := redis.NewStringSliceCmd(ctx, "CLUSTER", "GETKEYSINSLOT", slot, maxMigrateKeys)
		replies = append(replies, reply)
		commands = append(commands, reply)
	}
	if err := p.source.Batch(ctx, inDatabase(ctx, database, commands...)...); err != nil {
		return nil, fmt.Errorf("listing the source's keys: %w", err)
	}

	var keys [][]string
	for _, reply := range replies {
		keys = append(keys, reply.Val())
	}
	return keys, nil
}

// measure returns the rough size of each key in bytes.
func (p *pair) measure(ctx context.Context, database int, keys []string) map[string]int64 {
	replies := make([]*redis.IntCmd, len(keys))
	commands := make([]redis.Cmder, len(keys))
	for i, key := range keys {
		replies[i] = redis.NewIntCmd(ctx, "MEMORY", "USAGE", key)
		commands[i] = replies[i]
	}
	// A key that is gone has no size, and a broken connection shows in the next command.
	_ = p.source.Batch(ctx, inDatabase(ctx, database, commands...)...)

	sizes := make(map[string]int64, len(keys))
	for i, key := range keys {
		sizes[key] = replies[i].Val()
	}
	return sizes
}

// countThatFit returns how many of the first keys go into one MIGRATE.
func countThatFit(keys []string, sizes map[string]int64) int {
	var total int64
	for i, key := range keys {
		total += sizes[key]
		if total > maxMigrateBytes {
			return max(i, 1)
		}
	}
	return len(keys)
}

// migrate moves keys of one slot.
//
// After a failure, a key can be on both ends. Clients use the source's copy while there is one, so that is the
// newer, and replaces the other. But if a client deleted it first, the target's copy would take its place. So a
// failure holds the source's writers until the second attempt.
func (p *pair) migrate(ctx context.Context, database int, keys []string) error {
	// This has no REPLACE, because it may reach a frozen target after a newer value has.
	first := p.migrateCommand(ctx, database, keys, migrateTimeout)
	// The transaction runs before any other client's command. If the last key has left, its redirection aborts it.
	hold := redis.NewCmd(ctx, "EXEC")
	p.sendSlowly(ctx, database,
		first,
		redis.NewCmd(ctx, "MULTI"),
		redis.NewCmd(ctx, "EXISTS", keys[len(keys)-1]),
		redis.NewCmd(ctx, "CLIENT", "PAUSE", holdTimeout.Milliseconds(), "WRITE"),
		hold,
	)

	var release []redis.Cmder
	if hold.Err() == nil {
		release = append(release, redis.NewCmd(ctx, "CLIENT", "UNPAUSE"))
	}
	if !p.deservesSecondAttempt(ctx, first.Err()) {
		// The pause also ends by itself.
		p.sendSlowly(context.WithoutCancel(ctx), 0, release...)
		return explain(first.Err())
	}

	second := p.migrateCommand(ctx, database, keys, slowMigrateTimeout, "REPLACE")
	p.sendSlowly(ctx, database, append(release, second)...)
	return explain(second.Err())
}

func (p *pair) deservesSecondAttempt(ctx context.Context, err error) bool {
	if redis.HasErrorPrefix(err, "IOERR") {
		return p.target.WithTimeout(holdTimeout-conn.Timeout).Ping(ctx).Err() == nil
	}
	return conn.IsReply(err) && strings.Contains(err.Error(), "BUSYKEY")
}

func (p *pair) migrateCommand(
	ctx context.Context, database int, keys []string, timeout time.Duration, options ...any,
) *redis.Cmd {
	host, port := conn.SplitAddress(p.target.Master.PeerAddress)
	words := append([]any{"MIGRATE", host, port, "", database, timeout.Milliseconds()}, options...)
	if p.peerLogin.User != "" {
		words = append(words, "AUTH2", p.peerLogin.User, p.peerLogin.Password)
	} else if p.peerLogin.Password != "" {
		words = append(words, "AUTH", p.peerLogin.Password)
	}

	words = append(words, "KEYS")
	for _, key := range keys {
		words = append(words, key)
	}
	return redis.NewCmd(ctx, words...)
}

// sendSlowly sends commands to the source, with time for a large key. Each command then has its own error.
func (p *pair) sendSlowly(ctx context.Context, database int, commands ...redis.Cmder) {
	patient := server.Client{Conn: conn.Conn{Client: p.source.WithTimeout(slowMigrateTimeout + replyTimeout)}}
	_ = patient.Batch(ctx, inDatabase(ctx, database, commands...)...)
}

// explain returns the error of a MIGRATE without the password.
func explain(err error) error {
	if !conn.IsReply(err) {
		return err
	}

	// A server that lacks the command quotes its first arguments.
	if text, _, quotes := strings.Cut(err.Error(), ", with args"); quotes {
		return errors.New(text)
	}
	if strings.Contains(err.Error(), "OOM ") {
		return fmt.Errorf("%w: %w", ErrTargetFull, err)
	}
	return err
}

// inDatabase returns commands with those that select a database, and that select the first again.
func inDatabase(ctx context.Context, database int, commands ...redis.Cmder) []redis.Cmder {
	if database == 0 {
		return commands
	}
	return slices.Concat(
		[]redis.Cmder{redis.NewCmd(ctx, "SELECT", database)}, commands, []redis.Cmder{redis.NewCmd(ctx, "SELECT", 0)},
	)
}
