package main

import (
	"context"
	"encoding/json"
	"fmt"
	"os"
	"time"

	"github.com/flotilla/flotilla/test/internal/load"
)

// countInRedis increments load.CounterKey at an address every few milliseconds. It prints a line once it has begun,
// and a load.Count when standard input ends.
func countInRedis(ctx context.Context, address string) error {
	settings, stop, err := followSettings()
	if err != nil {
		return err
	}
	conn, err := connectRedis(ctx, endpoint{address: address}, *settings.Load(), shortTimeout)
	if err != nil {
		return err
	}
	conn = conn.WithTimeout(5 * time.Second)
	fmt.Println("writing")

	var count load.Count
	for running := true; running; {
		increment := load.Increment{Sent: time.Now()}
		increment.Value, err = conn.Incr(ctx, load.CounterKey).Result()
		increment.Latency = time.Since(increment.Sent)
		if err == nil {
			count.Increments = append(count.Increments, increment)
		} else {
			count.Errors++
		}

		select {
		case <-stop:
			running = false
		case <-time.After(5 * time.Millisecond):
		}
	}

	if err := json.NewEncoder(os.Stdout).Encode(count); err != nil {
		return fmt.Errorf("printing the result: %w", err)
	}
	return nil
}
