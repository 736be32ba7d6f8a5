package double

import (
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/x509"
	"crypto/x509/pkix"
	"encoding/pem"
	"net"
	"slices"
	"time"
)

// Keys are the credentials of one datacenter. One CA signs the certificates of its server and its clients.
type Keys struct {
	// CA is the CA's certificate, in PEM.
	CA []byte
	// Server is the server's keyfile: its certificate and its private key, in PEM.
	Server    []byte
	JWTSecret []byte
	User      string
	Password  string

	caTemplate *x509.Certificate
	caKey      *ecdsa.PrivateKey
}

// NewKeys generates the keys for a server that has those DNS names, and the loopback address.
func NewKeys(names ...string) Keys {
	keys := Keys{
		// The line break catches a client that trims the secret.
		JWTSecret:  []byte(rand.Text() + "\n"),
		User:       "root",
		Password:   rand.Text(),
		caTemplate: &x509.Certificate{IsCA: true, BasicConstraintsValid: true, KeyUsage: x509.KeyUsageCertSign},
		caKey:      newPrivateKey(),
	}

	keys.CA = keys.sign(keys.caTemplate, keys.caKey)
	keys.Server = keys.newKeyfile(&x509.Certificate{
		DNSNames:    names,
		IPAddresses: []net.IP{net.IPv4(127, 0, 0, 1)},
		ExtKeyUsage: []x509.ExtKeyUsage{x509.ExtKeyUsageServerAuth},
	})
	return keys
}

// NewClientKeyfile issues a client certificate that the datacenter accepts, and returns it with its key.
func (k Keys) NewClientKeyfile() []byte {
	return k.newKeyfile(&x509.Certificate{ExtKeyUsage: []x509.ExtKeyUsage{x509.ExtKeyUsageClientAuth}})
}

func (k Keys) newKeyfile(template *x509.Certificate) []byte {
	key := newPrivateKey()
	keyBlock := &pem.Block{Type: "EC PRIVATE KEY", Bytes: must(x509.MarshalECPrivateKey(key))}
	return slices.Concat(k.sign(template, key), pem.EncodeToMemory(keyBlock))
}

// sign completes template with a subject and a validity period, and returns the certificate in PEM.
func (k Keys) sign(template *x509.Certificate, key *ecdsa.PrivateKey) []byte {
	template.Subject = pkix.Name{CommonName: rand.Text()}
	template.NotBefore = time.Now().Add(-time.Hour)
	template.NotAfter = time.Now().AddDate(1, 0, 0)

	der := must(x509.CreateCertificate(rand.Reader, template, k.caTemplate, &key.PublicKey, k.caKey))
	return pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: der})
}

func newPrivateKey() *ecdsa.PrivateKey {
	return must(ecdsa.GenerateKey(elliptic.P256(), rand.Reader))
}

// must is for calls that cannot fail with the arguments that this package gives them.
func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}
