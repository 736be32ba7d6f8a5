package sentinel

import (
	"cmp"
	"context"
	"errors"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/flotilla/flotilla/controllers/redis-controller/internal/protocol"
	"github.com/flotilla/flotilla/controllers/redis-controller/internal/sentinel/build"
	"github.com/flotilla/flotilla/libs/apis/redis/v1beta1"
)

var archivedUntilMetric = prometheus.NewGaugeVec(prometheus.GaugeOpts{
	Name: "flotilla_redis_archived_until_timestamp_seconds",
	Help: "The time up to which the store has the RedisCluster's writes.",
}, []string{"namespace", "name"})

// runArchiver applies the archiver, and reports on it. The result is zero unless it has answered.
func (p *clusterPass) runArchiver(ctx context.Context, store build.Store, image string) (protocol.Transfer, error) {
	transfer := build.Transfer{
		Command: protocol.CommandArchive,
		Store:   store,
		Task:    protocol.Task{Folder: store.FolderOf(p.cluster.Namespace, p.cluster.Name), Series: p.cluster.Series()},
	}
	applyErr := p.applyTransfer(ctx, "spec.backup", transfer, image, store.Secrets())

	archiver, err := p.observeTransfer(ctx, transfer)
	p.reportArchive(archiver)
	return archiver.Transfer, errors.Join(applyErr, err)
}

func (p *clusterPass) reportArchive(archiver transferState) {
	status := &p.cluster.Status.Backup
	if !archiver.Until.IsZero() {
		p.state.archivedUntil = archiver.Until
		archivedUntilMetric.WithLabelValues(p.cluster.Namespace, p.cluster.Name).Set(float64(archiver.Until.Unix()))
	}

	if archiver.NeedsBackup {
		status.RestorableFrom = nil
	} else if !archiver.From.IsZero() {
		// The window holds whole seconds only.
		status.RestorableFrom = &metav1.Time{Time: archiver.From.Truncate(time.Second).Add(time.Second)}
	}

	behind := archiver.address == "" || archiver.Behind
	if !behind || status.RestorableFrom == nil {
		status.RestorableUntil = nil
	} else if status.RestorableUntil == nil && !p.state.archivedUntil.IsZero() {
		status.RestorableUntil = &metav1.Time{Time: p.state.archivedUntil.Truncate(time.Second)}
	}

	switch {
	case behind:
		cause := cmp.Or(archiver.absence, archiver.Problem, "the archiver is catching up")
		p.SetCondition(v1beta1.Archiving, false, v1beta1.ReasonArchiveBehind, cause)
	case status.RestorableFrom == nil:
		p.SetUnknown(v1beta1.Archiving, v1beta1.ReasonAwaitingBackup,
			"writes are being archived, and can be restored once a backup has finished")
	default:
		p.SetCondition(v1beta1.Archiving, true, v1beta1.ReasonUpToDate, "")
	}
}

// forgetArchive clears what the status says about an archive that is no longer wanted.
func (p *clusterPass) forgetArchive() {
	status := &p.cluster.Status
	status.Backup.RestorableFrom = nil
	status.Backup.RestorableUntil = nil
	meta.RemoveStatusCondition(&status.Conditions, v1beta1.Archiving)
	archivedUntilMetric.DeleteLabelValues(p.cluster.Namespace, p.cluster.Name)
}
