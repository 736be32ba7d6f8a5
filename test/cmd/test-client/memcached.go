package main

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"time"

	"github.com/bradfitz/gomemcache/memcache"
	"k8s.io/apimachinery/pkg/util/wait"
)

func connect(address string) *memcache.Client {
	cache := memcache.New(address)
	cache.Timeout = 10 * time.Second
	return cache
}

// insist retries for a while, since a new Service takes a moment to reach every node.
func insist(ctx context.Context, attempt func() error) (err error) {
	_ = wait.PollUntilContextTimeout(ctx, 250*time.Millisecond, 30*time.Second, true, func(context.Context) (bool, error) {
		err = attempt()
		return err == nil, nil
	})
	return err
}

func proveMemcached(ctx context.Context, address string) error {
	const key = "greeting"
	value := "hello at " + time.Now().UTC().Format(time.TimeOnly)
	return insist(ctx, func() error {
		cache := connect(address)
		defer cache.Close()
		if err := cache.Set(&memcache.Item{Key: key, Value: []byte(value)}); err != nil {
			return err
		}
		item, err := cache.Get(key)
		if err != nil {
			return err
		}
		if string(item.Value) != value {
			return fmt.Errorf("wrote %q, but read %q", value, item.Value)
		}
		fmt.Printf("Through %s\n  set %s %q\n  get %[2]s %[4]q\n", address, key, value, item.Value)
		return nil
	})
}

func memcachedVersion(ctx context.Context, address string) error {
	if err := insist(ctx, func() error { return connect(address).Ping() }); err != nil {
		return err
	}
	fmt.Println(address, "answers")
	return nil
}

// fillMemcached writes about 190 MB over 500 open connections. Tiny items come first,
// for the largest hash table, and then items of many sizes, for a page of each class.
func fillMemcached(_ context.Context, address string) error {
	const connections = 500
	faults := make([]error, connections)
	var writers sync.WaitGroup
	for i := range connections {
		cache := connect(address)
		defer cache.Close()
		writers.Go(func() {
			for n := 0; n < 602 && faults[i] == nil; n++ {
				size := 1
				if n >= 600 {
					size = 1 + i*i*(n-599)*3/2
				}
				faults[i] = cache.Set(&memcache.Item{Key: fmt.Sprintf("%d-%d", i, n), Value: make([]byte, size)})
				// A full server refuses a size that it has no page for, which is no fault.
				if size > 1 && faults[i] != nil && cache.Ping() == nil {
					faults[i] = nil
				}
			}
		})
	}
	writers.Wait()
	return errors.Join(faults...)
}
