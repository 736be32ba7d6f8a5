package fence

import (
	"slices"
	"time"
)

func later(a, b time.Time) time.Time {
	if a.After(b) {
		return a
	}
	return b
}

func earlier(a, b time.Time) time.Time {
	if a.Before(b) {
		return a
	}
	return b
}

// reachedBy returns the latest moment that count of the times are at or after. It is zero if there are too few.
func reachedBy(count int, times []time.Time) time.Time {
	if len(times) < count {
		return time.Time{}
	}
	slices.SortFunc(times, time.Time.Compare)
	return times[len(times)-count]
}
