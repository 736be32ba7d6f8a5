package snapshot

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"log"
	"os"
	"time"

	"github.com/flotilla/flotilla/controllers/redis-controller/internal/protocol"
	"github.com/flotilla/flotilla/controllers/redis-controller/internal/server"
	"github.com/flotilla/flotilla/controllers/redis-controller/internal/transfer"
	"github.com/flotilla/flotilla/libs/kit/backup"
)

// replicaTimeout is how long a shard's replicas may take to catch up, before its master is used in their place.
const replicaTimeout = 10 * time.Second

// SaveShards is Save for a sharded cluster. Its dump consists of one dump for each shard, taken one after another.
func SaveShards(ctx context.Context, job Job) (protocol.Saved, error) {
	shards, err := job.Cluster.AwaitShards(ctx)
	if err != nil {
		return protocol.Saved{}, err
	}
	var usedMemory int64
	for _, shard := range shards {
		usedMemory += shard.Master.Info.Int("used_memory")
	}
	_ = os.Setenv(backup.PartSizeVariable(2 * usedMemory)) // The name is valid.

	stored := Backup{Folder: backup.Folder(job.Task.Folder), Passphrase: job.Passphrase}
	dump := func(ctx context.Context, w io.Writer) error {
		var err error
		stored.Details, err = takeShards(ctx, job.Cluster, shards, w)
		return err
	}
	var keys int64
	prove := func(ctx context.Context, manifest backup.Manifest) (json.RawMessage, error) {
		log.Printf("Stored %s; loading each shard into a server", manifest.Name)
		stored.Manifest = manifest
		var err error
		if keys, err = stored.proveShards(ctx, Scratch(job.Scratch)); err != nil {
			return nil, fmt.Errorf("checking the backup: %w", err)
		}
		return json.Marshal(stored.Details)
	}

	manifest, report, err := stored.Folder.Save(ctx, job.saveOptions(prove), dump)
	if err != nil {
		return protocol.Saved{}, err
	}
	return protocol.Saved{Name: manifest.Name, Time: stored.Details.Time, Keys: keys, NotPruned: report.NotPruned}, nil
}

// takeShards writes the dump to w. A snapshot has all the keys of its shard's slots if one master has had those
// slots, with none of them open, from before the snapshot until after it.
func takeShards(ctx context.Context, cluster transfer.Cluster, shards transfer.Shards, w io.Writer) (Details, error) {
	var whole Details
	for i := range shards {
		before := shards[i].Master
		part, err := takeShard(ctx, cluster, shards[i], w)
		if err != nil {
			return Details{}, fmt.Errorf("the shard of %s: %w", before.Address, err)
		}

		if shards, err = cluster.AwaitSameSlots(ctx, shards); err != nil {
			return Details{}, err
		}
		// A slot that has left and come back has raised the epoch.
		if after := shards[i].Master; after.ID != before.ID || after.Epoch != before.Epoch {
			return Details{}, errors.New("a shard has changed its master or its slots during its snapshot")
		}

		whole.Shards = append(whole.Shards, part)
		// No write in the backup is later than this.
		whole.Time = part.Time
		whole.Server = part.Server
	}
	return whole, nil
}

func takeShard(ctx context.Context, cluster transfer.Cluster, shard transfer.Shard, w io.Writer) (Part, error) {
	member := chooseInShard(ctx, cluster, shard)
	log.Printf("Taking a snapshot of %s", member.Address)

	counted := &countingWriter{to: w}
	details, err := take(ctx, cluster, member, counted)
	if err != nil {
		return Part{}, err
	}
	// The address could have passed to a server of another shard.
	after, err := server.FetchInfo(ctx, cluster.Dialer().WithReplyTimeout(time.Minute), member.Address)
	if err != nil {
		return Part{}, err
	}
	if after["run_id"] != member.Info["run_id"] {
		return Part{}, fmt.Errorf("%s has restarted during its snapshot", member.Address)
	}
	return Part{Details: details, Bytes: counted.count, Slots: shard.Master.Slots.String()}, nil
}

// chooseInShard returns a replica that has all that the master had when it was observed, or else the master. A
// replica that is further behind could lack the keys of a slot that has just arrived.
func chooseInShard(ctx context.Context, cluster transfer.Cluster, shard transfer.Shard) transfer.Member {
	marks := transfer.Shards{shard}.Marks()
	ctx, cancel := context.WithTimeout(ctx, replicaTimeout)
	defer cancel()

	for len(shard.Replicas) > 0 {
		for _, replica := range shard.Replicas {
			info, err := server.FetchInfo(ctx, cluster.Dialer(), replica.Address)
			if member := (transfer.Member{Address: replica.Address, Info: info}); err == nil && member.HasReached(marks) {
				return member
			}
		}
		if !transfer.Sleep(ctx, 100*time.Millisecond) {
			break
		}
	}
	return shard.Master.Member
}

// proveShards loads each shard from the store, and returns the number of keys in all.
func (b Backup) proveShards(ctx context.Context, scratch Scratch) (int64, error) {
	var keys int64
	err := b.LoadShards(ctx, scratch, func(part Part) error {
		for _, count := range part.Keys {
			keys += count
		}
		return nil
	})
	return keys, err
}

type countingWriter struct {
	to    io.Writer
	count int64
}

func (w *countingWriter) Write(data []byte) (int, error) {
	count, err := w.to.Write(data)
	w.count += int64(count)
	return count, err //nolint:wrapcheck // It is the other writer's own error.
}
