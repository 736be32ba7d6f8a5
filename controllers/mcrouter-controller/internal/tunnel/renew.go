package tunnel

import (
	"bufio"
	"bytes"
	"context"
	"crypto/tls"
	"fmt"
	"io"
	"log/slog"
	"net"
	"strings"
	"time"
)

const certificatePollInterval = time.Second

// Renewer tells the proxy in its pod to reload its certificate when the files change.
type Renewer struct {
	CertificateFile string
	KeyFile         string
	// AdminAddress is where the proxy accepts memcached's own commands.
	AdminAddress string

	Log *slog.Logger

	// loadedChain is the certificate chain that the proxy loaded last.
	loadedChain []byte
}

// Run watches the certificate until ctx ends.
func (r *Renewer) Run(ctx context.Context) {
	poll(ctx, certificatePollInterval, r.Log, r.reloadIfChanged)
}

func (r *Renewer) reloadIfChanged(ctx context.Context) error {
	// Check the pair first, because memcached drops its key if it is given a certificate that does not match.
	pair, err := tls.LoadX509KeyPair(r.CertificateFile, r.KeyFile)
	if err != nil {
		return fmt.Errorf("keeping the current certificate: %w", err)
	}
	chain := bytes.Join(pair.Certificate, nil)
	if bytes.Equal(chain, r.loadedChain) {
		return nil
	}

	if err := r.sendRefreshCerts(ctx); err != nil {
		return err
	}
	r.loadedChain = chain
	r.Log.Info("The proxy loaded the certificate", "notAfter", pair.Leaf.NotAfter)
	return nil
}

func (r *Renewer) sendRefreshCerts(ctx context.Context) error {
	dialer := net.Dialer{Timeout: dialTimeout}
	conn, err := dialer.DialContext(ctx, "tcp", r.AdminAddress)
	if err != nil {
		return fmt.Errorf("waiting for the proxy: %w", err)
	}
	defer conn.Close()
	_ = conn.SetDeadline(time.Now().Add(dialTimeout))

	if _, err := io.WriteString(conn, "refresh_certs\r\n"); err != nil {
		return fmt.Errorf("sending refresh_certs to the proxy: %w", err)
	}
	// A failed read shows as a reply that is empty or cut short.
	reply, _ := bufio.NewReader(conn).ReadString('\n')
	if strings.TrimSpace(reply) != "OK" {
		return fmt.Errorf("the proxy did not load the certificate: %q", reply)
	}
	return nil
}
