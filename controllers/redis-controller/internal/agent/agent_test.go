package agent

import (
	"context"
	"math/rand/v2"
	"os"
	"strings"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/flotilla/flotilla/controllers/redis-controller/internal/server"
	"github.com/flotilla/flotilla/controllers/redis-controller/internal/settings"
	"github.com/flotilla/flotilla/controllers/redis-controller/internal/topology"
	"github.com/flotilla/flotilla/libs/kit/kittest"
)

var _ = Describe("Trying settings on a real server", func() {
	var redis program
	BeforeEach(func(ctx context.Context) {
		var err error
		redis, err = inspectProgram(ctx, kittest.Tool("bin/redis-server"))
		Expect(err).NotTo(HaveOccurred())
		Expect(redis.users).To(BeTrue())
	})

	It("accepts the implied ones, and learns how values and defaults are printed", func(ctx context.Context) {
		config, err := settings.ForRedis(map[string]string{
			"maxmemory": "1GB", "client-output-buffer-limit": "normal 1mb 0 0 pubsub 2kb 0 0",
		}, true, 0)
		Expect(err).NotTo(HaveOccurred())
		got, err := redis.vet(ctx, config, []string{"hz"})
		Expect(err).NotTo(HaveOccurred())
		Expect(got.rejected).To(BeEmpty())
		Expect(got.printed).To(And(HaveKeyWithValue("maxmemory", "1073741824"), HaveKeyWithValue("hz", "10"), HaveKeyWithValue("save", "900 1 300 10"),
			HaveKeyWithValue("client-output-buffer-limit", And(ContainSubstring("normal 1048576"), ContainSubstring("pubsub 2048")))))
	})

	It("names each that is refused, and keeps the rest", func(ctx context.Context) {
		got, err := redis.vet(ctx, map[string]string{"hz": "12", "maxmemroy": "1", "databases": "many", "save": ""}, nil)
		Expect(err).NotTo(HaveOccurred())
		Expect(got.rejected).To(Equal([]string{"databases", "maxmemroy"}))
		Expect(got.printed).To(Equal(map[string]string{"hz": "12", "save": "", "databases": "16"}))
	})

	It("keeps any text one value", func(ctx context.Context) {
		random := rand.New(rand.NewPCG(uint64(GinkgoRandomSeed()), 0))
		pieces := []string{"\n", "\r", `"`, "'", `\`, `\x41`, " ", "#", "é", "hz 99", "\t"}
		for range 20 {
			var text strings.Builder
			for range 8 {
				text.WriteString(pieces[random.IntN(len(pieces))])
			}
			Expect(redis.try(ctx, map[string]string{"masterauth": text.String()}, []string{"masterauth", "hz"})).To(
				Equal(map[string]string{"masterauth": text.String(), "hz": "10"}))
		}
	})
})

var _ = DescribeTable("A server starts from its AOF",
	func(want, wanted bool, files map[string]string) {
		v := volume(GinkgoT().TempDir())
		for name, content := range files {
			Expect(os.WriteFile(v.path(name), []byte(content), 0o600)).To(Succeed())
		}
		Expect(v.read(wanted).AOF).To(Equal(want))
	},
	Entry("on a new volume", true, true, nil),
	Entry("not when there is only a snapshot", false, true, map[string]string{"dump.rdb": ""}),
	Entry("on the predecessor's volume", true, true, map[string]string{"dump.rdb": "", aofFile: ""}),
	Entry("when the record is torn", true, true, map[string]string{aofFile: "", recordFile: `{"aof":false,"posi`}),
	Entry("not when that was left behind by turning it off", false, true, map[string]string{aofFile: "", recordFile: `{"aof":false}`}),
	Entry("when it was turned off while the server was down", true, false, map[string]string{aofFile: "", recordFile: `{"aof":true}`}),
)

var _ = Describe("Loaded data is placed", func() {
	recorded := topology.Position{History: []string{"a", "b", "c"}, Offset: 90, Led: true}

	It("by the record after an AOF, whose ID is made up", func() {
		Expect(placeLoaded(record{Position: recorded, AOF: true}, true, server.Info{"master_replid": "x", "master_repl_offset": "95"})).To(Equal(recorded))
	})
	It("by a snapshot's own ID and offset", func() {
		Expect(placeLoaded(record{Position: recorded}, true, server.Info{"master_replid": "b", "master_repl_offset": "40"})).To(
			Equal(topology.Position{History: []string{"a", "b"}, Offset: 40, Filled: true}))
	})
	It("nowhere when only the record is left", func() {
		Expect(placeLoaded(record{Position: recorded, AOF: true}, false, server.Info{})).To(BeZero())
	})
})

var _ = DescribeTable("A departing master with no successor",
	func(want bool, seconds int, facts string) {
		has := func(fact string) bool { return strings.Contains(facts, fact) }
		m := member{agent: &agent{settings: settings.Settings{Volatile: has("volatile")}}, feeding: has("feeding"), replicated: has("replicated")}
		Expect(m.keepsWaiting(time.Duration(seconds)*time.Second, func() bool { return has("deleted") })).To(Equal(want))
	},
	Entry("always waits a while", true, 29, "deleted"),
	Entry("then leaves its data on its volume", false, 31, "replicated"),
	Entry("lets a replica finish copying", true, 99, "feeding"),
	Entry("holds on to the only copy", true, 99, "volatile replicated"),
	Entry("but not if it never had a replica", false, 31, "volatile"),
	Entry("nor once the cluster is deleted", false, 31, "volatile replicated deleted"),
	Entry("and stops within its grace period", false, 101, "volatile replicated feeding"),
)
