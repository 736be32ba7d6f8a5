package main

import (
	"bytes"
	"context"
	"crypto/tls"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"os"
	"slices"
	"strconv"
	"sync"
	"sync/atomic"
	"time"

	"github.com/redis/go-redis/v9"

	"github.com/flotilla/flotilla/test/internal/load"
)

// slotWrite is an acknowledged write: a number that was added to a slot's set.
type slotWrite struct {
	member     int
	at         time.Time
	replicated bool
}

// slotHistory is what has been acknowledged for one slot.
type slotHistory struct {
	writes []slotWrite
	// counts are the values that the slot's counter gave, less those that have been undone.
	counts []int64
}

// shardLoad is what the writers to a sharded cluster share. Each slot has a set, which shows exactly which writes
// are lost, and a counter, which also shows a loss that is repaired later, as when a slot has two owners.
type shardLoad struct {
	prefix  string
	cluster atomic.Pointer[redis.ClusterClient]
	members atomic.Int64

	mutex  sync.Mutex
	slots  [load.Slots]slotHistory
	result load.ShardResult
}

// writeShards takes a sharded cluster's address, and load.Settings on standard input. It prints a line once every
// slot has been written to, and a load.ShardResult when standard input ends.
func writeShards(ctx context.Context, address string) error {
	settings, stop, err := followSettings()
	if err != nil {
		return err
	}
	first := *settings.Load()
	cluster, err := connectShards(address, first, shortTimeout)
	if err != nil {
		return err
	}

	l := &shardLoad{prefix: "load-" + strconv.FormatInt(time.Now().UnixMilli(), 36)}
	l.cluster.Store(cluster)
	if err := l.writeEverySlot(ctx); err != nil {
		return err
	}

	writing, cancel := context.WithCancel(ctx)
	defer cancel()
	var running sync.WaitGroup
	l.startWriters(writing, &running, stop)
	fmt.Println("writing")

	if err := l.followSecret(address, first, settings, stop); err != nil {
		return err
	}
	time.AfterFunc(longTimeout, cancel)
	running.Wait()

	patient, err := connectShards(address, *settings.Load(), longTimeout)
	if err != nil {
		return err
	}
	if err := l.findLosses(ctx, patient); err != nil {
		return fmt.Errorf("reading the writes back: %w", err)
	}
	if err := json.NewEncoder(os.Stdout).Encode(l.result); err != nil {
		return fmt.Errorf("printing the result: %w", err)
	}
	return nil
}

// followSecret replaces the client whenever the connection Secret changes, until stop is closed.
func (l *shardLoad) followSecret(
	address string, used load.Settings, settings *atomic.Pointer[load.Settings], stop <-chan struct{},
) error {
	for {
		select {
		case <-stop:
			return nil
		case <-time.After(writePause):
		}

		current := *settings.Load()
		if maps.EqualFunc(current.Secret, used.Secret, bytes.Equal) {
			continue
		}
		cluster, err := connectShards(address, current, shortTimeout)
		if err != nil {
			return err
		}
		used = current
		old := l.cluster.Swap(cluster)
		time.AfterFunc(time.Second, func() { _ = old.Close() })
	}
}

func (l *shardLoad) setKey(slot int) string {
	return l.prefix + slotTags()[slot] + "set"
}

func (l *shardLoad) counterKey(slot int) string {
	return l.prefix + slotTags()[slot] + "counter"
}

// writeEverySlot gives even a short load something to lose in each slot.
func (l *shardLoad) writeEverySlot(ctx context.Context) error {
	err := forEachSlot(ctx, l.cluster.Load(), func(pipe redis.Pipeliner, slot int) { pipe.SAdd(ctx, l.setKey(slot), 0) })
	if err != nil {
		return err
	}
	for slot := range load.Slots {
		l.recordWrite(slot, 0, false)
	}
	return nil
}

func (l *shardLoad) recordWrite(slot, member int, replicated bool) {
	l.mutex.Lock()
	defer l.mutex.Unlock()
	write := slotWrite{member: member, at: time.Now(), replicated: replicated}
	l.slots[slot].writes = append(l.slots[slot].writes, write)
	l.result.Acknowledged++
}

// recordCount takes a counter's new value. It may have skipped some, because an increment that timed out can count.
func (l *shardLoad) recordCount(slot int, value int64) {
	l.mutex.Lock()
	defer l.mutex.Unlock()
	counts := l.slots[slot].counts
	lower, _ := slices.BinarySearch(counts, value)
	l.result.UndoneIncrements += len(counts) - lower
	counts = append(counts[:lower], value)
	l.slots[slot].counts = counts
}

func (l *shardLoad) recordGap(gap load.Gap) {
	l.mutex.Lock()
	defer l.mutex.Unlock()
	gaps := l.result.Gaps
	last := len(gaps) - 1
	switch {
	case last < 0 || gap.End.Truncate(writePause).After(gaps[last].End):
		l.result.Gaps = append(l.result.Gaps, gap)
	case gap.Length > gaps[last].Length:
		gaps[last] = gap
	}
}

// recordFailure counts an error that no failover excuses, and has the client ask again who serves the slots.
func (l *shardLoad) recordFailure(ctx context.Context, err error) {
	l.cluster.Load().ReloadState(ctx)

	var unverified *tls.CertificateVerificationError
	if !redis.IsAuthError(err) && !redis.IsPermissionError(err) && !errors.As(err, &unverified) {
		return
	}
	l.mutex.Lock()
	defer l.mutex.Unlock()
	l.result.FailedLogins++
	if l.result.FailedLogins <= 10 {
		fmt.Fprintln(os.Stderr, time.Now().Format(time.StampMilli), err)
	}
}

// findLosses compares what was acknowledged with what the cluster has. The writers must have stopped.
func (l *shardLoad) findLosses(ctx context.Context, cluster *redis.ClusterClient) error {
	sets := make([]*redis.StringStructMapCmd, load.Slots)
	counters := make([]*redis.IntCmd, load.Slots)
	err := forEachSlot(ctx, cluster, func(pipe redis.Pipeliner, slot int) {
		sets[slot] = pipe.SMembersMap(ctx, l.setKey(slot))
		if len(l.slots[slot].counts) > 0 {
			// Unlike GET, this is no error for a key that is gone.
			counters[slot] = pipe.IncrBy(ctx, l.counterKey(slot), 0)
		}
	})
	if err != nil {
		return err
	}

	for slot, history := range l.slots[:] {
		for _, write := range history.writes {
			if _, kept := sets[slot].Val()[strconv.Itoa(write.member)]; !kept {
				l.result.Lost = append(l.result.Lost, load.LostWrite{Slot: slot, At: write.at, Replicated: write.replicated})
			}
		}
		for _, count := range history.counts {
			if count > counters[slot].Val() {
				l.result.MissingIncrements++
			}
		}
	}
	return nil
}
