package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"net"
	"os"
	"strconv"
	"sync"
	"sync/atomic"
	"time"

	"github.com/bradfitz/gomemcache/memcache"
)

// errorsToPrint is how many errors of each kind are printed.
const errorsToPrint = 5

var errStale = errors.New("stale read")

// loadCounts are shared by all workers.
type loadCounts struct {
	requests atomic.Int64
	failed   atomic.Int64
	stale    atomic.Int64
}

func (c *loadCounts) record(err error) {
	c.requests.Add(1)
	if err == nil {
		return
	}

	counter := &c.failed
	if errors.Is(err, errStale) {
		counter = &c.stale
	}
	if counter.Add(1) <= errorsToPrint {
		fmt.Fprintln(os.Stderr, err)
	}
}

// loadMemcached writes, reads and deletes until standard input ends. Then it prints how many requests it sent,
// how many failed, and how many reads returned a value that had been replaced or deleted.
func loadMemcached(ctx context.Context, address string) error {
	if err := awaitMemcached(ctx, address); err != nil {
		return err
	}
	fmt.Println("started")

	ctx, stop := context.WithCancel(ctx)
	defer stop()
	go func() {
		awaitEndOfInput()
		stop()
	}()

	var counts loadCounts
	var workers sync.WaitGroup
	for range 4 {
		worker := loadWorker{
			cache:   newMemcachedClient(address),
			prefix:  fmt.Sprintf("load-%d-", rand.Uint32()),
			written: map[string]string{},
		}
		workers.Go(func() {
			for ctx.Err() == nil {
				counts.record(worker.sendRandomRequest())
				time.Sleep(10 * time.Millisecond)
			}
		})
	}
	workers.Wait()

	fmt.Println(counts.requests.Load(), counts.failed.Load(), counts.stale.Load())
	return nil
}

// loadWorker has its keys to itself, so it knows what each has to hold.
type loadWorker struct {
	cache  *memcache.Client
	prefix string
	// written holds "" for a deleted key, and lacks a key whose last write failed.
	written map[string]string
}

// sendRandomRequest sends a set or a delete a quarter of the time each, and otherwise a get.
func (w loadWorker) sendRandomRequest() error {
	key := w.prefix + strconv.Itoa(rand.IntN(50))

	switch rand.IntN(4) {
	case 0:
		item := &memcache.Item{Key: key, Value: []byte(strconv.FormatUint(rand.Uint64(), 36))}
		return w.write(key, string(item.Value), func() error { return w.cache.Set(item) })
	case 1:
		return w.write(key, "", func() error { return w.cache.Delete(key) })
	default:
		return w.send(func() error { return w.check(key) })
	}
}

func (w loadWorker) write(key, value string, request func() error) error {
	delete(w.written, key)
	if err := w.send(request); err != nil {
		return err
	}

	w.written[key] = value
	return nil
}

func (w loadWorker) check(key string) error {
	item, err := w.cache.Get(key)
	if err != nil {
		return fmt.Errorf("reading %s: %w", key, err)
	}

	want, known := w.written[key]
	if known && string(item.Value) != want {
		return fmt.Errorf("%w: %s holds %q, not %q", errStale, key, item.Value, want)
	}
	return nil
}

// send behaves like a client that reconnects: it repeats a request once, and only if its connection has ended.
// A miss is not an error.
func (w loadWorker) send(request func() error) error {
	err := request()
	if connectionEnded(err) {
		err = request()
	}

	if errors.Is(err, memcache.ErrCacheMiss) {
		return nil
	}
	return err
}

func connectionEnded(err error) bool {
	if errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) {
		return true
	}

	var networkErr net.Error
	return errors.As(err, &networkErr) && !networkErr.Timeout()
}
