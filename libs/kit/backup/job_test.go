package backup_test

import (
	"fmt"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/flotilla/flotilla/libs/kit/backup"
)

// scheduledJobName returns the name that Kubernetes gives a Job of CronJob keystone-backup.
func scheduledJobName(due time.Time) string {
	return fmt.Sprintf("keystone-backup-%d", due.Unix()/60)
}

var _ = DescribeTable("A Job counts as scheduled only if it is named as Kubernetes would name it",
	func(jobName string, scheduled bool) {
		Expect(backup.IsScheduledJob("keystone-backup", jobName, noon)).To(Equal(scheduled))
	},
	Entry("on time", scheduledJobName(noon), true),
	Entry("a month late", scheduledJobName(noon.AddDate(0, -1, 0)), true),
	Entry("an unrelated name", "before-upgrade", false),
	Entry("a counter", "keystone-backup-1", false),
	Entry("a date", "keystone-backup-20300101", false),
	Entry("a date and time", "keystone-backup-3001011200", false),
	Entry("a generated name", "keystone-backup-manual-x7k", false),
	Entry("outside a Job", "", false),
)
