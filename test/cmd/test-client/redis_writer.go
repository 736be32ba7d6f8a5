package main

import (
	"context"
	"fmt"
	"strconv"
	"sync/atomic"
	"time"

	"github.com/redis/go-redis/v9"

	"github.com/flotilla/flotilla/test/internal/load"
)

// write is an acknowledged write.
type write struct {
	member string
	at     time.Time
}

// writer adds numbered members to a set over one connection. Like an application, it looks for the master only
// after an error.
type writer struct {
	findMaster func() (endpoint, error)
	timeout    time.Duration
	// waitForReplica counts a write as acknowledged only once a replica has it.
	waitForReplica bool
	settings       *atomic.Pointer[load.Settings]
	key            string

	acknowledged []write
	// longestGap is the longest time between two acknowledged writes.
	longestGap time.Duration
}

// run calls started after the first write. It writes until stop is closed and one more write has succeeded,
// which ends any gap.
func (w *writer) run(ctx context.Context, started func(), stop <-chan struct{}) {
	var conn *redis.Client
	for n := 0; ctx.Err() == nil; n++ {
		time.Sleep(5 * time.Millisecond)
		if conn == nil {
			conn = w.connect(ctx)
			continue
		}

		if !w.add(ctx, conn, n) {
			_ = conn.Close()
			conn = nil
			continue
		}

		w.record(n)
		if len(w.acknowledged) == 1 {
			started()
		}

		select {
		case <-stop:
			return
		default:
		}
	}
}

// connect returns a connection to the master. If it fails, it pauses and returns nil.
func (w *writer) connect(ctx context.Context) *redis.Client {
	const pause = 20 * time.Millisecond
	master, err := w.findMaster()
	if err != nil {
		time.Sleep(pause)
		return nil
	}

	conn, err := connectRedis(ctx, master, *w.settings.Load(), shortTimeout)
	if err != nil {
		time.Sleep(pause)
		return nil
	}
	return conn.WithTimeout(w.timeout)
}

// add adds a member to the set, and reports whether that was acknowledged.
func (w *writer) add(ctx context.Context, conn *redis.Client, member int) bool {
	if conn.SAdd(ctx, w.key, member).Err() != nil {
		return false
	}
	if !w.waitForReplica {
		return true
	}

	replicas, err := conn.Do(ctx, "WAIT", 1, 200).Int64()
	return err == nil && replicas > 0
}

func (w *writer) record(member int) {
	now := time.Now()
	if len(w.acknowledged) > 0 {
		previous := w.acknowledged[len(w.acknowledged)-1]
		w.longestGap = max(w.longestGap, now.Sub(previous.at))
	}
	w.acknowledged = append(w.acknowledged, write{member: strconv.Itoa(member), at: now})
}

// addLosses compares the acknowledged writes with what the master has, and adds the counts to result.
func (w *writer) addLosses(ctx context.Context, master *redis.Client, result *load.Result) error {
	kept, err := master.SMembersMap(ctx, w.key).Result()
	if err != nil {
		return fmt.Errorf("reading %s: %w", w.key, err)
	}

	var lost []write
	for _, acknowledged := range w.acknowledged {
		if _, found := kept[acknowledged.member]; !found {
			lost = append(lost, acknowledged)
		}
	}

	result.Acknowledged += len(w.acknowledged)
	if len(lost) == 0 {
		return nil
	}

	result.Lost += len(lost)
	if w.waitForReplica {
		result.LostReplicated += len(lost)
	}
	result.MostLost = max(result.MostLost, len(lost))
	result.LostSpan = max(result.LostSpan, lost[len(lost)-1].at.Sub(lost[0].at))
	return nil
}
