package backup

import (
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"
)

// The variables in which a pod finds the names of its CronJob and of its Job.
const (
	CronJobVariable = "BACKUP_CRONJOB"
	JobVariable     = "BACKUP_JOB"
)

// Scheduled reports whether Kubernetes started job for cronJob, and not a person. A pod can tell
// only by the Job's name, which then ends in the minute that it was due, counted from 1970.
func Scheduled(cronJob, job string, now time.Time) bool {
	suffix, found := strings.CutPrefix(job, cronJob+"-")
	minute, err := strconv.ParseUint(suffix, 10, 32)
	if !found || err != nil {
		return false
	}
	// A missed run starts late, and clocks differ. But a number such as 20260301 is a person's.
	due := time.Unix(int64(minute)*60, 0)
	return due.After(now.AddDate(-1, 0, -1)) && due.Before(now.AddDate(0, 0, 1))
}

// prune removes the files that have Expired.
func (f Folder) prune(ctx context.Context, series string, keep int, now time.Time) error {
	names, err := f.list(ctx)
	if err != nil {
		return fmt.Errorf("listing the backups: %w", err)
	}
	for _, name := range Expired(names, series, keep, now) {
		if err := f.remove(ctx, name); err != nil {
			return fmt.Errorf("deleting %s: %w", name, err)
		}
	}
	return nil
}

// Expired picks from sorted names all but the newest keep scheduled backups of series, each
// manifest before its dump, and what broken uploads have left. Other series do not count, so a
// cloud that started empty cannot push out the backups from before.
func Expired(names []string, series string, keep int, now time.Time) (expired []string) {
	files := slices.DeleteFunc(ourFiles(names), func(each file) bool { return each.series != series })
	finished := map[string]bool{}
	var scheduled []string
	for _, each := range files {
		if each.suffix != manifestSuffix {
			continue
		}
		finished[each.stem()] = true
		if !each.manual {
			scheduled = append(scheduled, each.stem())
		}
	}
	old := scheduled[:max(0, len(scheduled)-max(keep, 1))]
	abandoned := stamp(now.Add(-2 * MaxDuration))
	for _, each := range files {
		unfinished := strings.HasSuffix(each.suffix, partSuffix) || !finished[each.stem()]
		if slices.Contains(old, each.stem()) || unfinished && each.began < abandoned {
			expired = append(expired, each.name)
		}
	}
	return expired
}
