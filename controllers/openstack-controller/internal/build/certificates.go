package build

import (
	"fmt"

	corev1 "k8s.io/api/core/v1"

	"github.com/flotilla/flotilla/controllers/openstack-controller/internal/service"
	"github.com/flotilla/flotilla/libs/kit/certs"
)

const authorityKey = "ca.crt"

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
func (s Service) IssueCertificates(wanted service.Certificates) (*corev1.Secret, error) {
	authority, pairs, err := certs.Issue(wanted.Secret, wanted.Requests...)
	if err != nil {
		return nil, fmt.Errorf("issuing the certificates of Secret %s: %w", wanted.Secret, err)
	}

	entries := map[string]string{authorityKey: string(authority)}
	for i, request := range wanted.Requests {
		entries[request.Name+".crt"] = string(pairs[i].Certificate)
		entries[request.Name+".key"] = string(pairs[i].Key)
	}
	return s.Secret(wanted.Secret, entries), nil
}
