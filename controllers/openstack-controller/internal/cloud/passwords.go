package cloud

import (
	"context"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/flotilla/flotilla/controllers/openstack-controller/internal/keys"
	"github.com/flotilla/flotilla/controllers/openstack-controller/internal/plan"
	"github.com/flotilla/flotilla/controllers/openstack-controller/internal/store"
	"github.com/flotilla/flotilla/libs/apis/infrastructure/v1alpha1"
	"github.com/flotilla/flotilla/libs/kit/reconciler"
)

// rotatePasswords gives the Secrets their new passwords. It ends a pass in which it has changed any, because the rest
// of that would read the old ones from the cache.
func rotatePasswords(ctx context.Context, pass store.Pass, cloud *v1alpha1.OpenStack, services []*plan.Service) error {
	if cloud.Status.Layout.PasswordRotation.Phase != v1alpha1.RotationOverlapping {
		return nil
	}

	var userText strings.Builder
	for _, s := range services {
		userText.WriteString(s.Context.UserText())
	}

	var unfinished error
	for _, login := range plan.RotatableLogins(cloud, services) {
		var live corev1.Secret
		if _, err := pass.Lookup(ctx, login.Secret, &live); err != nil {
			return err
		}
		if !login.Rotate(&live, cloud, userText.String(), keys.Password()) {
			continue
		}

		if err := pass.WriteSecret(ctx, &live); err != nil {
			return err
		}
		unfinished = reconciler.Wait(v1alpha1.ReasonRotatingPasswords, "the services' passwords are being replaced")
	}
	return unfinished
}
