package main

import (
	"context"
	"errors"
	"fmt"
	"log"
	"strings"

	"github.com/flotilla/flotilla/controllers/openstack-controller/internal/database"
	"github.com/flotilla/flotilla/libs/kit/backup"
)

// restore loads the latest backup into an empty database. It can be run again after a failure at any step.
func restore(ctx context.Context, cfg config) error {
	// The whole dump is verified before the database is touched.
	manifest, err := cfg.folder.Latest(ctx, cfg.notAfter)
	if err != nil {
		return withAdvice(err, cfg.folder)
	}
	if err := cfg.folder.Verify(ctx, manifest, cfg.passphrase); err != nil {
		return withAdvice(err, cfg.folder)
	}

	needsLoading, err := cfg.account.BeginRestore(ctx)
	if err != nil {
		return err
	}
	if !needsLoading {
		return nil
	}

	if err := cfg.folder.Read(ctx, manifest, cfg.passphrase, loadInto(cfg.account)); err != nil {
		return err
	}
	log.Printf("Loaded %s", manifest.Name)

	return cfg.account.FinishRestore(ctx, database.Restore{Backup: manifest.Name, SealedKeys: manifest.Keys})
}

// withAdvice adds what the user can do about a backup that is missing or unusable. The controller
// copies the last lines of a failed Job into a condition.
func withAdvice(err error, folder backup.Folder) error {
	switch {
	case errors.Is(err, backup.ErrNoBackup):
		path := strings.TrimPrefix(string(folder), backup.S3Prefix)
		return fmt.Errorf("%w in %s; correct spec.restore, or remove it to start this database empty", err, path)
	case errors.Is(err, backup.ErrPassphrase):
		return fmt.Errorf("%w; name the Secret with the right one in spec.restore.passphraseSecretRef", err)
	default:
		return fmt.Errorf("%w; choose a backup with spec.restore.notAfter", err)
	}
}
