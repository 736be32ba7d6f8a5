package reconciler

import (
	"context"
	"fmt"
	"strings"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/flotilla/flotilla/libs/apis/common"
	"github.com/flotilla/flotilla/libs/kit/workload"
)

// Steps that are slow even in a healthy cluster get a multiple of podGracePeriod.
const (
	// mountFactor covers moving a volume from another node.
	mountFactor = 4
	// provisionFactor covers making a volume, or a node.
	provisionFactor = 20
)

// whyNotCreated finds what refuses the pods of a workload, such as a ResourceQuota.
func (p *Pass) whyNotCreated(ctx context.Context, group podGroup) (*podProblem, error) {
	// A Deployment has no FailedCreate events. It copies its ReplicaSet's failure into a condition.
	if deployment, ok := group.workload.(*appsv1.Deployment); ok {
		for _, condition := range deployment.Status.Conditions {
			failing := condition.Type == appsv1.DeploymentReplicaFailure && condition.Status == corev1.ConditionTrue
			if failing && time.Since(condition.LastTransitionTime.Time) >= podGracePeriod {
				return creationProblem(group, condition.Reason, condition.Message), nil
			}
		}
		return nil, nil
	}

	since, missing := p.state.diagnosis.missingPodsSince[group.workload.GetUID()]
	if !missing {
		return nil, nil
	}
	// After a restart of the controller, the stored status shows that the grace period is over.
	alreadyReported := p.storedStalledCondition().Reason == common.ReasonPodCannotBeMade
	if !alreadyReported && time.Since(since) < podGracePeriod {
		return nil, nil
	}

	// A refusal no longer counts once a later pod has been created.
	var lastCreated time.Time
	for _, pod := range group.pods {
		if pod.CreationTimestamp.After(lastCreated) {
			lastCreated = pod.CreationTimestamp.Time
		}
	}
	event, err := p.newestEvent(ctx, group.workload, lastCreated, "FailedCreate")
	if err != nil || event == nil {
		return nil, err
	}
	return creationProblem(group, event.Reason, event.Note), nil
}

func creationProblem(group podGroup, reason, message string) *podProblem {
	return &podProblem{
		reason:  common.ReasonPodCannotBeMade,
		subject: fmt.Sprintf("%s %s cannot make a pod (%s)", group.kind, group.workload.GetName(), reason),
		detail:  message,
	}
}

func (p *Pass) whyNotRunning(ctx context.Context, pod *corev1.Pod) (*podProblem, error) {
	switch {
	case workload.PodStuck(pod):
		return &podProblem{reason: common.ReasonPodCannotStart, subject: workload.PodNotReadyMessage(pod)}, nil
	case pod.DeletionTimestamp != nil || pod.Status.Phase != corev1.PodPending:
		return nil, nil
	case time.Since(pod.CreationTimestamp.Time) < podGracePeriod:
		return nil, nil
	case pod.Spec.NodeName == "":
		return p.whyNotScheduled(ctx, pod)
	}
	return p.whyNoSandbox(ctx, pod)
}

func (p *Pass) whyNotScheduled(ctx context.Context, pod *corev1.Pod) (*podProblem, error) {
	// Claims first: the scheduler only says that one is unbound, or nothing while it waits for one.
	unbound, err := p.unboundClaims(ctx, pod)
	if err != nil {
		return nil, err
	}
	for _, claim := range unbound {
		event, err := p.newestEvent(ctx, claim, time.Time{}, "ProvisioningFailed", "FailedBinding")
		if err != nil {
			return nil, err
		}
		if event != nil {
			subject := fmt.Sprintf("claim %s of pod %s has no volume (%s)", claim.Name, pod.Name, event.Reason)
			return &podProblem{reason: common.ReasonPodCannotBeScheduled, subject: subject, detail: event.Note}, nil
		}
	}

	scheduled := podCondition(pod, corev1.PodScheduled)
	// A pod that has a node nominated waits for those that it has preempted.
	if scheduled.Status != corev1.ConditionFalse || pod.Status.NominatedNodeName != "" {
		return nil, nil
	}
	if time.Since(pod.CreationTimestamp.Time) < provisionFactor*podGracePeriod {
		if len(unbound) > 0 && strings.Contains(scheduled.Message, "unbound immediate PersistentVolumeClaims") {
			return nil, nil
		}
		// The cluster autoscaler and Karpenter say so when a node is on its way.
		scaleUp, err := p.newestEvent(ctx, pod, time.Time{}, "TriggeredScaleUp", "Nominated")
		if scaleUp != nil || err != nil {
			return nil, err
		}
	}

	// The rest of the message only says why preemption did not help.
	detail, _, _ := strings.Cut(scheduled.Message, " preemption:")
	detail = strings.TrimSuffix(detail, " no new claims to deallocate,")
	subject := fmt.Sprintf("pod %s fits on no node (%s)", pod.Name, scheduled.Reason)
	return &podProblem{reason: common.ReasonPodCannotBeScheduled, subject: subject, detail: detail}, nil
}

func (p *Pass) unboundClaims(ctx context.Context, pod *corev1.Pod) ([]*corev1.PersistentVolumeClaim, error) {
	var unbound []*corev1.PersistentVolumeClaim
	for _, volume := range pod.Spec.Volumes {
		var name string
		switch {
		case volume.PersistentVolumeClaim != nil:
			name = volume.PersistentVolumeClaim.ClaimName
		case volume.Ephemeral != nil:
			name = pod.Name + "-" + volume.Name
		default:
			continue
		}
		claim := &corev1.PersistentVolumeClaim{}
		err := p.reader.Get(ctx, client.ObjectKey{Namespace: pod.Namespace, Name: name}, claim)
		switch {
		case apierrors.IsNotFound(err):
			// The scheduler names a claim that is missing.
		case err != nil:
			return nil, fmt.Errorf("reading claim %s: %w", name, err)
		case claim.Status.Phase == corev1.ClaimPending:
			unbound = append(unbound, claim)
		}
	}
	return unbound, nil
}

// whyNoSandbox finds what keeps the kubelet from getting as far as a pod's containers.
func (p *Pass) whyNoSandbox(ctx context.Context, pod *corev1.Pod) (*podProblem, error) {
	hasSandbox := podCondition(pod, corev1.PodReadyToStartContainers).Status == corev1.ConditionTrue
	scheduledAt := podCondition(pod, corev1.PodScheduled).LastTransitionTime.Time
	if hasSandbox || time.Since(scheduledAt) < mountFactor*podGracePeriod {
		return nil, nil
	}
	event, err := p.newestEvent(ctx, pod, time.Time{}, "FailedMount", "FailedAttachVolume", "FailedCreatePodSandBox")
	if err != nil || event == nil {
		return nil, err
	}

	subject := fmt.Sprintf("pod %s cannot start (%s)", pod.Name, event.Reason)
	return &podProblem{reason: common.ReasonPodCannotStart, subject: subject, detail: event.Note}, nil
}

// podCondition returns an empty condition if pod has none of that type.
func podCondition(pod *corev1.Pod, name corev1.PodConditionType) corev1.PodCondition {
	for _, condition := range pod.Status.Conditions {
		if condition.Type == name {
			return condition
		}
	}
	return corev1.PodCondition{}
}
