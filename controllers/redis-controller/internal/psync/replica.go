package psync

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"strconv"
	"strings"

	"github.com/flotilla/flotilla/controllers/redis-controller/internal/conn"
)

// markLength is the length of the random text that ends a snapshot whose size was not known beforehand.
const markLength = 40

// ErrCannotResume means that the server no longer has the writes after a position, or never had that position.
var ErrCannotResume = errors.New("the server cannot continue from that position")

// Dial connects to a server as a replica. valkeyVersion, unless it is empty, is the version to claim: Valkey sends
// an older format of snapshot to a replica that names none, and that cannot hold all data.
func Dial(ctx context.Context, dialer conn.Dialer, address, valkeyVersion string) (*Link, error) {
	socket, err := dialer.DialStream(ctx, address)
	if err != nil {
		return nil, err
	}
	link := NewLink(socket)

	// A Sentinel passes over a replica whose port is negative. With any other, even 0, it would list this one,
	// hand it out to clients, and try to reconfigure it.
	options := [][]string{{"listening-port", "-1"}, {"capa", "eof", "capa", "psync2"}}
	if valkeyVersion != "" {
		options = append(options, []string{"version", valkeyVersion})
	}

	for _, option := range options {
		if err := link.configure(option...); err != nil {
			link.Close()
			return nil, err
		}
	}
	return link, nil
}

// configure ignores a refusal, as a real replica does. A server that refuses replication says so in reply to PSYNC.
func (l *Link) configure(option ...string) error {
	_, err := l.Ask(append([]string{"REPLCONF"}, option...)...)
	if _, refused := errors.AsType[ReplyError](err); refused {
		return nil
	}
	return err
}

// RequestSnapshot has the server fork, and returns the position of the snapshot, which CopySnapshot then reads.
// The server sends no writes after it, and so holds none back while the snapshot is being read.
func (l *Link) RequestSnapshot() (Position, error) {
	if err := l.configure("rdb-only", "1"); err != nil {
		return Position{}, err
	}
	reply, err := l.Ask("PSYNC", "?", "-1")
	if err != nil {
		return Position{}, fmt.Errorf("asking for a snapshot: %w", err)
	}

	var position Position
	if _, err := fmt.Sscanf(reply, "FULLRESYNC %s %d", &position.ID, &position.Offset); err != nil {
		return Position{}, fmt.Errorf("asking for a snapshot: the server replies %q", reply)
	}
	return position, nil
}

// CopySnapshot copies the snapshot to w, and returns its size.
func (l *Link) CopySnapshot(w io.Writer) (int64, error) {
	header, err := l.ReadReply()
	if err != nil {
		return 0, fmt.Errorf("waiting for the snapshot: %w", err)
	}
	if mark, diskless := strings.CutPrefix(header, "EOF:"); diskless {
		return copyUntilMark(w, l.Input, []byte(mark))
	}

	size, err := strconv.ParseInt(header, 10, 64)
	if err != nil {
		return 0, fmt.Errorf("the snapshot begins with %q", header)
	}
	if _, err := io.CopyN(w, l.Input, size); err != nil {
		return 0, fmt.Errorf("copying the snapshot: %w", err)
	}
	return size, nil
}

// copyUntilMark copies a stream that ends with mark, and leaves the mark out.
func copyUntilMark(w io.Writer, r io.Reader, mark []byte) (int64, error) {
	buffer := make([]byte, bufferSize)
	held := 0
	var copied int64

	for !bytes.Equal(buffer[:held], mark) {
		count, err := r.Read(buffer[held:])
		if count == 0 && err != nil {
			return 0, fmt.Errorf("the server broke off the snapshot: %w", err)
		}

		// The last bytes may be the mark, or its beginning.
		ready := max(0, held+count-len(mark))
		if _, err := w.Write(buffer[:ready]); err != nil {
			return 0, fmt.Errorf("copying the snapshot: %w", err)
		}
		copied += int64(ready)
		held = copy(buffer, buffer[ready:held+count])
	}
	return copied, nil
}

// Resume asks for the writes after a position, which then arrive on Input. It returns the server's replication ID,
// which differs from that of the position after a failover.
func (l *Link) Resume(from Position) (string, error) {
	reply, err := l.Ask("PSYNC", from.ID, strconv.FormatInt(from.Offset+1, 10))
	if err != nil {
		return "", fmt.Errorf("asking for the writes: %w", err)
	}

	id, continues := strings.CutPrefix(reply, "CONTINUE ")
	if !continues {
		return "", ErrCannotResume
	}
	return id, nil
}

// Acknowledge tells the server how much has arrived. It drops a replica that stops doing so.
func (l *Link) Acknowledge(offset int64) error {
	return l.Send("REPLCONF", "ACK", strconv.FormatInt(offset, 10))
}
