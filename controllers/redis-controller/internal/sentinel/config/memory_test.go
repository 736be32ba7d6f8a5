package config_test

import (
	"strconv"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/flotilla/flotilla/controllers/redis-controller/internal/protocol"
	"github.com/flotilla/flotilla/controllers/redis-controller/internal/sentinel/config"
)

const mebibyte = 1 << 20

func mebibytes(count int) string { return strconv.Itoa(count * mebibyte) }

func forConfig(given map[string]string, persistent bool) protocol.Settings {
	GinkgoHelper()
	redis, err := config.ForRedis(given, persistent, 0)
	Expect(err).NotTo(HaveOccurred())
	return protocol.Settings{Redis: redis, Fitted: config.FittedNames(given)}
}

var _ = Describe("Fitting the settings to a memory limit", func() {
	DescribeTable("gives",
		func(limit int, given map[string]string, name, want string) {
			fitted, refused := forConfig(given, true).Fit(int64(limit))
			Expect(refused).To(BeEmpty())
			Expect(fitted).To(HaveKeyWithValue(name, want))
		},
		Entry("maxmemory two thirds", 96*mebibyte, nil, "maxmemory", mebibytes(64)),
		Entry("the backlog a sixteenth of that", 96*mebibyte, nil, "repl-backlog-size", mebibytes(4)),
		Entry("or of the spec's maxmemory, with no limit too", 0, map[string]string{"maxmemory": "32MB"},
			"repl-backlog-size", mebibytes(2)),
		Entry("never more than the usual backlog", 8192*mebibyte, nil, "repl-backlog-size", mebibytes(60)),
		Entry("the usual backlog with neither", 0, nil, "repl-backlog-size", mebibytes(60)),
		Entry("the spec's backlog", 96*mebibyte, map[string]string{"Repl-Backlog-Size": "30mb"},
			"repl-backlog-size", "30mb"),
		Entry("the spec's maxmemory", 96*mebibyte, map[string]string{"maxmemory": "96mb"}, "maxmemory", "96mb"),
		Entry("output buffers, with the spec's classes last", 96*mebibyte,
			map[string]string{"client-output-buffer-limit": "pubsub 1 0 0"}, "client-output-buffer-limit",
			"normal 33554432 0 0 slave 16777216 8388608 60 pubsub 6291456 1572864 60 pubsub 1 0 0"),
	)

	It("does not raise Redis's own backlog, which would evict keys", func() {
		fitted, _ := forConfig(nil, false).Fit(1024 * mebibyte)
		Expect(fitted).To(HaveKeyWithValue("repl-backlog-size", strconv.Itoa(mebibyte)))
	})

	It("holds the default back from a cluster that ran without", func() {
		s := forConfig(nil, true)
		s.Uncapped = true
		fitted, _ := s.Fit(96 * mebibyte)
		Expect(fitted).NotTo(HaveKey("maxmemory"))
	})

	DescribeTable("refuses a maxmemory above the limit, and uses the default",
		func(value string) {
			fitted, refused := forConfig(map[string]string{"maxmemory": value}, true).Fit(96 * mebibyte)
			Expect(refused).To(HaveKeyWithValue("maxmemory", ContainSubstring("limit of 96 MiB")))
			Expect(fitted).To(HaveKeyWithValue("maxmemory", strconv.Itoa(64*mebibyte)))
		},
		Entry(nil, "2gb"), Entry(nil, "1G"), Entry(nil, "97mb"), Entry(nil, "101m"), Entry(nil, "100663297"),
		Entry(nil, "18446744073709551615gb"),
	)
})
