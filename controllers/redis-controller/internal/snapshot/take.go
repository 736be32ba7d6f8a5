// Package snapshot takes a backup of a cluster, proves it, and reads it again. Start at [Save].
//
// A backup's dump is an RDB file, followed by the few writes that the member applied between its fork and the moment
// at which its keys were counted. A server cannot do both in one step, and with those writes the counts are exact.
// Redis ignores what follows an RDB file, so the dump also loads as one.
package snapshot

import (
	"bufio"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"log"
	"os"
	"time"

	"github.com/flotilla/flotilla/controllers/redis-controller/internal/protocol"
	"github.com/flotilla/flotilla/controllers/redis-controller/internal/psync"
	"github.com/flotilla/flotilla/controllers/redis-controller/internal/server"
	"github.com/flotilla/flotilla/controllers/redis-controller/internal/transfer"
	"github.com/flotilla/flotilla/libs/kit/backup"
)

// memberTimeout is how long a backup waits for a member to take it from. It outlasts a failover.
const memberTimeout = time.Minute

// Details is what a backup's manifest says about its contents.
type Details struct {
	// Server names the server that wrote the snapshot, with its version.
	Server string `json:"server"`
	// SnapshotBytes is the size of the RDB file at the start of the dump.
	SnapshotBytes int64 `json:"snapshotBytes"`
	// Time and Position are when and where the keys were counted. The dump has every write up to there.
	Time     time.Time      `json:"time"`
	Position psync.Position `json:"position"`
	// Keys has the number of keys in each database.
	Keys map[string]int64 `json:"keys"`
	// Shards has the parts of a sharded cluster's dump, in order. Of the other fields, only Server and Time are then set.
	Shards []Part `json:"shards,omitempty"`
}

// Job is one backup to take.
type Job struct {
	Cluster    transfer.Cluster
	Task       protocol.Task
	Passphrase string
	// Scratch is the address of an empty server on this machine, into which the backup is loaded.
	Scratch string
}

// Save takes a backup, proves it, and prunes the older ones.
func Save(ctx context.Context, job Job) (protocol.Saved, error) {
	member, err := awaitMember(ctx, job.Cluster)
	if err != nil {
		return protocol.Saved{}, err
	}
	log.Printf("Taking a snapshot of %s", member.Address)
	// A snapshot can be larger than the data is in memory, but not by this much.
	_ = os.Setenv(backup.PartSizeVariable(2 * member.Info.Int("used_memory"))) // The name is valid.

	folder := backup.Folder(job.Task.Folder)
	var details Details
	dump := func(ctx context.Context, w io.Writer) error {
		var err error
		details, err = take(ctx, job.Cluster, member, w)
		return err
	}
	prove := func(ctx context.Context, manifest backup.Manifest) (json.RawMessage, error) {
		log.Printf("Stored %s; loading it into a server", manifest.Name)
		stored := Backup{Folder: folder, Manifest: manifest, Details: details, Passphrase: job.Passphrase}
		if err := stored.prove(ctx, job.Scratch); err != nil {
			return nil, fmt.Errorf("checking the backup: %w", err)
		}
		return json.Marshal(details)
	}

	manifest, report, err := folder.Save(ctx, job.saveOptions(prove), dump)
	if err != nil {
		return protocol.Saved{}, err
	}

	saved := protocol.Saved{Name: manifest.Name, Time: details.Time, NotPruned: report.NotPruned}
	for _, count := range details.Keys {
		saved.Keys += count
	}
	return saved, nil
}

func (job Job) saveOptions(prove func(context.Context, backup.Manifest) (json.RawMessage, error)) backup.SaveOptions {
	return backup.SaveOptions{
		Type:       backup.RDB,
		Series:     job.Task.Series,
		Time:       time.Now(),
		Manual:     job.Task.Manual,
		Extra:      job.Task.Extra,
		Keep:       job.Task.Keep,
		Passphrase: job.Passphrase,
		Prove:      prove,
	}
}

func awaitMember(ctx context.Context, cluster transfer.Cluster) (transfer.Member, error) {
	ctx, cancel := context.WithTimeout(ctx, memberTimeout)
	defer cancel()

	for {
		member, found := chooseMember(cluster.Observe(ctx), cluster.Settings().Members)
		if found {
			return member, nil
		}
		if !transfer.Sleep(ctx, time.Second) {
			return transfer.Member{}, errors.New("no replica is in sync with the master, or none can be reached")
		}
	}
}

// chooseMember returns a replica that is in sync. Only in a cluster of one does it burden the master.
func chooseMember(members []transfer.Member, size int) (member transfer.Member, found bool) {
	for _, member := range members {
		if member.IsInSync() {
			return member, true
		}
	}
	if size > 1 {
		return transfer.Member{}, false
	}
	return transfer.OnlyMaster(members)
}

// take writes the dump to w.
func take(ctx context.Context, cluster transfer.Cluster, member transfer.Member, w io.Writer) (Details, error) {
	link, err := psync.Dial(ctx, cluster.Dialer(), member.Address, member.Info.ValkeyVersion())
	if err != nil {
		return Details{}, fmt.Errorf("connecting to %s: %w", member.Address, err)
	}
	defer link.Close()
	defer context.AfterFunc(ctx, link.Close)()

	forkedAt, err := link.RequestSnapshot()
	if err != nil {
		return Details{}, err
	}
	counted, err := server.FetchInfo(ctx, cluster.Dialer().WithReplyTimeout(time.Minute), member.Address)
	if err != nil {
		return Details{}, fmt.Errorf("counting the keys: %w", err)
	}
	details := Details{
		Server:   counted.Server(),
		Time:     time.Now().UTC(),
		Position: psync.Position{ID: counted.ID(), Offset: counted.Offset()},
		Keys:     counted.KeyCounts(),
	}

	// The writes are fetched first, while the member's backlog still has them.
	writes, err := newSpool()
	if err != nil {
		return Details{}, err
	}
	defer writes.Close()
	if err := copyWrites(ctx, cluster, member.Address, forkedAt, details.Position, writes); err != nil {
		return Details{}, fmt.Errorf("fetching the writes since the snapshot: %w", err)
	}

	details.SnapshotBytes, err = link.CopySnapshot(w)
	if err != nil {
		return Details{}, err
	}
	return details, writes.copyTo(w)
}

// copyWrites copies the writes between two positions.
func copyWrites(
	ctx context.Context, cluster transfer.Cluster, address string, from, to psync.Position, w io.Writer,
) error {
	if from == to {
		return nil
	}

	link, err := psync.Dial(ctx, cluster.Dialer(), address, "")
	if err != nil {
		return err
	}
	defer link.Close()
	if _, err := link.Resume(from); err != nil {
		return err
	}

	buffered := bufio.NewWriter(w)
	for offset := from.Offset; offset < to.Offset; {
		size, err := copyIfWrite(buffered, link.Input)
		if err != nil {
			return err
		}
		offset += size
	}
	if err := buffered.Flush(); err != nil {
		return fmt.Errorf("keeping them: %w", err)
	}
	return nil
}

func copyIfWrite(w io.Writer, stream *bufio.Reader) (int64, error) {
	name, err := psync.PeekName(stream)
	if err != nil {
		return 0, err
	}
	if psync.ChangesNothing(name) {
		w = io.Discard
	}
	return psync.CopyWriteAt(w, stream, time.Now())
}
