package sentinel

import (
	"bytes"
	"context"
	"crypto/rsa"
	"crypto/x509"
	"errors"
	"fmt"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"

	"github.com/flotilla/flotilla/controllers/redis-controller/internal/protocol"
	"github.com/flotilla/flotilla/controllers/redis-controller/internal/sentinel/build"
	"github.com/flotilla/flotilla/libs/apis/common"
	"github.com/flotilla/flotilla/libs/kit/certs"
	"github.com/flotilla/flotilla/libs/kit/reconciler"
	"github.com/flotilla/flotilla/libs/kit/secrets"
)

const (
	// maxCredentialBytes leaves room for two sets of credentials in the agents' Secret.
	maxCredentialBytes = 256 << 10
	// minRSABits is the smallest key that OpenSSL accepts at the security level of current distributions.
	minRSABits = 2048
)

// wantedCredentials returns the credentials that spec.tls asks for. Those that cannot be used give a Stall error.
func (p *clusterPass) wantedCredentials(ctx context.Context) (protocol.Credentials, error) {
	name := p.cluster.Spec.TLS.SecretName
	if name == "" {
		return p.issueCredentials(ctx)
	}

	secret, err := p.readSecret(ctx, name)
	if errors.Is(err, secrets.ErrNotFound) {
		return protocol.Credentials{}, unfitSecret(name, "does not exist; create it, or correct spec.tls.secretName")
	}
	if err != nil {
		return protocol.Credentials{}, err
	}

	credentials := protocol.Credentials{
		Certificate: pemText(secret.Data[corev1.TLSCertKey]),
		Key:         pemText(secret.Data[corev1.TLSPrivateKeyKey]),
		Authority:   pemText(secret.Data[certs.AuthorityKey]),
	}
	if err := p.checkCredentials(credentials); err != nil {
		return protocol.Credentials{}, unfitSecret(name, err.Error())
	}
	return credentials, nil
}

// pemText drops a byte-order mark, which would hide the first block. It also drops any bytes between the blocks
// that are not UTF-8, which the settings could not store.
func pemText(data []byte) string {
	return strings.ToValidUTF8(strings.ReplaceAll(string(data), "\ufeff", ""), "")
}

func unfitSecret(name, problem string) error {
	return reconciler.Stall(common.ReasonTLSSecretUnfit, fmt.Sprintf("Secret %q %s", name, problem))
}

// checkCredentials returns an error whose text continues a sentence that starts with the name of their Secret.
func (p *clusterPass) checkCredentials(credentials protocol.Credentials) error {
	if len(credentials.Certificate)+len(credentials.Key)+len(credentials.Authority) > maxCredentialBytes {
		return fmt.Errorf("is larger than %d KiB; keep only the authority that signed the certificate in %q",
			maxCredentialBytes>>10, certs.AuthorityKey)
	}

	parsed, err := certs.Parse(secretData(credentials), certs.Requirements{
		Serving:   true,
		Verifying: true,
		Names:     p.cluster.RequiredHostNames(),
		Mutual:    p.cluster.Spec.TLS.ClientCertificates,
	})
	if err != nil {
		return err
	}

	if key, isRSA := parsed.Certificate.PublicKey.(*rsa.PublicKey); isRSA && key.N.BitLen() < minRSABits {
		return fmt.Errorf("has an RSA key of %d bits; issue one with at least %d", key.N.BitLen(), minRSABits)
	}
	return checkRoot(credentials)
}

// checkRoot refuses what Go accepts and OpenSSL does not: a chain that ends at an intermediate authority.
// The replicas could not connect to their master with it.
func checkRoot(credentials protocol.Credentials) error {
	roots := x509.NewCertPool()
	intermediates := x509.NewCertPool()
	for _, certificate := range certs.ParseAll([]byte(credentials.Authority)) {
		signature := certificate.CheckSignature(
			certificate.SignatureAlgorithm, certificate.RawTBSCertificate, certificate.Signature)
		if signature == nil {
			roots.AddCert(certificate)
		}
	}
	intermediates.AppendCertsFromPEM([]byte(credentials.Certificate + "\n" + credentials.Authority))

	_, err := leafOf(credentials).Verify(x509.VerifyOptions{Roots: roots, Intermediates: intermediates})
	if err != nil {
		return fmt.Errorf("has no root certificate in %q; add the root that its authority leads to", certs.AuthorityKey)
	}
	return nil
}

func secretData(credentials protocol.Credentials) map[string][]byte {
	return map[string][]byte{
		corev1.TLSCertKey:       []byte(credentials.Certificate),
		corev1.TLSPrivateKeyKey: []byte(credentials.Key),
		certs.AuthorityKey:      []byte(credentials.Authority),
	}
}

// leafOf returns the servers' certificate, or an empty one that has long expired.
func leafOf(credentials protocol.Credentials) *x509.Certificate {
	chain := certs.ParseAll([]byte(credentials.Certificate))
	if len(chain) == 0 {
		return &x509.Certificate{}
	}
	return chain[0]
}

// issueCredentials returns the newest credentials in the settings, with each part renewed if that is due.
func (p *clusterPass) issueCredentials(ctx context.Context) (protocol.Credentials, error) {
	now := time.Now()
	authority, err := p.loadAuthority(ctx, now)
	if err != nil {
		return protocol.Credentials{}, err
	}
	newest := p.settings.TLS.Newest()

	server, err := authority.Ensure(
		certs.Pair{Certificate: []byte(newest.Certificate), Key: []byte(newest.Key)},
		certs.Request{Name: p.cluster.RedisName(), Hosts: p.cluster.IssuedHostNames(), Server: true, Client: true},
		now)
	if err != nil {
		return protocol.Credentials{}, err
	}
	client, err := authority.Ensure(
		certs.Pair{Certificate: []byte(newest.ClientCertificate), Key: []byte(newest.ClientKey)},
		certs.Request{Name: "redis-client-" + p.cluster.Name, Client: true},
		now)
	if err != nil {
		return protocol.Credentials{}, err
	}

	return protocol.Credentials{
		Certificate:       string(server.Certificate),
		Key:               string(server.Key),
		Authority:         string(authority.Certificate()),
		ClientCertificate: string(client.Certificate),
		ClientKey:         string(client.Key),
	}, nil
}

// loadAuthority returns the controller's own CA for this cluster, which is new if its Secret does not exist.
// It leaves a new or renewed one in p.authority, for apply to store.
func (p *clusterPass) loadAuthority(ctx context.Context, now time.Time) (certs.Authority, error) {
	name := p.cluster.AuthoritySecretName()
	var secret corev1.Secret
	if err := p.Find(ctx, p.cluster.Identity(build.Redis), name, &secret); err != nil {
		return certs.Authority{}, err
	}

	authority, err := authorityIn(&secret, p.cluster.RedisName(), now)
	if err != nil {
		return certs.Authority{}, unfitSecret(name, "does not hold a CA and its key; delete it to get a new one")
	}
	stored, err := authority.Encode()
	if err != nil {
		return certs.Authority{}, err
	}

	// Storing it again in every pass could bring back one that the user has just deleted.
	if !bytes.Equal(stored.Certificate, secret.Data[corev1.TLSCertKey]) {
		p.authority = p.cluster.AuthoritySecret(stored)
	}
	return authority, nil
}

func authorityIn(secret *corev1.Secret, name string, now time.Time) (certs.Authority, error) {
	if secret.Name == "" {
		return certs.NewAuthority(name, now)
	}

	stored := certs.Pair{Certificate: secret.Data[corev1.TLSCertKey], Key: secret.Data[corev1.TLSPrivateKeyKey]}
	authority, err := certs.ParseAuthority(stored)
	if err != nil {
		return certs.Authority{}, err
	}
	return authority.Renewed(now)
}
