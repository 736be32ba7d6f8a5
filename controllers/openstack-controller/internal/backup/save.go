package backup

import (
	"compress/gzip"
	"context"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"io"
	"time"
)

// SaveOptions describe a backup to take.
type SaveOptions struct {
	// Series identifies the lifetime of the database's data, in letters and digits. It must change
	// whenever the database is restored or starts empty.
	Series string
	// Time is when the backup begins.
	Time time.Time
	// Manual marks a backup that a person asked for. It is never pruned, and prunes no other.
	Manual bool
	// Keep is how many scheduled backups of the series are kept.
	Keep int
	// Passphrase, if set, encrypts the dump.
	Passphrase string
	// SealedKeys, if set, is the result of [Keys.Seal]. It is stored in the manifest.
	SealedKeys []byte
}

// Dump writes a database's contents to w.
type Dump func(ctx context.Context, w io.Writer) error

// Save stores a backup, and then prunes older ones.
//
// In a bucket it needs only the permission to write. The report says what it had to leave out for
// lack of the others.
func (f Folder) Save(ctx context.Context, options SaveOptions, dump Dump) (Manifest, Report, error) {
	manifest := newManifest(options)
	report := Report{Encrypted: manifest.encrypted()}

	upload, err := f.prepareUpload(ctx, manifest.Name)
	if err != nil {
		return Manifest{}, Report{}, err
	}

	checksum := sha256.New()
	err = upload(ctx, manifest.dumpFileName(), func(ctx context.Context, w io.Writer) error {
		return pack(ctx, io.MultiWriter(w, checksum), options.Passphrase, dump)
	})
	if err != nil {
		f.discardDump(ctx, manifest)
		return Manifest{}, Report{}, fmt.Errorf("storing the dump: %w", err)
	}
	manifest.SHA256 = hex.EncodeToString(checksum.Sum(nil))

	// Reading the dump back shows that it was stored as it was sent.
	err = f.downloadDump(ctx, manifest, io.Discard)
	if isForbidden(err) {
		report.NotReadBack = true
	} else if err != nil {
		f.discardDump(ctx, manifest)
		return Manifest{}, Report{}, fmt.Errorf("storing the dump: %w", err)
	}

	if err := f.writeManifest(ctx, manifest); err != nil {
		return Manifest{}, Report{}, fmt.Errorf("storing the manifest: %w", err)
	}

	if !options.Manual {
		if err := f.prune(ctx, options.Series, options.Keep, options.Time); err != nil {
			report.NotPruned = err.Error()
		}
	}
	return manifest, report, nil
}

// newManifest returns a manifest that lacks only the checksum.
func newManifest(options SaveOptions) Manifest {
	manifest := Manifest{
		Format: plainFormat,
		Name:   timestamp(options.Time) + "-" + options.Series,
		Keys:   options.SealedKeys,
	}
	if options.Manual {
		manifest.Name += manualMark
	}
	if options.Passphrase != "" {
		manifest.Format = encryptedFormat
	}
	return manifest
}

// discardDump tries to delete the dump of a failed backup. There may be nothing to delete, and a
// later prune deletes what is left.
func (f Folder) discardDump(ctx context.Context, manifest Manifest) {
	_ = f.remove(ctx, manifest.dumpFileName())
}

// pack writes a dump to w, compressed and then encrypted if there is a passphrase.
func pack(ctx context.Context, w io.Writer, passphrase string, dump Dump) error {
	if passphrase == "" {
		return compress(ctx, w, dump)
	}

	encryptor, err := encrypt(w, passphrase)
	if err != nil {
		return err
	}
	if err := compress(ctx, encryptor, dump); err != nil {
		return err
	}
	if err := encryptor.Close(); err != nil {
		return fmt.Errorf("encrypting: %w", err)
	}
	return nil
}

func compress(ctx context.Context, w io.Writer, dump Dump) error {
	compressor := gzip.NewWriter(w)
	if err := dump(ctx, compressor); err != nil {
		return err
	}
	if err := compressor.Close(); err != nil {
		return fmt.Errorf("compressing: %w", err)
	}
	return nil
}
