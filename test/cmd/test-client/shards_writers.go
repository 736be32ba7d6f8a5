package main

import (
	"context"
	"fmt"
	"sync"
	"time"

	"github.com/redis/go-redis/v9"

	"github.com/flotilla/flotilla/test/internal/load"
)

// These make 400 round trips and about 1,400 writes a second, and reach every slot in 13 s.
const (
	hastyWriters   = 32
	patientWriters = 8
	slotsPerBatch  = 4
	writePause     = 100 * time.Millisecond
)

// startWriters gives each writer a range of slots, and spreads their starts over one pause. No writer waits for
// another, so a stalled shard holds up only those whose range it has a part of.
func (l *shardLoad) startWriters(ctx context.Context, running *sync.WaitGroup, stop <-chan struct{}) {
	start := func(writers int, write func(ctx context.Context, first, size int, stop <-chan struct{})) {
		size := load.Slots / writers
		for i := range writers {
			running.Go(func() {
				time.Sleep(writePause * time.Duration(i) / time.Duration(writers))
				write(ctx, i*size, size, stop)
			})
		}
	}
	start(hastyWriters, l.writeHastily)
	start(patientWriters, l.writePatiently)
}

// writeHastily goes round a range of slots, a batch at a time, with a pause after each. It gives up on a reply after
// half a second, and repeats the batch until all of it is acknowledged, so it never skips a slot that takes no writes.
//
// A gap is the time from the acknowledgement of one batch to that of the same writer's next. It includes the pause,
// so it is never under 0.1 s, and it includes the time that the client takes to find the slot's new master. For a
// shard that stalls, it is thus an upper bound. A slot that stalls alone is seen only from when its turn comes.
func (l *shardLoad) writeHastily(ctx context.Context, first, size int, stop <-chan struct{}) {
	previous := time.Now()
	for offset := 0; ; offset = (offset + slotsPerBatch) % size {
		// One more batch after the stop ends any gap.
		last := isClosed(stop)

		gap := load.Gap{Slot: first + offset}
		for ctx.Err() == nil {
			err := l.writeBatch(ctx, gap.Slot)
			if err == nil {
				break
			}
			gap.Error = err.Error()
			l.recordFailure(ctx, err)
			time.Sleep(writePause / 2)
		}

		gap.End = time.Now()
		gap.Length = gap.End.Sub(previous)
		previous = gap.End
		l.recordGap(gap)
		if last {
			return
		}
		time.Sleep(writePause)
	}
}

// writeBatch adds a new member to the set of each slot of a batch, and increments its counter.
func (l *shardLoad) writeBatch(ctx context.Context, first int) error {
	member := int(l.members.Add(1))
	var adds, increments [slotsPerBatch]*redis.IntCmd
	pipe := l.cluster.Load().Pipeline()
	for i := range slotsPerBatch {
		adds[i] = pipe.SAdd(ctx, l.setKey(first+i), member)
		increments[i] = pipe.Incr(ctx, l.counterKey(first+i))
	}
	_, err := pipe.Exec(ctx)

	for i := range slotsPerBatch {
		// A command that was never sent may have no error either, so only a value is proof of a reply.
		if adds[i].Err() == nil && (err == nil || adds[i].Val() > 0) {
			l.recordWrite(first+i, member, false)
		}
		if increments[i].Err() == nil && increments[i].Val() > 0 {
			l.recordCount(first+i, increments[i].Val())
		}
	}
	if err != nil {
		return fmt.Errorf("writing: %w", err)
	}
	return nil
}

// writePatiently goes round a range of slots, and waits long for each reply. So it gets the acknowledgements that a
// master gives after a pause. It also asks whether a replica has each write. It measures no gaps.
func (l *shardLoad) writePatiently(ctx context.Context, first, size int, stop <-chan struct{}) {
	// An odd step reaches every slot, and this one soon reaches every shard in the range.
	const step = 797
	for offset := 0; !isClosed(stop); offset = (offset + step) % size {
		if err := l.writeAndWait(ctx, first+offset); err != nil {
			l.recordFailure(ctx, err)
		}
		time.Sleep(writePause)
	}
}

func (l *shardLoad) writeAndWait(ctx context.Context, slot int) error {
	// WAIT has no key to be routed by, and counts only the writes of its own connection.
	master, err := l.cluster.Load().MasterForKey(ctx, l.setKey(slot))
	if err != nil {
		return fmt.Errorf("finding the master of slot %d: %w", slot, err)
	}

	member := int(l.members.Add(1))
	pipe := master.WithTimeout(longTimeout / 2).Pipeline()
	add := pipe.SAdd(ctx, l.setKey(slot), member)
	wait := pipe.Do(ctx, "WAIT", 1, 200)
	_, err = pipe.Exec(ctx)

	if add.Err() == nil && add.Val() > 0 {
		replicas, _ := wait.Int()
		l.recordWrite(slot, member, replicas > 0)
	}
	if err != nil {
		return fmt.Errorf("writing to slot %d: %w", slot, err)
	}
	return nil
}

func isClosed(channel <-chan struct{}) bool {
	select {
	case <-channel:
		return true
	default:
		return false
	}
}
