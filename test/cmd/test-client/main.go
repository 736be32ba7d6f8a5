// Command test-client is the client that proofs and tests run inside the cluster.
package main

import (
	"context"
	"fmt"
	"io"
	"maps"
	"net"
	"os"
	"os/signal"
	"slices"
	"strings"
	"syscall"
)

// commands each take one argument: an address, unless they say otherwise.
var commands = map[string]func(ctx context.Context, argument string) error{
	"dial":              dial,
	"http sink":         sinkHTTP,
	"memcached prove":   proveMemcached,
	"memcached version": memcachedVersion,
	"memcached fill":    fillMemcached,
	"memcached load":    loadMemcached,
	"redis crowd":       crowdRedis,
	"redis prove":       proveRedis,
	"redis write":       writeRedis,
}

func main() {
	if err := run(os.Args[1:]); err != nil {
		fmt.Fprintln(os.Stderr, "test-client:", err)
		os.Exit(1)
	}
}

func run(args []string) error {
	ctx, stop := signal.NotifyContext(context.Background(), syscall.SIGTERM, os.Interrupt)
	defer stop()
	if len(args) == 0 {
		// Keeps a pod alive for `kubectl exec`.
		<-ctx.Done()
		return nil
	}
	last := len(args) - 1
	command, known := commands[strings.Join(args[:last], " ")]
	if !known {
		return fmt.Errorf("give one of %q and an address", slices.Sorted(maps.Keys(commands)))
	}
	return command(ctx, args[last])
}

// dial joins standard input and output to one connection, and ends with it.
func dial(ctx context.Context, address string) error {
	conn, err := (&net.Dialer{}).DialContext(ctx, "tcp", address)
	if err != nil {
		return err
	}
	defer conn.Close()
	ended := make(chan error, 2)
	pipe := func(to io.Writer, from io.Reader) {
		_, err := io.Copy(to, from)
		ended <- err
	}
	go pipe(conn, os.Stdin)
	go pipe(os.Stdout, conn)
	return <-ended
}
