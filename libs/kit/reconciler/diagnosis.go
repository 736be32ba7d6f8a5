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

// While a resource waits, the loop looks for a pod that cannot be created, scheduled or started, and
// reports that as Stalled. This file gathers the workloads and pods; diagnosis_checks.go judges them.

// podGracePeriod is how long a pod may be missing or unscheduled before that counts as a problem.
// Tests shorten it.
var podGracePeriod = 30 * time.Second

// diagnosisLifetime is how long a diagnosis, or a list of events, is used before it is made again.
func diagnosisLifetime() time.Duration {
	return podGracePeriod / 3
}

// podProblem is what Kubernetes says about a pod that does not run.
type podProblem struct {
	reason string
	// subject names the affected object, and Kubernetes' reason.
	subject string
	// detail is Kubernetes' message.
	detail string
}

// diagnosisState caches the last diagnosis, because events and claims are read from the API server.
type diagnosisState struct {
	// missingPodsSince is when each workload was first seen to lack a pod.
	missingPodsSince map[types.UID]time.Time
	// problem is valid until expires, or until one of the objects in versions changes.
	problem  *podProblem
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

// diagnoseWait turns a wait into Stalled if a pod cannot be created, scheduled or started.
func (p *Pass) diagnoseWait(ctx context.Context, waiting *outcome) *outcome {
	problem, err := p.currentPodProblem(ctx)
	if err != nil {
		log.FromContext(ctx).Error(err, "Cannot tell why pods do not run")
		problem = p.state.diagnosis.problem
	}
	if problem == nil {
		return waiting
	}

	message := problem.subject
	if problem.detail != "" {
		message = truncateMessage(problem.subject + ": " + problem.detail)
	}

	// Each retry by Kubernetes has other names and counts, which are no reason to write status.
	stored := p.storedStalledCondition()
	sameProblem := strings.HasPrefix(stored.Message, problem.subject) &&
		withoutNamesAndNumbers(stored.Message) == withoutNamesAndNumbers(message)
	if sameProblem && stored.ObservedGeneration == p.resource.GetGeneration() {
		message = stored.Message
	}
	return &outcome{state: stateStalled, reason: problem.reason, message: message}
}

var namesAndNumbers = regexp.MustCompile(`pods "[^"]*"|[\w.-]*\d[\w.-]*`)

func withoutNamesAndNumbers(message string) string {
	return namesAndNumbers.ReplaceAllString(message, "")
}

// currentPodProblem returns the cached diagnosis, or makes another if that is out of date.
func (p *Pass) currentPodProblem(ctx context.Context) (*podProblem, error) {
	groups, err := p.podGroups(ctx)
	if err != nil {
		return nil, err
	}
	p.trackMissingPods(groups)

	cached := &p.state.diagnosis
	versions := versionsOf(groups)
	if versions == cached.versions && time.Now().Before(cached.expires) {
		return cached.problem, nil
	}

	problem, err := p.findPodProblem(ctx, groups)
	if err != nil {
		return nil, err
	}
	cached.problem = problem
	cached.versions = versions
	cached.expires = time.Now().Add(diagnosisLifetime())
	return problem, nil
}

// trackMissingPods records since when each workload has had too few pods.
func (p *Pass) trackMissingPods(groups []podGroup) {
	missingSince := map[types.UID]time.Time{}
	for _, group := range groups {
		if len(group.pods) >= int(group.wanted) {
			continue
		}

		uid := group.workload.GetUID()
		since, known := p.state.diagnosis.missingPodsSince[uid]
		if !known {
			since = time.Now()
		}
		missingSince[uid] = since

		// A refused pod changes nothing that we watch, so look again after the grace period.
		recheck := podGracePeriod * 3 / 2
		if time.Since(since) < recheck {
			p.RequeueAfter(recheck)
		}
	}
	p.state.diagnosis.missingPodsSince = missingSince
}

// storedStalledCondition returns the Stalled condition from before this pass, or an empty one if that was not true.
func (p *Pass) storedStalledCondition() metav1.Condition {
	conditions := p.stored.CommonStatus().Conditions
	if !meta.IsStatusConditionTrue(conditions, common.Stalled) {
		return metav1.Condition{}
	}
	return *meta.FindStatusCondition(conditions, common.Stalled)
}

func (p *Pass) findPodProblem(ctx context.Context, groups []podGroup) (*podProblem, error) {
	for _, group := range groups {
		problem, err := p.whyNotCreated(ctx, group)
		if problem != nil || err != nil {
			return problem, err
		}
		for _, pod := range group.pods {
			problem, err := p.whyNotRunning(ctx, pod)
			if problem != nil || err != nil {
				return problem, err
			}
		}
	}
	return nil, nil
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
	kind, err := kindOf(p.client, like)
	if err != nil {
		return nil, err
	}
	objects, err := p.list(ctx, kind, p.childListOptions()...)
	if err != nil {
		return nil, err
	}

	slices.SortFunc(objects, func(a, b client.Object) int { return strings.Compare(a.GetName(), b.GetName()) })
	return objects, nil
}

// newPodGroup picks the workload's pods from candidates.
func newPodGroup(workload client.Object, candidates []client.Object) (podGroup, error) {
	group := podGroup{workload: workload}
	var labelSelector *metav1.LabelSelector
	switch workload := workload.(type) {
	case *appsv1.Deployment:
		group.kind = "Deployment"
		group.wanted = ptr.Deref(workload.Spec.Replicas, 1)
		labelSelector = workload.Spec.Selector
	case *appsv1.StatefulSet:
		group.kind = "StatefulSet"
		group.wanted = ptr.Deref(workload.Spec.Replicas, 1)
		labelSelector = workload.Spec.Selector
	case *appsv1.DaemonSet:
		group.kind = "DaemonSet"
		group.wanted = workload.Status.DesiredNumberScheduled
		labelSelector = workload.Spec.Selector
	case *batchv1.Job:
		group.kind = "Job"
		labelSelector = workload.Spec.Selector
		// A Job gets its first condition when it ends or is suspended.
		if len(workload.Status.Conditions) == 0 {
			group.wanted = 1
		}
	}

	selector, err := metav1.LabelSelectorAsSelector(labelSelector)
	if err != nil {
		return group, fmt.Errorf("reading the selector of %s %s: %w", group.kind, workload.GetName(), err)
	}
	for _, candidate := range candidates {
		pod, _ := candidate.(*corev1.Pod)
		if !hasTerminated(pod) && selector.Matches(k8slabels.Set(pod.Labels)) {
			group.pods = append(group.pods, pod)
		}
	}
	return group, nil
}
