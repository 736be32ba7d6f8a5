package controller

import (
	"strings"

	"github.com/flotilla/flotilla/controllers/redis-controller/internal/topology"
	"github.com/flotilla/flotilla/libs/apis/redis/v1beta1"
)

// reportProtection says which promises are missing. The first gives the reason.
func (r *run) reportProtection(view topology.View) {
	var reasons, messages []string
	missing := func(reason, message string) {
		reasons = append(reasons, reason)
		messages = append(messages, message)
	}
	switch spec := &r.cluster.Spec; {
	case r.takingOver():
		missing(takingOver, "until the other operator's pods are replaced, "+
			"deleting its master or changing the password can lose writes or replication")
	case spec.ShutdownConfigMap != "":
		missing("CustomShutdown", "deleting the master loses writes if shutdown.sh stops the server; "+
			"remove spec.shutdownConfigMap, since the master hands over by itself")
	case !r.settings.Isolated:
		missing("OldServer", "before Redis 6.2, a switchover refuses writes for a moment, a password change can break "+
			"replication, and Sentinel can promote an empty member or mix with another cluster; "+
			"use 6.2 or later for Redis and Sentinel")
	case len(spec.Command) > 0 || len(spec.Sentinel.Command) > 0:
		missing("CustomCommand", "with a custom command, settings and the password are not in force from the first "+
			"second, so the AOF is read only if the command says so, and start-only settings are ignored")
	}
	if reason, message := r.missingStorage(view); reason != "" {
		missing(reason, message)
	}
	if r.lacksMaxMemory() {
		missing("NoMaxMemory", noMaxMemoryMessage)
	}
	if node := r.onlyNode(view); node != "" {
		missing("OneNode", "node "+node+" holds every copy of the data; once another node has room, "+
			"delete a replica's pod, and its claim if the volume is local")
	}

	if len(reasons) == 0 {
		r.SetCondition(v1beta1.Protected, true, "AllPromises", "")
		return
	}
	r.SetCondition(v1beta1.Protected, false, reasons[0], strings.Join(messages, ". Also, "))
}

// missingStorage says why the data would not outlast a stop of all members, or returns "".
func (r *run) missingStorage(view topology.View) (reason, message string) {
	const onEmptyDirs = "the data is in emptyDirs, and is lost if all members stop at once"
	const remedy = "; set spec.storage.persistentVolumeClaim"
	chosen := r.cluster.Status.DefaultStorage
	switch {
	case !r.savesData():
		return "NoPersistence", "persistence is off, so the data is lost if all members stop at once"
	case r.claimTooSmall != nil:
		return "VolumeTooSmall", "the claims may fill up, since they cannot grow with the memory limit" + remedy +
			" with another name and a larger size: " + r.claimTooSmall.Error()
	case r.cluster.ClaimTemplate() != nil:
		if master := memberNamed(view, r.cluster.Status.Master); master.Misfit {
			return "MovingToVolumes", "the master is not on its claim yet"
		}
		return "", ""
	case chosen != nil && chosen.Reason == v1beta1.NoDefaultStorageClass:
		return chosen.Reason, "there was no default storage class, so " + onEmptyDirs + remedy
	case chosen != nil && chosen.Reason == v1beta1.ClaimRefused:
		return chosen.Reason, "the namespace refused a claim, so " + onEmptyDirs + remedy + ": " + chosen.Message
	}
	return v1beta1.NoVolumes, onEmptyDirs + remedy
}

// savesData reports whether the servers write an AOF or snapshots.
func (r *run) savesData() bool {
	config := r.settings.Redis
	snapshots := strings.Trim(config["save"], `" `) != ""
	return !r.cluster.Spec.DisablePersistence && (strings.EqualFold(config["appendonly"], "yes") || snapshots)
}

// onlyNode returns the node that holds every copy of the data, or "".
func (r *run) onlyNode(view topology.View) string {
	only := ""
	for _, member := range view.Members {
		pod := r.members.pod(member.Name)
		// Ready covers one that is in sync, and was slow to answer.
		if pod == nil || !member.Live && !member.HasData && !member.Ready {
			continue
		}
		if only != "" && only != pod.Spec.NodeName {
			return ""
		}
		only = pod.Spec.NodeName
	}
	return only
}
