// Package catalog reconciles the kinds of identity.openstack.org against a cloud's Keystone.
package catalog

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"sync"
	"time"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/controller/controllerutil"
	"sigs.k8s.io/controller-runtime/pkg/manager"

	"github.com/flotilla/flotilla/controllers/openstack-controller/internal/build"
	"github.com/flotilla/flotilla/controllers/openstack-controller/internal/identity"
	"github.com/flotilla/flotilla/controllers/openstack-controller/internal/service"
	"github.com/flotilla/flotilla/libs/apis/common"
	identityv1 "github.com/flotilla/flotilla/libs/apis/identity/v1alpha1"
	"github.com/flotilla/flotilla/libs/apis/infrastructure/v1alpha1"
	"github.com/flotilla/flotilla/libs/kit/reconciler"
)

// +kubebuilder:rbac:groups=identity.openstack.org,resources=services;endpoints;applicationcredentials,verbs=get;list;watch;patch
// +kubebuilder:rbac:groups=identity.openstack.org,resources=services/status;endpoints/status;applicationcredentials/status,verbs=update

const (
	// recheck is how soon a change in Keystone is undone.
	recheck = time.Minute
	// Wrong passwords can lock the admin out.
	loginRetry = 30 * time.Second
	// predecessorFinalizer would wait for an operator that is gone.
	predecessorFinalizer = "kopf.zalando.org/KopfFinalizerMarker"
)

// Kinds returns one object of each kind.
func Kinds() []client.Object {
	return []client.Object{&identityv1.Service{}, &identityv1.Endpoint{}, &identityv1.ApplicationCredential{}}
}

// Register adds a controller for each kind.
func Register(ctx context.Context, mgr manager.Manager) error {
	c := &clouds{}
	return errors.Join(
		controller(c, "service", func(r *identityv1.Service) identityv1.CloudRef { return r.Spec.CloudRef }, keepService, removeService).Register(ctx, mgr),
		controller(c, "endpoint", func(r *identityv1.Endpoint) identityv1.CloudRef { return r.Spec.CloudRef }, keepEndpoint, removeEndpoint).Register(ctx, mgr),
		controller(c, "applicationcredential", func(r *identityv1.ApplicationCredential) identityv1.CloudRef { return r.Spec.CloudRef },
			keepCredential, removeCredential, &corev1.Secret{}).Register(ctx, mgr),
	)
}

// keystone is one pass's access to a cloud.
type keystone struct {
	*reconciler.Pass
	*identity.Session
	cloud *v1alpha1.OpenStack
}

type action[T any] func(context.Context, keystone, T) error

func controller[T common.Resource](c *clouds, name string, ref func(T) identityv1.CloudRef, keep, remove action[T], children ...client.Object) reconciler.Controller[T] {
	act := func(ctx context.Context, pass *reconciler.Pass, resource T, do action[T]) error {
		if freed, _ := resource.DeepCopyObject().(client.Object); controllerutil.RemoveFinalizer(freed, predecessorFinalizer) {
			// Writing status then conflicts, and the next pass has the new version.
			err := pass.Client().Patch(ctx, freed, client.MergeFromWithOptions(resource, client.MergeFromWithOptimisticLock{}))
			return cmp.Or(err, reconciler.Wait("Adopting", "taking over from the predecessor"))
		}
		return c.use(ctx, pass, ref(resource), func(k keystone) error { return do(ctx, k, resource) })
	}
	return reconciler.Controller[T]{
		Name: build.Name + "-" + name, Children: children, Predecessors: []string{build.Predecessor},
		Reconcile: func(ctx context.Context, pass *reconciler.Pass, resource T) error {
			pass.RequeueAfter(recheck)
			err := act(ctx, pass, resource, keep)
			if errors.Is(err, errNoKeystone) {
				at := ref(resource)
				return reconciler.Stall("CloudMissing", fmt.Sprintf("there is no OpenStack %s/%s with Keystone; create it, or name another in spec.cloudRef", at.Namespace, at.Name))
			}
			return err
		},
		Finalize: func(ctx context.Context, pass *reconciler.Pass, resource T) error {
			if err := act(ctx, pass, resource, remove); !errors.Is(err, errNoKeystone) {
				return err
			}
			return nil
		},
	}
}

var errNoKeystone = errors.New("there is no Keystone")

// clouds shares a session among all that is registered in one cloud.
type clouds struct{ logins sync.Map }

type login struct {
	sync.Mutex
	used    identity.Login
	session *identity.Session
	err     error
	until   time.Time
}

// use logs in as the cloud's admin and calls do.
func (c *clouds) use(ctx context.Context, pass *reconciler.Pass, ref identityv1.CloudRef, do func(keystone) error) error {
	k := keystone{Pass: pass, cloud: &v1alpha1.OpenStack{}}
	err := pass.Client().Get(ctx, client.ObjectKey(ref), k.cloud)
	if apierrors.IsNotFound(err) || err == nil && (k.cloud.DeletionTimestamp != nil || k.cloud.Spec.Keystone == nil) {
		c.logins.Delete(ref)
		return errNoKeystone
	} else if err != nil {
		return err
	}
	unavailable := func(cause string) error {
		return reconciler.Wait("KeystoneUnavailable", fmt.Sprintf("Keystone %s; see condition KeystoneReady of OpenStack %s/%s", cause, ref.Namespace, ref.Name))
	}
	var admin corev1.Secret
	if err := pass.Client().Get(ctx, client.ObjectKey{Namespace: ref.Namespace, Name: service.Context{Cloud: k.cloud}.AdminSecret()}, &admin); apierrors.IsNotFound(err) {
		return unavailable("has not started")
	} else if err != nil {
		return err
	}

	stored, _ := c.logins.LoadOrStore(ref, &login{})
	shared, _ := stored.(*login)
	entries := build.Entries(&admin)
	k.Session, err = shared.open(ctx, identity.Login{URL: entries["OS_AUTH_URL"], User: entries["OS_USERNAME"], Password: entries["OS_PASSWORD"], Project: entries["OS_PROJECT_NAME"]})
	if err == nil {
		if err = do(k); errors.Is(err, identity.ErrRefused) {
			// The token was revoked, and the password may still be good.
			c.logins.CompareAndDelete(ref, shared)
		}
	}
	if _, failed := errors.AsType[identity.Error](err); failed {
		return unavailable(err.Error())
	}
	return err
}

// open lets all who wait share one try, and so one deadline.
func (l *login) open(ctx context.Context, wanted identity.Login) (*identity.Session, error) {
	l.Lock()
	defer l.Unlock()
	if l.used != wanted || time.Now().After(l.until) {
		l.used = wanted
		switch l.session, l.err = identity.Open(ctx, wanted); {
		case l.err == nil:
			l.until = l.session.Renew
		case errors.Is(l.err, identity.ErrRefused):
			l.until = time.Now().Add(loginRetry)
		default:
			l.until = time.Now().Add(2 * time.Second)
		}
	}
	return l.session, l.err
}
