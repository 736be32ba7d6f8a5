package load

import (
	"crypto/tls"
	"crypto/x509"
	"errors"
	"fmt"
)

// Settings say how the writers connect. A suite sends them to test-client as lines of JSON, and the last one counts.
type Settings struct {
	// Passwords are tried in turn for the default user, unless there is a Secret.
	Passwords []string
	// Secret is the data of a connection Secret.
	Secret map[string][]byte
	// IgnoreLogin takes only TLS from the Secret, and tries Passwords all the same.
	IgnoreLogin bool
	// ServiceOnly leaves Sentinel out, for a cluster that does not always have one.
	ServiceOnly bool
	// MasterService and SentinelService, if they are set, replace the names of the cluster's own Services.
	MasterService   string
	SentinelService string
	// NoDNS reads a pod's address from the name that Sentinel gives, for a cluster whose DNS is down.
	NoDNS bool
	// Data is what "shards fill" writes, and "shards verify" expects.
	Data Data
}

// TLSConfig returns how a connection Secret says to verify the server with a host name. It is nil for plaintext.
func TLSConfig(secret map[string][]byte, hostName string) (*tls.Config, error) {
	if string(secret["ssl"]) != "true" {
		return nil, nil
	}

	config := &tls.Config{ServerName: hostName, RootCAs: x509.NewCertPool()}
	if !config.RootCAs.AppendCertsFromPEM(secret["ca.crt"]) {
		return nil, errors.New("the connection Secret has no ca.crt")
	}
	if len(secret["tls.crt"]) > 0 {
		pair, err := tls.X509KeyPair(secret["tls.crt"], secret["tls.key"])
		if err != nil {
			return nil, fmt.Errorf("reading the client certificate: %w", err)
		}
		config.Certificates = []tls.Certificate{pair}
	}
	return config, nil
}
