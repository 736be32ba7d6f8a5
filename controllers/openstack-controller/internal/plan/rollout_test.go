package plan_test

import (
	"slices"
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	appsv1 "k8s.io/api/apps/v1"
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	networkingv1 "k8s.io/api/networking/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/flotilla/flotilla/controllers/openstack-controller/internal/build"
	"github.com/flotilla/flotilla/controllers/openstack-controller/internal/plan"
	"github.com/flotilla/flotilla/libs/kit/reconciler"
)

// summarize names an action of a service's rollout in a word or a few.
func summarize(s *plan.Service, planned plan.PlannedAction) string {
	switch action := planned.Action.(type) {
	case plan.Block:
		return "block " + reasonOf(action.Err)
	case plan.RunJob:
		withoutDigest := action.Job.Name[:strings.LastIndex(action.Job.Name, "-")]
		return strings.TrimPrefix(withoutDigest, s.Name+"-")
	case plan.ApplyWorkloads:
		words := []string{"apply"}
		for _, each := range action.Workloads {
			words = append(words, strings.TrimPrefix(each.Process.Name, s.Name+"-"))
		}
		return strings.Join(words, " ")
	case plan.AwaitWorkloads:
		return "await"
	case plan.RetirePredecessors:
		return "retire"
	case plan.SaveStatus:
		return "save"
	default:
		return "finish"
	}
}

// actionNamed returns the first action of a service's rollout that has that summary.
func actionNamed(s *plan.Service, summary string) plan.PlannedAction {
	GinkgoHelper()
	actions := plan.Rollout(s)
	at := slices.IndexFunc(actions, func(planned plan.PlannedAction) bool { return summarize(s, planned) == summary })
	Expect(at).To(BeNumerically(">=", 0), "the plan has no action "+summary)
	return actions[at]
}

// The states that a service can be observed in.

func fresh(*plan.Service) {}

func installed(s *plan.Service) {
	*s.Status = actionNamed(s, "finish").Status
	s.RunningImage = s.Image
}

func givenNewImage(s *plan.Service) {
	installed(s)
	s.Image = "newer"
}

func leftByPredecessor(s *plan.Service) {
	s.Predecessors = []appsv1.DaemonSet{{ObjectMeta: metav1.ObjectMeta{Name: s.MainProcess().Name}}}
	s.RunningImage = "old"
}

func withoutDatabase(s *plan.Service) {
	s.DatabaseErr = reconciler.Wait("DatabaseStarting", "")
}

var _ = Describe("A rollout", func() {
	const spec = "keystone: {}, glance: {}, cinder: {}, horizon: {}"

	DescribeTable("has its actions in order",
		func(spec, name string, observe func(*plan.Service), want ...string) {
			s := newService(spec, name)
			observe(s)
			before := s.Status.DeepCopy()

			var got []string
			for _, planned := range plan.Rollout(s) {
				got = append(got, summarize(s, planned))
			}
			Expect(got).To(Equal(want))
			Expect(s.Status).To(Equal(before), "planning changes nothing")
		},
		Entry("for a first start", spec, "keystone", fresh,
			"db-sync", "bootstrap", "apply keystone", "await", "finish"),
		Entry("for a service that runs", spec, "keystone", installed,
			"apply keystone", "await", "finish"),
		Entry("while the database is down", spec, "keystone", withoutDatabase,
			"block DatabaseStarting", "db-sync", "block DatabaseStarting", "bootstrap", "apply keystone", "await", "finish"),
		Entry("while the database of a service that runs is down", spec, "keystone",
			func(s *plan.Service) {
				installed(s)
				withoutDatabase(s)
			},
			"apply keystone", "await", "finish"),
		Entry("before a dependency is ready", spec+", trial: {}", "cinder", fresh,
			"db-sync", "block WaitingForCeph", "apply scheduler volume api", "await", "finish"),
		Entry("for a service that runs, whose dependency has failed", spec+", trial: {}", "cinder", installed,
			"apply scheduler volume api", "await", "finish"),
		Entry("for an upgrade", spec, "glance", givenNewImage,
			"upgrade-check", "db-expand", "db-migrate", "metadefs", "apply glance", "await", "db-contract", "finish"),
		Entry("for another image of a service without steps", spec, "horizon", givenNewImage,
			"apply horizon", "await", "finish"),
		Entry("for an upgrade of a service that pins RPC versions", spec, "cinder", givenNewImage,
			"upgrade-check", "db-sync", "apply scheduler volume", "await", "apply api", "await", "save",
			"apply scheduler volume", "await", "apply api", "await", "data-migrations", "finish"),
		Entry("for such an upgrade that was interrupted", spec, "cinder",
			func(s *plan.Service) {
				givenNewImage(s)
				*s.Status = actionNamed(s, "save").Status
			},
			"apply scheduler volume", "await", "apply api", "await", "data-migrations", "finish"),
		Entry("for going back from an unfinished upgrade", spec, "glance",
			func(s *plan.Service) {
				givenNewImage(s)
				*s.Status = actionNamed(s, "await").Status
				s.Image = s.Status.Image
			},
			"apply glance", "await", "finish"),
		Entry("for taking over from the predecessor", spec, "keystone", leftByPredecessor,
			"upgrade-check", "db-expand", "bootstrap", "apply keystone", "await", "retire", "db-contract", "finish"),
	)

	It("has the status of a fresh installation after an upgrade", func() {
		upgraded := newService(spec, "glance")
		givenNewImage(upgraded)
		direct := newService(spec, "glance")
		direct.Image = upgraded.Image
		Expect(actionNamed(upgraded, "finish").Status).To(Equal(actionNamed(direct, "finish").Status))
	})

	It("forgets that a step was done as soon as it runs again", func() {
		s := newService(spec, "keystone")
		installed(s)
		s.Context.AdminPassword = "changed"
		Expect(actionNamed(s, "bootstrap").Status.Steps).To(And(HaveKey("db-sync"), Not(HaveKey("bootstrap"))))
	})

	DescribeTable("keeps what it has not reached",
		func(observe func(*plan.Service), stopsAt string, want ...string) {
			s := newService(spec, "glance")
			observe(s)
			ours := s.ProcessIdentity(s.MainProcess()).Meta("old")
			children := map[string]client.Object{
				"Deployment": &appsv1.Deployment{ObjectMeta: ours},
				"Secret":     &corev1.Secret{ObjectMeta: ours},
				"Service":    &corev1.Service{ObjectMeta: ours},
				"Ingress":    &networkingv1.Ingress{ObjectMeta: ours},
				"Job":        &batchv1.Job{ObjectMeta: s.StepJobsIdentity().Meta("old")},
				"another's":  &corev1.Secret{ObjectMeta: build.Identity(s.Cloud(), "other", "other").Meta("old")},
			}

			planned := actionNamed(s, stopsAt)
			kept := []string{}
			for name, child := range children {
				if slices.ContainsFunc(planned.Keep, func(keep plan.Keep) bool { return keep.Matches(child) }) {
					kept = append(kept, name)
				}
			}
			Expect(kept).To(ConsistOf(want))
		},
		Entry("during a migration", givenNewImage, "db-expand", "Deployment", "Secret"),
		Entry("while pods are replaced", givenNewImage, "await", "Secret"),
		Entry("at the end", givenNewImage, "finish"),
		Entry("while the database is down", withoutDatabase, "block DatabaseStarting", "Deployment", "Secret", "Job"),
		Entry("while an unwanted migration runs", func(s *plan.Service) { s.StepRunning = true }, "finish", "Job"),
		Entry("while the predecessor's pods serve", leftByPredecessor, "await", "Secret", "Service"),
	)
})
