package plan

import (
	appsv1 "k8s.io/api/apps/v1"
	batchv1 "k8s.io/api/batch/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/flotilla/flotilla/controllers/openstack-controller/internal/service"
)

// Action is what a PlannedAction does. It is one of the types in this file.
type Action interface {
	// Objects returns what the action applies.
	Objects() []client.Object
}

// Block stops the rollout.
type Block struct {
	Err error
}

// RunJob runs a migration or another of the service's steps. It stops the rollout until the Job has succeeded.
type RunJob struct {
	Job *batchv1.Job
	// ReadOnly says that the Job does not change the database.
	ReadOnly bool
}

// ApplyWorkloads applies workloads, and does not wait for their pods.
type ApplyWorkloads struct {
	Workloads []Workload
	// Extras are the budgets, autoscalers and CronJobs that go with them.
	Extras []client.Object
}

// AwaitWorkloads stops the rollout until the pods of workloads are up to date and ready. It follows the
// ApplyWorkloads for the same objects, which leaves their live state in them.
type AwaitWorkloads struct {
	Workloads []Workload
	// NoOldPods also waits for the old pods to be gone.
	NoOldPods bool
}

// RetirePredecessors points the Services at our pods, and deletes openstack-operator's DaemonSets. It
// stops the rollout until those are gone.
type RetirePredecessors struct {
	Services   []client.Object
	DaemonSets []appsv1.DaemonSet
}

// SaveStatus writes the status now, and not only at the end of the pass.
type SaveStatus struct{}

// Finish is the last action of every rollout.
type Finish struct {
	// Upgraded says that the rollout was an upgrade.
	Upgraded bool
}

// Workload is the Deployment or DaemonSet of a process.
type Workload struct {
	Process service.Process
	Object  client.Object
}

// Objects returns nothing.
func (Block) Objects() []client.Object { return nil }

// Objects returns the Job.
func (a RunJob) Objects() []client.Object { return []client.Object{a.Job} }

// Objects returns the workloads, and then the extras.
func (a ApplyWorkloads) Objects() []client.Object {
	var objects []client.Object
	for _, each := range a.Workloads {
		objects = append(objects, each.Object)
	}
	return append(objects, a.Extras...)
}

// Objects returns nothing.
func (AwaitWorkloads) Objects() []client.Object { return nil }

// Objects returns the Services.
func (a RetirePredecessors) Objects() []client.Object { return a.Services }

// Objects returns nothing.
func (SaveStatus) Objects() []client.Object { return nil }

// Objects returns nothing.
func (Finish) Objects() []client.Object { return nil }
