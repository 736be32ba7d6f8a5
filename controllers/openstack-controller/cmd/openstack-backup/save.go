package main

import (
	"context"
	"fmt"
	"log"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/flotilla/flotilla/libs/kit/backup"
)

// terminationLog is the file that the kubelet copies into the status of a container that has ended.
const terminationLog = "/dev/termination-log"

// save takes a backup of the database.
func save(ctx context.Context, cfg config) error {
	// Backups of an empty or half-loaded database would push the good ones out.
	contents, err := cfg.account.Inspect(ctx)
	if err != nil {
		return err
	}
	if !contents.Populated {
		return fmt.Errorf("database %s has no tables, or is being restored", cfg.account.Database)
	}

	sealedKeys, err := sealKeys(cfg.keysDir, cfg.passphrase)
	if err != nil {
		return fmt.Errorf("sealing the keys: %w", err)
	}

	now := time.Now()
	options := backup.SaveOptions{
		Series:     cfg.series,
		Time:       now,
		Manual:     isManualJob(now),
		Keep:       cfg.keep,
		Passphrase: cfg.passphrase,
		SealedKeys: sealedKeys,
	}
	manifest, report, err := cfg.folder.Save(ctx, options, dumpFrom(cfg.account))
	if err != nil {
		return err
	}

	log.Printf("Saved %s, SHA-256 %s", manifest.Name, manifest.SHA256)
	publishReport(report)
	return nil
}

// isManualJob reports whether a person started this Job.
func isManualJob(now time.Time) bool {
	cronJobName := os.Getenv(backup.CronJobVariable)
	if cronJobName == "" {
		// The first release's CronJobs do not set the variable, and their backups have to be pruned.
		return false
	}
	return !backup.IsScheduledJob(cronJobName, os.Getenv(backup.JobVariable), now)
}

// publishReport writes the report to the log, and to the pod's status for the controller.
func publishReport(report backup.Report) {
	encoded := report.Encode()
	log.Print(encoded)

	if err := os.WriteFile(terminationLog, []byte(encoded), 0o600); err != nil {
		log.Printf("Writing the report for the controller: %v", err)
	}
}

// sealKeys encrypts the Secrets that are mounted in dir. It returns nil if dir is not set.
func sealKeys(dir, passphrase string) ([]byte, error) {
	if dir == "" {
		return nil, nil
	}

	keys, err := readMountedSecrets(dir)
	if err != nil {
		return nil, err
	}
	return keys.Seal(passphrase)
}

// readMountedSecrets reads the files dir/SECRET/KEY.
func readMountedSecrets(dir string) (backup.Keys, error) {
	paths, err := filepath.Glob(filepath.Join(dir, "*", "*"))
	if err != nil {
		return nil, fmt.Errorf("listing %s: %w", dir, err)
	}

	secrets := backup.Keys{}
	for _, path := range paths {
		secretName := filepath.Base(filepath.Dir(path))
		key := filepath.Base(path)

		// The kubelet keeps its own entries, such as ..data, beside the keys.
		if strings.HasPrefix(key, "..") {
			continue
		}

		value, err := os.ReadFile(path)
		if err != nil {
			return nil, fmt.Errorf("reading Secret %s: %w", secretName, err)
		}
		if secrets[secretName] == nil {
			secrets[secretName] = map[string][]byte{}
		}
		secrets[secretName][key] = value
	}
	return secrets, nil
}
