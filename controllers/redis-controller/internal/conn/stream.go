package conn

import (
	"bufio"
	"context"
	"io"
	"net"
	"time"
)

// probeTimeout is how long Responds waits for a reply.
const probeTimeout = 4 * time.Second

// Stream is a connection to a server on which the caller writes and reads the Redis protocol itself.
type Stream struct {
	net.Conn
	replies *bufio.Reader
}

// Read reads the server's replies.
func (s *Stream) Read(buffer []byte) (int, error) {
	return s.replies.Read(buffer) //nolint:wrapcheck // An io.Reader must return io.EOF itself.
}

// DialStream connects to a server, and sends the dialer's first login. If that is refused, the
// server says so in reply to the caller's commands.
func (d Dialer) DialStream(ctx context.Context, address string) (*Stream, error) {
	socket, err := d.DialSocket(ctx, address)
	if err != nil {
		return nil, err
	}
	stream := &Stream{Conn: socket, replies: bufio.NewReader(socket)}

	login := d.loginsToTry()[0]
	if login.Password == "" {
		return stream, nil
	}
	command := []string{"AUTH", login.Password}
	if login.User != "" {
		command = []string{"AUTH", login.User, login.Password}
	}

	// A broken connection shows in the caller's first read.
	_, _ = io.WriteString(stream, EncodeCommand(command))
	_, _ = stream.replies.ReadString('\n')
	return stream, nil
}

// Responds reports whether a server gives any reply to PING. An error counts too, because a server
// that is loading its data or wants a password is alive.
func (d Dialer) Responds(ctx context.Context, address string) bool {
	socket, err := d.DialSocket(ctx, address)
	if err != nil {
		return false
	}
	defer socket.Close()

	// A failure of either shows in the read.
	_ = socket.SetDeadline(time.Now().Add(probeTimeout))
	_, _ = io.WriteString(socket, "PING\r\n")

	_, err = socket.Read(make([]byte, 256))
	return err == nil
}
