package keys_test

import (
	"math/rand/v2"
	"strconv"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/flotilla/flotilla/controllers/openstack-controller/internal/keys"
)

func primaryKey(repository keys.Repository) []byte {
	highest := 0
	for name := range repository {
		number, _ := strconv.Atoi(name)
		highest = max(highest, number)
	}
	return repository[strconv.Itoa(highest)]
}

// expectSafeRotations rotates a repository for longer than two token lifetimes, and checks each step.
func expectSafeRotations(lifetime, interval time.Duration) {
	maxKeys := keys.MaxActiveKeys(lifetime, interval)
	repository := keys.NewRepository()
	lastUsedAt := map[string]time.Duration{}

	for now := interval; now < 2*lifetime+3*interval; now += interval {
		lastUsedAt[string(primaryKey(repository))] = now
		staged := repository["0"]

		repository = repository.Rotated(maxKeys)

		Expect(primaryKey(repository)).To(Equal(staged))
		Expect(len(repository)).To(BeNumerically("<=", maxKeys))
		for key, usedAt := range lastUsedAt {
			if now < usedAt+lifetime {
				Expect(repository).To(ContainElement([]byte(key)), "lifetime %s, interval %s", lifetime, interval)
			}
		}
	}
	Expect(repository.Check()).To(Succeed())
}

var _ = Describe("A key repository", func() {
	It("is usable from the start", func() {
		Expect(keys.NewRepository().Check()).To(Succeed())
	})

	key := []byte(keys.Fernet())
	DescribeTable("is refused if Keystone could not use it",
		func(repository keys.Repository, message string) {
			Expect(repository.Check()).To(MatchError(ContainSubstring(message)))
		},
		Entry("no staged key", keys.Repository{"1": key, "2": key}, "named 0"),
		Entry("no primary key", keys.Repository{"0": key}, "higher number"),
		Entry("a key without its padding", keys.Repository{"0": key, "1": key[:43]}, "key 1 that is not 32 bytes"),
	)

	It("stages each key before using it, and keeps it for as long as a token lives", func() {
		random := rand.New(rand.NewPCG(uint64(GinkgoRandomSeed()), 0))
		for range 100 {
			lifetime := time.Duration(1+random.IntN(3000)) * time.Second
			interval := time.Duration(100+random.IntN(1000)) * time.Second
			expectSafeRotations(lifetime, interval)
		}
	})
})
