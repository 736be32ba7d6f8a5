package agent

import (
	"errors"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"syscall"
	"time"
)

// leastFree is the room below which a volume counts as full.
const leastFree = 1 << 20

// free returns the bytes that can still be written. It takes a volume that does not say for an endless one.
func (v volume) free() int64 {
	var stats syscall.Statfs_t
	if syscall.Statfs(string(v), &stats) != nil || stats.Blocks == 0 {
		return math.MaxInt64
	}
	return int64(stats.Bavail * uint64(stats.Bsize))
}

func (v volume) full() bool { return v.free() < leastFree }

// remove deletes the files that match the patterns.
func (v volume) remove(patterns ...string) error {
	var faults []error
	for _, pattern := range patterns {
		paths, _ := filepath.Glob(v.path(pattern)) // The patterns are constants.
		for _, path := range paths {
			if os.RemoveAll(path) != nil {
				// A folder of root's cannot be emptied, but can be moved out of the way.
				faults = append(faults, os.Rename(path, fmt.Sprintf("%s.replaced-%d", path, time.Now().Unix())))
			}
		}
	}
	return errors.Join(faults...)
}

// removeLeftovers deletes what a server that was killed while saving or syncing leaves behind.
func (v volume) removeLeftovers() error { return v.remove("temp-*.rdb", "temp-rewriteaof-*.aof") }

// removeSaved deletes the data and its record.
func (v volume) removeSaved() error { return v.remove(recordFile, snapshotFile, aofFile, aofFolder) }

// clear deletes all that the server and the agent have written, and nothing of anyone else's.
func (v volume) clear() error {
	return errors.Join(v.removeSaved(), v.removeLeftovers(), v.remove(aofFile+".copy", aofFolder+".copy", recordFile+".new"))
}
