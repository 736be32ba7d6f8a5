// Package backup writes, finds and reads the backups of a database.
//
// A backup is two files with one stem: the dump, and a manifest with its checksum and the
// sealed keys. The manifest is written last, so a dump without one is no backup.
package backup

import (
	"bytes"
	"compress/gzip"
	"context"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"slices"
	"time"

	"golang.org/x/sync/errgroup"
)

// The formats differ only in whether the dump is encrypted.
const (
	plainFormat     = 1
	encryptedFormat = 2
)

// Manifest describes a finished backup.
type Manifest struct {
	Format int `json:"format"`
	// Name is the stem of both files: when the dump began, its series, and whether it was taken by hand.
	Name string `json:"name"`
	// SHA256 is that of the dump's file.
	SHA256 string `json:"sha256"`
	// Keys are the result of Keys.Seal, if there are any.
	Keys []byte `json:"keys,omitempty"`
}

func (m Manifest) dumpFile() string {
	if m.Format == encryptedFormat {
		return m.Name + encryptedDumpSuffix
	}
	return m.Name + dumpSuffix
}

// pipe streams from write to read, and returns the error that came first.
func pipe(ctx context.Context, write func(context.Context, io.Writer) error, read func(context.Context, io.Reader) error) error {
	from, to := io.Pipe()
	group, ctx := errgroup.WithContext(ctx)
	// Only after the cause is recorded, or the other end's broken pipe could be taken for it.
	context.AfterFunc(ctx, func() { to.CloseWithError(context.Canceled) })
	group.Go(func() error {
		if err := write(ctx, to); err != nil {
			return err
		}
		return to.Close()
	})
	group.Go(func() error {
		if err := read(ctx, from); err != nil {
			return err
		}
		if left, _ := io.Copy(io.Discard, from); left > 0 {
			return errors.New("the stream was not read to its end")
		}
		return nil
	})
	return group.Wait()
}

func (f Folder) fetch(ctx context.Context, manifest Manifest, to io.Writer) error {
	sum := sha256.New()
	if err := f.get(ctx, manifest.dumpFile(), io.MultiWriter(sum, to)); err != nil {
		return err
	}
	if hex.EncodeToString(sum.Sum(nil)) != manifest.SHA256 {
		return fmt.Errorf("the dump of backup %s is missing or does not have its checksum", manifest.Name)
	}
	return nil
}

// Verify returns an error unless a backup's dump has its checksum, and opens from start to end.
func (f Folder) Verify(ctx context.Context, manifest Manifest, passphrase string) error {
	return f.Read(ctx, manifest, passphrase, func(_ context.Context, dump io.Reader) error {
		_, err := io.Copy(io.Discard, dump)
		return err
	})
}

// Read streams a backup's dump to load. Its checksum is known only at the end, so Verify first.
// A dump that is not encrypted needs no passphrase.
func (f Folder) Read(
	ctx context.Context, manifest Manifest, passphrase string, load func(context.Context, io.Reader) error,
) error {
	fetch := func(ctx context.Context, to io.Writer) error { return f.fetch(ctx, manifest, to) }
	return pipe(ctx, fetch, func(ctx context.Context, from io.Reader) (err error) {
		if manifest.Format == encryptedFormat {
			from, err = decrypt(from, passphrase)
			if err != nil {
				return fmt.Errorf("decrypting backup %s: %w", manifest.Name, err)
			}
		}
		dump, err := gzip.NewReader(from)
		if err != nil {
			return fmt.Errorf("unpacking backup %s: %w", manifest.Name, err)
		}
		return load(ctx, dump)
	})
}

// ErrNone says that Latest found no backup.
var ErrNone = errors.New("there is no such backup")

// Latest returns the newest backup that began no later than notAfter. With the zero time, it
// refuses to choose among several series, since the last may be of a cloud that started empty.
func (f Folder) Latest(ctx context.Context, notAfter time.Time) (manifest Manifest, err error) {
	names, err := f.list(ctx)
	if err != nil {
		return manifest, err
	}
	var newest *file
	for _, each := range slices.Backward(ourFiles(names)) {
		switch {
		case each.suffix != manifestSuffix:
		case newest == nil && (notAfter.IsZero() || each.began <= stamp(notAfter)):
			newest = &each
		case notAfter.IsZero() && each.series != newest.series:
			return manifest, fmt.Errorf("the backups up to %s are of another resource or epoch than those up to %s",
				readable(each.began), readable(newest.began))
		}
	}
	if newest == nil {
		return manifest, ErrNone
	}
	return f.manifest(ctx, newest.name)
}

func readable(stamp string) string {
	when, _ := time.Parse(timeLayout, stamp)
	return when.Format(time.RFC3339)
}

func (f Folder) manifest(ctx context.Context, file string) (manifest Manifest, err error) {
	var text bytes.Buffer
	if err := f.get(ctx, file, &text); err != nil {
		return manifest, err
	}
	switch err := json.Unmarshal(text.Bytes(), &manifest); {
	case err == nil && manifest.Format > encryptedFormat:
		return manifest, fmt.Errorf("%s has format %d, which needs a newer release", file, manifest.Format)
	case err != nil || manifest.Name+manifestSuffix != file:
		return manifest, fmt.Errorf("%s is damaged", file)
	}
	return manifest, nil
}
