package controller

import (
	"context"
	"fmt"
	"strings"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/flotilla/flotilla/controllers/redis-controller/internal/build"
	"github.com/flotilla/flotilla/libs/apis/redis/v1beta1"
)

// chooseStorage decides, once, where the data goes if the spec does not say.
func (r *run) chooseStorage(ctx context.Context) error {
	spec, status := &r.cluster.Spec, &r.cluster.Status
	if spec.Storage.PersistentVolumeClaim != nil || spec.Storage.EmptyDir != nil {
		status.DefaultStorage = nil
		return nil
	}
	if status.DefaultStorage != nil {
		return nil
	}
	// The status can be lost in a crash or a restore.
	for _, template := range r.members.set.Spec.VolumeClaimTemplates {
		if build.IsDefaultClaim(&template) {
			status.DefaultStorage = &v1beta1.DefaultStorage{ClaimSize: template.Spec.Resources.Requests.Storage()}
			return nil
		}
	}
	exists := r.members.set.Name != "" || status.Master != ""
	if exists || spec.DisablePersistence {
		status.DefaultStorage = &v1beta1.DefaultStorage{Reason: v1beta1.NoVolumes}
		return nil
	}
	chosen, err := r.tryDefaultClaim(ctx)
	status.DefaultStorage = chosen
	return err
}

// tryDefaultClaim makes a claim as a dry run, in which admission fills in the default storage class.
// Listing the classes would take a ClusterRole.
func (r *run) tryDefaultClaim(ctx context.Context) (*v1beta1.DefaultStorage, error) {
	size, _ := r.cluster.DefaultClaimSize()
	claim := r.cluster.DefaultClaim(size)
	claim.Namespace = r.cluster.Namespace
	claim.Name += "-" + r.cluster.RedisName() + "-0"

	// A claim from an earlier resource of this name may hold its data.
	found, err := r.Get(ctx, client.ObjectKeyFromObject(claim), &corev1.PersistentVolumeClaim{})
	if err != nil {
		return nil, fmt.Errorf("reading claim %s: %w", claim.Name, err)
	}
	if found {
		return &v1beta1.DefaultStorage{ClaimSize: &size}, nil
	}

	err = r.Client().Create(ctx, claim, client.DryRunAll)
	switch {
	case refusedByNamespace(err):
		return &v1beta1.DefaultStorage{Reason: v1beta1.ClaimRefused, Message: err.Error()}, nil
	case err != nil:
		return nil, fmt.Errorf("looking for a default storage class: %w", err)
	case claim.Spec.StorageClassName == nil:
		return &v1beta1.DefaultStorage{Reason: v1beta1.NoDefaultStorageClass}, nil
	}
	return &v1beta1.DefaultStorage{ClaimSize: &size}, nil
}

// refusedByNamespace reports whether a quota, a LimitRange or a policy refuses a claim. A right that the
// controller lacks, or a quota that has not been counted yet, is no reason to go without volumes.
func refusedByNamespace(err error) bool {
	if !apierrors.IsForbidden(err) && !apierrors.IsInvalid(err) && !apierrors.IsBadRequest(err) {
		return false
	}
	message := err.Error()
	return !strings.Contains(message, "cannot create resource") && !strings.Contains(message, "status unknown for quota")
}
