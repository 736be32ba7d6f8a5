package load

import (
	"slices"
	"time"
)

// CounterKey is the key that a Count is about.
const CounterKey = "counter"

// Increment is one acknowledged INCR.
type Increment struct {
	Value   int64
	Sent    time.Time
	Latency time.Duration
}

// Count is what one client saw that kept incrementing a counter.
type Count struct {
	Increments []Increment
	Errors     int
}

// At returns the bounds of the counter at a time: the last value that was acknowledged by then, and the last that
// was asked for.
func (c Count) At(t time.Time) (acknowledged, sent int64) {
	for _, increment := range c.Increments {
		if !increment.Sent.After(t) {
			sent = increment.Value
		}
		if !increment.Sent.Add(increment.Latency).After(t) {
			acknowledged = increment.Value
		}
	}
	return acknowledged, sent
}

// SpanAfter returns the time that the increments above a value cover.
func (c Count) SpanAfter(value int64) time.Duration {
	first := slices.IndexFunc(c.Increments, func(increment Increment) bool { return increment.Value > value })
	if first < 0 {
		return 0
	}
	return c.Increments[len(c.Increments)-1].Sent.Sub(c.Increments[first].Sent)
}

// Percentile99 returns that latency of the increments that were sent between two times.
func (c Count) Percentile99(from, to time.Time) time.Duration {
	var latencies []time.Duration
	for _, increment := range c.Increments {
		if increment.Sent.After(from) && increment.Sent.Before(to) {
			latencies = append(latencies, increment.Latency)
		}
	}
	slices.Sort(latencies)
	return latencies[len(latencies)*99/100]
}
