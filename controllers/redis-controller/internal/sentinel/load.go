package sentinel

import (
	"context"
	"fmt"
	"slices"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	k8slabels "k8s.io/apimachinery/pkg/labels"

	"github.com/flotilla/flotilla/controllers/redis-controller/internal/children"
	"github.com/flotilla/flotilla/controllers/redis-controller/internal/protocol"
	"github.com/flotilla/flotilla/controllers/redis-controller/internal/sentinel/build"
	"github.com/flotilla/flotilla/controllers/redis-controller/internal/statefulsets"
	"github.com/flotilla/flotilla/libs/kit/workload"
)

// podSet is the members or the Sentinels, as they were when the pass began.
type podSet struct {
	// component is build.Redis or build.Sentinel, which is also the name of the server's container.
	component string
	// name is that of the StatefulSet.
	name string
	port int
	// wanted is the number of pods in the spec.
	wanted int32

	// statefulSet is empty if there is none.
	statefulSet appsv1.StatefulSet
	pods        []corev1.Pod
}

func (s *podSet) exists() bool {
	return s.statefulSet.Name != ""
}

func (s *podSet) template() corev1.PodSpec {
	return s.statefulSet.Spec.Template.Spec
}

// hasPredecessorTemplate reports whether the StatefulSet still makes the predecessor's pods.
func (s *podSet) hasPredecessorTemplate() bool {
	return s.exists() && !children.HasAgent(s.template())
}

// pod returns the pod with a name, or nil.
func (s *podSet) pod(name string) *corev1.Pod {
	return workload.FindPod(s.pods, name)
}

// presentCount counts the ordinals that the StatefulSet or a pod has.
func (s *podSet) presentCount() int {
	return statefulsets.PresentCount(s.name, &s.statefulSet, s.pods)
}

// podNames returns a name for each ordinal that is wanted, or that the StatefulSet or a pod still has.
func (s *podSet) podNames() []string {
	names := make([]string, max(int(s.wanted), s.presentCount()))
	for ordinal := range names {
		names[ordinal] = fmt.Sprintf("%s-%d", s.name, ordinal)
	}
	return names
}

// load reads both StatefulSets and their pods.
func (p *clusterPass) load(ctx context.Context) error {
	p.members = podSet{
		component: build.Redis,
		name:      p.cluster.RedisName(),
		port:      protocol.RedisPort,
		wanted:    p.cluster.Spec.Size,
	}
	p.sentinels = podSet{
		component: build.Sentinel,
		name:      p.cluster.SentinelName(),
		port:      protocol.SentinelPort,
		wanted:    p.cluster.Spec.Sentinel.Replicas,
	}
	if p.cluster.Spec.Size == 1 {
		p.sentinels.wanted = 0
	}

	for _, set := range p.podSets() {
		if err := p.Find(ctx, p.cluster.Identity(set.component), set.name, &set.statefulSet); err != nil {
			return fmt.Errorf("reading StatefulSet %s: %w", set.name, err)
		}
	}
	p.cluster.LegacySelector = p.hasLegacySelector()

	for _, set := range p.podSets() {
		if err := p.loadPods(ctx, set); err != nil {
			return err
		}
	}
	p.cluster.NamespaceRequests = children.NamespaceRequests(&p.members.statefulSet, p.members.pods)
	return nil
}

func (p *clusterPass) loadPods(ctx context.Context, set *podSet) error {
	var err error
	if set.hasPredecessorTemplate() {
		set.pods, err = p.tender().AdoptPods(ctx, set.name, p.cluster.Identity(set.component))
	} else {
		set.pods, err = p.Pods(ctx, p.cluster.Identity(set.component))
	}
	return err
}

// hasLegacySelector reports whether the pods are selected by the labels that the predecessor used. It reads
// the selector of a StatefulSet or, while both are missing, status.selector.
func (p *clusterPass) hasLegacySelector() bool {
	for _, set := range p.podSets() {
		if selector := set.statefulSet.Spec.Selector; selector != nil {
			return build.IsLegacySelector(selector.MatchLabels)
		}
	}

	recorded, err := k8slabels.ConvertSelectorToLabelsMap(p.cluster.Status.Selector)
	return err == nil && build.IsLegacySelector(recorded)
}

func (p *clusterPass) podSets() []*podSet {
	return []*podSet{&p.members, &p.sentinels}
}

func (p *clusterPass) allPods() []corev1.Pod {
	return slices.Concat(p.members.pods, p.sentinels.pods)
}
