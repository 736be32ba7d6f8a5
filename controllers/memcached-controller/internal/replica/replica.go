// Package replica returns the members of a Replicated cache to service after they have missed writes.
//
// When a router cannot write to a member, it stores a marker key for that member on the other
// members, and stores it again for every further write that fails. No router reads from a member
// that has a marker. Such a member can serve again once it has been flushed, provided that none of
// its markers changed in the meantime.
//
// The controller calls [ReadMarkers], [Stale] and [Readmit], in that order.
package replica

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/flotilla/flotilla/controllers/memcached-controller/internal/shard"
	"github.com/flotilla/flotilla/libs/kit/memcached"
)

// Marker is a key on one member that says that another member has missed a write.
type Marker struct {
	// Member is the position of the member that missed the write.
	Member int
	// StoredOn is the position of the member that holds the key.
	StoredOn int

	// cas is the key's compare-and-swap value, which changes with every missed write.
	cas string
}

func markerKey(member int) string {
	return memcached.MarkPrefix + strconv.Itoa(member)
}

// ReadMarkers returns the markers that are stored on the members that answer.
func ReadMarkers(ctx context.Context, members shard.Set) ([]Marker, error) {
	var markers []Marker
	for storedOn, server := range members {
		if server == nil {
			continue
		}
		for member := range members {
			if member == storedOn {
				continue
			}

			// This is a meta get that asks for the CAS value. A hit is answered with "HD c<value>".
			reply, err := server.Query(ctx, "mg "+markerKey(member)+" c")
			if err != nil {
				return nil, fmt.Errorf("reading the markers on member %d: %w", storedOn, err)
			}
			cas, found := strings.CutPrefix(strings.Join(reply, ""), "HD c")
			if found {
				markers = append(markers, Marker{Member: member, StoredOn: storedOn, cas: cas})
			}
		}
	}
	return markers, nil
}

// Stale returns the sorted positions of the members that have a marker or are known to be stale.
// A member that restarts loses the markers that it holds, so the caller has to record the result
// before it calls Readmit.
func Stale(known []int32, markers []Marker, memberCount int) []int32 {
	var stale []int32
	for _, position := range known {
		// A resize may have removed the member.
		if int(position) < memberCount {
			stale = append(stale, position)
		}
	}
	for _, marker := range markers {
		stale = append(stale, int32(marker.Member))
	}
	return sortedSet(stale)
}

// Readmit flushes the stale members that answer, and deletes their markers. It returns the members
// that are still stale, even with an error.
func Readmit(ctx context.Context, members shard.Set, stale []int32, markers []Marker) ([]int32, error) {
	var answering []int
	var stillStale []int32
	for _, position := range stale {
		if members[position] == nil {
			stillStale = append(stillStale, position)
		} else {
			answering = append(answering, int(position))
		}
	}

	if err := members.Flush(ctx, answering); err != nil {
		return stale, err
	}

	var errs []error
	for _, position := range stillStale {
		errs = append(errs, restoreMarkers(ctx, members, int(position)))
	}

	for _, marker := range markers {
		if !slices.Contains(answering, marker.Member) {
			continue
		}
		deleted, err := deleteIfUnchanged(ctx, members, marker)
		errs = append(errs, err)
		if !deleted {
			stillStale = append(stillStale, int32(marker.Member))
		}
	}
	return sortedSet(stillStale), errors.Join(errs...)
}

// restoreMarkers stores a member's marker on each member that lost it to a restart or a flush.
func restoreMarkers(ctx context.Context, members shard.Set, member int) error {
	var errs []error
	for storedOn, server := range members {
		if server == nil {
			continue
		}
		// "add" leaves an existing key, and its CAS value, as it is.
		_, err := server.Query(ctx, "add "+markerKey(member)+" 0 0 1\r\nx")
		if err != nil {
			errs = append(errs, fmt.Errorf("storing a marker on member %d: %w", storedOn, err))
		}
	}
	return errors.Join(errs...)
}

// deleteIfUnchanged deletes a marker, unless its member has missed another write since the marker
// was read. It reports whether the marker is gone.
func deleteIfUnchanged(ctx context.Context, members shard.Set, marker Marker) (bool, error) {
	// This is a meta delete that compares the CAS value. A mismatch is answered with "EX".
	reply, err := members[marker.StoredOn].Query(ctx, "md "+markerKey(marker.Member)+" C"+marker.cas)
	if err != nil {
		return false, fmt.Errorf("deleting a marker on member %d: %w", marker.StoredOn, err)
	}
	return !slices.Contains(reply, "EX"), nil
}

func sortedSet(positions []int32) []int32 {
	slices.Sort(positions)
	return slices.Compact(positions)
}
