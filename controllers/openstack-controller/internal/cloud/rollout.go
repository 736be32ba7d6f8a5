package cloud

import (
	"context"
	"fmt"

	appsv1 "k8s.io/api/apps/v1"
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"

	"github.com/flotilla/flotilla/controllers/openstack-controller/internal/plan"
	"github.com/flotilla/flotilla/controllers/openstack-controller/internal/store"
	"github.com/flotilla/flotilla/libs/apis/common"
	"github.com/flotilla/flotilla/libs/apis/infrastructure/v1alpha1"
	"github.com/flotilla/flotilla/libs/kit/labels"
)

// applyRollout carries out the actions that plan.Rollout returned. It returns the action at which it stopped,
// and why. After a complete rollout, that is the last action and nil.
func applyRollout(
	ctx context.Context, pass store.Pass, outcome *plan.Outcome, actions []plan.PlannedAction,
) (plan.PlannedAction, error) {
	for _, planned := range actions {
		*outcome.Service.Status = planned.Status
		if err := applyAction(ctx, pass, outcome, planned.Action); err != nil {
			return planned, err
		}
	}
	return actions[len(actions)-1], nil
}

// applyAction returns nil if the action is finished.
func applyAction(ctx context.Context, pass store.Pass, outcome *plan.Outcome, action plan.Action) error {
	s := outcome.Service

	switch action := action.(type) {
	case plan.Block:
		return action.Err

	case plan.RunJob:
		err := runJob(ctx, pass, s.StepJobsIdentity(), action.Job, s.SecretValues())
		outcome.Migrating = err != nil && !action.ReadOnly
		return err

	case plan.ApplyWorkloads:
		if err := pass.Apply(ctx, action.Objects()...); err != nil {
			return err
		}
		return restartAutoscaled(ctx, pass, s, action.Workloads)

	case plan.AwaitWorkloads:
		return awaitWorkloads(ctx, pass, outcome, action)

	case plan.RetirePredecessors:
		return retirePredecessors(ctx, pass, s, action)

	case plan.SaveStatus:
		return pass.SaveStatus(ctx)

	case plan.Finish:
		if action.Upgraded {
			pass.Event(corev1.EventTypeNormal, s.Title()+v1alpha1.ReasonUpgraded, s.Title()+" runs "+s.Image)
		}
		return nil

	default:
		return fmt.Errorf("the plan has an unknown action, %T", action)
	}
}

// restartAutoscaled gives pods to a Deployment that someone has scaled to zero, which also stops its autoscaler.
func restartAutoscaled(ctx context.Context, pass store.Pass, s *plan.Service, workloads []plan.Workload) error {
	for _, each := range workloads {
		deployment, isDeployment := each.Object.(*appsv1.Deployment)
		if !isDeployment || !s.Autoscaled() || *deployment.Spec.Replicas > 0 {
			continue
		}

		err := pass.Patch(ctx, deployment, func() { deployment.Spec.Replicas = new(s.Replicas(each.Process)) })
		if err != nil {
			return err
		}
		pass.Event(corev1.EventTypeWarning, common.ReasonRepaired, "Repaired Deployment "+deployment.Name+": it had no pods")
	}
	return nil
}

// awaitWorkloads returns the error of the first workload that is not rolled out. It also records where
// the pods run.
func awaitWorkloads(ctx context.Context, pass store.Pass, outcome *plan.Outcome, action plan.AwaitWorkloads) error {
	for _, each := range action.Workloads {
		pods, err := pass.Pods(ctx, outcome.Service.ProcessIdentity(each.Process))
		if err != nil {
			return err
		}
		if err := action.Check(each.Object, pods); err != nil {
			return err
		}

		var nodes []string
		for _, pod := range pods {
			nodes = append(nodes, pod.Spec.NodeName)
		}
		outcome.Nodes[each.Process.Name] = nodes

		if set, isAgent := each.Object.(*appsv1.DaemonSet); isAgent && plan.OutdatedNote(set) != "" {
			outcome.Notes = append(outcome.Notes, plan.OutdatedNote(set))
		}
	}
	return nil
}

// runJob returns nil once job has succeeded. It only creates job when no other Job of id has a pod.
// secrets are kept out of the message about a failure.
func runJob(ctx context.Context, pass store.Pass, id labels.Identity, job *batchv1.Job, secrets []string) error {
	pods, err := pass.Pods(ctx, id)
	if err != nil {
		return err
	}
	var live batchv1.Job
	if err := pass.Find(ctx, id, job.Name, &live); err != nil {
		return err
	}

	if live.Name == "" {
		if err := plan.CheckJobMayStart(job, pods); err != nil {
			return err
		}
	}
	if err := pass.Apply(ctx, job); err != nil {
		return err
	}
	return plan.CheckJob(job, pods, secrets)
}
