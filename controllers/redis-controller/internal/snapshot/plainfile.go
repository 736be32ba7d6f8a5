package snapshot

import (
	"bufio"
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"hash/crc64"
	"io"
	"regexp"
	"strings"

	"github.com/flotilla/flotilla/controllers/redis-controller/internal/psync"
	"github.com/flotilla/flotilla/libs/kit/backup"
)

// An RDB file ends with one byte that says so, and a checksum of all before. redis-cli can leave the mark that ends
// a transfer after that.
const (
	endOpcode      = 0xff
	checksumLength = 8
	markLength     = 40
	maxEnding      = 1 + checksumLength + markLength
)

var (
	// jonesTable is for Redis's variant of CRC-64: https://github.com/redis/redis/blob/8.0/src/crc64.c
	jonesTable = crc64.MakeTable(0x95ac9329ac4bc9b5)

	magicPattern  = regexp.MustCompile(`^(REDIS\d{4}|VALKEY\d{3})`)
	writerPattern = regexp.MustCompile(`(?s)(redis|valkey)-ver.(\d+\.\d+\.\d+)`)
)

// PlainFile is an RDB file in the store that someone else has made.
type PlainFile struct {
	Folder backup.Folder
	Name   string
}

// Feed gives the file to a replica. It also returns the name and version of the server that wrote it, once known.
func (f PlainFile) Feed(ctx context.Context, replica *psync.Link) (end psync.Position, writer string, err error) {
	end, err = replica.Feed(ctx, psync.Data{Snapshot: func(ctx context.Context, w io.Writer) error {
		download := func(ctx context.Context, w io.Writer) error {
			return f.Folder.Download(ctx, f.Name, w)
		}
		return backup.Pipe(ctx, download, func(_ context.Context, file io.Reader) error {
			var err error
			writer, err = copyChecked(w, file)
			if err != nil {
				return fmt.Errorf("file %s: %w", f.Name, err)
			}
			return nil
		})
	}})
	return end, writer, err
}

// copyChecked copies an RDB file, and fails at its end unless it is whole. A server exits on a damaged one.
func copyChecked(w io.Writer, file io.Reader) (writer string, err error) {
	input := bufio.NewReaderSize(file, 64<<10)
	head, _ := input.Peek(64) // A shorter file is judged below.
	if len(head) == 0 {
		return "", errors.New("it is missing or empty")
	}
	if !magicPattern.Match(head) {
		return "", errors.New("it is not an RDB file; unpack it first if it is compressed or encrypted")
	}
	writer = describeWriter(head)

	var checksum uint64
	for {
		window, err := input.Peek(input.Size())
		if errors.Is(err, io.EOF) {
			return writer, copyEnding(w, window, checksum)
		}
		if err != nil {
			return writer, fmt.Errorf("reading it: %w", err)
		}

		body := window[:len(window)-maxEnding]
		checksum = addToChecksum(checksum, body)
		if _, err := w.Write(body); err != nil {
			return writer, fmt.Errorf("copying it: %w", err)
		}
		_, _ = input.Discard(len(body)) // What was peeked can always be discarded.
	}
}

// copyEnding copies the rest of a file, without a mark. checksum is that of all before.
func copyEnding(w io.Writer, rest []byte, checksum uint64) error {
	for _, length := range []int{len(rest), len(rest) - markLength} {
		checksumAt := length - checksumLength
		if checksumAt < 1 || rest[checksumAt-1] != endOpcode {
			continue
		}

		// A server with rdbchecksum turned off writes zero.
		stored := binary.LittleEndian.Uint64(rest[checksumAt:])
		if stored != 0 && stored != addToChecksum(checksum, rest[:checksumAt]) {
			continue
		}
		if _, err := w.Write(rest[:length]); err != nil {
			return fmt.Errorf("copying it: %w", err)
		}
		return nil
	}
	return errors.New("it is cut off or altered: it does not end with its checksum")
}

// addToChecksum undoes the inversions that Go's CRC-64 makes and Redis's does not.
func addToChecksum(checksum uint64, data []byte) uint64 {
	return ^crc64.Update(^checksum, jonesTable, data)
}

func describeWriter(head []byte) string {
	match := writerPattern.FindSubmatch(head)
	if match == nil {
		return "an unknown server"
	}
	name := string(match[1])
	return strings.ToUpper(name[:1]) + name[1:] + " " + string(match[2])
}
