package tree

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/flotilla/flotilla/deploy/kubectl-flotilla/internal/resources"
	"github.com/flotilla/flotilla/libs/apis/common"
	infrastructurev1 "github.com/flotilla/flotilla/libs/apis/infrastructure/v1alpha1"
	redisv1alpha1 "github.com/flotilla/flotilla/libs/apis/redis/v1alpha1"
	redisv1beta1 "github.com/flotilla/flotilla/libs/apis/redis/v1beta1"
	replicationv1 "github.com/flotilla/flotilla/libs/apis/replication/v1"
	"github.com/flotilla/flotilla/libs/kit/workload"
)

// choices are the conditions that can be false because the user wants it so.
var choices = []string{redisv1beta1.Protected, infrastructurev1.Encrypted, infrastructurev1.HighlyAvailable}

// Observed is what a tree is made from.
type Observed struct {
	Resource common.Resource
	Pods     []corev1.Pod
	// Offsets has the replication offset of each Redis pod that told it.
	Offsets map[string]int64
}

// Describe returns the tree of one resource.
func Describe(observed Observed) Node {
	root := describeConditions(observed.Resource)

	switch resource := observed.Resource.(type) {
	case *redisv1beta1.RedisCluster:
		describeRedis(&root, resource, observed)
	case *redisv1alpha1.DistributedRedisCluster:
		describeShards(&root, resource, observed)
	case *redisv1alpha1.RedisClusterBackup:
		root.addFact("of %s", string(resource.Spec.RedisClusterName))
		root.addFact("data from %s", formatTime(resource.Status.SnapshotTime))
	case *infrastructurev1.Memcached:
		root.addFact("%s", string(resource.Spec.Mode))
		root.addFact("endpoint %s", resource.Status.Endpoint)
		root.Children = describePods(observed.Pods)
	case *infrastructurev1.Mcrouter:
		root.addFact("engine %s", string(resource.Status.Engine))
		root.addFact("endpoint %s", resource.Status.Endpoint)
		root.Children = describePods(observed.Pods)
	case *infrastructurev1.Rabbitmq:
		root.addFact("endpoint %s", resource.Status.Endpoint)
		root.Children = describePods(observed.Pods)
	case *infrastructurev1.OpenStack:
		describeCloud(&root, resource)
	case *replicationv1.ArangoDeploymentReplication:
		describeReplication(&root, resource.Status.Incoming)
	}
	return root
}

func describeConditions(resource common.Resource) Node {
	root := Node{Name: resources.Title(resource), Ready: new(false)}
	status := resource.CommonStatus()

	ready := meta.FindStatusCondition(status.Conditions, common.Ready)
	if ready == nil || status.ObservedGeneration < resource.GetGeneration() {
		root.Facts = []string{"Unknown"}
		root.Problems = []string{resources.Controller(resource) + "-controller has not seen the current spec yet"}
		return root
	}

	root.Ready = new(ready.Status == metav1.ConditionTrue)
	root.Facts = []string{ready.Reason}
	if meta.IsStatusConditionTrue(status.Conditions, common.Stalled) {
		root.Facts = append(root.Facts, "waits for a person")
	}
	for _, condition := range status.Conditions {
		if !isAdverse(condition) || slices.Contains(root.Problems, condition.Message) {
			continue
		}
		if slices.Contains(choices, condition.Type) {
			root.Notes = append(root.Notes, condition.Message)
		} else {
			root.Problems = append(root.Problems, condition.Message)
		}
	}
	return root
}

func isAdverse(condition metav1.Condition) bool {
	if condition.Message == "" {
		return false
	}
	switch condition.Type {
	case common.Ready:
		return condition.Status != metav1.ConditionTrue
	case common.Reconciling, common.Stalled, common.Monitored:
		// The first two repeat Ready, and a cluster need not have Prometheus.
		return false
	case redisv1beta1.DataLost:
		return condition.Status == metav1.ConditionTrue
	default:
		return condition.Status == metav1.ConditionFalse
	}
}

func describePods(pods []corev1.Pod) []Node {
	var nodes []Node
	for _, pod := range pods {
		nodes = append(nodes, describePod(pod.Name, pods))
	}
	return nodes
}

// describePod puts facts before what pods says about the one with that name.
func describePod(name string, pods []corev1.Pod, facts ...string) Node {
	node := Node{Name: name}
	for _, fact := range facts {
		node.addFact("%s", fact)
	}

	if pod := workload.FindPod(pods, name); pod != nil {
		node.addFact("on %s", pod.Spec.NodeName)
		if !workload.PodReady(pod) {
			node.Problems = []string{workload.PodNotReadyMessage(pod)}
		}
	}
	return node
}

func describeCloud(root *Node, cloud *infrastructurev1.OpenStack) {
	root.addFact("endpoint %s", cloud.Status.Endpoint)

	for _, service := range cloud.Status.Services {
		node := Node{Name: service.Name}
		node.addFact("%s", resources.ServiceCondition(cloud, service.Name).Reason)
		node.addFact("%s", service.URL)
		root.Children = append(root.Children, node)
	}

	backups := Node{Name: "backups"}
	for _, database := range cloud.Status.Databases {
		backups.Children = append(backups.Children, Node{Name: database.Name, Facts: lastBackup(database.LastBackup)})
	}
	if len(backups.Children) == 0 {
		backups.Facts = lastBackup(nil)
	}
	root.Children = append(root.Children, backups)
}

func describeReplication(root *Node, incoming replicationv1.Synchronization) {
	root.addFact("%s", incoming.State)
	root.addFact("lag %s", incoming.Lag)

	for _, name := range slices.Sorted(maps.Keys(incoming.Databases)) {
		database := incoming.Databases[name]
		node := Node{Name: name}
		node.addFact("%s shards in sync", fmt.Sprintf("%d of %d", database.ShardsInSync, database.ShardsTotal))
		for _, failed := range database.Errors {
			node.Problems = append(node.Problems,
				fmt.Sprintf("shard %s of %s: %s", failed.Shard, failed.Collection, failed.Message))
		}
		root.Children = append(root.Children, node)
	}
	if incoming.DatabasesOmitted > 0 {
		root.Children = append(root.Children, Node{Name: strconv.Itoa(int(incoming.DatabasesOmitted)) + " more"})
	}
}

func lastBackup(at *metav1.Time) []string {
	return []string{"last " + cmp.Or(formatTime(at), "never")}
}

func formatTime(at *metav1.Time) string {
	if at == nil {
		return ""
	}
	return at.UTC().Format(time.RFC3339)
}
