package build

import (
	"fmt"

	corev1 "k8s.io/api/core/v1"

	"github.com/flotilla/flotilla/controllers/openstack-controller/internal/service"
	"github.com/flotilla/flotilla/libs/kit/certs"
	"github.com/flotilla/flotilla/libs/kit/labels"
	"github.com/flotilla/flotilla/libs/kit/podspec"
)

const authorityKey = certs.AuthorityKey

// AllCertificates returns the certificates that the service's pods need, including that of its cache.
func (s Service) AllCertificates() []service.Certificates {
	var needed []service.Certificates
	if s.hasOwnCache() {
		needed = append(needed, s.cacheCertificate())
	}
	return append(needed, s.Certificates...)
}

// CertificateKeys returns the keys that the Secret of some certificates must have.
func CertificateKeys(wanted service.Certificates) []string {
	names := []string{authorityKey}
	for _, request := range wanted.Requests {
		names = append(names, request.Name+".crt", request.Name+".key")
	}
	return names
}

// IssueCertificates returns their Secret. Unlike the other builders, it gives a different result each time.
func IssueCertificates(id labels.Identity, wanted service.Certificates) (*corev1.Secret, error) {
	authority, pairs, err := certs.Issue(wanted.Secret, wanted.Requests...)
	if err != nil {
		return nil, fmt.Errorf("issuing the certificates of Secret %s: %w", wanted.Secret, err)
	}

	entries := map[string]string{authorityKey: string(authority)}
	for i, request := range wanted.Requests {
		entries[request.Name+".crt"] = string(pairs[i].Certificate)
		entries[request.Name+".key"] = string(pairs[i].Key)
	}
	return Secret(id, wanted.Secret, entries), nil
}

// ServerCertificate is a certificate from the cloud's authority, and the Secret that holds it.
type ServerCertificate struct {
	Identity labels.Identity
	Secret   string
	Request  certs.Request
}

// NewServerCertificate returns the certificate of a server that is reached by these names.
func NewServerCertificate(id labels.Identity, server string, hosts []string) *ServerCertificate {
	request := certs.Request{Name: server, Hosts: hosts, Server: true}
	return &ServerCertificate{Identity: id, Secret: service.ServerSecret(server), Request: request}
}

// ServerCertificate returns the certificate of the service's APIs, or nil if they need none.
func (s Service) ServerCertificate() *ServerCertificate {
	hosts := s.Context.ServerNames(s.APIServices()...)
	if !s.Context.ServesTLS() || len(hosts) == 0 {
		return nil
	}
	if s.CallsOwnPods {
		hosts = append(hosts, "*"+s.Context.PodDomain())
	}
	return NewServerCertificate(s.SharedIdentity(), s.Name, hosts)
}

// mountCertificates gives a pod what service/python/flotilla_trust.py looks for, and a server its own certificate.
func (s Service) mountCertificates(pod *corev1.PodSpec, process service.Process) {
	if !s.Context.ServesTLS() || !s.IsOpenStack() || process.Standalone {
		return
	}
	mountAuthority(pod)
	addEnv(pod, "FLOTILLA_DOMAINS", s.Context.ServiceDomain()+" "+s.Context.PodDomain())

	if process.SpeaksHTTP() {
		podspec.Mount(pod, "flotilla-server", service.ServerFolder, podspec.SecretVolume(service.ServerSecret(s.Name)))
	}
}

// mountAuthority mounts the whole ConfigMap, which the kubelet then keeps up to date.
func mountAuthority(pod *corev1.PodSpec) {
	source := &corev1.ConfigMapVolumeSource{LocalObjectReference: corev1.LocalObjectReference{Name: service.AuthorityName}}
	podspec.Mount(pod, "flotilla-ca", service.AuthorityFolder, corev1.VolumeSource{ConfigMap: source})
}
