package sharded

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"time"

	batchv1 "k8s.io/api/batch/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/flotilla/flotilla/controllers/redis-controller/internal/conn"
	"github.com/flotilla/flotilla/controllers/redis-controller/internal/protocol"
	"github.com/flotilla/flotilla/controllers/redis-controller/internal/sentinel/backups"
	transfers "github.com/flotilla/flotilla/controllers/redis-controller/internal/sentinel/build"
	"github.com/flotilla/flotilla/controllers/redis-controller/internal/transfer"
	"github.com/flotilla/flotilla/libs/apis/redis/v1beta1"
	"github.com/flotilla/flotilla/libs/kit/labels"
	"github.com/flotilla/flotilla/libs/kit/reconciler"
)

// fillRetryDelay is how long a failed Job is kept, with its log, before the next attempt.
const fillRetryDelay = time.Minute

func (p *clusterPass) fillIdentity() labels.Identity {
	return transfers.TransferIdentity(p.cluster, protocol.CommandFill)
}

// runFillJob keeps one Job running until all members have the data. Only then does it return that Job's result. fit is
// the result of isFitForData.
func (p *clusterPass) runFillJob(ctx context.Context, wanted *batchv1.Job, fit bool) (*protocol.Filled, error) {
	var job batchv1.Job
	if err := p.Find(ctx, p.fillIdentity(), wanted.Name, &job); err != nil {
		return nil, err
	}
	if job.Name == "" {
		return nil, p.startFillJob(ctx, wanted, fit)
	}
	if job.Annotations[transfers.InputsAnnotation] != wanted.Annotations[transfers.InputsAnnotation] {
		return nil, p.restartFill(ctx, &job, "its spec or a Secret has changed")
	}
	p.SkipPruning(func(child client.Object) bool { return child.GetUID() == job.UID })

	ending, err := backups.ReadEnding(ctx, p.Reader(), &job)
	var filled protocol.Filled
	switch {
	case err != nil:
		return nil, err
	case ending.Time.IsZero():
		return nil, p.awaitFillJob(ctx, &job)
	case ending.Failure != "":
		return nil, p.reportFillFailure(ctx, &job, ending)
	case json.Unmarshal([]byte(ending.Result), &filled) != nil:
		return nil, p.restartFill(ctx, &job, "its pod was removed")
	case !fit:
		return nil, nil
	default:
		return &filled, p.checkMembersHave(ctx, &job, filled.Marks)
	}
}

func (p *clusterPass) startFillJob(ctx context.Context, job *batchv1.Job, fit bool) error {
	if !fit {
		return nil
	}
	if err := p.awaitFillPodsGone(ctx); err != nil {
		return err
	}
	if err := p.Apply(ctx, job); err != nil {
		return err
	}
	return p.awaitFillJob(ctx, job)
}

// awaitFillJob says that the Job is running, or why its pod cannot start.
func (p *clusterPass) awaitFillJob(ctx context.Context, job *batchv1.Job) error {
	pods, err := p.Pods(ctx, p.fillIdentity())
	if err != nil {
		return err
	}
	return reconciler.CheckPods(v1beta1.ReasonRestoring, "Job "+job.Name+" is loading the data", pods)
}

func (p *clusterPass) awaitFillPodsGone(ctx context.Context) error {
	pods, err := p.Pods(ctx, p.fillIdentity())
	if err != nil || len(pods) == 0 {
		return err
	}
	return reconciler.Wait(v1beta1.ReasonRestoring, "pod "+pods[0].Name+" of an earlier attempt is still to be removed")
}

// restartFill deletes a Job, so that a later pass creates the next.
func (p *clusterPass) restartFill(ctx context.Context, job *batchv1.Job, cause string) error {
	sameJob := client.Preconditions{UID: &job.UID}
	err := p.Client().Delete(ctx, job, sameJob, client.PropagationPolicy(metav1.DeletePropagationBackground))
	if client.IgnoreNotFound(err) != nil {
		return fmt.Errorf("deleting Job %s: %w", job.Name, err)
	}
	return reconciler.Wait(v1beta1.ReasonRestoring, "the restore starts again, because "+cause)
}

func (p *clusterPass) reportFillFailure(ctx context.Context, job *batchv1.Job, ending backups.Ending) error {
	if time.Since(ending.Time) >= fillRetryDelay {
		return p.restartFill(ctx, job, "it has failed: "+ending.Failure)
	}

	reason := v1beta1.ReasonRestoreFailed
	if strings.Contains(ending.Failure, protocol.FailureTooLarge) {
		reason = v1beta1.ReasonDataTooLarge
	} else if strings.Contains(ending.Failure, protocol.FailureRefused) {
		reason = v1beta1.ReasonSnapshotRefused
	}
	return reconciler.Stall(reason, ending.Failure)
}

// checkMembersHave returns nil if every master still has what a Job has left it with, and every replica has that too.
func (p *clusterPass) checkMembersHave(ctx context.Context, job *batchv1.Job, marks protocol.Marks) error {
	var addresses []string
	for _, pod := range p.allPods() {
		addresses = append(addresses, conn.Address(pod.Status.PodIP, protocol.RedisPort))
	}
	members := transfer.Cluster{
		Settings:  func() protocol.Settings { return p.settings },
		Addresses: func(context.Context) []string { return addresses },
	}
	shards, err := members.ObserveShards(ctx)
	if err != nil {
		return reconciler.Wait(v1beta1.ReasonRestoring, "the data is loaded, but "+err.Error())
	}

	isBehind := func(node transfer.Node) bool { return !node.HasReached(marks) }
	for _, shard := range shards {
		if isBehind(shard.Master) {
			return p.restartFill(ctx, job, "a master has been restarted or replaced")
		}
		if len(shard.Replicas) < p.cluster.Replicas() || slices.ContainsFunc(shard.Replicas, isBehind) {
			p.RequeueAfter(recheckUrgent)
			return reconciler.Wait(v1beta1.ReasonRestoring, "the replicas are copying the data")
		}
	}
	return nil
}
