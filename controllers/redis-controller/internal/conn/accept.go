package conn

import (
	"bufio"
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"net"
	"time"
)

const (
	// tlsHandshakeRecord is the first byte that a TLS client sends. No command and no HTTP request starts with it.
	tlsHandshakeRecord = 0x16
	handshakeTimeout   = 10 * time.Second
)

// Accepted is a client's connection, in plaintext or with TLS, from which one can peek.
type Accepted struct {
	net.Conn
	IsTLS bool
	input *bufio.Reader
}

// Accept waits for a client's first byte, which shows whether it speaks TLS, and then completes the handshake
// if it does. config is nil while TLS is off.
func Accept(ctx context.Context, socket net.Conn, config func() *tls.Config) (*Accepted, error) {
	plain := &Accepted{Conn: socket, input: bufio.NewReaderSize(socket, bufferSize)}
	first, err := plain.Peek()
	if err != nil {
		return nil, err
	}
	if first[0] != tlsHandshakeRecord {
		return plain, nil
	}

	current := config()
	if current == nil {
		return nil, errors.New("a client speaks TLS, which is off")
	}

	ctx, cancel := context.WithTimeout(ctx, handshakeTimeout)
	defer cancel()
	secured := tls.Server(plain, current)
	if err := secured.HandshakeContext(ctx); err != nil {
		return nil, fmt.Errorf("accepting TLS: %w", err)
	}
	return &Accepted{Conn: secured, IsTLS: true, input: bufio.NewReaderSize(secured, bufferSize)}, nil
}

// Peek waits until the client has sent something, and returns that without consuming it.
func (a *Accepted) Peek() ([]byte, error) {
	if _, err := a.input.Peek(1); err != nil {
		return nil, fmt.Errorf("waiting for the client: %w", err)
	}
	buffered, _ := a.input.Peek(a.input.Buffered()) // What is buffered can always be read.
	return buffered, nil
}

// Read reads what the client sends.
func (a *Accepted) Read(buffer []byte) (int, error) {
	return a.input.Read(buffer) //nolint:wrapcheck // An io.Reader must return io.EOF itself.
}
