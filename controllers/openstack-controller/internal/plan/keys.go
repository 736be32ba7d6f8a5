package plan

import (
	"fmt"
	"slices"
	"time"

	"github.com/flotilla/flotilla/controllers/openstack-controller/internal/service"
	"github.com/flotilla/flotilla/libs/apis/infrastructure/v1alpha1"
	"github.com/flotilla/flotilla/libs/kit/reconciler"
)

// CheckCredentialsAllowed returns an error if the service's passwords and keys must not be created yet.
func CheckCredentialsAllowed(s *Service) error {
	if s.DatabaseErr == nil {
		return nil
	}

	loginsKnown := len(s.Context.DatabaseURLs) == len(s.Databases)
	// A key that is generated during a restore would be in the way of the backup's.
	restoring := s.Cloud().Spec.Restore != nil ||
		slices.ContainsFunc(s.Databases, func(db *Database) bool { return db.Contents.Restore != nil })
	if !loginsKnown || restoring {
		return s.DatabaseErr
	}
	return nil
}

// CheckKeyMayBeGenerated returns an error if a key that is missing must not be replaced with a new one,
// because there is data that needs the old one, or could be.
func CheckKeyMayBeGenerated(s *Service, key service.Key, ledger *Ledger) error {
	if key.Encrypts == "" {
		return nil
	}

	hasTables := slices.ContainsFunc(s.Databases, func(db *Database) bool { return db.Contents.Populated })
	// The user's own database is never inspected, so only the controller's records can tell.
	hasDataElsewhere := !s.UsesProvidedDatabases(s.Context) && (len(s.Status.Steps) > 0 || ledger.heldData(s))
	if hasTables || hasDataElsewhere {
		return reconciler.Stall(v1alpha1.ReasonKeyMissing, fmt.Sprintf(
			"Secret %s is missing, and a new key would not open the %s in database %s; "+
				"restore the Secret, or drop the database to start anew",
			key.Secret, key.Encrypts, s.Databases[0].Login.Account.Database))
	}
	return s.DatabaseErr
}

// RotationAction is what to do with a Fernet key repository.
type RotationAction int

const (
	// KeepKeys changes nothing.
	KeepKeys RotationAction = iota
	// RotateKeys rotates once, however long ago that was due: every pod must have seen the staged key
	// before it becomes the primary one.
	RotateKeys
	// StartRotationClock only records the time, for keys from elsewhere that may have just been rotated.
	StartRotationClock
)

// Rotation plans the rotation of a repository. lastRotation is the zero time if it is not known.
func Rotation(lastRotation, now time.Time, interval time.Duration) RotationAction {
	switch {
	case lastRotation.IsZero() || !lastRotation.Before(now.Add(interval)):
		return StartRotationClock
	case now.Sub(lastRotation) >= interval:
		return RotateKeys
	default:
		return KeepKeys
	}
}
