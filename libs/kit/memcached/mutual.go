package memcached

import (
	"fmt"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/flotilla/flotilla/libs/kit/certs"
)

// authorityAnnotation holds a digest of the ca.crt whose clients a pod admits. A running
// memcached never forgets an authority, and refuses the controller that would have it load
// a new one. So a change of authority has to replace the pod.
const authorityAnnotation = "flotilla.dev/client-authority"

// MutualTLSArgs follow TLSArgs, and make memcached admit only clients that the Secret's authority signed.
func MutualTLSArgs() []string {
	return []string{"-o", fmt.Sprintf("ssl_ca_cert=%s/%s,ssl_verify_mode=2", tlsDir, certs.AuthorityKey)}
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
