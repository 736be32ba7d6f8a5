// Command test-client is the client that `make up` and the suites run inside the cluster.
// Start with commands, which lists what it can do.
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
	"time"

	"k8s.io/apimachinery/pkg/util/wait"
)

// commands each take one argument. That is an address, except for "redis write" and "redis bound".
var commands = map[string]func(ctx context.Context, argument string) error{
	"dial":              dial,
	"http sink":         sinkHTTP,
	"memcached prove":   proveMemcached,
	"memcached version": pingMemcached,
	"memcached fill":    fillMemcached,
	"memcached load":    loadMemcached,
	"openstack write":   writeCloud,
	"redis bound":       writeFromSecret,
	"redis count":       countInRedis,
	"redis crowd":       crowdRedis,
	"redis prove":       proveRedis,
	"redis write":       writeRedis,
	"shards fill":       fillShards,
	"shards verify":     verifyShards,
	"shards write":      writeShards,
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

	// With no arguments, it only keeps a pod running for `kubectl exec`.
	if len(args) == 0 {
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

// dial joins standard input and output to one TCP connection, and returns when either direction ends.
func dial(ctx context.Context, address string) error {
	conn, err := (&net.Dialer{}).DialContext(ctx, "tcp", address)
	if err != nil {
		return fmt.Errorf("connecting: %w", err)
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

// retry repeats attempt for up to 30 s, since a new Service takes a moment to reach every node.
// It returns the last attempt's error.
func retry(ctx context.Context, attempt func() error) error {
	var err error
	_ = wait.PollUntilContextTimeout(ctx, 250*time.Millisecond, 30*time.Second, true, func(context.Context) (bool, error) {
		err = attempt()
		return err == nil, nil
	})
	return err
}

// awaitEndOfInput returns when standard input ends or fails. That is how a suite stops a command.
func awaitEndOfInput() {
	_, _ = io.Copy(io.Discard, os.Stdin)
}

func greeting() string {
	return "hello at " + time.Now().UTC().Format(time.TimeOnly)
}
