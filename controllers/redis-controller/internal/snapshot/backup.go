package snapshot

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"

	"github.com/flotilla/flotilla/controllers/redis-controller/internal/psync"
	"github.com/flotilla/flotilla/libs/kit/backup"
)

// Backup is a backup in the store.
type Backup struct {
	Folder     backup.Folder
	Manifest   backup.Manifest
	Details    Details
	Passphrase string
}

// Open reads the manifest of the backup with a name.
func Open(ctx context.Context, folder backup.Folder, name, passphrase string) (Backup, error) {
	manifest, err := folder.Manifest(ctx, name)
	if err != nil {
		return Backup{}, err
	}

	opened := Backup{Folder: folder, Manifest: manifest, Passphrase: passphrase}
	if manifest.Type != backup.RDB || json.Unmarshal(manifest.Details, &opened.Details) != nil {
		return Backup{}, fmt.Errorf("the manifest of backup %s is damaged, or is not one of Redis", name)
	}
	return opened, nil
}

// Feed gives the backup to a replica, followed by what laterWrites writes. That can be nil.
func (b Backup) Feed(
	ctx context.Context, replica *psync.Link, laterWrites func(context.Context, *psync.Writes) error,
) (psync.Position, error) {
	if len(b.Details.Shards) > 0 {
		return psync.Position{}, fmt.Errorf("backup %s is of a sharded cluster, and can be restored only into a "+
			"DistributedRedisCluster", b.Manifest.Name)
	}

	// These writes come before the checksum is known, and have to be sent after the snapshot has been loaded.
	ownWrites, err := newSpool()
	if err != nil {
		return psync.Position{}, err
	}
	defer ownWrites.Close()

	return replica.Feed(ctx, psync.Data{
		Snapshot: func(ctx context.Context, w io.Writer) error {
			return b.Folder.Read(ctx, b.Manifest, b.Passphrase, func(_ context.Context, dump io.Reader) error {
				return b.split(dump, w, ownWrites)
			})
		},
		Writes: func(ctx context.Context, w *psync.Writes) error {
			if err := ownWrites.copyTo(w); err != nil || laterWrites == nil {
				return err
			}
			return laterWrites(ctx, w)
		},
	})
}

func (b Backup) split(dump io.Reader, snapshot, writes io.Writer) error {
	_, err := io.CopyN(snapshot, dump, b.Details.SnapshotBytes)
	if errors.Is(err, io.EOF) {
		return fmt.Errorf("backup %s is shorter than its manifest says", b.Manifest.Name)
	}
	if err != nil {
		return fmt.Errorf("copying the snapshot: %w", err)
	}

	if _, err := io.Copy(writes, dump); err != nil {
		return fmt.Errorf("copying the writes after the snapshot: %w", err)
	}
	return nil
}
