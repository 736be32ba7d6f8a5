package fence

import (
	"slices"
	"time"
)

const (
	// maxSamples covers ten seconds, far more than the lease.
	maxSamples = 100
	// maxSampleInterval is the most that the time between two samples counts for. A longer one means that
	// the server was busy with one command or short of CPU. It then acknowledged little, and could not
	// answer those who confirm it either.
	maxSampleInterval = 2 * Tick
)

// Sample is the state of the master at one moment.
type Sample struct {
	At time.Time
	// IDs are its current and previous replication IDs, and Offset its place in that stream.
	IDs    []string
	Offset int64
	// Changes is a counter that moves with every write. Offset also moves with pings and hello messages.
	Changes int64
	// Replicas are the addresses that are connected to it, in sync or not.
	Replicas []string
}

// samples is the master's recent past.
type samples struct{ list []Sample }

func (s *samples) add(sample Sample) {
	s.list = append(s.list, sample)
	if len(s.list) > maxSamples {
		s.list = slices.Delete(s.list, 0, 1)
	}
}

// writingSince returns for how long the master has been serving since its first write after a moment.
func (s *samples) writingSince(moment time.Time) time.Duration {
	var total time.Duration
	for i := 1; i < len(s.list); i++ {
		previous := s.list[i-1]
		sample := s.list[i]

		hasWritten := total > 0 || sample.Changes != previous.Changes
		if sample.At.After(moment) && hasWritten {
			total += min(sample.At.Sub(previous.At), maxSampleInterval)
		}
	}
	return total
}

// timeOf returns the last moment at which the master had no more than a replica at that position has.
func (s *samples) timeOf(id string, offset int64) time.Time {
	for _, sample := range slices.Backward(s.list) {
		if sample.Offset <= offset && slices.Contains(sample.IDs, id) {
			return sample.At
		}
	}
	return time.Time{}
}
