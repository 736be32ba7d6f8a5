package store

import (
	"context"

	corev1 "k8s.io/api/core/v1"

	"github.com/flotilla/flotilla/controllers/openstack-controller/internal/build"
	"github.com/flotilla/flotilla/controllers/openstack-controller/internal/service"
	"github.com/flotilla/flotilla/libs/kit/labels"
)

// EnsureCertificates returns the Secret of some certificates, and issues them if it does not exist.
func (p Pass) EnsureCertificates(
	ctx context.Context, id labels.Identity, wanted service.Certificates,
) (*corev1.Secret, error) {
	issue := func() (*corev1.Secret, error) { return build.IssueCertificates(id, wanted) }
	secret, err := p.GetOrCreate(ctx, wanted.Secret, issue)
	if err != nil {
		return nil, err
	}
	if _, err := Values(secret, build.CertificateKeys(wanted)...); err != nil {
		return nil, err
	}
	return secret, nil
}
