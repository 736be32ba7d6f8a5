// Package sharded reconciles DistributedRedisCluster resources: Redis in cluster mode. Start at reconcile.go, which
// lists the steps of a pass.
//
// A shard is one StatefulSet: a master and its replicas. Each of its pods is a member, in which the agent runs the
// server. The predecessor is ucloud/redis-cluster-operator, whose pods have no agent.
//
// Its sub-packages are topology, which decides what to do next; operate, which asks the servers and changes them;
// move, which moves slots; and build, which makes the Kubernetes objects.
package sharded

import (
	"context"

	appsv1 "k8s.io/api/apps/v1"
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	policyv1 "k8s.io/api/policy/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/manager"

	"github.com/flotilla/flotilla/controllers/redis-controller/internal/children"
	"github.com/flotilla/flotilla/controllers/redis-controller/internal/sharded/build"
	"github.com/flotilla/flotilla/libs/apis/redis/v1alpha1"
	"github.com/flotilla/flotilla/libs/kit/app"
	"github.com/flotilla/flotilla/libs/kit/reconciler"
)

// +kubebuilder:rbac:groups=redis.kun,resources=distributedredisclusters,verbs=get;list;watch
// +kubebuilder:rbac:groups=redis.kun,resources=distributedredisclusters/status,verbs=update

// AddTo returns base with DistributedRedisCluster as its optional kind. The flags of base fill in defaultImages.
func AddTo(base app.App, defaultImages *children.Images) app.App {
	base.OptionalResource = &v1alpha1.DistributedRedisCluster{}
	base.OptionalSetup = func(ctx context.Context, mgr manager.Manager) error {
		return register(ctx, mgr, *defaultImages)
	}
	return base
}

func register(ctx context.Context, mgr manager.Manager, defaultImages children.Images) error {
	return reconciler.Controller[*v1alpha1.DistributedRedisCluster]{
		Name: children.Redis,
		Children: []client.Object{
			&appsv1.StatefulSet{},
			&batchv1.Job{},
			&v1alpha1.RedisClusterBackup{},
			&corev1.Service{},
			&corev1.Secret{},
			&corev1.PersistentVolumeClaim{},
			&policyv1.PodDisruptionBudget{},
		},
		// A Go client that names no field manager goes by the name of its binary.
		Predecessors: []string{build.Predecessor, "before-first-apply"},
		Reconcile: func(ctx context.Context, pass *reconciler.Pass, cluster *v1alpha1.DistributedRedisCluster) error {
			p := &clusterPass{
				Pass:    pass,
				cluster: build.Cluster{DistributedRedisCluster: cluster},
				state:   reconciler.StateOf[clusterState](pass, nil),
			}
			err := p.reconcile(ctx, defaultImages)
			p.reportSummary(err)
			return err
		},
		Forget: forgetBackupMetric,
	}.Register(ctx, mgr)
}
