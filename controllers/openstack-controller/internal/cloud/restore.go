package cloud

import (
	"bytes"
	"context"
	"fmt"
	"maps"
	"time"

	corev1 "k8s.io/api/core/v1"

	"github.com/flotilla/flotilla/controllers/openstack-controller/internal/build"
	"github.com/flotilla/flotilla/controllers/openstack-controller/internal/mariadb"
	"github.com/flotilla/flotilla/controllers/openstack-controller/internal/plan"
	"github.com/flotilla/flotilla/controllers/openstack-controller/internal/service"
	"github.com/flotilla/flotilla/controllers/openstack-controller/internal/store"
	"github.com/flotilla/flotilla/libs/apis/infrastructure/v1alpha1"
	"github.com/flotilla/flotilla/libs/kit/backup"
	"github.com/flotilla/flotilla/libs/kit/reconciler"
)

// wrongPassphraseRetry is how long a passphrase that failed is not tried again. Each try is slow by design.
const wrongPassphraseRetry = time.Hour

// restorer carries out each database's plan.RestorePlan.
type restorer struct {
	pass   store.Pass
	ledger *storedLedger
	admin  mariadb.Admin
	image  string
}

// restoreService sets the service's DatabaseErr until all its databases can be used. Their restores run
// side by side.
func (r restorer) restoreService(ctx context.Context, s *plan.Service) {
	if s.DatabaseErr != nil {
		for _, db := range s.Databases {
			keep(r.pass, plan.KeepRestore(db))
		}
		return
	}

	for _, db := range s.Databases {
		err := r.restoreDatabase(ctx, db)
		if s.DatabaseErr == nil {
			s.DatabaseErr = err
		}
	}
}

// restoreDatabase returns nil once db can be used, because it has been restored or is not going to be.
func (r restorer) restoreDatabase(ctx context.Context, db *plan.Database) error {
	planned := plan.Restore(db, r.ledger.Ledger, r.image)
	switch planned.Action {
	case plan.NoRestore:
	case plan.LoadBackup:
		return r.load(ctx, db, planned)
	case plan.AcceptBackup:
		return r.accept(ctx, db)
	case plan.SkipRestore:
		r.ledger.RecordRestoreSkipped(db)
	case plan.RefuseRestore:
		r.pass.ReportError(planned.Err)
	case plan.BlockDatabase:
		return planned.Err
	}
	return nil
}

// load returns a Wait error even if the Job has succeeded: the next pass finds the dump in the database.
func (r restorer) load(ctx context.Context, db *plan.Database, planned plan.RestorePlan) error {
	if err := checkBackupStorage(ctx, r.pass, planned.Storage); err != nil {
		return err
	}
	if err := runJob(ctx, r.pass, planned.Identity, planned.Job, db.Owner.SecretValues()); err != nil {
		return err
	}
	return reconciler.Wait(v1alpha1.ReasonJobRunning, "database "+db.Login.Account.Database+" is being restored")
}

// accept puts the backup's keys in place, and records the restore. Its last write removes the marker
// from the database, so after a crash at any earlier point it runs again.
func (r restorer) accept(ctx context.Context, db *plan.Database) error {
	loaded := db.Contents.Restore
	if len(loaded.SealedKeys) > 0 {
		if err := r.restoreKeys(ctx, db.Owner, loaded.SealedKeys); err != nil {
			return err
		}
	}

	// The steps run again, since the backup may be of an older release, with old passwords and addresses.
	startNewEpoch(db, loaded.Backup)
	if err := r.pass.SaveStatus(ctx); err != nil {
		return err
	}
	r.ledger.RecordRestored(db)
	if err := r.ledger.save(ctx, r.pass); err != nil {
		return err
	}
	if err := db.Login.Account.AcceptRestore(ctx); err != nil {
		return err
	}

	message := fmt.Sprintf("Database %s was restored from backup %s", db.Login.Account.Database, loaded.Backup)
	r.pass.Event(corev1.EventTypeNormal, service.Title(db.Name)+v1alpha1.ReasonRestored, message)
	return openDatabase(ctx, db, r.admin)
}

// restoreKeys creates the Secrets that the backup holds and the namespace lacks.
func (r restorer) restoreKeys(ctx context.Context, s *plan.Service, sealed []byte) error {
	restore := s.Cloud().Spec.Restore
	if restore == nil || restore.PassphraseSecretRef == nil {
		return r.requireExistingKeys(ctx, s)
	}
	saved, err := r.unseal(ctx, s, sealed, restore.PassphraseSecretRef)
	if err != nil {
		return err
	}

	for _, wanted := range plan.RestoredSecrets(s) {
		data := saved[wanted.Name]
		if data == nil {
			continue
		}

		fresh := s.Secret(wanted.RestoreAs, nil)
		fresh.Data = data
		live, err := r.pass.EnsureSecret(ctx, fresh)
		if err != nil {
			return err
		}
		if wanted.Required && !maps.EqualFunc(live.Data, data, bytes.Equal) {
			message := "Secret " + wanted.Name + " differs from the one in the backup, which the data needs; delete it"
			return reconciler.Stall(v1alpha1.ReasonKeyDiffers, message)
		}
	}
	return nil
}

// requireExistingKeys is for a restore without a passphrase, which can only use the keys that are there.
func (r restorer) requireExistingKeys(ctx context.Context, s *plan.Service) error {
	for _, wanted := range plan.RestoredSecrets(s) {
		if !wanted.Required {
			continue
		}
		found, err := r.pass.Lookup(ctx, wanted.Name, &corev1.Secret{})
		if err != nil {
			return err
		}
		if !found {
			return reconciler.Stall(v1alpha1.ReasonKeyMissing, fmt.Sprintf(
				"the backup of %s holds Secret %s; set spec.restore.passphraseSecretRef, or create that Secret",
				s.Title(), wanted.Name))
		}
	}

	message := "With no passphrase, the keys of " + s.Title() + " were not compared with those in the backup"
	r.pass.Event(corev1.EventTypeWarning, s.Title()+v1alpha1.ReasonKeysUnchecked, message)
	return nil
}

func (r restorer) unseal(
	ctx context.Context, s *plan.Service, sealed []byte, ref *v1alpha1.SecretKey,
) (backup.Keys, error) {
	passphrase, err := r.pass.ReadValue(ctx, ref.Name, build.PassphraseKey(ref))
	if err != nil {
		return nil, err
	}

	// Only a failure is remembered, so on success the function has run and set saved.
	var saved backup.Keys
	err = stateOf(r.pass).results.get("keys "+s.Name, build.Digest(sealed, passphrase), func() (time.Duration, error) {
		unsealed, err := backup.Unseal(sealed, passphrase)
		if err != nil {
			return wrongPassphraseRetry, err
		}
		saved = unsealed
		return 0, nil
	})
	if err != nil {
		message := fmt.Sprintf("Secret %s does not open the keys of %s: %s", ref.Name, s.Title(), err)
		return nil, reconciler.Stall(v1alpha1.ReasonKeysSealed, message)
	}
	return saved, nil
}
