package server

import (
	"context"
	"fmt"
	"net"
	"slices"
	"strings"

	"github.com/redis/go-redis/v9"

	"github.com/flotilla/flotilla/controllers/redis-controller/internal/settings"
)

// DropClients closes the connections of clients, so that they look for the master again.
func (c *Conn) DropClients(ctx context.Context) error { return c.batch(ctx, c.dropCommands(ctx)...) }

// dropCommands spare the connections of agents and Sentinels, on a server that has users to tell them by.
func (c *Conn) dropCommands(ctx context.Context) (commands []redis.Cmder) {
	for _, kind := range []string{"normal", "pubsub"} {
		words := []string{"CLIENT", "KILL", "TYPE", kind}
		if c.Login.User != "" {
			words = append(words, "USER", "default")
		}
		commands = append(commands, redis.NewCmd(ctx, Args(words)...))
	}
	return commands
}

// DropWriters closes the connections of those clients whose last command could write.
func (c *Conn) DropWriters(ctx context.Context) error {
	clients, err := c.clients(ctx, "normal")
	if err != nil {
		return err
	}
	// Scripts and transactions have no flag that says whether they write.
	writes := map[string]bool{"eval": true, "evalsha": true, "fcall": true, "exec": true}
	for _, client := range clients {
		if client["user"] != "default" {
			continue
		}
		command := client["cmd"]
		if _, known := writes[command]; !known {
			writes[command] = c.isWrite(ctx, command)
		}
		if !writes[command] {
			continue
		}
		if err := c.ClientKillByFilter(ctx, "ID", client["id"]).Err(); err != nil {
			return fmt.Errorf("disconnecting a client: %w", err)
		}
	}
	return nil
}

// isWrite is false too for a command that the server does not know.
func (c *Conn) isWrite(ctx context.Context, name string) bool {
	commands, _ := c.command(ctx, name)
	return commands[name] != nil && slices.Contains(commands[name].Flags, "write")
}

func (c *Conn) command(ctx context.Context, name string) (map[string]*redis.CommandInfo, error) {
	command := redis.NewCommandsInfoCmd(ctx, "COMMAND", "INFO", name)
	err := c.Process(ctx, command)
	return command.Val(), err
}

// Refusals counts the writes that the server has refused as a replica. It is 0 before Redis 6.2.
func (i Info) Refusals() int64 { return i.pairs("errorstat_READONLY").Int("count") }

// AtMaxClients reports whether the server takes no more connections. It is false before Redis 6.2.
func (i Info) AtMaxClients() bool {
	return i.Int("maxclients") > 0 && i.Int("connected_clients")+i.Int("connected_slaves") >= i.Int("maxclients")
}

// WatchingSentinels returns the addresses of the clients that call themselves Sentinels.
func (c *Conn) WatchingSentinels(ctx context.Context) (addresses []string, err error) {
	clients, err := c.clients(ctx, "pubsub")
	for _, client := range clients {
		host, _, splitErr := net.SplitHostPort(client["addr"])
		if splitErr == nil && strings.HasPrefix(client["name"], "sentinel-") {
			addresses = append(addresses, Address(host, settings.SentinelPort))
		}
	}
	return addresses, err
}

// clients returns the fields of each connection of that type.
func (c *Conn) clients(ctx context.Context, kind string) ([]map[string]string, error) {
	text, err := c.Do(ctx, "CLIENT", "LIST", "TYPE", kind).Text()
	if err != nil {
		return nil, fmt.Errorf("listing clients: %w", err)
	}
	var clients []map[string]string
	for line := range strings.Lines(text) {
		client := map[string]string{}
		for field := range strings.FieldsSeq(line) {
			name, value, _ := strings.Cut(field, "=")
			client[name] = value
		}
		clients = append(clients, client)
	}
	return clients, nil
}
