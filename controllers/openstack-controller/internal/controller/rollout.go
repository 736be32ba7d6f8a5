package controller

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/flotilla/flotilla/controllers/openstack-controller/internal/build"
	"github.com/flotilla/flotilla/controllers/openstack-controller/internal/service"
	"github.com/flotilla/flotilla/libs/kit/labels"
	"github.com/flotilla/flotilla/libs/kit/reconciler"
	"github.com/flotilla/flotilla/libs/kit/workload"
)

const (
	// upgradePrefix sets an upgrade's steps apart in status, so that going back to the old
	// image runs no step: the old image could not make sense of the new schema.
	upgradePrefix = "upgrade/"
	// rolledStep records that every pod has had the new image, and is to restart once more.
	rolledStep = upgradePrefix + "rollout"
)

// runningImage returns the image of the service's main workload, or "" if there is none.
func (r *run) runningImage(ctx context.Context, m *member) (string, error) {
	if len(m.predecessors) > 0 {
		return m.predecessors[0].Spec.Template.Spec.Containers[0].Image, nil
	}
	var (
		deployment appsv1.Deployment
		set        appsv1.DaemonSet
	)
	main, live := m.Processes[0], client.Object(&deployment)
	if main.Node != nil {
		live = &set
	}
	if err := r.Find(ctx, m.ProcessIdentity(main), main.Name, live); err != nil {
		return "", err
	}
	return cmp.Or(workload.Container(deployment.Spec.Template.Spec, m.Name).Image, workload.Container(set.Spec.Template.Spec, m.Name).Image), nil
}

// upgrade moves a service from status.Image to its new image. Every part can be repeated,
// and what is done is known from status and from the workloads, so a crash loses nothing.
func (r *run) upgrade(ctx context.Context, m *member) error {
	if err := r.runSteps(ctx, m, upgradePrefix, service.BeforeRollout, service.Always); err != nil {
		return err
	}
	if rolled := build.Digest(m.Image); m.Repins && m.status.Steps[rolledStep] != rolled {
		m.Pinned = m.status.Image
		if err := r.rollOut(ctx, m, true); err != nil {
			return err
		}
		// First, or a crash would have the pods restart back to the pin.
		m.status.Steps = labels.Merge(m.status.Steps, map[string]string{rolledStep: rolled})
		if err := r.SaveStatus(ctx); err != nil {
			return err
		}
		m.Pinned, m.applied = "", false
	}
	if err := r.rollOut(ctx, m, true); err != nil {
		return err
	}
	if err := r.runSteps(ctx, m, upgradePrefix, service.AfterRollout); err != nil {
		return err
	}
	m.status.Image, m.status.Steps = m.Image, map[string]string{}
	for _, step := range m.StepsOf(m.Context, service.Always, service.Install) {
		m.status.Steps[step.Name] = m.StepDigest(step)
	}
	r.Event(corev1.EventTypeNormal, m.Title()+"Upgraded", m.Title()+" runs "+m.Image)
	return nil
}

// rollOut applies the workloads, and returns nil once all their pods are current and ready.
// In an upgrade, each wave waits until the one before has no old pod left.
func (r *run) rollOut(ctx context.Context, m *member, upgrading bool) (trouble error) {
	processes := slices.SortedStableFunc(slices.Values(m.Processes), func(a, b service.Process) int { return a.Wave - b.Wave })
	m.nodes = map[string][]string{}
	for i, process := range processes {
		if upgrading && trouble != nil && process.Wave > processes[i-1].Wave {
			return trouble
		}
		live := m.Workload(process)
		if err := r.Apply(ctx, live); err != nil {
			return err
		}
		pods, err := r.Pods(ctx, m.ProcessIdentity(process))
		if err != nil {
			return err
		}
		for _, pod := range pods {
			m.nodes[process.Name] = append(m.nodes[process.Name], pod.Spec.NodeName)
		}
		trouble = cmp.Or(trouble, reconciler.CheckPods("RollingOut", rolloutTrouble(live, pods, upgrading), pods))
	}
	if err := r.Apply(ctx, m.Companions()...); err != nil {
		return err
	}
	if m.applied = true; trouble != nil {
		return trouble
	}
	return r.succeed(ctx, m)
}

func rolloutTrouble(live client.Object, pods []corev1.Pod, upgrading bool) (trouble string) {
	// The pods in the cache may be older than the status, so both have to agree.
	settled := len(workload.NotTerminating(pods)) == len(pods)
	switch live := live.(type) {
	case *appsv1.Deployment:
		trouble, settled = workload.DeploymentRolloutMessage(live, pods), settled && live.Status.Replicas == live.Status.ReadyReplicas && live.Status.Replicas == live.Status.UpdatedReplicas
	case *appsv1.DaemonSet:
		trouble, settled = workload.DaemonSetRolloutMessage(live, pods), settled && live.Status.NumberReady >= live.Status.DesiredNumberScheduled
	}
	if trouble == "" && upgrading && !settled {
		return fmt.Sprintf("an old pod of %s is still stopping", live.GetName())
	}
	return trouble
}
