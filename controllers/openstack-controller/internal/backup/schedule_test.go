package backup_test

import (
	"fmt"
	"math/rand/v2"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/flotilla/flotilla/controllers/openstack-controller/internal/backup"
)

var noon = time.Date(2030, 1, 1, 12, 0, 0, 0, time.UTC)

var _ = Describe("A schedule", func() {
	DescribeTable("fires when people expect",
		func(text, forCronJob string, first, period, staleAfter time.Duration) {
			schedule, err := backup.ParseSchedule(text)
			Expect(err).NotTo(HaveOccurred())
			Expect(schedule.Text).To(Equal(forCronJob))
			next := schedule.Next(noon)
			Expect([]time.Duration{next.Sub(noon), schedule.Next(next).Sub(next), schedule.StaleAt(next).Sub(next)}).To(Equal([]time.Duration{first, period, staleAfter}))
		},
		Entry("five fields, at 14:01 daily", "1 14 * * *", "1 14 * * *", 2*time.Hour+time.Minute, 24*time.Hour, 30*time.Hour),
		Entry("six fields, at minute 40 hourly", "0 40 * * * *", "40 * * * *", 40*time.Minute, time.Hour, 2*time.Hour),
		Entry("other spacing", " 30\t40 *  * * ?\n", "40 * * * ?", 40*time.Minute, time.Hour, 2*time.Hour),
		Entry("an interval", "@every 2h", "@every 2h", 2*time.Hour, 2*time.Hour, 4*time.Hour),
		Entry("a word", "@daily", "@daily", 12*time.Hour, 24*time.Hour, 30*time.Hour),
	)

	DescribeTable("is refused with the cause",
		func(text, cause string) {
			Expect(backup.ParseSchedule(text)).Error().To(MatchError(ContainSubstring(cause)))
		},
		Entry(nil, "hourly", "has 1 fields"), Entry(nil, "* * * * * * *", "has 7 fields"), Entry(nil, "* 40 * * * *", "one number from 0 to 59"),
		Entry(nil, "61 * * * *", "above maximum"), Entry(nil, "0 0 30 2 *", "never comes"), Entry(nil, "@often", "is no cron schedule"),
	)

	It("means the same with seconds in front, and is never stale before its next run", func() {
		random := rand.New(rand.NewPCG(uint64(GinkgoRandomSeed()), 0))
		field := func(limit int) string {
			return []string{"*", fmt.Sprint(1 + random.IntN(limit)), fmt.Sprint("*/", 1+random.IntN(limit)), fmt.Sprint("1-", 1+random.IntN(limit))}[random.IntN(4)]
		}
		for range 500 {
			text := fmt.Sprint(field(59), " ", field(23), " ", field(28), " ", field(12), " ", field(6))
			five, err := backup.ParseSchedule(text)
			Expect(err).NotTo(HaveOccurred(), text)
			Expect(backup.ParseSchedule(fmt.Sprint(random.IntN(60), " ", text))).To(Equal(five))
			Expect(five.StaleAt(noon)).To(BeTemporally(">", five.Next(noon)), text)
		}
	})
})

var _ = DescribeTable("A location",
	func(url string, want *backup.Location) {
		if location, err := backup.ParseLocation(url); want != nil {
			Expect(location).To(Equal(*want))
		} else {
			Expect(err).To(MatchError("must be s3://bucket/folder or pvc://claim/folder"))
		}
	},
	Entry(nil, "s3://backups/", &backup.Location{Path: "backups"}), Entry(nil, "s3://a.b//c/d/", &backup.Location{Path: "a.b/c/d"}),
	Entry(nil, "pvc://mine", &backup.Location{Claim: "mine"}), Entry(nil, "pvc://mine/a", &backup.Location{Claim: "mine", Path: "a"}),
	Entry(nil, "gs://backups", nil), Entry(nil, "s3://", nil), Entry(nil, "s3://id:key@backups", nil), Entry(nil, "pvc://mine/../etc", nil),
	Entry(nil, "s3://a/$(DB_PASSWORD)", nil),
)
