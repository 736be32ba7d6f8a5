// Package trust decides which authorities a cloud's clients trust, and when its servers get new certificates. It
// reads no clock and makes no request. Start at [Update].
//
// An authority is replaced in three steps, so that no client ever meets a certificate that it does not accept:
// the clients get the new authority beside the old, the servers get their certificates, and the old authority goes.
package trust

import (
	"bytes"
	"crypto/x509"
	"crypto/x509/pkix"
	"encoding/asn1"
	"encoding/pem"
	"errors"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"

	"github.com/flotilla/flotilla/libs/kit/certs"
)

const (
	// Overlap is how long the clients have a new authority before any server uses it. The kubelet can take a minute
	// and a half to update a mounted file.
	Overlap = 2 * time.Minute
	// Retention is how long they keep the old one after that, at least. RabbitMQ looks for a new certificate
	// every two minutes.
	Retention = 10 * time.Minute
)

// Issuer is the authority that signs the servers' certificates.
type Issuer struct {
	certs.Authority
	// chain is the authority's certificate, and those that lead from it to a root.
	chain []*x509.Certificate
}

// ParseIssuer reads an authority's Secret. The text of an error continues a sentence about that Secret.
func ParseIssuer(data map[string][]byte, now time.Time) (Issuer, error) {
	pair := certs.Pair{Certificate: data[corev1.TLSCertKey], Key: data[corev1.TLSPrivateKeyKey]}
	authority, err := certs.ParseAuthority(pair)
	if err != nil {
		return Issuer{}, errors.New("needs the certificate of an authority in tls.crt, and its key in tls.key")
	}

	// OpenSSL trusts only a chain that ends in a certificate which has signed itself.
	given := certs.ParseAll(slices.Concat(data[corev1.TLSCertKey], []byte("\n"), data[certs.AuthorityKey]))
	options := x509.VerifyOptions{Roots: x509.NewCertPool(), Intermediates: x509.NewCertPool(), CurrentTime: now}
	for _, certificate := range given {
		if certificate.CheckSignatureFrom(certificate) == nil {
			options.Roots.AddCert(certificate)
		} else {
			options.Intermediates.AddCert(certificate)
		}
	}

	chains, err := given[0].Verify(options)
	if err != nil {
		return Issuer{}, errors.New("has an authority that has expired, or whose root is in neither tls.crt nor ca.crt")
	}
	if slices.ContainsFunc(chains[0], isUnfit) {
		return Issuer{}, errors.New("has an authority that Python refuses; it needs the extensions " +
			"keyUsage with keyCertSign, subjectKeyIdentifier, and basicConstraints marked as critical")
	}
	return Issuer{Authority: authority, chain: chains[0]}, nil
}

// isUnfit makes the checks of OpenSSL's strict mode, which Python turns on since 3.13.
func isUnfit(authority *x509.Certificate) bool {
	basicConstraints := asn1.ObjectIdentifier{2, 5, 29, 19}
	isCritical := slices.ContainsFunc(authority.Extensions, func(extension pkix.Extension) bool {
		return extension.Id.Equal(basicConstraints) && extension.Critical
	})
	return !isCritical || authority.KeyUsage&x509.KeyUsageCertSign == 0 || len(authority.SubjectKeyId) == 0
}

// Bundle is what the clients trust.
type Bundle struct {
	// PEM has the issuer's chain, followed by any earlier ones.
	PEM []byte
	// ChangedAt is when the issuer was added beside an earlier one. It is zero if there is no earlier one.
	ChangedAt time.Time
	// ReissuedAt is when every server was first seen to have a certificate from the issuer, while there is an earlier one.
	ReissuedAt time.Time
}

// Servers describes a cloud's servers.
type Servers struct {
	// Certificates are those in their Secrets.
	Certificates []*x509.Certificate
	// Healthy says that every server runs as it should, and so has what is in its Secret.
	Healthy bool
}

// Update returns what the clients should trust now.
func Update(live Bundle, issuer Issuer, servers Servers, now time.Time) Bundle {
	trusted := certs.ParseAll(live.PEM)
	isCurrent := func(certificate *x509.Certificate) bool { return slices.ContainsFunc(issuer.chain, certificate.Equal) }
	earlier := slices.DeleteFunc(slices.Clone(trusted), isCurrent)
	if len(earlier) == 0 {
		return Bundle{PEM: encode(issuer.chain)}
	}

	both := live
	both.PEM = encode(slices.Concat(issuer.chain, earlier))
	isFromEarlier := func(certificate *x509.Certificate) bool { return !issuer.Issued(certificate) }
	switch {
	case !trusted[0].Equal(issuer.chain[0]):
		both.ChangedAt = now.Truncate(time.Second)
		both.ReissuedAt = time.Time{}
	case slices.ContainsFunc(servers.Certificates, isFromEarlier):
		both.ReissuedAt = time.Time{}
	case both.ReissuedAt.IsZero():
		both.ReissuedAt = now.Truncate(time.Second)
	case servers.Healthy && now.Sub(both.ReissuedAt) > Retention:
		return Bundle{PEM: encode(issuer.chain)}
	}
	return both
}

func encode(certificates []*x509.Certificate) []byte {
	var text bytes.Buffer
	for _, certificate := range certificates {
		text.Write(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: certificate.Raw}))
	}
	return text.Bytes()
}

// Certificate returns the certificate that a server should have now. current can be empty.
func (b Bundle) Certificate(
	issuer Issuer, current certs.Pair, request certs.Request, now time.Time,
) (certs.Pair, error) {
	if len(current.Certificate) > 0 && now.Sub(b.ChangedAt) < Overlap {
		return current, nil
	}
	return issuer.Ensure(current, request, now)
}
