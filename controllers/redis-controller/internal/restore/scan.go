package restore

import (
	"context"
	"errors"
	"fmt"

	"github.com/redis/go-redis/v9"

	"github.com/flotilla/flotilla/controllers/redis-controller/internal/server"
)

// scanCount is about how many keys are handled at once.
const scanCount = 1000

// expiryScript is PEXPIRETIME for Redis 6. It repeats until the clock has stood still, so the result is exact.
const expiryScript = `
local function now()
	local time = redis.call('TIME')
	return time[1] * 1000 + math.floor(time[2] / 1000)
end
while true do
	local before = now()
	local left = redis.call('PTTL', KEYS[1])
	if left < 0 then return left end
	if now() == before then return before + left end
end`

// The replies of PEXPIRETIME that are not times.
const (
	noExpiry = -1
	noKey    = -2
)

// key describes a key in the scratch server.
type key struct {
	name string
	// expiry is in milliseconds since 1970, or 0 if it has none.
	expiry int64
	// size is an estimate in bytes.
	size int64
}

// scanKeys calls use with each page of the keys that have not expired. A key can come more than once.
func scanKeys(ctx context.Context, source *server.Client, use func([]key) error) error {
	askExpiry, err := chooseExpiryCommand(ctx, source)
	if err != nil {
		return err
	}

	for cursor := uint64(0); ; {
		names, next, err := source.Scan(ctx, cursor, "", scanCount).Result()
		if err != nil {
			return fmt.Errorf("listing them: %w", err)
		}
		keys, err := describeKeys(ctx, source, names, askExpiry)
		if err != nil {
			return err
		}
		if err := use(keys); err != nil || next == 0 {
			return err
		}
		cursor = next
	}
}

// expiryCommand returns the command that asks when a key expires.
type expiryCommand func(name string) *redis.IntCmd

func chooseExpiryCommand(ctx context.Context, source *server.Client) (expiryCommand, error) {
	if !isUnknownCommand(source.PExpireTime(ctx, "").Err()) {
		return func(name string) *redis.IntCmd { return redis.NewIntCmd(ctx, "PEXPIRETIME", name) }, nil
	}

	script, err := source.ScriptLoad(ctx, expiryScript).Result()
	if err != nil {
		return nil, fmt.Errorf("loading the script that reads expiries: %w", err)
	}
	return func(name string) *redis.IntCmd { return redis.NewIntCmd(ctx, "EVALSHA", script, 1, name) }, nil
}

func describeKeys(ctx context.Context, source *server.Client, names []string, askExpiry expiryCommand) ([]key, error) {
	expiries := make([]*redis.IntCmd, len(names))
	sizes := make([]*redis.IntCmd, len(names))
	pipeline := source.Pipeline()
	for i, name := range names {
		expiries[i] = askExpiry(name)
		_ = pipeline.Process(ctx, expiries[i]) // This only queues it.
		sizes[i] = pipeline.MemoryUsage(ctx, name)
	}
	// A key that has just expired has no size.
	if _, err := pipeline.Exec(ctx); err != nil && !errors.Is(err, redis.Nil) {
		return nil, fmt.Errorf("reading their expiries and sizes: %w", err)
	}

	keys := make([]key, 0, len(names))
	for i, name := range names {
		expiry, err := expiries[i].Result()
		if err != nil {
			return nil, fmt.Errorf("reading an expiry: %w", err)
		}
		switch expiry {
		case noKey:
		case noExpiry:
			keys = append(keys, key{name: name, size: sizes[i].Val()})
		default:
			keys = append(keys, key{name: name, size: sizes[i].Val(), expiry: expiry})
		}
	}
	return keys, nil
}
