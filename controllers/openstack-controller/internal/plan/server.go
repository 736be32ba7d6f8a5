package plan

import (
	"slices"

	appsv1 "k8s.io/api/apps/v1"
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/flotilla/flotilla/controllers/openstack-controller/internal/build"
	"github.com/flotilla/flotilla/controllers/openstack-controller/internal/mariadb"
	"github.com/flotilla/flotilla/libs/apis/infrastructure/v1alpha1"
	"github.com/flotilla/flotilla/libs/kit/reconciler"
	"github.com/flotilla/flotilla/libs/kit/workload"
)

// ServerPlan is the plan for the built-in MariaDB. Its fields are in the order in which they are applied.
type ServerPlan struct {
	Claim build.Claim
	// Prerequisites are the server's files and Service.
	Prerequisites []client.Object
	// ConfigCheck, if set, must succeed before StatefulSet is applied. Once that has another image or
	// other options, any eviction of the pod brings them into use.
	ConfigCheck *batchv1.Job
	// KeepUntilChecked keeps the running server and its files until then.
	KeepUntilChecked Keep
	StatefulSet      *appsv1.StatefulSet
}

// DatabaseServer plans the built-in MariaDB. live is its StatefulSet, which is empty if there is none.
func DatabaseServer(server mariadb.Server, live *appsv1.StatefulSet) ServerPlan {
	planned := ServerPlan{
		Claim:            server.Claim(),
		Prerequisites:    []client.Object{server.Config(), server.Service()},
		KeepUntilChecked: keepInstance(server.Identity()),
		StatefulSet:      server.StatefulSet(),
	}
	if live.Name != "" && !server.HasImageAndConfig(live.Spec.Template.Spec) {
		planned.ConfigCheck = server.ConfigCheck()
	}
	return planned
}

// Objects returns all that the plan applies, in order.
func (p ServerPlan) Objects() []client.Object {
	objects := []client.Object{p.Claim.PersistentVolumeClaim}
	objects = append(objects, p.Prerequisites...)
	if p.ConfigCheck != nil {
		objects = append(objects, p.ConfigCheck)
	}
	return append(objects, p.StatefulSet)
}

// ServerClients returns the services that have a database on the cloud's server, as far as their
// logins are known. The built-in server only runs if there are any.
func ServerClients(services []*Service) []*Service {
	isManaged := func(db *Database) bool { return db.Login.Managed }

	var clients []*Service
	for _, s := range services {
		if s.DatabaseErr == nil && slices.ContainsFunc(s.Databases, isManaged) {
			clients = append(clients, s)
		}
	}
	return clients
}

// ServerRestart is the plan for a built-in server whose pod is older than its StatefulSet.
type ServerRestart struct {
	DeletePod bool
	// Wait is what the cloud reports meanwhile.
	Wait error
}

// RestartServer replaces the server's pod, but does not interrupt a migration.
func RestartServer(set *appsv1.StatefulSet, pod *corev1.Pod, services []*Service) ServerRestart {
	for _, s := range services {
		// If the server is not ready, the migration cannot finish either.
		if s.StepRunning && workload.PodReady(pod) {
			message := "MariaDB restarts once the schema step of " + s.Title() + " has ended"
			return ServerRestart{Wait: reconciler.Wait(v1alpha1.ReasonDatabaseRestarting, message)}
		}
	}
	return ServerRestart{
		DeletePod: workload.Outdated(set, pod) && pod.DeletionTimestamp == nil,
		Wait:      reconciler.Wait(v1alpha1.ReasonDatabaseRestarting, "MariaDB is restarting with its new settings"),
	}
}

// FormerServerInUse reports whether the built-in server must stay although the spec names an external
// one. After such a move, a service's old pods use it until their replacements work.
func FormerServerInUse(cloud *v1alpha1.OpenStack, outcomes []*Outcome) bool {
	if cloud.Spec.Database.External == nil {
		return false
	}
	return slices.ContainsFunc(outcomes, func(outcome *Outcome) bool {
		return len(outcome.Service.Databases) > 0 && outcome.Problem != nil
	})
}
