package memcached

import (
	"crypto/sha256"
	"crypto/tls"
	"crypto/x509"
	"encoding/hex"
	"fmt"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// authorityAnnotation holds a digest of the ca.crt whose clients a pod admits. A running
// memcached never forgets an authority, and refuses the controller that would have it load
// a new one. So a change of authority has to replace the pod.
const authorityAnnotation = "flotilla.dev/client-authority"

// MutualTLSArgs follow TLSArgs, and make memcached admit only clients that the Secret's authority signed.
func MutualTLSArgs() []string {
	return []string{"-o", fmt.Sprintf("ssl_ca_cert=%s/%s,ssl_verify_mode=2", tlsDir, authorityKey)}
}

// ClientAuthority returns what SetClientAuthority recorded on a pod or a template, or "".
func ClientAuthority(pod metav1.ObjectMeta) string {
	return pod.Annotations[authorityAnnotation]
}

// SetClientAuthority records Credentials.ClientAuthority on a template, unless it is empty.
func SetClientAuthority(template *corev1.PodTemplateSpec, digest string) {
	if digest != "" {
		metav1.SetMetaDataAnnotation(&template.ObjectMeta, authorityAnnotation, digest)
	}
}

// asClient adds what it takes to reach servers that ask for a certificate.
func (c *Credentials) asClient(data map[string][]byte) error {
	pair, err := tls.X509KeyPair(data[corev1.TLSCertKey], data[corev1.TLSPrivateKeyKey])
	if err != nil {
		return fmt.Errorf("needs a certificate and its key: %w", err)
	}
	options := x509.VerifyOptions{
		Roots:         x509.NewCertPool(),
		Intermediates: x509.NewCertPool(),
		KeyUsages:     []x509.ExtKeyUsage{x509.ExtKeyUsageClientAuth},
	}
	options.Roots.AppendCertsFromPEM(data[authorityKey])
	options.Intermediates.AppendCertsFromPEM(data[corev1.TLSCertKey])
	_, err = pair.Leaf.Verify(options)
	if err != nil {
		return fmt.Errorf("has a certificate that its %q does not accept for a client; "+
			"check who signed it, and add the usage \"client auth\"", authorityKey)
	}
	sum := sha256.Sum256(data[authorityKey])
	c.Identity = &pair
	c.ClientAuthority = hex.EncodeToString(sum[:8])
	return nil
}
