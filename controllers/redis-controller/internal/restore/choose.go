package restore

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/flotilla/flotilla/controllers/redis-controller/internal/archive"
	"github.com/flotilla/flotilla/controllers/redis-controller/internal/protocol"
	"github.com/flotilla/flotilla/controllers/redis-controller/internal/snapshot"
	"github.com/flotilla/flotilla/libs/kit/backup"
)

// maxSeriesNamed keeps a message within the length of a condition.
const maxSeriesNamed = 6

// choice is a backup, and the archived writes to apply to it.
type choice struct {
	base snapshot.Backup
	// writes is nil if there are none.
	writes *archive.Plan
}

func (c choice) asOf() time.Time {
	if c.writes != nil {
		return c.writes.Until
	}
	return c.base.Details.Time
}

// chooser finds what a selection means in a cluster's folder.
type chooser struct {
	folder     backup.Folder
	selection  protocol.Selection
	passphrase string
	// unreadable names the backups to avoid, if an earlier one and its archive give the same data.
	unreadable []string
}

func (c chooser) choose(ctx context.Context) (choice, error) {
	if c.selection.Backup != "" {
		base, err := snapshot.Open(ctx, c.folder, c.selection.Backup, c.passphrase)
		return choice{base: base}, err
	}

	all, err := c.folder.Backups(ctx)
	if err != nil {
		return choice{}, err
	}
	entries, err := c.candidates(all)
	if err != nil {
		return choice{}, err
	}

	chosen, err := c.newestBackup(ctx, entries)
	if err != nil {
		return choice{}, err
	}
	writes, found, err := c.newestWrites(ctx, entries)
	if err != nil {
		return choice{}, err
	}
	if found && !writes.Until.Before(chosen.asOf()) {
		chosen = choice{base: writes.Base, writes: &writes}
	}
	if chosen.writes == nil && slices.Contains(c.unreadable, chosen.base.Manifest.Name) {
		// Reading it again gives the real cause.
		return chosen, nil
	}
	return chosen, c.checkReached(chosen.asOf())
}

// candidates returns the backups that the selection allows, the newest first. It refuses to choose between series:
// the newest may be of a cluster that came back empty, or of a trial restore under the same name.
func (c chooser) candidates(all []backup.Entry) ([]backup.Entry, error) {
	if len(all) == 0 {
		return nil, fmt.Errorf("there is no backup in %s; correct url, namespace or clusterName, "+
			"or use a DistributedRedisCluster if the backups are of one",
			strings.TrimPrefix(string(c.folder), backup.S3Prefix))
	}

	entries := slices.DeleteFunc(slices.Clone(all), func(entry backup.Entry) bool {
		ofOtherSeries := c.selection.Series != "" && entry.Series != c.selection.Series
		return ofOtherSeries || c.isTooLate(entry.Began)
	})
	if len(entries) == 0 {
		return nil, fmt.Errorf("no backup is of that series, or that early; there are %s", describeSeries(all))
	}
	if slices.ContainsFunc(entries, func(entry backup.Entry) bool { return entry.Series != entries[0].Series }) {
		return nil, fmt.Errorf("the backups are of several clusters of that name, or from before and after a loss "+
			"of data; set spec.restore.series to one of %s", describeSeries(entries))
	}

	slices.Reverse(entries)
	return entries, nil
}

func (c chooser) isTooLate(t time.Time) bool {
	return !c.selection.NotAfter.IsZero() && t.After(c.selection.NotAfter)
}

// describeSeries names the latest series, with the times of their first and last backups.
func describeSeries(oldestFirst []backup.Entry) string {
	var descriptions, seen []string
	for _, last := range slices.Backward(oldestFirst) {
		if slices.Contains(seen, last.Series) || len(seen) == maxSeriesNamed {
			continue
		}
		seen = append(seen, last.Series)

		first := slices.IndexFunc(oldestFirst, func(entry backup.Entry) bool { return entry.Series == last.Series })
		descriptions = append(descriptions, fmt.Sprintf("%s (backups from %s to %s)",
			last.Series, oldestFirst[first].Began.Format(time.RFC3339), last.Began.Format(time.RFC3339)))
	}
	return strings.Join(descriptions, ", ")
}

func (c chooser) newestBackup(ctx context.Context, entries []backup.Entry) (choice, error) {
	var earliest time.Time
	for _, entry := range entries {
		base, err := snapshot.Open(ctx, c.folder, entry.Name, c.passphrase)
		if err != nil {
			return choice{}, err
		}
		if !c.isTooLate(base.Details.Time) {
			return choice{base: base}, nil
		}
		earliest = base.Details.Time
	}
	return choice{}, fmt.Errorf("no backup is that early; the first is of %s", earliest.Format(time.RFC3339Nano))
}

// newestWrites returns the plan for the latest archive that goes on from one of the backups.
func (c chooser) newestWrites(ctx context.Context, entries []backup.Entry) (archive.Plan, bool, error) {
	archives, err := archive.List(ctx, c.folder, entries[0].Series)
	if err != nil {
		return archive.Plan{}, false, err
	}

	for _, candidate := range slices.Backward(archives) {
		if c.isTooLate(candidate.Began) {
			continue
		}
		plan, found, err := c.planWith(ctx, candidate, entries)
		if found || err != nil {
			return plan, found, err
		}
	}
	return archive.Plan{}, false, nil
}

func (c chooser) planWith(ctx context.Context, a archive.Archive, entries []backup.Entry) (archive.Plan, bool, error) {
	for _, entry := range entries {
		if !a.MayContain(entry) {
			break
		}
		base, err := snapshot.Open(ctx, c.folder, entry.Name, c.passphrase)
		if err != nil {
			return archive.Plan{}, false, err
		}
		if c.isTooLate(base.Details.Time) || slices.Contains(c.unreadable, entry.Name) {
			continue
		}

		plan, found, err := a.Plan(ctx, base, c.selection.NotAfter)
		if found || err != nil {
			return plan, found, err
		}
	}
	return archive.Plan{}, false, nil
}

// checkReached refuses data that is older than a point in time which was asked for.
func (c chooser) checkReached(asOf time.Time) error {
	if !c.selection.Exact || !asOf.Before(c.selection.NotAfter) {
		return nil
	}
	return fmt.Errorf("the store cannot show the data as of %s, and the nearest before is of %s; "+
		"change pointInTime, or use notAfter in its place",
		c.selection.NotAfter.UTC().Format(time.RFC3339), asOf.UTC().Format(time.RFC3339))
}
