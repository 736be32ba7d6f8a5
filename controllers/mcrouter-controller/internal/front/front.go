// Package front stands between clients and memcached's proxy, for the two things that the proxy gives a script no way
// to answer: flush_all, at which it closes the connection, and the binary protocol, for which it waits for ever.
//
// It runs in the sidecar of the routers whose spec asks for either, and passes everything else on unchanged.
//
// Start with Server in this file.
package front

import (
	"bufio"
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"net"
	"time"
)

const (
	// timeout is how long the proxy or a server can take to accept a connection, or to answer.
	timeout = time.Second
	// retryInterval is the pause before the proxy is tried again, or after a failure to accept.
	retryInterval = 100 * time.Millisecond
	// bufferBytes is well above the longest line that the proxy accepts with a value after it.
	bufferBytes = 4096
)

// Server serves the clients of one proxy.
type Server struct {
	// Address is where clients connect.
	Address string
	// TLS is nil for clients without TLS.
	TLS *tls.Config
	// ProxyAddress is where the proxy listens, without TLS.
	ProxyAddress string
	// FlushFile holds a FlushPlan as JSON. It is read for each flush.
	FlushFile string

	Log *slog.Logger
}

// Run serves until ctx ends.
func (s *Server) Run(ctx context.Context) error {
	// A pod is Ready once its port is open, so that has to wait for the proxy.
	s.awaitProxy(ctx)

	listener, err := (&net.ListenConfig{}).Listen(ctx, "tcp", s.Address)
	if err != nil {
		return fmt.Errorf("listening for clients: %w", err)
	}
	if s.TLS != nil {
		listener = tls.NewListener(listener, s.TLS)
	}
	context.AfterFunc(ctx, func() { _ = listener.Close() })

	for {
		client, err := listener.Accept()
		switch {
		case errors.Is(err, net.ErrClosed):
			return nil
		case err != nil:
			s.Log.Error("Cannot accept a client", "error", err)
			time.Sleep(retryInterval)
		default:
			go s.serve(ctx, client)
		}
	}
}

func (s *Server) awaitProxy(ctx context.Context) {
	for ctx.Err() == nil {
		if conn, err := dial(ctx, s.ProxyAddress); err == nil {
			_ = conn.Close()
			return
		}
		time.Sleep(retryInterval)
	}
}

func dial(ctx context.Context, address string) (net.Conn, error) {
	conn, err := (&net.Dialer{Timeout: timeout}).DialContext(ctx, "tcp", address)
	if err != nil {
		return nil, fmt.Errorf("connecting to %s: %w", address, err)
	}
	return conn, nil
}

// serve handles one client until it leaves. An error only ends the connection, as it would at the proxy.
func (s *Server) serve(ctx context.Context, client net.Conn) {
	defer client.Close()
	requests := bufio.NewReaderSize(client, bufferBytes)

	first, err := requests.Peek(1)
	if err != nil {
		return
	}
	if first[0] == binaryRequestMagic {
		refuseBinary(client, requests)
		return
	}

	for {
		words, err := s.relay(ctx, client, requests)
		if errors.Is(err, errBadSize) {
			_, _ = io.WriteString(client, "CLIENT_ERROR bad command line format\r\n")
		}
		if err != nil {
			return
		}
		if _, err := io.WriteString(client, s.flush(ctx, words)); err != nil {
			return
		}
	}
}

// relay connects a client to the proxy up to its next flush_all, whose words it returns. By then, every earlier request
// has taken effect and has been answered.
func (s *Server) relay(ctx context.Context, client net.Conn, requests *bufio.Reader) ([]string, error) {
	proxy, err := dial(ctx, s.ProxyAddress)
	if err != nil {
		return nil, err
	}
	defer proxy.Close()

	repliesEnded := make(chan struct{})
	go func() {
		defer close(repliesEnded)
		_, _ = io.Copy(client, proxy)
		// If the proxy has closed the connection by itself, this ends the wait for the client's next request.
		_ = client.SetReadDeadline(time.Now())
		_ = proxy.Close()
	}()

	words, err := forwardUntilFlush(proxy, requests)
	if err == nil || errors.Is(err, errBadSize) {
		// The front does not parse replies. The proxy shows that it has sent them all by closing the connection.
		_, _ = io.WriteString(proxy, "quit\r\n")
	} else if tcp, ok := proxy.(*net.TCPConn); ok {
		// The client may have left in the middle of a value, which nothing may be added to.
		_ = tcp.CloseWrite()
	}

	<-repliesEnded
	_ = client.SetReadDeadline(time.Time{})
	return words, err
}
