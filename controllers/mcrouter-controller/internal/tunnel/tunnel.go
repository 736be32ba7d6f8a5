// Package tunnel is the sidecar of a router with TLS. The published builds of memcached's proxy cannot use TLS
// towards their servers. So the proxy connects to a loopback address for each server, and the sidecar forwards that
// connection over TLS.
//
// Start with Forwarder in this file. Renewer, in renew.go, does the sidecar's other job.
package tunnel

import (
	"cmp"
	"context"
	"crypto/sha256"
	"crypto/tls"
	"crypto/x509"
	"encoding/binary"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"net"
	"net/netip"
	"os"
	"path/filepath"
	"time"

	"golang.org/x/time/rate"
)

const (
	// tablePollInterval is well under the second after which the proxy loads the same change.
	tablePollInterval = 200 * time.Millisecond
	dialTimeout       = 3 * time.Second
)

// HostsFile is an optional JSON file beside the table. It maps host names to the addresses to dial in their place.
const HostsFile = "hosts.json"

// Table maps the local address of each tunnel to the host and port of its server.
type Table map[string]string

// LocalAddress returns the loopback address of the tunnel to a server. It is a hash of the server alone, so it
// never leads to another server while the proxy and the sidecar load a change at different times.
func LocalAddress(server string) netip.AddrPort {
	sum := sha256.Sum256([]byte(server))

	// The second byte avoids 127.0.0.x and the broadcast address.
	ip := netip.AddrFrom4([4]byte{127, 1 + sum[0]%254, sum[1], sum[2]})
	// The range is above the pod's own ports, and below the ephemeral ones.
	port := 20000 + binary.BigEndian.Uint16(sum[3:])%10000
	return netip.AddrPortFrom(ip, port)
}

// Forwarder keeps a tunnel open for each entry of a Table.
type Forwarder struct {
	// TableFile holds the Table as JSON.
	TableFile string
	// CAFile holds the certificates that verify servers.
	CAFile string
	// CertificateFile and KeyFile, if set, are presented to servers that ask for a client certificate.
	CertificateFile string
	KeyFile         string

	Log *slog.Logger

	listeners map[tableEntry]net.Listener
}

type tableEntry struct {
	local  string
	server string
}

// Run follows the changes of the table until ctx ends.
func (f *Forwarder) Run(ctx context.Context) {
	f.listeners = map[tableEntry]net.Listener{}
	poll(ctx, tablePollInterval, f.Log, f.syncListeners)

	for _, listener := range f.listeners {
		_ = listener.Close()
	}
}

// syncListeners opens and closes listeners to match the table. It leaves established connections alone, because
// the proxy closes those when it loads the same change.
func (f *Forwarder) syncListeners(ctx context.Context) error {
	table, err := readStringMap(f.TableFile)
	if err != nil {
		return fmt.Errorf("keeping the current tunnels: %w", err)
	}

	for entry, listener := range f.listeners {
		if table[entry.local] != entry.server {
			_ = listener.Close()
			delete(f.listeners, entry)
		}
	}

	var errs []error
	for local, server := range table {
		entry := tableEntry{local: local, server: server}
		if f.listeners[entry] != nil {
			continue
		}
		listener, err := (&net.ListenConfig{}).Listen(ctx, "tcp", local)
		if err != nil {
			errs = append(errs, fmt.Errorf("opening the tunnel to %s: %w", server, err))
			continue
		}
		f.listeners[entry] = listener
		go f.serve(ctx, listener, server)
	}
	return errors.Join(errs...)
}

// serve forwards each connection to server, until the listener is closed.
func (f *Forwarder) serve(ctx context.Context, listener net.Listener, server string) {
	// Each thread of the proxy tries a dead server every second, which would flood the log.
	limiter := rate.Sometimes{Interval: time.Minute}
	logError := func(message string, err error) {
		limiter.Do(func() { f.Log.Error(message, "server", server, "error", err) })
	}

	for {
		proxyConn, err := listener.Accept()
		if errors.Is(err, net.ErrClosed) {
			return
		}
		if err != nil {
			logError("Cannot accept", err)
			time.Sleep(tablePollInterval)
			continue
		}

		go func() {
			defer proxyConn.Close()
			serverConn, err := f.dial(ctx, server)
			if err != nil {
				logError("Cannot connect", err)
				return
			}
			defer serverConn.Close()
			copyBothWays(proxyConn, serverConn)
		}()
	}
}

// copyBothWays returns as soon as either direction ends. Closing the connections then ends the other.
func copyBothWays(a, b net.Conn) {
	done := make(chan struct{}, 2)
	copyOneWay := func(to, from net.Conn) {
		_, _ = io.Copy(to, from)
		done <- struct{}{}
	}

	go copyOneWay(a, b)
	go copyOneWay(b, a)
	<-done
}

func (f *Forwarder) dial(ctx context.Context, server string) (net.Conn, error) {
	host, port, err := net.SplitHostPort(server)
	if err != nil {
		return nil, fmt.Errorf("parsing the server's address: %w", err)
	}
	config, err := f.tlsConfig(host)
	if err != nil {
		return nil, err
	}

	address := net.JoinHostPort(f.addressOf(host), port)
	dialer := tls.Dialer{NetDialer: &net.Dialer{Timeout: dialTimeout}, Config: config}
	conn, err := dialer.DialContext(ctx, "tcp", address)
	if err != nil {
		return nil, fmt.Errorf("connecting to %s: %w", address, err)
	}
	return conn, nil
}

// tlsConfig reads the files for each connection, so that renewed certificates are used at once.
func (f *Forwarder) tlsConfig(serverName string) (*tls.Config, error) {
	caPEM, err := os.ReadFile(f.CAFile)
	if err != nil {
		return nil, fmt.Errorf("reading the CA certificates: %w", err)
	}
	roots := x509.NewCertPool()
	if !roots.AppendCertsFromPEM(caPEM) {
		return nil, fmt.Errorf("%s holds no certificate", f.CAFile)
	}

	config := &tls.Config{RootCAs: roots, ServerName: serverName}
	if f.CertificateFile != "" {
		pair, err := tls.LoadX509KeyPair(f.CertificateFile, f.KeyFile)
		if err != nil {
			return nil, fmt.Errorf("loading the client certificate: %w", err)
		}
		config.Certificates = []tls.Certificate{pair}
	}
	return config, nil
}

// addressOf returns the address that HostsFile has for a host, or else the host itself.
func (f *Forwarder) addressOf(host string) string {
	addresses, err := readStringMap(filepath.Join(filepath.Dir(f.TableFile), HostsFile))
	if err != nil {
		return host
	}
	return cmp.Or(addresses[host], host)
}

// readStringMap reads a JSON object whose values are strings.
func readStringMap(file string) (map[string]string, error) {
	text, err := os.ReadFile(file)
	if err != nil {
		return nil, fmt.Errorf("reading JSON: %w", err)
	}
	var values map[string]string
	if err := json.Unmarshal(text, &values); err != nil {
		return nil, fmt.Errorf("decoding %s: %w", file, err)
	}
	return values, nil
}
