package sharded

import (
	"context"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/flotilla/flotilla/controllers/redis-controller/internal/children"
	"github.com/flotilla/flotilla/controllers/redis-controller/internal/protocol"
	"github.com/flotilla/flotilla/controllers/redis-controller/internal/sentinel/backups"
	transfers "github.com/flotilla/flotilla/controllers/redis-controller/internal/sentinel/build"
	"github.com/flotilla/flotilla/libs/apis/redis/v1alpha1"
	"github.com/flotilla/flotilla/libs/apis/redis/v1beta1"
	"github.com/flotilla/flotilla/libs/kit/reconciler"
	"github.com/flotilla/flotilla/libs/kit/secrets"
	"github.com/flotilla/flotilla/libs/kit/workload"
)

// storeVariable matches the keys of a Secret that open a store. Its other keys stay in their namespace.
var storeVariable = regexp.MustCompile(`^(AWS|S3|RCLONE)_`)

// restoreField returns the part of the spec that asks for the restore.
func (p *clusterPass) restoreField() string {
	if p.cluster.Spec.Restore != nil {
		return "spec.restore"
	}
	return "spec.init.backupSource"
}

// chooseFillJob returns the Job that the spec asks for, once the Secrets that it needs are in the namespace.
func (p *clusterPass) chooseFillJob(ctx context.Context, images children.Images) (*batchv1.Job, error) {
	work, namespace, err := p.chooseSource(ctx)
	if err != nil {
		return nil, err
	}

	if namespace == p.cluster.Namespace {
		var versions []string
		versions, err = backups.CheckSecrets(ctx, p.keeper.ReadSecret, p.restoreField(), work.Store.Secrets())
		work.SecretVersions = strings.Join(versions, " ")
	} else {
		err = p.copyStoreSecrets(ctx, namespace, &work)
	}
	if err != nil {
		return nil, err
	}

	work.Command = protocol.CommandFill
	work.Image = workload.Image(p.cluster.DistributedRedisCluster, corev1.PodSpec{}, transfers.Backup,
		p.cluster.Spec.BackupPods.Image, images.Backup)
	return p.transferBuilder().FillJob(work, images, p.cluster.Spec.MasterSize), nil
}

// chooseSource returns what to restore, and the namespace of the Secrets that open it.
func (p *clusterPass) chooseSource(ctx context.Context) (transfers.Transfer, string, error) {
	given := p.cluster.Spec.Restore
	key := client.ObjectKey{Namespace: p.cluster.Namespace}
	var access v1beta1.StoreAccess

	switch {
	case given == nil:
		source := p.cluster.Spec.Init.BackupSource
		key.Name = string(source.Name)
		if source.Namespace != "" {
			key.Namespace = source.Namespace
		}
	case given.BackupName != "":
		key.Name = string(given.BackupName)
		access = given.StoreAccess
	default:
		work, err := backups.FromStore(given, v1alpha1.KindSharded, p.cluster)
		return work, key.Namespace, err
	}

	title := fmt.Sprintf("%s: RedisClusterBackup %q", p.restoreField(), key.Name)
	resource, err := p.readBackup(ctx, key, title)
	if err != nil {
		return transfers.Transfer{}, "", err
	}
	work, err := backups.FromBackup(resource, title, access)
	return work, key.Namespace, err
}

// readBackup returns a backup that the cluster may restore. It does not tell whether another namespace has any other.
func (p *clusterPass) readBackup(
	ctx context.Context, key client.ObjectKey, title string,
) (*v1alpha1.RedisClusterBackup, error) {
	resource := &v1alpha1.RedisClusterBackup{}
	if key.Namespace == p.cluster.Namespace {
		found, err := p.Get(ctx, key, resource)
		if err == nil && !found {
			err = reconciler.Stall(v1beta1.ReasonRestoreFailed, title+" does not exist; correct the name")
		}
		return resource, err
	}

	err := p.Reader().Get(ctx, key, resource)
	switch {
	case apierrors.IsForbidden(err):
		return nil, reconciler.Stall(v1beta1.ReasonRestoreFailed,
			fmt.Sprintf("%s is in namespace %s, which the controller is not installed for", title, key.Namespace))
	case client.IgnoreNotFound(err) != nil:
		return nil, fmt.Errorf("reading RedisClusterBackup %s: %w", key, err)
	case !slices.Contains(resource.Spec.AllowedNamespaces, p.cluster.Namespace):
		return nil, reconciler.Stall(v1beta1.ReasonRestoreFailed, fmt.Sprintf(
			"%s does not exist in namespace %s, or does not list %s in its spec.allowedNamespaces",
			title, key.Namespace, p.cluster.Namespace))
	default:
		return resource, nil
	}
}

// copyStoreSecrets copies what opens a store in another namespace, and makes work use the copies. They are pruned by
// the first pass that has no use for them.
func (p *clusterPass) copyStoreSecrets(ctx context.Context, namespace string, work *transfers.Transfer) error {
	store := &work.Store
	if store.IsOnClaim() {
		return reconciler.Stall(v1beta1.ReasonRestoreFailed, fmt.Sprintf("%s: the backup is on a claim in namespace %s, "+
			"which no pod of another namespace can mount; take one to S3", p.restoreField(), namespace))
	}

	originals := map[string]*corev1.Secret{}
	read := func(ctx context.Context, name string) (*corev1.Secret, error) {
		var err error
		originals[name], err = secrets.Get(ctx, p.Reader(), client.ObjectKey{Namespace: namespace, Name: name})
		return originals[name], err
	}
	versions, err := backups.CheckSecrets(ctx, read, p.restoreField()+": in namespace "+namespace, store.Secrets())
	if err != nil || len(versions) == 0 {
		return err
	}
	work.SecretVersions = strings.Join(versions, " ")

	name := p.transferBuilder().FillName()
	copied := &corev1.Secret{ObjectMeta: p.fillIdentity().Meta(name), Data: map[string][]byte{}}
	if store.SecretName != "" {
		maps.Copy(copied.Data, originals[string(store.SecretName)].Data)
		maps.DeleteFunc(copied.Data, func(key string, _ []byte) bool { return !storeVariable.MatchString(key) })
		store.SecretName = v1beta1.ObjectName(name)
	}
	if ref := store.PassphraseSecretRef; ref != nil {
		store.PassphraseSecretRef = &v1beta1.PassphraseKey{Name: v1beta1.ObjectName(name), Key: "passphrase"}
		copied.Data[store.PassphraseSecretRef.Key] = originals[string(ref.Name)].Data[ref.Key]
	}
	return p.Apply(ctx, copied)
}
