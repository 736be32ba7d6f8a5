package restore

import (
	"context"
	"errors"
	"fmt"
	"log"
	"maps"
	"slices"
	"strings"

	"github.com/flotilla/flotilla/controllers/redis-controller/internal/gossip"
	"github.com/flotilla/flotilla/controllers/redis-controller/internal/protocol"
	"github.com/flotilla/flotilla/controllers/redis-controller/internal/psync"
	"github.com/flotilla/flotilla/controllers/redis-controller/internal/snapshot"
	"github.com/flotilla/flotilla/controllers/redis-controller/internal/transfer"
	"github.com/flotilla/flotilla/libs/kit/backup"
)

// Filler fills a sharded cluster. A member in cluster mode follows no outside master, and takes only the keys of its
// own slots. So each snapshot is loaded into the scratch server, and its keys are copied from there one by one.
//
// An attempt begins by removing what an earlier one has left. It keeps nothing that a crash could lose.
type Filler struct {
	Cluster    transfer.Cluster
	Task       protocol.Task
	Passphrase string
	Scratch    snapshot.Scratch
}

// Fill makes one attempt. It returns nil once the masters have all the data.
func (f Filler) Fill(ctx context.Context) (protocol.Filled, error) {
	filled, err := f.fill(ctx)
	if errors.Is(err, backup.ErrPassphrase) {
		err = fmt.Errorf("%w; name the Secret with the right one in passphraseSecretRef", err)
	}
	return filled, err
}

func (f Filler) fill(ctx context.Context) (protocol.Filled, error) {
	if f.Task.Restore.File != "" {
		return f.fillFromOneServer(ctx, f.Task.Folder)
	}

	finder := chooser{selection: f.Task.Restore, passphrase: f.Passphrase}
	var err error
	if finder.folder, err = f.chooseFolder(ctx, finder); err != nil {
		return protocol.Filled{}, err
	}
	// This also finds a sharded backup, which has no archive.
	finder.selection.Exact = false
	chosen, err := finder.choose(ctx)
	if err != nil {
		return protocol.Filled{}, err
	}

	if len(chosen.base.Details.Shards) == 0 {
		return f.fillFromOneServer(ctx, string(finder.folder))
	}
	if f.Task.Restore.Exact {
		return protocol.Filled{}, errors.New("pointInTime needs archived writes, which a sharded cluster does not " +
			"have; use notAfter in its place")
	}
	return f.fillFromShards(ctx, chosen.base)
}

// chooseFolder finds out which kind of cluster made the backups. If both kinds did, they differ in their series.
func (f Filler) chooseFolder(ctx context.Context, finder chooser) (backup.Folder, error) {
	finder.folder = backup.Folder(f.Task.Folder)
	if f.Task.OtherFolder == "" {
		return finder.folder, nil
	}

	var all []backup.Entry
	folderOfSeries := map[string]backup.Folder{}
	for _, folder := range []backup.Folder{finder.folder, backup.Folder(f.Task.OtherFolder)} {
		entries, err := folder.Backups(ctx)
		if err != nil {
			return "", err
		}
		for _, entry := range entries {
			folderOfSeries[entry.Series] = folder
		}
		all = append(all, entries...)
	}
	if len(all) == 0 {
		return "", fmt.Errorf("there is no backup in %s or %s; correct url, namespace or clusterName",
			strings.TrimPrefix(f.Task.Folder, backup.S3Prefix), strings.TrimPrefix(f.Task.OtherFolder, backup.S3Prefix))
	}

	slices.SortFunc(all, func(a, b backup.Entry) int { return a.Began.Compare(b.Began) })
	candidates, err := finder.candidates(all)
	if err != nil {
		return "", err
	}
	return folderOfSeries[candidates[0].Series], nil
}

func (f Filler) fillFromShards(ctx context.Context, stored snapshot.Backup) (protocol.Filled, error) {
	for _, part := range stored.Details.Shards {
		if err := checkDatabases(part.Keys); err != nil {
			return protocol.Filled{}, err
		}
	}
	log.Printf("Restoring backup %s, of %d shards", stored.Manifest.Name, len(stored.Details.Shards))

	filled := protocol.Filled{Backup: stored.Manifest.Name, AsOf: stored.Details.Time}
	return f.replaceData(ctx, filled, func(to *target) error {
		return stored.LoadShards(ctx, f.Scratch, func(part snapshot.Part) error {
			return to.copyFrom(ctx, f.Scratch, part.OwnSlots())
		})
	})
}

// fillFromOneServer restores a plain file, or a RedisCluster's backup and archived writes.
func (f Filler) fillFromOneServer(ctx context.Context, folder string) (protocol.Filled, error) {
	restorer := &Restorer{Task: f.Task, Passphrase: f.Passphrase}
	restorer.Task.Folder = folder

	fed, err := f.loadScratch(ctx, restorer)
	// The archive may lead around a damaged backup.
	for tried := 0; err != nil && len(restorer.unreadable) > tried; {
		tried = len(restorer.unreadable)
		fed, err = f.loadScratch(ctx, restorer)
		restorer.unreadable = slices.Compact(slices.Sorted(slices.Values(restorer.unreadable)))
	}
	if err != nil {
		return protocol.Filled{}, err
	}

	return f.replaceData(ctx, protocol.Filled{Backup: fed.Backup, AsOf: fed.AsOf}, func(to *target) error {
		return to.copyFrom(ctx, f.Scratch, gossip.AllSlots())
	})
}

// loadScratch gives the scratch server what a RedisCluster's member would get.
func (f Filler) loadScratch(ctx context.Context, restorer *Restorer) (result, error) {
	results := make(chan result, 1)
	info, err := f.Scratch.Load(ctx, func(ctx context.Context, replica *psync.Link) (psync.Position, error) {
		fed, err := restorer.feed(ctx, replica)
		if _, refused := errors.AsType[*psync.RefusedError](err); refused {
			err = snapshot.ExplainRefusal(err, fed.writer)
		}
		results <- fed
		return psync.Position{ID: fed.Position.ID(), Offset: fed.Position.Offset}, err
	})
	if err != nil {
		return result{}, err
	}

	if info.Int("unexpected_error_replies") > 0 {
		return result{}, errors.New("the server could not apply some archived writes; " +
			"set spec.image to one that has their commands")
	}
	return <-results, checkDatabases(info.KeyCounts())
}

// checkDatabases refuses keys that have no place in a sharded cluster.
func checkDatabases(counts map[string]int64) error {
	var others []string
	for _, name := range slices.Sorted(maps.Keys(counts)) {
		if name != "db0" {
			others = append(others, fmt.Sprintf("%d in database %s", counts[name], strings.TrimPrefix(name, "db")))
		}
	}
	if len(others) == 0 {
		return nil
	}
	return fmt.Errorf("only database 0 can be restored into a sharded cluster, and there are other keys: %.300s; "+
		"restore into a RedisCluster, move or delete them there, and back that up", strings.Join(others, ", "))
}

// replaceData empties the cluster, has copyAll fill it, and checks the result.
func (f Filler) replaceData(
	ctx context.Context, filled protocol.Filled, copyAll func(*target) error,
) (protocol.Filled, error) {
	to, err := emptyTarget(ctx, f.Cluster)
	if err != nil {
		return protocol.Filled{}, err
	}
	if err := copyAll(to); err != nil {
		return protocol.Filled{}, err
	}

	if filled.Keys, filled.Marks, err = to.check(ctx); err != nil {
		return protocol.Filled{}, err
	}
	return filled, nil
}
