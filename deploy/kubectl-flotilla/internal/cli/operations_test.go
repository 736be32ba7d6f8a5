package cli

import (
	"context"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"github.com/onsi/gomega/gbytes"

	"github.com/flotilla/flotilla/libs/apis/common"
	redisv1beta1 "github.com/flotilla/flotilla/libs/apis/redis/v1beta1"
	"github.com/flotilla/flotilla/libs/kit/kittest"
)

const replica = "redis-cluster-shop-1"

func shop() *redisv1beta1.RedisCluster {
	GinkgoHelper()
	return kittest.Fetch[redisv1beta1.RedisCluster](ctx, cluster, namespace, "shop")
}

func annotations() map[string]string { return shop().Annotations }

var _ = Describe("An operation on a RedisCluster", func() {
	var redis *redisv1beta1.RedisCluster
	BeforeEach(func() { redis = createRedis(redisv1beta1.RedisClusterSpec{}) })

	DescribeTable("is refused with the cause, and changes nothing",
		func(cause string, args ...string) {
			Expect(failureOf(args...)).To(MatchError(ContainSubstring(cause)))
			Expect(shop().ResourceVersion).To(Equal(redis.ResourceVersion))
		},
		Entry(nil, "whose members are: redis-cluster-shop-0, "+replica, "switchover", "shop", "shop-1"),
		Entry(nil, "never replaces a master that is serving", "promote", "shop", replica, "--yes"),
		Entry(nil, "has no spec.backup", "backup", "shop"),
		Entry(nil, "name a backup with --backup", "restore", "shop", "--into", "copy"),
		Entry(nil, `invalid argument "noon" for "--at"`, "restore", "shop", "--into", "copy", "--at", "noon"),
		Entry(nil, "name that with --into", "restore", "shop", "--backup", "monday"),
		Entry(nil, "has no spec.import", "cutover", "shop"),
		Entry(nil, "has no pods", "restart", "shop"),
	)

	It("repeats a switchover to the pod of the last one", func() {
		kittest.Edit(ctx, cluster, redis, func() {
			redis.Annotations = map[string]string{redisv1beta1.SwitchoverAnnotation: replica}
		})
		reportStatus(redis, common.Ready, common.ReasonReady, func() { redis.Status.Switchover = replica })

		_, result := start(ctx, "", "switchover", "shop", replica)
		Eventually(annotations).Should(BeEmpty())
		reportStatus(redis, common.Ready, common.ReasonReady, func() { redis.Status.Switchover = "" })
		Eventually(annotations).Should(HaveKeyWithValue(redisv1beta1.SwitchoverAnnotation, replica))
		Expect(result).NotTo(Receive())

		reportStatus(redis, common.Ready, common.ReasonReady, func() {
			redis.Status.Switchover = replica
			redis.Status.Master = replica
		})
		Eventually(result).Should(Receive(BeNil()))
	})

	It("fails if another pod is master after a switchover", func() {
		_, result := start(ctx, "", "switchover", "shop", replica)
		Eventually(annotations).ShouldNot(BeEmpty())
		reportStatus(redis, common.Ready, common.ReasonReady, func() { redis.Status.Switchover = replica })
		Eventually(result).Should(Receive(MatchError(ContainSubstring("did not become master"))))
	})

	It("withdraws a switchover that times out", func() {
		Expect(failureOf("switchover", "shop", "--timeout", "1s")).
			To(MatchError(MatchRegexp("not done after 1s.*has been withdrawn")))
		Expect(annotations()).To(BeEmpty())
	})

	It("promotes only after a yes, and withdraws that when it is interrupted", func() {
		reportStatus(redis, common.Stalled, redisv1beta1.ReasonNewestDataUnclear, noChange)
		for _, answer := range []string{"", "\n", "no\n"} {
			output, result := start(ctx, answer, "promote", "shop", replica)
			Eventually(result).Should(Receive(MatchError(ContainSubstring("nothing was changed"))))
			Expect(output).To(gbytes.Say("will replace"))
			Expect(annotations()).To(BeEmpty())
		}

		promoting, interrupt := context.WithCancel(ctx)
		DeferCleanup(interrupt)
		output, result := start(promoting, "Yes\r\n", "promote", "shop", replica)
		Eventually(output).Should(gbytes.Say("the message of NewestDataUnclear"))
		Expect(annotations()).To(HaveKeyWithValue(redisv1beta1.PromoteAnnotation, replica))
		interrupt()
		Eventually(result).Should(Receive(MatchError("interrupted; the request has been withdrawn")))
		Expect(annotations()).To(BeEmpty())
	})

	It("waits for the status of its own change, and fails if that is Stalled", func() {
		kittest.Edit(ctx, cluster, redis, func() { redis.Spec.Suspend = true })
		output, result := start(ctx, "", "resume", "shop")
		Eventually(output).Should(gbytes.Say("waiting for redis-controller"))

		reportStatus(redis, common.Stalled, "VolumeFull", noChange)
		Eventually(result).Should(Receive(MatchError(ContainSubstring("the message of VolumeFull"))))
	})
})

var _ = It("asks for no cut-over while the import is broken", func() {
	redis := createRedis(redisv1beta1.RedisClusterSpec{Import: &redisv1beta1.Import{Address: "old:6379"}})
	reportStatus(redis, common.Stalled, redisv1beta1.ReasonImportFailed, func() { redis.Status.Master = "" })

	Expect(failureOf("cutover", "shop", "--yes")).To(MatchError(ContainSubstring("the message of ImportFailed")))
	Expect(shop().Spec.Import.CutOver).To(BeFalse())
})

var _ = It("restores into a cluster with the source's settings, and without its Services and its certificate", func() {
	createRedis(redisv1beta1.RedisClusterSpec{
		Size:     2,
		Access:   redisv1beta1.Access{TLS: &redisv1beta1.TLS{SecretName: "shop-tls"}},
		Backup:   &redisv1beta1.Backup{URL: "pvc://backups"},
		Services: redisv1beta1.Services{Aliases: []redisv1beta1.Alias{{Name: "old", Role: "master"}}},
	})
	Expect(failureOf("restore", "shop", "--into", "copy", "--at", "2030-01-01T13:00:04+01:00", "--timeout", "1s")).
		To(MatchError(ContainSubstring("not done")))

	spec := kittest.Fetch[redisv1beta1.RedisCluster](ctx, cluster, namespace, "copy").Spec
	Expect(spec.Size).To(BeEquivalentTo(2))
	Expect(spec.Services.Aliases).To(BeEmpty())
	Expect(spec.TLS.SecretName).To(BeEmpty())
	Expect(spec.Restore).To(And(HaveField("URL", spec.Backup.URL), HaveField("ClusterName", BeEquivalentTo("shop"))))
	Expect(spec.Restore.PointInTime.Time).To(BeTemporally("==", time.Date(2030, 1, 1, 12, 0, 4, 0, time.UTC)))

	Expect(failureOf("restore", "shop", "--into", "shop")).To(MatchError(ContainSubstring("already exists")))
})
