package dbagent

import (
	"context"
	"fmt"
	"io"
	"log"
	"net"
	"strconv"
	"sync"
	"time"
)

const (
	// writerTimeout is how long a client is kept waiting for a writer. It outlasts the election after a crash.
	writerTimeout = 20 * time.Second
	dialTimeout   = 2 * time.Second
	redialDelay   = 50 * time.Millisecond
)

// router takes clients to the writer in two hops. Every agent passes its clients on to the writer's agent, and that
// passes them on to its own server. So the writer alone decides when it has executed its last statement. Neither hop
// looks at the bytes, and TLS goes from the client to the server.
type router struct {
	// serverAddress is that of this member's server.
	serverAddress string
	// clients are the links of the first hop, and writes those of the second.
	clients, writes links

	mutex sync.Mutex
	// writerAddress is empty while there is no writer.
	writerAddress string
	isWriter      bool
}

func startRouter(ctx context.Context) (*router, error) {
	r := &router{serverAddress: net.JoinHostPort("127.0.0.1", strconv.Itoa(LocalPort))}
	for port, serve := range map[int]func(net.Conn){ClientPort: r.passToWriter, writerPort: r.passToServer} {
		listener, err := new(net.ListenConfig).Listen(ctx, "tcp", ":"+strconv.Itoa(port))
		if err != nil {
			return nil, fmt.Errorf("opening port %d: %w", port, err)
		}
		go accept(listener, serve)
	}
	return r, nil
}

// route says where the writer is. It disconnects the clients of an earlier one.
func (r *router) route(writerAddress string, isWriter bool) {
	r.mutex.Lock()
	defer r.mutex.Unlock()

	if writerAddress != r.writerAddress {
		log.Printf("The writer is at %q", writerAddress)
		r.clients.closeAll()
	}
	if !isWriter {
		r.writes.closeAll()
	}
	r.writerAddress = writerAddress
	r.isWriter = isWriter
}

// finishWrites lets no more clients reach the server, and returns when none is connected to it.
func (r *router) finishWrites() {
	r.mutex.Lock()
	r.isWriter = false
	r.mutex.Unlock()

	r.writes.closeWhenIdle()
}

// finishClients returns when no client is connected to this member.
func (r *router) finishClients() { r.clients.closeWhenIdle() }

func (r *router) passToWriter(client net.Conn) {
	defer client.Close()

	for began := time.Now(); time.Since(began) < writerTimeout; time.Sleep(redialDelay) {
		r.mutex.Lock()
		address := r.writerAddress
		r.mutex.Unlock()

		writer, greeting, err := dialWriter(address)
		if err != nil {
			continue
		}
		_, _ = client.Write(greeting) // A failure shows in the copying.
		r.clients.add(client, writer).carry()
		return
	}
}

// dialWriter also returns the first byte that the server sends, which shows that its agent has admitted the client.
func dialWriter(address string) (net.Conn, []byte, error) {
	writer, err := dial(address)
	if err != nil {
		return nil, nil, err
	}

	greeting := make([]byte, 1)
	_ = writer.SetReadDeadline(time.Now().Add(dialTimeout)) // A failure shows in the read.
	if _, err := io.ReadFull(writer, greeting); err != nil {
		_ = writer.Close()
		return nil, nil, fmt.Errorf("waiting for the writer's greeting: %w", err)
	}
	_ = writer.SetReadDeadline(time.Time{})
	return writer, greeting, nil
}

func (r *router) passToServer(client net.Conn) {
	defer client.Close()

	if admitted := r.admit(client); admitted != nil {
		admitted.carry()
	}
}

// admit returns nil unless this member is the writer. It holds the lock, so that no client slips past a handover.
func (r *router) admit(client net.Conn) *link {
	r.mutex.Lock()
	defer r.mutex.Unlock()

	if !r.isWriter {
		return nil
	}
	server, err := dial(r.serverAddress)
	if err != nil {
		return nil
	}
	return r.writes.add(client, server)
}

func dial(address string) (net.Conn, error) {
	dialer := net.Dialer{Timeout: dialTimeout}
	conn, err := dialer.DialContext(context.Background(), "tcp", address)
	if err != nil {
		return nil, fmt.Errorf("connecting to %q: %w", address, err)
	}
	return conn, nil
}
