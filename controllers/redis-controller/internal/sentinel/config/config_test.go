package config_test

import (
	"strconv"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/flotilla/flotilla/controllers/redis-controller/internal/protocol"
	"github.com/flotilla/flotilla/controllers/redis-controller/internal/sentinel/config"
)

var _ = Describe("spec.config", func() {
	It("wins over the implied settings, but not over the priority", func() {
		Expect(config.ForRedis(map[string]string{"AppendOnly": "no", "slave-priority": "50"}, true, 0)).To(And(
			HaveKeyWithValue("appendonly", "no"), HaveKeyWithValue("save", "900 1 300 10"),
			Not(HaveKey("slave-priority"))))
	})

	It("loses against disablePersistence", func() {
		Expect(config.ForRedis(map[string]string{"appendonly": "yes", "save": "1 1"}, false, 0)).To(And(
			HaveKeyWithValue("appendonly", "no"), HaveKeyWithValue("save", "")))
	})

	DescribeTable("is refused by name, without the value", func(name string) {
		_, err := config.ForRedis(map[string]string{name: "hunter2"}, true, 0)
		Expect(err).To(MatchError(And(ContainSubstring(name[:2]), Not(ContainSubstring("hunter2")))))
	},
		Entry(nil, "requirepass"),
		Entry(nil, "ReplicaOf"),
		Entry(nil, "hz 1\nuser"),
		Entry(nil, "max*"),
		Entry(nil, "replica-read-only"),
		Entry(nil, "tls-port"),
		Entry(nil, "rdma-port"),
	)

	It("may turn an extra port off", func() {
		Expect(config.ForRedis(map[string]string{"tls-port": "0"}, true, 0)).To(HaveKeyWithValue("tls-port", "0"))
	})

	DescribeTable("leaves the AOF's rewrite threshold to follow the volume",
		func(volume, threshold int) {
			Expect(config.ForRedis(nil, true, int64(volume))).To(
				HaveKeyWithValue("auto-aof-rewrite-min-size", strconv.Itoa(threshold)))
		},
		Entry("a small one", 256<<20, 32<<20),
		Entry("a large one", 100<<30, 512<<20),
		Entry("one of unknown size", 0, 512<<20),
	)
})

var _ = Describe("spec.sentinel.customConfig", func() {
	It("wins over the defaults, and the quorum follows the replicas", func() {
		options, err := config.ForSentinel([]string{" Down-After-Milliseconds  01000 "}, 5)
		Expect(err).NotTo(HaveOccurred())
		Expect(options).To(HaveKeyWithValue("down-after-milliseconds", "1000"))
		Expect(protocol.Settings{Sentinel: options}.Quorum()).To(Equal(3))
	})

	DescribeTable("is refused with its place", func(line, cause string) {
		_, err := config.ForSentinel([]string{"quorum 2", line}, 3)
		Expect(err).To(MatchError(And(ContainSubstring("customConfig[1]"), ContainSubstring(cause))))
	},
		Entry(nil, "down-after 5", `"down-after" is not one of`),
		Entry(nil, "auth-pass secret", `"auth-pass" is not one of`),
		Entry(nil, "failover-timeout 3s", "whole number"),
		Entry(nil, "parallel-syncs 0", "whole number"),
		Entry(nil, "quorum 4", "never reach"),
	)
})

var _ = It("A lag of 0, which turns min-replicas-to-write off, does not turn the fence off", func() {
	given := map[string]string{"min-replicas-max-lag": "0", "min-replicas-to-write": "2"}
	settings, err := config.ForRedis(given, true, 0)
	Expect(err).NotTo(HaveOccurred())
	Expect(settings).NotTo(Or(HaveKey("min-replicas-max-lag"), HaveKey("min-replicas-to-write")))
})
