package sentinel

import (
	"strings"

	"github.com/flotilla/flotilla/controllers/redis-controller/internal/conditions"
	"github.com/flotilla/flotilla/controllers/redis-controller/internal/sentinel/topology"
	"github.com/flotilla/flotilla/libs/apis/redis/v1beta1"
)

// reportProtection lists the safeguards that are not in force. The first gives the condition its reason.
func (p *clusterPass) reportProtection(view topology.View) {
	conditions.SetProtected(p.Pass, view,
		p.checkServers,
		p.checkStorage,
		p.checkMaxMemory,
		p.checkPlacement,
		p.checkZones,
	)
}

// checkServers says why the agents do not have full control of the servers.
func (p *clusterPass) checkServers(topology.View) (reason, message string) {
	spec := &p.cluster.Spec
	switch {
	case p.isTakingOver():
		return v1beta1.ReasonTakingOver, "until the other operator's pods are replaced, " +
			"deleting its master or changing the password can lose writes or replication"
	case spec.ShutdownConfigMap != "":
		return v1beta1.ReasonCustomShutdown, "deleting the master loses writes if shutdown.sh stops the server; " +
			"remove spec.shutdownConfigMap, since the master hands over by itself"
	case !p.settings.Isolated:
		return v1beta1.ReasonOldServer, "before Redis 6.2, a switchover refuses writes for a moment, " +
			"a password change can break replication, and Sentinel can promote an empty member or mix with " +
			"another cluster; use 6.2 or later for Redis and Sentinel"
	case len(spec.Command) > 0 || len(spec.Sentinel.Command) > 0:
		return v1beta1.ReasonCustomCommand, "with a custom command, settings and the password are not in force " +
			"from the first second, so the AOF is read only if the command says so, and start-only settings are ignored"
	default:
		return "", ""
	}
}

// checkStorage says why the data would not survive if all members stopped.
func (p *clusterPass) checkStorage(view topology.View) (reason, message string) {
	const (
		onEmptyDirs = "the data is in emptyDirs, and is lost if all members stop at once"
		remedy      = "; set spec.storage.persistentVolumeClaim"
	)
	hasClaims := p.cluster.ClaimTemplate() != nil
	chosen := p.cluster.Status.DefaultStorage

	switch {
	case !p.savesData():
		return v1beta1.ReasonNoPersistence, "persistence is off, so the data is lost if all members stop at once"
	case p.defaultClaimRefusal != nil:
		return v1beta1.ReasonVolumeTooSmall, "the claims may fill up, since they cannot grow with the memory limit" +
			remedy + " with another name and a larger size: " + p.defaultClaimRefusal.Error()
	case hasClaims && view.MemberNamed(p.cluster.Status.Master).LacksClaim:
		return v1beta1.ReasonMovingToVolumes, "the master is not on its claim yet"
	case hasClaims:
		return "", ""
	case chosen != nil && chosen.Reason == v1beta1.ReasonNoDefaultStorageClass:
		return chosen.Reason, "there was no default storage class, so " + onEmptyDirs + remedy
	case chosen != nil && chosen.Reason == v1beta1.ReasonClaimRefused:
		return chosen.Reason, "the namespace refused a claim, so " + onEmptyDirs + remedy + ": " + chosen.Message
	default:
		return v1beta1.ReasonNoVolumes, onEmptyDirs + remedy
	}
}

// savesData reports whether the servers write an append-only file or snapshots.
func (p *clusterPass) savesData() bool {
	savesSnapshots := strings.Trim(p.settings.Redis["save"], `" `) != ""
	return !p.cluster.Spec.DisablePersistence && (p.usesAOF() || savesSnapshots)
}

func (p *clusterPass) checkMaxMemory(topology.View) (reason, message string) {
	if !p.lacksMaxMemory() {
		return "", ""
	}
	return v1beta1.ReasonNoMaxMemory, "the cluster ran without maxmemory, and gets the default only once its data " +
		"fits in half of the memory limit; until then a member can be killed for memory. " +
		"Raise the limit, or set maxmemory"
}

// checkPlacement says whether one node holds every copy of the data.
func (p *clusterPass) checkPlacement(view topology.View) (reason, message string) {
	if p.cluster.Spec.Size == 1 {
		return v1beta1.ReasonOneMember, "there is one copy of the data, and no failover; raise spec.size"
	}

	node := ""
	for _, member := range view.Members {
		pod := p.members.pod(member.Name)
		// Ready covers a member that is in sync, but was slow to answer.
		hasCopy := member.Live || member.HasData || member.Ready
		if pod == nil || !hasCopy {
			continue
		}
		if node != "" && node != pod.Spec.NodeName {
			return "", ""
		}
		node = pod.Spec.NodeName
	}

	if node == "" {
		return "", ""
	}
	return v1beta1.ReasonOneNode, "node " + node + " holds every copy of the data; once another node has room, " +
		"delete a replica's pod, and its claim if the volume is local"
}
