package archive

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"os"
	"sync"
	"time"

	"github.com/flotilla/flotilla/controllers/redis-controller/internal/psync"
)

const (
	// maxSpoolBytes bounds the disk space for the writes that the store has not taken yet.
	maxSpoolBytes = 2 << 30
	// maxCheckpoints bounds the memory for a stream that is far behind.
	maxCheckpoints = 50000
)

var errSpoolFull = errors.New("2 GiB of writes are waiting for the store")

// spooled is a segment on the local disk.
type spooled struct {
	Segment
	archive Archive
	// file has the records in its first size bytes. It is nil if there are none.
	file *os.File
	size int64
}

func (s *spooled) records() io.Reader {
	return io.NewSectionReader(s.file, 0, s.size)
}

// spool takes writes as they arrive, so that a slow store neither delays their times nor fills the member's
// buffer. It is safe for concurrent use.
type spool struct {
	mutex sync.Mutex
	// open is the segment that is growing. Its To is zero until there is an archive.
	open spooled
	// closed are the segments to store, in order.
	closed      []spooled
	closedBytes int64
	// ahead are the checkpoints that the stream has not reached yet, in order.
	ahead     []checkpoint
	lastWrite time.Time
	buffer    *bufio.Writer
}

func newSpool() *spool {
	return &spool{buffer: bufio.NewWriterSize(nil, 64<<10)}
}

// position returns where the stream is to go on.
func (s *spool) position() psync.Position {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	return s.open.To
}

// continueAfter goes on with an archive that is in the store.
func (s *spool) continueAfter(archive Archive, last Segment) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	s.open = spooled{archive: archive, Segment: Segment{From: last.To, To: last.To, Until: last.Until}}
}

// begin starts a new archive. Its first segment is empty, and only shows where it begins.
func (s *spool) begin(archive Archive, start psync.Position) {
	s.mutex.Lock()
	defer s.mutex.Unlock()

	if s.open.size > 0 {
		s.closeOpen()
	}
	s.open.archive = archive
	s.open.Segment = Segment{From: start, To: start, Until: archive.Began}
	s.closeOpen()
}

// connected notes the replication ID that the next writes are under.
func (s *spool) connected(id string) {
	s.mutex.Lock()
	defer s.mutex.Unlock()

	s.ahead = nil
	if id != s.open.To.ID {
		s.closeOpen()
		s.open.To.ID = id
	}
}

// receive waits for the next command of the stream, and keeps it if it is a write.
func (s *spool) receive(stream *bufio.Reader) error {
	name, err := psync.PeekName(stream)
	if err != nil {
		return err
	}

	s.mutex.Lock()
	defer s.mutex.Unlock()

	var size int64
	if psync.ChangesNothing(name) {
		size, err = psync.CopyWrite(io.Discard, stream)
	} else {
		size, err = s.append(stream)
	}
	if err != nil {
		return err
	}

	s.open.To.Offset += size
	s.passCheckpoints()
	return nil
}

// append returns the size of the write in the stream. After an error, the next record overwrites what was written.
func (s *spool) append(stream *bufio.Reader) (int64, error) {
	if s.closedBytes+s.open.size > maxSpoolBytes {
		return 0, errSpoolFull
	}
	if s.open.file == nil {
		file, err := os.CreateTemp("", "segment-")
		if err != nil {
			return 0, fmt.Errorf("creating a temporary file: %w", err)
		}
		_ = os.Remove(file.Name()) // Without a name, it is gone once it is closed.
		s.open.file = file
	}

	s.lastWrite = time.Now()
	write := record{offset: s.open.To.Offset, earliest: s.open.Until, latest: s.lastWrite}
	if len(s.ahead) > 0 {
		write.latest = s.ahead[0].answered
	}

	line := write.line()
	s.buffer.Reset(io.NewOffsetWriter(s.open.file, s.open.size))
	_, _ = s.buffer.WriteString(line) // Flush returns the error.
	size, err := psync.CopyWrite(s.buffer, stream)
	if err != nil {
		return 0, err
	}
	if err := s.buffer.Flush(); err != nil {
		return 0, fmt.Errorf("keeping a write on the local disk: %w", err)
	}

	s.open.size += int64(len(line)) + size
	return size, nil
}

// isBusy reports whether there was a write in the last moments.
func (s *spool) isBusy() bool {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	return time.Since(s.lastWrite) < time.Second
}

func (s *spool) addCheckpoint(next checkpoint) {
	s.mutex.Lock()
	defer s.mutex.Unlock()

	if len(s.ahead) < maxCheckpoints {
		s.ahead = append(s.ahead, next)
	}
	s.passCheckpoints()
}

// passCheckpoints moves the segment's Until on to the last checkpoint that the stream has reached.
func (s *spool) passCheckpoints() {
	for len(s.ahead) > 0 && s.ahead[0].offset <= s.open.To.Offset {
		// Segments sort by this time, so it must not follow a clock that is set back.
		if s.ahead[0].asked.After(s.open.Until) {
			s.open.Until = s.ahead[0].asked
		}
		s.ahead = s.ahead[1:]
	}
}

func (s *spool) closeOpen() {
	s.closed = append(s.closed, s.open)
	s.closedBytes += s.open.size
	s.open = spooled{archive: s.open.archive, Segment: Segment{From: s.open.To, To: s.open.To, Until: s.open.Until}}
}

// next returns the segment to store now, until stored is called. If there is none, the result has only Until, before
// which the store has every write. evenEmpty closes a segment that has no writes.
func (s *spool) next(evenEmpty bool) (segment spooled, found bool) {
	s.mutex.Lock()
	defer s.mutex.Unlock()

	hasMoved := s.open.From != s.open.To
	if len(s.closed) == 0 && (s.open.size > 0 || (evenEmpty && hasMoved)) {
		s.closeOpen()
	}
	if len(s.closed) == 0 {
		return spooled{Segment: Segment{Until: s.open.Until}}, false
	}
	return s.closed[0], true
}

// stored drops the segment that next returned, and reports whether more are waiting.
func (s *spool) stored() bool {
	s.mutex.Lock()
	defer s.mutex.Unlock()

	if file := s.closed[0].file; file != nil {
		_ = file.Close() // Nothing in it is needed any more.
	}
	s.closedBytes -= s.closed[0].size
	s.closed = s.closed[1:]
	return len(s.closed) > 0
}
