package sentinel

import (
	"fmt"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/yaml"

	"github.com/flotilla/flotilla/controllers/redis-controller/internal/agents"
	"github.com/flotilla/flotilla/controllers/redis-controller/internal/protocol"
	"github.com/flotilla/flotilla/controllers/redis-controller/internal/sentinel/build"
	"github.com/flotilla/flotilla/controllers/redis-controller/internal/sentinel/topology"
	"github.com/flotilla/flotilla/libs/apis/common"
	"github.com/flotilla/flotilla/libs/apis/redis/v1beta1"
)

var _ = It("A cluster of one has no Sentinel, says so, and is then quiet", func() {
	f := newFixture()
	f.create("{size: 1}")
	f.await(v1beta1.Quorum, "OneMember")
	f.await(common.Monitored, "Applied")

	Expect(f.members().Spec.Replicas).To(HaveValue(BeEquivalentTo(1)))
	Expect(f.sentinels().Spec.Replicas).To(HaveValue(BeZero()))
	Expect(f.agentSettings()).To(And(HaveField("Members", 1), HaveField("Sentinels", 0)))
	Expect(f.Status.Endpoint).To(Equal("redis-master-shop." + namespace + ".svc:6379"))
	f.controller.ExpectNoWrites()
})

var _ = DescribeTable("The only member is replaced by way of a second",
	func(spec string, report protocol.Report, want int) {
		p := &clusterPass{cluster: build.Cluster{RedisCluster: &v1beta1.RedisCluster{}}}
		Expect(yaml.UnmarshalStrict([]byte(spec), &p.cluster.Spec)).To(Succeed())
		p.cluster.Spec.Size = 1
		p.members.wanted = 1
		p.settings.Redis = map[string]string{"appendonly": "yes"}

		observed := observation{agents: []agents.State{{Report: report}}}
		observed.Members = []topology.Member{{Pod: topology.Pod{Started: true, Outdated: true}}}
		Expect(p.targetSize(observed)).To(Equal(want))
	},
	Entry("unless it saves to a claim", "{storage: {persistentVolumeClaim: {}}}", protocol.Report{}, 1),
	Entry("on an emptyDir", "{}", protocol.Report{}, 2),
	Entry("without persistence", "{disablePersistence: true, storage: {persistentVolumeClaim: {}}}", protocol.Report{}, 2),
	Entry("while it refuses the settings that turn persistence on",
		"{storage: {persistentVolumeClaim: {}}}", protocol.Report{Rejected: []string{"typo"}}, 2),
)

var _ = DescribeTable("Protected names a zone that holds a majority",
	func(memberZones, sentinelZones, want string) {
		p := &clusterPass{
			cluster: build.Cluster{RedisCluster: &v1beta1.RedisCluster{}},
			state:   &clusterState{zones: map[types.UID]string{}},
		}
		for set, zones := range map[*podSet]string{&p.members: memberZones, &p.sentinels: sentinelZones} {
			set.wanted = int32(len(zones))
			for _, zone := range zones {
				uid := types.UID(fmt.Sprint(len(p.state.zones)))
				set.pods = append(set.pods, corev1.Pod{ObjectMeta: metav1.ObjectMeta{UID: uid}})
				p.state.zones[uid] = ""
				if zone != '-' {
					p.state.zones[uid] = string(zone)
				}
			}
		}

		_, message := p.checkZones(topology.View{})
		Expect(message).To(MatchRegexp(want))
	},
	Entry("of the members", "aab", "abc", "^zone a holds a majority of the members"),
	Entry("of the Sentinels", "ab", "abb", "^zone b holds a majority of the Sentinels"),
	Entry("but not half", "aabc", "abc", "^$"),
	Entry("and none if the nodes have no zones", "---", "---", "^$"),
)
