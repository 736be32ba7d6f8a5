// Package secrets reads the Secrets that users provide, and creates those that a controller
// generates once and keeps. Start at [ReadText]. [Cache] is for noticing that a Secret has changed.
package secrets

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"unicode/utf8"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

// The causes of an Error, for errors.Is.
var (
	ErrNotFound = errors.New("the Secret does not exist")
	ErrNoKey    = errors.New("the key is missing")
	ErrEmpty    = errors.New("the value is empty")
	ErrNotText  = errors.New("the value is not UTF-8")
)

// Error is a problem with a Secret that only its owner can fix. Its text is fit for a condition.
// Any other error from this package is a failed request.
type Error struct {
	Cause error
	Name  string
	Key   string
}

func (e *Error) Error() string {
	switch {
	case errors.Is(e.Cause, ErrNotFound):
		return fmt.Sprintf("Secret %q does not exist; create it", e.Name)
	case errors.Is(e.Cause, ErrNotText):
		return fmt.Sprintf("the key %q of Secret %q must hold text", e.Key, e.Name)
	default:
		return fmt.Sprintf("Secret %q has nothing under the key %q; add it", e.Name, e.Key)
	}
}

func (e *Error) Unwrap() error { return e.Cause }

// Get reads a Secret. A user's Secret is not in the controller's cache, so pass the API reader.
func Get(ctx context.Context, reader client.Reader, name client.ObjectKey) (*corev1.Secret, error) {
	secret := &corev1.Secret{}
	err := reader.Get(ctx, name, secret)
	if apierrors.IsNotFound(err) {
		return nil, &Error{Cause: ErrNotFound, Name: name.Name}
	}
	if err != nil {
		return nil, fmt.Errorf("reading Secret %s: %w", name.Name, err)
	}
	return secret, nil
}

// Text returns the value of a key, which must be UTF-8 and not empty.
func Text(secret *corev1.Secret, key string) (string, error) {
	value, present := secret.Data[key]
	switch {
	case !present:
		return "", &Error{Cause: ErrNoKey, Name: secret.Name, Key: key}
	case len(value) == 0:
		return "", &Error{Cause: ErrEmpty, Name: secret.Name, Key: key}
	case !utf8.Valid(value):
		return "", &Error{Cause: ErrNotText, Name: secret.Name, Key: key}
	}
	return string(value), nil
}

// ReadText is Get followed by Text.
func ReadText(ctx context.Context, reader client.Reader, name client.ObjectKey, key string) (string, error) {
	secret, err := Get(ctx, reader, name)
	if err != nil {
		return "", err
	}
	return Text(secret, key)
}

// Random returns a Secret with a different random password under each key.
func Random(meta metav1.ObjectMeta, keys ...string) *corev1.Secret {
	secret := &corev1.Secret{ObjectMeta: meta, Data: map[string][]byte{}}
	for _, key := range keys {
		secret.Data[key] = []byte(rand.Text())
	}
	return secret
}

// GetOrCreate returns the Secret of that name, and never changes one that exists. If neither the
// cache of c nor apiReader has it, it creates what generate returns. generate can refuse with an
// error, for example when existing data needs the lost password.
func GetOrCreate(
	ctx context.Context,
	c client.Client,
	apiReader client.Reader,
	name client.ObjectKey,
	generate func() (*corev1.Secret, error),
) (*corev1.Secret, error) {
	for _, reader := range []client.Reader{c, apiReader} {
		secret, err := Get(ctx, reader, name)
		if !errors.Is(err, ErrNotFound) {
			return secret, err
		}
	}

	secret, err := generate()
	if err != nil {
		return nil, err
	}
	if err := c.Create(ctx, secret); err != nil {
		return nil, fmt.Errorf("creating Secret %s: %w", name.Name, err)
	}
	return secret, nil
}
