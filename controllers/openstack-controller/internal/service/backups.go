package service

import (
	"cmp"
	"errors"
	"fmt"

	"github.com/flotilla/flotilla/controllers/openstack-controller/internal/backup"
	"github.com/flotilla/flotilla/controllers/openstack-controller/internal/oslo"
	"github.com/flotilla/flotilla/libs/apis/infrastructure/v1alpha1"
)

// defaultKeep is a week of hourly backups.
const defaultKeep = 168

// BackupPlan says how one database is backed up.
type BackupPlan struct {
	Location    backup.Location
	Schedule    backup.Schedule
	Keep        int32
	Credentials v1alpha1.ObjectName
	Passphrase  *v1alpha1.SecretKey
}

// BackupPlan returns nil if the spec names no url for the service. Its error is a Fault.
func (s *Service) BackupPlan(spec *v1alpha1.OpenStackSpec, database Database) (*BackupPlan, error) {
	given, shared := s.MySQL(spec), cmp.Or(spec.Backup, &v1alpha1.MySQL{})
	path := func(sharedValue, key string) string {
		if sharedValue != "" {
			return "backup." + key
		}
		return s.Name + ".mysql." + key
	}
	schedule, err := backup.ParseSchedule(cmp.Or(given.Schedule, fmt.Sprint(database.BackupMinute, " * * * *")))
	if err != nil {
		return nil, Fault{path(shared.Schedule, "schedule"), err.Error()}
	}
	if given.URL == "" {
		return nil, nil
	}
	location, err := backup.ParseLocation(given.URL)
	if err != nil {
		return nil, Fault{path(shared.URL, "url"), err.Error()}
	}
	return &BackupPlan{location, schedule, cmp.Or(given.Keep, defaultKeep), given.SecretName, given.PassphraseSecretRef}, nil
}

// RestorePassphrase returns the passphrase that opens the dump of the named database: that of
// spec.restore, or else the one that its backups are made with. spec must have a restore.
func RestorePassphrase(spec *v1alpha1.OpenStackSpec, name string) *v1alpha1.SecretKey {
	if spec.Restore.PassphraseSecretRef != nil {
		return spec.Restore.PassphraseSecretRef
	}
	for _, s := range Wanted(spec) {
		for _, database := range s.Needs.Databases {
			if database.Name == name {
				return s.MySQL(spec).PassphraseSecretRef
			}
		}
	}
	return nil
}

// BackupFaults returns what keeps databases from being backed up. The services run all the same.
func BackupFaults(spec *v1alpha1.OpenStackSpec) (faults []Fault) {
	seen := map[Fault]bool{}
	for _, s := range Wanted(spec) {
		for _, database := range s.Needs.Databases {
			_, err := s.BackupPlan(spec, database)
			if fault, ok := errors.AsType[Fault](err); ok && !seen[fault] {
				faults, seen[fault] = append(faults, fault), true
			}
		}
	}
	return faults
}

// AdminPasswordSecret holds the admin's password, unless the spec names another Secret.
const AdminPasswordSecret = "keystone-init"

// LastingSecrets names the Secrets that are backed up with the service's first database.
func (s *Service) LastingSecrets(c Context, written map[string]string) (names []string) {
	for _, key := range s.Keys {
		_, inFile := oslo.Lookup(written[s.ConfigFile], key.Section, key.Option)
		switch {
		case key.Opens == "" && !key.Rotates:
		case key.Option == "" || !s.Overridden(c, written, key.Section, key.Option):
			names = append(names, key.Secret)
		case inFile:
			names = append(names, s.Name+"-config")
		}
	}
	if s == Keystone && c.Cloud.Spec.Admin.PasswordSecretRef == nil {
		names = append(names, AdminPasswordSecret)
	}
	return names
}
