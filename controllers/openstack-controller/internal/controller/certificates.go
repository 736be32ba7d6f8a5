package controller

import (
	"context"
	"fmt"

	corev1 "k8s.io/api/core/v1"

	"github.com/flotilla/flotilla/controllers/openstack-controller/internal/build"
)

// provideCertificates issues those of the service's certificates that do not exist.
func (r *run) provideCertificates(ctx context.Context, m *member) error {
	for _, needed := range m.Certificates() {
		secret, err := r.certificateSecret(ctx, m, needed)
		if err != nil {
			return fmt.Errorf("providing Secret %s: %w", needed.Secret, err)
		}
		if _, err := valuesOf(secret, needed.Keys()...); err != nil {
			return err
		}
	}
	return nil
}

func (r *run) certificateSecret(ctx context.Context, m *member, needed build.Certificates) (*corev1.Secret, error) {
	var live corev1.Secret
	found, err := r.get(ctx, needed.Secret, &live)
	if found || err != nil {
		return &live, err
	}
	entries, err := needed.Issue()
	if err != nil {
		return nil, err
	}
	return r.once(ctx, m.Secret(needed.Secret, entries), nil)
}
