package plan

import (
	batchv1 "k8s.io/api/batch/v1"

	"github.com/flotilla/flotilla/libs/apis/infrastructure/v1alpha1"
	"github.com/flotilla/flotilla/libs/kit/backup"
	"github.com/flotilla/flotilla/libs/kit/labels"
	"github.com/flotilla/flotilla/libs/kit/reconciler"
)

// RestoreAction is what spec.restore, or a restore that has begun, means for one database.
type RestoreAction int

const (
	// NoRestore lets the service use the database as it is.
	NoRestore RestoreAction = iota
	// LoadBackup runs the Job that loads a dump into the empty database.
	LoadBackup
	// AcceptBackup creates the Secrets with the encryption keys that came with a loaded dump, and then lets
	// the service use the database.
	AcceptBackup
	// SkipRestore is for a database that was restored earlier and has its data, so spec.restore was edited
	// for another database. It records spec.restore as used, or a later loss would load that backup into this
	// one.
	SkipRestore
	// RefuseRestore stalls the cloud, but lets the service go on with the data that it has.
	RefuseRestore
	// BlockDatabase keeps the service from using the database.
	BlockDatabase
)

// RestorePlan is the plan for restoring one database.
type RestorePlan struct {
	Action RestoreAction
	// Err is what to report for RefuseRestore and BlockDatabase.
	Err error

	// The other fields are for LoadBackup.
	Job      *batchv1.Job
	Identity labels.Identity
	Storage  BackupStorage
}

// BackupStorage lists what the pod of a backup or a restore needs in order to start.
type BackupStorage struct {
	// Claim is the claim of a pvc:// URL.
	Claim string
	// Credentials names the Secret for a bucket.
	Credentials v1alpha1.ObjectName
	Passphrase  *v1alpha1.SecretKey
}

// Restore plans the restore of a database that has been inspected.
func Restore(db *Database, ledger *Ledger, image string) RestorePlan {
	begun := db.Contents.Restore
	name := db.Login.Account.Database

	switch {
	case begun == nil && !ledger.restoreDue(db):
		return RestorePlan{Action: NoRestore}
	case begun != nil && begun.Backup != "":
		return RestorePlan{Action: AcceptBackup}
	case db.Owner.Cloud().Spec.Restore == nil:
		message := "database " + name + " holds part of a backup; put spec.restore back, or drop the database to start anew"
		return RestorePlan{Action: BlockDatabase, Err: reconciler.Stall(v1alpha1.ReasonRestoreUnfinished, message)}
	case db.Contents.Populated && db.Status().RestoredFrom != "":
		return RestorePlan{Action: SkipRestore}
	case db.Contents.Populated:
		message := "database " + name + " holds data, which a restore never overwrites; " +
			"remove spec.restore once any empty ones are restored"
		return RestorePlan{Action: RefuseRestore, Err: reconciler.Stall(v1alpha1.ReasonRestoreRefused, message)}
	default:
		return loadBackup(db, image)
	}
}

func loadBackup(db *Database, image string) RestorePlan {
	spec := &db.Owner.Cloud().Spec
	location, err := backup.ParseLocation(spec.Restore.URL)
	if err != nil {
		return RestorePlan{Action: BlockDatabase, Err: err}
	}

	builder := backupBuilder(db, image)
	return RestorePlan{
		Action:   LoadBackup,
		Job:      builder.RestoreJob(location, db.Owner.RestorePassphrase(spec)),
		Identity: builder.RestoreIdentity(),
		Storage: BackupStorage{
			Claim:       location.Claim,
			Credentials: spec.Restore.SecretName,
			Passphrase:  spec.Restore.PassphraseSecretRef,
		},
	}
}

// KeepRestore keeps the restore Job of a database that could not be inspected, so that a load in
// progress is not interrupted.
func KeepRestore(db *Database) Keep {
	return keepInstance(backupBuilder(db, "").RestoreIdentity())
}

// RestoredSecret is a Secret that a service's backup can hold.
type RestoredSecret struct {
	// Name is its name in the backup.
	Name string
	// RestoreAs is the name under which it is created, if no Secret has that name.
	RestoreAs string
	// Required says that the data cannot be read with any other value.
	Required bool
}

// RestoredSecrets returns the only Secrets that a restore of the service may create.
func RestoredSecrets(s *Service) []RestoredSecret {
	// The user's files also hold the old passwords, so they are only offered, under another name.
	restored := []RestoredSecret{{Name: s.ConfigSecret(), RestoreAs: s.ConfigSecret() + "-restored"}}

	for _, key := range s.Keys {
		restored = append(restored, RestoredSecret{
			Name:      key.Secret,
			RestoreAs: key.Secret,
			Required:  key.Encrypts != "" && !s.UserProvides(s.Context, key),
		})
	}
	if s.Identity != nil {
		name := s.Identity.AdminPasswordSecret
		restored = append(restored, RestoredSecret{Name: name, RestoreAs: name})
	}
	return restored
}
