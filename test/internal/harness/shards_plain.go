package harness

import (
	"fmt"
	"slices"
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"

	"github.com/flotilla/flotilla/test/internal/load"
)

// plainShardConfig has a sharded cluster's default settings. A master that gives its last slot away stays a master.
const plainShardConfig = `cluster-enabled yes
cluster-node-timeout 5000
cluster-require-full-coverage no
cluster-allow-replica-migration no
appendonly yes`

// PlainShards is a sharded cluster that no controller runs.
type PlainShards struct {
	Box      Sandbox
	Password string
	// Shards has the pods of each shard, with the master first.
	Shards [][]*corev1.Pod
}

// StartPlainNode starts a server in cluster mode, which has no password and knows no other.
func (s Sandbox) StartPlainNode(name, image string) *corev1.Pod {
	GinkgoHelper()
	spec := plainServer(image, 6379, plainShardConfig)
	spec.Tolerations = anyNode()
	return s.runPod(name, spec)
}

// StartPlainShards starts the servers of some shards, each with one replica. Form joins them.
func (s Sandbox) StartPlainShards(image string, shards int) PlainShards {
	GinkgoHelper()
	plain := PlainShards{Box: s}
	for shard := range shards {
		master := s.StartPlainNode(fmt.Sprintf("plain-%d-0", shard), image)
		replica := s.StartPlainNode(fmt.Sprintf("plain-%d-1", shard), image)
		plain.Shards = append(plain.Shards, []*corev1.Pod{master, replica})
	}
	return plain
}

// Form joins the servers, divides the slots among that many of the shards, and waits for the replicas.
func (p PlainShards) Form(shardsWithSlots int) {
	GinkgoHelper()
	for shard := range shardsWithSlots {
		command := []any{"CLUSTER", "ADDSLOTS"}
		for slot := shard * load.Slots / shardsWithSlots; slot < (shard+1)*load.Slots/shardsWithSlots; slot++ {
			command = append(command, slot)
		}
		p.do(p.Shards[shard][0], command...)
	}

	pods := slices.Concat(p.Shards...)
	for _, pod := range pods[1:] {
		p.do(pod, "CLUSTER", "MEET", pods[0].Status.PodIP, 6379)
	}

	for shard, members := range p.Shards {
		id := p.MasterID(shard)
		for _, replica := range members[1:] {
			// This fails until the replica has heard of its master.
			Eventually(func() error { return p.Box.TryPlain(replica, p.Password, "CLUSTER", "REPLICATE", id).Err() }).
				Should(Succeed())
		}
	}

	for _, members := range p.Shards {
		for _, replica := range members[1:] {
			Eventually(p.do).WithArguments(replica, "INFO", "replication").Should(ContainSubstring("master_link_status:up"))
		}
	}
	for _, pod := range pods {
		Eventually(func(g Gomega) {
			g.Expect(p.do(pod, "CLUSTER", "INFO")).To(ContainSubstring("cluster_slots_ok:16384"))
			g.Expect(strings.Count(p.do(pod, "CLUSTER", "NODES"), "slave ")).To(Equal(len(pods) - len(p.Shards)))
		}).Should(Succeed())
	}
}

// MasterID returns the node ID of a shard's first pod.
func (p PlainShards) MasterID(shard int) string {
	GinkgoHelper()
	return p.do(p.Shards[shard][0], "CLUSTER", "MYID")
}

// Clients returns clients that start from the first pod.
func (p PlainShards) Clients() ShardClients {
	settings := load.Settings{Passwords: []string{p.Password}}
	return ShardClients{loadClient{box: p.Box, settings: settings}, p.Shards[0][0].Status.PodIP + ":6379"}
}

func (p PlainShards) do(pod *corev1.Pod, command ...any) string {
	GinkgoHelper()
	reply, err := p.Box.TryPlain(pod, p.Password, command...).Result()
	Expect(err).NotTo(HaveOccurred(), "%v on %s", command[:2], pod.Name)
	return fmt.Sprint(reply)
}
