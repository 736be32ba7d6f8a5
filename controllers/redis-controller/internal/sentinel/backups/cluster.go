package backups

import (
	"cmp"
	"context"
	"fmt"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/flotilla/flotilla/controllers/redis-controller/internal/sentinel/build"
	"github.com/flotilla/flotilla/libs/apis/common"
	"github.com/flotilla/flotilla/libs/apis/redis/v1alpha1"
	"github.com/flotilla/flotilla/libs/apis/redis/v1beta1"
	"github.com/flotilla/flotilla/libs/kit/reconciler"
)

// subject is the cluster that a backup names, of either kind.
type subject struct {
	build.Cluster
	// obstacle says why no backup can start now. It is empty if one can.
	obstacle string
}

// findClusters returns the clusters that the backup can mean. There are two only if it gives no kind.
func (p *backupPass) findClusters(ctx context.Context) ([]subject, error) {
	key := p.key(string(p.resource.Spec.RedisClusterName))
	var found []subject

	if p.resource.MayBeOf(v1alpha1.KindUnsharded) {
		cluster := &v1beta1.RedisCluster{}
		err := p.Client().Get(ctx, key, cluster)
		if client.IgnoreNotFound(err) != nil {
			return nil, fmt.Errorf("reading RedisCluster %s: %w", key.Name, err)
		}
		if err == nil {
			found = append(found, subject{Cluster: build.Cluster{RedisCluster: cluster}, obstacle: obstacleIn(cluster)})
		}
	}

	if p.resource.MayBeOf(v1alpha1.KindSharded) {
		// The kind is optional, so it may be neither cached nor installed, nor in the controller's role.
		cluster := &v1alpha1.DistributedRedisCluster{}
		err := p.Reader().Get(ctx, key, cluster)
		if client.IgnoreNotFound(err) != nil && !meta.IsNoMatchError(err) && !apierrors.IsForbidden(err) {
			return nil, fmt.Errorf("reading DistributedRedisCluster %s: %w", key.Name, err)
		}
		if err == nil {
			found = append(found, subject{Cluster: build.ForShards(cluster), obstacle: p.obstacleInShards(cluster)})
		}
	}
	return found, nil
}

func obstacleIn(cluster *v1beta1.RedisCluster) string {
	if cluster.Status.Master == "" || meta.IsStatusConditionFalse(cluster.Status.Conditions, v1beta1.MasterAvailable) {
		return "has no master"
	}
	return ""
}

// maxReshardingWait is how long a backup waits for slots to reach their shards, before it interrupts that.
const maxReshardingWait = 10 * time.Minute

func (p *backupPass) obstacleInShards(cluster *v1alpha1.DistributedRedisCluster) string {
	status := &cluster.Status
	// No slot moves while a backup is running, so one that has started would wait for ever. Nor does one move while
	// the cluster is suspended.
	mayWait := p.resource.Status.Phase == "" && !cluster.Spec.Suspend
	// Resharding can be held up for long, as by pods that cannot be scheduled.
	mayWait = mayWait && time.Since(p.resource.CreationTimestamp.Time) < maxReshardingWait

	switch {
	case !status.Formed || meta.IsStatusConditionFalse(status.Conditions, v1alpha1.SlotsServed):
		return "does not serve all slots"
	case cluster.IsBootstrapping():
		return "is being restored"
	case mayWait && status.SlotsToMove > 0:
		return "is moving slots between its shards"
	default:
		return ""
	}
}

// chooseCluster returns the cluster once it serves all its data.
func (p *backupPass) chooseCluster(ctx context.Context) (build.Cluster, error) {
	name := p.resource.Spec.RedisClusterName
	found, err := p.findClusters(ctx)
	switch {
	case err != nil:
		return build.Cluster{}, err
	case len(found) == 0:
		return build.Cluster{}, reconciler.Stall(v1beta1.ReasonAwaitingCluster, p.describeAbsence())
	case len(found) > 1:
		return build.Cluster{}, reconciler.Stall(common.ReasonInvalidSpec, fmt.Sprintf(
			"a RedisCluster and a DistributedRedisCluster are both named %q; set spec.redisClusterKind to one", name))
	case found[0].obstacle != "":
		return build.Cluster{}, reconciler.Wait(v1beta1.ReasonAwaitingCluster,
			fmt.Sprintf("%s %s %s", build.KindOf(found[0].RedisCluster), name, found[0].obstacle))
	default:
		return found[0].Cluster, nil
	}
}

func (p *backupPass) describeAbsence() string {
	kind := p.resource.ClusterKind()
	message := fmt.Sprintf("spec.redisClusterName: there is no %s %q in this namespace",
		cmp.Or(kind, v1alpha1.KindUnsharded), p.resource.Spec.RedisClusterName)
	if kind == "" {
		message += ", and no DistributedRedisCluster of that name"
	}
	return message
}
