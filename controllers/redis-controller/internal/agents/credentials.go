package agents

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
func (k *Keeper) wantedCredentials(ctx context.Context) (protocol.Credentials, error) {
	name := k.Spec.TLS.SecretName
	if name == "" {
		return k.issueCredentials(ctx)
	}

	secret, err := k.ReadSecret(ctx, name)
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
	if err := k.checkCredentials(credentials); err != nil {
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
func (k *Keeper) checkCredentials(credentials protocol.Credentials) error {
	if len(credentials.Certificate)+len(credentials.Key)+len(credentials.Authority) > maxCredentialBytes {
		return fmt.Errorf("is larger than %d KiB; keep only the authority that signed the certificate in %q",
			maxCredentialBytes>>10, certs.AuthorityKey)
	}

	parsed, err := certs.Parse(secretData(credentials), certs.Requirements{
		Serving:   true,
		Verifying: true,
		Names:     k.Names.Required,
		Mutual:    k.Spec.TLS.ClientCertificates,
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
func (k *Keeper) issueCredentials(ctx context.Context) (protocol.Credentials, error) {
	now := time.Now()
	authority, err := k.loadAuthority(ctx, now)
	if err != nil {
		return protocol.Credentials{}, err
	}
	newest := k.Settings.TLS.Newest()

	server, err := authority.Ensure(
		certs.Pair{Certificate: []byte(newest.Certificate), Key: []byte(newest.Key)},
		certs.Request{Name: k.Names.Subject, Hosts: k.Names.Issued, Server: true, Client: true},
		now)
	if err != nil {
		return protocol.Credentials{}, err
	}
	client, err := authority.Ensure(
		certs.Pair{Certificate: []byte(newest.ClientCertificate), Key: []byte(newest.ClientKey)},
		certs.Request{Name: "redis-client-" + k.Resource.GetName(), Client: true},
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
// It leaves a new or renewed one in k.authority, for apply to store.
func (k *Keeper) loadAuthority(ctx context.Context, now time.Time) (certs.Authority, error) {
	name := k.Secrets.AuthorityName()
	var secret corev1.Secret
	if err := k.Find(ctx, k.Secrets.Identity, name, &secret); err != nil {
		return certs.Authority{}, err
	}

	authority, err := authorityIn(&secret, k.Names.Subject, now)
	if err != nil {
		return certs.Authority{}, unfitSecret(name, "does not hold a CA and its key; delete it to get a new one")
	}
	stored, err := authority.Encode()
	if err != nil {
		return certs.Authority{}, err
	}

	// Storing it again in every pass could bring back one that the user has just deleted.
	if !bytes.Equal(stored.Certificate, secret.Data[corev1.TLSCertKey]) {
		k.authority = k.Secrets.Authority(stored)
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
