// Package shard sends commands to the memcached servers of one cache.
package shard

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"
	"time"

	"k8s.io/apimachinery/pkg/util/version"

	"github.com/flotilla/flotilla/libs/kit/memcached"
)

// firstListingVersion is the oldest memcached against whose commands the copying of keys has been checked.
var firstListingVersion = version.MustParseGeneric("1.6.19")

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
	case <-time.After(memcached.FlushDuration):
		return nil
	}
}

func (s Set) sendFlush(ctx context.Context, position int) error {
	reply, err := s[position].Query(ctx, memcached.FlushCommand)
	if err != nil || !slices.Equal(reply, []string{"OK"}) {
		// err is left out. It holds port numbers, which would change the status at every retry.
		return fmt.Errorf("shard %d did not confirm its flush; see its log", position)
	}
	return nil
}

// CanListKeys reports false if a shard is too old to list its keys, or runs without the crawler that does so. The
// shards come from one template, so it asks only the first that answers.
func (s Set) CanListKeys(ctx context.Context) bool {
	for _, server := range s {
		if server == nil {
			continue
		}
		release, versionErr := server.Query(ctx, "version")
		settings, settingsErr := server.Query(ctx, "stats settings")
		if versionErr != nil || settingsErr != nil {
			continue
		}

		parsed, err := version.ParseGeneric(strings.TrimPrefix(strings.Join(release, ""), "VERSION "))
		return err == nil && parsed.AtLeast(firstListingVersion) &&
			slices.Contains(settings, "STAT lru_crawler yes") && slices.Contains(settings, "STAT dump_enabled yes")
	}
	return true
}

// RaiseLimit lets the shard at a position, which must answer, use at least that much memory for items.
func (s Set) RaiseLimit(ctx context.Context, position int, megabytes int64) error {
	limit, err := s.Stat(ctx, position, "stats", "limit_maxbytes")
	if err != nil || limit >= megabytes<<20 {
		return err
	}

	reply, err := s[position].Query(ctx, fmt.Sprint("cache_memlimit ", megabytes))
	if err != nil {
		return fmt.Errorf("raising the memory limit: %w", err)
	}
	if !slices.Equal(reply, []string{"OK"}) {
		return fmt.Errorf("raising the memory limit: the shard answered %.100q", reply)
	}
	return nil
}

// HasRoomForCopies reports whether every shard could take as many items again as it has ever held.
func (s Set) HasRoomForCopies(ctx context.Context) bool {
	for position := range s {
		limit, limitErr := s.Stat(ctx, position, "stats", "limit_maxbytes")
		used, usedErr := s.Stat(ctx, position, "stats slabs", "total_malloced")
		if limitErr != nil || usedErr != nil || 2*used > limit {
			return false
		}
	}
	return true
}

// Stat returns one number from what the shard at a position answers to a stats command.
func (s Set) Stat(ctx context.Context, position int, command, name string) (int64, error) {
	if s[position] == nil {
		return 0, fmt.Errorf("asking for %s: the shard does not answer", name)
	}
	lines, err := s[position].Query(ctx, command)
	if err != nil {
		return 0, fmt.Errorf("asking for %s: %w", name, err)
	}

	for _, line := range lines {
		var value int64
		if _, err := fmt.Sscanf(line, "STAT "+name+" %d", &value); err == nil {
			return value, nil
		}
	}
	return 0, fmt.Errorf("asking for %s: the shard does not report it", name)
}
