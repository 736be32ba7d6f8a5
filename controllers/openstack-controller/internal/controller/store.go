package controller

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/flotilla/flotilla/controllers/openstack-controller/internal/build"
	"github.com/flotilla/flotilla/libs/apis/infrastructure/v1alpha1"
	"github.com/flotilla/flotilla/libs/kit/reconciler"
)

// store is a Pass that also keeps the Secrets and claims that outlive a resource.
type store struct {
	*reconciler.Pass
	namespace string
}

// get reads an object whoever made it, and reports whether there is one.
func (s store) get(ctx context.Context, name string, object client.Object) (bool, error) {
	return s.Get(ctx, client.ObjectKey{Namespace: s.namespace, Name: name}, object)
}

// values returns entries of a Secret that the user has to provide.
func (s store) values(ctx context.Context, name v1alpha1.ObjectName, keys ...string) ([]string, error) {
	var secret corev1.Secret
	if found, err := s.get(ctx, string(name), &secret); !found {
		return nil, cmp.Or(err, reconciler.Stall("SecretMissing", fmt.Sprintf("Secret %s does not exist; create it with %s", name, strings.Join(keys, " and "))))
	}
	return valuesOf(&secret, keys...)
}

func valuesOf(secret *corev1.Secret, keys ...string) (values []string, err error) {
	for _, key := range keys {
		switch value := string(secret.Data[key]); {
		case value == "":
			return nil, reconciler.Stall("SecretInvalid", fmt.Sprintf("Secret %s has no value for key %q; add it", secret.Name, key))
		case !utf8.ValidString(value) || strings.ContainsRune(value, 0):
			return nil, reconciler.Stall("SecretInvalid", fmt.Sprintf("key %q of Secret %s is not text", key, secret.Name))
		default:
			values = append(values, value)
		}
	}
	return values, nil
}

// once returns the Secret that has fresh's name. If there is none it creates fresh, unless
// veto is set. Nothing is applied, so whatever is there wins, whoever put it there.
func (s store) once(ctx context.Context, fresh *corev1.Secret, veto error) (*corev1.Secret, error) {
	var live corev1.Secret
	if found, err := s.get(ctx, fresh.Name, &live); !found {
		if err := cmp.Or(err, veto); err != nil {
			return nil, err
		}
		return fresh, s.Client().Create(ctx, fresh)
	}
	// The predecessor's keys would go with its DaemonSet.
	owners := len(live.OwnerReferences)
	live.OwnerReferences = slices.DeleteFunc(live.OwnerReferences, func(owner metav1.OwnerReference) bool { return owner.Kind == "DaemonSet" })
	if len(live.OwnerReferences) < owners {
		return &live, s.Client().Update(ctx, &live)
	}
	return &live, nil
}

// onceValues is once for a Secret that can safely be made again.
func (s store) onceValues(ctx context.Context, fresh *corev1.Secret, keys ...string) ([]string, error) {
	secret, err := s.once(ctx, fresh, nil)
	if err != nil {
		return nil, err
	}
	return valuesOf(secret, keys...)
}

// claim applies a claim as far as an existing one can follow. What it cannot is returned
// as refusal, which need not hold up the workload.
func (s store) claim(ctx context.Context, claim build.Claim) (refusal, err error) {
	var live corev1.PersistentVolumeClaim
	if found, err := s.get(ctx, claim.Name, &live); !found {
		if err == nil {
			err = s.ApplyUnowned(ctx, claim.PersistentVolumeClaim)
		}
		return nil, err
	}
	want, have := &claim.Spec, &live.Spec
	refuse := func(format string, args ...any) {
		refusal = reconciler.Stall("VolumeUnchanged", claim.Field+fmt.Sprintf(format, args...))
	}
	size := have.Resources.Requests.Storage()
	growth := want.Resources.Requests.Storage().Cmp(*size)
	if growth < 0 && claim.Sized {
		refuse(".size: volumes cannot shrink; ask for %s or more", size)
	}
	if want.StorageClassName != nil && (have.StorageClassName == nil || *have.StorageClassName != *want.StorageClassName) {
		refuse(".storageClassName: claim %s has another class, which cannot change", claim.Name)
	}
	if want.AccessModes[0] == corev1.ReadWriteMany && !slices.Contains(have.AccessModes, corev1.ReadWriteMany) {
		refuse(".accessMode: claim %s has another mode, which cannot change", claim.Name)
	}
	if disposable(&live) && (refusal != nil || classDropped(&live, claim)) {
		return nil, s.discardClaim(ctx, &live)
	}
	// A claim can grow only once it is bound. A patch leaves the rest as whoever made it wanted.
	if growth > 0 && live.Status.Phase == corev1.ClaimBound {
		grown := live.DeepCopy()
		grown.Spec.Resources.Requests = want.Resources.Requests
		var refused error
		if refused, err = s.ExpandClaim(ctx, &live, grown); refused != nil {
			refuse(".size: claim %s cannot grow; allow that in its StorageClass, or ask for %s: %s", claim.Name, size, refused)
		}
	}
	return refusal, err
}
