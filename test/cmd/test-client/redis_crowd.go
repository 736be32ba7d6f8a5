package main

import (
	"context"
	"io"
	"net"
	"os"
	"time"
)

// crowdSize is more than the maxclients of the test that uses it.
const crowdSize = 60

// crowdRedis takes every connection that a server has free, until its own input ends.
func crowdRedis(ctx context.Context, address string) error {
	ctx, cancel := context.WithTimeout(ctx, 5*time.Minute)
	defer cancel()
	for range crowdSize {
		go func() {
			for ctx.Err() == nil {
				if conn, err := (&net.Dialer{}).DialContext(ctx, "tcp", address); err == nil {
					_, _ = io.Copy(io.Discard, conn) // Until the server closes it.
					_ = conn.Close()
				}
				time.Sleep(100 * time.Millisecond)
			}
		}()
	}
	_, err := io.Copy(io.Discard, os.Stdin)
	return err
}
