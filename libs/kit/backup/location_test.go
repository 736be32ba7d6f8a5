package backup_test

import (
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/flotilla/flotilla/libs/kit/backup"
)

var _ = Describe("A location", func() {
	DescribeTable("is parsed",
		func(url string, want backup.Location) {
			Expect(backup.ParseLocation(url)).To(Equal(want))
		},
		Entry("a bucket", "s3://backups/", backup.Location{Path: "backups"}),
		Entry("a folder with extra slashes", "s3://a.b//c/d/", backup.Location{Path: "a.b/c/d"}),
		Entry("a claim", "pvc://mine", backup.Location{Claim: "mine"}),
		Entry("a folder on a claim", "pvc://mine/a", backup.Location{Claim: "mine", Path: "a"}),
	)

	DescribeTable("is refused without being quoted",
		func(url string) {
			_, err := backup.ParseLocation(url)
			Expect(err).To(MatchError("must be s3://bucket/folder or pvc://claim/folder"))
		},
		Entry("another scheme", "gs://backups"),
		Entry("no bucket", "s3://"),
		Entry("a login", "s3://id:key@backups"),
		Entry("a path that leaves the claim", "pvc://mine/../etc"),
		Entry("a variable that Kubernetes would expand", "s3://a/$(DB_PASSWORD)"),
	)
})
