package backups

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"

	"github.com/flotilla/flotilla/controllers/redis-controller/internal/protocol"
	"github.com/flotilla/flotilla/controllers/redis-controller/internal/sentinel/build"
	"github.com/flotilla/flotilla/libs/apis/common"
	"github.com/flotilla/flotilla/libs/apis/redis/v1alpha1"
	"github.com/flotilla/flotilla/libs/apis/redis/v1beta1"
	"github.com/flotilla/flotilla/libs/kit/backup"
)

// triggerAnnotation says why the controller has created a RedisClusterBackup.
const triggerAnnotation = "flotilla.dev/backup-trigger"

// Trigger is a value of that annotation. It is empty for a backup that a person has asked for.
type Trigger string

// The triggers.
const (
	// Scheduled backups count towards spec.backup.keep.
	Scheduled Trigger = "schedule"
	// ForArchive backups are those that a new archive starts from.
	ForArchive Trigger = "archive"
)

const (
	retryDelay = 15 * time.Minute
	// cacheDelay is how long a backup that was just created may be missing from the cache.
	cacheDelay = 10 * time.Second
	// archiverDelay is how long the first backup waits for the archive to begin, so that it can serve that too.
	archiverDelay = 2 * time.Minute
)

// New returns a backup for the controller to create.
func New(cluster build.Cluster, trigger Trigger, now time.Time) *v1alpha1.RedisClusterBackup {
	prefix := cluster.Name
	if cluster.IsSharded() {
		// The name must fit in 50 characters, and differ from that of a RedisCluster's backup at the same time.
		prefix = fmt.Sprintf("%.30s-%.6s", cluster.Name, cluster.Series())
	}
	name := prefix + "-" + now.UTC().Format("060102150405")
	resource := &v1alpha1.RedisClusterBackup{
		ObjectMeta: build.TransferIdentity(cluster, protocol.CommandSave).Meta(name),
		Spec:       v1alpha1.RedisClusterBackupSpec{RedisClusterName: v1beta1.ObjectName(cluster.Name)},
	}
	resource.Spec.RedisClusterKind = build.KindOf(cluster.RedisCluster)
	resource.Annotations = map[string]string{triggerAnnotation: string(trigger)}
	return resource
}

// triggerOf ignores the annotation on a copy that a person has made.
func triggerOf(resource *v1alpha1.RedisClusterBackup, cluster metav1.Object) Trigger {
	if !metav1.IsControlledBy(resource, cluster) {
		return ""
	}
	return Trigger(resource.Annotations[triggerAnnotation])
}

// Attempt is one of a cluster's backups.
type Attempt struct {
	v1alpha1.RedisClusterBackup
	Trigger Trigger
}

func (a Attempt) succeeded() bool { return a.Status.Phase == v1alpha1.PhaseSucceeded }

// History is a cluster's backups, the newest first.
type History []Attempt

// NewHistory leaves out the backups of an earlier cluster of the same name, and of one of the other kind.
func NewHistory(cluster *v1beta1.RedisCluster, resources []v1alpha1.RedisClusterBackup) History {
	var history History
	for _, resource := range resources {
		started := resource.Status.StartTime
		isEarlier := started != nil && started.Before(&cluster.CreationTimestamp)
		if !isEarlier && resource.MayBeOf(build.KindOf(cluster)) {
			history = append(history, Attempt{RedisClusterBackup: resource, Trigger: triggerOf(&resource, cluster)})
		}
	}

	slices.SortFunc(history, func(a, b Attempt) int { return b.CreationTimestamp.Compare(a.CreationTimestamp.Time) })
	return history
}

// automatic returns the backups that the controller has created.
func (h History) automatic() History {
	return slices.DeleteFunc(slices.Clone(h), func(attempt Attempt) bool { return attempt.Trigger == "" })
}

// Kept returns the resources to keep of those that the controller has created. They are the ones whose backups the
// store keeps, the one that is running, and the last failure until another attempt has finished.
func (h History) Kept(keep int) []types.UID {
	var kept []types.UID
	scheduled := 0
	anyFinished := false

	for _, attempt := range h.automatic() {
		if !attempt.IsFinished() || !anyFinished || (attempt.succeeded() && scheduled < keep) {
			kept = append(kept, attempt.UID)
		}
		anyFinished = anyFinished || attempt.IsFinished()
		if attempt.succeeded() && attempt.Trigger == Scheduled {
			scheduled++
		}
	}
	return kept
}

// Situation is what decides about a cluster's next backup. The cluster has spec.backup.
type Situation struct {
	Cluster  *v1beta1.RedisCluster
	Schedule backup.Schedule
	History  History
	// Archiver is zero if there is none, or it has not answered.
	Archiver protocol.Transfer
	Now      time.Time
}

// Due returns why a backup is to start now, or "" if none is.
func (s Situation) Due() Trigger {
	running := slices.ContainsFunc(s.History.automatic(), func(attempt Attempt) bool { return !attempt.IsFinished() })
	last := s.Cluster.Status.Backup.LastStart
	switch {
	case running || (last != nil && s.Now.Sub(last.Time.Time) < cacheDelay):
		return ""
	case last == nil || last.URL != s.Cluster.Spec.Backup.URL:
		return s.firstDue()
	case !s.Schedule.Next(last.Time.Time).After(s.Now):
		return Scheduled
	}

	mayRetry := s.Now.Sub(last.Time.Time) >= retryDelay
	lastSuccess := s.Cluster.Status.Backup.LastSuccessTime
	missedSchedule := lastSuccess == nil || !s.Schedule.Next(lastSuccess.Time).After(s.Now)
	switch {
	case mayRetry && missedSchedule:
		return Scheduled
	case s.Archiver.NeedsBackup && (mayRetry || s.Archiver.Archive != last.Archive):
		return ForArchive
	default:
		return ""
	}
}

func (s Situation) firstDue() Trigger {
	starting := s.Cluster.Spec.Backup.IsContinuous() && !s.Archiver.NeedsBackup && s.Archiver.Problem == ""
	for _, condition := range s.Cluster.Status.Conditions {
		if starting && condition.Type == v1beta1.Archiving && s.Now.Sub(condition.LastTransitionTime.Time) < archiverDelay {
			return ""
		}
	}
	return Scheduled
}

// Condition returns the condition BackedUp.
func (s Situation) Condition() metav1.Condition {
	lastSuccess := s.Cluster.Status.Backup.LastSuccessTime
	var last Attempt
	if at := slices.IndexFunc(s.History.automatic(), func(a Attempt) bool { return a.IsFinished() }); at >= 0 {
		last = s.History.automatic()[at]
	}

	failure := s.describeFailure(last)

	problem := func(reason, message string) metav1.Condition {
		return metav1.Condition{Status: metav1.ConditionFalse, Reason: reason, Message: message}
	}
	switch {
	case lastSuccess != nil && s.Now.After(s.Schedule.StaleAt(lastSuccess.Time)):
		message := "the last good backup is of " + lastSuccess.UTC().Format(time.RFC3339)
		return problem(v1beta1.ReasonBackupStale, strings.TrimSuffix(message+"; "+failure, "; "))
	case failure != "":
		return problem(v1beta1.ReasonBackupFailed, failure)
	case lastSuccess == nil:
		return metav1.Condition{Status: metav1.ConditionUnknown, Reason: v1beta1.ReasonAwaitingBackup}
	case last.Status.NotPruned != "":
		return problem(v1beta1.ReasonNotPruned, last.Status.NotPruned)
	case s.Archiver.NotPruned != "":
		return problem(v1beta1.ReasonNotPruned, s.Archiver.NotPruned)
	default:
		return metav1.Condition{Status: metav1.ConditionTrue, Reason: v1beta1.ReasonUpToDate}
	}
}

// describeFailure returns "" unless a backup is stuck, or the last one has failed with no success since.
func (s Situation) describeFailure(last Attempt) string {
	for _, attempt := range s.History.automatic() {
		stalled := meta.FindStatusCondition(attempt.Status.Conditions, common.Stalled)
		if !attempt.IsFinished() && stalled != nil && stalled.Status == metav1.ConditionTrue {
			return "backup " + attempt.Name + " cannot go on: " + stalled.Message
		}
	}

	lastSuccess := s.Cluster.Status.Backup.LastSuccessTime
	if last.IsFinished() && !last.succeeded() && (lastSuccess == nil || lastSuccess.Before(&last.CreationTimestamp)) {
		return "backup " + last.Name + " failed: " + last.Status.Reason
	}
	return ""
}
