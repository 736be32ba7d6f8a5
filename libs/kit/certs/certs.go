// Package certs handles TLS certificates. [Load] reads and checks those that a user provides in a
// Secret. [Issue] makes those with which the pods of one resource authenticate each other. An
// [Authority] is for certificates that clients verify too, and that are renewed.
package certs

import (
	"crypto"
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/x509"
	"crypto/x509/pkix"
	"encoding/pem"
	"fmt"
	"time"
)

// never is the date that stands for no expiry: https://www.rfc-editor.org/rfc/rfc5280#section-4.1.2.5
var never = time.Date(9999, time.December, 31, 23, 59, 59, 0, time.UTC)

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
	now := time.Now()
	root, err := newAuthority(name+" authority", now, never)
	if err != nil {
		return nil, nil, err
	}

	for _, request := range requests {
		pair, err := root.sign(request, now, never)
		if err != nil {
			return nil, nil, fmt.Errorf("issuing certificate %s: %w", request.Name, err)
		}
		pairs = append(pairs, pair)
	}
	return root.Certificate(), pairs, nil
}

func (a Authority) sign(request Request, now, expiry time.Time) (Pair, error) {
	leaf := template(request.Name, now, expiry)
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
	certificate, err := x509.CreateCertificate(rand.Reader, leaf, a.certificate, key.Public(), a.key)
	if err != nil {
		return Pair{}, fmt.Errorf("signing: %w", err)
	}
	return encodePair(certificate, key)
}

func template(name string, now, expiry time.Time) *x509.Certificate {
	// A longer common name is not valid: https://www.rfc-editor.org/rfc/rfc5280#appendix-A.1
	const maxNameLength = 64

	return &x509.Certificate{
		Subject:               pkix.Name{CommonName: name[:min(len(name), maxNameLength)]},
		BasicConstraintsValid: true,
		// A node's clock may be behind.
		NotBefore: now.Add(-24 * time.Hour),
		NotAfter:  expiry,
	}
}

func encodePair(certificate []byte, key crypto.Signer) (Pair, error) {
	private, err := x509.MarshalPKCS8PrivateKey(key)
	if err != nil {
		return Pair{}, fmt.Errorf("encoding the key: %w", err)
	}
	return Pair{Certificate: inPEM("CERTIFICATE", certificate), Key: inPEM("PRIVATE KEY", private)}, nil
}

func inPEM(kind string, encoded []byte) []byte {
	return pem.EncodeToMemory(&pem.Block{Type: kind, Bytes: encoded})
}
