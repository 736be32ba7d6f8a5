package sentinel

import (
	"context"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/flotilla/flotilla/controllers/redis-controller/internal/conn"
	"github.com/flotilla/flotilla/controllers/redis-controller/internal/protocol"
	"github.com/flotilla/flotilla/controllers/redis-controller/internal/sentinel/backups"
	"github.com/flotilla/flotilla/controllers/redis-controller/internal/sentinel/build"
	"github.com/flotilla/flotilla/libs/apis/redis/v1beta1"
	"github.com/flotilla/flotilla/libs/kit/workload"
)

// transferState is what the pod that archives, restores or imports reports.
type transferState struct {
	protocol.Transfer
	// address is "" unless the pod has answered. absence then says why not.
	address string
	absence string
}

// applyTransfer applies the Deployment for a transfer. field is the part of the spec that names the Secrets.
func (p *clusterPass) applyTransfer(
	ctx context.Context, field string, transfer build.Transfer, defaultImage string, keys []v1beta1.SecretKey,
) error {
	if err := p.keeper.CheckServersHaveUsers(field); err != nil {
		return err
	}
	versions, err := backups.CheckSecrets(ctx, p.keeper.ReadSecret, field, keys)
	if err != nil {
		return err
	}

	transfer.SecretVersions = strings.Join(versions, " ")
	transfer.Image = workload.Image(p.cluster.RedisCluster, corev1.PodSpec{}, build.Backup,
		p.cluster.Spec.BackupPods.Image, defaultImage)
	return p.Apply(ctx, p.cluster.TransferDeployment(transfer))
}

// keepTransfer keeps the Deployment of a command as it is, if this pass does not apply it.
func (p *clusterPass) keepTransfer(command string) {
	name := p.cluster.TransferName(command)
	p.SkipPruning(func(child client.Object) bool { return child.GetName() == name })
}

func (p *clusterPass) transferPods(ctx context.Context, command string) ([]corev1.Pod, error) {
	pods, err := p.Pods(ctx, build.TransferIdentity(p.cluster, command))
	return workload.NotTerminating(pods), err
}

// observeTransfer asks the pod of a transfer for its report. A pod from before the spec changed does not count.
func (p *clusterPass) observeTransfer(ctx context.Context, transfer build.Transfer) (transferState, error) {
	pods, err := p.transferPods(ctx, transfer.Command)
	if err != nil {
		return transferState{}, err
	}
	current := slices.IndexFunc(pods, func(pod corev1.Pod) bool {
		return slices.Contains(workload.Container(pod.Spec, build.Backup).Env, transfer.TaskVariable())
	})
	if current < 0 {
		name := p.cluster.TransferName(transfer.Command)
		return transferState{absence: "Deployment " + name + " has no pod yet; if that lasts, see its events"}, nil
	}

	pod := &pods[current]
	if !workload.PodReady(pod) {
		return transferState{absence: workload.PodNotReadyMessage(pod)}, nil
	}
	address := conn.Address(pod.Status.PodIP, protocol.RedisPort)
	report, fetchErr := conn.ToMembers(p.settings).FetchTransfer(ctx, address)

	// A pod with old settings may be unable to answer.
	if revision := protocol.Revision(p.settings.Encode()); report.Revision != revision {
		_, err = p.RefreshVolumes(ctx, pod, revision)
	}
	if fetchErr != nil {
		port := protocol.RedisPort + protocol.AgentPortOffset
		return transferState{absence: workload.UnreachableMessage(pod, port)}, err
	}
	return transferState{Transfer: report, address: address}, err
}
