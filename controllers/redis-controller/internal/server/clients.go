package server

import (
	"context"
	"fmt"
	"net"
	"slices"
	"strings"

	"github.com/redis/go-redis/v9"

	"github.com/flotilla/flotilla/controllers/redis-controller/internal/conn"
	"github.com/flotilla/flotilla/controllers/redis-controller/internal/protocol"
)

// ClientInfo holds the fields of one line of CLIENT LIST.
type ClientInfo map[string]string

// ListClients returns the server's connections. filter holds any further arguments of CLIENT LIST.
func (c *Client) ListClients(ctx context.Context, filter ...string) ([]ClientInfo, error) {
	command := newCommand(ctx, append([]string{"CLIENT", "LIST"}, filter...)...)
	_ = c.Process(ctx, command) // Text returns the error.
	text, err := command.Text()
	if err != nil {
		return nil, fmt.Errorf("listing clients: %w", err)
	}

	var clients []ClientInfo
	for line := range strings.Lines(text) {
		client := ClientInfo{}
		for field := range strings.FieldsSeq(line) {
			name, value, _ := strings.Cut(field, "=")
			client[name] = value
		}
		clients = append(clients, client)
	}
	return clients, nil
}

// Disconnect closes one of the server's connections.
func (c *Client) Disconnect(ctx context.Context, client ClientInfo) error {
	if err := c.Send(ctx, "CLIENT", "KILL", "ID", client["id"]); err != nil {
		return fmt.Errorf("closing the connection from %s: %w", client["addr"], err)
	}
	return nil
}

// DisconnectClients closes the connections of clients, so that they look for the master again.
func (c *Client) DisconnectClients(ctx context.Context) error {
	return c.Batch(ctx, c.disconnectCommands(ctx)...)
}

// disconnectCommands spare the connections of agents and Sentinels, if the server has users to tell them by.
func (c *Client) disconnectCommands(ctx context.Context) []redis.Cmder {
	var commands []redis.Cmder
	for _, clientType := range []string{"normal", "pubsub"} {
		words := []string{"CLIENT", "KILL", "TYPE", clientType}
		if c.Login.User != "" {
			words = append(words, "USER", protocol.DefaultUser)
		}
		commands = append(commands, newCommand(ctx, words...))
	}
	return commands
}

// DisconnectWriters closes the connections of the clients whose last command could write.
func (c *Client) DisconnectWriters(ctx context.Context) error {
	clients, err := c.ListClients(ctx, "TYPE", "normal")
	if err != nil {
		return err
	}

	// Scripts and transactions have no flag that says whether they write.
	canWrite := map[string]bool{"eval": true, "evalsha": true, "fcall": true, "exec": true}
	for _, client := range clients {
		if client["user"] != protocol.DefaultUser {
			continue
		}

		command := client["cmd"]
		if _, known := canWrite[command]; !known {
			canWrite[command] = c.hasWriteFlag(ctx, command)
		}
		if !canWrite[command] {
			continue
		}

		if err := c.Disconnect(ctx, client); err != nil {
			return err
		}
	}
	return nil
}

// hasWriteFlag is false for a command that the server does not know.
func (c *Client) hasWriteFlag(ctx context.Context, name string) bool {
	reply := redis.NewCommandsInfoCmd(ctx, "COMMAND", "INFO", name)
	_ = c.Process(ctx, reply) // After an error, the reply is empty.

	command := reply.Val()[name]
	return command != nil && slices.Contains(command.Flags, "write")
}

// ConnectedSentinels returns the addresses of the clients that call themselves Sentinels.
func (c *Client) ConnectedSentinels(ctx context.Context) ([]string, error) {
	clients, err := c.ListClients(ctx, "TYPE", "pubsub")
	if err != nil {
		return nil, err
	}

	var addresses []string
	for _, client := range clients {
		host, _, err := net.SplitHostPort(client["addr"])
		if err == nil && strings.HasPrefix(client["name"], "sentinel-") {
			addresses = append(addresses, conn.Address(host, protocol.SentinelPort))
		}
	}
	return addresses, nil
}
