package load

import "time"

// Slots is the number of slots of a sharded cluster.
const Slots = 16384

// ShardResult is what the writers to a sharded cluster saw. It has times, so that one load can cover many events.
type ShardResult struct {
	// Acknowledged counts the acknowledged writes, and Lost lists those that the cluster lacks in the end.
	Acknowledged int
	Lost         []LostWrite
	// UndoneIncrements counts the acknowledged increments whose counter later gave the same or a lower value.
	// MissingIncrements counts those that are above their counter's final value.
	UndoneIncrements, MissingIncrements int
	// Gaps has the longest of the gaps that ended in each tenth of a second.
	Gaps []Gap
	// FailedLogins counts the attempts whose password or command was refused, or whose server could not be verified.
	FailedLogins int
}

// LostWrite is an acknowledged write that the cluster lacks.
type LostWrite struct {
	Slot int
	At   time.Time
	// Replicated is true if a replica had confirmed it.
	Replicated bool
}

// Gap is a time in which a slot took no write.
type Gap struct {
	Slot   int
	End    time.Time
	Length time.Duration
	// Error is the last error in that time, if there was one.
	Error string `json:",omitempty"`
}

// Cost is what the writers lost in a period.
type Cost struct {
	Lost, LostReplicated int
	// LostSpan is the time from the first lost write to the last.
	LostSpan   time.Duration
	LongestGap Gap
}

// Between returns the cost of the writes that were acknowledged, and of the gaps that ended, in a period.
func (r ShardResult) Between(from, to time.Time) Cost {
	within := func(t time.Time) bool { return !t.Before(from) && t.Before(to) }

	var cost Cost
	for _, gap := range r.Gaps {
		if within(gap.End) && gap.Length > cost.LongestGap.Length {
			cost.LongestGap = gap
		}
	}

	first, last := to, from
	for _, write := range r.Lost {
		if !within(write.At) {
			continue
		}
		cost.Lost++
		if write.Replicated {
			cost.LostReplicated++
		}
		if write.At.Before(first) {
			first = write.At
		}
		if write.At.After(last) {
			last = write.At
		}
	}
	cost.LostSpan = max(0, last.Sub(first))
	return cost
}

// Total returns the cost of the whole load.
func (r ShardResult) Total() Cost {
	return r.Between(time.Time{}, time.Now().Add(time.Hour))
}

// Data describes keys whose names and values test-client derives, so that it can check them later.
type Data struct {
	// Keys is the number of small keys, which are spread evenly over the slots.
	Keys int
	// LargeKeyBytes is the size of one more key, which does not compress. With 0 there is none.
	LargeKeyBytes int
}
