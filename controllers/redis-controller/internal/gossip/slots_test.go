package gossip

import (
	"maps"
	"math/rand/v2"
	"slices"
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
)

// randomSlots returns a set, and the same slots in order. Its ranges often end at the edge of a word.
func randomSlots(random *rand.Rand) (Slots, []int) {
	var ranges []Range
	plain := map[int]bool{}
	for range random.IntN(6) {
		first := max(0, random.IntN(12)*64+random.IntN(3)-1) + random.IntN(2)*(SlotCount-12*64)
		last := min(SlotCount-1, first+random.IntN(3)*64+random.IntN(3))
		ranges = append(ranges, Range{First: first, Last: last})
		for slot := first; slot <= last; slot++ {
			plain[slot] = true
		}
	}
	return SlotsIn(ranges...), slices.Sorted(maps.Keys(plain))
}

var _ = Describe("a set of slots", func() {
	DescribeTable("is written as CLUSTER NODES writes it",
		func(slots Slots, text string) { Expect(slots.String()).To(Equal(text)) },
		Entry("empty", Slots{}, ""),
		Entry("full", AllSlots(), "0-16383"),
		Entry("single slots", SlotsOf(16383, 0, 64), "0 64 16383"),
		Entry("ranges that touch", SlotsIn(Range{0, 63}, Range{64, 130}, Range{132, 133}), "0-130 132-133"),
	)

	It("behaves as a plain list of slots does", func() {
		for seed := range uint64(300) {
			random := rand.New(rand.NewPCG(seed, 0))
			a, listA := randomSlots(random)
			b, listB := randomSlots(random)
			onlyA := slices.DeleteFunc(slices.Clone(listA), b.Has)
			count := random.IntN(200)

			Expect(slices.Equal(a.List(), listA)).To(BeTrue(), "seed %d", seed)
			Expect(a.Count()).To(Equal(len(listA)), "seed %d", seed)
			Expect(a.IsEmpty()).To(Equal(len(listA) == 0), "seed %d", seed)
			Expect(a.With(b)).To(Equal(SlotsOf(slices.Concat(listA, listB)...)), "seed %d", seed)
			Expect(a.Without(b)).To(Equal(SlotsOf(onlyA...)), "seed %d", seed)
			Expect(a.SharedWith(b)).To(Equal(a.Without(SlotsOf(onlyA...))), "seed %d", seed)
			Expect(a.Lowest(count)).To(Equal(SlotsOf(listA[:min(count, len(listA))]...)), "seed %d", seed)
		}
	})

	It("is read back from its text, which has the fewest ranges", func() {
		for seed := range uint64(300) {
			slots, _ := randomSlots(rand.New(rand.NewPCG(seed, 0)))
			var ranges []Range
			for word := range strings.FieldsSeq(slots.String()) {
				parsed, err := ParseRange(word)
				Expect(err).NotTo(HaveOccurred())
				Expect(parsed.First > 0 && slots.Has(parsed.First-1)).To(BeFalse(), "seed %d", seed)
				ranges = append(ranges, parsed)
			}
			Expect(SlotsIn(ranges...)).To(Equal(slots), "seed %d", seed)
		}
	})

	DescribeTable("refuses a range",
		func(text string) { Expect(ParseRange(text)).Error().To(MatchError(ContainSubstring("is not a slot"))) },
		Entry("that is empty", ""),
		Entry("beyond the last slot", "0-16384"),
		Entry("that is negative", "-1"),
		Entry("without an end", "5-"),
	)
})
