package settings_test

import (
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/flotilla/flotilla/controllers/redis-controller/internal/settings"
)

var _ = Describe("spec.config", func() {
	It("wins over the implied settings, but not over the priority", func() {
		Expect(settings.ForRedis(map[string]string{"AppendOnly": "no", "slave-priority": "50"}, true)).To(And(
			HaveKeyWithValue("appendonly", "no"), HaveKeyWithValue("save", "900 1 300 10"), Not(HaveKey("slave-priority"))))
	})

	It("loses against disablePersistence", func() {
		Expect(settings.ForRedis(map[string]string{"appendonly": "yes", "save": "1 1"}, false)).To(And(
			HaveKeyWithValue("appendonly", "no"), HaveKeyWithValue("save", "")))
	})

	DescribeTable("is refused by name, without the value", func(name string) {
		_, err := settings.ForRedis(map[string]string{name: "hunter2"}, true)
		Expect(err).To(MatchError(And(ContainSubstring(name[:2]), Not(ContainSubstring("hunter2")))))
	}, Entry(nil, "requirepass"), Entry(nil, "ReplicaOf"), Entry(nil, "hz 1\nuser"), Entry(nil, "max*"), Entry(nil, "replica-read-only"))
})

var _ = Describe("spec.sentinel.customConfig", func() {
	It("wins over the defaults, and the quorum follows the replicas", func() {
		options, err := settings.ForSentinel([]string{" Down-After-Milliseconds  01000 "}, 5)
		Expect(err).NotTo(HaveOccurred())
		Expect(options).To(HaveKeyWithValue("down-after-milliseconds", "1000"))
		Expect(settings.Settings{Sentinel: options}.Quorum()).To(Equal(3))
	})

	DescribeTable("is refused with its place", func(line, cause string) {
		_, err := settings.ForSentinel([]string{"quorum 2", line}, 3)
		Expect(err).To(MatchError(And(ContainSubstring("customConfig[1]"), ContainSubstring(cause))))
	},
		Entry(nil, "down-after 5", `"down-after" is not one of`),
		Entry(nil, "auth-pass secret", `"auth-pass" is not one of`),
		Entry(nil, "failover-timeout 3s", "whole number"),
		Entry(nil, "parallel-syncs 0", "whole number"),
		Entry(nil, "quorum 4", "never reach"),
	)
})
