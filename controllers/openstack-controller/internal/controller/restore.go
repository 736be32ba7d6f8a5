package controller

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"

	"github.com/flotilla/flotilla/controllers/openstack-controller/internal/backup"
	"github.com/flotilla/flotilla/controllers/openstack-controller/internal/build"
	"github.com/flotilla/flotilla/controllers/openstack-controller/internal/service"
	"github.com/flotilla/flotilla/libs/kit/reconciler"
)

// restore returns nil once d may be used: it was restored, or is not to be.
func (r *run) restore(ctx context.Context, m *member, d *schema) error {
	wanted, begun := r.cloud.Spec.Restore, d.contents.Restore
	if begun == nil && !r.restoreDue(d) {
		return nil
	}
	switch {
	case begun != nil && begun.Backup != "":
		return r.acceptRestore(ctx, m, d)
	case wanted == nil && begun != nil:
		return reconciler.Stall("RestoreUnfinished", fmt.Sprintf(
			"database %s holds part of a backup; put spec.restore back, or drop the database to start anew", d.account.Database))
	case d.contents.Populated && r.record(d.Name).RestoredFrom != "":
		// spec.restore was edited for another database's sake, and must not lie in wait for this one.
		entry := r.ledger.entries[d.Name]
		entry.Restore = r.restoreDigest()
		r.ledger.entries[d.Name] = entry
		return nil
	case d.contents.Populated:
		// The service goes on with the data that it has.
		r.MarkStalled("RestoreRefused", fmt.Sprintf(
			"database %s holds data, which a restore never overwrites; remove spec.restore once any empty ones are restored",
			d.account.Database))
		return nil
	}

	location, err := backup.ParseLocation(wanted.URL)
	if err == nil {
		err = r.checkStorage(ctx, location, wanted.SecretName)
	}
	if ref := wanted.PassphraseSecretRef; ref != nil && err == nil {
		_, err = r.values(ctx, ref.Name, build.PassphraseKey(ref))
	}
	if err == nil {
		builder := r.backupOf(d)
		err = r.runJob(ctx, builder.RestoreIdentity(), builder.Restore(location), m.secrets)
	}
	return cmp.Or(err, reconciler.Wait("JobRunning", "database "+d.account.Database+" is being restored"))
}

// restoreDigest identifies spec.restore, and is empty without one.
func (r *run) restoreDigest() string {
	if r.cloud.Spec.Restore == nil {
		return ""
	}
	return build.Digest(r.cloud.Spec.Restore)
}

// restoreDue reports whether spec.restore has yet to be used for d. One that was
// left in the spec must not answer a later loss with old data, and no word of it.
func (r *run) restoreDue(d *schema) bool {
	return r.cloud.Spec.Restore != nil && r.ledger.entries[d.Name].Restore != r.restoreDigest()
}

// acceptRestore puts the backup's keys in place, and only then lets the database be used.
func (r *run) acceptRestore(ctx context.Context, m *member, d *schema) error {
	loaded := d.contents.Restore
	if len(loaded.SealedKeys) > 0 {
		if err := r.restoreKeys(ctx, m, loaded.SealedKeys); err != nil {
			return err
		}
	}
	// The backup may be of an older release, and holds the old passwords and addresses.
	m.startOver()
	r.newEpoch(d, loaded.Backup)
	if err := r.SaveStatus(ctx); err != nil {
		return err
	}
	r.ledger.entries[d.Name] = ledgerEntry{Mark: newMark(), Restore: r.restoreDigest()}
	if err := r.saveLedger(ctx); err != nil {
		return err
	}
	if err := d.account.AcceptRestore(ctx); err != nil {
		return err
	}
	r.Event(corev1.EventTypeNormal, service.Title(d.Name)+"Restored", fmt.Sprintf("Database %s was restored from backup %s", d.account.Database, loaded.Backup))
	return d.open(ctx)
}

func (r *run) restoreKeys(ctx context.Context, m *member, sealed []byte) error {
	if err := r.gatherFiles(ctx, m); err != nil {
		return err
	}
	var vital []string
	names := []string{m.Name + "-config"}
	for _, key := range m.Keys {
		if names = append(names, key.Secret); key.Opens != "" && (key.Option == "" || !m.Overridden(m.Context, m.Written, key.Section, key.Option)) {
			vital = append(vital, key.Secret)
		}
	}
	if m.Service.Service == service.Keystone {
		names = append(names, service.AdminPasswordSecret)
	}

	if r.cloud.Spec.Restore == nil || r.cloud.Spec.Restore.PassphraseSecretRef == nil {
		for _, name := range vital {
			if found, err := r.get(ctx, name, &corev1.Secret{}); !found {
				return cmp.Or(err, reconciler.Stall("KeyMissing", fmt.Sprintf(
					"the backup of %s holds Secret %s; set spec.restore.passphraseSecretRef, or create that Secret", m.Title(), name)))
			}
		}
		r.Event(corev1.EventTypeWarning, m.Title()+"KeysUnchecked", "With no passphrase, the keys of "+m.Title()+" were not compared with those in the backup")
		return nil
	}
	ref := r.cloud.Spec.Restore.PassphraseSecretRef
	passphrase, err := first(r.values(ctx, ref.Name, build.PassphraseKey(ref)))
	if err != nil {
		return err
	}
	// Each try is slow by design, so a wrong passphrase is remembered.
	var keys backup.Keys
	err = r.memory.recall("keys "+m.Name, build.Digest(sealed, passphrase), func() (good time.Duration, err error) {
		if keys, err = backup.Unseal(sealed, passphrase); err != nil {
			good = time.Hour
		}
		return good, err
	})
	if err != nil {
		return reconciler.Stall("KeysSealed", fmt.Sprintf("Secret %s does not open the keys of %s: %s", ref.Name, m.Title(), err))
	}

	for _, name := range slices.DeleteFunc(names, func(name string) bool { return keys[name] == nil }) {
		fresh := m.Secret(name, nil)
		// The user's files hold the old passwords too, so they are only put at hand.
		if fresh.Data = keys[name]; name == m.Name+"-config" {
			fresh.Name += "-restored"
		}
		live, err := r.once(ctx, fresh, nil)
		if err != nil {
			return err
		}
		if slices.Contains(vital, name) && !maps.EqualFunc(live.Data, keys[name], bytes.Equal) {
			return reconciler.Stall("KeyDiffers", fmt.Sprintf("Secret %s differs from the one in the backup, which the data needs; delete it", name))
		}
	}
	return nil
}
