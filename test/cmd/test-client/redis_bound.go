package main

import (
	"context"
	"crypto/tls"
	"fmt"
	"net"
	"os"
	"path/filepath"
	"time"

	"github.com/redis/go-redis/v9"

	"github.com/flotilla/flotilla/test/internal/load"
)

// writeFromSecret is an application that uses go-redis with its defaults, and knows only the connection Secret in
// a folder. It has one client that goes by the URI, and one that asks Sentinel. images/redis-clients has the same
// program for other libraries.
func writeFromSecret(ctx context.Context, dir string) error {
	secret, err := readMountedSecret(dir)
	if err != nil {
		return err
	}
	// With no name of its own, each connection verifies the host that it dials.
	tlsConfig, err := load.TLSConfig(secret, "")
	if err != nil {
		return err
	}
	clients, err := clientsFromSecret(secret, tlsConfig)
	if err != nil {
		return err
	}

	stopped := make(chan struct{})
	go func() {
		awaitEndOfInput()
		close(stopped)
	}()

	for count := 0; ; count++ {
		for route, client := range clients {
			// Adding a member twice is harmless, so a write that fails is simply repeated.
			if err := retry(ctx, func() error { return client.SAdd(ctx, "go-redis-"+route, count).Err() }); err != nil {
				return fmt.Errorf("writing by %s: %w", route, err)
			}
		}
		if count == 0 {
			fmt.Println("writing")
		}

		select {
		case <-stopped:
			fmt.Println(count + 1)
			return nil
		case <-time.After(10 * time.Millisecond):
		}
	}
}

func readMountedSecret(dir string) (map[string][]byte, error) {
	// The kubelet's own entries begin with a dot.
	paths, err := filepath.Glob(filepath.Join(dir, "[a-z]*"))
	if err != nil {
		return nil, fmt.Errorf("listing the Secret: %w", err)
	}

	secret := map[string][]byte{}
	for _, path := range paths {
		secret[filepath.Base(path)], err = os.ReadFile(path)
		if err != nil {
			return nil, fmt.Errorf("reading the Secret: %w", err)
		}
	}
	return secret, nil
}

func clientsFromSecret(secret map[string][]byte, tlsConfig *tls.Config) (map[string]*redis.Client, error) {
	options, err := redis.ParseURL(string(secret["uri"]))
	if err != nil {
		return nil, fmt.Errorf("reading the URI: %w", err)
	}
	options.TLSConfig = tlsConfig

	bySentinel := redis.NewFailoverClient(&redis.FailoverOptions{
		MasterName:       string(secret["sentinel-master"]),
		SentinelAddrs:    []string{net.JoinHostPort(string(secret["sentinel-host"]), string(secret["sentinel-port"]))},
		SentinelPassword: string(secret["sentinel-password"]),
		Username:         string(secret["username"]),
		Password:         string(secret["password"]),
		TLSConfig:        tlsConfig,
	})
	return map[string]*redis.Client{"uri": redis.NewClient(options), "sentinel": bySentinel}, nil
}
