package sentinel

import (
	"strconv"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/flotilla/flotilla/controllers/redis-controller/internal/agents"
	"github.com/flotilla/flotilla/controllers/redis-controller/internal/protocol"
	"github.com/flotilla/flotilla/controllers/redis-controller/internal/sentinel/build"
	"github.com/flotilla/flotilla/controllers/redis-controller/internal/sentinel/topology"
	"github.com/flotilla/flotilla/libs/apis/common"
	"github.com/flotilla/flotilla/libs/apis/redis/v1beta1"
	"github.com/flotilla/flotilla/libs/kit/reconciler"
)

var _ = Describe("The agents' settings", func() {
	var f *fixture
	BeforeEach(func() { f = newFixture() })

	DescribeTable("rewrite the AOF well before its volume is full",
		func(storage string) {
			f.create("{storage: " + storage + "}")
			Expect(f.agentSettings().Redis).To(HaveKeyWithValue("auto-aof-rewrite-min-size", strconv.Itoa(32<<20)))
		},
		Entry("a claim", "{persistentVolumeClaim: {spec: {resources: {requests: {storage: 256Mi}}}}}"),
		Entry("an emptyDir", "{emptyDir: {sizeLimit: 256Mi}}"),
	)

	It("offer new internal passwords when the clients' is revoked", func() {
		f.create("{password: first, overlapSeconds: 0}")
		before := f.agentSettings()
		Expect(before.Rotation).To(BeZero())
		f.edit(func() { f.Spec.Password = "second" })
		Eventually(f.agentSettings).Should(And(
			HaveField("Password", "second"), HaveField("Rotation.Phase", protocol.Offering)))
		Expect(f.agentSettings().SystemPassword).To(Equal(before.SystemPassword))
		Expect(f.agentSettings().PasswordOf(protocol.ReplicaUser)).To(Equal(before.PasswordOf(protocol.ReplicaUser)))
	})

	DescribeTable("of a release without a protocol get no maxmemory that they did not have",
		func(spec string, uncapped bool) {
			f.create(spec)
			released := f.agentSettings()
			Expect(released.Uncapped).To(BeFalse())
			f.controller.Stop()
			released.Protocol = 0
			stored := f.secret()
			stored.Data[protocol.SettingsFile] = released.Encode()
			Expect(cluster.Update(ctx, stored)).To(Succeed())
			f.controller.Start()
			Eventually(f.agentSettings).Should(And(
				HaveField("Protocol", protocol.Version), HaveField("Uncapped", uncapped)))
		},
		Entry("with no limit in the spec", "{}", true),
		Entry("with one", "{resources: {limits: {memory: 1Gi}}}", false),
	)
})

var _ = Describe("What the agents report", func() {
	var (
		p        *clusterPass
		observed observation
	)
	acknowledge := func() {
		for i := range observed.agents {
			observed.agents[i].Revision = protocol.Revision(p.settings.Encode())
		}
	}
	BeforeEach(func() {
		p = &clusterPass{Pass: &reconciler.Pass{}, cluster: build.Cluster{RedisCluster: &v1beta1.RedisCluster{}}}
		p.settings = protocol.Settings{SystemPassword: "root", Uncapped: true, Rotation: protocol.Rotation{}.Start()}
		p.state = &clusterState{}
		p.keeper = p.newKeeper()
		p.cluster.Status.Images = []common.Image{{Name: build.Agent, Image: "kept"}}
		observed = observation{View: topology.View{Members: make([]topology.Member, 3)}}
		for range observed.Members {
			pod := &corev1.Pod{Spec: p.cluster.Members(build.Images{Agent: "kept"}, 3).Spec.Template.Spec}
			pod.Status.PodIP = "127.0.0.1"
			pod.Status.ContainerStatuses = []corev1.ContainerStatus{
				{Name: build.Redis, State: corev1.ContainerState{Running: &corev1.ContainerStateRunning{}}},
			}
			report := protocol.Report{Protocol: protocol.Version, Live: true, Memory: protocol.Memory{Fits: true}}
			observed.agents = append(observed.agents, agents.State{Report: report, Pod: pod, Answered: true})
		}
		acknowledge()
	})

	DescribeTable("lets a rotation go on",
		func(advances bool, change func(*agents.State)) {
			change(&observed.agents[1])
			p.adjustSettings(observed)
			advanced := p.settings.Rotation.Phase == protocol.Switching
			Expect(advanced).To(Equal(advances))
		},
		Entry("once all have the settings", true, func(*agents.State) {}),
		Entry("not while one is behind", false, func(a *agents.State) { a.Revision = "earlier" }),
		Entry("not on the word of an old agent", false, func(a *agents.State) { a.Protocol = 0 }),
		Entry("not while one is silent", false, func(a *agents.State) { *a = agents.State{Pod: a.Pod} }),
		Entry("unless its node is lost, and its grace period is over", true, func(a *agents.State) {
			a.Pod.DeletionTimestamp = &metav1.Time{Time: time.Now().Add(-time.Second)}
			*a = agents.State{Pod: a.Pod}
		}),
		Entry("without one that has yet to start", true, func(a *agents.State) {
			*a = agents.State{Pod: &corev1.Pod{Spec: a.Pod.Spec}}
		}),
		Entry("unless that will be an old agent", false, func(a *agents.State) { *a = agents.State{Pod: &corev1.Pod{}} }),
	)

	DescribeTable("gives a cluster that ran without maxmemory the default",
		func(capped bool, change func(*agents.State)) {
			change(&observed.agents[1])
			p.adjustSettings(observed)
			Expect(p.settings.Uncapped).To(Equal(!capped))
		},
		Entry("once the data fits everywhere", true, func(*agents.State) {}),
		Entry("not while it is too large", false, func(a *agents.State) { a.Memory.Fits = false }),
		Entry("not by a member that has yet to sync", false, func(a *agents.State) { a.Live = false }),
		Entry("or when the spec sets one anyway", true, func(a *agents.State) {
			p.settings.Redis = map[string]string{protocol.MaxMemorySetting: "1gb"}
			a.Memory = protocol.Memory{Capped: true}
		}),
		Entry("but not when a custom command does", false, func(a *agents.State) {
			a.Memory = protocol.Memory{Capped: true}
		}),
	)

	It("keeps the agent's image until one is too old", func() {
		p.keeper.UpgradeAgents(observed.agents, "current")
		Expect(p.cluster.Status.Images).To(ConsistOf(HaveField("Image", "kept")))
		Expect(p.Waiting()).To(BeFalse())

		observed.agents[1].Protocol = 0
		p.keeper.UpgradeAgents(observed.agents, "current")
		Expect(p.images(build.Images{Agent: "current"}).Agent).To(Equal("current"))
		Expect(p.Waiting()).To(BeTrue())
	})
})
