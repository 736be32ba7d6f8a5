package backups

import (
	"context"
	"errors"

	corev1 "k8s.io/api/core/v1"

	"github.com/flotilla/flotilla/libs/apis/redis/v1beta1"
	"github.com/flotilla/flotilla/libs/kit/reconciler"
	"github.com/flotilla/flotilla/libs/kit/secrets"
)

// ReadSecret reads one of the user's Secrets. Its errors are those of secrets.Get.
type ReadSecret func(ctx context.Context, name string) (*corev1.Secret, error)

// CheckSecrets returns the versions of the Secrets that a pod needs, or a Stall error that begins with field. A pod
// that lacks one would only fail to start.
func CheckSecrets(ctx context.Context, read ReadSecret, field string, keys []v1beta1.SecretKey) ([]string, error) {
	var versions []string
	for _, key := range keys {
		secret, err := read(ctx, key.Name)
		if err == nil && key.Key != "" {
			_, err = secrets.Text(secret, key.Key)
		}

		if mistake, ok := errors.AsType[*secrets.Error](err); ok {
			return nil, reconciler.Stall(v1beta1.ReasonSecretUnusable, field+": "+mistake.Error())
		}
		if err != nil {
			return nil, err
		}
		versions = append(versions, secret.ResourceVersion)
	}
	return versions, nil
}
