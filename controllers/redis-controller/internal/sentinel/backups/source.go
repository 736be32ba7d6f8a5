package backups

import (
	"cmp"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/flotilla/flotilla/controllers/redis-controller/internal/protocol"
	"github.com/flotilla/flotilla/controllers/redis-controller/internal/sentinel/build"
	"github.com/flotilla/flotilla/libs/apis/common"
	"github.com/flotilla/flotilla/libs/apis/redis/v1alpha1"
	"github.com/flotilla/flotilla/libs/apis/redis/v1beta1"
	"github.com/flotilla/flotilla/libs/kit/reconciler"
)

// FromBackup returns the work of restoring a RedisClusterBackup, without its command. title names the backup in
// messages. The Secrets in access replace the backup's own.
func FromBackup(
	resource *v1alpha1.RedisClusterBackup, title string, access v1beta1.StoreAccess,
) (build.Transfer, error) {
	if !resource.IsFinished() {
		return build.Transfer{}, reconciler.Wait(v1beta1.ReasonRestoring, title+" has not finished")
	}
	if resource.Status.StoredName == "" || resource.Status.Store == nil {
		return build.Transfer{}, reconciler.Stall(v1beta1.ReasonRestoreFailed, title+" has no backup; name another")
	}

	place := *resource.Status.Store
	place.SecretName = cmp.Or(access.SecretName, place.SecretName)
	place.PassphraseSecretRef = cmp.Or(access.PassphraseSecretRef, place.PassphraseSecretRef)
	restore, err := restoreFrom(place)

	name := string(resource.Spec.RedisClusterName)
	restore.Task.Folder = restore.Store.FolderOfKind(resource.ClusterKind(), resource.Namespace, name)
	restore.Task.Restore.Backup = resource.Status.StoredName
	return restore, err
}

// FromStore is FromBackup for spec.restore.url of a cluster of some kind.
func FromStore(given *v1beta1.Restore, kind string, cluster metav1.Object) (build.Transfer, error) {
	restore, err := restoreFrom(v1alpha1.Store{URL: given.URL, StoreAccess: given.StoreAccess})

	task := &restore.Task
	task.Restore = protocol.Selection{File: given.File, Series: given.Series, Exact: given.PointInTime != nil}
	if limit := cmp.Or(given.PointInTime, given.NotAfter); limit != nil {
		task.Restore.NotAfter = limit.UTC()
	}
	if given.File != "" {
		task.Folder = restore.Store.Root()
		return restore, err
	}

	namespace := cmp.Or(given.Namespace, cluster.GetNamespace())
	name := cmp.Or(string(given.ClusterName), cluster.GetName())
	task.Folder = restore.Store.FolderOfKind(kind, namespace, name)
	if kind == v1alpha1.KindSharded {
		task.OtherFolder = restore.Store.FolderOf(namespace, name)
	}
	return restore, err
}

func restoreFrom(place v1alpha1.Store) (build.Transfer, error) {
	store, err := build.ParseStore(place)
	if err != nil {
		return build.Transfer{}, reconciler.Stall(common.ReasonInvalidSpec, "spec.restore.url "+err.Error())
	}
	return build.Transfer{Store: store}, nil
}
