// Package sentinel reconciles RedisCluster resources: one master, its replicas and their Sentinels.
// Start at reconcile.go, which lists the steps of a pass.
//
// A member is a pod that runs Redis. The agent is our program that starts and configures the server in each
// pod, from settings that the controller writes to a Secret. The predecessor is ucloud/redis-operator, whose
// pods have no agent. Package topology explains "leader", and docs/glossary.md has the other terms.
//
// Its sub-packages are topology, which decides who is master and what to do next; switchover, which
// moves the master; bootstrap, which decides the steps of a restore or an import; backups, which schedules
// backups and reconciles them; build, which makes the Kubernetes objects; and config, which checks
// the settings.
package sentinel

import (
	"context"
	"flag"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	policyv1 "k8s.io/api/policy/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/manager"
	"sigs.k8s.io/controller-runtime/pkg/source"

	"github.com/flotilla/flotilla/controllers/redis-controller/internal/children"
	"github.com/flotilla/flotilla/controllers/redis-controller/internal/sentinel/backups"
	"github.com/flotilla/flotilla/controllers/redis-controller/internal/sentinel/build"
	"github.com/flotilla/flotilla/libs/apis/redis/v1alpha1"
	"github.com/flotilla/flotilla/libs/apis/redis/v1beta1"
	"github.com/flotilla/flotilla/libs/kit/app"
	"github.com/flotilla/flotilla/libs/kit/reconciler"
	"github.com/flotilla/flotilla/libs/kit/release"
)

// +kubebuilder:rbac:groups=redis.kun,resources=redisclusters,verbs=get;list;watch
// +kubebuilder:rbac:groups=redis.kun,resources=redisclusters/status,verbs=update
// +kubebuilder:rbac:groups=redis.kun,resources=redisclusterbackups,verbs=create;delete
// +kubebuilder:rbac:groups=apps,resources=deployments;statefulsets,verbs=get;list;watch;create;update;patch;delete
// +kubebuilder:rbac:groups="",resources=services;secrets,verbs=get;list;watch;create;update;patch;delete
// +kubebuilder:rbac:groups="",resources=pods,verbs=patch;delete
// +kubebuilder:rbac:groups="",resources=persistentvolumeclaims,verbs=get;list;watch;create;patch;delete
// +kubebuilder:rbac:groups="",resources=configmaps,verbs=get;delete
// +kubebuilder:rbac:groups=discovery.k8s.io,resources=endpointslices,verbs=list
// +kubebuilder:rbac:groups=policy,resources=poddisruptionbudgets,verbs=get;list;watch;create;update;patch;delete

type controller struct {
	defaultImages *children.Images
	wakeUps       wakeUps
}

// App returns the part of redis-controller that every installation runs. Its flags fill in defaultImages.
func App(defaultImages *children.Images) app.App {
	c := &controller{defaultImages: defaultImages}
	kinds := runtime.NewSchemeBuilder(v1beta1.AddToScheme, v1alpha1.AddToScheme)
	return app.App{
		Name:        build.Redis,
		AddToScheme: kinds.AddToScheme,
		Resources:   []client.Object{&v1beta1.RedisCluster{}, &v1alpha1.RedisClusterBackup{}},
		Flags:       c.addFlags,
		Setup:       c.setup,
	}
}

func (c *controller) addFlags(flags *flag.FlagSet) {
	images := c.defaultImages
	flags.StringVar(&images.Redis, "redis-image", children.RedisImage, "default `image` of Redis and of Sentinel")
	flags.StringVar(&images.Exporter, "exporter-image", children.ExporterImage, "default `image` of the exporter")
	flags.StringVar(&images.Agent, "agent-image", release.Image("redis-agent"), "`image` of the agent in new clusters")
	flags.StringVar(&images.Backup, "backup-image", release.Image("redis-backup"),
		"default `image` of the pods that back up, archive, restore and import")
}

func (c *controller) setup(ctx context.Context, mgr manager.Manager) error {
	if err := backups.Register(ctx, mgr, *c.defaultImages); err != nil {
		return err
	}

	return reconciler.Controller[*v1beta1.RedisCluster]{
		Name: build.Redis,
		Children: []client.Object{
			&appsv1.StatefulSet{},
			&appsv1.Deployment{},
			&v1alpha1.RedisClusterBackup{},
			&corev1.Service{},
			&corev1.Secret{},
			&corev1.PersistentVolumeClaim{},
			&policyv1.PodDisruptionBudget{},
		},
		// A Go client that names no field manager goes by the name of its binary.
		Predecessors: []string{build.Predecessor, "before-first-apply"},
		Sources:      []source.Source{&c.wakeUps},
		Reconcile:    c.reconcile,
		Forget:       forgetMetrics,
	}.Register(ctx, mgr)
}

func (c *controller) reconcile(ctx context.Context, pass *reconciler.Pass, cluster *v1beta1.RedisCluster) error {
	state := reconciler.StateOf(pass, func() *clusterState {
		return &clusterState{
			subscriptions: c.wakeUps.subscriptionsFor(client.ObjectKeyFromObject(cluster)),
		}
	})

	p := &clusterPass{Pass: pass, cluster: build.Cluster{RedisCluster: cluster}, state: state}
	err := p.reconcile(ctx, *c.defaultImages)
	p.reportHealth(err == nil && !pass.Waiting())
	return err
}
