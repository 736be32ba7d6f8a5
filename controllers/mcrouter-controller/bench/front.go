package main

import (
	"context"
	"fmt"
	"log/slog"
	"os"

	"github.com/flotilla/flotilla/controllers/mcrouter-controller/internal/front"
)

// measureFront prints the share of a plain pool's throughput that is left when clients connect through the front.
func measureFront(ctx context.Context, backends []string, rounds int) error {
	dir, err := os.MkdirTemp("", "bench")
	if err != nil {
		return fmt.Errorf("making a directory for the configuration: %w", err)
	}
	defer os.RemoveAll(dir)

	direct, err := cacheRoutes[0].startOurProxy(ctx, dir, backends)
	if err != nil {
		return err
	}
	defer direct.stop()

	address, err := freeAddress(ctx)
	if err != nil {
		return err
	}
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	go func() {
		// If this fails, so does the measurement.
		_ = (&front.Server{Address: address, ProxyAddress: direct.address, Log: slog.Default()}).Run(ctx)
	}()

	fronted := &server{address: address}
	measured, err := measureInTurns(ctx, rounds, direct, fronted)
	if err != nil {
		return fmt.Errorf("measuring the front: %w", err)
	}
	share := median(measured[fronted].requestsPerSecond) / median(measured[direct].requestsPerSecond)
	fmt.Printf("\nThrough the front, `PoolRoute` has %.2f of its throughput.\n", share)
	return nil
}
