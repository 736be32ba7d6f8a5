// Package controller reconciles RedisCluster resources.
package controller

import (
	"context"
	"errors"
	"flag"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	policyv1 "k8s.io/api/policy/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/manager"
	"sigs.k8s.io/controller-runtime/pkg/source"

	"github.com/flotilla/flotilla/controllers/redis-controller/internal/build"
	"github.com/flotilla/flotilla/controllers/redis-controller/internal/settings"
	"github.com/flotilla/flotilla/libs/apis/redis/v1beta1"
	"github.com/flotilla/flotilla/libs/kit/app"
	"github.com/flotilla/flotilla/libs/kit/labels"
	"github.com/flotilla/flotilla/libs/kit/reconciler"
	"github.com/flotilla/flotilla/libs/kit/release"
	"github.com/flotilla/flotilla/libs/kit/workload"
)

// +kubebuilder:rbac:groups=redis.kun,resources=redisclusters,verbs=get;list;watch
// +kubebuilder:rbac:groups=redis.kun,resources=redisclusters/status,verbs=update
// +kubebuilder:rbac:groups=apps,resources=statefulsets,verbs=get;list;watch;create;update;patch;delete
// +kubebuilder:rbac:groups="",resources=services;secrets,verbs=get;list;watch;create;update;patch;delete
// +kubebuilder:rbac:groups="",resources=pods,verbs=patch;delete
// +kubebuilder:rbac:groups="",resources=persistentvolumeclaims,verbs=get;list;watch;create;patch;delete
// +kubebuilder:rbac:groups="",resources=configmaps,verbs=get;delete
// +kubebuilder:rbac:groups=policy,resources=poddisruptionbudgets,verbs=get;list;watch;create;update;patch;delete

const (
	redisImage    = "redis:8.2.11"
	exporterImage = "quay.io/oliver006/redis_exporter:v1.88.0"

	// withdrawnRedisImage lets a Lua script run any code: https://www.cve.org/CVERecord?id=CVE-2025-49844
	withdrawnRedisImage = "redis:8.0.3"
	// withdrawnExporterImage cannot turn off /scrape, by which a stranger picks what it reads.
	withdrawnExporterImage = "quay.io/oliver006/redis_exporter:v1.74.0"
)

type controller struct {
	defaults build.Images
	memory   memory
}

// App returns redis-controller.
func App() app.App {
	c := &controller{}
	return app.App{
		Name:        build.Redis,
		AddToScheme: v1beta1.AddToScheme,
		Resources:   []client.Object{&v1beta1.RedisCluster{}},
		Flags: func(flags *flag.FlagSet) {
			flags.StringVar(&c.defaults.Redis, "redis-image", redisImage, "default `image` of Redis and of Sentinel")
			flags.StringVar(&c.defaults.Exporter, "exporter-image", exporterImage, "default `image` of the exporter")
			flags.StringVar(&c.defaults.Agent, "agent-image", release.Image("redis-agent"), "`image` of the agent in new clusters")
		},
		Setup: func(ctx context.Context, mgr manager.Manager) error {
			return reconciler.Controller[*v1beta1.RedisCluster]{
				Name: build.Redis,
				Children: []client.Object{
					&appsv1.StatefulSet{}, &corev1.Service{}, &corev1.Secret{}, &corev1.PersistentVolumeClaim{}, &policyv1.PodDisruptionBudget{},
				},
				// A Go client that names no manager goes by its binary.
				Predecessors: []string{build.Predecessor, "before-first-apply"},
				Sources:      []source.Source{c.memory.news()},
				Reconcile:    c.reconcile,
				Forget:       c.memory.forget,
			}.Register(ctx, mgr)
		},
	}
}

// run is one pass over one cluster.
type run struct {
	*reconciler.Pass
	cluster build.Cluster
	memory  *recollection

	members, sentinels group
	settings           settings.Settings
	// claimTooSmall is the refusal to grow a default claim with the memory limit.
	claimTooSmall error
}

// group is a StatefulSet as it was when the pass began, which is empty if there is
// none, and its pods.
type group struct {
	set  appsv1.StatefulSet
	pods []corev1.Pod
}

func (c *controller) reconcile(ctx context.Context, pass *reconciler.Pass, resource *v1beta1.RedisCluster) error {
	r := &run{Pass: pass, cluster: build.Cluster{RedisCluster: resource}, memory: c.memory.of(client.ObjectKeyFromObject(resource))}
	err := r.reconcile(ctx, c.defaults)
	r.reportHealth(err == nil && !pass.Waiting())
	return err
}

func (r *run) reconcile(ctx context.Context, defaults build.Images) error {
	if err := labels.CheckName(r.cluster.SentinelName(), labels.MaxStatefulSetName); err != nil {
		return reconciler.Stall("InvalidSpec", err.Error())
	}
	if err := r.load(ctx); err != nil {
		return err
	}
	if err := r.chooseStorage(ctx); err != nil {
		return err
	}
	if err := r.chooseSettings(ctx); err != nil {
		return err
	}

	// Healing comes first, and goes on whatever is wrong with the spec or the children.
	seen, plan, healErr := r.heal(ctx)
	r.adjustSettings(seen)
	r.renewAgent(seen, defaults.Agent)
	size := r.cluster.Spec.Size
	if !plan.MayShrink {
		size = max(size, int32(len(seen.Members)))
	}
	r.report(seen, plan)
	ownersErr := r.ownPods(ctx)
	applyErr := r.apply(ctx, r.images(defaults), size)
	settingsErr := r.awaitSettings(ctx, seen)
	takeoverErr := r.finishTakeover(ctx)
	if takeoverErr == nil {
		r.reportProtection(seen.View)
	}
	return errors.Join(applyErr, healErr, ownersErr, settingsErr, takeoverErr)
}

func (r *run) images(defaults build.Images) build.Images {
	resource, members, sentinels := r.cluster.RedisCluster, r.members.set.Spec.Template.Spec, r.sentinels.set.Spec.Template.Spec
	return build.Images{
		Redis: workload.Image(resource, members, build.Redis, resource.Spec.Image, defaults.Redis, withdrawnRedisImage),
		Sentinel: workload.Image(resource, sentinels, build.Sentinel, resource.Spec.Sentinel.Image,
			defaults.Redis, withdrawnRedisImage),
		Exporter: workload.Image(resource, members, build.Exporter, resource.Spec.Exporter.Image,
			defaults.Exporter, withdrawnExporterImage),
		Agent: workload.Image(resource, corev1.PodSpec{Containers: members.InitContainers}, build.Agent, "", defaults.Agent),
	}
}
