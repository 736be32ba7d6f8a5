package dbagent

import (
	"errors"
	"io"
	"log"
	"net"
	"sync"
	"sync/atomic"
	"time"
)

const (
	// idleTime is how long after the server's last answer a client is taken to be between two transactions.
	idleTime = 500 * time.Millisecond
	// finishTimeout is how long a busy client can hold up a handover.
	finishTimeout = 4 * time.Second
)

func accept(listener net.Listener, serve func(net.Conn)) {
	for {
		conn, err := listener.Accept()
		if errors.Is(err, net.ErrClosed) {
			return
		}
		if err != nil {
			log.Printf("Accepting a client: %v", err)
			time.Sleep(redialDelay)
			continue
		}
		go serve(conn)
	}
}

// link copies between a client and a server.
type link struct {
	client, server net.Conn
	owner          *links
	// answeredAt is when the server last sent something. It is nil while the client waits for an answer.
	answeredAt atomic.Pointer[time.Time]
}

// carry returns once either side has hung up, and closes both.
func (l *link) carry() {
	go func() {
		_, _ = io.Copy(l.server, watchedReader{l.client, func() { l.answeredAt.Store(nil) }})
		l.close()
	}()
	_, _ = io.Copy(l.client, watchedReader{l.server, func() { l.answeredAt.Store(new(time.Now())) }})
	l.close()
}

func (l *link) close() {
	_ = l.client.Close()
	_ = l.server.Close()
	l.owner.open.Delete(l)
}

func (l *link) isIdle() bool {
	answeredAt := l.answeredAt.Load()
	return answeredAt != nil && time.Since(*answeredAt) > idleTime
}

// watchedReader calls onRead after each read.
type watchedReader struct {
	reader io.Reader
	onRead func()
}

func (w watchedReader) Read(buffer []byte) (int, error) {
	count, err := w.reader.Read(buffer)
	w.onRead()
	return count, err //nolint:wrapcheck // An io.Reader must return io.EOF itself.
}

// links is a set of open links.
type links struct {
	open sync.Map
}

func (s *links) add(client, server net.Conn) *link {
	added := &link{client: client, server: server, owner: s}
	s.open.Store(added, true)
	return added
}

// closeIf returns how many links stay open.
func (s *links) closeIf(matches func(*link) bool) (remaining int) {
	for key := range s.open.Range {
		if each, _ := key.(*link); matches(each) {
			each.close()
		} else {
			remaining++
		}
	}
	return remaining
}

func (s *links) closeAll() {
	s.closeIf(func(*link) bool { return true })
}

// closeWhenIdle closes each link between two transactions if it can. A connection pool replaces such a connection
// without failing a request.
func (s *links) closeWhenIdle() {
	began := time.Now()
	for s.closeIf((*link).isIdle) > 0 && time.Since(began) < finishTimeout {
		time.Sleep(redialDelay)
	}
	s.closeAll()
}
