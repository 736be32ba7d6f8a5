package memcached

import (
	"context"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"fmt"
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/flotilla/flotilla/libs/apis/common"
)

const (
	// tlsDir is where a pod mounts the Secret of spec.tls.
	tlsDir = "/etc/flotilla/tls"

	tlsVolume = "flotilla-tls"
	enableTLS = "--enable-ssl"
	// plainAddress is where a server with TLS answers the exporter in its pod.
	plainAddress = "127.0.0.1:11212"
)

// TLSArgs make memcached speak only TLS outside its pod.
func TLSArgs() []string {
	return []string{
		enableTLS,
		"-o", fmt.Sprintf(
			"ssl_chain_cert=%[1]s/%[2]s,ssl_key=%[1]s/%[3]s", tlsDir, corev1.TLSCertKey, corev1.TLSPrivateKeyKey,
		),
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
	pod.Volumes = append(
		pod.Volumes,
		corev1.Volume{
			Name:         tlsVolume,
			VolumeSource: corev1.VolumeSource{Secret: &corev1.SecretVolumeSource{SecretName: secret}},
		},
	)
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
	return slices.ContainsFunc(
		pod.Containers, func(container corev1.Container) bool { return slices.Contains(container.Args, enableTLS) },
	)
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
