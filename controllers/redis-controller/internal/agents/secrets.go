package agents

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"time"

	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/flotilla/flotilla/controllers/redis-controller/internal/children"
	"github.com/flotilla/flotilla/libs/apis/redis/v1beta1"
	"github.com/flotilla/flotilla/libs/kit/reconciler"
	"github.com/flotilla/flotilla/libs/kit/secrets"
)

const (
	// maxPasswordBytes bounds a password from a Secret.
	maxPasswordBytes = 512
	// secretMaxAge spares the frequent passes of a failover a request for each user's Secret.
	secretMaxAge = 2 * time.Second
)

// recentSecret is a Secret of the user's, as it was when it was last read.
type recentSecret struct {
	secret *corev1.Secret
	readAt time.Time
	// generation is the resource's. After a change to the spec, the Secret is read again at once.
	generation int64
}

// ReadSecret returns a Secret of the user's. The errors are those of secrets.Get.
func (k *Keeper) ReadSecret(ctx context.Context, name string) (*corev1.Secret, error) {
	if k.Memory.secrets == nil {
		k.Memory.secrets = map[string]recentSecret{}
	}
	maps.DeleteFunc(k.Memory.secrets, func(_ string, recent recentSecret) bool {
		return time.Since(recent.readAt) > secretMaxAge || recent.generation != k.Resource.GetGeneration()
	})
	if recent, found := k.Memory.secrets[name]; found {
		return recent.secret, nil
	}

	secret, err := secrets.Get(ctx, k.Reader(), client.ObjectKey{Namespace: k.Resource.GetNamespace(), Name: name})
	if err != nil {
		return nil, err
	}
	k.Memory.secrets[name] = recentSecret{secret: secret, readAt: time.Now(), generation: k.Resource.GetGeneration()}
	return secret, nil
}

// readPassword returns the password that ref names. A problem that only the user can fix is a Stall error, whose
// message begins with field.
func (k *Keeper) readPassword(ctx context.Context, field string, ref v1beta1.SecretKey) (string, error) {
	secret, err := k.ReadSecret(ctx, ref.Name)
	if err != nil {
		return "", explainPasswordError(field, err)
	}
	return k.passwordIn(secret, ref.Key, field)
}

func (k *Keeper) passwordIn(secret *corev1.Secret, key, field string) (string, error) {
	password, err := secrets.Text(secret, key)
	k.notePasswordSource(secret, err == nil && len(password) <= maxPasswordBytes)
	if errors.Is(err, secrets.ErrNotText) || len(password) > maxPasswordBytes {
		return "", reconciler.Stall(v1beta1.ReasonPasswordMissing, fmt.Sprintf(
			"%s: the key %q of Secret %q must hold text of at most %d bytes", field, key, secret.Name, maxPasswordBytes))
	}
	return password, explainPasswordError(field, err)
}

func explainPasswordError(field string, err error) error {
	if mistake, ok := errors.AsType[*secrets.Error](err); ok {
		return reconciler.Stall(v1beta1.ReasonPasswordMissing, field+": "+mistake.Error())
	}
	return err
}

// generatedPassword returns a user's generated password. Its Secret is made once, and the user can then edit it,
// or delete it to get a new password.
func (k *Keeper) generatedPassword(ctx context.Context, field, user string) (string, error) {
	identity := k.Secrets.Identity
	name := k.Secrets.PasswordName(user)

	secret := &corev1.Secret{}
	if err := k.Find(ctx, identity, name, secret); err != nil {
		return "", err
	}
	if secret.Name == "" {
		secret = secrets.Random(identity.Meta(name), children.PasswordKey)
		if err := k.Apply(ctx, secret); err != nil {
			return "", err
		}
	}
	return k.passwordIn(secret, children.PasswordKey, field)
}
