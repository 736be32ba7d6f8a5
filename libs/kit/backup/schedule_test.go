package backup_test

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/flotilla/flotilla/libs/kit/backup"
)

// randomSchedule returns five valid cron fields.
func randomSchedule(random *rand.Rand) string {
	var fields []string
	for _, highest := range []int{59, 23, 28, 12, 6} {
		number := fmt.Sprint(1 + random.IntN(highest))
		fields = append(fields, pick(random, "*", number, "*/"+number, "1-"+number))
	}
	return strings.Join(fields, " ")
}

var _ = Describe("A schedule", func() {
	const day = 24 * time.Hour

	type timing struct {
		afterNoon  time.Duration
		period     time.Duration
		staleAfter time.Duration
	}

	DescribeTable("fires when people expect",
		func(text, cronJobText string, want timing) {
			schedule, err := backup.ParseSchedule(text)
			Expect(err).NotTo(HaveOccurred())
			Expect(schedule.Text).To(Equal(cronJobText))

			first := schedule.Next(noon)
			Expect(first.Sub(noon)).To(Equal(want.afterNoon))
			Expect(schedule.Next(first).Sub(first)).To(Equal(want.period))
			Expect(schedule.StaleAt(first).Sub(first)).To(Equal(want.staleAfter))
		},
		Entry("five fields, at 14:01 daily", "1 14 * * *", "1 14 * * *",
			timing{afterNoon: 2*time.Hour + time.Minute, period: day, staleAfter: 30 * time.Hour}),
		Entry("six fields, at minute 40 hourly", "0 40 * * * *", "40 * * * *",
			timing{afterNoon: 40 * time.Minute, period: time.Hour, staleAfter: 2 * time.Hour}),
		Entry("other spacing", " 30\t40 *  * * ?\n", "40 * * * ?",
			timing{afterNoon: 40 * time.Minute, period: time.Hour, staleAfter: 2 * time.Hour}),
		Entry("an interval", "@every 2h", "@every 2h",
			timing{afterNoon: 2 * time.Hour, period: 2 * time.Hour, staleAfter: 4 * time.Hour}),
		Entry("a word", "@daily", "@daily",
			timing{afterNoon: 12 * time.Hour, period: day, staleAfter: 30 * time.Hour}),
	)

	DescribeTable("is refused with the cause",
		func(text, cause string) {
			Expect(backup.ParseSchedule(text)).Error().To(MatchError(ContainSubstring(cause)))
		},
		Entry("too few fields", "hourly", "has 1 fields"),
		Entry("too many fields", "* * * * * * *", "has 7 fields"),
		Entry("every second", "* 40 * * * *", "one number from 0 to 59"),
		Entry("minute 61", "61 * * * *", "above maximum"),
		Entry("30 February", "0 0 30 2 *", "never comes"),
		Entry("an unknown word", "@often", "is no cron schedule"),
	)

	It("means the same with seconds in front, and is never stale before its next run", func() {
		random := newRandom()
		for range 500 {
			text := randomSchedule(random)
			schedule, err := backup.ParseSchedule(text)
			Expect(err).NotTo(HaveOccurred(), text)

			withSeconds := fmt.Sprintf("%d %s", random.IntN(60), text)
			Expect(backup.ParseSchedule(withSeconds)).To(Equal(schedule))
			Expect(schedule.StaleAt(noon)).To(BeTemporally(">", schedule.Next(noon)), text)
		}
	})
})
