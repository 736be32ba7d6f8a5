package certs

import (
	"context"
	"crypto/sha256"
	"crypto/tls"
	"crypto/x509"
	"encoding/hex"
	"encoding/pem"
	"errors"
	"fmt"
	"time"

	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/flotilla/flotilla/libs/apis/common"
	"github.com/flotilla/flotilla/libs/kit/reconciler"
	"github.com/flotilla/flotilla/libs/kit/secrets"
)

// AuthorityKey is the key of a TLS Secret that holds the certificate authority.
const AuthorityKey = "ca.crt"

// Requirements say what a TLS Secret is used for.
type Requirements struct {
	// Serving needs a certificate and its key.
	Serving bool
	// Verifying needs an authority.
	Verifying bool
	// Names are the host names for which the authority must accept the certificate.
	Names []string
	// Mutual needs the authority to accept the certificate for a client too.
	Mutual bool
}

// Credentials are the contents of a TLS Secret that meets its Requirements.
type Credentials struct {
	// Certificate is set only for Requirements.Serving.
	Certificate *x509.Certificate
	// Version changes with the Secret.
	Version string
	// Identity is the client certificate. It is set only for Requirements.Mutual.
	Identity *tls.Certificate
	// ClientAuthority is a digest of ca.crt. It is set only for Requirements.Mutual.
	ClientAuthority string
}

// Load reads and checks the Secret of spec.tls. A missing or unusable one gives a reconciler.Stall
// error. The controller's role needs the right to get Secrets, which are not watched.
func Load(
	ctx context.Context, reader client.Reader, name client.ObjectKey, required Requirements,
) (Credentials, error) {
	secret, err := secrets.Get(ctx, reader, name)
	if errors.Is(err, secrets.ErrNotFound) {
		message := fmt.Sprintf("Secret %q does not exist; create it, or correct spec.tls.secretName", name.Name)
		return Credentials{}, reconciler.Stall(common.ReasonTLSSecretUnfit, message)
	}
	if err != nil {
		return Credentials{}, err
	}

	credentials, err := Parse(secret.Data, required)
	if err != nil {
		return Credentials{}, reconciler.Stall(common.ReasonTLSSecretUnfit, fmt.Sprintf("Secret %q %v", name.Name, err))
	}
	credentials.Version = secret.ResourceVersion
	return credentials, nil
}

// Parse checks the data of a TLS Secret. The text of an error continues a sentence that starts with
// the Secret's name. It never quotes x509's errors, which hold the time and would keep changing status.
func Parse(data map[string][]byte, required Requirements) (Credentials, error) {
	if required.Verifying && !x509.NewCertPool().AppendCertsFromPEM(data[AuthorityKey]) {
		return Credentials{}, fmt.Errorf(
			"has no certificate in %q; add the authority that signed the servers' certificates", AuthorityKey,
		)
	}

	var credentials Credentials
	var err error
	if required.Serving {
		credentials.Certificate, err = parseServer(data, required)
		if err != nil {
			return Credentials{}, err
		}
	}
	if required.Mutual {
		credentials.Identity, err = parseClient(data)
		if err != nil {
			return Credentials{}, err
		}
		digest := sha256.Sum256(data[AuthorityKey])
		credentials.ClientAuthority = hex.EncodeToString(digest[:8])
	}
	return credentials, nil
}

func parseServer(data map[string][]byte, required Requirements) (*x509.Certificate, error) {
	pair, err := tls.X509KeyPair(data[corev1.TLSCertKey], data[corev1.TLSPrivateKeyKey])
	if err != nil {
		return nil, fmt.Errorf(
			"needs a certificate in %q and its key in %q: %w", corev1.TLSCertKey, corev1.TLSPrivateKeyKey, err,
		)
	}
	leaf := pair.Leaf

	now := time.Now()
	if now.Before(leaf.NotBefore) || now.After(leaf.NotAfter) {
		return nil, fmt.Errorf("has a certificate that is valid only from %s to %s; renew it",
			leaf.NotBefore.Format(time.RFC3339), leaf.NotAfter.Format(time.RFC3339))
	}
	if len(required.Names) == 0 {
		return leaf, nil
	}

	options := x509.VerifyOptions{Roots: x509.NewCertPool(), Intermediates: Pool(data[corev1.TLSCertKey])}
	if required.Verifying {
		options.Roots = Pool(data[AuthorityKey])
	}
	for _, name := range required.Names {
		if leaf.VerifyHostname(name) != nil {
			return nil, fmt.Errorf("has a certificate that is not valid for %s; add that name, or a wildcard for it", name)
		}
		options.DNSName = name
	}
	if _, err := leaf.Verify(options); err != nil {
		return nil, fmt.Errorf("has a certificate that its %q does not accept for a server; "+
			"check who signed it, and that neither has expired", AuthorityKey)
	}
	return leaf, nil
}

func parseClient(data map[string][]byte) (*tls.Certificate, error) {
	pair, err := tls.X509KeyPair(data[corev1.TLSCertKey], data[corev1.TLSPrivateKeyKey])
	if err != nil {
		return nil, fmt.Errorf("needs a certificate and its key: %w", err)
	}

	options := x509.VerifyOptions{
		Roots:         Pool(data[AuthorityKey]),
		Intermediates: Pool(data[corev1.TLSCertKey]),
		KeyUsages:     []x509.ExtKeyUsage{x509.ExtKeyUsageClientAuth},
	}
	if _, err := pair.Leaf.Verify(options); err != nil {
		return nil, fmt.Errorf("has a certificate that its %q does not accept for a client; "+
			"check who signed it, and add the usage \"client auth\"", AuthorityKey)
	}
	return &pair, nil
}

// ParseAll returns the certificates in PEM text. It skips any block that is not one.
func ParseAll(encoded []byte) []*x509.Certificate {
	var certificates []*x509.Certificate
	for block, rest := pem.Decode(encoded); block != nil; block, rest = pem.Decode(rest) {
		if certificate, err := x509.ParseCertificate(block.Bytes); err == nil {
			certificates = append(certificates, certificate)
		}
	}
	return certificates
}

// Pool returns the certificates in PEM text, as a TLS client or server needs them.
func Pool(encoded []byte) *x509.CertPool {
	pool := x509.NewCertPool()
	pool.AppendCertsFromPEM(encoded)
	return pool
}
