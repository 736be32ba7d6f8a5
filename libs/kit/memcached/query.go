package memcached

import (
	"bufio"
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"io"
	"net"
	"strings"
	"time"
)

const (
	queryTimeout = 2 * time.Second
	maxReply     = 1 << 20
)

// Server is a memcached or a router, as a controller reaches it.
type Server struct {
	Address string
	TLS     bool
	// Identity is presented to a server that asks for a certificate. It may be nil.
	Identity *tls.Certificate
}

// Query is Server.Query for a server without TLS.
func Query(ctx context.Context, address, command string) ([]string, error) {
	return Server{Address: address}.Query(ctx, command)
}

// Query sends one command and returns the lines of its reply, without the closing
// END. It gives up after two seconds.
func (s Server) Query(ctx context.Context, command string) ([]string, error) {
	ctx, cancel := context.WithTimeout(ctx, queryTimeout)
	defer cancel()
	conn, err := s.dial(ctx)
	if err != nil {
		return nil, err
	}
	defer conn.Close()
	defer context.AfterFunc(ctx, func() { _ = conn.SetDeadline(time.Now()) })()

	if _, err := io.WriteString(conn, command+"\r\n"); err != nil {
		return nil, fmt.Errorf("sending the command: %w", err)
	}
	return readReply(bufio.NewScanner(io.LimitReader(conn, maxReply)))
}

func (s Server) dial(ctx context.Context) (net.Conn, error) {
	dial := (&net.Dialer{}).DialContext
	if s.TLS {
		// Controllers send nothing secret, and have to reach a server whose certificate has
		// expired in order to renew it. Presents checks which one it has.
		config := &tls.Config{InsecureSkipVerify: true}
		if s.Identity != nil {
			config.Certificates = []tls.Certificate{*s.Identity}
		}
		dial = (&tls.Dialer{Config: config}).DialContext
	}

	conn, err := dial(ctx, "tcp", s.Address)
	if err != nil {
		return nil, fmt.Errorf("connecting: %w", err)
	}
	return conn, nil
}

func readReply(scanner *bufio.Scanner) ([]string, error) {
	var lines []string
	for scanner.Scan() {
		line := scanner.Text()
		word, _, _ := strings.Cut(line, " ")
		switch {
		case word == "END":
			return lines, nil
		case len(lines) > 0, word == "STAT", word == "VALUE":
			lines = append(lines, line)
		case strings.HasSuffix(word, "ERROR"):
			return nil, fmt.Errorf("the server answered %.100q", line)
		default:
			return []string{line}, nil
		}
	}
	return nil, errors.Join(scanner.Err(), io.ErrUnexpectedEOF)
}
