package redistest

import (
	"context"
	"math/rand/v2"
	"net"
	"slices"
	"strings"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/flotilla/flotilla/controllers/redis-controller/internal/conn"
	"github.com/flotilla/flotilla/controllers/redis-controller/internal/gossip"
	"github.com/flotilla/flotilla/controllers/redis-controller/internal/protocol"
)

const (
	// busPortOffset is fixed before Redis 7.
	busPortOffset = 10000
	// The nodes' ports and their bus ports are all below those that Linux gives to outgoing connections.
	firstNodePort = 12000

	pollInterval = 20 * time.Millisecond
)

// Node is a running server in cluster mode.
type Node struct {
	*Server
	ID string
}

// Shard is a master and its replicas, in the roles that they had at first.
type Shard struct {
	Master   *Node
	Replicas []*Node
}

// Shards is a running cluster.
type Shards []Shard

// FreeNodeAddress returns a loopback address whose port and bus port are both free.
func FreeNodeAddress() string {
	GinkgoHelper()
	var port int
	Eventually(func() bool {
		port = firstNodePort + rand.IntN(busPortOffset)
		return isFree(port) && isFree(port+busPortOffset)
	}, Timeout, time.Millisecond).Should(BeTrue())
	return conn.LocalAddress(port)
}

func isFree(port int) bool {
	var config net.ListenConfig
	listener, err := config.Listen(context.Background(), "tcp", conn.LocalAddress(port))
	return err == nil && listener.Close() == nil
}

// StartNode runs an empty server in cluster mode that knows no other. It has the users of a member, and more lines
// for its configuration.
func StartNode(lines ...string) *Node {
	GinkgoHelper()
	config := memberConfig()
	// Valkey's source logs in as a replica for an atomic move, and sends the keys as ordinary commands.
	for i := range config {
		config[i] = strings.Replace(config[i], "+psync", "+psync +cluster +select +@write ~*", 1)
	}
	config = append(config,
		"cluster-enabled yes",
		"cluster-node-timeout 5000",
		"cluster-require-full-coverage no",
		"cluster-allow-replica-migration no",
		"user "+protocol.MoverUser+" on >"+Settings.PasswordOf(protocol.MoverUser)+" ~* &* +@all",
	)
	server := start(FreeNodeAddress(), append(config, lines...))
	return &Node{Server: server, ID: server.Do("CLUSTER", "MYID")}
}

// StartShards runs a cluster whose slots are divided evenly, in order. It returns once all nodes agree and all
// replicas are in sync.
func StartShards(masters, replicas int, lines ...string) Shards {
	GinkgoHelper()
	shards := make(Shards, masters)
	for i := range shards {
		shards[i].Master = StartNode(lines...)
		for range replicas {
			shards[i].Replicas = append(shards[i].Replicas, StartNode(lines...))
		}
	}

	shards.Form()
	return shards
}

// Form is StartShards for nodes that are already running.
func (all Shards) Form() {
	GinkgoHelper()
	for i, shard := range all {
		command := []any{"CLUSTER", "ADDSLOTS"}
		for slot := i * gossip.SlotCount / len(all); slot < (i+1)*gossip.SlotCount/len(all); slot++ {
			command = append(command, slot)
		}
		shard.Master.Do(command...)
	}
	// Equal epochs would take several rounds of gossip to settle.
	for i, node := range all.Nodes() {
		node.Do("CLUSTER", "SET-CONFIG-EPOCH", i+1)
	}

	Introduce(all.Nodes()...)
	for _, shard := range all {
		for _, replica := range shard.Replicas {
			replica.Do("CLUSTER", "REPLICATE", shard.Master.ID)
		}
	}
	for _, shard := range all {
		for _, replica := range shard.Replicas {
			replica.CatchUp(shard.Master.Server)
		}
	}
	AwaitAgreement(all.Nodes()...)
}

// Nodes returns the masters and the replicas.
func (all Shards) Nodes() []*Node {
	var nodes []*Node
	for _, shard := range all {
		nodes = slices.Concat(nodes, []*Node{shard.Master}, shard.Replicas)
	}
	return nodes
}

// View returns what the node knows about its cluster.
func (n *Node) View() gossip.Nodes {
	GinkgoHelper()
	view, err := gossip.Parse(n.Do("CLUSTER", "NODES"))
	Expect(err).NotTo(HaveOccurred())
	return view
}

// Introduce has every pair of nodes meet, and waits until each knows all the others.
func Introduce(nodes ...*Node) {
	GinkgoHelper()
	for i, node := range nodes {
		for _, other := range nodes[:i] {
			host, port := conn.SplitAddress(other.Address)
			node.Do("CLUSTER", "MEET", host, port, other.View().Myself().BusPort)
		}
	}

	Eventually(func(g Gomega) {
		for _, node := range nodes {
			view := node.View()
			for _, other := range nodes {
				g.Expect(view).To(ContainElement(HaveField("ID", other.ID)))
			}
		}
	}, Timeout, pollInterval).Should(Succeed())
}

// AwaitAgreement waits until all nodes are serving, and each sees the others' roles and slots as they do themselves.
func AwaitAgreement(nodes ...*Node) {
	GinkgoHelper()
	Eventually(func(g Gomega) {
		var views []gossip.Nodes
		for _, node := range nodes {
			g.Expect(node.Do("CLUSTER", "INFO")).To(ContainSubstring("cluster_state:ok"))
			views = append(views, node.View())
		}

		for _, view := range views {
			for _, other := range views {
				actual := other.Myself()
				seen, _ := view.Find(actual.ID)
				g.Expect(seen.Follows).To(Equal(actual.Follows))
				g.Expect(seen.Slots.String()).To(Equal(actual.Slots.String()))
			}
		}
	}, Timeout, pollInterval).Should(Succeed())
}
