package memcached

import (
	"bufio"
	"context"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"fmt"
	"io"
	"net"
	"strings"
	"time"
)

const (
	queryTimeout  = 2 * time.Second
	maxReplyBytes = 1 << 20
)

// Server says how a controller reaches a memcached or a router.
type Server struct {
	Address string
	TLS     bool
	// Identity is the client certificate for a server that asks for one. It may be nil.
	Identity *tls.Certificate
}

// Query is Server.Query for a server without TLS.
func Query(ctx context.Context, address, command string) ([]string, error) {
	return Server{Address: address}.Query(ctx, command)
}

// Query opens a connection, sends one command, and returns the lines of the reply without a closing
// END. It gives up after two seconds.
func (s Server) Query(ctx context.Context, command string) ([]string, error) {
	replies, err := s.QueryAll(ctx, command)
	if err != nil {
		return nil, err
	}
	return replies[0], nil
}

// QueryAll is Query for several commands, which share the connection and the two seconds. It returns a reply for each.
func (s Server) QueryAll(ctx context.Context, commands ...string) ([][]string, error) {
	ctx, cancel := context.WithTimeout(ctx, queryTimeout)
	defer cancel()

	conn, err := s.Dial(ctx)
	if err != nil {
		return nil, err
	}
	defer conn.Close()

	// Reads and writes take no context, but a deadline in the past interrupts them.
	stop := context.AfterFunc(ctx, func() { _ = conn.SetDeadline(time.Now()) })
	defer stop()

	var replies [][]string
	for _, command := range commands {
		if _, err := io.WriteString(conn, command+"\r\n"); err != nil {
			return nil, fmt.Errorf("sending the command: %w", err)
		}
		reply, err := readReply(io.LimitReader(conn, maxReplyBytes))
		if err != nil {
			return nil, err
		}
		replies = append(replies, reply)
	}
	return replies, nil
}

// Presents reports whether a server with TLS uses that certificate.
func (s Server) Presents(ctx context.Context, certificate *x509.Certificate) (bool, error) {
	ctx, cancel := context.WithTimeout(ctx, queryTimeout)
	defer cancel()

	conn, err := s.Dial(ctx)
	if err != nil {
		return false, err
	}
	defer conn.Close()

	tlsConn, ok := conn.(*tls.Conn)
	if !ok {
		return false, errors.New("the server does not speak TLS")
	}
	presented := tlsConn.ConnectionState().PeerCertificates[0]
	return presented.Equal(certificate), nil
}

// Dial opens a connection, for a caller that speaks the protocol itself.
func (s Server) Dial(ctx context.Context) (net.Conn, error) {
	dial := (&net.Dialer{}).DialContext
	if s.TLS {
		dial = (&tls.Dialer{Config: s.tlsConfig()}).DialContext
	}

	conn, err := dial(ctx, "tcp", s.Address)
	if err != nil {
		return nil, fmt.Errorf("connecting: %w", err)
	}
	return conn, nil
}

// tlsConfig does not verify the server. Controllers send nothing secret, and they have to reach a
// server whose certificate has expired in order to renew it. Presents checks which one it has.
func (s Server) tlsConfig() *tls.Config {
	config := &tls.Config{InsecureSkipVerify: true}
	if s.Identity != nil {
		config.Certificates = []tls.Certificate{*s.Identity}
	}
	return config
}

// readReply reads either a single line, or the STAT or VALUE lines and their data up to END.
func readReply(reader io.Reader) ([]string, error) {
	var lines []string

	scanner := bufio.NewScanner(reader)
	for scanner.Scan() {
		line := scanner.Text()
		firstWord, _, _ := strings.Cut(line, " ")
		isMultiline := len(lines) > 0 || firstWord == "STAT" || firstWord == "VALUE"

		switch {
		case firstWord == "END":
			return lines, nil
		case isMultiline:
			lines = append(lines, line)
		case strings.HasSuffix(firstWord, "ERROR"):
			// That is ERROR, CLIENT_ERROR or SERVER_ERROR.
			return nil, fmt.Errorf("the server answered %.100q", line)
		default:
			return []string{line}, nil
		}
	}
	return nil, errors.Join(scanner.Err(), io.ErrUnexpectedEOF)
}
