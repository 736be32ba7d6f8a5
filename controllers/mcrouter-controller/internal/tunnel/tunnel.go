// Package tunnel is the sidecar of a proxy with TLS. The published builds of memcached
// cannot speak TLS to their servers, so the proxy dials loopback, and this does.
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
	// poll is well under the second after which the proxy loads the same change.
	poll        = 200 * time.Millisecond
	dialTimeout = 3 * time.Second
)

// HostsFile may lie beside the table. It maps hosts to the addresses to dial in their place.
const HostsFile = "hosts.json"

// Table maps each entrance to the host and port that it leads to.
type Table map[string]string

// Entrance returns where the tunnel to a server starts. It depends on nothing else, so
// that it never leads elsewhere while proxy and tunnel load a change at different times.
func Entrance(server string) netip.AddrPort {
	sum := sha256.Sum256([]byte(server))
	// Clear of 127.0.0.x, of the broadcast address, of the pod's own ports and of ephemeral ones.
	return netip.AddrPortFrom(netip.AddrFrom4([4]byte{127, 1 + sum[0]%254, sum[1], sum[2]}), 20000+binary.BigEndian.Uint16(sum[3:])%10000)
}

// Tunnels keeps open the entrances of a table.
type Tunnels struct {
	// TableFile holds a Table in JSON, and AuthorityFile the certificates that verify servers.
	TableFile, AuthorityFile string
	// CertificateFile and KeyFile, unless empty, are presented to servers that ask.
	CertificateFile, KeyFile string
	Log                      *slog.Logger

	open map[[2]string]net.Listener
}

// Run follows the table until ctx ends.
func (t *Tunnels) Run(ctx context.Context) {
	t.open = map[[2]string]net.Listener{}
	repeat(ctx, poll, t.Log, func() error { return t.follow(ctx) })
	for _, listener := range t.open {
		_ = listener.Close()
	}
}

// repeat calls step until ctx ends, and logs each fault once.
func repeat(ctx context.Context, every time.Duration, log *slog.Logger, step func() error) {
	last := ""
	for ticks := time.Tick(every); ; {
		if err := step(); err == nil {
			last = ""
		} else if err.Error() != last {
			last = err.Error()
			log.Error(last)
		}
		select {
		case <-ctx.Done():
			return
		case <-ticks:
		}
	}
}

// follow leaves the connections of a closed entrance alone: the proxy ends them.
func (t *Tunnels) follow(ctx context.Context) error {
	var table Table
	text, err := os.ReadFile(t.TableFile)
	if err == nil {
		err = json.Unmarshal(text, &table)
	}
	if err != nil {
		return fmt.Errorf("keeping the current tunnels: %w", err)
	}
	for key, listener := range t.open {
		if table[key[0]] != key[1] {
			_ = listener.Close()
			delete(t.open, key)
		}
	}
	var faults []error
	for entrance, server := range table {
		if key := [2]string{entrance, server}; t.open[key] == nil {
			listener, err := (&net.ListenConfig{}).Listen(ctx, "tcp", entrance)
			if faults = append(faults, err); err == nil {
				t.open[key] = listener
				go t.serve(ctx, listener, server)
			}
		}
	}
	return errors.Join(faults...)
}

func (t *Tunnels) serve(ctx context.Context, listener net.Listener, server string) {
	// The proxy tries a dead server every second, from each of its threads.
	complain := rate.Sometimes{Interval: time.Minute}
	for {
		near, err := listener.Accept()
		if errors.Is(err, net.ErrClosed) {
			return
		} else if err != nil {
			complain.Do(func() { t.Log.Error("Cannot accept", "server", server, "error", err) })
			time.Sleep(poll)
			continue
		}
		go func() {
			defer near.Close()
			far, err := t.dial(ctx, server)
			if err != nil {
				complain.Do(func() { t.Log.Error("Cannot connect", "server", server, "error", err) })
				return
			}
			defer far.Close()
			// When either side ends, so does the other.
			ended := make(chan struct{}, 2)
			for _, way := range [][2]net.Conn{{near, far}, {far, near}} {
				go func() {
					_, _ = io.Copy(way[0], way[1])
					ended <- struct{}{}
				}()
			}
			<-ended
		}()
	}
}

// dial reads the authorities each time, so that renewed ones count at once.
func (t *Tunnels) dial(ctx context.Context, server string) (net.Conn, error) {
	text, err := os.ReadFile(t.AuthorityFile)
	if err != nil {
		return nil, err
	}
	authorities := x509.NewCertPool()
	if !authorities.AppendCertsFromPEM(text) {
		return nil, fmt.Errorf("%s holds no certificate", t.AuthorityFile)
	}
	host, port, err := net.SplitHostPort(server)
	if err != nil {
		return nil, err
	}
	config := &tls.Config{RootCAs: authorities, ServerName: host}
	if t.CertificateFile != "" {
		pair, err := tls.LoadX509KeyPair(t.CertificateFile, t.KeyFile)
		if err != nil {
			return nil, fmt.Errorf("loading the client certificate: %w", err)
		}
		config.Certificates = []tls.Certificate{pair}
	}
	dialer := tls.Dialer{NetDialer: &net.Dialer{Timeout: dialTimeout}, Config: config}
	return dialer.DialContext(ctx, "tcp", net.JoinHostPort(t.addressOf(host), port))
}

// addressOf returns the address that HostsFile has for a host, or else the host.
func (t *Tunnels) addressOf(host string) string {
	text, err := os.ReadFile(filepath.Join(filepath.Dir(t.TableFile), HostsFile))
	if err != nil {
		return host
	}
	var addresses map[string]string
	if err := json.Unmarshal(text, &addresses); err != nil {
		return host
	}
	return cmp.Or(addresses[host], host)
}
