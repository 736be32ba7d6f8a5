package memcached

import (
	"context"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"fmt"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/flotilla/flotilla/libs/apis/common"
	"github.com/flotilla/flotilla/libs/kit/reconciler"
)

const (
	// tlsDir is where a pod mounts the Secret of spec.tls.
	tlsDir = "/etc/flotilla/tls"
	// authorityKey is the entry of that Secret that verifies servers.
	authorityKey = "ca.crt"

	tlsVolume = "flotilla-tls"
	enableTLS = "--enable-ssl"
	// plainAddress is where a server with TLS answers the exporter in its pod.
	plainAddress = "127.0.0.1:11212"
)

// TLSArgs make memcached speak only TLS outside its pod.
func TLSArgs() []string {
	return []string{
		enableTLS,
		"-o", fmt.Sprintf("ssl_chain_cert=%[1]s/%[2]s,ssl_key=%[1]s/%[3]s", tlsDir, corev1.TLSCertKey, corev1.TLSPrivateKeyKey),
		"-l", fmt.Sprintf("*:%d,notls:%s", Port, plainAddress),
	}
}

// ExporterBehindTLS is Exporter for a server that was given TLSArgs.
func ExporterBehindTLS(image string, settings common.Exporter) corev1.Container {
	exporter := Exporter(image, settings)
	exporter.Args = []string{"--memcached.address=" + plainAddress}
	return exporter
}

// MountTLS gives a pod the Secret's volume, and returns its mount.
func MountTLS(pod *corev1.PodSpec, secret string) corev1.VolumeMount {
	pod.Volumes = append(pod.Volumes, corev1.Volume{Name: tlsVolume, VolumeSource: corev1.VolumeSource{Secret: &corev1.SecretVolumeSource{SecretName: secret}}})
	return corev1.VolumeMount{Name: tlsVolume, MountPath: tlsDir, ReadOnly: true}
}

// MountedSecret returns the Secret that MountTLS gave a pod, or "".
func MountedSecret(pod corev1.PodSpec) string {
	for _, volume := range pod.Volumes {
		if volume.Name == tlsVolume && volume.Secret != nil {
			return volume.Secret.SecretName
		}
	}
	return ""
}

// SpeaksTLS reports whether the server in a pod was given TLSArgs.
func SpeaksTLS(pod corev1.PodSpec) bool {
	return slices.ContainsFunc(pod.Containers, func(container corev1.Container) bool { return slices.Contains(container.Args, enableTLS) })
}

// Needs says what the Secret of spec.tls is used for.
type Needs struct {
	// Serving needs a certificate and its key, and Verifying an authority.
	Serving, Verifying bool
	// Names are those that the authority must accept the certificate for.
	Names []string
	// Mutual needs the authority to accept the certificate for a client too.
	Mutual bool
}

// Credentials is a Secret that was found fit.
type Credentials struct {
	// Certificate is nil unless it is for serving.
	Certificate *x509.Certificate
	// Version changes with the Secret.
	Version string
	// Identity, and ClientAuthority which changes with ca.crt, are set only for Needs.Mutual.
	Identity        *tls.Certificate
	ClientAuthority string
}

// ReadCredentials reads and checks the Secret of spec.tls. A fault in it is a Stall. The
// controller's role needs the right to get Secrets, which are not watched.
func ReadCredentials(ctx context.Context, reader client.Reader, key client.ObjectKey, needs Needs) (Credentials, error) {
	var secret corev1.Secret
	err := reader.Get(ctx, key, &secret)
	if apierrors.IsNotFound(err) {
		return Credentials{}, reconciler.Stall("TLSSecretUnfit", fmt.Sprintf("Secret %q does not exist; create it, or correct spec.tls.secretName", key.Name))
	} else if err != nil {
		return Credentials{}, fmt.Errorf("reading Secret %s: %w", key.Name, err)
	}
	credentials := Credentials{Version: secret.ResourceVersion}
	credentials.Certificate, err = needs.check(secret.Data)
	if err == nil && needs.Mutual {
		err = credentials.asClient(secret.Data)
	}
	if err != nil {
		return Credentials{}, reconciler.Stall("TLSSecretUnfit", fmt.Sprintf("Secret %q %v", key.Name, err))
	}
	return credentials, nil
}

func (n Needs) check(data map[string][]byte) (*x509.Certificate, error) {
	options := x509.VerifyOptions{Roots: x509.NewCertPool(), Intermediates: x509.NewCertPool()}
	if n.Verifying && !options.Roots.AppendCertsFromPEM(data[authorityKey]) {
		return nil, fmt.Errorf("has no certificate in %q; add the authority that signed the servers' certificates", authorityKey)
	}
	if !n.Serving {
		return nil, nil
	}
	pair, err := tls.X509KeyPair(data[corev1.TLSCertKey], data[corev1.TLSPrivateKeyKey])
	if err != nil {
		return nil, fmt.Errorf("needs a certificate in %q and its key in %q: %w", corev1.TLSCertKey, corev1.TLSPrivateKeyKey, err)
	}
	// Not left to Verify, whose message holds the present time and would rewrite status for ever.
	if now, from, to := time.Now(), pair.Leaf.NotBefore, pair.Leaf.NotAfter; now.Before(from) || now.After(to) {
		return nil, fmt.Errorf("has a certificate that is valid only from %s to %s; renew it", from.Format(time.RFC3339), to.Format(time.RFC3339))
	}
	options.Intermediates.AppendCertsFromPEM(data[corev1.TLSCertKey])
	for _, options.DNSName = range n.Names {
		if pair.Leaf.VerifyHostname(options.DNSName) != nil {
			return nil, fmt.Errorf("has a certificate that is not valid for %s; add that name, or a wildcard for it", options.DNSName)
		}
	}
	if len(n.Names) > 0 {
		if _, err := pair.Leaf.Verify(options); err != nil {
			return nil, fmt.Errorf("has a certificate that its %q does not accept for a server; check who signed it, and that neither has expired", authorityKey)
		}
	}
	return pair.Leaf, nil
}

// Presents reports whether a server with TLS uses that certificate.
func (s Server) Presents(ctx context.Context, certificate *x509.Certificate) (bool, error) {
	ctx, cancel := context.WithTimeout(ctx, queryTimeout)
	defer cancel()
	conn, err := s.dial(ctx)
	if err != nil {
		return false, err
	}
	defer conn.Close()
	secure, ok := conn.(*tls.Conn)
	if !ok {
		return false, errors.New("the server does not speak TLS")
	}
	return secure.ConnectionState().PeerCertificates[0].Equal(certificate), nil
}
