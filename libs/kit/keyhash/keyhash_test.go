package keyhash_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/flotilla/flotilla/libs/kit/keyhash"
)

// The expected figures are those that mcrouter publishes: https://github.com/facebook/mcrouter/tree/main/mcrouter/lib/test

// everyByte returns a key with each of the 256 bytes, starting at 128.
func everyByte() string {
	var key []byte
	for i := range 256 {
		key = append(key, byte(i+128))
	}
	return string(key)
}

func reversed(text string) string {
	bytes := []byte(text)
	slices.Reverse(bytes)
	return string(bytes)
}

func tags(count int) []string {
	var tags []string
	for i := range count {
		tags = append(tags, fmt.Sprintf("xxx.%d.yy", i))
	}
	return tags
}

// spread returns how many of some numbered keys go to each position.
func spread(prefix string, keys int, locate func(string) int) []int {
	var counts []int
	for i := range keys {
		position := locate(fmt.Sprint(prefix, i))
		for len(counts) <= position {
			counts = append(counts, 0)
		}
		counts[position]++
	}
	return counts
}

var _ = Describe("mcrouter's published vectors", func() {
	DescribeTable("hold for Ch3",
		func(key string, servers, want int) {
			Expect(keyhash.Ch3(key, servers)).To(Equal(want))
		},
		Entry(nil, "sample", 1, 0),
		Entry(nil, "sample", 100, 97),
		Entry(nil, "", 100, 72),
		Entry(nil, "sample", 1<<23, 5167780),
		Entry(nil, "", 1<<23, 6173600),
		Entry("every byte", everyByte(), 99999, 31015),
		Entry("every byte, backwards", reversed(everyByte()), 99999, 67101),
	)

	DescribeTable("hold for Crc32",
		func(key string, servers, want int) {
			Expect(keyhash.Crc32(key, servers)).To(Equal(want))
		},
		Entry(nil, "sample", 100, 7),
		Entry(nil, "", 100, 0),
		Entry(nil, "sample", 1<<30-1, 822834884),
		Entry("every byte", everyByte(), 99999, 11697),
		Entry("every byte, backwards", reversed(everyByte()), 99999, 97630),
	)

	DescribeTable("hold for Rendezvous",
		func(key string, servers, want int) {
			Expect(keyhash.Rendezvous(key, tags(servers))).To(Equal(want))
		},
		Entry(nil, "sample", 3, 1),
		Entry(nil, "sample", 343, 45),
		Entry(nil, "", 343, 291),
		Entry(nil, "mykey", 343, 132),
		Entry("every byte", everyByte(), 343, 183),
	)

	DescribeTable("hold for WeightedCh3, as a checksum of 10,000 positions",
		func(prefix string, servers int, weight float64, want int64) {
			weights := slices.Repeat([]float64{weight}, servers)
			var checksum uint32
			for i := range 10000 {
				checksum = checksum*31 + uint32(keyhash.WeightedCh3(fmt.Sprint(prefix, i), weights))
			}
			Expect(int64(checksum)).To(Equal(want))
		},
		Entry(nil, "k", 2, 0.5, int64(2395690262)),
		Entry(nil, "k", 1000, 0.5, int64(1336857622)),
		Entry(nil, "k", 10, 0.0, int64(1290067504)),
		Entry("long keys", strings.Repeat("ABCDEFGHIJKLMNOPQRSTUVWXYZ", 5)[:128], 100, 0.5, int64(4273108085)),
	)

	It("hold for the number of keys on each server", func() {
		Expect(spread("", 10000, func(key string) int { return keyhash.Ch3(key, 10) })).
			To(Equal([]int{995, 955, 1046, 968, 1032, 972, 1016, 1038, 1010, 968}))

		weights := []float64{0.429, 0.541, 0.117, 0.998, 0.283, 0.065, 0.109, 0.042, 0.676, 0.943}
		Expect(spread("", 10000, func(key string) int { return keyhash.WeightedCh3(key, weights) })).
			To(Equal([]int{1016, 1252, 288, 2354, 661, 195, 247, 122, 1668, 2197}))

		Expect(spread("mykey:", 10000, func(key string) int { return keyhash.Rendezvous(key, tags(10)) })).
			To(Equal([]int{947, 1026, 1028, 981, 1016, 970, 1013, 939, 1023, 1057}))
	})
})

var _ = DescribeTable("Adding a server moves keys only to it",
	func(locate func(key string, servers int) int) {
		random := rand.New(rand.NewPCG(uint64(GinkgoRandomSeed()), 0))
		for range 20000 {
			key := fmt.Sprint(random.Uint64())
			servers := 1 + random.IntN(40)
			Expect(locate(key, servers+1)).To(BeElementOf(locate(key, servers), servers))
		}
	},
	Entry("with Ch3", keyhash.Ch3),
	Entry("with Jump", keyhash.Jump),
)

var _ = DescribeTable("ConstShard",
	func(key string, want int) {
		Expect(keyhash.ConstShard(key, 100)).To(Equal(want))
	},
	Entry("takes the number between the first two colons", "users:42:7:name", 42),
	Entry("hashes a key whose number is past the pool", "users:100:x", keyhash.Ch3("users:100:x", 100)),
	Entry("hashes a key with one colon", "users:42", keyhash.Ch3("users:42", 100)),
	Entry("hashes a key whose number has a sign", "users:+4:x", keyhash.Ch3("users:+4:x", 100)),
)
