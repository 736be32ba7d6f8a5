package backup

import (
	"strconv"
	"strings"
	"time"
)

// MaxDuration is how long the Job of one backup may run.
const MaxDuration = 6 * time.Hour

// The environment variables that the controller sets in a Job's pod.
const (
	// PassphraseVariable holds the passphrase, if there is one.
	PassphraseVariable = "PASSPHRASE"
	// CronJobVariable holds the name of the CronJob.
	CronJobVariable = "BACKUP_CRONJOB"
	// JobVariable holds the name of the Job.
	JobVariable = "BACKUP_JOB"
)

// IsScheduledJob reports whether Kubernetes started a Job on the schedule of its CronJob, as opposed
// to a person with kubectl create job.
//
// A pod can tell only by the Job's name. Kubernetes names a Job after its CronJob and the time when
// it was due, in minutes since 1970.
func IsScheduledJob(cronJobName, jobName string, now time.Time) bool {
	suffix, found := strings.CutPrefix(jobName, cronJobName+"-")
	if !found {
		return false
	}
	minutes, err := strconv.ParseUint(suffix, 10, 32)
	if err != nil {
		return false
	}
	due := time.Unix(int64(minutes)*60, 0)

	// A person may end a name in a number too, such as 20260301, so the time has to be plausible. A
	// missed run of a yearly schedule can start a year late, and clocks can differ.
	earliest := now.AddDate(-1, 0, -1)
	latest := now.AddDate(0, 0, 1)
	return due.After(earliest) && due.Before(latest)
}
