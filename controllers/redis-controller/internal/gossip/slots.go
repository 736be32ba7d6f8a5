package gossip

import (
	"fmt"
	"math/bits"
	"strconv"
	"strings"
)

// SlotCount is the number of slots that the keys of a cluster are divided among.
const SlotCount = 16384

// Slots is a set of slots. The zero value is empty, and two sets can be compared with ==.
type Slots [SlotCount / 64]uint64

// fullWord is 64 slots in a row. Most sets are a few long ranges, and so can be handled a word at a time.
const fullWord = ^uint64(0)

// Range is the slots from First to Last, both included.
type Range struct {
	First int
	Last  int
}

// String returns the range as CLUSTER NODES shows it.
func (r Range) String() string {
	if r.First == r.Last {
		return strconv.Itoa(r.First)
	}
	return fmt.Sprintf("%d-%d", r.First, r.Last)
}

// SlotsOf returns the set of the given slots.
func SlotsOf(slots ...int) Slots {
	var set Slots
	for _, slot := range slots {
		set.Add(slot)
	}
	return set
}

// SlotsIn returns the set of the slots in the given ranges.
func SlotsIn(ranges ...Range) Slots {
	var set Slots
	for _, each := range ranges {
		for slot := each.First; slot <= each.Last; slot++ {
			if slot%64 == 0 && slot+63 <= each.Last {
				set[slot/64] = fullWord
				slot += 63
			}
			set.Add(slot)
		}
	}
	return set
}

// AllSlots returns the set of every slot.
func AllSlots() Slots {
	var set Slots
	for i := range set {
		set[i] = fullWord
	}
	return set
}

// Add adds a slot.
func (s *Slots) Add(slot int) {
	s[slot/64] |= 1 << (slot % 64)
}

// Has reports whether the set has a slot.
func (s Slots) Has(slot int) bool {
	return s[slot/64]&(1<<(slot%64)) != 0
}

// Count returns the number of slots.
func (s Slots) Count() int {
	count := 0
	for _, word := range s {
		count += bits.OnesCount64(word)
	}
	return count
}

// IsEmpty reports whether the set has no slot.
func (s Slots) IsEmpty() bool {
	return s == Slots{}
}

// With returns the slots that are in either set.
func (s Slots) With(other Slots) Slots {
	for i := range s {
		s[i] |= other[i]
	}
	return s
}

// Without returns the slots that are not in other.
func (s Slots) Without(other Slots) Slots {
	for i := range s {
		s[i] &^= other[i]
	}
	return s
}

// SharedWith returns the slots that are in both sets.
func (s Slots) SharedWith(other Slots) Slots {
	for i := range s {
		s[i] &= other[i]
	}
	return s
}

// Lowest returns the first count slots, or all if there are fewer.
func (s Slots) Lowest(count int) Slots {
	for i := range s {
		if count <= 0 {
			s[i] = 0
		}
		for bits.OnesCount64(s[i]) > max(count, 0) {
			s[i] &^= 1 << (bits.Len64(s[i]) - 1)
		}
		count -= bits.OnesCount64(s[i])
	}
	return s
}

// List returns the slots in order.
func (s Slots) List() []int {
	slots := make([]int, 0, s.Count())
	for i, word := range s {
		for ; word != 0; word &= word - 1 {
			slots = append(slots, i*64+bits.TrailingZeros64(word))
		}
	}
	return slots
}

// Ranges returns the fewest ranges that cover the slots, in order.
func (s Slots) Ranges() []Range {
	var ranges []Range
	add := func(next Range) {
		if last := len(ranges) - 1; last >= 0 && ranges[last].Last == next.First-1 {
			ranges[last].Last = next.Last
		} else {
			ranges = append(ranges, next)
		}
	}

	for i, word := range s {
		if word == fullWord {
			add(Range{First: i * 64, Last: i*64 + 63})
			continue
		}
		for ; word != 0; word &= word - 1 {
			slot := i*64 + bits.TrailingZeros64(word)
			add(Range{First: slot, Last: slot})
		}
	}
	return ranges
}

// String returns the ranges, separated by spaces.
func (s Slots) String() string {
	var words []string
	for _, each := range s.Ranges() {
		words = append(words, each.String())
	}
	return strings.Join(words, " ")
}

// ParseRange is the reverse of Range.String.
func ParseRange(text string) (Range, error) {
	firstText, lastText, isRange := strings.Cut(text, "-")
	if !isRange {
		lastText = firstText
	}

	first, err := parseSlot(firstText)
	if err != nil {
		return Range{}, err
	}
	last, err := parseSlot(lastText)
	if err != nil {
		return Range{}, err
	}
	return Range{First: first, Last: last}, nil
}

func parseSlot(text string) (int, error) {
	slot, err := strconv.Atoi(text)
	if err != nil || slot < 0 || slot >= SlotCount {
		return 0, fmt.Errorf("%q is not a slot", text)
	}
	return slot, nil
}
