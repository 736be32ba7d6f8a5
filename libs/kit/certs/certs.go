// Package certs handles TLS certificates. [Load] reads and checks those that a user provides in a
// Secret. [Issue] makes those with which the pods of one resource authenticate each other.
package certs

import (
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/x509"
	"crypto/x509/pkix"
	"encoding/pem"
	"fmt"
	"time"
)

// Request describes a certificate.
type Request struct {
	// Name is its common name, and Hosts are the names that a server has.
	Name  string
	Hosts []string
	// Server and Client say which end of a connection may present it.
	Server, Client bool
}

// Pair is a certificate and its key, in PEM.
type Pair struct{ Certificate, Key []byte }

// Issue makes a new authority and has it sign each request. The authority's key is thrown
// away, so it vouches for nobody else, ever. Nothing expires: to revoke, replace the whole set.
func Issue(name string, requests ...Request) (authority []byte, pairs []Pair, err error) {
	signer, err := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	if err != nil {
		return nil, nil, fmt.Errorf("making the key of authority %s: %w", name, err)
	}
	root := template(name + " authority")
	root.IsCA = true
	root.MaxPathLenZero = true
	root.KeyUsage = x509.KeyUsageCertSign
	encoded, err := x509.CreateCertificate(rand.Reader, root, root, signer.Public(), signer)
	if err != nil {
		return nil, nil, fmt.Errorf("signing authority %s: %w", name, err)
	}
	// Only the parsed form has the key's identifier, which strict clients look for in what it signs.
	root, err = x509.ParseCertificate(encoded)
	if err != nil {
		return nil, nil, fmt.Errorf("reading authority %s: %w", name, err)
	}

	for _, request := range requests {
		pair, err := sign(request, root, signer)
		if err != nil {
			return nil, nil, fmt.Errorf("issuing certificate %s: %w", request.Name, err)
		}
		pairs = append(pairs, pair)
	}
	return inPEM("CERTIFICATE", encoded), pairs, nil
}

func sign(request Request, root *x509.Certificate, signer *ecdsa.PrivateKey) (Pair, error) {
	leaf := template(request.Name)
	leaf.DNSNames = request.Hosts
	leaf.KeyUsage = x509.KeyUsageDigitalSignature
	if request.Server {
		leaf.ExtKeyUsage = append(leaf.ExtKeyUsage, x509.ExtKeyUsageServerAuth)
	}
	if request.Client {
		leaf.ExtKeyUsage = append(leaf.ExtKeyUsage, x509.ExtKeyUsageClientAuth)
	}

	key, err := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	if err != nil {
		return Pair{}, fmt.Errorf("generating the key: %w", err)
	}
	certificate, err := x509.CreateCertificate(rand.Reader, leaf, root, key.Public(), signer)
	if err != nil {
		return Pair{}, fmt.Errorf("signing: %w", err)
	}
	private, err := x509.MarshalPKCS8PrivateKey(key)
	if err != nil {
		return Pair{}, fmt.Errorf("encoding the key: %w", err)
	}
	return Pair{Certificate: inPEM("CERTIFICATE", certificate), Key: inPEM("PRIVATE KEY", private)}, nil
}

func template(name string) *x509.Certificate {
	return &x509.Certificate{
		Subject:               pkix.Name{CommonName: name},
		BasicConstraintsValid: true,
		// A node's clock may be behind.
		NotBefore: time.Now().Add(-24 * time.Hour),
		// This date stands for never: https://www.rfc-editor.org/rfc/rfc5280#section-4.1.2.5
		NotAfter: time.Date(9999, time.December, 31, 23, 59, 59, 0, time.UTC),
	}
}

func inPEM(kind string, encoded []byte) []byte {
	return pem.EncodeToMemory(&pem.Block{Type: kind, Bytes: encoded})
}
