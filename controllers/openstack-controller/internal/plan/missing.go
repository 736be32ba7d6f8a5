package plan

import (
	"fmt"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/flotilla/flotilla/controllers/openstack-controller/internal/mariadb"
	"github.com/flotilla/flotilla/libs/apis/common"
	"github.com/flotilla/flotilla/libs/kit/reconciler"
)

// This file stops a service whose data is gone, until the user brings it back, restores it or gives it up.

// Expectation says what the ledger expects to find in a database.
type Expectation int

const (
	// NoData is for a database in which the service has never had data.
	NoData Expectation = iota
	// DataRequired is for one that had data, and so must not be empty.
	DataRequired
	// DataReplaceable is for one that had data, but the user has asked to restore it or to start empty.
	DataReplaceable
)

// Expect returns what db should hold. The logins of its service must have been observed.
func (l *Ledger) Expect(db *Database) Expectation {
	entry := l.Entries[db.Name]

	hadData := entry.Mark != ""
	if entry.Elsewhere {
		// The user's own database is not checked. But if their file is lost, the service would move to
		// ours, which is empty.
		hadData = db.InUse()
	}

	switch {
	case !hadData:
		return NoData
	case l.givenUp(db.Name) || l.restoreDue(db):
		return DataReplaceable
	default:
		return DataRequired
	}
}

// DataCheck is the result of comparing what exists with what is expected.
type DataCheck struct {
	// StartEmpty are the empty databases whose loss the user has accepted with StartEmptyAnnotation.
	StartEmpty []*Database
	// Missing are the databases whose data is required and gone.
	Missing []*Database
	// Err is set if any is missing. It stops their services.
	Err error
}

// CheckServerClaim keeps an empty claim from taking the place of the built-in server's, whose volume
// may still exist.
func (l *Ledger) CheckServerClaim(services []*Service, claimExists bool) DataCheck {
	if claimExists {
		return DataCheck{}
	}

	var missing []*Database
	for _, db := range AllDatabases(services) {
		if !db.Login.Managed {
			continue
		}
		if db.Expected == DataReplaceable {
			// A restore or an empty start needs a server.
			return DataCheck{}
		}
		if db.Expected == DataRequired {
			missing = append(missing, db)
		}
	}

	finding := "claim " + mariadb.Name + " does not exist, and should hold"
	return DataCheck{Missing: missing, Err: l.missingError(missing, finding)}
}

// CheckDatabases looks for databases that were inspected and are empty, although they had data.
func (l *Ledger) CheckDatabases(services []*Service) DataCheck {
	var check DataCheck
	for _, db := range AllDatabases(services) {
		if db.Owner.DatabaseErr != nil || db.Expected == NoData || !db.Empty() {
			continue
		}
		if db.Expected == DataRequired {
			check.Missing = append(check.Missing, db)
		} else if l.givenUp(db.Name) {
			check.StartEmpty = append(check.StartEmpty, db)
		}
	}

	check.Err = l.missingError(check.Missing, "the database server has no tables for")
	return check
}

// missingError returns nil if nothing is missing.
func (l *Ledger) missingError(missing []*Database, finding string) error {
	if len(missing) == 0 {
		return nil
	}

	var names []string
	for _, db := range missing {
		names = append(names, db.Name)
	}
	howToRestore := "set spec.restore"
	if l.cloud.Spec.Restore != nil {
		howToRestore = "remove spec.restore, which was used before, and set it again"
	}
	return reconciler.Stall(common.ReasonDataMissing, fmt.Sprintf(
		"%s the data of %s; put it back, undo a change of spec.database or of the service's configuration, %s, or %s",
		finding, strings.Join(names, ", "), howToRestore, l.howToGiveUp(names...)))
}

// RecordClaim records the state of a service's own claim, such as the one with Glance's images. live is
// nil if the claim does not exist.
//
// If it had been bound before, RecordClaim returns a Stall error, unless the user has given its data up.
// In that case it reports that the claim starts empty.
func (l *Ledger) RecordClaim(s *Service, live *corev1.PersistentVolumeClaim) (startsEmpty bool, err error) {
	claim := s.Claim().Name
	name := "claim-" + claim

	if live != nil {
		if live.Status.Phase == corev1.ClaimBound {
			l.recordData(name)
		}
		return false, nil
	}
	if l.Entries[name].Mark == "" {
		return false, nil
	}
	if l.givenUp(name) {
		delete(l.Entries, name)
		return true, nil
	}
	return false, reconciler.Stall(common.ReasonDataMissing, fmt.Sprintf(
		"claim %s does not exist, and should hold the data of %s; create it again from its volume or a snapshot, or %s",
		claim, s.Title(), l.howToGiveUp(name)))
}
