package snapshot

import (
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"strings"

	"github.com/flotilla/flotilla/controllers/redis-controller/internal/gossip"
	"github.com/flotilla/flotilla/controllers/redis-controller/internal/psync"
	"github.com/flotilla/flotilla/libs/kit/backup"
)

// Part is one shard's part of the dump of a sharded cluster.
type Part struct {
	Details
	// Bytes is the size of the part: its RDB file and the writes after that.
	Bytes int64 `json:"bytes"`
	// Slots are the ranges that the shard served. Its keys in other slots are left over from a move. Clients could not
	// reach them, and they must not be restored.
	Slots string `json:"slots"`
}

// OwnSlots returns the slots that the shard served, or none if the manifest is damaged.
func (p Part) OwnSlots() gossip.Slots {
	var ranges []gossip.Range
	for word := range strings.FieldsSeq(p.Slots) {
		parsed, err := gossip.ParseRange(word)
		if err != nil {
			return gossip.Slots{}
		}
		ranges = append(ranges, parsed)
	}
	return gossip.SlotsIn(ranges...)
}

// checkSlots returns an error unless each slot is in exactly one part.
func checkSlots(parts []Part) error {
	var covered gossip.Slots
	total := 0
	for _, part := range parts {
		slots := part.OwnSlots()
		covered = covered.With(slots)
		total += slots.Count()
	}

	if covered != gossip.AllSlots() || total != gossip.SlotCount {
		return errors.New("its snapshots do not cover each slot exactly once")
	}
	return nil
}

// LoadShards loads one shard of a sharded backup after another into the scratch server, compares the numbers of keys,
// and calls use. The checksum is compared last, so what use has done counts only if the result is nil.
func (b Backup) LoadShards(ctx context.Context, scratch Scratch, use func(Part) error) error {
	if err := checkSlots(b.Details.Shards); err != nil {
		return fmt.Errorf("backup %s: %w", b.Manifest.Name, err)
	}

	reader := shardReader{backup: b, scratch: scratch, use: use}
	for {
		doneBefore := reader.done
		err := b.Folder.Read(ctx, b.Manifest, b.Passphrase, reader.read)
		// A store can end a download that has stood still while use was running.
		_, refused := errors.AsType[*psync.RefusedError](err)
		lasting := refused || errors.Is(err, backup.ErrDamaged) || reader.useFailed
		if err == nil || lasting || reader.done == doneBefore {
			return err
		}
	}
}

// shardReader can read a dump again, and then goes on after the parts that it has finished with.
type shardReader struct {
	backup  Backup
	scratch Scratch
	use     func(Part) error

	done      int
	useFailed bool
}

func (r *shardReader) read(ctx context.Context, dump io.Reader) error {
	for i, part := range r.backup.Details.Shards {
		if i < r.done {
			if _, err := io.CopyN(io.Discard, dump, part.Bytes); err != nil {
				return fmt.Errorf("passing over shard %d: %w", i, err)
			}
			continue
		}

		if err := r.load(ctx, part, io.LimitReader(dump, part.Bytes)); err != nil {
			return fmt.Errorf("shard %d: %w", i, err)
		}
		if err := r.use(part); err != nil {
			r.useFailed = true
			return err
		}
		r.done++
	}
	return nil
}

func (r *shardReader) load(ctx context.Context, part Part, dump io.Reader) error {
	writes, err := newSpool()
	if err != nil {
		return err
	}
	defer writes.Close()

	single := Backup{Manifest: r.backup.Manifest, Details: part.Details}
	info, err := r.scratch.Load(ctx, func(ctx context.Context, replica *psync.Link) (psync.Position, error) {
		return replica.Feed(ctx, psync.Data{
			Snapshot: func(_ context.Context, w io.Writer) error { return single.split(dump, w, writes) },
			Writes:   func(_ context.Context, w *psync.Writes) error { return writes.copyTo(w) },
		})
	})
	if _, refused := errors.AsType[*psync.RefusedError](err); refused {
		return ExplainRefusal(err, part.Server)
	}
	if err != nil {
		return err
	}

	if counts := info.KeyCounts(); !maps.Equal(counts, part.Keys) {
		return fmt.Errorf("it has the keys %v, where the member had %v", counts, part.Keys)
	}
	return nil
}
