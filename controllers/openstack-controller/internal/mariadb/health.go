package mariadb

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"

	"github.com/flotilla/flotilla/controllers/openstack-controller/internal/dbagent"
	"github.com/flotilla/flotilla/controllers/openstack-controller/internal/galera"
	"github.com/flotilla/flotilla/libs/apis/infrastructure/v1alpha1"
	"github.com/flotilla/flotilla/libs/kit/reconciler"
	"github.com/flotilla/flotilla/libs/kit/workload"
)

// Member is what a pass has observed of one member.
type Member struct {
	Name string
	// Set is empty if it does not exist.
	Set *appsv1.StatefulSet
	// Pod is nil if there is none.
	Pod    *corev1.Pod
	Report galera.Report
}

// Ready reports whether the member's pod is in the Service.
func (m Member) Ready() bool { return m.Pod != nil && workload.PodReady(m.Pod) }

// Outdated reports whether the member's pod is known to be older than its StatefulSet.
func (m Member) Outdated() bool { return m.Pod != nil && workload.Outdated(m.Set, m.Pod) }

// RestartPending is Outdated, or may turn out to be once the StatefulSet's controller has seen the latest change.
func (m Member) RestartPending() bool {
	return m.Outdated() || (m.Pod != nil && m.Set.Status.ObservedGeneration < m.Set.Generation)
}

// CheckPod returns nil if the pod is ready.
func (m Member) CheckPod(reason string) error {
	if m.Ready() {
		return nil
	}
	if m.Pod == nil {
		return reconciler.Wait(reason, fmt.Sprintf("StatefulSet %s has no pod; if that lasts, see its events", m.Name))
	}

	message := workload.PodNotReadyMessage(m.Pod)
	if m.Report.Problem != "" {
		message += ": " + m.Report.Problem
	}
	return reconciler.CheckPods(reason, message, []corev1.Pod{*m.Pod})
}

// Reports returns the members' reports, as galera.Decide takes them.
func Reports(members []Member) []galera.Report {
	var reports []galera.Report
	for _, member := range members {
		reports = append(reports, member.Report)
	}
	return reports
}

// CheckServing returns nil if the built-in server takes connections, and otherwise a Wait or Stall error.
func CheckServing(cloud *v1alpha1.OpenStack, members []Member) error {
	if slices.ContainsFunc(members, Member.Ready) {
		return nil
	}
	return cmp.Or(checkStopped(cloud, members), firstNotReady(members, v1alpha1.ReasonDatabaseStarting))
}

// checkStopped explains a cluster that does not start, if it has data that the user could start it from.
func checkStopped(cloud *v1alpha1.OpenStack, members []Member) error {
	all := Reports(members)
	stopped := slices.DeleteFunc(slices.Clone(all), func(r galera.Report) bool { return r.State != galera.Stopped })
	if len(stopped) == 0 {
		return nil
	}

	newest := galera.Newest(stopped)
	decision := galera.Decide(newest, all)
	message := "Galera has stopped: " + decision.Reason
	if galera.MayForce(newest, all) {
		message += "; " + howToForce(cloud, stopped, len(all))
	}

	switch {
	case decision.Action == galera.Refuse:
		return reconciler.Stall(v1alpha1.ReasonDatabaseStopped, message)
	case decision.Action == galera.Wait && galera.MayForce(newest, all):
		return reconciler.Wait(v1alpha1.ReasonDatabaseStarting, message)
	default:
		return nil
	}
}

// howToForce recommends a member only if the data of those that are stopped can be compared.
func howToForce(cloud *v1alpha1.OpenStack, stopped []galera.Report, members int) string {
	command := fmt.Sprintf("kubectl annotate --overwrite --namespace %s openstack %s %s=",
		cloud.Namespace, cloud.Name, v1alpha1.StartDatabaseFromAnnotation)
	newest := galera.Newest(stopped)

	var choices []string
	unrelated := false
	for _, member := range stopped {
		if member.HasData() {
			position := member.Position
			choices = append(choices, fmt.Sprintf("%s (at %s:%d)", member.Consent(), position.History, position.Seqno))
			unrelated = unrelated || position.History != newest.Position.History
		}
	}
	if unrelated {
		return fmt.Sprintf("to give up all data but that of the member that ran last, end this command with its word, "+
			"one of %s: %s", strings.Join(choices, " and "), command)
	}

	warning := ""
	if 2*len(stopped) < members {
		warning = "the others may still be running, so first make sure that their nodes are off; "
	}
	return fmt.Sprintf("%sto start from %s and give up what only the others have: %s%s",
		warning, newest.Name, command, newest.Consent())
}

// checkOneHistory finds a cluster that was started by force while the old one still ran.
func checkOneHistory(all []galera.Report) error {
	running := slices.DeleteFunc(slices.Clone(all), func(r galera.Report) bool { return r.State != galera.Running })
	for _, member := range running {
		if member.Position.History != running[0].Position.History {
			return reconciler.Stall(v1alpha1.ReasonDatabaseDegraded, fmt.Sprintf(
				"members %s and %s are in separate clusters, and both take writes; "+
					"delete the claim and the pod of each member whose data you give up", running[0].Name, member.Name))
		}
	}
	return nil
}

// CheckComplete returns nil if every member of a server that takes connections is healthy.
func CheckComplete(members []Member) error {
	all := Reports(members)
	if err := checkOneHistory(all); err != nil {
		return err
	}

	for _, member := range members {
		report := member.Report
		if decision := galera.Decide(report, all); report.State == galera.Stopped && decision.Action == galera.Refuse {
			return reconciler.Stall(v1alpha1.ReasonDatabaseStopped, decision.Reason)
		}
		if report.Ready && report.Problem != "" {
			return reconciler.Stall(v1alpha1.ReasonDatabaseDegraded,
				fmt.Sprintf("member %s: %s; delete that pod to try again", member.Name, report.Problem))
		}
		// Of a single server, the readiness of its pod says enough.
		if len(members) > 1 && member.Ready() && report.State == galera.Silent {
			return reconciler.Wait(v1alpha1.ReasonDatabaseDegraded, workload.UnreachableMessage(member.Pod, dbagent.ReportPort))
		}
	}
	return firstNotReady(members, v1alpha1.ReasonDatabaseDegraded)
}

// firstNotReady prefers a member that does not answer, because the others may only be waiting for that.
func firstNotReady(members []Member, reason string) error {
	var first error
	for _, member := range members {
		err := member.CheckPod(reason)
		if err != nil && member.Report.State == galera.Silent {
			return err
		}
		first = cmp.Or(first, err)
	}
	return first
}
