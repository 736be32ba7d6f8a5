package archive

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path"
	"path/filepath"
	"time"

	"github.com/flotilla/flotilla/controllers/redis-controller/internal/psync"
	"github.com/flotilla/flotilla/controllers/redis-controller/internal/snapshot"
	"github.com/flotilla/flotilla/libs/kit/backup"
)

const (
	// A batch of segments is downloaded in one go. These bound the time and the disk space for that.
	maxBatchSegments = 200
	maxBatchBytes    = 256 << 20

	// maxDoubt is how long before a point in time a write may have happened, and still be left out. It
	// allows for one checkpoint that was missed.
	maxDoubt = 2 * time.Second
)

// Plan is the writes that lead from a backup to a later time.
type Plan struct {
	Base snapshot.Backup
	// Until is the time that they lead to.
	Until time.Time

	archive  Archive
	segments []Segment
	// notAfter is zero if every write counts.
	notAfter time.Time
}

// Plan returns the way from a backup to notAfter, or as far as the archive goes. A zero notAfter sets no limit.
// found is false if the archive does not go on from that backup.
func (a Archive) Plan(ctx context.Context, base snapshot.Backup, notAfter time.Time) (p Plan, found bool, err error) {
	reachesLimit := func(segment Segment) bool { return !notAfter.IsZero() && !segment.Until.Before(notAfter) }
	segments, err := a.segmentsFrom(ctx, base.Details.Time, reachesLimit)
	if err != nil {
		return Plan{}, false, err
	}

	chain, found := chainFrom(base.Details.Position, segments)
	if !found {
		return Plan{}, false, checkUnbroken(base, segments)
	}

	last := chain[len(chain)-1]
	plan := Plan{Base: base, Until: last.Until, archive: a, segments: chain, notAfter: notAfter}
	if reachesLimit(last) {
		plan.Until = notAfter
	}
	return plan, true, nil
}

// checkUnbroken is given segments that do not lead from a backup to their end. If they pass through the backup, one
// has gone missing, and restoring the backup alone would hide that.
func checkUnbroken(base snapshot.Backup, segments []Segment) error {
	var reached *Segment
	for i, segment := range segments {
		if segment.contains(base.Details.Position) || (reached != nil && segment.From == reached.To) {
			reached = &segments[i]
		}
	}
	if reached == nil {
		return nil
	}
	return fmt.Errorf("the archived writes after %s are missing from the store; set spec.restore.notAfter to that time",
		reached.Until.Format(time.RFC3339))
}

// Replay writes the commands to w. It returns the time up to which they are known to be complete. That is Until,
// unless the archiver was not receiving around that time.
func (p Plan) Replay(ctx context.Context, w *psync.Writes) (time.Time, error) {
	var key backup.FileKey
	if p.segments[0].Encrypted {
		var err error
		if key, err = p.archive.readKey(ctx, p.Base.Passphrase); err != nil {
			return time.Time{}, err
		}
	}

	replay := &replay{Plan: p, key: key, out: w}
	for rest := p.segments; len(rest) > 0 && replay.firstLeftOut == nil; {
		batch := rest[:batchLength(rest)]
		rest = rest[len(batch):]
		if err := replay.batch(ctx, batch); err != nil {
			return time.Time{}, err
		}
	}

	if left := replay.firstLeftOut; left != nil && left.earliest.Before(p.notAfter.Add(-maxDoubt)) {
		return left.earliest, nil
	}
	return p.Until, nil
}

func batchLength(segments []Segment) int {
	length := 1
	for length < min(len(segments), maxBatchSegments) {
		if segments[length].To.Offset-segments[0].From.Offset > maxBatchBytes {
			break
		}
		length++
	}
	return length
}

type replay struct {
	Plan
	key backup.FileKey
	out *psync.Writes
	// firstLeftOut is the first write after notAfter.
	firstLeftOut *record
}

func (r *replay) batch(ctx context.Context, segments []Segment) error {
	dir, err := os.MkdirTemp("", "segments-")
	if err != nil {
		return fmt.Errorf("creating a temporary folder: %w", err)
	}
	defer os.RemoveAll(dir)

	var paths []string
	for _, segment := range segments {
		paths = append(paths, path.Join(segment.hour(), segment.fileName()))
	}
	err = r.out.Await(func() error { return r.archive.folder.DownloadAll(ctx, paths, dir) })
	if err != nil {
		return fmt.Errorf("fetching archived writes: %w", err)
	}

	for i, segment := range segments {
		if err := r.segment(segment, filepath.Join(dir, paths[i])); err != nil {
			return err
		}
	}
	return nil
}

// segment reads a file to its end, even past the last write that counts, because its checksum is there.
func (r *replay) segment(segment Segment, path string) error {
	title := "the file of the writes until " + segment.Until.Format(time.RFC3339)
	file, err := os.Open(path)
	if err != nil {
		return fmt.Errorf("%s is missing: %w", title, err)
	}
	defer file.Close()

	content, err := r.key.Unpack(file, title)
	if err != nil {
		return err
	}
	records := bufio.NewReaderSize(content, 64<<10)
	if name, _ := records.ReadSlice('\n'); string(name) != segment.fileName()+"\n" {
		return fmt.Errorf("%s is cut off or altered: it does not begin with its name", title)
	}

	for {
		line, err := records.ReadSlice('\n')
		if errors.Is(err, io.EOF) && len(line) == 0 {
			return nil
		}
		if err == nil {
			err = r.record(string(line), records)
		}
		if err != nil {
			return fmt.Errorf("replaying %s: %w", title, err)
		}
	}
}

func (r *replay) record(line string, records *bufio.Reader) error {
	write, err := parseRecord(line)
	if err != nil {
		return err
	}

	inBackup := write.offset < r.Base.Details.Position.Offset
	if !inBackup && r.firstLeftOut == nil && !r.notAfter.IsZero() && write.latest.After(r.notAfter) {
		r.firstLeftOut = &write
	}

	if inBackup || r.firstLeftOut != nil {
		_, err = psync.CopyWrite(io.Discard, records)
	} else {
		_, err = psync.CopyWriteAt(r.out, records, write.latest)
	}
	return err
}
