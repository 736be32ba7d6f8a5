package plan_test

import (
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/flotilla/flotilla/controllers/openstack-controller/internal/build"
	"github.com/flotilla/flotilla/controllers/openstack-controller/internal/database"
	"github.com/flotilla/flotilla/controllers/openstack-controller/internal/plan"
	"github.com/flotilla/flotilla/libs/apis/infrastructure/v1alpha1"
)

// dataCase is what was observed about Keystone's only database.
type dataCase struct {
	spec     string
	giveUp   string
	entry    plan.LedgerEntry
	contents database.Contents
	userFile string
}

// observe returns the database as a pass has it once it has been inspected.
func (c dataCase) observe() (*plan.Database, *plan.Ledger) {
	s := newService("keystone: {}, "+c.spec, "keystone")
	s.Cloud().Annotations = map[string]string{v1alpha1.StartEmptyAnnotation: c.giveUp}
	if c.userFile != "" {
		s.Context.UserFiles = map[string]string{"keystone.conf": c.userFile}
	}

	stored := map[string]plan.LedgerEntry{"keystone": c.entry}
	ledger := plan.NewLedger(s.Cloud(), stored, func() string { return "fresh" })
	db := s.Databases[0]
	db.Expected = ledger.Expect(db)
	db.Contents = c.contents
	return db, ledger
}

var _ = Describe("The data of a cloud", func() {
	const (
		restore     = "restore: {url: 's3://a'}"
		ownDatabase = "[database]\nconnection = mysql://mine/k"
	)
	var (
		hadData     = plan.LedgerEntry{Mark: "old"}
		elsewhere   = plan.LedgerEntry{Mark: "old", Elsewhere: true}
		restoreUsed = plan.LedgerEntry{Mark: "old", Restore: build.Digest(&v1alpha1.Restore{URL: "s3://a"})}
		tables      = database.Contents{Populated: true}
		halfLoaded  = database.Contents{Restore: &database.Restore{}}
		loaded      = database.Contents{Restore: &database.Restore{Backup: "a"}}
	)

	DescribeTable("is checked against the ledger",
		func(observed dataCase, reason string, startedEmpty int) {
			db, ledger := observed.observe()
			check := ledger.CheckDatabases([]*plan.Service{db.Owner})
			Expect(reasonOf(check.Err)).To(Equal(reason))
			Expect(check.StartEmpty).To(HaveLen(startedEmpty))
		},
		Entry("when it never existed", dataCase{}, "", 0),
		Entry("when it is there", dataCase{entry: hadData, contents: tables}, "", 0),
		Entry("when it is gone", dataCase{entry: hadData}, "DataMissing", 0),
		Entry("when it is given up", dataCase{entry: hadData, giveUp: "glance:a, keystone:old"}, "", 1),
		Entry("when an earlier loss was given up", dataCase{entry: hadData, giveUp: "keystone:older"}, "DataMissing", 0),
		Entry("when it is to be restored", dataCase{entry: hadData, spec: restore}, "", 0),
		Entry("when a used restore is left in the spec", dataCase{entry: restoreUsed, spec: restore}, "DataMissing", 0),
		Entry("when it is in the user's database", dataCase{entry: elsewhere, userFile: ownDatabase}, "", 0),
		Entry("when the file that named that database is lost", dataCase{entry: elsewhere}, "DataMissing", 0),
	)

	DescribeTable("decides whether the server gets a new claim",
		func(observed dataCase, reason string) {
			db, ledger := observed.observe()
			services := []*plan.Service{db.Owner}
			Expect(reasonOf(ledger.CheckServerClaim(services, false).Err)).To(Equal(reason))
			Expect(ledger.CheckServerClaim(services, true)).To(BeZero())
		},
		Entry("for a new cloud", dataCase{}, ""),
		Entry("for one that had data", dataCase{entry: hadData}, "DataMissing"),
		Entry("for one that gave it up", dataCase{entry: hadData, giveUp: "keystone:old"}, ""),
		Entry("for a restore", dataCase{entry: hadData, spec: restore}, ""),
	)

	It("cannot be given up in advance", func() {
		db, ledger := dataCase{entry: hadData, contents: tables, giveUp: "keystone:old"}.observe()
		ledger.RecordContents(db.Owner)
		Expect(ledger.Expect(db)).To(Equal(plan.DataRequired))
	})

	DescribeTable("is restored only into an empty database",
		func(observed dataCase, want plan.RestoreAction) {
			db, ledger := observed.observe()
			Expect(plan.Restore(db, ledger, "image").Action).To(Equal(want))
		},
		Entry("without spec.restore", dataCase{}, plan.NoRestore),
		Entry("with it", dataCase{spec: restore}, plan.LoadBackup),
		Entry("with one that was used", dataCase{spec: restore, entry: restoreUsed}, plan.NoRestore),
		Entry("over tables", dataCase{spec: restore, contents: tables}, plan.RefuseRestore),
		Entry("during the load", dataCase{spec: restore, contents: halfLoaded}, plan.LoadBackup),
		Entry("with spec.restore removed during the load", dataCase{contents: halfLoaded}, plan.BlockDatabase),
		Entry("after the load", dataCase{spec: restore, contents: loaded}, plan.AcceptBackup),
	)

	DescribeTable("keeps a lost key from being generated again",
		func(observed dataCase, reason string) {
			db, ledger := observed.observe()
			s := db.Owner
			fernet := s.Keys[0]
			credential := s.Keys[1]
			Expect(plan.CheckKeyMayBeGenerated(s, fernet, ledger)).To(Succeed())
			Expect(reasonOf(plan.CheckKeyMayBeGenerated(s, credential, ledger))).To(Equal(reason))
		},
		Entry("unless there is none", dataCase{}, ""),
		Entry("in our database", dataCase{contents: tables}, "KeyMissing"),
		Entry("in the user's database", dataCase{entry: elsewhere, userFile: ownDatabase}, "KeyMissing"),
	)

	It("keeps credentials from being generated during a restore", func() {
		s := newService("keystone: {}", "keystone")
		withoutDatabase(s)
		Expect(plan.CheckCredentialsAllowed(s)).To(Succeed())

		s = newService("keystone: {}, "+restore, "keystone")
		withoutDatabase(s)
		Expect(plan.CheckCredentialsAllowed(s)).To(MatchError(s.DatabaseErr))
	})
})

var _ = Describe("Fernet keys", func() {
	now := time.Date(2026, time.January, 1, 12, 0, 0, 0, time.UTC)

	DescribeTable("rotate once in each interval",
		func(last time.Time, want plan.RotationAction) {
			Expect(plan.Rotation(last, now, time.Hour)).To(Equal(want))
		},
		Entry("before it is due", now.Add(-59*time.Minute), plan.KeepKeys),
		Entry("when it is due", now.Add(-time.Hour), plan.RotateKeys),
		Entry("when the last rotation is not known", time.Time{}, plan.StartRotationClock),
		Entry("when that is far in the future", now.Add(2*time.Hour), plan.StartRotationClock),
	)
})
