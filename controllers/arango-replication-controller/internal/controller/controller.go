// Package controller reconciles ArangoDeploymentReplication resources. It connects the state machine
// in package lifecycle to Kubernetes.
//
// A syncmaster is the ArangoDB process that runs a datacenter's side of the replication. It sends no events,
// so the controller polls it: a poll asks for its status, and takes at most one action. Not every reconcile
// is a poll: each status write starts another reconcile, and polling in those would defeat the backoff. A
// reconcile that comes too early only reports the result of the last poll.
//
// Start at poll.go. Of the other files:
//
//   - poll_state.go decides when the next poll is due.
//   - intent.go reads what the user asks for from the resource.
//   - owners.go makes sure that only one resource manages a destination.
//   - status.go and metrics.go publish the result of a poll.
package controller

import (
	"context"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/validation"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/handler"
	"sigs.k8s.io/controller-runtime/pkg/manager"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"
	"sigs.k8s.io/controller-runtime/pkg/source"

	"github.com/flotilla/flotilla/controllers/arango-replication-controller/internal/build"
	"github.com/flotilla/flotilla/controllers/arango-replication-controller/internal/lifecycle"
	"github.com/flotilla/flotilla/controllers/arango-replication-controller/internal/syncmaster"
	"github.com/flotilla/flotilla/libs/apis/common"
	replicationv1 "github.com/flotilla/flotilla/libs/apis/replication/v1"
	"github.com/flotilla/flotilla/libs/kit/app"
	"github.com/flotilla/flotilla/libs/kit/reconciler"
	"github.com/flotilla/flotilla/libs/kit/secrets"
)

// +kubebuilder:rbac:groups=replication.database.arangodb.com,resources=arangodeploymentreplications,verbs=get;list;watch;patch
// +kubebuilder:rbac:groups=replication.database.arangodb.com,resources=arangodeploymentreplications/status,verbs=update
// +kubebuilder:rbac:groups=database.arangodb.com,resources=arangodeployments,verbs=get
// +kubebuilder:rbac:groups="",resources=secrets,verbs=get;list;watch

// workers is high because losing one datacenter blocks the polls of many resources at once.
const workers = 512

type replication = replicationv1.ArangoDeploymentReplication

// settings are the parts of the controller that tests replace.
type settings struct {
	timing      lifecycle.Timing
	callTimeout time.Duration
	dial        syncmaster.DialFunc
}

// controller holds what the reconciles of all resources share.
type controller struct {
	settings settings
	cache    client.Reader
	owners   *destinationOwners
	metrics  *collector
}

// App returns arango-replication-controller.
func App() app.App {
	return newApp(settings{timing: lifecycle.DefaultTiming, callTimeout: syncmaster.DefaultTimeout})
}

func newApp(settings settings) app.App {
	return app.App{
		Name:        build.Name,
		AddToScheme: replicationv1.AddToScheme,
		Resources:   []client.Object{&replication{}},
		Referenced:  []schema.GroupVersionKind{secrets.Kind},
		Setup: func(ctx context.Context, mgr manager.Manager) error {
			return setup(ctx, mgr, settings)
		},
	}
}

func setup(ctx context.Context, mgr manager.Manager, settings settings) error {
	cache := mgr.GetCache()
	c := &controller{
		settings: settings,
		cache:    cache,
		owners:   newDestinationOwners(cache),
		metrics:  newCollector(),
	}
	if err := c.metrics.register(); err != nil {
		return err
	}

	secretMetadata := &metav1.PartialObjectMetadata{}
	secretMetadata.SetGroupVersionKind(secrets.Kind)

	return reconciler.Controller[*replication]{
		Name: build.Name,
		Sources: []source.Source{
			source.Kind[client.Object](cache, secretMetadata, handler.EnqueueRequestsFromMapFunc(c.requestsForSecret)),
			source.Kind(cache, &replication{}, c.metrics.eventCounter()),
		},
		Workers:   workers,
		Reconcile: c.reconcile,
		// The state machine handles a deletion too, and has its own rules for giving up.
		Finalize:          c.pollAndReport,
		Finalizer:         replicationv1.Finalizer,
		NoFinalizeTimeout: true,
		Suspend:           reportSuspended,
		Forget:            c.forget,
	}.Register(ctx, mgr)
}

func (c *controller) reconcile(ctx context.Context, pass *reconciler.Pass, resource *replication) error {
	if err := c.pollAndReport(ctx, pass, resource); err != nil {
		return err
	}

	// The PrometheusRule has the resource's name in its labels.
	if len(resource.Name) > validation.LabelValueMaxLength {
		pass.SetCondition(common.Monitored, false, replicationv1.ReasonNameTooLong,
			"only a resource whose name has at most 63 characters gets alerts")
		return nil
	}
	return pass.Monitor(ctx, build.Monitoring(resource), resource.Spec.Monitoring, true)
}

// requestsForSecret reconciles every resource in the namespace of a Secret that has changed. That is
// cheap, because only the resources that use the Secret go on to poll.
func (c *controller) requestsForSecret(ctx context.Context, secret client.Object) []reconcile.Request {
	var list replicationv1.ArangoDeploymentReplicationList
	err := c.cache.List(ctx, &list, client.InNamespace(secret.GetNamespace()), client.UnsafeDisableDeepCopy)
	if err != nil {
		// The next regular poll reads the Secret anyway.
		return nil
	}

	var requests []reconcile.Request
	for i := range list.Items {
		requests = append(requests, reconcile.Request{NamespacedName: client.ObjectKeyFromObject(&list.Items[i])})
	}
	return requests
}

// forget drops what the controller holds for a resource, apart from its pollState.
func (c *controller) forget(key client.ObjectKey) {
	c.owners.forget(key)
	c.metrics.forget(key)
}
