package sharded

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/flotilla/flotilla/controllers/redis-controller/internal/children"
	"github.com/flotilla/flotilla/controllers/redis-controller/internal/sharded/build"
	"github.com/flotilla/flotilla/controllers/redis-controller/internal/statefulsets"
	"github.com/flotilla/flotilla/libs/kit/workload"
)

// maxShards is the most that spec.masterSize can be.
const maxShards = 64

// shard is one StatefulSet and its pods, as they were when the pass began.
type shard struct {
	name string
	// statefulSet is empty if there is none.
	statefulSet appsv1.StatefulSet
	pods        []corev1.Pod
}

func (s *shard) exists() bool {
	return s.statefulSet.Name != ""
}

func (s *shard) template() corev1.PodSpec {
	return s.statefulSet.Spec.Template.Spec
}

// hasPredecessorTemplate reports whether the StatefulSet still makes the predecessor's pods.
func (s *shard) hasPredecessorTemplate() bool {
	return s.exists() && !children.HasAgent(s.template())
}

// presentCount counts the ordinals that the StatefulSet or a pod has.
func (s *shard) presentCount() int {
	return statefulsets.PresentCount(s.name, &s.statefulSet, s.pods)
}

// load reads the shards that are wanted, and those beyond them that still have a StatefulSet or a pod.
func (p *clusterPass) load(ctx context.Context) error {
	count, err := p.countShards(ctx)
	if err != nil {
		return err
	}

	for number := range maxShards {
		// The cache lacks the predecessor's StatefulSets, so there can be more of those.
		if number >= count && !p.shards[number-1].hasPredecessorTemplate() {
			break
		}
		loaded, err := p.loadShard(ctx, number)
		if err != nil {
			return err
		}
		if number >= count && !loaded.exists() {
			break
		}
		p.shards = append(p.shards, loaded)
	}

	p.cluster.NamespaceRequests = children.NamespaceRequests(&p.shards[0].statefulSet, p.shards[0].pods)
	return nil
}

func (p *clusterPass) countShards(ctx context.Context) (int, error) {
	identity := p.cluster.Identity()
	pods, err := p.Pods(ctx, identity)
	if err != nil {
		return 0, err
	}
	var sets appsv1.StatefulSetList
	err = p.Client().List(ctx, &sets, client.InNamespace(p.cluster.Namespace), client.MatchingLabels(identity.Selector))
	if err != nil {
		return 0, fmt.Errorf("listing StatefulSets: %w", err)
	}

	count := int(p.cluster.Spec.MasterSize)
	for _, pod := range pods {
		count = max(count, shardNumber(pod.Labels[build.ShardLabel])+1)
	}
	for _, set := range sets.Items {
		count = max(count, shardNumber(set.Name)+1)
	}
	return count, nil
}

// shardNumber returns the number at the end of a StatefulSet's name, or 0.
func shardNumber(name string) int {
	number, _ := strconv.Atoi(name[strings.LastIndexByte(name, '-')+1:])
	return number
}

func (p *clusterPass) loadShard(ctx context.Context, number int) (shard, error) {
	identity := p.cluster.ShardIdentity(number)
	loaded := shard{name: p.cluster.ShardName(number)}
	if err := p.Find(ctx, identity, loaded.name, &loaded.statefulSet); err != nil {
		return loaded, fmt.Errorf("reading StatefulSet %s: %w", loaded.name, err)
	}

	var err error
	if !loaded.hasPredecessorTemplate() {
		loaded.pods, err = p.Pods(ctx, identity)
		return loaded, err
	}

	// The other operator's pods are replaced only by what the spec asks for.
	running := workload.Container(loaded.template(), children.Redis).Image
	if err := checkImage(cmp.Or(p.cluster.Spec.Image, running)); err != nil {
		return loaded, err
	}
	loaded.pods, err = p.tender().AdoptPods(ctx, loaded.name, identity)
	return loaded, err
}

func (p *clusterPass) allPods() []corev1.Pod {
	var pods []corev1.Pod
	for _, each := range p.shards {
		pods = append(pods, each.pods...)
	}
	return pods
}

// hasRun reports whether the cluster has had pods.
func (p *clusterPass) hasRun() bool {
	anyExists := slices.ContainsFunc(p.shards, func(s shard) bool { return s.exists() || len(s.pods) > 0 })
	return anyExists || p.cluster.Status.Formed
}

// setPodOwners keeps the pods and their data from being deleted with a StatefulSet.
func (p *clusterPass) setPodOwners(ctx context.Context) error {
	var errs []error
	for i := range p.shards {
		errs = append(errs, p.tender().SetPodOwners(ctx, &p.shards[i].statefulSet, p.shards[i].pods))
	}
	return errors.Join(errs...)
}
