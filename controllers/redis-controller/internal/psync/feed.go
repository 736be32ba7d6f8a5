package psync

import (
	"bufio"
	"context"
	"crypto/rand"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"time"

	"github.com/flotilla/flotilla/controllers/redis-controller/internal/conn"
)

// pingInterval is the default repl-ping-replica-period of a server.
const pingInterval = 10 * time.Second

// Data is what a replica is fed.
type Data struct {
	// Snapshot writes an RDB file. The replica loads it only if this returns nil, so a checksum can be compared last.
	Snapshot func(context.Context, io.Writer) error
	// Writes writes the commands that follow the snapshot. It can be nil.
	Writes func(context.Context, *Writes) error
}

// Writes takes the commands that a replica is fed after the snapshot.
type Writes struct {
	*bufio.Writer
}

// Await keeps the replica from hanging up while slow work runs. It must be called between two commands.
func (w *Writes) Await(work func() error) error {
	return await(work, func() { _ = w.ping() }) // The next write returns the error.
}

func (w *Writes) ping() error {
	_, _ = w.WriteString(conn.EncodeCommand([]string{"PING"})) // Flush returns the error.
	if err := w.Flush(); err != nil {
		return fmt.Errorf("sending the writes: %w", err)
	}
	return nil
}

// Await keeps a replica that waits for the reply to PSYNC from hanging up while slow work runs.
func (l *Link) Await(work func() error) error {
	return await(work, func() { _, _ = io.WriteString(l, "\n") }) // The next write returns the error.
}

func await(work func() error, showLife func()) error {
	done := make(chan error, 1)
	go func() { done <- work() }()

	for {
		select {
		case err := <-done:
			return err
		case <-time.After(time.Second):
			showLife()
		}
	}
}

// RefusedError means that the replica hung up before it had loaded the snapshot. It does not say why.
type RefusedError struct {
	SentBytes int64
}

func (e *RefusedError) Error() string {
	return fmt.Sprintf("the server did not load the snapshot, of which %d bytes were sent", e.SentBytes)
}

// NewID returns a random replication ID.
func NewID() string {
	random := make([]byte, markLength/2)
	_, _ = rand.Read(random) // It never fails.
	return hex.EncodeToString(random)
}

// Feed answers PSYNC with a full sync of data. It returns the position that the replica reaches once it has applied
// all of that. The replica has not acknowledged that position yet.
func (l *Link) Feed(ctx context.Context, data Data) (Position, error) {
	id := NewID()
	if err := l.feedSnapshot(ctx, id, data); err != nil {
		return Position{}, err
	}

	sent := &countingWriter{to: l}
	writes := &Writes{Writer: bufio.NewWriterSize(sent, bufferSize)}
	if data.Writes != nil {
		if err := data.Writes(ctx, writes); err != nil {
			return Position{}, err
		}
	}

	// With this, only a replica that has everything is at the last offset, even if there were no writes.
	if err := writes.ping(); err != nil {
		return Position{}, err
	}
	return Position{ID: id, Offset: sent.count}, nil
}

func (l *Link) feedSnapshot(ctx context.Context, id string, data Data) error {
	mark := NewID()
	sent := &countingWriter{to: l}
	_, _ = fmt.Fprintf(sent, "+FULLRESYNC %s 0\r\n$EOF:%s\r\n", id, mark) // sent.failed has the error.

	err := data.Snapshot(ctx, sent)
	if err == nil {
		_, _ = io.WriteString(sent, mark)
	}
	if sent.failed {
		return &RefusedError{SentBytes: sent.count}
	}
	if err != nil {
		return err
	}

	// The replica looks for the mark at the end of what it has read, so nothing may follow before this.
	if _, err := l.AwaitAcknowledgement(func() {}); err != nil {
		return errors.Join(&RefusedError{SentBytes: sent.count}, ctx.Err())
	}
	return nil
}

// KeepAlive keeps a replica connected until it hangs up, or ctx ends.
func (l *Link) KeepAlive(ctx context.Context) {
	gone := make(chan struct{})
	go func() {
		defer close(gone)
		_, _ = io.Copy(io.Discard, l.Input) // It ends with the connection.
	}()

	for {
		select {
		case <-ctx.Done():
			return
		case <-gone:
			return
		case <-time.After(pingInterval):
			_ = l.Send("PING") // A failure shows in the read.
		}
	}
}

type countingWriter struct {
	to     io.Writer
	count  int64
	failed bool
}

func (w *countingWriter) Write(data []byte) (int, error) {
	count, err := w.to.Write(data)
	w.count += int64(count)
	w.failed = w.failed || err != nil
	return count, err //nolint:wrapcheck // It is the connection's own error.
}
