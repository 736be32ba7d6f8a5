package keys_test

import (
	"maps"
	"math/rand/v2"
	"slices"
	"strconv"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/flotilla/flotilla/controllers/openstack-controller/internal/keys"
)

func inUse(repository keys.Repository) []byte {
	highest := 0
	for name := range repository {
		number, _ := strconv.Atoi(name)
		highest = max(highest, number)
	}
	return repository[strconv.Itoa(highest)]
}

var _ = Describe("Keys", func() {
	It("are random, and keep their padding", func() {
		Expect(keys.Fernet()).To(And(MatchRegexp(`^[\w-]{43}=$`), Not(Equal(keys.Fernet()))))
		Expect(keys.Password()).To(And(MatchRegexp(`^[A-Z0-9]{32}$`), Not(Equal(keys.Password()))))
	})

	DescribeTable("are refused when Keystone could not use them",
		func(change func(keys.Repository), message string) {
			repository := keys.NewRepository()
			Expect(repository.Check()).To(Succeed())
			change(repository)
			Expect(repository.Check()).To(MatchError(ContainSubstring(message)))
		},
		Entry("none staged", func(r keys.Repository) { r["2"] = r["0"]; delete(r, "0") }, "named 0"),
		Entry("none in use", func(r keys.Repository) { delete(r, "1") }, "higher number"),
		Entry("padding lost", func(r keys.Repository) { r["1"] = r["1"][:43] }, "key 1 that is not 32 bytes"),
	)

	It("are known before they come into use, and kept for as long as a token lives", func() {
		random := rand.New(rand.NewPCG(uint64(GinkgoRandomSeed()), 0))
		for range 100 {
			span, interval := time.Duration(1+random.IntN(3000))*time.Second, time.Duration(100+random.IntN(1000))*time.Second
			count, repository := keys.Count(span, interval), keys.NewRepository()
			retired := map[string]time.Duration{}
			for now := interval; now < 2*span+3*interval; now += interval {
				rotated := repository.Rotated(count)
				retired[string(inUse(repository))] = now
				Expect(inUse(rotated)).To(Equal(repository["0"]))
				Expect(len(rotated)).To(BeNumerically("<=", count))
				repository = rotated
				held := slices.Collect(maps.Values(repository))
				for key, since := range retired {
					if now < since+span {
						Expect(held).To(ContainElement([]byte(key)), "span %s, interval %s", span, interval)
					}
				}
			}
			Expect(repository.Check()).To(Succeed())
		}
	})
})
