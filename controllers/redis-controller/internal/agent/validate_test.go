package agent

import (
	"context"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/flotilla/flotilla/controllers/redis-controller/internal/sentinel/config"
	"github.com/flotilla/flotilla/libs/kit/kittest"
)

var _ = Describe("Trying settings on a real server", func() {
	var redis program
	BeforeEach(func(ctx context.Context) {
		var err error
		redis, err = inspectProgram(ctx, kittest.Tool("bin/redis-server"))
		Expect(err).NotTo(HaveOccurred())
		Expect(redis.hasUsers()).To(BeTrue())
	})

	It("accepts the implied ones, and learns how values and defaults are printed", func(ctx context.Context) {
		given, err := config.ForRedis(map[string]string{
			"maxmemory": "1GB", "client-output-buffer-limit": "normal 1mb 0 0 pubsub 2kb 0 0",
		}, true, 0)
		Expect(err).NotTo(HaveOccurred())
		got, err := redis.validate(ctx, given, []string{"hz"})
		Expect(err).NotTo(HaveOccurred())
		Expect(got.refused).To(BeEmpty())
		Expect(got.shown).To(And(
			HaveKeyWithValue("maxmemory", "1073741824"),
			HaveKeyWithValue("hz", "10"),
			HaveKeyWithValue("save", "900 1 300 10"),
			HaveKeyWithValue("client-output-buffer-limit",
				And(ContainSubstring("normal 1048576"), ContainSubstring("pubsub 2048")))))
	})

	It("names each that is refused, and keeps the rest", func(ctx context.Context) {
		given := map[string]string{"hz": "12", "maxmemroy": "1", "databases": "many", "save": ""}
		got, err := redis.validate(ctx, given, nil)
		Expect(err).NotTo(HaveOccurred())
		Expect(slices.Sorted(maps.Keys(got.refused))).To(Equal([]string{"databases", "maxmemroy"}))
		Expect(got.shown).To(Equal(map[string]string{"hz": "12", "save": "", "databases": "16"}))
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
