// Package shard sends commands to the memcached servers of one cache.
package shard

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"
	"time"

	"github.com/flotilla/flotilla/libs/kit/memcached"
)

const (
	// flushCommand has a delay of one second. Without a delay, memcached walks the items that were
	// stored in the current second, and skips any that is in use. With it, memcached invalidates
	// them all, and also those that are stored until its clock next ticks.
	flushCommand = "flush_all 1"
	// flushDuration is one tick of memcached's clock, and a margin.
	flushDuration = 1100 * time.Millisecond
)

// Set holds the shards of a cache by position. A shard that does not answer is nil.
type Set []*memcached.Server

// Answering reports for each position whether its shard answers.
func (s Set) Answering() []bool {
	answering := make([]bool, len(s))
	for position, server := range s {
		answering[position] = server != nil
	}
	return answering
}

// AllAnswer reports whether every shard answers.
func (s Set) AllAnswer() bool {
	return !slices.Contains(s, nil)
}

// Flush empties the shards at those positions, which must answer. It returns once they can store
// items again.
func (s Set) Flush(ctx context.Context, positions []int) error {
	if len(positions) == 0 {
		return nil
	}

	errs := make([]error, len(positions))
	var group sync.WaitGroup
	for i, position := range positions {
		group.Go(func() {
			errs[i] = s.sendFlush(ctx, position)
		})
	}
	group.Wait()
	if err := errors.Join(errs...); err != nil {
		return err
	}

	select {
	case <-ctx.Done():
		return fmt.Errorf("waiting for the flush to finish: %w", ctx.Err())
	case <-time.After(flushDuration):
		return nil
	}
}

func (s Set) sendFlush(ctx context.Context, position int) error {
	reply, err := s[position].Query(ctx, flushCommand)
	if err != nil || !slices.Equal(reply, []string{"OK"}) {
		// err is left out. It holds port numbers, which would change the status at every retry.
		return fmt.Errorf("shard %d did not confirm its flush; see its log", position)
	}
	return nil
}
