package sentinel

import (
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	appsv1 "k8s.io/api/apps/v1"

	"github.com/flotilla/flotilla/controllers/redis-controller/internal/children"
	"github.com/flotilla/flotilla/libs/apis/common"
	"github.com/flotilla/flotilla/libs/apis/redis/v1beta1"
	"github.com/flotilla/flotilla/libs/kit/kittest"
)

var _ = It("Installs over redis-operator's CRD, and runs what that stored", func() {
	const times = `lastUpdateTime: "2020-10-01T08:00:00+08:00", lastTransitionTime: "2020-10-01T08:00:00+08:00"`
	const stored = `{metadata: {namespace: default, name: shop, annotations: {redis.kun/scope: cluster-scoped}},
  spec: {toleRations: [{key: a}], resources: {}, sentinel: {resources: {}}, exporter: {}, storage: {}},
  status: {conditions: [{type: Healthy, status: "True", reason: Cluster available, message: Cluster ok, ` + times + `},
    {type: Creating, status: "True", reason: Creating, message: Bootstrap redis cluster, ` + times + `}]}}`

	old := kittest.Start(cluster.Scheme(), generated+"crds/redisclusterbackups.yaml")
	old.InstallOverLegacyCRD(ctx, generated+"crds/redisclusters.yaml", stored)
	running := old.Run(ctx, App(&children.Images{}), "default", generated+"role.yaml")

	redis := kittest.Fetch[v1beta1.RedisCluster](ctx, old, "default", "shop")
	kittest.Await(ctx, old, redis, common.Reconciling, "MembersNotReady")
	kittest.Await(ctx, old, redis, v1beta1.Healthy, "NotReady")
	Expect(redis.Status.Conditions).NotTo(ContainElement(HaveField("Type", "Creating")))
	Expect(kittest.Fetch[appsv1.StatefulSet](ctx, old, "default", "redis-cluster-shop").Spec).To(And(
		HaveField("Replicas", HaveValue(BeEquivalentTo(3))),
		HaveField("Template.Spec.Tolerations", ConsistOf(HaveField("Key", "a")))))
	running.ExpectNoWrites()
})
