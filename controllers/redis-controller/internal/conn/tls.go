package conn

import (
	"bytes"
	"context"
	"crypto/tls"
	"crypto/x509"
	"encoding/pem"
	"errors"
	"fmt"
	"net"
	"strings"

	"github.com/flotilla/flotilla/controllers/redis-controller/internal/protocol"
)

// ErrWrongCertificate means that a server presented a certificate which is not the cluster's.
var ErrWrongCertificate = errors.New("the server's certificate is not this cluster's")

// OverTLS returns a dialer that uses TLS whatever the stage is.
func (d Dialer) OverTLS(settings protocol.TLS) Dialer {
	d.tls = clientConfig(settings)
	return d
}

// DialSocket connects to a host and port, or to the absolute path of a Unix socket. It does not log in.
func (d Dialer) DialSocket(ctx context.Context, address string) (net.Conn, error) {
	ctx, cancel := context.WithTimeout(ctx, Timeout)
	defer cancel()

	network := "tcp"
	if strings.HasPrefix(address, "/") {
		network = "unix"
	}

	var dialer net.Dialer
	socket, err := dialer.DialContext(ctx, network, address)
	if err != nil {
		return nil, fmt.Errorf("opening a socket: %w", err)
	}
	if d.tls == nil || network == "unix" {
		return socket, nil
	}

	secured := tls.Client(socket, d.tls)
	if err := secured.HandshakeContext(ctx); err != nil {
		_ = socket.Close()
		return nil, fmt.Errorf("starting TLS: %w", err)
	}
	return secured, nil
}

// clientConfig accepts only the cluster's own certificates, and not all that their authority has signed. So no
// other holder of a company's certificate is sent our password. And an expired certificate does not keep the
// controller from delivering the next one.
func clientConfig(settings protocol.TLS) *tls.Config {
	return &tls.Config{
		// VerifyConnection takes the place of the usual checks.
		InsecureSkipVerify: true,
		VerifyConnection: func(state tls.ConnectionState) error {
			for _, trusted := range settings.Trusted() {
				if bytes.Equal(state.PeerCertificates[0].Raw, firstCertificate(trusted.Certificate)) {
					return nil
				}
			}
			return ErrWrongCertificate
		},
		GetClientCertificate: func(*tls.CertificateRequestInfo) (*tls.Certificate, error) {
			return keyPair(settings.Current)
		},
	}
}

// firstCertificate returns the first certificate of a chain in PEM, or nil.
func firstCertificate(chain string) []byte {
	block, rest := pem.Decode([]byte(chain))
	for block != nil && block.Type != "CERTIFICATE" {
		block, rest = pem.Decode(rest)
	}
	if block == nil {
		return nil
	}
	return block.Bytes
}

// ServerConfig returns the configuration with which an agent accepts TLS connections.
func ServerConfig(settings protocol.TLS) (*tls.Config, error) {
	certificate, err := keyPair(settings.Current)
	if err != nil {
		return nil, err
	}

	config := &tls.Config{Certificates: []tls.Certificate{*certificate}}
	if settings.ClientCertificates {
		config.ClientAuth = tls.RequireAndVerifyClientCert
		config.ClientCAs = x509.NewCertPool()
		config.ClientCAs.AppendCertsFromPEM([]byte(settings.Authorities()))
	}
	return config, nil
}

func keyPair(credentials protocol.Credentials) (*tls.Certificate, error) {
	pair, err := tls.X509KeyPair([]byte(credentials.Certificate), []byte(credentials.Key))
	if err != nil {
		return nil, fmt.Errorf("reading the certificate and its key: %w", err)
	}
	return &pair, nil
}
