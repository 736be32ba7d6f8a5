package backups

import (
	"cmp"
	"context"
	"path"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/flotilla/flotilla/controllers/redis-controller/internal/protocol"
	"github.com/flotilla/flotilla/controllers/redis-controller/internal/sentinel/build"
	"github.com/flotilla/flotilla/libs/apis/common"
	"github.com/flotilla/flotilla/libs/apis/redis/v1alpha1"
	"github.com/flotilla/flotilla/libs/apis/redis/v1beta1"
	"github.com/flotilla/flotilla/libs/kit/reconciler"
	"github.com/flotilla/flotilla/libs/kit/secrets"
	"github.com/flotilla/flotilla/libs/kit/workload"
)

// recheckInterval is how often a backup looks again for what a person has to provide.
const recheckInterval = 5 * time.Second

// start creates the Job. It always returns an error, which says what the backup waits for.
func (p *backupPass) start(ctx context.Context) error {
	p.RequeueAfter(recheckInterval)
	cluster, err := p.loadCluster(ctx)
	if err != nil {
		return err
	}
	store, err := p.chooseStore(ctx, cluster)
	if err != nil {
		return err
	}

	trigger := triggerOf(p.resource, cluster)
	kind := build.KindOf(cluster.RedisCluster)
	task := protocol.Task{
		Folder:  store.FolderOfKind(kind, cluster.Namespace, cluster.Name),
		Sharded: cluster.IsSharded(),
		Series:  cluster.Series(),
		Manual:  trigger == "" || cluster.Spec.Backup == nil,
		Extra:   trigger == ForArchive,
	}
	if cluster.Spec.Backup != nil {
		task.Keep = int(cluster.Spec.Backup.Keep)
	}

	pods := cmp.Or(p.resource.Spec.PodSpec, &cluster.Spec.BackupPods)
	image := workload.Image(p.resource, corev1.PodSpec{}, build.Backup, pods.Image, p.defaultImages.Backup)
	transfer := build.Transfer{Command: protocol.CommandSave, Task: task, Store: store, Image: image}

	status := &p.resource.Status
	status.Phase = v1alpha1.PhaseRunning
	status.RedisClusterKind = kind
	status.Store = &store.Store
	status.Series = task.Series
	status.StartTime = cmp.Or(status.StartTime, new(metav1.Now().Rfc3339Copy()))
	if err := p.SaveStatus(ctx); err != nil {
		return err
	}

	images := build.Images{Redis: recordedImage(cluster, build.Redis), Agent: p.defaultImages.Agent}
	if err := p.Apply(ctx, cluster.BackupJob(p.resource, transfer, images)); err != nil {
		return err
	}
	return running()
}

func recordedImage(cluster build.Cluster, container string) string {
	at := slices.IndexFunc(cluster.Status.Images, func(image common.Image) bool { return image.Name == container })
	if at < 0 {
		return ""
	}
	return cluster.Status.Images[at].Image
}

// loadCluster returns the cluster once it can be backed up.
func (p *backupPass) loadCluster(ctx context.Context) (build.Cluster, error) {
	cluster, err := p.chooseCluster(ctx)
	if err != nil {
		return cluster, err
	}

	secret, err := secrets.Get(ctx, p.Reader(), p.key(cluster.SettingsName()))
	if err != nil {
		return cluster, err
	}
	settings, _, err := protocol.Decode(secret.Data[protocol.SettingsFile])
	if err == nil && !settings.Isolated {
		err = reconciler.Stall(v1beta1.ReasonServerTooOld, "a backup needs Redis 6.2 or later in every pod of the cluster")
	}
	return cluster, err
}

func (p *backupPass) key(name string) client.ObjectKey {
	return client.ObjectKey{Namespace: p.resource.Namespace, Name: name}
}

func (p *backupPass) chooseStore(ctx context.Context, cluster build.Cluster) (build.Store, error) {
	place := storeOf(p.resource.Spec, cluster.Spec.Backup)
	if place.URL == "" {
		return build.Store{}, reconciler.Stall(common.ReasonInvalidSpec,
			"give spec.s3 or spec.local, or give the cluster a spec.backup")
	}
	store, err := build.ParseStore(place)
	if err != nil {
		return build.Store{}, reconciler.Stall(common.ReasonInvalidSpec, "the place for the backup "+err.Error())
	}

	read := func(ctx context.Context, name string) (*corev1.Secret, error) {
		return secrets.Get(ctx, p.Reader(), p.key(name))
	}
	_, err = CheckSecrets(ctx, read, "the store", store.Secrets())
	return store, err
}

// storeOf returns where a backup goes. ofCluster can be nil. Its passphrase also applies in another place, so that
// data which is meant to be encrypted always is.
func storeOf(spec v1alpha1.RedisClusterBackupSpec, ofCluster *v1beta1.Backup) v1alpha1.Store {
	var store v1alpha1.Store
	if ofCluster != nil {
		store = v1alpha1.Store{URL: ofCluster.URL, StoreAccess: ofCluster.StoreAccess}
	}

	switch {
	case spec.S3 != nil:
		store.URL = v1beta1.StoreURL("s3://" + path.Join(spec.S3.Bucket, path.Join("/", spec.S3.Prefix)))
		store.Endpoint = spec.S3.Endpoint
		// The cluster's access key must not be sent to another server.
		store.SecretName = ""
	case spec.Local != nil:
		claim := spec.Local.PersistentVolumeClaim.ClaimName
		store.URL = v1beta1.StoreURL("pvc://" + path.Join(claim, path.Join("/", spec.Local.SubPath)))
	}

	store.SecretName = cmp.Or(spec.StorageSecretName, store.SecretName)
	store.PassphraseSecretRef = cmp.Or(spec.PassphraseSecretRef, store.PassphraseSecretRef)
	return store
}
