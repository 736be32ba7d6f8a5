package operate

import (
	"context"
	"errors"
	"fmt"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/flotilla/flotilla/deploy/kubectl-flotilla/internal/resources"
	"github.com/flotilla/flotilla/libs/apis/common"
	infrastructurev1 "github.com/flotilla/flotilla/libs/apis/infrastructure/v1alpha1"
	redisv1alpha1 "github.com/flotilla/flotilla/libs/apis/redis/v1alpha1"
	redisv1beta1 "github.com/flotilla/flotilla/libs/apis/redis/v1beta1"
)

// Restoration says what to restore. Without Backup and At, that is the newest data.
type Restoration struct {
	// Into names the new cluster.
	Into string
	// Backup names a RedisClusterBackup.
	Backup string
	At     time.Time
}

// Restore brings data back from a resource's backups.
func (o Operator) Restore(ctx context.Context, resource common.Resource, wanted Restoration) error {
	if cloud, ok := resource.(*infrastructurev1.OpenStack); ok {
		return o.restoreCloud(ctx, cloud, wanted)
	}
	return o.restoreRedis(ctx, resource, wanted)
}

// restoreRedis creates a cluster like source, with data from its backups. It does not change source.
func (o Operator) restoreRedis(ctx context.Context, source common.Resource, wanted Restoration) error {
	restored, err := restoredCopy(source, wanted)
	if err != nil {
		return err
	}
	if wanted.Into == "" {
		return errors.New("a Redis cluster is restored into a new one; name that with --into")
	}
	if err := o.Create(ctx, restored); err != nil {
		return fmt.Errorf("creating the new cluster: %w", err)
	}
	o.say("Created %s.", resources.Title(restored))

	if err := o.awaitReady(ctx, restored); err != nil {
		return err
	}
	o.say("%s has the data, and is Ready.", resources.Title(restored))
	return nil
}

// restoredCopy leaves out what belongs to the source alone, and what could bring the source's clients to the copy.
func restoredCopy(source common.Resource, wanted Restoration) (common.Resource, error) {
	name := metav1.ObjectMeta{Namespace: source.GetNamespace(), Name: wanted.Into}
	var err error

	switch cluster := source.(type) {
	case *redisv1beta1.RedisCluster:
		spec := *cluster.Spec.DeepCopy()
		spec.Services = redisv1beta1.Services{}
		spec.Import = nil
		spec.CommonLabels = nil
		detach(source, &spec.PodSettings, spec.TLS)
		spec.Sentinel.PodLabels = nil
		if claim := spec.Storage.PersistentVolumeClaim; claim != nil {
			claim.Spec.VolumeName = ""
			claim.Spec.Selector = nil
			claim.Spec.DataSource = nil
			claim.Spec.DataSourceRef = nil
		}
		spec.Suspend = false
		spec.Restore, err = wanted.restoreSpec(cluster, spec.Backup)
		return &redisv1beta1.RedisCluster{ObjectMeta: name, Spec: spec}, err

	case *redisv1alpha1.DistributedRedisCluster:
		spec := *cluster.Spec.DeepCopy()
		spec.ServiceName = ""
		spec.Init = nil
		spec.CommonLabels = nil
		detach(source, &spec.PodSettings, spec.TLS)
		spec.Suspend = false
		spec.Restore, err = wanted.restoreSpec(cluster, spec.Backup)
		return &redisv1alpha1.DistributedRedisCluster{ObjectMeta: name, Spec: spec}, err

	default:
		return nil, wrongKind(source, "a RedisCluster, a DistributedRedisCluster or an OpenStack")
	}
}

// detach does restoredCopy's work on the settings that both kinds have.
func detach(source common.Resource, pods *common.PodSettings, tls *redisv1beta1.TLS) {
	pods.PodLabels = nil
	// The source's certificate has the source's names.
	if tls != nil {
		tls.SecretName = ""
		tls.DNSNames = nil
	}
	// The source may have kept another image than today's default.
	for _, image := range source.CommonStatus().Images {
		if image.Name == "redis" {
			pods.Image = image.Image
		}
	}
}

func (r Restoration) restoreSpec(source common.Resource, place *redisv1beta1.Backup) (*redisv1beta1.Restore, error) {
	if r.Backup != "" {
		return &redisv1beta1.Restore{BackupName: redisv1beta1.ObjectName(r.Backup)}, nil
	}
	if place == nil {
		return nil, fmt.Errorf("%s has no spec.backup, so name a backup with --backup", resources.Title(source))
	}

	// No series is named. If there are several, the newest may be of a cluster that lost its data, and the
	// controller then lists them for the user to choose.
	restore := &redisv1beta1.Restore{
		URL:         place.URL,
		StoreAccess: place.StoreAccess,
		ClusterName: redisv1beta1.ObjectName(source.GetName()),
	}
	if !r.At.IsZero() {
		restore.PointInTime = new(metav1.NewTime(r.At))
	}
	return restore, nil
}
