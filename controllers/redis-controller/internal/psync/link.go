// Package psync speaks Redis's replication protocol, in both roles: https://redis.io/docs/latest/operate/oss_and_stack/management/replication/
//
// Posing as a replica (replica.go) is how a backup gets its snapshot, and an archive its writes. Posing as a master
// (master.go) is how a restore and an import fill a member. The server then applies the data exactly as it would
// its master's, and stays read-only meanwhile. commands.go reads the stream of writes.
package psync

import (
	"bufio"
	"fmt"
	"io"
	"net"
	"strings"
	"time"

	"github.com/flotilla/flotilla/controllers/redis-controller/internal/conn"
	"github.com/flotilla/flotilla/controllers/redis-controller/internal/protocol"
)

const (
	// silenceTimeout is the default repl-timeout of a server. Both ends send something more often than that.
	silenceTimeout = time.Minute
	bufferSize     = 64 << 10
)

// Position is a place in a replication stream. Offset counts the bytes before it.
type Position struct {
	ID     string `json:"id"`
	Offset int64  `json:"offset"`
}

// ForReport returns the position in the form in which agents report theirs.
func (p Position) ForReport() protocol.Position {
	if p.ID == "" {
		return protocol.Position{}
	}
	return protocol.Position{History: []string{p.ID}, Offset: p.Offset}
}

// ReplyError is the other end's refusal, in its own words.
type ReplyError string

func (e ReplyError) Error() string { return string(e) }

// IsPassing reports whether the server only cannot serve a replica yet.
func (e ReplyError) IsPassing() bool {
	return strings.HasPrefix(string(e), "LOADING") || strings.HasPrefix(string(e), "NOMASTERLINK")
}

// Link is a connection between a master and a replica. A read or write fails after a minute without progress.
type Link struct {
	// Input has what the other end sends.
	Input  *bufio.Reader
	socket net.Conn
}

// NewLink wraps a connection.
func NewLink(socket net.Conn) *Link {
	return &Link{Input: bufio.NewReaderSize(timedReader{socket}, bufferSize), socket: socket}
}

type timedReader struct {
	socket net.Conn
}

func (r timedReader) Read(buffer []byte) (int, error) {
	_ = r.socket.SetReadDeadline(time.Now().Add(silenceTimeout)) // A failure shows in the read.
	return r.socket.Read(buffer)                                 //nolint:wrapcheck // It must be io.EOF itself.
}

// Write sends bytes as they are.
func (l *Link) Write(data []byte) (int, error) {
	_ = l.socket.SetWriteDeadline(time.Now().Add(silenceTimeout)) // A failure shows in the write.
	return l.socket.Write(data)                                   //nolint:wrapcheck // It is the connection's error.
}

// Close ends the connection, and with it any read or write that waits.
func (l *Link) Close() {
	_ = l.socket.Close() // It may be closed already.
}

// Send sends a command, and does not wait for a reply.
func (l *Link) Send(words ...string) error {
	if _, err := io.WriteString(l, conn.EncodeCommand(words)); err != nil {
		return fmt.Errorf("sending %s: %w", words[0], err)
	}
	return nil
}

// Ask sends a command whose reply is one line, and returns that without its first character.
func (l *Link) Ask(words ...string) (string, error) {
	if err := l.Send(words...); err != nil {
		return "", err
	}
	return l.ReadReply()
}

// ReadReply reads a reply of one line. It passes over the empty lines that a busy master sends to keep the link up.
func (l *Link) ReadReply() (string, error) {
	for {
		raw, err := l.Input.ReadSlice('\n')
		if err != nil {
			return "", fmt.Errorf("waiting for a reply: %w", err)
		}

		line := strings.TrimSpace(string(raw))
		if refusal, refused := strings.CutPrefix(line, "-"); refused {
			return "", ReplyError(refusal)
		}
		if line != "" {
			return line[1:], nil
		}
	}
}

// Reply sends a reply of one line, which is an error if err is not nil.
func (l *Link) Reply(text string, err error) error {
	line := "+" + text
	if err != nil {
		line = "-" + err.Error()
	}

	if _, err := io.WriteString(l, strings.Join(strings.Fields(line), " ")+"\r\n"); err != nil {
		return fmt.Errorf("replying: %w", err)
	}
	return nil
}
