package backups

import (
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"

	"github.com/flotilla/flotilla/controllers/redis-controller/internal/protocol"
	"github.com/flotilla/flotilla/libs/apis/redis/v1alpha1"
	"github.com/flotilla/flotilla/libs/apis/redis/v1beta1"
	"github.com/flotilla/flotilla/libs/kit/backup"
)

// The schedule of these specs is every day at two.
var two = time.Date(2030, 1, 1, 2, 0, 0, 0, time.UTC)

func attempt(name string, trigger Trigger, phase string) Attempt {
	made := Attempt{Trigger: trigger}
	made.Name = name
	made.UID = types.UID(name)
	made.CreationTimestamp = metav1.NewTime(two)
	made.Status.Phase = phase
	return made
}

// afterSuccess returns the situation some time after the backup at two, which succeeded.
func afterSuccess(elapsed time.Duration) Situation {
	schedule, err := backup.ParseSchedule("0 2 * * *")
	Expect(err).NotTo(HaveOccurred())

	cluster := &v1beta1.RedisCluster{}
	cluster.Spec.Backup = &v1beta1.Backup{URL: "s3://bucket"}
	cluster.Status.Backup.LastStart = &v1beta1.BackupStart{Time: metav1.NewTime(two), URL: "s3://bucket", Archive: "first"}
	cluster.Status.Backup.LastSuccessTime = new(metav1.NewTime(two.Add(5 * time.Second)))
	return Situation{Cluster: cluster, Schedule: schedule, Now: two.Add(elapsed)}
}

func failed(s *Situation) {
	s.Cluster.Status.Backup.LastSuccessTime = new(metav1.NewTime(two.Add(-24 * time.Hour)))
	s.History = History{attempt("last", Scheduled, v1alpha1.PhaseFailed)}
	s.History[0].Status.Reason = "the volume is full"
}

func isNew(s *Situation) {
	s.Cluster.Status.Backup = v1beta1.BackupStatus{}
	s.Cluster.Status.Conditions = []metav1.Condition{{Type: v1beta1.Archiving, LastTransitionTime: metav1.NewTime(two)}}
}

func needsBackup(archive string) func(*Situation) {
	return func(s *Situation) { s.Archiver = protocol.Transfer{Archive: archive, NeedsBackup: true} }
}

func changed(elapsed time.Duration, changes []func(*Situation)) Situation {
	situation := afterSuccess(elapsed)
	for _, change := range changes {
		change(&situation)
	}
	return situation
}

var _ = DescribeTable("The backup that is due",
	func(want Trigger, elapsed time.Duration, changes ...func(*Situation)) {
		Expect(changed(elapsed, changes).Due()).To(Equal(want))
	},
	Entry("is none before the next time", Trigger(""), 24*time.Hour-time.Second),
	Entry("is the scheduled one at that time", Scheduled, 24*time.Hour),
	Entry("is none while one is running", Trigger(""), 24*time.Hour, func(s *Situation) {
		s.History = History{attempt("slow", Scheduled, v1alpha1.PhaseRunning)}
	}),
	Entry("does not wait for one by hand", Scheduled, 24*time.Hour, func(s *Situation) {
		s.History = History{attempt("manual", "", "")}
	}),
	Entry("is none just after a failure", Trigger(""), 14*time.Minute, failed),
	Entry("is the same one again later", Scheduled, 15*time.Minute, failed),
	Entry("is none while a new cluster's archive begins", Trigger(""), time.Minute, isNew),
	Entry("is the first once it has", Scheduled, time.Minute, isNew, needsBackup("first")),
	Entry("is the first even if it never does", Scheduled, 2*time.Minute, isNew),
	Entry("is one for a new store", Scheduled, time.Hour, func(s *Situation) { s.Cluster.Spec.Backup.URL = "s3://new" }),
	Entry("is one for a new archive", ForArchive, time.Minute, needsBackup("second")),
	Entry("is not a second for the same archive at once", Trigger(""), time.Minute, needsBackup("first")),
	Entry("is that second one later", ForArchive, 15*time.Minute, needsBackup("first")),
)

var _ = DescribeTable("The condition BackedUp",
	func(reason, message string, elapsed time.Duration, changes ...func(*Situation)) {
		condition := changed(elapsed, changes).Condition()
		Expect(condition.Reason).To(Equal(reason))
		Expect(condition.Message).To(Equal(message))
	},
	Entry(nil, v1beta1.ReasonUpToDate, "", 30*time.Hour),
	Entry(nil, v1beta1.ReasonBackupStale, "the last good backup is of 2030-01-01T02:00:05Z", 31*time.Hour),
	Entry(nil, v1beta1.ReasonBackupFailed, "backup last failed: the volume is full", time.Hour, failed),
	Entry(nil, v1beta1.ReasonBackupStale,
		"the last good backup is of 2029-12-31T02:00:00Z; backup last failed: the volume is full", 7*time.Hour, failed),
	Entry(nil, v1beta1.ReasonBackupFailed, "backup first cannot go on: no Secret", time.Hour, isNew, func(s *Situation) {
		s.History = History{attempt("first", Scheduled, "")}
		s.History[0].Status.Conditions = []metav1.Condition{{Type: "Stalled", Status: "True", Message: "no Secret"}}
	}),
	Entry(nil, v1beta1.ReasonAwaitingBackup, "", time.Hour, isNew),
	Entry(nil, v1beta1.ReasonNotPruned, "refused", time.Hour, func(s *Situation) { s.Archiver.NotPruned = "refused" }),
)

var _ = It("keeps the resources of the stored backups, of the running one and of the last failure", func() {
	history := History{
		attempt("running", Scheduled, ""),
		attempt("last failure", Scheduled, v1alpha1.PhaseFailed),
		attempt("earlier failure", Scheduled, v1alpha1.PhaseFailed),
		attempt("newest", Scheduled, v1alpha1.PhaseSucceeded),
		attempt("extra", ForArchive, v1alpha1.PhaseSucceeded),
		attempt("oldest kept", Scheduled, v1alpha1.PhaseSucceeded),
		attempt("old extra", ForArchive, v1alpha1.PhaseSucceeded),
		attempt("old", Scheduled, v1alpha1.PhaseSucceeded),
	}
	Expect(history.Kept(2)).To(Equal([]types.UID{"running", "last failure", "newest", "extra", "oldest kept"}))
})

var _ = It("encrypts a backup to another server with the cluster's passphrase, and keeps its access key back", func() {
	passphrase := &v1beta1.PassphraseKey{Name: "words"}
	ofCluster := &v1beta1.Backup{URL: "s3://usual"}
	ofCluster.StoreAccess = v1beta1.StoreAccess{SecretName: "key", PassphraseSecretRef: passphrase}
	spec := v1alpha1.RedisClusterBackupSpec{S3: &v1alpha1.S3{Endpoint: "http://other", Bucket: "b", Prefix: "../p/"}}

	Expect(storeOf(spec, ofCluster)).To(Equal(v1alpha1.Store{
		URL: "s3://b/p", Endpoint: "http://other", StoreAccess: v1beta1.StoreAccess{PassphraseSecretRef: passphrase},
	}))
})
