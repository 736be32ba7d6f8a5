package catalog

import (
	"context"
	"errors"
	"fmt"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/flotilla/flotilla/controllers/openstack-controller/internal/build"
	"github.com/flotilla/flotilla/controllers/openstack-controller/internal/identity"
	"github.com/flotilla/flotilla/libs/apis/common"
	identityv1 "github.com/flotilla/flotilla/libs/apis/identity/v1alpha1"
	"github.com/flotilla/flotilla/libs/kit/labels"
	"github.com/flotilla/flotilla/libs/kit/owner"
	"github.com/flotilla/flotilla/libs/kit/reconciler"
	"github.com/flotilla/flotilla/libs/kit/secrets"
)

// The keys of a credential's Secret.
const (
	idKey     = "id"
	secretKey = "secret"
)

func credentialController(sessions *sessionCache) controller[*identityv1.ApplicationCredential] {
	return controller[*identityv1.ApplicationCredential]{
		name:     "applicationcredential",
		children: []client.Object{&corev1.Secret{}},
		sessions: sessions,
		cloudRef: func(resource *identityv1.ApplicationCredential) identityv1.CloudRef {
			return resource.Spec.CloudRef
		},
		ensure: ensureCredential,
		remove: removeCredential,
	}
}

// ensureCredential makes the resource's Secret hold a credential that works. Keystone reveals a secret
// only when it creates the credential, so one whose Secret is lost or wrong has to be replaced.
func ensureCredential(ctx context.Context, s scope, resource *identityv1.ApplicationCredential) error {
	secret := credentialSecret(s.cloud.Namespace, resource)
	credential, err := storedCredential(ctx, s.pass, resource, secret)
	if err != nil {
		return err
	}

	works, err := s.keystone.CredentialWorks(ctx, credential)
	if err != nil {
		return err
	}
	if !works {
		credential, err = replaceCredential(ctx, s.keystone, resource, credential)
		if err != nil {
			return err
		}
	}

	secret.Data = map[string][]byte{
		idKey:     []byte(credential.ID),
		secretKey: []byte(credential.Secret),
	}
	if err := s.pass.Apply(ctx, secret); err != nil {
		return err
	}

	hadCredential := resource.Status.ID != ""
	if hadCredential && !works {
		s.pass.Event(corev1.EventTypeWarning, identityv1.ReasonCredentialReplaced,
			fmt.Sprintf("Secret %s was lost or no longer worked, and holds a new credential", secret.Name))
	}
	resource.Status.ID = credential.ID
	s.pass.SetReadyMessage(fmt.Sprintf("Keystone takes the credential in Secret %s/%s", secret.Namespace, secret.Name))
	return nil
}

func removeCredential(ctx context.Context, s scope, resource *identityv1.ApplicationCredential) error {
	return s.keystone.RemoveCredential(ctx, resource.Name, resource.Status.ID)
}

// credentialSecret returns the resource's Secret, without its data.
func credentialSecret(namespace string, resource *identityv1.ApplicationCredential) *corev1.Secret {
	return &corev1.Secret{
		ObjectMeta: metav1.ObjectMeta{
			Namespace: namespace,
			Name:      resource.Name + "-application-credential",
			Labels:    map[string]string{labels.Controller: build.Name, labels.Resource: resource.Name},
		},
	}
}

// storedCredential returns the credential in the resource's Secret, or an empty one if there is no Secret.
func storedCredential(
	ctx context.Context, pass *reconciler.Pass, resource *identityv1.ApplicationCredential, desired *corev1.Secret,
) (identity.Credential, error) {
	// The cache may not have a Secret that the last pass wrote, and the credential would be replaced again.
	live, err := secrets.Get(ctx, pass.Reader(), client.ObjectKeyFromObject(desired))
	if errors.Is(err, secrets.ErrNotFound) {
		return identity.Credential{}, nil
	}
	if err != nil {
		return identity.Credential{}, err
	}

	// Apply would refuse someone else's Secret too, but only after a credential was created for it.
	if err := owner.Check(resource, live, desired); err != nil {
		return identity.Credential{}, reconciler.Stall(common.ReasonNameTaken, fmt.Sprintf(
			"Secret %s %s; delete it, or give this resource another name", desired.Name, err))
	}
	return identity.Credential{ID: string(live.Data[idKey]), Secret: string(live.Data[secretKey])}, nil
}

func replaceCredential(
	ctx context.Context, keystone *identity.Session, resource *identityv1.ApplicationCredential, old identity.Credential,
) (identity.Credential, error) {
	credential, err := keystone.ReplaceCredential(ctx, resource.Name, old.ID, resource.Status.ID)
	if errors.Is(err, identity.ErrCredentialTaken) {
		return identity.Credential{}, reconciler.Stall(common.ReasonNameTaken, fmt.Sprintf(
			"the admin has a credential %s that was not made for this resource; "+
				"delete it, or give this resource another name", resource.Name))
	}
	return credential, err
}
