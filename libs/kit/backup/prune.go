package backup

import (
	"context"
	"fmt"
	"slices"
	"time"
)

// abandonedAfter is the age at which an unfinished upload cannot belong to a running Job.
const abandonedAfter = 2 * MaxDuration

// prune deletes the files that [ExpiredFiles] selects.
func (f Folder) prune(ctx context.Context, series string, keep int, now time.Time) error {
	names, err := f.list(ctx)
	if err != nil {
		return fmt.Errorf("listing the backups: %w", err)
	}

	for _, name := range ExpiredFiles(names, series, keep, now) {
		if err := f.remove(ctx, name); err != nil {
			return fmt.Errorf("deleting %s: %w", name, err)
		}
	}
	return nil
}

// ExpiredFiles selects the files of a series that are to be deleted: those of the scheduled backups
// other than the newest keep, of the extra backups before those, and of abandoned uploads. At least
// one backup is kept.
//
// names must be sorted, and the result is too. That puts each manifest before its dump, so an
// interrupted deletion leaves no manifest without a dump.
func ExpiredFiles(names []string, series string, keep int, now time.Time) []string {
	files := slices.DeleteFunc(parseFileNames(names), func(file backupFile) bool {
		return file.series != series
	})

	finished := map[string]bool{}
	var scheduled []string
	for _, file := range files {
		if !file.isManifest() {
			continue
		}
		finished[file.backupName()] = true
		if !file.manual && !file.extra {
			scheduled = append(scheduled, file.backupName())
		}
	}

	keep = max(keep, 1)
	oldestKept := ""
	if len(scheduled) >= keep {
		oldestKept = scheduled[len(scheduled)-keep]
	}

	abandonedBefore := timestamp(now.Add(-abandonedAfter))
	var expired []string
	for _, file := range files {
		unfinished := file.isPartial() || !finished[file.backupName()]
		abandoned := unfinished && file.began < abandonedBefore
		surplus := finished[file.backupName()] && !file.manual && file.backupName() < oldestKept
		if abandoned || surplus {
			expired = append(expired, file.name)
		}
	}
	return expired
}
