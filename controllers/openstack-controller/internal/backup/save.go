package backup

import (
	"compress/gzip"
	"context"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"time"
)

// Order describes a backup to take.
type Order struct {
	// Series is a word that only this cloud uses, and only until the database is restored or starts empty.
	Series string
	Time   time.Time
	// Manual marks a backup that a person asked for. It is never pruned, and prunes no other.
	Manual bool
	// Keep is how many scheduled backups of the series stay.
	Keep int
	// Passphrase, if set, encrypts the dump.
	Passphrase string
	SealedKeys []byte
}

// Dump writes a database's contents.
type Dump func(context.Context, io.Writer) error

// Save stores a backup, and then prunes older ones. It needs no right in a bucket but to write.
func (f Folder) Save(ctx context.Context, order Order, dump Dump) (Manifest, Report, error) {
	manifest := Manifest{Format: plainFormat, Name: stamp(order.Time) + "-" + order.Series, Keys: order.SealedKeys}
	if order.Manual {
		manifest.Name += manualMark
	}
	if order.Passphrase != "" {
		manifest.Format = encryptedFormat
	}

	names, err := f.list(ctx)
	store := f.stream
	switch {
	case denied(err):
		store = f.spool
	case err != nil:
		return manifest, Report{}, fmt.Errorf("listing the backups: %w", err)
	case slices.ContainsFunc(ourFiles(names), func(each file) bool { return each.stem() == manifest.Name }):
		return manifest, Report{}, fmt.Errorf("backup %s exists", manifest.Name)
	}

	report := Report{Encrypted: manifest.Format == encryptedFormat}
	sum := sha256.New()
	err = store(ctx, manifest.dumpFile(), func(ctx context.Context, to io.Writer) error {
		return pack(ctx, io.MultiWriter(to, sum), order.Passphrase, dump)
	})
	manifest.SHA256 = hex.EncodeToString(sum.Sum(nil))
	if err == nil {
		err = f.fetch(ctx, manifest, io.Discard)
		report.NotReadBack = denied(err)
	}
	if err != nil && !report.NotReadBack {
		// There may be nothing to remove, and a later prune comes back for what stays.
		_ = f.remove(ctx, manifest.dumpFile())
		return manifest, report, fmt.Errorf("storing the dump: %w", err)
	}

	text, err := json.MarshalIndent(manifest, "", "  ")
	if err == nil {
		err = f.publish(ctx, manifest.Name+manifestSuffix, append(text, '\n'))
	}
	if err != nil {
		return manifest, report, fmt.Errorf("storing the manifest: %w", err)
	}

	if !order.Manual {
		if err := f.prune(ctx, order.Series, order.Keep, order.Time); err != nil {
			report.NotPruned = err.Error()
		}
	}
	return manifest, report, nil
}

// pack compresses a dump, and then encrypts it if there is a passphrase.
func pack(ctx context.Context, to io.Writer, passphrase string, dump Dump) error {
	if passphrase == "" {
		return compress(ctx, to, dump)
	}
	encrypted, err := encrypt(to, passphrase)
	if err != nil {
		return err
	}
	if err := compress(ctx, encrypted, dump); err != nil {
		return err
	}
	return encrypted.Close()
}

func compress(ctx context.Context, to io.Writer, dump Dump) error {
	compressed := gzip.NewWriter(to)
	if err := dump(ctx, compressed); err != nil {
		return err
	}
	return compressed.Close()
}

// stream stores what write produces as it comes.
func (f Folder) stream(ctx context.Context, name string, write Dump) error {
	var (
		size     counter
		complete bool
	)
	err := pipe(ctx, func(ctx context.Context, to io.Writer) error {
		err := write(ctx, io.MultiWriter(to, &size))
		complete = err == nil
		return err
	}, func(ctx context.Context, from io.Reader) error { return f.put(ctx, name, from) })
	// After a stream rclone asks for the object, whatever it is told, and fails if it may not read.
	if denied(err) && complete && f.has(ctx, name, int64(size)) {
		return nil
	}
	return err
}

// spool is stream for a key that may not even list. It goes through a temporary file.
func (f Folder) spool(ctx context.Context, name string, write Dump) error {
	temporary, err := os.CreateTemp("", "dump-")
	if err != nil {
		return err
	}
	defer os.Remove(temporary.Name())
	err = write(ctx, temporary)
	if err := errors.Join(err, temporary.Close()); err != nil {
		return err
	}
	return f.upload(ctx, name, temporary.Name())
}

// counter counts the bytes that are written to it.
type counter int64

func (c *counter) Write(data []byte) (int, error) {
	*c += counter(len(data))
	return len(data), nil
}
