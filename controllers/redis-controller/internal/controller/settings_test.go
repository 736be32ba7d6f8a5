package controller

import (
	"strconv"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"

	"github.com/flotilla/flotilla/controllers/redis-controller/internal/build"
	"github.com/flotilla/flotilla/controllers/redis-controller/internal/settings"
	"github.com/flotilla/flotilla/controllers/redis-controller/internal/topology"
	"github.com/flotilla/flotilla/libs/apis/common"
	"github.com/flotilla/flotilla/libs/apis/redis/v1beta1"
	"github.com/flotilla/flotilla/libs/kit/kittest"
	"github.com/flotilla/flotilla/libs/kit/reconciler"
)

var _ = Describe("The agents' settings", func() {
	var (
		running *kittest.Controller
		redis   *v1beta1.RedisCluster
	)
	secret := func() *corev1.Secret {
		return kittest.Fetch[corev1.Secret](ctx, cluster, namespace, "redis-settings-shop")
	}
	told := func() settings.Settings {
		s, _, err := settings.Decode(secret().Data[settings.File])
		Expect(err).NotTo(HaveOccurred())
		return s
	}
	create := func(spec string) {
		running = cluster.Run(ctx, App(), namespace, generated+"role.yaml")
		Expect(submit("shop", spec)).To(Succeed())
		redis = kittest.Fetch[v1beta1.RedisCluster](ctx, cluster, namespace, "shop")
	}

	DescribeTable("rewrite the AOF well before its volume is full",
		func(storage string) {
			create("{storage: " + storage + "}")
			Expect(told().Redis).To(HaveKeyWithValue("auto-aof-rewrite-min-size", strconv.Itoa(32<<20)))
		},
		Entry("a claim", "{persistentVolumeClaim: {spec: {resources: {requests: {storage: 256Mi}}}}}"),
		Entry("an emptyDir", "{emptyDir: {sizeLimit: 256Mi}}"),
	)

	It("offer new internal passwords with a new one for clients", func() {
		create("{password: first}")
		before := told()
		Expect(before.Rotation).To(BeZero())
		kittest.Edit(ctx, cluster, redis, func() { redis.Spec.Password = "second" })
		Eventually(told).Should(And(HaveField("Password", "second"), HaveField("Rotation.Phase", settings.Offering)))
		Expect(told().SystemPassword).To(Equal(before.SystemPassword))
		Expect(told().PasswordOf(settings.ReplicaUser)).To(Equal(before.PasswordOf(settings.ReplicaUser)))
	})

	DescribeTable("of a release without a protocol get no maxmemory that they did not have",
		func(spec string, uncapped bool) {
			create(spec)
			released := told()
			Expect(released.Uncapped).To(BeFalse())
			running.Stop()
			released.Protocol = 0
			stored := secret()
			stored.Data[settings.File] = released.Encode()
			Expect(cluster.Update(ctx, stored)).To(Succeed())
			running.Start()
			Eventually(told).Should(And(HaveField("Protocol", settings.Protocol), HaveField("Uncapped", uncapped)))
		},
		Entry("with no limit in the spec", "{}", true),
		Entry("with one", "{resources: {limits: {memory: 1Gi}}}", false),
	)
})

var _ = Describe("What the agents report", func() {
	var (
		r    *run
		seen observation
	)
	acknowledge := func() {
		for i := range seen.agents {
			seen.agents[i].Revision = settings.Revision(r.settings.Encode())
		}
	}
	BeforeEach(func() {
		r = &run{Pass: &reconciler.Pass{}, cluster: build.Cluster{RedisCluster: &v1beta1.RedisCluster{}}}
		r.settings = settings.Settings{SystemPassword: "root", Uncapped: true, Rotation: settings.Rotation{}.Start()}
		r.cluster.Status.Images = []common.Image{{Name: build.Agent, Image: "kept"}}
		seen = observation{View: topology.View{Members: make([]topology.Member, 3)}}
		for range seen.Members {
			pod := &corev1.Pod{Spec: r.cluster.Members(build.Images{Agent: "kept"}, 3).Spec.Template.Spec}
			pod.Status.PodIP = "127.0.0.1"
			pod.Status.ContainerStatuses = []corev1.ContainerStatus{
				{Name: build.Redis, State: corev1.ContainerState{Running: &corev1.ContainerStateRunning{}}},
			}
			report := settings.Report{Protocol: settings.Protocol, Live: true, Memory: settings.Memory{Fits: true}}
			seen.agents = append(seen.agents, agentState{Report: report, pod: pod, answered: true})
		}
		acknowledge()
	})

	DescribeTable("lets a rotation go on",
		func(advances bool, change func(*agentState)) {
			change(&seen.agents[1])
			r.advanceRotation(seen)
			advanced := r.settings.Rotation.Phase == settings.Switching
			Expect(advanced).To(Equal(advances))
		},
		Entry("once all have the settings", true, func(*agentState) {}),
		Entry("not while one is behind", false, func(a *agentState) { a.Revision = "earlier" }),
		Entry("not on the word of an old agent", false, func(a *agentState) { a.Protocol = 0 }),
		Entry("not while one is silent", false, func(a *agentState) { *a = agentState{pod: a.pod} }),
		Entry("without one that has yet to start", true, func(a *agentState) {
			*a = agentState{pod: &corev1.Pod{Spec: a.pod.Spec}}
		}),
		Entry("unless that will be an old agent", false, func(a *agentState) { *a = agentState{pod: &corev1.Pod{}} }),
	)

	DescribeTable("gives a cluster that ran without maxmemory the default",
		func(capped bool, change func(*agentState)) {
			change(&seen.agents[1])
			r.capMemory(seen)
			Expect(r.settings.Uncapped).To(Equal(!capped))
		},
		Entry("once the data fits everywhere", true, func(*agentState) {}),
		Entry("not while it is too large", false, func(a *agentState) { a.Memory.Fits = false }),
		Entry("not by a member that has yet to sync", false, func(a *agentState) { a.Live = false }),
		Entry("or when the spec sets one anyway", true, func(a *agentState) {
			r.settings.Redis = map[string]string{settings.MaxMemory: "1gb"}
			a.Memory = settings.Memory{Capped: true}
		}),
		Entry("but not when a custom command does", false, func(a *agentState) {
			a.Memory = settings.Memory{Capped: true}
		}),
	)

	It("keeps the agent's image until one is too old", func() {
		r.renewAgent(seen, "current")
		Expect(r.cluster.Status.Images).To(ConsistOf(HaveField("Image", "kept")))
		Expect(r.Waiting()).To(BeFalse())

		seen.agents[1].Protocol = 0
		r.renewAgent(seen, "current")
		Expect(r.images(build.Images{Agent: "current"}).Agent).To(Equal("current"))
		Expect(r.Waiting()).To(BeTrue())
	})
})
