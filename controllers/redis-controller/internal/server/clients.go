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
func (c *Client) DisconnectClients(ctx context.Context, s protocol.Settings) error {
	return c.batchThenDisconnect(ctx, s)
}

// batchThenDisconnect sends commands, and closes the connections of clients in the same write. It spares those of
// agents and Sentinels, if the server has users to tell them by.
func (c *Client) batchThenDisconnect(ctx context.Context, s protocol.Settings, commands ...redis.Cmder) error {
	filters := [][]string{nil}
	if c.Login.User != "" {
		filters = nil
		for _, user := range s.ClientUsers() {
			filters = append(filters, []string{"USER", user.Name})
		}
	}
	for _, filter := range filters {
		for _, clientType := range []string{"normal", "pubsub"} {
			words := append([]string{"CLIENT", "KILL", "TYPE", clientType}, filter...)
			commands = append(commands, newCommand(ctx, words...))
		}
	}

	err := c.Batch(ctx, commands...)
	// The server may not have a new user yet. Any other error would have come first.
	if redis.HasErrorPrefix(err, "No such user") {
		return nil
	}
	return err
}

// DisconnectPort closes the connections that the server has accepted on a TCP port.
func (c *Client) DisconnectPort(ctx context.Context, port string) error {
	clients, err := c.ListClients(ctx)
	if err != nil {
		return err
	}

	localAddresses := map[string]bool{}
	for _, client := range clients {
		if strings.HasSuffix(client["laddr"], ":"+port) {
			localAddresses[client["laddr"]] = true
		}
	}
	for address := range localAddresses {
		if err := c.Send(ctx, "CLIENT", "KILL", "LADDR", address); err != nil {
			return fmt.Errorf("closing the connections to %s: %w", address, err)
		}
	}
	return nil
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
		if client["user"] == "" || protocol.IsOwnUser(client["user"]) {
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
		relayed := strings.Contains(client["flags"], "U")
		if err == nil && !relayed && strings.HasPrefix(client["name"], "sentinel-") {
			addresses = append(addresses, conn.Address(host, protocol.SentinelPort))
		}
	}
	return addresses, nil
}
