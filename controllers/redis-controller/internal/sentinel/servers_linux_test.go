package sentinel

import (
	"fmt"
	"math/rand/v2"
	"net"
	"os"
	"path/filepath"
	"strings"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"github.com/redis/go-redis/v9"
	admissionv1 "k8s.io/api/admissionregistration/v1"
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/flotilla/flotilla/controllers/redis-controller/internal/replication"
	"github.com/flotilla/flotilla/controllers/redis-controller/internal/sentinel/build"
	"github.com/flotilla/flotilla/libs/apis/common"
	"github.com/flotilla/flotilla/libs/apis/redis/v1beta1"
	"github.com/flotilla/flotilla/libs/kit/kittest"
)

// These specs give each pod a real server, with no agent. The ports are fixed, so each
// takes a loopback address of its own, which only Linux has.

const withClaims = "{storage: {persistentVolumeClaim: " +
	"{spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}}}}}"

type servers struct {
	*fixture
	running map[string]*kittest.Server
}

func memberName(ordinal int) string { return fmt.Sprint("redis-cluster-shop-", ordinal) }

// start runs a server, with more lines for its configuration, in a Ready pod of set.
func (s *servers) start(set *appsv1.StatefulSet, ordinal int, config string) {
	GinkgoHelper()
	name := fmt.Sprint(set.Name, "-", ordinal)
	host := fmt.Sprintf("127.78.%d.%d", rand.IntN(256), 1+rand.IntN(254))
	dir := GinkgoT().TempDir()
	file := filepath.Join(dir, "redis.conf")

	port := "6379"
	args := []string{file}
	if strings.HasPrefix(name, "redis-sentinel") {
		port = "26379"
		args = append(args, "--sentinel")
		config += "\nsentinel announce-ip " + host
	} else {
		config = "slaveof 127.0.0.1 1\nreplica-announce-ip " + host + "\n" + config
	}
	config = fmt.Sprintf("bind %s\nport %s\ndir %s\n%s\n", host, port, dir, config)
	Expect(os.WriteFile(file, []byte(config), 0o600)).To(Succeed())
	s.running[name] = kittest.StartServer(net.JoinHostPort(host, port), kittest.Tool("bin/redis-server"), args...)

	template := set.Spec.Template.DeepCopy()
	pod := &corev1.Pod{ObjectMeta: template.ObjectMeta, Spec: template.Spec}
	pod.Namespace = namespace
	pod.Name = name
	pod.Spec.InitContainers = nil
	for _, claim := range set.Spec.VolumeClaimTemplates {
		pod.Spec.Volumes = append(pod.Spec.Volumes, corev1.Volume{Name: claim.Name})
	}
	Expect(cluster.Create(ctx, pod)).To(Succeed())
	before := pod.DeepCopy()
	pod.Status = corev1.PodStatus{
		Phase: corev1.PodRunning, PodIP: host,
		Conditions: []corev1.PodCondition{{Type: corev1.PodReady, Status: corev1.ConditionTrue}},
	}
	Expect(cluster.Status().Patch(ctx, pod, client.MergeFrom(before))).To(Succeed())
}

// startAll starts three members and three Sentinels, all of which the controller sees at once.
func (s *servers) startAll() {
	GinkgoHelper()
	s.controller.Stop()
	for ordinal := range 3 {
		s.start(s.members(), ordinal, "")
		s.start(s.sentinels(), ordinal, "")
	}
	s.controller.Start()
}

// loseAll ends every server, and deletes its pod.
func (s *servers) loseAll() {
	GinkgoHelper()
	s.controller.Stop()
	for _, server := range s.running {
		server.Kill()
	}
	Expect(cluster.DeleteAllOf(ctx, &corev1.Pod{}, client.InNamespace(namespace))).To(Succeed())
}

func (s *servers) do(pod string, command ...any) string {
	GinkgoHelper()
	conn := redis.NewClient(&redis.Options{Addr: s.running[pod].Address, Protocol: 2, ReadTimeout: 20 * time.Second})
	defer conn.Close()
	reply, err := conn.Do(ctx, command...).Result()
	Expect(err).NotTo(HaveOccurred())
	return fmt.Sprint(reply)
}

// masterID returns the replication ID of the one master, which each promotion changes, or "".
func (s *servers) masterID() string {
	GinkgoHelper()
	var ids []string
	for ordinal := range 3 {
		info := s.do(memberName(ordinal), "INFO", "replication")
		fields := replication.ParseInfo(info)
		if fields.IsMaster() {
			ids = append(ids, fields.ID())
		}
	}
	if len(ids) != 1 {
		return ""
	}
	return ids[0]
}

// labelledMasters returns the names of the pods that the master Service selects.
func (s *servers) labelledMasters() []string {
	GinkgoHelper()
	var pods corev1.PodList
	selector := client.MatchingLabels{v1beta1.RoleLabel: build.Master}
	Expect(cluster.List(ctx, &pods, client.InNamespace(namespace), selector)).To(Succeed())

	var names []string
	for _, pod := range pods.Items {
		names = append(names, pod.Name)
	}
	return names
}

// refuseStatus has the API server refuse each status that breaks a CEL rule, and returns what ends that.
func (s *servers) refuseStatus(rule string, breaking func(*v1beta1.RedisClusterStatus)) (allow func()) {
	GinkgoHelper()
	return refuseUpdates("redis.kun", "redisclusters/status", rule, func() error {
		s.status()
		trial := s.DeepCopy()
		breaking(&trial.Status)
		return cluster.Status().Update(ctx, trial, client.DryRunAll)
	})
}

// refusePod has the API server refuse every change to a pod, and returns what ends that.
func refusePod(name string) (allow func()) {
	GinkgoHelper()
	return refuseUpdates("", "pods", fmt.Sprintf("object.metadata.name != %q", name), func() error {
		return cluster.Update(ctx, kittest.Fetch[corev1.Pod](ctx, cluster, namespace, name), client.DryRunAll)
	})
}

// refuseUpdates has the API server refuse the updates that break a CEL rule. try is a dry run of such an update.
func refuseUpdates(group, resource, rule string, try func() error) (allow func()) {
	GinkgoHelper()
	meta := metav1.ObjectMeta{Name: fmt.Sprint(namespace, "-", rand.Int())}
	policy := &admissionv1.ValidatingAdmissionPolicy{ObjectMeta: meta, Spec: admissionv1.ValidatingAdmissionPolicySpec{
		MatchConstraints: &admissionv1.MatchResources{ResourceRules: []admissionv1.NamedRuleWithOperations{{
			RuleWithOperations: admissionv1.RuleWithOperations{
				Operations: []admissionv1.OperationType{admissionv1.Update},
				Rule: admissionv1.Rule{
					APIGroups: []string{group}, APIVersions: []string{"*"},
					Resources: []string{resource},
				},
			},
		}}},
		Validations: []admissionv1.Validation{{
			Expression: fmt.Sprintf("object.metadata.namespace != %q || %s", namespace, rule),
		}},
	}}
	binding := &admissionv1.ValidatingAdmissionPolicyBinding{ObjectMeta: meta}
	binding.Spec.PolicyName = meta.Name
	binding.Spec.ValidationActions = []admissionv1.ValidationAction{admissionv1.Deny}
	Expect(cluster.Create(ctx, policy)).To(Succeed())
	Expect(cluster.Create(ctx, binding)).To(Succeed())
	Eventually(try).Should(MatchError(ContainSubstring(meta.Name)))
	return func() {
		GinkgoHelper()
		Expect(cluster.Delete(ctx, binding)).To(Succeed())
		Eventually(try).Should(Succeed())
	}
}

var _ = Describe("With real servers, a cluster", func() {
	var s *servers
	create := func(spec string) {
		GinkgoHelper()
		s.create(spec)
		s.await(common.Reconciling, "MembersNotReady")
	}
	annotate := func(key, value string) {
		GinkgoHelper()
		s.edit(func() { metav1.SetMetaDataAnnotation(&s.ObjectMeta, key, value) })
	}
	BeforeEach(func() { s = &servers{fixture: newFixture(), running: map[string]*kittest.Server{}} })

	It("switches over once for each request, whichever write of its status fails", func() {
		create("{}")
		s.startAll()
		s.await(v1beta1.ReplicasInSync, "InSync")
		first := s.masterID()

		By("failing the write before it")
		allow := s.refuseStatus("!has(object.status.pendingSwitchover)", func(status *v1beta1.RedisClusterStatus) {
			status.PendingSwitchover = &v1beta1.PendingSwitchover{}
		})
		allowLast := s.refuseStatus("!has(object.status.switchover)", func(status *v1beta1.RedisClusterStatus) {
			status.Switchover = "1"
		})
		annotate(v1beta1.SwitchoverAnnotation, "1")
		Consistently(s.masterID, 2*time.Second, 200*time.Millisecond).Should(Equal(first))

		By("failing the write after it, and restarting the controller")
		allow()
		Eventually(s.masterID).ShouldNot(BeElementOf(first, ""))
		second := s.masterID()
		s.controller.Stop()
		s.controller.Start()
		Consistently(s.masterID, 4*time.Second, 200*time.Millisecond).Should(Equal(second))
		allowLast()
		Eventually(s.status).Should(And(HaveField("Switchover", "1"), HaveField("PendingSwitchover", BeNil())))
		Expect(s.masterID()).To(Equal(second))

		By("naming a pod that does not exist")
		annotate(v1beta1.SwitchoverAnnotation, "redis-cluster-shpo-2")
		s.await(common.Stalled, "InvalidSwitchover")
		Expect(s.masterID()).To(Equal(second))

		By("rolling all the same")
		annotate(v1beta1.SwitchoverAnnotation, memberName(7))
		set := s.members()
		set.Status = appsv1.StatefulSetStatus{ObservedGeneration: set.Generation, UpdateRevision: "next"}
		Expect(cluster.Status().Update(ctx, set)).To(Succeed())
		Eventually(s.status, time.Minute).Should(HaveField("Members", ContainElement(HaveField("State", "Missing"))))
	})

	It("labels no second master while the first one's label cannot be removed", func() {
		create("{}")
		s.startAll()
		s.await(v1beta1.ReplicasInSync, "InSync")
		first := s.Status.Master
		Eventually(s.labelledMasters).Should(ConsistOf(first))

		allow := refusePod(first)
		annotate(v1beta1.SwitchoverAnnotation, "1")
		Eventually(s.status).Should(HaveField("Master", Not(BeElementOf(first, ""))))
		second := s.Status.Master
		Consistently(s.labelledMasters, time.Second, 100*time.Millisecond).Should(ConsistOf(first))

		allow()
		Eventually(s.labelledMasters, 30*time.Second).Should(ConsistOf(second))
	})

	It("gives the error of a step that keeps failing, and names the replica that is out of sync", func() {
		create("{}")
		s.start(s.members(), 0, "")
		s.await(v1beta1.MasterAvailable, "Answering")
		s.start(s.members(), 1, "")
		s.start(s.members(), 2, `rename-command SLAVEOF ""`)
		Expect(s.await(common.Reconciling, "StepFailing")).To(And(
			ContainSubstring(memberName(2)), ContainSubstring("unknown command")))
		Eventually(s.await).WithArguments(v1beta1.ReplicasInSync, "OutOfSync").
			Should(Equal("not in sync: " + memberName(2)))
	})

	Context("that had keys and lost them", func() {
		lose := func(spec string) {
			GinkgoHelper()
			create(spec)
			s.startAll()
			s.await(v1beta1.MasterAvailable, "Answering")
			s.do(s.Status.Master, "SET", "cart", "full")
			Eventually(s.status).Should(HaveField("HadKeys", true))
			s.await(v1beta1.DataLost, "NoRecentLoss")
			s.loseAll()
			s.startAll()
		}

		It("says so, and goes on, without volumes", func() {
			lose("{}")
			s.await(v1beta1.DataLost, "CameBackEmpty")
			Eventually(s.masterID).ShouldNot(BeEmpty())
			Eventually(func() ([]corev1.Event, error) {
				var events corev1.EventList
				err := cluster.List(ctx, &events, client.InNamespace(namespace), client.MatchingFields{"reason": "DataLost"})
				return events.Items, err
			}).Should(ConsistOf(HaveField("Type", corev1.EventTypeWarning)))
		})

		It("stops with volumes, until a member is named", func() {
			lose(withClaims)
			s.await(common.Stalled, "DataMissing")
			Expect(s.masterID()).To(BeEmpty())
			annotate(v1beta1.PromoteAnnotation, memberName(1))
			s.await(v1beta1.DataLost, "CameBackEmpty")
			Eventually(s.status).Should(HaveField("Master", memberName(1)))
		})
	})
})
