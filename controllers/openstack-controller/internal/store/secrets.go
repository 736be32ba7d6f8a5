package store

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/flotilla/flotilla/libs/apis/common"
	"github.com/flotilla/flotilla/libs/apis/infrastructure/v1alpha1"
	"github.com/flotilla/flotilla/libs/kit/reconciler"
	"github.com/flotilla/flotilla/libs/kit/secrets"
)

// ReadValues returns some keys of a Secret that the user has to provide.
func (p Pass) ReadValues(ctx context.Context, name v1alpha1.ObjectName, keys ...string) (map[string]string, error) {
	var secret corev1.Secret
	found, err := p.Lookup(ctx, string(name), &secret)
	if err != nil {
		return nil, err
	}
	if !found {
		message := fmt.Sprintf("Secret %s does not exist; create it with %s", name, strings.Join(keys, " and "))
		return nil, reconciler.Stall(common.ReasonSecretMissing, message)
	}
	return Values(&secret, keys...)
}

// ReadValue is ReadValues for one key.
func (p Pass) ReadValue(ctx context.Context, name v1alpha1.ObjectName, key string) (string, error) {
	values, err := p.ReadValues(ctx, name, key)
	return values[key], err
}

// Values returns some keys of a Secret. It returns a Stall error unless each holds text.
func Values(secret *corev1.Secret, keys ...string) (map[string]string, error) {
	values := map[string]string{}
	for _, key := range keys {
		value, err := secrets.Text(secret, key)
		if errors.Is(err, secrets.ErrNoKey) || errors.Is(err, secrets.ErrEmpty) {
			message := fmt.Sprintf("Secret %s has no value for key %q; add it", secret.Name, key)
			return nil, reconciler.Stall(common.ReasonSecretInvalid, message)
		}
		if err != nil || strings.ContainsRune(value, 0) {
			message := fmt.Sprintf("key %q of Secret %s is not text", key, secret.Name)
			return nil, reconciler.Stall(common.ReasonSecretInvalid, message)
		}
		values[key] = value
	}
	return values, nil
}

// GetOrCreate returns the Secret of that name. If there is none, it creates what generate returns.
// The Secret is stored by the time that the caller can use its values, so no crash can lose them.
func (p Pass) GetOrCreate(
	ctx context.Context, name string, generate func() (*corev1.Secret, error),
) (*corev1.Secret, error) {
	secret, err := secrets.GetOrCreate(ctx, p.Client(), p.Reader(), p.Key(name), generate)
	if err != nil {
		return nil, err
	}

	// openstack-operator's keys are owned by a DaemonSet, and would be deleted along with it.
	isDaemonSet := func(owner metav1.OwnerReference) bool { return owner.Kind == "DaemonSet" }
	if !slices.ContainsFunc(secret.OwnerReferences, isDaemonSet) {
		return secret, nil
	}
	secret.OwnerReferences = slices.DeleteFunc(secret.OwnerReferences, isDaemonSet)
	if err := p.Client().Update(ctx, secret); err != nil {
		return nil, fmt.Errorf("removing the owner of Secret %s: %w", name, err)
	}
	return secret, nil
}

// WriteSecret creates a Secret that has not been read, and updates one that has. It fails if that has changed since.
func (p Pass) WriteSecret(ctx context.Context, secret *corev1.Secret) error {
	var err error
	if secret.ResourceVersion == "" {
		err = p.Client().Create(ctx, secret)
	} else {
		err = p.Client().Update(ctx, secret)
	}
	if err != nil {
		return fmt.Errorf("writing Secret %s: %w", secret.Name, err)
	}
	return nil
}

// EnsureSecret is GetOrCreate for a Secret that it is always safe to create.
func (p Pass) EnsureSecret(ctx context.Context, fresh *corev1.Secret) (*corev1.Secret, error) {
	return p.GetOrCreate(ctx, fresh.Name, func() (*corev1.Secret, error) { return fresh, nil })
}

// EnsureValues is EnsureSecret followed by Values.
func (p Pass) EnsureValues(ctx context.Context, fresh *corev1.Secret, keys ...string) (map[string]string, error) {
	secret, err := p.EnsureSecret(ctx, fresh)
	if err != nil {
		return nil, err
	}
	return Values(secret, keys...)
}
