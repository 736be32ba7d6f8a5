package front

import (
	"crypto/tls"
	"crypto/x509"
	"fmt"
	"os"
	"sync/atomic"
)

// TLSConfig returns the settings for clients with TLS. If caFile is not empty, they need a certificate from that
// authority. It is read once, because a change of it replaces the pod.
func TLSConfig(certificateFile, keyFile, caFile string) (*tls.Config, error) {
	var lastGood atomic.Pointer[tls.Certificate]
	// The files are read for each connection, so that a renewed certificate is used at once.
	load := func(*tls.ClientHelloInfo) (*tls.Certificate, error) {
		pair, err := tls.LoadX509KeyPair(certificateFile, keyFile)
		if err == nil {
			lastGood.Store(&pair)
		}
		if current := lastGood.Load(); current != nil {
			return current, nil
		}
		return nil, fmt.Errorf("loading the certificate: %w", err)
	}
	if _, err := load(nil); err != nil {
		return nil, err
	}

	config := &tls.Config{GetCertificate: load}
	if caFile == "" {
		return config, nil
	}

	caPEM, err := os.ReadFile(caFile)
	if err != nil {
		return nil, fmt.Errorf("reading the clients' authority: %w", err)
	}
	config.ClientAuth = tls.RequireAndVerifyClientCert
	config.ClientCAs = x509.NewCertPool()
	if !config.ClientCAs.AppendCertsFromPEM(caPEM) {
		return nil, fmt.Errorf("%s holds no certificate", caFile)
	}
	return config, nil
}
