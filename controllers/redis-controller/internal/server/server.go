// Package server sends commands to Redis servers and Sentinels, for the controller and the agents
// alike. It uses the old names of commands, such as SLAVEOF, because every version knows those.
// Start at [Client]. Package conn opens the connections, and package replication describes the replies.
package server

import (
	"context"
	"fmt"
	"strings"
	"sync"

	"github.com/redis/go-redis/v9"

	"github.com/flotilla/flotilla/controllers/redis-controller/internal/conn"
	"github.com/flotilla/flotilla/controllers/redis-controller/internal/replication"
)

// Client sends commands to one server.
type Client struct {
	conn.Conn
}

// Dial connects to the server at an address.
func Dial(ctx context.Context, dialer conn.Dialer, address string) (*Client, error) {
	connection, err := dialer.Dial(ctx, address)
	if err != nil {
		return nil, err
	}
	return &Client{Conn: connection}, nil
}

// With calls use on a connection of its own, and adds the address to any error.
func With(ctx context.Context, dialer conn.Dialer, address string, use func(*Client) error) error {
	client, err := Dial(ctx, dialer, address)
	if err != nil {
		return fmt.Errorf("%s: %w", address, err)
	}
	defer client.Close()

	if err := use(client); err != nil {
		return fmt.Errorf("%s: %w", address, err)
	}
	return nil
}

// MapConcurrently calls query for all items at once, so that hung servers share one deadline.
// It returns the results in the order of the items.
func MapConcurrently[Item, Result any](items []Item, query func(Item) Result) []Result {
	results := make([]Result, len(items))
	var group sync.WaitGroup
	for i, item := range items {
		group.Go(func() { results[i] = query(item) })
	}
	group.Wait()
	return results
}

// Send sends one command, and discards a reply that is not an error.
func (c *Client) Send(ctx context.Context, words ...string) error {
	if err := c.Process(ctx, newCommand(ctx, words...)); err != nil {
		// The arguments can hold a password.
		return fmt.Errorf("sending %s: %w", words[0], err)
	}
	return nil
}

// Batch sends commands in one write, so that the server does nothing else between them.
// It returns the first error.
func (c *Client) Batch(ctx context.Context, commands ...redis.Cmder) error {
	pipeline := c.Pipeline()
	for _, command := range commands {
		_ = pipeline.Process(ctx, command) // This only queues it.
	}

	if _, err := pipeline.Exec(ctx); err != nil {
		return fmt.Errorf("sending commands: %w", err)
	}
	return nil
}

func newCommand(ctx context.Context, words ...string) *redis.Cmd {
	args := make([]any, len(words))
	for i, word := range words {
		args[i] = word
	}
	return redis.NewCmd(ctx, args...)
}

// Info returns the default sections of INFO.
func (c *Client) Info(ctx context.Context) (replication.Info, error) {
	text, err := c.Conn.Info(ctx).Result()
	if err != nil {
		return nil, fmt.Errorf("reading INFO: %w", err)
	}
	return replication.ParseInfo(text), nil
}

// InfoSections returns some sections of INFO. It sends a command for each, as servers before Redis 7 require.
func (c *Client) InfoSections(ctx context.Context, sections ...string) (replication.Info, error) {
	var replies []*redis.StringCmd
	var commands []redis.Cmder
	for _, section := range sections {
		reply := redis.NewStringCmd(ctx, "INFO", section)
		replies = append(replies, reply)
		commands = append(commands, reply)
	}
	if err := c.Batch(ctx, commands...); err != nil {
		return nil, err
	}

	var text strings.Builder
	for _, reply := range replies {
		text.WriteString(reply.Val())
	}
	return replication.ParseInfo(text.String()), nil
}

// FetchInfo returns the INFO of the server at an address.
func FetchInfo(ctx context.Context, dialer conn.Dialer, address string) (replication.Info, error) {
	var info replication.Info
	err := With(ctx, dialer, address, func(client *Client) error {
		var err error
		info, err = client.Info(ctx)
		return err
	})
	return info, err
}
