package plan

import (
	"cmp"
	"slices"

	appsv1 "k8s.io/api/apps/v1"
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/flotilla/flotilla/controllers/openstack-controller/internal/build"
	"github.com/flotilla/flotilla/controllers/openstack-controller/internal/galera"
	"github.com/flotilla/flotilla/controllers/openstack-controller/internal/mariadb"
	"github.com/flotilla/flotilla/libs/apis/infrastructure/v1alpha1"
	"github.com/flotilla/flotilla/libs/kit/reconciler"
)

// ServerPlan is the plan for the built-in MariaDB. Its fields are in the order in which they are applied.
type ServerPlan struct {
	Claims []build.Claim
	// Prerequisites are the server's files, Services and budget.
	Prerequisites []client.Object
	// ConfigCheck, if set, must succeed before the StatefulSets are applied. Once one has another image or
	// other options, any eviction of its pod brings them into use.
	ConfigCheck  *batchv1.Job
	StatefulSets []*appsv1.StatefulSet
	// Converting says that a single server stays as it is until the other members are there to join it. They may not
	// fit into the Kubernetes cluster, and it could not start without them.
	Converting bool
}

// DatabaseServer plans the built-in MariaDB.
func DatabaseServer(server mariadb.Server, members []mariadb.Member) ServerPlan {
	planned := ServerPlan{
		Prerequisites: []client.Object{server.Config(), server.Service()},
		Converting:    server.IsCluster() && !server.Cloud.Status.Layout.HighAvailability,
	}
	for _, member := range members {
		planned.Claims = append(planned.Claims, server.Claim(member.Name))
		if server.IsCluster() {
			planned.Prerequisites = append(planned.Prerequisites, server.PeerService(member.Name))
		}
		if !planned.Converting || member.Name != mariadb.Name {
			planned.StatefulSets = append(planned.StatefulSets, server.StatefulSet(member.Name))
		}
	}
	if server.IsCluster() {
		planned.Prerequisites = append(planned.Prerequisites, server.Budget())
	}

	exists := slices.ContainsFunc(members, func(m mariadb.Member) bool { return m.Set.Name != "" })
	checked := slices.ContainsFunc(members, func(m mariadb.Member) bool {
		return server.HasImageAndConfig(m.Set.Spec.Template.Spec)
	})
	if exists && !checked {
		planned.ConfigCheck = server.ConfigCheck()
	}
	return planned
}

// Objects returns all that the plan applies, in order.
func (p ServerPlan) Objects() []client.Object {
	var objects []client.Object
	for _, claim := range p.Claims {
		objects = append(objects, claim.PersistentVolumeClaim)
	}
	objects = append(objects, p.Prerequisites...)
	if p.ConfigCheck != nil {
		objects = append(objects, p.ConfigCheck)
	}
	for _, set := range p.StatefulSets {
		objects = append(objects, set)
	}
	return objects
}

// CheckMayConvert returns nil if a single server can become a cluster, because the other members wait for it.
func CheckMayConvert(members []mariadb.Member) error {
	const reason = v1alpha1.ReasonDatabaseDegraded
	for _, member := range members[1:] {
		if member.Report.State != galera.Stopped {
			return cmp.Or(member.CheckPod(reason), reconciler.Wait(reason, "member "+member.Name+" is not waiting to join"))
		}
	}
	return nil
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

// ServerRestart is the plan for a built-in server with a pod that is older than its StatefulSet.
type ServerRestart struct {
	// Delete is the pod to delete now, or nil.
	Delete *corev1.Pod
	// Wait is what the cloud reports meanwhile.
	Wait error
}

// RestartServer replaces one pod at a time, and does not interrupt a migration.
func RestartServer(members []mariadb.Member, services []*Service) ServerRestart {
	// If the server is not ready, the migration cannot finish either.
	serving := slices.ContainsFunc(members, mariadb.Member.Ready)
	for _, s := range services {
		if s.StepRunning && serving {
			message := "MariaDB restarts once the schema step of " + s.Title() + " has ended"
			return ServerRestart{Wait: reconciler.Wait(v1alpha1.ReasonDatabaseRestarting, message)}
		}
	}

	candidates := slices.DeleteFunc(slices.Clone(members), func(member mariadb.Member) bool {
		return !member.Outdated() || isTerminating(member) || !mayRestart(member, members)
	})
	// The writer goes last, so that the writes move as seldom as they can.
	if len(candidates) > 1 && candidates[0].Report.Writer {
		candidates = candidates[1:]
	}

	restart := ServerRestart{
		Wait: reconciler.Wait(v1alpha1.ReasonDatabaseRestarting, "MariaDB is restarting with its new settings"),
	}
	if len(candidates) > 0 {
		restart.Delete = candidates[0].Pod
	}
	return restart
}

// mayRestart reports whether the cluster loses no member that it needs.
func mayRestart(candidate mariadb.Member, members []mariadb.Member) bool {
	others := slices.DeleteFunc(slices.Clone(members), func(m mariadb.Member) bool { return m.Name == candidate.Name })
	isSingleServer := candidate.Pod.Labels[build.ReplicaLabel] == ""

	switch {
	case isSingleServer || candidate.Report.State == galera.Stopped:
		return true
	case !candidate.Ready() && candidate.Report.State != galera.Running:
		// It serves nobody, but may count towards the majority.
		return !slices.ContainsFunc(others, isTerminating)
	default:
		// The reports count too, because the cache may not know yet about a pod that has just been deleted.
		return !slices.ContainsFunc(others, func(m mariadb.Member) bool { return !m.Ready() || !m.Report.Ready })
	}
}

func isTerminating(member mariadb.Member) bool {
	return member.Pod != nil && member.Pod.DeletionTimestamp != nil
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
