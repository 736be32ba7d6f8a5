// Package backup writes, finds and reads the backups of a database.
//
// A backup is two files with one stem: the dump, and a manifest with its checksum and the
// sealed keys. The manifest is written last, once the dump was read back whole, so a dump
// without one is no backup.
package backup

import (
	"bytes"
	"cmp"
	"compress/gzip"
	"context"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"regexp"
	"slices"
	"strings"
	"time"

	"golang.org/x/sync/errgroup"
)

const (
	format         = 1
	timeLayout     = "20060102T150405Z"
	dumpSuffix     = ".sql.gz"
	manifestSuffix = ".json"
)

// filePattern matches the time, the cloud and the suffix in the names of our files.
var filePattern = regexp.MustCompile(`^(\d{8}T\d{6}Z)-(\w+)(\.sql\.gz|\.json|\.json\.part)$`)

// Manifest describes a finished backup.
type Manifest struct {
	Format int `json:"format"`
	// Name is the stem of both files: when the dump began, and which cloud made it.
	Name string `json:"name"`
	// SHA256 is that of the compressed dump.
	SHA256 string `json:"sha256"`
	// Keys are the result of Keys.Seal, if there are any.
	Keys []byte `json:"keys,omitempty"`
}

// Save stores what dump writes as a backup of cloud, which is a word that only that cloud uses.
func (f Folder) Save(ctx context.Context, cloud string, now time.Time, sealedKeys []byte, dump func(context.Context, io.Writer) error) (Manifest, error) {
	manifest := Manifest{Format: format, Name: now.UTC().Format(timeLayout) + "-" + cloud, Keys: sealedKeys}
	if files, err := f.list(ctx); err != nil || slices.Contains(files, manifest.Name+dumpSuffix) {
		return manifest, cmp.Or(err, fmt.Errorf("backup %s exists", manifest.Name))
	}
	sum := sha256.New()
	err := pipe(ctx, func(ctx context.Context, to io.Writer) error {
		compressor := gzip.NewWriter(io.MultiWriter(to, sum))
		if err := dump(ctx, compressor); err != nil {
			return err
		}
		return compressor.Close()
	}, func(ctx context.Context, from io.Reader) error { return f.put(ctx, manifest.Name+dumpSuffix, from) })
	if manifest.SHA256 = hex.EncodeToString(sum.Sum(nil)); err == nil {
		err = f.Verify(ctx, manifest)
	}
	if err != nil {
		// There may be nothing to remove, and Prune comes back for what stays.
		_ = f.remove(ctx, manifest.Name+dumpSuffix)
		return manifest, err
	}
	text, err := json.MarshalIndent(manifest, "", "  ")
	if err != nil {
		return manifest, err
	}
	return manifest, f.publish(ctx, manifest.Name+manifestSuffix, append(text, '\n'))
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

// Verify reads a backup's dump, and returns an error unless it has the manifest's checksum.
func (f Folder) Verify(ctx context.Context, manifest Manifest) error {
	return f.fetch(ctx, manifest, io.Discard)
}

func (f Folder) fetch(ctx context.Context, manifest Manifest, to io.Writer) error {
	sum := sha256.New()
	if err := f.get(ctx, manifest.Name+dumpSuffix, io.MultiWriter(sum, to)); err != nil {
		return err
	}
	if hex.EncodeToString(sum.Sum(nil)) != manifest.SHA256 {
		return fmt.Errorf("the dump of backup %s does not have its checksum", manifest.Name)
	}
	return nil
}

// Read streams a backup's dump to load. Its checksum is known only at the end, so Verify first.
func (f Folder) Read(ctx context.Context, manifest Manifest, load func(context.Context, io.Reader) error) error {
	return pipe(ctx, func(ctx context.Context, to io.Writer) error { return f.fetch(ctx, manifest, to) },
		func(ctx context.Context, from io.Reader) error {
			dump, err := gzip.NewReader(from)
			if err != nil {
				return err
			}
			return load(ctx, dump)
		})
}

// ErrNone says that Latest found no backup.
var ErrNone = errors.New("there is no such backup")

// Latest returns the newest backup that began no later than notAfter. With the zero time, it
// refuses to choose among several clouds, since the last may be one that came back empty.
func (f Folder) Latest(ctx context.Context, notAfter time.Time) (manifest Manifest, err error) {
	files, err := f.list(ctx)
	if err != nil {
		return manifest, err
	}
	var newest []string
	for _, file := range slices.Backward(files) {
		switch parts := filePattern.FindStringSubmatch(file); {
		case parts == nil || parts[3] != manifestSuffix:
		case newest == nil && (notAfter.IsZero() || parts[1] <= notAfter.UTC().Format(timeLayout)):
			newest = parts
		case notAfter.IsZero() && parts[2] != newest[2]:
			return manifest, fmt.Errorf("the backups up to %s are of another resource or epoch than those up to %s", readable(parts[1]), readable(newest[1]))
		}
	}
	if newest == nil {
		return manifest, ErrNone
	}
	return f.manifest(ctx, newest[0])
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
	case err == nil && manifest.Format > format:
		return manifest, fmt.Errorf("%s has format %d, which needs a newer release", file, manifest.Format)
	case err != nil || manifest.Name+manifestSuffix != file:
		return manifest, fmt.Errorf("%s is damaged", file)
	}
	return manifest, nil
}

// Prune removes all but the newest keep backups of cloud.
func (f Folder) Prune(ctx context.Context, cloud string, keep int, now time.Time) error {
	files, err := f.list(ctx)
	for _, file := range Expired(files, cloud, keep, now) {
		err = cmp.Or(err, f.remove(ctx, file))
		if err != nil {
			break
		}
	}
	return err
}

// Expired returns what Prune removes from sorted files, each manifest before its dump. Only
// cloud's own files count, so a cloud that came back empty cannot push out the backups that it needs.
func Expired(files []string, cloud string, keep int, now time.Time) (expired []string) {
	var finished []string
	for _, file := range files {
		if parts := filePattern.FindStringSubmatch(file); parts != nil && parts[2] == cloud && parts[3] == manifestSuffix {
			finished = append(finished, parts[1])
		}
	}
	old := finished[:max(0, len(finished)-max(keep, 1))]
	abandoned := now.Add(-2 * MaxDuration).UTC().Format(timeLayout)
	for _, file := range files {
		parts := filePattern.FindStringSubmatch(file)
		if parts == nil || parts[2] != cloud {
			continue
		}
		unfinished := strings.HasSuffix(file, ".part") || !slices.Contains(finished, parts[1])
		if slices.Contains(old, parts[1]) || unfinished && parts[1] < abandoned {
			expired = append(expired, file)
		}
	}
	return expired
}
