package plan

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	appsv1 "k8s.io/api/apps/v1"

	"github.com/flotilla/flotilla/controllers/openstack-controller/internal/build"
	"github.com/flotilla/flotilla/libs/apis/infrastructure/v1alpha1"
)

// LedgerSecret names the Secret that stores the Ledger.
const LedgerSecret = "flotilla-data-ledger"

// Ledger records which databases and claims have held data, so that the controller never takes lost
// data for a new cloud. Status cannot record that: it is deleted with the resource, or with a service's
// section, and the data is not.
//
// Enter and the Record methods change the Ledger in memory. The caller stores it.
type Ledger struct {
	// Entries are keyed by the name of a database, or by "claim-" and the name of a claim.
	Entries map[string]LedgerEntry

	cloud   *v1alpha1.OpenStack
	newMark func() string
}

// LedgerEntry is stored as JSON.
type LedgerEntry struct {
	// Mark is set while there should be data. It is a random word, and changes each time that there is data
	// again. To give data up, the user has to put it in the start-empty annotation, so that their consent
	// holds for one loss only.
	Mark string `json:"mark,omitempty"`
	// Elsewhere says that the data is in a database that the user's own configuration names.
	Elsewhere bool `json:"elsewhere,omitempty"`
	// Restore is the digest of the spec.restore that has already been used for this database.
	Restore string `json:"restore,omitempty"`
}

// NewLedger returns a ledger with a copy of the stored entries. newMark returns a random word.
func NewLedger(cloud *v1alpha1.OpenStack, stored map[string]LedgerEntry, newMark func() string) *Ledger {
	entries := map[string]LedgerEntry{}
	maps.Copy(entries, stored)
	return &Ledger{Entries: entries, cloud: cloud, newMark: newMark}
}

// Has reports whether db has an entry.
func (l *Ledger) Has(db *Database) bool {
	_, found := l.Entries[db.Name]
	return found
}

// Enter gives db an entry, or updates the one that it has. For a cloud that has lost its ledger, or is
// older than ledgers, it works out from other traces whether there was data.
//
// leftoverLogin says that the database's login was created for an earlier OpenStack resource.
func (l *Ledger) Enter(db *Database, leftoverLogin bool) {
	entry, recorded := l.Entries[db.Name]

	heldData := db.Owner.Status.Populated || leftoverLogin
	if heldData && entry.Mark == "" {
		entry.Mark = l.newMark()
	}

	// openstack-operator's pods serve data from wherever their configuration says, and that
	// configuration may be gone by now.
	serves := func(set appsv1.DaemonSet) bool { return set.Status.NumberReady > 0 }
	if !recorded && !heldData && db.Section != "" && slices.ContainsFunc(db.Owner.Predecessors, serves) {
		entry.Mark = l.newMark()
		entry.Elsewhere = true
	}

	// Removing spec.restore allows the same one to be used again. One that status shows as used stays used.
	restoredBefore := !recorded && db.Status().RestoredFrom != ""
	if l.cloud.Spec.Restore == nil || restoredBefore {
		entry.Restore = l.restoreDigest()
	}
	l.Entries[db.Name] = entry
}

// RecordContents records which of a service's databases were seen to hold data.
func (l *Ledger) RecordContents(s *Service) {
	for _, db := range s.Databases {
		if db.Contents.Populated {
			l.recordData(db.Name)
		}
	}

	hasRun := s.Status.Image != ""
	if s.DatabaseErr != nil || !hasRun {
		return
	}
	for _, db := range s.Databases {
		entry := l.Entries[db.Name]
		if entry.Mark == "" && !db.InUse() {
			entry.Mark = l.newMark()
			entry.Elsewhere = true
			l.Entries[db.Name] = entry
		}
	}
}

// recordData records that data is there. Consent to give it up, given too late or in advance, becomes void.
func (l *Ledger) recordData(name string) {
	entry := l.Entries[name]
	if entry.Mark == "" || l.givenUp(name) {
		entry.Mark = l.newMark()
	}
	entry.Elsewhere = false
	l.Entries[name] = entry
}

// RecordStartedEmpty records that the user has given up the data of db.
func (l *Ledger) RecordStartedEmpty(db *Database) {
	l.Entries[db.Name] = LedgerEntry{Restore: l.restoreDigest()}
}

// RecordRestored records that db holds the data of a backup.
func (l *Ledger) RecordRestored(db *Database) {
	l.Entries[db.Name] = LedgerEntry{Mark: l.newMark(), Restore: l.restoreDigest()}
}

// RecordRestoreSkipped records that the current spec.restore is not meant for db.
func (l *Ledger) RecordRestoreSkipped(db *Database) {
	entry := l.Entries[db.Name]
	entry.Restore = l.restoreDigest()
	l.Entries[db.Name] = entry
}

// heldData reports whether a service is known to have had data, in any database and under any resource.
func (l *Ledger) heldData(s *Service) bool {
	return slices.ContainsFunc(s.Databases, func(db *Database) bool { return l.Entries[db.Name].Mark != "" })
}

// restoreDue reports whether spec.restore has yet to be used for db. Each is used once, so that a
// spec.restore that the user forgot to remove does not silently load an old backup after a later loss.
func (l *Ledger) restoreDue(db *Database) bool {
	return l.cloud.Spec.Restore != nil && l.Entries[db.Name].Restore != l.restoreDigest()
}

// restoreDigest identifies spec.restore, and is empty without one.
func (l *Ledger) restoreDigest() string {
	if l.cloud.Spec.Restore == nil {
		return ""
	}
	return build.Digest(l.cloud.Spec.Restore)
}

// consentFor returns the word that the user puts into StartEmptyAnnotation to give up an entry's data.
func (l *Ledger) consentFor(name string) string { return name + ":" + l.Entries[name].Mark }

func (l *Ledger) givenUp(name string) bool {
	for word := range strings.SplitSeq(l.cloud.Annotations[v1alpha1.StartEmptyAnnotation], ",") {
		if strings.TrimSpace(word) == l.consentFor(name) {
			return true
		}
	}
	return false
}

// howToGiveUp returns the end of a DataMissing message.
func (l *Ledger) howToGiveUp(names ...string) string {
	var words []string
	for _, name := range names {
		words = append(words, l.consentFor(name))
	}
	return fmt.Sprintf("give the data up with: kubectl annotate --overwrite --namespace %s openstack %s %s=%s",
		l.cloud.Namespace, l.cloud.Name, v1alpha1.StartEmptyAnnotation, strings.Join(words, ","))
}
