package cloud

import (
	"context"
	"fmt"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/log"

	"github.com/flotilla/flotilla/controllers/openstack-controller/internal/keys"
	"github.com/flotilla/flotilla/controllers/openstack-controller/internal/plan"
	"github.com/flotilla/flotilla/controllers/openstack-controller/internal/service"
	"github.com/flotilla/flotilla/controllers/openstack-controller/internal/store"
	"github.com/flotilla/flotilla/libs/apis/common"
	"github.com/flotilla/flotilla/libs/kit/reconciler"
)

// rotatedAnnotation is on the Secret with the keys, and is written in the same request. So no crash or
// restart can cause an extra rotation.
const rotatedAnnotation = "flotilla.dev/rotated-at"

// ensureKey reads one of a service's keys, and generates it if it is missing and no data depends on it.
func ensureKey(ctx context.Context, pass store.Pass, s *plan.Service, key service.Key, ledger *plan.Ledger) error {
	if s.UserProvides(s.Context, key) {
		return nil
	}

	secret, err := pass.GetOrCreate(ctx, key.Secret, func() (*corev1.Secret, error) {
		if err := plan.CheckKeyMayBeGenerated(s, key, ledger); err != nil {
			return nil, err
		}
		return generateKey(s, key), nil
	})
	if err != nil {
		return err
	}

	if key.IsRepository() {
		return maintainRepository(ctx, pass, s, key, secret)
	}

	values, err := store.Values(secret, key.Entry)
	if err != nil {
		return err
	}
	if key.Check != nil {
		if err := key.Check(values[key.Entry]); err != nil {
			message := fmt.Sprintf("key %q of Secret %s %s; restore it", key.Entry, key.Secret, err)
			return reconciler.Stall(common.ReasonSecretInvalid, message)
		}
	}
	s.Context.Keys[key.Secret] = strings.TrimSpace(values[key.Entry])
	return nil
}

func generateKey(s *plan.Service, key service.Key) *corev1.Secret {
	secret := s.Secret(key.Secret, nil)
	if key.IsRepository() {
		secret.Data = keys.NewRepository()
	} else {
		secret.Data[key.Entry] = []byte(key.Generate())
	}
	if key.Rotation != nil {
		setRotationTime(secret, time.Now())
	}
	return secret
}

// maintainRepository checks a Fernet key repository, and rotates it if that is due.
func maintainRepository(
	ctx context.Context, pass store.Pass, s *plan.Service, key service.Key, secret *corev1.Secret,
) error {
	repository := keys.Repository(secret.Data)
	if err := repository.Check(); err != nil {
		return reconciler.Stall(common.ReasonSecretInvalid, fmt.Sprintf("Secret %s %s; restore it", key.Secret, err))
	}
	if key.Rotation == nil {
		return nil
	}

	rotation, err := key.Rotation(s.Context, s.ConfigText(s.Context))
	if err != nil {
		return reconciler.Stall(common.ReasonInvalidSpec, s.Title()+"'s configuration: "+err.Error())
	}

	// A missing or damaged annotation gives the zero time.
	last, _ := time.Parse(time.RFC3339, secret.Annotations[rotatedAnnotation])
	now := time.Now().UTC().Truncate(time.Second)
	action := plan.Rotation(last, now, rotation.Interval)

	if action == plan.RotateKeys {
		secret.Data = repository.Rotated(rotation.Keys)
	}
	if action != plan.KeepKeys {
		last = now
		setRotationTime(secret, now)
		if err := pass.Client().Update(ctx, secret); err != nil {
			return fmt.Errorf("rotating the keys in Secret %s: %w", secret.Name, err)
		}
		log.FromContext(ctx).Info("Wrote the Fernet keys", "rotated", action == plan.RotateKeys, "keys", len(secret.Data))
	}

	s.Cloud().Status.KeysRotatedAt = &metav1.Time{Time: last}
	return nil
}

func setRotationTime(secret *corev1.Secret, at time.Time) {
	metav1.SetMetaDataAnnotation(&secret.ObjectMeta, rotatedAnnotation, at.UTC().Format(time.RFC3339))
}
