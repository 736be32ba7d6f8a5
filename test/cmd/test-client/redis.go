package main

import (
	"context"
	"errors"
	"fmt"
	"net"
	"strings"
	"time"

	"github.com/redis/go-redis/v9"
	"github.com/redis/go-redis/v9/logging"

	"github.com/flotilla/flotilla/test/internal/load"
)

const (
	shortTimeout = 500 * time.Millisecond
	longTimeout  = 30 * time.Second
)

func init() {
	logging.Disable()
}

// endpoint is a server's address, and the name that its certificate must have.
type endpoint struct {
	address  string
	hostName string
	sentinel bool
}

// logins returns the user, and the passwords to try.
func (e endpoint) logins(settings load.Settings) (user string, passwords []string) {
	switch {
	case settings.Secret == nil || settings.IgnoreLogin:
		return "", append([]string{""}, settings.Passwords...)
	case e.sentinel:
		return "", []string{string(settings.Secret["sentinel-password"])}
	default:
		return string(settings.Secret["username"]), []string{string(settings.Secret["password"])}
	}
}

// connectRedis logs in with the first password that works. The client has one connection and never retries, so that
// the caller sees every failure.
func connectRedis(
	ctx context.Context, server endpoint, settings load.Settings, timeout time.Duration,
) (*redis.Client, error) {
	tlsConfig, err := load.TLSConfig(settings.Secret, server.hostName)
	if err != nil {
		return nil, err
	}

	user, passwords := server.logins(settings)
	for _, password := range passwords {
		conn := redis.NewClient(&redis.Options{
			Addr:               server.address,
			Username:           user,
			Password:           password,
			TLSConfig:          tlsConfig,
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
	return nil, fmt.Errorf("connecting to %s: %w", server.address, err)
}

// askSentinel returns the master.
func askSentinel(ctx context.Context, sentinel endpoint, settings load.Settings) (endpoint, error) {
	conn, err := connectRedis(ctx, sentinel, settings, shortTimeout)
	if err != nil {
		return endpoint{}, err
	}
	defer conn.Close()

	address, err := conn.Do(ctx, "SENTINEL", "GET-MASTER-ADDR-BY-NAME", "mymaster").StringSlice()
	if err != nil {
		return endpoint{}, fmt.Errorf("asking Sentinel for the master: %w", err)
	}

	host := address[0]
	if settings.NoDNS && strings.HasSuffix(host, ".pod") {
		dashed, _, _ := strings.Cut(host, ".")
		host = strings.ReplaceAll(dashed, "-", ".")
	}
	return endpoint{address: net.JoinHostPort(host, address[1]), hostName: address[0]}, nil
}

// proveRedis finds the master through Sentinel, stores a key, and reads it back.
func proveRedis(ctx context.Context, sentinel string) error {
	return retry(ctx, func() error {
		master, err := askSentinel(ctx, endpoint{address: sentinel, sentinel: true}, load.Settings{})
		if err != nil {
			return err
		}
		conn, err := connectRedis(ctx, master, load.Settings{}, 5*time.Second)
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

		fmt.Printf("%s names %s as mymaster\n", sentinel, master.address)
		fmt.Printf("  set greeting %q, which reached %d replicas\n  get greeting %q\n", value, replicas, read)
		return nil
	})
}
