package agent

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"log"
	"os"
	"path/filepath"
	"slices"
	"syscall"
	"time"

	"github.com/flotilla/flotilla/controllers/redis-controller/internal/topology"
)

const (
	recordFile   = "flotilla.json"
	snapshotFile = "dump.rdb"
	// The AOF is one file before Redis 7, and a folder since.
	aofFile   = "appendonly.aof"
	aofFolder = "appendonlydir"
)

// record lies beside the data, and says what Redis's own files do not.
type record struct {
	// Position is at most what the files hold, as far as they were written.
	Position topology.Position `json:"position"`
	// AOF is true when the AOF is whole and current. Otherwise the snapshot counts.
	AOF bool `json:"aof"`
	// Empty tells a data set without keys from one whose files were lost.
	Empty bool `json:"empty,omitempty"`
}

// volume is a member's data folder.
type volume string

func (v volume) path(name string) string { return filepath.Join(string(v), name) }

func (v volume) has(names ...string) bool {
	return slices.ContainsFunc(names, func(name string) bool {
		_, err := os.Stat(v.path(name))
		return err == nil
	})
}

// read returns the record. For data that has none, or a torn one, it has no position.
func (v volume) read(wantAOF bool) record {
	var r record
	if text, err := os.ReadFile(v.path(recordFile)); err != nil || json.Unmarshal(text, &r) != nil {
		r = record{AOF: wantAOF}
	}
	// Started with an AOF that is not there, Redis would ignore the snapshot.
	if !v.has(aofFile, aofFolder) {
		r.AOF = wantAOF && !v.has(snapshotFile)
	}
	return r
}

// write replaces the record. It is flushed only on request, since the offset moves every second.
func (v volume) write(r record, flush bool) error {
	file, err := os.Create(v.path(recordFile + ".new"))
	if err != nil {
		return err
	}
	err = json.NewEncoder(file).Encode(r)
	if flush {
		err = errors.Join(err, file.Sync())
	}
	if err := errors.Join(err, file.Close()); err != nil {
		return err
	}
	return os.Rename(file.Name(), v.path(recordFile))
}

// reclaim makes the AOF ours to append to. The predecessor ran as root, and not every
// kind of volume applies fsGroup. Without privileges, the way is to copy and rename.
func (v volume) reclaim() error {
	for _, name := range []string{aofFile, aofFolder} {
		path, ours := v.path(name), v.path(name+".copy")
		if v.has(name) && !writable(path) {
			log.Printf("Copying %s, which belongs to another user", path)
			aside := fmt.Sprintf("%s.replaced-%d", path, time.Now().Unix())
			for _, step := range []func() error{
				func() error { return os.RemoveAll(ours) },
				func() error { return copyTree(path, ours) },
				func() error { return os.Rename(path, aside) },
			} {
				if err := step(); err != nil {
					return fmt.Errorf("%s is not writable and could not be copied; make room, or change its owner: %w", path, err)
				}
			}
			// A folder of root's cannot be emptied, and stays for the user to remove.
			defer os.RemoveAll(aside)
		}
		// Also after a crash between the two renames.
		if !v.has(name) && v.has(name+".copy") {
			if err := os.Rename(ours, path); err != nil {
				return err
			}
		}
	}
	return nil
}

func writable(path string) bool {
	return filepath.WalkDir(path, func(path string, _ fs.DirEntry, err error) error {
		const mayWrite = 2
		return errors.Join(err, syscall.Access(path, mayWrite))
	}) == nil
}

func copyTree(from, to string) error {
	return filepath.WalkDir(from, func(path string, entry fs.DirEntry, err error) error {
		switch target := to + path[len(from):]; {
		case err != nil:
			return err
		case entry.IsDir():
			return os.Mkdir(target, 0o755)
		default:
			return copyFile(path, target, 0o644)
		}
	})
}

func copyFile(from, to string, mode fs.FileMode) error {
	source, err := os.Open(from)
	if err != nil {
		return err
	}
	defer source.Close()
	target, err := os.OpenFile(to, os.O_WRONLY|os.O_CREATE|os.O_TRUNC, mode)
	if err != nil {
		return err
	}
	_, err = io.Copy(target, source)
	return errors.Join(err, target.Sync(), target.Close())
}
