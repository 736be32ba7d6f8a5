package agent

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/flotilla/flotilla/controllers/redis-controller/internal/agent/shardcore"
	"github.com/flotilla/flotilla/controllers/redis-controller/internal/gossip"
	"github.com/flotilla/flotilla/controllers/redis-controller/internal/protocol"
)

const (
	// nodesFile is where a server in cluster mode keeps its ID, and what it knows about the cluster.
	nodesFile = "nodes.conf"
	// stoppedFile exists from a clean stop until the next start, and names the file with the data. Unlike a field of
	// the record, it can be taken back on a full volume.
	stoppedFile = "flotilla.stopped"
	// predecessorPasswordFile has the clients' password in plaintext.
	predecessorPasswordFile = "redis_password"
)

// inspect returns what a server in cluster mode would start from.
func (v volume) inspect(record protocol.Record) (shardcore.Volume, error) {
	found := shardcore.Volume{Record: record, HasData: v.has(snapshotFile)}
	// A snapshot that stands in for a lost append-only file can be of any age.
	mark, _ := os.ReadFile(v.path(stoppedFile)) // Without the file, it is empty.
	found.Stopped = string(mark) == dataFileOf(record)
	if record.AOF {
		// Without its manifest, the server takes the directory for empty.
		found.HasData = v.has(aofFile) || v.has(filepath.Join(aofDir, aofFile+".manifest"))
	}

	text, err := os.ReadFile(v.path(nodesFile))
	if errors.Is(err, fs.ErrNotExist) || (err == nil && len(bytes.TrimSpace(text)) == 0) {
		return found, nil
	}
	if err == nil {
		found.Nodes, err = gossip.Parse(string(text))
	}
	if err != nil {
		return found, fmt.Errorf("reading %s: %w", nodesFile, err)
	}
	return found, nil
}

func dataFileOf(record protocol.Record) string {
	if record.AOF {
		return aofFile
	}
	return snapshotFile
}

func (v volume) markStopped(record protocol.Record) error {
	if err := os.WriteFile(v.path(stoppedFile), []byte(dataFileOf(record)), 0o644); err != nil {
		return fmt.Errorf("noting the clean stop: %w", err)
	}
	return nil
}

// markRunning waits for the disk, or a power failure could bring the mark of the last stop back.
func (v volume) markRunning() error {
	if !v.has(stoppedFile) {
		return nil
	}

	dir, err := os.Open(string(v))
	if err == nil {
		err = errors.Join(os.Remove(v.path(stoppedFile)), dir.Sync(), dir.Close())
	}
	if err != nil {
		return fmt.Errorf("removing the mark of the last clean stop: %w", err)
	}
	return nil
}
