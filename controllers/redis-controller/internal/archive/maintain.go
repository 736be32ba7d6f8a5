package archive

import (
	"context"
	"fmt"
	"log"
	"slices"
	"time"

	"github.com/flotilla/flotilla/controllers/redis-controller/internal/snapshot"
	"github.com/flotilla/flotilla/controllers/redis-controller/internal/transfer"
	"github.com/flotilla/flotilla/libs/kit/backup"
)

// listInterval is how often the backups are listed, once the archive has one.
const listInterval = time.Minute

// maintain follows the backups as they come and go, until ctx ends. It deletes the writes that none needs any more,
// and finds the oldest from which the archive goes on.
func (a *Archiver) maintain(ctx context.Context) {
	var handled []backup.Entry
	var listedAt time.Time

	for transfer.Sleep(ctx, a.Interval/2) {
		archive, from := a.status.window()
		due := time.Since(listedAt) >= listInterval || a.status.expectsBackup(time.Now())
		if archive.Name == "" || !due {
			continue
		}

		listedAt = time.Now()
		entries, err := a.folder().Backups(ctx)
		if err != nil {
			// Storing the next segment fails too, and that is reported.
			continue
		}
		entries = slices.DeleteFunc(entries, func(entry backup.Entry) bool { return entry.Series != a.Task.Series })

		changed := !slices.Equal(entries, handled)
		if changed {
			a.status.setPruneProblem(a.prune(ctx, entries, archive))
		}
		if changed || from.IsZero() {
			if err := a.findWindow(ctx, entries, archive); err != nil {
				log.Print(err)
				continue
			}
		}
		handled = entries
	}
}

// prune ignores the backups that were taken by hand. They are kept for good, and would keep every write after them.
func (a *Archiver) prune(ctx context.Context, entries []backup.Entry, current Archive) error {
	oldest := slices.IndexFunc(entries, func(entry backup.Entry) bool { return !entry.Manual })
	if oldest < 0 {
		return nil
	}

	archives, err := List(ctx, a.folder(), a.Task.Series)
	if err != nil {
		return err
	}
	for _, archive := range archives {
		// A later archive may have begun since current was read.
		if err := archive.pruneBefore(ctx, entries[oldest].Began, archive.Name >= current.Name); err != nil {
			return fmt.Errorf("deleting old writes: %w", err)
		}
	}
	return nil
}

func (a *Archiver) findWindow(ctx context.Context, entries []backup.Entry, archive Archive) error {
	for _, entry := range entries {
		if !archive.MayContain(entry) {
			continue
		}
		base, err := snapshot.Open(ctx, a.folder(), entry.Name, "")
		if err != nil {
			return err
		}

		contains, err := archive.contains(ctx, base)
		if err != nil {
			return err
		}
		if contains {
			a.status.setFrom(archive, base.Details.Time)
			return nil
		}
	}

	a.status.setFrom(archive, time.Time{})
	return nil
}
