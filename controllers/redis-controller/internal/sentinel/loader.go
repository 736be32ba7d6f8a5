package sentinel

import (
	"cmp"
	"context"
	"fmt"

	"github.com/flotilla/flotilla/controllers/redis-controller/internal/protocol"
	"github.com/flotilla/flotilla/controllers/redis-controller/internal/sentinel/build"
	"github.com/flotilla/flotilla/libs/apis/common"
	"github.com/flotilla/flotilla/libs/apis/redis/v1alpha1"
	"github.com/flotilla/flotilla/libs/apis/redis/v1beta1"
	"github.com/flotilla/flotilla/libs/kit/reconciler"
)

// loader is the work of the pod from which a new cluster gets its data.
type loader struct {
	build.Transfer
	// field is the part of the spec that asks for it.
	field   string
	secrets []v1beta1.SecretKey
}

func (p *clusterPass) chooseLoader(ctx context.Context) (loader, error) {
	if p.cluster.Spec.Import != nil {
		return importLoader(p.cluster.Spec.Import), nil
	}
	if p.cluster.Spec.Restore.BackupName != "" {
		return p.backupLoader(ctx)
	}
	return p.storeLoader()
}

func importLoader(given *v1beta1.Import) loader {
	source := protocol.Source{Address: string(given.Address), User: given.Username}
	var keys []v1beta1.SecretKey
	if given.PasswordSecretRef != nil {
		keys = append(keys, *given.PasswordSecretRef)
	}

	if sentinel := given.Sentinel; sentinel != nil {
		source.Address = string(sentinel.Address)
		source.MasterName = cmp.Or(sentinel.MasterName, protocol.MasterName)
		if sentinel.PasswordSecretRef != nil {
			keys = append(keys, *sentinel.PasswordSecretRef)
		}
	}
	if given.TLS != nil {
		source.TLS = true
		source.ServerName = given.TLS.ServerName
		if given.TLS.SecretName != "" {
			keys = append(keys, v1beta1.SecretKey{Name: string(given.TLS.SecretName)})
		}
	}

	transfer := build.Transfer{Command: protocol.CommandImport, Task: protocol.Task{Import: source}}
	return loader{Transfer: transfer, field: "spec.import", secrets: keys}
}

// backupLoader restores the backup of a RedisClusterBackup. The Secrets in spec.restore replace that one's.
func (p *clusterPass) backupLoader(ctx context.Context) (loader, error) {
	given := p.cluster.Spec.Restore
	title := fmt.Sprintf("spec.restore.backupName: RedisClusterBackup %q", given.BackupName)

	var resource v1alpha1.RedisClusterBackup
	found, err := p.Get(ctx, p.key(string(given.BackupName)), &resource)
	switch {
	case err != nil:
		return loader{}, err
	case !found:
		return loader{}, reconciler.Stall(v1beta1.ReasonRestoreFailed,
			title+" does not exist; correct the name, or restore from the store with spec.restore.url")
	case !resource.IsFinished():
		return loader{}, reconciler.Wait(v1beta1.ReasonRestoring, title+" has not finished")
	case resource.Status.StoredName == "" || resource.Status.Store == nil:
		return loader{}, reconciler.Stall(v1beta1.ReasonRestoreFailed, title+" has no backup; name another")
	}

	place := *resource.Status.Store
	place.SecretName = cmp.Or(given.SecretName, place.SecretName)
	place.PassphraseSecretRef = cmp.Or(given.PassphraseSecretRef, place.PassphraseSecretRef)
	restore, err := restoreLoader(place)

	restore.Task.Folder = restore.Store.FolderOf(resource.Namespace, string(resource.Spec.RedisClusterName))
	restore.Task.Restore.Backup = resource.Status.StoredName
	return restore, err
}

func (p *clusterPass) storeLoader() (loader, error) {
	given := p.cluster.Spec.Restore
	restore, err := restoreLoader(v1alpha1.Store{URL: given.URL, StoreAccess: given.StoreAccess})

	task := &restore.Task
	task.Restore = protocol.Selection{File: given.File, Series: given.Series, Exact: given.PointInTime != nil}
	if limit := cmp.Or(given.PointInTime, given.NotAfter); limit != nil {
		task.Restore.NotAfter = limit.UTC()
	}

	task.Folder = restore.Store.Root()
	if given.File == "" {
		namespace := cmp.Or(given.Namespace, p.cluster.Namespace)
		task.Folder = restore.Store.FolderOf(namespace, cmp.Or(string(given.ClusterName), p.cluster.Name))
	}
	return restore, err
}

func restoreLoader(place v1alpha1.Store) (loader, error) {
	store, err := build.ParseStore(place)
	if err != nil {
		return loader{}, reconciler.Stall(common.ReasonInvalidSpec, "spec.restore.url "+err.Error())
	}

	transfer := build.Transfer{Command: protocol.CommandRestore, Store: store}
	return loader{Transfer: transfer, field: "spec.restore", secrets: store.Secrets()}, nil
}
