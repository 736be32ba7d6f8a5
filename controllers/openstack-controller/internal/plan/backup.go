package plan

import (
	batchv1 "k8s.io/api/batch/v1"

	"github.com/flotilla/flotilla/controllers/openstack-controller/internal/build"
	"github.com/flotilla/flotilla/libs/apis/common"
	"github.com/flotilla/flotilla/libs/kit/backup"
	"github.com/flotilla/flotilla/libs/kit/labels"
	"github.com/flotilla/flotilla/libs/kit/reconciler"
)

// BackupPlan is the plan for the backups of one database.
type BackupPlan struct {
	Database *Database
	// Name and Identity are those of the CronJob.
	Name     string
	Identity labels.Identity
	// Keep lets an existing CronJob go on whenever the one in this plan cannot be applied.
	Keep Keep

	// Invalid says what is wrong with the spec's backup settings. The fields below are empty then.
	Invalid error
	Storage BackupStorage
	CronJob *batchv1.CronJob

	schedule backup.Schedule
	// keySecrets are the Secrets without which the dump is useless.
	keySecrets []string
}

// Backup plans the backups of a database. It returns nil if the spec asks for none.
func Backup(db *Database, image string) *BackupPlan {
	s := db.Owner
	settings, err := s.BackupSettings(&s.Cloud().Spec, db.Database)
	if settings == nil && err == nil {
		return nil
	}

	builder := backupBuilder(db, image)
	planned := &BackupPlan{
		Database: db,
		Name:     builder.CronJobName(),
		Identity: builder.CronJobIdentity(),
		Keep:     keepInstance(builder.CronJobIdentity()),
	}
	if err != nil {
		planned.Invalid = reconciler.Stall(common.ReasonInvalidSpec, "spec."+err.Error())
		return planned
	}

	if db == s.Databases[0] {
		planned.keySecrets = s.SecretsToBackUp(s.Context)
	}
	planned.schedule = settings.Schedule
	planned.CronJob = builder.CronJob(*settings, planned.keySecrets)
	planned.Storage = BackupStorage{
		Claim:       settings.Location.Claim,
		Credentials: settings.Credentials,
		Passphrase:  settings.Passphrase,
	}
	return planned
}

func backupBuilder(db *Database, image string) build.Backup {
	return build.Backup{
		Cloud:    db.Owner.Cloud(),
		Image:    image,
		Database: db.Database,
		Address:  db.Login.Account.Address,
		Epoch:    db.Status().Epoch,

		VerifiesServer: db.Login.Account.AuthorityFile != "",
	}
}

// CronJobToApply returns the CronJob as it is to be applied in this pass, or nil if it is too early.
//
// A dump of an incomplete schema must not become the latest backup. So the CronJob is only created once
// the first migration is done, and is suspended during later ones.
func (p *BackupPlan) CronJobToApply(outcome *Outcome, exists bool) *batchv1.CronJob {
	hasSchema := p.Database.Owner.Status.Image != "" && p.Database.Contents.Populated
	if !outcome.Prepared || (!exists && !hasSchema) {
		return nil
	}

	cronJob := p.CronJob.DeepCopy()
	cronJob.Spec.Suspend = new(outcome.Migrating)
	return cronJob
}
