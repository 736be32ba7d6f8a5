package sharded

import (
	"slices"

	"github.com/flotilla/flotilla/controllers/redis-controller/internal/conditions"
	"github.com/flotilla/flotilla/controllers/redis-controller/internal/protocol"
	"github.com/flotilla/flotilla/controllers/redis-controller/internal/sharded/topology"
	"github.com/flotilla/flotilla/libs/apis/redis/v1alpha1"
	"github.com/flotilla/flotilla/libs/apis/redis/v1beta1"
)

// reportProtection lists the safeguards that are not in force. The first gives the condition its reason.
func (p *clusterPass) reportProtection(view topology.View) {
	conditions.SetProtected(p.Pass, view,
		p.checkTakeover,
		p.checkGossip,
		p.checkStorage,
		p.checkMaxMemory,
		p.checkPlacement,
	)
}

func (p *clusterPass) checkTakeover(topology.View) (reason, message string) {
	if p.settings.Isolated {
		return "", ""
	}
	return v1beta1.ReasonTakingOver, "until the other operator's pods are replaced, deleting one of its masters or " +
		"changing the password can lose writes, and anyone who reaches port 16379 can join the cluster"
}

// checkGossip reports that Redis has one list of authorities for its clients and its peers.
func (p *clusterPass) checkGossip(topology.View) (reason, message string) {
	if tls := p.settings.TLS; tls.Stage != protocol.TLSRequired || !tls.ClientCertificates {
		return "", ""
	}
	return v1alpha1.ReasonGossipOpenToClients, "whoever has a client certificate and reaches port 16379 can join " +
		"the cluster and take its slots, whatever their user's rules; keep clients from that port with a NetworkPolicy"
}

// checkStorage says why a shard's data would not survive if all its members stopped.
func (p *clusterPass) checkStorage(topology.View) (reason, message string) {
	const onEmptyDirs = "the data is in emptyDirs, and is lost if all members of a shard stop at once; " +
		"restore a backup into a new cluster with spec.storage"
	chosen := p.cluster.Status.DefaultStorage

	switch {
	case !p.savesData():
		return v1beta1.ReasonNoPersistence, "persistence is off, so the data is lost if all members of a shard stop at once"
	case p.defaultClaimRefusal != nil:
		return v1beta1.ReasonVolumeTooSmall,
			"the claims may fill up, since they cannot grow with the memory limit: " + p.defaultClaimRefusal.Error()
	case p.hasClaims():
		return "", ""
	case chosen != nil && chosen.Reason == v1beta1.ReasonNoDefaultStorageClass:
		return chosen.Reason, "there was no default storage class, so " + onEmptyDirs
	case chosen != nil && chosen.Reason == v1beta1.ReasonClaimRefused:
		return chosen.Reason, "the namespace refused a claim, so " + onEmptyDirs + ": " + chosen.Message
	default:
		return v1beta1.ReasonNoVolumes, onEmptyDirs
	}
}

func (p *clusterPass) checkMaxMemory(topology.View) (reason, message string) {
	resources := p.cluster.Spec.Resources
	hasLimit := resources != nil && !resources.Limits.Memory().IsZero()
	if !hasLimit || !p.settings.Uncapped || p.settings.Redis[protocol.MaxMemorySetting] != "" {
		return "", ""
	}
	return v1beta1.ReasonNoMaxMemory, "the cluster ran without maxmemory, and gets the default only once each " +
		"shard's data fits in half of the memory limit; until then a member can be killed for memory. " +
		"Raise the limit or spec.masterSize, or set maxmemory"
}

// checkPlacement says whether one node or zone holds every copy of a shard's data.
func (p *clusterPass) checkPlacement(view topology.View) (reason, message string) {
	const remedy = " has room, delete a replica's pod, and its claim if the volume is tied there"
	if view.Replicas == 0 {
		return v1beta1.ReasonOneMember, "there is one copy of the data, and no failover; raise spec.clusterReplicas"
	}

	nodes := make([][]string, view.Shards)
	zones := make([][]string, view.Shards)
	for _, member := range view.Members {
		if member.Shard < view.Shards && member.Node != "" {
			nodes[member.Shard] = append(nodes[member.Shard], member.Node)
			zones[member.Shard] = append(zones[member.Shard], member.Zone)
		}
	}

	if shard := slices.IndexFunc(nodes, isOnePlace); shard >= 0 {
		return v1beta1.ReasonOneNode,
			"node " + nodes[shard][0] + " holds every pod of " + p.shards[shard].name + "; once another node" + remedy
	}
	if shard := slices.IndexFunc(zones, isOnePlace); shard >= 0 {
		return v1beta1.ReasonOneZone,
			"zone " + zones[shard][0] + " holds every pod of " + p.shards[shard].name + "; once another zone" + remedy
	}
	return "", ""
}

// isOnePlace reports whether several pods are all in the same known place.
func isOnePlace(places []string) bool {
	return len(places) > 1 && places[0] != "" && slices.Min(places) == slices.Max(places)
}
