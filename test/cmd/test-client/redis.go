package main

import (
	"context"
	"errors"
	"fmt"
	"net"
	"time"

	"github.com/redis/go-redis/v9"
	"github.com/redis/go-redis/v9/logging"
)

const (
	shortTimeout = 500 * time.Millisecond
	longTimeout  = 30 * time.Second
)

func init() {
	logging.Disable()
}

// connectRedis logs in with no password, or else with the first of passwords that works. The client has one
// connection and never retries, so that the caller sees every failure.
func connectRedis(
	ctx context.Context, address string, passwords []string, timeout time.Duration,
) (*redis.Client, error) {
	var err error
	for _, password := range append([]string{""}, passwords...) {
		conn := redis.NewClient(&redis.Options{
			Addr:               address,
			Password:           password,
			Protocol:           2,
			DisableIdentity:    true,
			PoolSize:           1,
			MaxRetries:         -1,
			DialerRetries:      1,
			DialerRetryTimeout: time.Millisecond,
			DialTimeout:        shortTimeout,
			ReadTimeout:        timeout,
		})
		err = conn.Ping(ctx).Err()
		if err == nil {
			return conn, nil
		}
		_ = conn.Close()

		// Another password can only help if the server replied.
		var reply redis.Error
		if !errors.As(err, &reply) {
			break
		}
	}
	return nil, fmt.Errorf("connecting to %s: %w", address, err)
}

// askSentinel returns the master's address.
func askSentinel(ctx context.Context, sentinel string, passwords []string) (string, error) {
	conn, err := connectRedis(ctx, sentinel, passwords, shortTimeout)
	if err != nil {
		return "", err
	}
	defer conn.Close()

	address, err := conn.Do(ctx, "SENTINEL", "GET-MASTER-ADDR-BY-NAME", "mymaster").StringSlice()
	if err != nil {
		return "", fmt.Errorf("asking Sentinel for the master: %w", err)
	}
	return net.JoinHostPort(address[0], address[1]), nil
}

// proveRedis finds the master through Sentinel, stores a key, and reads it back.
func proveRedis(ctx context.Context, sentinel string) error {
	return retry(ctx, func() error {
		master, err := askSentinel(ctx, sentinel, nil)
		if err != nil {
			return err
		}
		conn, err := connectRedis(ctx, master, nil, 5*time.Second)
		if err != nil {
			return err
		}
		defer conn.Close()

		value := greeting()
		if err := conn.Set(ctx, "greeting", value, 0).Err(); err != nil {
			return fmt.Errorf("storing a key: %w", err)
		}
		replicas, err := conn.Wait(ctx, 2, time.Second).Result()
		if err != nil {
			return fmt.Errorf("waiting for the replicas: %w", err)
		}
		read, err := conn.Get(ctx, "greeting").Result()
		if err != nil {
			return fmt.Errorf("reading the key back: %w", err)
		}
		if read != value {
			return fmt.Errorf("wrote %q, but read %q", value, read)
		}

		fmt.Printf("%s names %s as mymaster\n", sentinel, master)
		fmt.Printf("  set greeting %q, which reached %d replicas\n  get greeting %q\n", value, replicas, read)
		return nil
	})
}
