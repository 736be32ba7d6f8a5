package server

import (
	"context"

	"github.com/redis/go-redis/v9"

	"github.com/flotilla/flotilla/controllers/redis-controller/internal/settings"
)

// SetOption gives a Sentinel one of SentinelOptions.
func (c *Conn) SetOption(ctx context.Context, s settings.Settings, option []string) error {
	return c.batch(ctx, optionCommands(ctx, s, option)...)
}

// optionCommands returns the commands that set one of SentinelOptions. They must be sent in one batch.
func optionCommands(ctx context.Context, s settings.Settings, option []string) []redis.Cmder {
	set := redis.NewCmd(ctx, Args([]string{"SENTINEL", "SET", settings.MasterName}, option)...)
	if option[0] != "auth-pass" || option[1] == "" {
		return []redis.Cmder{set}
	}
	// Redis 5 and early releases of 6.2 publish the password on the channel +set, to which anyone
	// may listen. Clients subscribe again by themselves.
	disconnect := []string{"CLIENT", "KILL", "TYPE", "pubsub"}
	if s.Isolated {
		disconnect = append(disconnect, "USER", "default")
	}
	return []redis.Cmder{redis.NewCmd(ctx, Args(disconnect)...), set}
}
