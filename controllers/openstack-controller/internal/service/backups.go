package service

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"github.com/flotilla/flotilla/libs/apis/infrastructure/v1alpha1"
	"github.com/flotilla/flotilla/libs/kit/backup"
)

// defaultBackupsKept is a week of hourly backups.
const defaultBackupsKept = 168

// BackupSettings say how one database is backed up.
type BackupSettings struct {
	Location backup.Location
	Schedule backup.Schedule
	Keep     int32
	// Credentials names the Secret with the login to a bucket, if there is one.
	Credentials v1alpha1.ObjectName
	Passphrase  *v1alpha1.SecretKey
}

// BackupSettings returns the settings for one of the service's databases, or nil if spec has no
// backup URL for it. An error is a Fault.
func (s *Service) BackupSettings(spec *v1alpha1.OpenStackSpec, db Database) (*BackupSettings, error) {
	given := s.MySQL(spec)
	shared := cmp.Or(spec.Backup, &v1alpha1.MySQL{})

	// A fault names the field that the value came from.
	fault := func(field, sharedValue string, err error) Fault {
		if sharedValue != "" {
			return Fault{Path: "backup." + field, Message: err.Error()}
		}
		return Fault{Path: s.Name + ".mysql." + field, Message: err.Error()}
	}

	hourly := fmt.Sprintf("%d * * * *", db.BackupMinute)
	schedule, err := backup.ParseSchedule(cmp.Or(given.Schedule, hourly))
	if err != nil {
		return nil, fault("schedule", shared.Schedule, err)
	}
	if given.URL == "" {
		return nil, nil
	}
	location, err := backup.ParseLocation(given.URL)
	if err != nil {
		return nil, fault("url", shared.URL, err)
	}

	return &BackupSettings{
		Location:    location,
		Schedule:    schedule,
		Keep:        cmp.Or(given.Keep, defaultBackupsKept),
		Credentials: given.SecretName,
		Passphrase:  given.PassphraseSecretRef,
	}, nil
}

// BackupFaults returns the mistakes that keep databases from being backed up. Unlike those of
// Validate, they do not stop the services.
func BackupFaults(spec *v1alpha1.OpenStackSpec) []Fault {
	var faults []Fault
	for _, s := range Wanted(spec) {
		for _, db := range s.Needs.Databases {
			_, err := s.BackupSettings(spec, db)
			fault, isFault := errors.AsType[Fault](err)
			if isFault && !slices.Contains(faults, fault) {
				faults = append(faults, fault)
			}
		}
	}
	return faults
}

// RestorePassphrase returns the passphrase that decrypts the service's dumps: that of spec.restore,
// which must be set, or else the one that its backups are made with.
func (s *Service) RestorePassphrase(spec *v1alpha1.OpenStackSpec) *v1alpha1.SecretKey {
	return cmp.Or(spec.Restore.PassphraseSecretRef, s.MySQL(spec).PassphraseSecretRef)
}
