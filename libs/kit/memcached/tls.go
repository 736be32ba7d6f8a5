package memcached

import (
	"fmt"
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/flotilla/flotilla/libs/apis/common"
)

const (
	// tlsVolume is the volume of the Secret of spec.tls, and tlsDir is where a pod mounts it.
	tlsVolume = "flotilla-tls"
	tlsDir    = "/etc/flotilla/tls"

	enableTLSArg = "--enable-ssl"

	// PlaintextAddress is where a server with TLS answers the other containers of its own pod.
	PlaintextAddress = "127.0.0.1:11212"
)

// tlsFile returns the path of one key of the Secret.
func tlsFile(key string) string {
	return tlsDir + "/" + key
}

// TLSArgs returns the arguments that make memcached accept only TLS from outside its pod.
func TLSArgs() []string {
	listeners := fmt.Sprintf("*:%d,notls:%s", Port, PlaintextAddress)
	return append(CertificateArgs(), "-l", listeners)
}

// CertificateArgs is TLSArgs without the addresses to listen on.
func CertificateArgs() []string {
	files := fmt.Sprintf("ssl_chain_cert=%s,ssl_key=%s", tlsFile(corev1.TLSCertKey), tlsFile(corev1.TLSPrivateKeyKey))
	return []string{enableTLSArg, "-o", files}
}

// SpeaksTLS reports whether the server in a pod was given TLSArgs.
func SpeaksTLS(pod corev1.PodSpec) bool {
	for _, container := range pod.Containers {
		if slices.Contains(container.Args, enableTLSArg) {
			return true
		}
	}
	return false
}

// ExporterBehindTLS is Exporter for a server that was given TLSArgs.
func ExporterBehindTLS(image string, settings common.Exporter) corev1.Container {
	exporter := Exporter(image, settings)
	exporter.Args = []string{"--memcached.address=" + PlaintextAddress}
	return exporter
}

// MountTLS adds a volume for the Secret to pod, and returns the mount for the containers that need it.
func MountTLS(pod *corev1.PodSpec, secret string) corev1.VolumeMount {
	pod.Volumes = append(pod.Volumes, corev1.Volume{
		Name: tlsVolume,
		VolumeSource: corev1.VolumeSource{
			Secret: &corev1.SecretVolumeSource{SecretName: secret},
		},
	})
	return corev1.VolumeMount{Name: tlsVolume, MountPath: tlsDir, ReadOnly: true}
}

// MountedSecret returns the name of the Secret that MountTLS added to a pod, or "".
func MountedSecret(pod corev1.PodSpec) string {
	for _, volume := range pod.Volumes {
		if volume.Name == tlsVolume && volume.Secret != nil {
			return volume.Secret.SecretName
		}
	}
	return ""
}
