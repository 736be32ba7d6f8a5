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
	identityv1 "github.com/flotilla/flotilla/libs/apis/identity/v1alpha1"
	"github.com/flotilla/flotilla/libs/kit/labels"
	"github.com/flotilla/flotilla/libs/kit/owner"
	"github.com/flotilla/flotilla/libs/kit/reconciler"
)

// keepCredential sees that the Secret holds a credential that works. Keystone tells a secret
// only once, so a credential whose Secret is lost or wrong is replaced.
func keepCredential(ctx context.Context, k keystone, r *identityv1.ApplicationCredential) error {
	secret := &corev1.Secret{ObjectMeta: metav1.ObjectMeta{
		Namespace: k.cloud.Namespace, Name: r.Name + "-application-credential",
		Labels: map[string]string{labels.Controller: build.Name, labels.Resource: r.Name},
	}}
	// Not from the cache, or a Secret that was just written would be taken for lost.
	var live corev1.Secret
	if err := k.Reader().Get(ctx, client.ObjectKeyFromObject(secret), &live); client.IgnoreNotFound(err) != nil {
		return err
	}
	if live.Name != "" {
		if err := owner.Check(r, &live, secret); err != nil {
			return reconciler.Stall("NameTaken", fmt.Sprintf("Secret %s %s; delete it, or give this resource another name", secret.Name, err))
		}
	}

	credential := identity.Credential{ID: string(live.Data["id"]), Secret: string(live.Data["secret"])}
	works, err := k.Works(ctx, credential)
	if err == nil && !works {
		credential, err = k.ReplaceCredential(ctx, r.Name, credential.ID, r.Status.ID)
	}
	if errors.Is(err, identity.ErrCredentialTaken) {
		return reconciler.Stall("NameTaken", fmt.Sprintf("the admin has a credential %s that was not made for this resource; delete it, or give this resource another name", r.Name))
	} else if err != nil {
		return err
	}
	secret.Data = map[string][]byte{"id": []byte(credential.ID), "secret": []byte(credential.Secret)}
	if err := k.Apply(ctx, secret); err != nil {
		return err
	}
	if !works && r.Status.ID != "" {
		k.Event(corev1.EventTypeWarning, "CredentialReplaced", fmt.Sprintf("Secret %s was lost or no longer worked, and holds a new credential", secret.Name))
	}
	r.Status.ID = credential.ID
	k.SetReadyMessage(fmt.Sprintf("Keystone takes the credential in Secret %s/%s", secret.Namespace, secret.Name))
	return nil
}

func removeCredential(ctx context.Context, k keystone, r *identityv1.ApplicationCredential) error {
	return k.RemoveCredential(ctx, r.Name, r.Status.ID)
}
