// Package resources finds Flotilla's resources in a namespace, and the objects that belong to them.
package resources

import (
	"context"
	"fmt"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	utilruntime "k8s.io/apimachinery/pkg/util/runtime"
	"k8s.io/client-go/kubernetes"
	clientscheme "k8s.io/client-go/kubernetes/scheme"
	"k8s.io/client-go/rest"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/flotilla/flotilla/libs/apis/common"
	infrastructurev1 "github.com/flotilla/flotilla/libs/apis/infrastructure/v1alpha1"
	redisv1alpha1 "github.com/flotilla/flotilla/libs/apis/redis/v1alpha1"
	redisv1beta1 "github.com/flotilla/flotilla/libs/apis/redis/v1beta1"
	replicationv1 "github.com/flotilla/flotilla/libs/apis/replication/v1"
	"github.com/flotilla/flotilla/libs/kit/labels"
)

// kind is one of Flotilla's namespaced kinds.
type kind struct {
	schema.GroupVersionKind
	// controller is the value of labels.Controller on its children.
	controller string
}

var kinds = []kind{
	{infrastructurev1.GroupVersion.WithKind("OpenStack"), "openstack"},
	{infrastructurev1.GroupVersion.WithKind("Rabbitmq"), "openstack"},
	{infrastructurev1.GroupVersion.WithKind("Memcached"), "memcached"},
	{infrastructurev1.GroupVersion.WithKind("Mcrouter"), "mcrouter"},
	{redisv1beta1.GroupVersion.WithKind("RedisCluster"), "redis"},
	{redisv1alpha1.GroupVersion.WithKind("DistributedRedisCluster"), "redis"},
	{redisv1alpha1.GroupVersion.WithKind("RedisClusterBackup"), "redis"},
	{replicationv1.GroupVersion.WithKind("ArangoDeploymentReplication"), "arango-replication"},
}

// Scheme has the built-in kinds and ours.
var Scheme = newScheme()

func newScheme() *runtime.Scheme {
	scheme := runtime.NewScheme()
	utilruntime.Must(clientscheme.AddToScheme(scheme))
	utilruntime.Must(infrastructurev1.AddToScheme(scheme))
	utilruntime.Must(redisv1beta1.AddToScheme(scheme))
	utilruntime.Must(redisv1alpha1.AddToScheme(scheme))
	utilruntime.Must(replicationv1.AddToScheme(scheme))
	return scheme
}

// KindOf returns the kind of a resource. A typed client leaves the resource's own field empty.
func KindOf(resource common.Resource) schema.GroupVersionKind {
	known, _, err := Scheme.ObjectKinds(resource)
	utilruntime.Must(err)
	return known[0]
}

// Title names a resource as kubectl does, such as rediscluster/shop.
func Title(resource common.Resource) string {
	return strings.ToLower(KindOf(resource).Kind) + "/" + resource.GetName()
}

// Controller returns the short name of the controller that runs a resource.
func Controller(resource common.Resource) string {
	index := slices.IndexFunc(kinds, func(k kind) bool { return k.GroupVersionKind == KindOf(resource) })
	return kinds[index].controller
}

// Namespace is a connection to one namespace of a cluster.
type Namespace struct {
	client.Client
	Name string
	// Config and Clientset serve what Client cannot: logs, exec and the proxy to pods.
	Config    *rest.Config
	Clientset kubernetes.Interface
}

// All returns the resources of the namespace, and the kinds that the user may not list. It passes over kinds that are
// not installed.
func (n Namespace) All(ctx context.Context) (all []common.Resource, refused []string, err error) {
	for _, each := range kinds {
		found, err := n.list(ctx, each)
		switch {
		case meta.IsNoMatchError(err):
		case apierrors.IsForbidden(err):
			refused = append(refused, each.Kind)
		case err != nil:
			return nil, nil, err
		default:
			all = append(all, found...)
		}
	}
	return all, refused, nil
}

// Refusal explains that the user may not list some kinds.
func (n Namespace) Refusal(refused []string) error {
	return fmt.Errorf("you may not list these kinds in the namespace %s: %s", n.Name, strings.Join(refused, ", "))
}

// WithOwned returns a resource and those that it owns, such as a cache and its router.
func (n Namespace) WithOwned(ctx context.Context, resource common.Resource) ([]common.Resource, error) {
	all, _, err := n.All(ctx)
	if err != nil {
		return nil, err
	}

	family := []common.Resource{resource}
	for i := 0; i < len(family); i++ {
		for _, other := range all {
			if Owns(family[i], other) && !slices.Contains(family, other) {
				family = append(family, other)
			}
		}
	}
	return family, nil
}

func (n Namespace) list(ctx context.Context, of kind) ([]common.Resource, error) {
	list, err := Scheme.New(of.GroupVersion().WithKind(of.Kind + "List"))
	utilruntime.Must(err)
	if err := n.List(ctx, list.(client.ObjectList), client.InNamespace(n.Name)); err != nil {
		return nil, fmt.Errorf("listing %s resources: %w", of.Kind, err)
	}

	items, err := meta.ExtractList(list)
	utilruntime.Must(err)
	var found []common.Resource
	for _, item := range items {
		found = append(found, item.(common.Resource))
	}
	return found, nil
}

// Find returns the resource that KIND/NAME names. NAME alone is enough if only one resource has it.
func (n Namespace) Find(ctx context.Context, argument string) (common.Resource, error) {
	if typed, name, hasKind := strings.Cut(argument, "/"); hasKind {
		return n.findOfKind(ctx, typed, name)
	}

	all, refused, err := n.All(ctx)
	if err != nil {
		return nil, err
	}
	named := slices.DeleteFunc(all, func(resource common.Resource) bool { return resource.GetName() != argument })

	switch len(named) {
	case 0:
		if len(refused) > 0 {
			return nil, fmt.Errorf("looking for %q: %w", argument, n.Refusal(refused))
		}
		return nil, fmt.Errorf("the namespace %s has no Flotilla resource named %q", n.Name, argument)
	case 1:
		return named[0], nil
	default:
		return nil, fmt.Errorf("%q is ambiguous: give %s or %s", argument, Title(named[0]), Title(named[1]))
	}
}

func (n Namespace) findOfKind(ctx context.Context, typed, name string) (common.Resource, error) {
	mapped, err := n.RESTMapper().KindFor(schema.ParseGroupResource(strings.ToLower(typed)).WithVersion(""))
	if err != nil {
		return nil, fmt.Errorf("looking up the kind %q: %w", typed, err)
	}
	index := slices.IndexFunc(kinds, func(k kind) bool { return k.GroupKind() == mapped.GroupKind() })
	if index < 0 {
		return nil, fmt.Errorf("%s is not one of Flotilla's namespaced kinds", mapped.GroupKind())
	}

	object, err := Scheme.New(kinds[index].GroupVersionKind)
	utilruntime.Must(err)
	resource := object.(common.Resource)
	resource.SetNamespace(n.Name)
	resource.SetName(name)
	return resource, n.Reload(ctx, resource)
}

// Reload reads a resource again. It fails if another has taken its name since.
func (n Namespace) Reload(ctx context.Context, resource common.Resource) error {
	before := resource.GetUID()
	if err := n.Get(ctx, client.ObjectKeyFromObject(resource), resource); err != nil {
		return fmt.Errorf("reading %s: %w", Title(resource), err)
	}
	if before != "" && resource.GetUID() != before {
		return fmt.Errorf("%s has been deleted and created again", Title(resource))
	}
	return nil
}

// ListLabelled fills list with the objects that have the labels of a resource. Those of a resource of another kind
// with the same controller and name are among them.
func (n Namespace) ListLabelled(ctx context.Context, resource common.Resource, list client.ObjectList) error {
	ours := client.MatchingLabels{labels.Controller: Controller(resource), labels.Resource: resource.GetName()}
	if err := n.List(ctx, list, client.InNamespace(n.Name), ours); err != nil {
		return fmt.Errorf("listing the objects of %s: %w", Title(resource), err)
	}
	return nil
}

// Pods returns the pods that have the labels of a resource.
func (n Namespace) Pods(ctx context.Context, resource common.Resource) ([]corev1.Pod, error) {
	var pods corev1.PodList
	err := n.ListLabelled(ctx, resource, &pods)
	return pods.Items, err
}

// Owns reports whether a resource is among the owners of an object.
func Owns(resource common.Resource, object client.Object) bool {
	for _, owner := range object.GetOwnerReferences() {
		if owner.UID == resource.GetUID() {
			return true
		}
	}
	return false
}
