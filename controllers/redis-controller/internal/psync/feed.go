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
)

// pingInterval is the default repl-ping-replica-period of a server.
const pingInterval = 10 * time.Second

// Data is what a replica is fed.
type Data struct {
	// Snapshot writes an RDB file. The replica loads it only if this returns nil, so a checksum can be compared last.
	Snapshot func(context.Context, io.Writer) error
	// Writes writes the commands that follow the snapshot. It can be nil.
	Writes func(context.Context, io.Writer) error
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
	buffered := bufio.NewWriterSize(sent, bufferSize)
	if data.Writes != nil {
		if err := data.Writes(ctx, buffered); err != nil {
			return Position{}, err
		}
	}

	// With this, only a replica that has everything is at the last offset, even if there were no writes.
	_, _ = buffered.WriteString("*1\r\n$4\r\nPING\r\n") // Flush returns the error.
	if err := buffered.Flush(); err != nil {
		return Position{}, fmt.Errorf("sending the writes: %w", err)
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
