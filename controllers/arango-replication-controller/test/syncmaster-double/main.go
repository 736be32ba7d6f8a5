// Command syncmaster-double runs a syncmaster double in a pod, or prints the objects that run one.
package main

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net"
	"net/http"
	"os"
	"os/signal"
	"syscall"
	"time"

	"github.com/flotilla/flotilla/controllers/arango-replication-controller/test/double"
)

const tickInterval = 250 * time.Millisecond

func main() {
	if err := run(os.Args[1:]); err != nil {
		fmt.Fprintln(os.Stderr, "syncmaster-double:", err)
		os.Exit(1)
	}
}

func run(args []string) error {
	switch {
	case len(args) == 3 && args[0] == "serve":
		return serve(args[1], args[2])
	case len(args) == 4 && args[0] == "objects":
		return printObjects(args[1], args[2], args[3])
	default:
		return errors.New("usage: syncmaster-double serve NAMESPACE NAME | objects NAMESPACE NAME IMAGE")
	}
}

// printObjects writes a stream of JSON objects, which kubectl can apply.
func printObjects(namespace, name, image string) error {
	encoder := json.NewEncoder(os.Stdout)
	for _, object := range double.Objects(namespace, name, image) {
		if err := encoder.Encode(object); err != nil {
			return fmt.Errorf("printing the objects: %w", err)
		}
	}
	return nil
}

// serve runs the syncmaster's API and the control server, until a signal arrives or either fails.
func serve(namespace, name string) error {
	ctx, stop := signal.NotifyContext(context.Background(), syscall.SIGTERM, os.Interrupt)
	defer stop()

	var keys double.Keys
	if err := json.Unmarshal([]byte(os.Getenv(double.KeysVariable)), &keys); err != nil {
		return fmt.Errorf("reading %s: %w", double.KeysVariable, err)
	}

	var listenConfig net.ListenConfig
	listener, err := listenConfig.Listen(ctx, "tcp", fmt.Sprintf(":%d", double.Port))
	if err != nil {
		return fmt.Errorf("listening for the API: %w", err)
	}

	datacenter := double.New(name, []string{double.Endpoint(namespace, name)}, double.NetworkLink(nil))
	controlServer := &http.Server{
		Addr:              fmt.Sprintf(":%d", double.ControlPort),
		Handler:           http.HandlerFunc(datacenter.Control),
		ReadHeaderTimeout: time.Minute,
	}

	results := make(chan error, 2)
	go func() { results <- controlServer.ListenAndServe() }()
	go func() { results <- datacenter.Serve(ctx, listener, keys, tickInterval) }()
	return <-results
}
