package memcached

import (
	"fmt"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/flotilla/flotilla/libs/kit/certs"
)

// authorityAnnotation holds a digest of the ca.crt against which a pod checks its clients, so that a
// change of that authority replaces the pod. Reloading would not do: a running memcached keeps
// trusting the old authority, and would refuse the controller that asks it to load the new one.
const authorityAnnotation = "flotilla.dev/client-authority"

// MutualTLSArgs returns the arguments that make memcached accept only clients with a certificate from
// the Secret's authority. They come after TLSArgs.
func MutualTLSArgs() []string {
	// Verify mode 2 requires a certificate, where mode 1 would only ask for one.
	options := fmt.Sprintf("ssl_ca_cert=%s,ssl_verify_mode=2", tlsFile(certs.AuthorityKey))
	return []string{"-o", options}
}

// ClientAuthority returns what SetClientAuthority recorded on a pod or a template, or "".
func ClientAuthority(pod metav1.ObjectMeta) string {
	return pod.Annotations[authorityAnnotation]
}

// SetClientAuthority records certs.Credentials.ClientAuthority on a template, unless it is empty.
func SetClientAuthority(template *corev1.PodTemplateSpec, digest string) {
	if digest != "" {
		metav1.SetMetaDataAnnotation(&template.ObjectMeta, authorityAnnotation, digest)
	}
}
