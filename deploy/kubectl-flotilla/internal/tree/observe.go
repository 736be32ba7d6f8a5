package tree

import (
	"context"
	"encoding/json"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"

	"github.com/flotilla/flotilla/deploy/kubectl-flotilla/internal/resources"
	"github.com/flotilla/flotilla/libs/apis/common"
	redisv1alpha1 "github.com/flotilla/flotilla/libs/apis/redis/v1alpha1"
	redisv1beta1 "github.com/flotilla/flotilla/libs/apis/redis/v1beta1"
	"github.com/flotilla/flotilla/libs/kit/workload"
)

// The agent in each Redis member serves its replication offset here.
// Status has none, because it keeps moving.
const (
	agentPort    = "6380"
	agentPath    = "/report"
	agentTimeout = 2 * time.Second
)

// Observe reads what Describe needs besides the resource.
func Observe(ctx context.Context, namespace resources.Namespace, resource common.Resource) (Observed, error) {
	pods, err := namespace.Pods(ctx, resource)
	if err != nil {
		return Observed{}, err
	}

	names := redisMembers(resource)
	members := slices.DeleteFunc(slices.Clone(pods), func(pod corev1.Pod) bool {
		return !slices.Contains(names, pod.Name)
	})
	answers := workload.MapConcurrently(members, func(pod *corev1.Pod) *int64 { return askOffset(ctx, namespace, pod) })

	offsets := map[string]int64{}
	for i, offset := range answers {
		if offset != nil {
			offsets[members[i].Name] = *offset
		}
	}
	return Observed{Resource: resource, Pods: pods, Offsets: offsets}, nil
}

func redisMembers(resource common.Resource) []string {
	var names []string
	switch cluster := resource.(type) {
	case *redisv1beta1.RedisCluster:
		for _, member := range cluster.Status.Members {
			names = append(names, member.Name)
		}
	case *redisv1alpha1.DistributedRedisCluster:
		for _, member := range cluster.Status.Nodes {
			names = append(names, member.PodName)
		}
	}
	return names
}

// askOffset returns nil if the agent does not answer, or if the user may not use the API server's proxy.
func askOffset(ctx context.Context, namespace resources.Namespace, pod *corev1.Pod) *int64 {
	ctx, cancel := context.WithTimeout(ctx, agentTimeout)
	defer cancel()

	pods := namespace.Clientset.CoreV1().Pods(pod.Namespace)
	answer, err := pods.ProxyGet("http", pod.Name, agentPort, agentPath, nil).DoRaw(ctx)
	if err != nil {
		return nil
	}

	var report struct {
		Position *struct{ Offset int64 }
		Shard    struct{ Offset *int64 }
	}
	if err := json.Unmarshal(answer, &report); err != nil {
		return nil
	}
	if report.Position == nil {
		return report.Shard.Offset
	}
	return &report.Position.Offset
}
