package plan

import (
	appsv1 "k8s.io/api/apps/v1"
	autoscalingv2 "k8s.io/api/autoscaling/v2"
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	policyv1 "k8s.io/api/policy/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/flotilla/flotilla/controllers/openstack-controller/internal/mariadb"
	"github.com/flotilla/flotilla/libs/kit/labels"
)

// Keep selects children that must not be pruned. At the end of a pass, the library deletes every child
// that was neither applied nor selected by a Keep. So a plan that stops early keeps what it did not reach.
type Keep struct {
	// Label and Value select the children.
	Label string
	Value string
	// Kinds narrows the selection.
	Kinds Kinds
}

// Kinds is a set of kinds of children.
type Kinds int

const (
	// Workloads are Deployments and DaemonSets, and the budgets, autoscalers and CronJobs that go with them.
	Workloads Kinds = 1 << iota
	// Secrets hold the files that pods mount.
	Secrets
	// Services are the Kubernetes Services.
	Services
	otherKinds

	// AllKinds is every kind.
	AllKinds = Workloads | Secrets | Services | otherKinds
)

// Matches reports whether child is to be kept.
func (k Keep) Matches(child client.Object) bool {
	return child.GetLabels()[k.Label] == k.Value && k.Kinds&kindOf(child) != 0
}

func kindOf(child client.Object) Kinds {
	switch child.(type) {
	case *appsv1.Deployment, *appsv1.DaemonSet, *batchv1.CronJob,
		*policyv1.PodDisruptionBudget, *autoscalingv2.HorizontalPodAutoscaler:
		return Workloads
	case *corev1.Secret:
		return Secrets
	case *corev1.Service:
		return Services
	default:
		return otherKinds
	}
}

// KeepService keeps the children of a service that are of some kinds.
func KeepService(s *Service, kinds Kinds) Keep {
	return Keep{Label: labels.Name, Value: s.Name, Kinds: kinds}
}

// KeepDatabaseServer keeps all objects of the built-in MariaDB.
func KeepDatabaseServer() Keep {
	return Keep{Label: labels.Name, Value: mariadb.Name, Kinds: AllKinds}
}

// keepInstance keeps all objects that have the instance label of id, such as a workload or a service's Jobs.
func keepInstance(id labels.Identity) Keep {
	return Keep{Label: labels.Instance, Value: id.Selector[labels.Instance], Kinds: AllKinds}
}
