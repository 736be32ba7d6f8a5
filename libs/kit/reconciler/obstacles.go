package reconciler

import (
	"context"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	k8slabels "k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/utils/ptr"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/log"

	"github.com/flotilla/flotilla/libs/apis/common"
)

// The reasons of a resource whose pods do not run.
const (
	reasonCannotBeMade      = "PodCannotBeMade"
	reasonCannotBeScheduled = "PodCannotBeScheduled"
	reasonCannotStart       = "PodCannotStart"
)

// patience is how long a pod may be missing or have no node before anything counts as
// an obstacle. It is a variable for the sake of tests.
var patience = 30 * time.Second

// obstacle is what Kubernetes says about a pod that does not run.
type obstacle struct {
	reason string
	// subject names the object that has the complaint, and Kubernetes' reason for it.
	subject string
	// detail is Kubernetes' message.
	detail string
}

// obstacleMemory spares the API server: events and claims are not cached.
type obstacleMemory struct {
	// shortSince is when each workload was first seen to lack a pod.
	shortSince map[types.UID]time.Time
	// found holds until expires, or until one of the objects in versions changes.
	found    *obstacle
	versions string
	expires  time.Time
}

// podGroup is a workload with its pods.
type podGroup struct {
	kind     string
	workload client.Object
	wanted   int32
	pods     []*corev1.Pod
}

// explainWait turns a wait into Stalled if a pod of the resource cannot be made, scheduled or started.
func (p *Pass) explainWait(ctx context.Context, waiting *outcome) *outcome {
	found, err := p.currentObstacle(ctx)
	if err != nil {
		log.FromContext(ctx).Error(err, "Cannot tell why pods do not run")
		found = p.memory.obstacles.found
	}
	if found == nil {
		return waiting
	}
	message := found.subject
	if found.detail != "" {
		message = shorten(found.subject + ": " + found.detail)
	}
	// Each retry brings other IDs and counts, which are no reason to write status.
	stored := p.storedStall()
	if strings.HasPrefix(stored.Message, found.subject) && wording(stored.Message) == wording(message) &&
		stored.ObservedGeneration == p.resource.GetGeneration() {
		message = stored.Message
	}
	return &outcome{stateStalled, found.reason, message}
}

var namesAndFigures = regexp.MustCompile(`pods "[^"]*"|[\w.-]*\d[\w.-]*`)

func wording(message string) string { return namesAndFigures.ReplaceAllString(message, "") }

// storedStall returns the Stalled condition from before this pass, or an empty one if that was not true.
func (p *Pass) storedStall() metav1.Condition {
	conditions := p.stored.CommonStatus().Conditions
	if !meta.IsStatusConditionTrue(conditions, common.Stalled) {
		return metav1.Condition{}
	}
	return *meta.FindStatusCondition(conditions, common.Stalled)
}

func (p *Pass) currentObstacle(ctx context.Context) (*obstacle, error) {
	groups, err := p.podGroups(ctx)
	if err != nil {
		return nil, err
	}
	remembered := &p.memory.obstacles
	p.noteShortages(groups)
	versions := versionsOf(groups)
	if versions == remembered.versions && time.Now().Before(remembered.expires) {
		return remembered.found, nil
	}
	found, err := p.findObstacle(ctx, groups)
	if err != nil {
		return nil, err
	}
	remembered.found, remembered.versions, remembered.expires = found, versions, time.Now().Add(patience/3)
	return found, nil
}

func (p *Pass) findObstacle(ctx context.Context, groups []podGroup) (*obstacle, error) {
	for _, group := range groups {
		found, err := p.whyNotMade(ctx, group)
		if found != nil || err != nil {
			return found, err
		}
		for _, pod := range group.pods {
			found, err := p.whyNotRunning(ctx, pod)
			if found != nil || err != nil {
				return found, err
			}
		}
	}
	return nil, nil
}

func (p *Pass) noteShortages(groups []podGroup) {
	shortSince := map[types.UID]time.Time{}
	for _, group := range groups {
		if len(group.pods) >= int(group.wanted) {
			continue
		}
		since, known := p.memory.obstacles.shortSince[group.workload.GetUID()]
		if !known {
			since = time.Now()
		}
		shortSince[group.workload.GetUID()] = since
		// A refused pod sends no event that we watch.
		if time.Since(since) < patience*3/2 {
			p.Again(patience * 3 / 2)
		}
	}
	p.memory.obstacles.shortSince = shortSince
}

func versionsOf(groups []podGroup) string {
	var versions []string
	for _, group := range groups {
		versions = append(versions, group.workload.GetResourceVersion())
		for _, pod := range group.pods {
			versions = append(versions, pod.ResourceVersion)
		}
	}
	return strings.Join(versions, " ")
}

// podGroups returns the resource's workloads and their pods, in a fixed order. They are
// the cache's own objects, and must not be changed.
func (p *Pass) podGroups(ctx context.Context) ([]podGroup, error) {
	pods, err := p.listSorted(ctx, &corev1.Pod{})
	if err != nil {
		return nil, err
	}
	var groups []podGroup
	for _, kind := range p.children {
		if podSpecOf(kind) == nil {
			continue
		}
		workloads, err := p.listSorted(ctx, kind)
		if err != nil {
			return nil, err
		}
		for _, workload := range workloads {
			// Resources of two kinds can share a name, and so the label.
			if !metav1.IsControlledBy(workload, p.resource) || workload.GetDeletionTimestamp() != nil {
				continue
			}
			group, err := newPodGroup(workload, pods)
			if err != nil {
				return nil, err
			}
			groups = append(groups, group)
		}
	}
	return groups, nil
}

func (p *Pass) listSorted(ctx context.Context, like client.Object) ([]client.Object, error) {
	kind, err := p.client.GroupVersionKindFor(like)
	if err != nil {
		return nil, err
	}
	objects, err := p.list(ctx, kind, p.mine()...)
	slices.SortFunc(objects, func(a, b client.Object) int { return strings.Compare(a.GetName(), b.GetName()) })
	return objects, err
}

func newPodGroup(workload client.Object, candidates []client.Object) (podGroup, error) {
	group := podGroup{workload: workload}
	var selects *metav1.LabelSelector
	switch workload := workload.(type) {
	case *appsv1.Deployment:
		group.kind, group.wanted, selects = "Deployment", ptr.Deref(workload.Spec.Replicas, 1), workload.Spec.Selector
	case *appsv1.StatefulSet:
		group.kind, group.wanted, selects = "StatefulSet", ptr.Deref(workload.Spec.Replicas, 1), workload.Spec.Selector
	case *appsv1.DaemonSet:
		group.kind, group.wanted, selects = "DaemonSet", workload.Status.DesiredNumberScheduled, workload.Spec.Selector
	case *batchv1.Job:
		group.kind, selects = "Job", workload.Spec.Selector
		// A Job gets its first condition when it ends or is suspended.
		if len(workload.Status.Conditions) == 0 {
			group.wanted = 1
		}
	}
	selector, err := metav1.LabelSelectorAsSelector(selects)
	if err != nil {
		return group, fmt.Errorf("reading the selector of %s %s: %w", group.kind, workload.GetName(), err)
	}
	for _, candidate := range candidates {
		pod, _ := candidate.(*corev1.Pod)
		ended := pod.Status.Phase == corev1.PodFailed || pod.Status.Phase == corev1.PodSucceeded
		if !ended && selector.Matches(k8slabels.Set(pod.Labels)) {
			group.pods = append(group.pods, pod)
		}
	}
	return group, nil
}
