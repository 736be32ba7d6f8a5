package main

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"
	"time"

	"github.com/bradfitz/gomemcache/memcache"
)

func newMemcachedClient(address string) *memcache.Client {
	cache := memcache.New(address)
	cache.Timeout = 10 * time.Second
	return cache
}

func awaitMemcached(ctx context.Context, address string) error {
	return retry(ctx, func() error {
		if err := newMemcachedClient(address).Ping(); err != nil {
			return fmt.Errorf("pinging %s: %w", address, err)
		}
		return nil
	})
}

// pingMemcached shows that a server or router answers, even if it can store nothing.
func pingMemcached(ctx context.Context, address string) error {
	if err := awaitMemcached(ctx, address); err != nil {
		return err
	}

	fmt.Println(address, "answers")
	return nil
}

// proveMemcached stores a key, and reads it back.
func proveMemcached(ctx context.Context, address string) error {
	const key = "greeting"
	value := greeting()

	return retry(ctx, func() error {
		cache := newMemcachedClient(address)
		defer cache.Close()

		if err := cache.Set(&memcache.Item{Key: key, Value: []byte(value)}); err != nil {
			return fmt.Errorf("storing a key: %w", err)
		}
		item, err := cache.Get(key)
		if err != nil {
			return fmt.Errorf("reading the key back: %w", err)
		}
		if string(item.Value) != value {
			return fmt.Errorf("wrote %q, but read %q", value, item.Value)
		}

		fmt.Printf("Through %s\n  set %s %q\n  get %s %q\n", address, key, value, key, item.Value)
		return nil
	})
}

// fillMemcached writes about 190 MB over 500 connections, which all stay open until the end.
func fillMemcached(_ context.Context, address string) error {
	const connections = 500
	errs := make([]error, connections)

	var writers sync.WaitGroup
	for i := range connections {
		cache := newMemcachedClient(address)
		defer cache.Close()
		writers.Go(func() { errs[i] = fillOverConnection(cache, i) })
	}
	writers.Wait()
	return errors.Join(errs...)
}

// fillOverConnection writes tiny items first, for the largest hash table. Then it writes two whose sizes depend
// on the connection's number, so that every slab class gets a page.
func fillOverConnection(cache *memcache.Client, connection int) error {
	sizes := slices.Repeat([]int{1}, 600)
	sizes = append(sizes, 1+connection*connection*3/2, 1+connection*connection*3)

	for n, size := range sizes {
		key := fmt.Sprintf("%d-%d", connection, n)
		err := cache.Set(&memcache.Item{Key: key, Value: make([]byte, size)})
		if err == nil {
			continue
		}

		// A full server refuses a size that it has no page for, which is not a failure.
		if size == 1 || cache.Ping() != nil {
			return fmt.Errorf("storing %s: %w", key, err)
		}
	}
	return nil
}
