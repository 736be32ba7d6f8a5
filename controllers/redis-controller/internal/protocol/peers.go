package protocol

import (
	"crypto/ed25519"
	"crypto/sha256"
	"crypto/x509"
	"crypto/x509/pkix"
	"encoding/pem"
	"fmt"
	"math/big"
	"time"
)

// PeerCredentials returns what the servers of a sharded cluster present to each other. The certificate is its own
// authority. Every agent derives the same bytes from the system password, so these must not change between releases.
func (s Settings) PeerCredentials() (Credentials, error) {
	// No user's password is signed from this text, because a name has no spaces.
	seed := sha256.Sum256([]byte(s.sign("key of the peers")))
	key := ed25519.NewKeyFromSeed(seed[:])
	keyID := sha256.Sum256(key[ed25519.SeedSize:])

	template := &x509.Certificate{
		SerialNumber:          big.NewInt(1),
		Subject:               pkix.Name{CommonName: "flotilla-peers"},
		SubjectKeyId:          keyID[:20],
		NotBefore:             time.Unix(0, 0),
		NotAfter:              time.Date(9999, time.December, 31, 23, 59, 59, 0, time.UTC),
		KeyUsage:              x509.KeyUsageDigitalSignature | x509.KeyUsageCertSign,
		ExtKeyUsage:           []x509.ExtKeyUsage{x509.ExtKeyUsageServerAuth, x509.ExtKeyUsageClientAuth},
		BasicConstraintsValid: true,
		IsCA:                  true,
	}
	// Ed25519 signs without randomness.
	certificate, err := x509.CreateCertificate(nil, template, template, key.Public(), key)
	if err != nil {
		return Credentials{}, fmt.Errorf("making the peers' certificate: %w", err)
	}
	encodedKey, err := x509.MarshalPKCS8PrivateKey(key)
	if err != nil {
		return Credentials{}, fmt.Errorf("encoding the peers' key: %w", err)
	}

	certificateText := string(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: certificate}))
	keyText := string(pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: encodedKey}))
	return Credentials{Certificate: certificateText, Key: keyText, Authority: certificateText}, nil
}
