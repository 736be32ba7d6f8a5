package main

import (
	"context"
	"io"
	"net"
	"time"
)

// crowdSize is more than the maxclients of the spec that uses it.
const crowdSize = 60

// crowdRedis takes every connection that a server has free, until standard input ends.
func crowdRedis(ctx context.Context, address string) error {
	ctx, cancel := context.WithTimeout(ctx, 5*time.Minute)
	defer cancel()

	for range crowdSize {
		go holdConnection(ctx, address)
	}
	awaitEndOfInput()
	return nil
}

// holdConnection keeps a connection open, and connects again whenever the server closes it.
func holdConnection(ctx context.Context, address string) {
	for ctx.Err() == nil {
		conn, err := (&net.Dialer{}).DialContext(ctx, "tcp", address)
		if err == nil {
			_, _ = io.Copy(io.Discard, conn)
			_ = conn.Close()
		}
		time.Sleep(100 * time.Millisecond)
	}
}
