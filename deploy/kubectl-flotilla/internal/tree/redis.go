package tree

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	redisv1alpha1 "github.com/flotilla/flotilla/libs/apis/redis/v1alpha1"
	redisv1beta1 "github.com/flotilla/flotilla/libs/apis/redis/v1beta1"
)

func describeRedis(root *Node, cluster *redisv1beta1.RedisCluster, observed Observed) {
	root.addFact("endpoint %s", cluster.Status.Endpoint)

	for _, member := range cluster.Status.Members {
		lag := ""
		if member.State == redisv1beta1.MemberSynced {
			lag = observed.lag(member.Name, cluster.Status.Master)
		}
		root.Children = append(root.Children, describePod(member.Name, observed.Pods, member.Role, member.State, lag))
	}
	for _, pod := range observed.Pods {
		if strings.HasPrefix(pod.Name, "redis-sentinel-"+cluster.Name+"-") {
			root.Children = append(root.Children, describePod(pod.Name, observed.Pods, "sentinel"))
		}
	}
	root.Children = append(root.Children, describeBackups(cluster.Status.Backup))
}

func describeShards(root *Node, cluster *redisv1alpha1.DistributedRedisCluster, observed Observed) {
	root.addFact("endpoint %s", cluster.Status.Endpoint)
	if cluster.Status.SlotsToMove > 0 {
		root.addFact("%s slots to move", fmt.Sprint(cluster.Status.SlotsToMove))
	}

	for _, member := range cluster.Status.Nodes {
		index := slices.IndexFunc(root.Children, func(shard Node) bool { return shard.Name == member.StatefulSet })
		if index < 0 {
			index = len(root.Children)
			root.Children = append(root.Children, Node{Name: member.StatefulSet})
		}
		shard := &root.Children[index]

		facts := []string{"does not answer"}
		switch member.Role {
		case redisv1alpha1.RoleMaster:
			facts = []string{"master"}
			shard.addFact("slots %s", strings.Join(member.Slots, " "))
		case redisv1alpha1.RoleReplica:
			facts = []string{"replica", observed.lag(member.PodName, podWithID(cluster, member.MasterRef))}
		}
		shard.Children = append(shard.Children, describePod(member.PodName, observed.Pods, facts...))
	}
	root.Children = append(root.Children, describeBackups(cluster.Status.Backup))
}

func podWithID(cluster *redisv1alpha1.DistributedRedisCluster, id string) string {
	for _, member := range cluster.Status.Nodes {
		if member.ID == id {
			return member.PodName
		}
	}
	return ""
}

func (o Observed) lag(replica, master string) string {
	replicaOffset, replicaKnown := o.Offsets[replica]
	masterOffset, masterKnown := o.Offsets[master]
	if !replicaKnown || !masterKnown {
		return "lag unknown"
	}
	// The replica's figure may be the more recent one.
	return fmt.Sprintf("lag %d bytes", max(masterOffset-replicaOffset, 0))
}

func describeBackups(status redisv1beta1.BackupStatus) Node {
	node := Node{Name: "backups", Facts: lastBackup(status.LastSuccessTime)}
	if status.RestorableFrom != nil {
		until := cmp.Or(formatTime(status.RestorableUntil), "now")
		node.addFact("restorable from %s", formatTime(status.RestorableFrom)+" until "+until)
	}
	return node
}
