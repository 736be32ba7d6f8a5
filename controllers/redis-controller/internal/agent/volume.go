package agent

import (
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"syscall"
	"time"

	"github.com/flotilla/flotilla/controllers/redis-controller/internal/agent/core"
	"github.com/flotilla/flotilla/controllers/redis-controller/internal/protocol"
)

const (
	snapshotFile = "dump.rdb"
	// The append-only file is one file before Redis 7, and a directory from then on.
	aofFile = "appendonly.aof"
	aofDir  = "appendonlydir"

	nextRecordFile = protocol.RecordFile + ".new"
)

// volume is the path of a member's data directory.
type volume string

func (v volume) path(name string) string {
	return filepath.Join(string(v), name)
}

func (v volume) has(name string) bool {
	_, err := os.Stat(v.path(name))
	return err == nil
}

// readRecord returns the record. If that is missing or damaged, the result has no position.
// wantAOF is true when the settings turn the append-only file on.
func (v volume) readRecord(wantAOF bool) protocol.Record {
	var record protocol.Record
	text, err := os.ReadFile(v.path(protocol.RecordFile))
	if err == nil {
		err = json.Unmarshal(text, &record)
	}
	if err != nil {
		record = protocol.Record{AOF: wantAOF}
	}

	// If Redis starts with appendonly and finds no such file, it ignores the snapshot.
	if !v.has(aofFile) && !v.has(aofDir) {
		record.AOF = wantAOF && !v.has(snapshotFile)
	}
	return record
}

// writeRecord replaces the record in one step. With sync, it waits for the disk.
func (v volume) writeRecord(record protocol.Record, sync bool) error {
	file, err := os.Create(v.path(nextRecordFile))
	if err != nil {
		return fmt.Errorf("creating the record: %w", err)
	}

	err = json.NewEncoder(file).Encode(record)
	if sync {
		err = errors.Join(err, file.Sync())
	}
	err = errors.Join(err, file.Close())
	if err != nil {
		return fmt.Errorf("writing the record: %w", err)
	}

	if err := os.Rename(file.Name(), v.path(protocol.RecordFile)); err != nil {
		return fmt.Errorf("replacing the record: %w", err)
	}
	return nil
}

// freeBytes returns how much can still be written. A volume that does not say counts as endless.
func (v volume) freeBytes() int64 {
	var stats syscall.Statfs_t
	err := syscall.Statfs(string(v), &stats)
	if err != nil || stats.Blocks == 0 {
		return math.MaxInt64
	}
	return int64(stats.Bavail * uint64(stats.Bsize))
}

func (v volume) isFull() bool {
	return v.freeBytes() < core.MinFreeBytes
}

// removeTemporaryFiles removes what a server leaves behind if it is killed while saving or syncing.
func (v volume) removeTemporaryFiles() error {
	return v.remove("temp-*.rdb", "temp-rewriteaof-*.aof")
}

func (v volume) removeData() error {
	return v.remove(snapshotFile, aofFile, aofDir)
}

func (v volume) removeDataAndRecord() error {
	return v.remove(protocol.RecordFile, snapshotFile, aofFile, aofDir)
}

// clear removes everything that the server and the agent have written, and nothing else.
func (v volume) clear() error {
	return errors.Join(
		v.removeDataAndRecord(),
		v.removeTemporaryFiles(),
		v.remove(aofFile+copySuffix, aofDir+copySuffix, nextRecordFile),
	)
}

// remove removes the files that match the patterns.
func (v volume) remove(patterns ...string) error {
	var errs []error
	for _, pattern := range patterns {
		paths, _ := filepath.Glob(v.path(pattern)) // The patterns are constants.
		for _, path := range paths {
			if err := os.RemoveAll(path); err != nil {
				// A directory that belongs to root cannot be emptied, but it can be moved out of the way.
				errs = append(errs, os.Rename(path, replacedPath(path)))
			}
		}
	}
	return errors.Join(errs...)
}

func replacedPath(path string) string {
	return fmt.Sprintf("%s.replaced-%d", path, time.Now().Unix())
}
