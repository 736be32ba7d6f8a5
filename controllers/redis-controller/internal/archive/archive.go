package archive

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"slices"
	"strings"
	"time"

	"github.com/flotilla/flotilla/controllers/redis-controller/internal/snapshot"
	"github.com/flotilla/flotilla/libs/kit/backup"
)

const (
	archivesFolder = "archives"
	// keyFile has the archive's key, encrypted with the passphrase.
	keyFile    = "key.age"
	nameLayout = "20060102T150405.000Z"

	// clockMargin allows for the clocks of different nodes, and for a segment that is named after an earlier time
	// than that of its last write.
	clockMargin = time.Hour
)

// Archive is an archive in the store.
type Archive struct {
	// Name is the time when it began, and its series.
	Name   string
	Began  time.Time
	folder backup.Folder
}

func newArchive(cluster backup.Folder, series string, began time.Time) Archive {
	name := began.UTC().Format(nameLayout) + "-" + series
	return Archive{Name: name, Began: began, folder: cluster.Sub(archivesFolder).Sub(name)}
}

// List returns the archives of a series in a cluster's folder, the oldest first.
func List(ctx context.Context, cluster backup.Folder, series string) ([]Archive, error) {
	names, err := cluster.Sub(archivesFolder).Folders(ctx)
	if err != nil {
		return nil, fmt.Errorf("listing the archives: %w", err)
	}

	var archives []Archive
	for _, name := range names {
		timestamp, ofSeries := strings.CutSuffix(name, "-"+series)
		began, err := time.Parse(nameLayout, timestamp)
		if ofSeries && err == nil {
			archives = append(archives, newArchive(cluster, series, began))
		}
	}
	return archives, nil
}

// MayContain is false for a backup that is too early to be part of the archive.
func (a Archive) MayContain(entry backup.Entry) bool {
	return entry.Began.After(a.Began.Add(-clockMargin))
}

func (a Archive) hours(ctx context.Context) ([]string, error) {
	hours, err := a.folder.Folders(ctx)
	if err != nil {
		return nil, fmt.Errorf("listing archive %s: %w", a.Name, err)
	}
	return hours, nil
}

func (a Archive) segmentsIn(ctx context.Context, hour string) ([]Segment, error) {
	names, err := a.folder.Sub(hour).Files(ctx)
	if err != nil {
		return nil, fmt.Errorf("listing archive %s: %w", a.Name, err)
	}
	return parseSegments(names), nil
}

// segmentsFrom lists the segments from a little before a time, up to the first for which isLast is true.
func (a Archive) segmentsFrom(ctx context.Context, from time.Time, isLast func(Segment) bool) ([]Segment, error) {
	hours, err := a.hours(ctx)
	if err != nil {
		return nil, err
	}

	var all []Segment
	for _, hour := range hours {
		if hour < hourOf(from.Add(-clockMargin)) {
			continue
		}
		segments, err := a.segmentsIn(ctx, hour)
		if err != nil {
			return nil, err
		}

		if last := slices.IndexFunc(segments, isLast); last >= 0 {
			return append(all, segments[:last+1]...), nil
		}
		all = append(all, segments...)
	}
	return all, nil
}

// lastSegment returns the zero value for an archive that has none.
func (a Archive) lastSegment(ctx context.Context) (Segment, error) {
	hours, err := a.hours(ctx)
	if err != nil {
		return Segment{}, err
	}

	for _, hour := range slices.Backward(hours) {
		segments, err := a.segmentsIn(ctx, hour)
		if err != nil {
			return Segment{}, err
		}
		if len(segments) > 0 {
			return segments[len(segments)-1], nil
		}
	}
	return Segment{}, nil
}

// contains reports whether the archive goes on from a backup.
func (a Archive) contains(ctx context.Context, base snapshot.Backup) (bool, error) {
	position := base.Details.Position
	isPast := func(segment Segment) bool { return segment.To.Offset > position.Offset }

	segments, err := a.segmentsFrom(ctx, base.Details.Time, isPast)
	return slices.ContainsFunc(segments, func(segment Segment) bool { return segment.contains(position) }), err
}

// readKey returns the key of an encrypted archive.
func (a Archive) readKey(ctx context.Context, passphrase string) (backup.FileKey, error) {
	var sealed bytes.Buffer
	if err := a.folder.Download(ctx, keyFile, &sealed); err != nil {
		return backup.FileKey{}, fmt.Errorf("reading the key of archive %s: %w", a.Name, err)
	}

	key, err := backup.UnsealFileKey(sealed.Bytes(), passphrase)
	if err != nil {
		return backup.FileKey{}, &keyError{archive: a.Name, cause: err}
	}
	return key, nil
}

// keyError means that the store answered, and the key is of no use.
type keyError struct {
	archive string
	cause   error
}

func (e *keyError) Error() string {
	return fmt.Sprintf("opening the key of archive %s: %v", e.archive, e.cause)
}

func (e *keyError) Unwrap() error { return e.cause }

// createKey stores a new key. It returns the zero key if there is no passphrase.
func (a Archive) createKey(ctx context.Context, passphrase string) (backup.FileKey, error) {
	if passphrase == "" {
		return backup.FileKey{}, nil
	}

	key, sealed, err := backup.NewFileKey(passphrase)
	if err != nil {
		return backup.FileKey{}, err
	}
	err = a.folder.Put(ctx, keyFile, func(_ context.Context, w io.Writer) error {
		_, err := w.Write(sealed)
		return err //nolint:wrapcheck // It is wrapped below.
	})
	if err != nil {
		return backup.FileKey{}, fmt.Errorf("storing the key of the archive: %w", err)
	}
	return key, nil
}

// putSegment stores a segment whose records are in a reader.
func (a Archive) putSegment(ctx context.Context, key backup.FileKey, segment Segment, records io.Reader) error {
	segment.Encrypted = key.Encrypts()
	content := io.MultiReader(strings.NewReader(segment.fileName()+"\n"), records)

	err := a.folder.Sub(segment.hour()).Put(ctx, segment.fileName(), func(ctx context.Context, w io.Writer) error {
		return key.Pack(ctx, w, func(_ context.Context, w io.Writer) error {
			_, err := io.Copy(w, content)
			return err //nolint:wrapcheck // It is wrapped below.
		})
	})
	if err != nil {
		return fmt.Errorf("storing writes: %w", err)
	}
	return nil
}

// pruneBefore deletes what no backup from that time on needs.
func (a Archive) pruneBefore(ctx context.Context, oldestBackup time.Time, isCurrent bool) error {
	hours, err := a.hours(ctx)
	if err != nil {
		return err
	}
	firstNeeded, _ := slices.BinarySearch(hours, hourOf(oldestBackup.Add(-clockMargin)))

	if firstNeeded == len(hours) && !isCurrent {
		return a.folder.RemoveAll(ctx)
	}
	for _, hour := range hours[:firstNeeded] {
		if err := a.folder.Sub(hour).RemoveAll(ctx); err != nil {
			return err
		}
	}
	return nil
}
