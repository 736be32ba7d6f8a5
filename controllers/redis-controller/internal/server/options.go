package server

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/redis/go-redis/v9"

	"github.com/flotilla/flotilla/controllers/redis-controller/internal/protocol"
)

const authPassOption = "auth-pass"

// SentinelOption is one option of SENTINEL SET.
type SentinelOption struct {
	Name   string
	Values []string
}

// NewSentinelOption returns the option with that name and those values.
func NewSentinelOption(name string, values ...string) SentinelOption {
	return SentinelOption{Name: name, Values: values}
}

// SentinelOptions returns the options that the settings call for.
func SentinelOptions(s protocol.Settings) []SentinelOption {
	var options []SentinelOption
	for _, name := range slices.Sorted(maps.Keys(s.Sentinel)) {
		options = append(options, NewSentinelOption(name, s.Sentinel[name]))
	}
	if !s.Isolated {
		return append(options, NewSentinelOption(authPassOption, s.Password))
	}

	return append(options,
		NewSentinelOption("auth-user", protocol.SentinelUser),
		NewSentinelOption(authPassOption, s.PasswordOf(protocol.SentinelUser)),
		// Sentinels keep dialling dead addresses, and exchange hello messages through whatever server
		// they find there. That merges two clusters without a password, since both are "mymaster".
		// A Sentinel that subscribes by pattern keeps the link, but ignores those messages. It still
		// hears its peers directly, and there they have to log in.
		NewSentinelOption("rename-command", "SUBSCRIBE", "PSUBSCRIBE"),
	)
}

// GetSentinelOptions returns what a Sentinel shows about the master, which includes most options.
func (c *Client) GetSentinelOptions(ctx context.Context) (map[string]string, error) {
	reply := redis.NewMapStringStringCmd(ctx, "SENTINEL", "MASTER", protocol.MasterName)
	if err := c.Process(ctx, reply); err != nil {
		return nil, fmt.Errorf("reading the Sentinel's options: %w", err)
	}
	return reply.Val(), nil
}

// SetSentinelOption sets one option.
func (c *Client) SetSentinelOption(ctx context.Context, s protocol.Settings, option SentinelOption) error {
	return c.Batch(ctx, optionCommands(ctx, s, option)...)
}

// optionCommands returns the commands that set an option. They must be sent in one batch.
func optionCommands(ctx context.Context, s protocol.Settings, option SentinelOption) []redis.Cmder {
	words := append([]string{"SENTINEL", "SET", protocol.MasterName, option.Name}, option.Values...)
	set := newCommand(ctx, words...)
	if option.Name != authPassOption || option.Values[0] == "" {
		return []redis.Cmder{set}
	}

	// Redis 5 and early releases of 6.2 publish the password on the channel +set, to which anyone
	// may listen. So the subscribers are disconnected first. They subscribe again by themselves.
	disconnect := []string{"CLIENT", "KILL", "TYPE", "pubsub"}
	if s.Isolated {
		disconnect = append(disconnect, "USER", protocol.DefaultUser)
	}
	return []redis.Cmder{newCommand(ctx, disconnect...), set}
}

// ReplyText returns the server's own words in an error for which conn.IsReply is true.
func ReplyText(err error) string {
	var reply redis.Error
	if errors.As(err, &reply) {
		return reply.Error()
	}
	return err.Error()
}
