package plan_test

import (
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	policyv1 "k8s.io/api/policy/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	k8slabels "k8s.io/apimachinery/pkg/labels"
	gatewayv1 "sigs.k8s.io/gateway-api/apis/v1"

	"github.com/flotilla/flotilla/controllers/openstack-controller/internal/build"
	"github.com/flotilla/flotilla/controllers/openstack-controller/internal/galera"
	"github.com/flotilla/flotilla/controllers/openstack-controller/internal/mariadb"
	"github.com/flotilla/flotilla/controllers/openstack-controller/internal/plan"
	"github.com/flotilla/flotilla/libs/apis/infrastructure/v1alpha1"
)

// membersLike returns members a, b and c. Each is described by words: old, writer, down, leaving or single.
func membersLike(descriptions ...string) []mariadb.Member {
	var members []mariadb.Member
	for i, words := range descriptions {
		is := func(word string) bool { return strings.Contains(words, word) }
		member := mariadb.Member{Name: string(rune('a' + i)), Set: &appsv1.StatefulSet{}, Pod: &corev1.Pod{}}
		member.Pod.Name = member.Name
		member.Report = galera.Report{State: galera.Stopped}

		if is("old") {
			member.Set.Status.UpdateRevision = "new"
		}
		if !is("single") {
			member.Pod.Labels = map[string]string{build.ReplicaLabel: mariadb.Name}
		}
		if !is("down") {
			member.Pod.Status.Conditions = []corev1.PodCondition{{Type: corev1.PodReady, Status: corev1.ConditionTrue}}
			member.Report = galera.Report{State: galera.Running, Ready: !is("leaving"), Writer: is("writer")}
		}
		members = append(members, member)
	}
	return members
}

var _ = DescribeTable("The database pod that is replaced next",
	func(expected string, descriptions ...string) {
		deleted := ""
		if pod := plan.RestartServer(membersLike(descriptions...), nil).Delete; pod != nil {
			deleted = pod.Name
		}
		Expect(deleted).To(Equal(expected))
	},
	Entry("is not the writer", "b", "old writer", "old", "old"),
	Entry("unless that is the last", "a", "old writer", "", ""),
	Entry("is none while another is down", "", "old writer", "down", "old"),
	Entry("is none while another leaves, before the cache knows", "", "old writer", "leaving", "old"),
	Entry("is one that is down already", "b", "old writer", "old down", "old"),
	Entry("is a single server that the others wait for", "a", "old single", "down", "down"),
)

var _ = Describe("The status of a Galera cluster", func() {
	member := func(name string, state galera.State, history string, seqno int64) mariadb.Member {
		position := galera.Position{History: history, Seqno: seqno}
		report := galera.Report{Name: name, Mark: "m", State: state, Data: galera.Replicated, Position: position}
		return mariadb.Member{Name: name, Report: report}
	}
	silent := func(name string) mariadb.Member { return mariadb.Member{Name: name, Report: galera.Report{Name: name}} }
	whyStopped := func(members ...mariadb.Member) error { return mariadb.CheckServing(newCloud("keystone: {}"), members) }

	It("offers to start from the newest member that answers", func() {
		Expect(whyStopped(member("a", galera.Stopped, "x", 5), member("b", galera.Stopped, "x", 6), silent("c"))).
			To(MatchError(And(ContainSubstring("c does not answer"), HaveSuffix("start-database-from=b:m"))))
	})

	It("warns if the others could be a majority", func() {
		Expect(whyStopped(member("a", galera.Stopped, "x", 5), silent("b"), silent("c"))).
			To(MatchError(ContainSubstring("may still be running")))
	})

	It("recommends no member if their numbers cannot be compared", func() {
		Expect(whyStopped(member("a", galera.Stopped, "y", 5), member("b", galera.Stopped, "x", 900), silent("c"))).
			To(MatchError(And(ContainSubstring("a:m (at y:5) and b:m (at x:900)"), HaveSuffix("="))))
	})

	It("is stalled if there are two clusters", func() {
		members := []mariadb.Member{member("a", galera.Running, "y", 0), member("b", galera.Running, "x", 0)}
		Expect(mariadb.CheckComplete(members)).To(MatchError(ContainSubstring("separate clusters")))
	})
})

var _ = Describe("A highly available cloud", func() {
	const spec = "highAvailability: true, keystone: {}, nova: {}, cinder: {}, " +
		"glance: {storage: {accessMode: ReadWriteMany}}"

	It("has three database members and broker nodes, replicated caches, and two of each process that can be", func() {
		Expect(planned[*appsv1.StatefulSet](spec)).To(HaveLen(3))
		Expect(planned[*v1alpha1.Rabbitmq](spec)).To(ConsistOf(HaveField("Spec.Nodes", int32(3))))
		Expect(planned[*v1alpha1.Memcached](spec)).To(HaveEach(HaveField("Spec.Mode", v1alpha1.ModeReplicated)))

		budgets := planned[*policyv1.PodDisruptionBudget](spec)
		Expect(budgets).To(HaveKey("mariadb"))
		for name, deployment := range planned[*appsv1.Deployment](spec) {
			if name == "cinder-volume" {
				Expect(*deployment.Spec.Replicas).To(BeEquivalentTo(1))
				continue
			}
			Expect(*deployment.Spec.Replicas).To(BeEquivalentTo(2), name)
			Expect(budgets).To(HaveKey(name))
			Expect(deployment.Spec.Template.Spec.TopologySpreadConstraints).
				To(ConsistOf(HaveField("WhenUnsatisfiable", corev1.DoNotSchedule)))
		}
	})

	It("leaves a single server as it is until the other members are there", func() {
		cloud := newCloud(spec)
		server := mariadb.Server{Cloud: cloud}
		var members []mariadb.Member
		for _, name := range server.Members() {
			members = append(members, mariadb.Member{Name: name, Set: &appsv1.StatefulSet{}})
		}

		Expect(plan.DatabaseServer(server, members).StatefulSets).
			To(HaveExactElements(HaveField("Name", "mariadb-b"), HaveField("Name", "mariadb-c")))
		Expect(plan.CheckMayConvert(members)).To(MatchError(ContainSubstring("mariadb-b")))
		Expect(plan.CheckMayConvert(membersLike("single", "down", "down"))).To(Succeed())
	})

	It("keeps the new members off the node of a single server", func() {
		single := planned[*appsv1.StatefulSet]("keystone: {}")["mariadb"].Spec.Template
		member := planned[*appsv1.StatefulSet](spec)["mariadb-b"].Spec.Template.Spec
		avoided := member.Affinity.PodAntiAffinity.RequiredDuringSchedulingIgnoredDuringExecution[0].LabelSelector
		selector, err := metav1.LabelSelectorAsSelector(avoided)
		Expect(err).NotTo(HaveOccurred())
		Expect(selector.Matches(k8slabels.Set(single.Labels))).To(BeTrue())
	})

	It("does not convert for a member that is ready and says nothing", func() {
		members := membersLike("single", "", "down")
		members[1].Report = galera.Report{}
		Expect(plan.CheckMayConvert(members)).NotTo(Succeed())
	})
})

var _ = Describe("A service behind a Gateway", func() {
	const spec = "keystone: {}, nova: {ingress: {host: {api: api.test, vnc: vnc.test}, gateway: {name: public}}}"

	It("has a route for each host, to the port with TLS, and a policy that verifies both", func() {
		routes := planned[*gatewayv1.HTTPRoute](spec)
		Expect(routes).To(HaveLen(2))
		Expect(routes["nova-novncproxy"].Spec.Hostnames).To(ConsistOf(gatewayv1.Hostname("vnc.test")))
		Expect(*routes["nova"].Spec.Rules[0].BackendRefs[0].Port).To(BeEquivalentTo(443))
		Expect(planned[*gatewayv1.BackendTLSPolicy](spec)["nova"].Spec.TargetRefs).To(HaveLen(2))
	})

	It("has no policy without TLS", func() {
		Expect(planned[*gatewayv1.BackendTLSPolicy](spec + withoutTLS)).To(BeEmpty())
	})
})
