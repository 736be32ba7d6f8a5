package certs

import (
	"bytes"
	"crypto"
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"fmt"
	"slices"
	"time"
)

// The lifetimes of an Authority and of what it issues. Each is renewed after two thirds of that.
const (
	authorityLifetime   = 10 * certificateLifetime
	certificateLifetime = 365 * 24 * time.Hour
)

// Authority is a certificate authority whose key is kept, so that it can renew what it has issued.
type Authority struct {
	certificate *x509.Certificate
	key         crypto.Signer
}

// NewAuthority makes an authority.
func NewAuthority(name string, now time.Time) (Authority, error) {
	// While one authority replaces another, clients trust both, and some tell them apart by name alone.
	uniqueName := rand.Text()[:8] + " " + name
	return newAuthority(uniqueName, now, now.Add(authorityLifetime))
}

func newAuthority(name string, now, expiry time.Time) (Authority, error) {
	key, err := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	if err != nil {
		return Authority{}, fmt.Errorf("making the key of authority %s: %w", name, err)
	}
	return selfSign(name, key, now, expiry)
}

func selfSign(name string, key crypto.Signer, now, expiry time.Time) (Authority, error) {
	root := template(name, now, expiry)
	root.IsCA = true
	root.MaxPathLenZero = true
	root.KeyUsage = x509.KeyUsageCertSign
	encoded, err := x509.CreateCertificate(rand.Reader, root, root, key.Public(), key)
	if err != nil {
		return Authority{}, fmt.Errorf("signing authority %s: %w", name, err)
	}

	// Only the parsed form has the key's identifier, which strict clients look for in what it signs.
	certificate, err := x509.ParseCertificate(encoded)
	if err != nil {
		return Authority{}, fmt.Errorf("reading authority %s: %w", name, err)
	}
	return Authority{certificate: certificate, key: key}, nil
}

// ParseAuthority reads what Encode returned.
func ParseAuthority(pair Pair) (Authority, error) {
	parsed, err := tls.X509KeyPair(pair.Certificate, pair.Key)
	if err != nil {
		return Authority{}, fmt.Errorf("reading the authority: %w", err)
	}

	key, canSign := parsed.PrivateKey.(crypto.Signer)
	if !canSign || !parsed.Leaf.IsCA {
		return Authority{}, errors.New("the certificate is not that of an authority")
	}
	return Authority{certificate: parsed.Leaf, key: key}, nil
}

// Encode returns the authority with its key.
func (a Authority) Encode() (Pair, error) {
	return encodePair(a.certificate.Raw, a.key)
}

// Certificate returns what clients trust, in PEM.
func (a Authority) Certificate() []byte {
	return inPEM("CERTIFICATE", a.certificate.Raw)
}

// Renewed returns the authority with a new lifetime if that is due, and otherwise as it is. It keeps its name and
// key, so clients that have the earlier certificate accept what it issues until that one expires.
func (a Authority) Renewed(now time.Time) (Authority, error) {
	if !isDue(a.certificate, now) {
		return a, nil
	}
	return selfSign(a.certificate.Subject.CommonName, a.key, now, now.Add(authorityLifetime))
}

// Ensure returns current if this authority issued it for that request, and it is not due for renewal.
// Otherwise it issues a new certificate. current can be empty.
func (a Authority) Ensure(current Pair, request Request, now time.Time) (Pair, error) {
	if a.stillFits(current, request, now) {
		return current, nil
	}

	pair, err := a.sign(request, now, now.Add(certificateLifetime))
	if err != nil {
		return Pair{}, fmt.Errorf("issuing certificate %s: %w", request.Name, err)
	}
	return pair, nil
}

func (a Authority) stillFits(pair Pair, request Request, now time.Time) bool {
	parsed, err := tls.X509KeyPair(pair.Certificate, pair.Key)
	if err != nil {
		return false
	}

	leaf := parsed.Leaf
	return a.Issued(leaf) && slices.Equal(leaf.DNSNames, request.Hosts) && !isDue(leaf, now)
}

// Issued reports whether a certificate is from this authority. Another can have the same key under a different name.
func (a Authority) Issued(certificate *x509.Certificate) bool {
	hasOurName := bytes.Equal(certificate.RawIssuer, a.certificate.RawSubject)
	return hasOurName && certificate.CheckSignatureFrom(a.certificate) == nil
}

func isDue(certificate *x509.Certificate, now time.Time) bool {
	lifetime := certificate.NotAfter.Sub(certificate.NotBefore)
	return certificate.NotAfter.Sub(now) < lifetime/3
}
