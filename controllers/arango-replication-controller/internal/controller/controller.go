// Package controller reconciles ArangoDeploymentReplication resources.
package controller

import (
	"context"
	"net"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/validation"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/handler"
	"sigs.k8s.io/controller-runtime/pkg/manager"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"
	"sigs.k8s.io/controller-runtime/pkg/source"

	"github.com/flotilla/flotilla/controllers/arango-replication-controller/internal/access"
	"github.com/flotilla/flotilla/controllers/arango-replication-controller/internal/build"
	"github.com/flotilla/flotilla/controllers/arango-replication-controller/internal/lifecycle"
	"github.com/flotilla/flotilla/controllers/arango-replication-controller/internal/syncmaster"
	"github.com/flotilla/flotilla/libs/apis/common"
	replicationv1 "github.com/flotilla/flotilla/libs/apis/replication/v1"
	"github.com/flotilla/flotilla/libs/kit/app"
	"github.com/flotilla/flotilla/libs/kit/reconciler"
)

// +kubebuilder:rbac:groups=replication.database.arangodb.com,resources=arangodeploymentreplications,verbs=get;list;watch;patch
// +kubebuilder:rbac:groups=replication.database.arangodb.com,resources=arangodeploymentreplications/status,verbs=update
// +kubebuilder:rbac:groups=database.arangodb.com,resources=arangodeployments,verbs=get
// +kubebuilder:rbac:groups="",resources=secrets,verbs=get;list;watch

// workers is so high because the loss of one datacenter hangs many resources at once.
const workers = 512

type replication = replicationv1.ArangoDeploymentReplication

// settings are what tests change.
type settings struct {
	timing lifecycle.Timing
	budget time.Duration
	dial   func(ctx context.Context, network, address string) (net.Conn, error)
}

type controller struct {
	settings
	cache    client.Reader
	memories memories
	claims   claims
	metrics  *collector
}

// App returns arango-replication-controller.
func App() app.App {
	return newApp(settings{timing: lifecycle.DefaultTiming, budget: syncmaster.DefaultBudget})
}

func newApp(settings settings) app.App {
	return app.App{
		Name:        build.Name,
		AddToScheme: replicationv1.AddToScheme,
		Resources:   []client.Object{&replication{}},
		Referenced:  []schema.GroupVersionKind{access.SecretKind},
		Setup: func(ctx context.Context, mgr manager.Manager) error {
			c := &controller{settings: settings, cache: mgr.GetCache(), metrics: newCollector()}
			if err := c.metrics.register(); err != nil {
				return err
			}
			secret := &metav1.PartialObjectMetadata{}
			secret.SetGroupVersionKind(access.SecretKind)
			return reconciler.Controller[*replication]{
				Name: build.Name,
				Sources: []source.Source{
					source.Kind[client.Object](mgr.GetCache(), secret, handler.EnqueueRequestsFromMapFunc(c.neighbours)),
					source.Kind(mgr.GetCache(), &replication{}, c.metrics.events()),
				},
				Reconcile:         c.reconcile,
				Finalize:          c.advance,
				Finalizer:         replicationv1.Finalizer,
				NoFinalizeTimeout: true,
				Workers:           workers,
				Suspend:           suspend,
				Forget:            c.forget,
			}.Register(ctx, mgr)
		},
	}
}

// neighbours wakes every resource in a Secret's namespace. One that does not use it calls nobody.
func (c *controller) neighbours(ctx context.Context, secret client.Object) (requests []reconcile.Request) {
	var list replicationv1.ArangoDeploymentReplicationList
	// If that fails, the next poll reads the Secret.
	_ = c.cache.List(ctx, &list, client.InNamespace(secret.GetNamespace()), client.UnsafeDisableDeepCopy)
	for i := range list.Items {
		requests = append(requests, reconcile.Request{NamespacedName: client.ObjectKeyFromObject(&list.Items[i])})
	}
	return requests
}

func (c *controller) reconcile(ctx context.Context, pass *reconciler.Pass, resource *replication) error {
	if err := c.advance(ctx, pass, resource); err != nil {
		return err
	}
	if len(resource.Name) > validation.LabelValueMaxLength {
		pass.SetCondition(common.Monitored, false, "NameTooLong", "only a resource whose name has at most 63 characters gets alerts")
		return nil
	}
	return pass.Monitor(ctx, build.Monitoring(resource), resource.Spec.Monitoring, true)
}

func (c *controller) forget(key client.ObjectKey) {
	c.memories.forget(key)
	c.claims.forget(key)
	c.metrics.forget(key)
}
