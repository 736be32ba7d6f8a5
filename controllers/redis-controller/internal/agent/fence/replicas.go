package fence

import (
	"slices"
	"time"
)

// Member is the answer of another member.
type Member struct {
	Address string
	// Asked is when the question was sent.
	Asked     time.Time
	Master    bool
	FollowsUs bool
	// Eligible is true when its priority lets it be promoted.
	Eligible bool
	// ID and Offset are its position in a replication stream.
	ID     string
	Offset int64
}

type replica struct {
	answer Member
	// copied is the last moment up to which it is known to have the master's writes.
	copied time.Time
	// connected is true while the master lists it.
	connected bool
	// resigned is true when it gave up being eligible, as a member does before it stops. It, or the pod
	// that replaces it, cannot be promoted until it has copied this master again.
	resigned bool
}

// replicas holds what is known of each address.
type replicas map[string]*replica

func (all replicas) setConnected(addresses []string) {
	for _, address := range addresses {
		r := all.at(address)
		if !r.connected {
			r.resigned = false
		}
	}

	for address, r := range all {
		r.connected = slices.Contains(addresses, address)
	}
}

// at returns the replica at an address. A new one is taken for the successor of one that
// resigned, or that member would count twice.
func (all replicas) at(address string) *replica {
	if r, known := all[address]; known {
		return r
	}

	for old, r := range all {
		if r.resigned {
			delete(all, old)
			break
		}
	}

	all[address] = &replica{}
	return all[address]
}

func (all replicas) record(answer Member, master *samples) {
	r := all.at(answer.Address)
	wasEligible := r.resigned || r.answer.Eligible
	r.resigned = wasEligible && !answer.Master && !answer.Eligible
	r.answer = answer

	if answer.FollowsUs {
		copied := earlier(answer.Asked, master.timeOf(answer.ID, answer.Offset))
		r.copied = later(r.copied, copied)
	}
}

// safeAt returns the last moment up to which promoting this replica would lose nothing, or could not happen.
func (r *replica) safeAt(now time.Time) time.Time {
	switch {
	case r.resigned:
		return now
	case !r.answer.Master && !r.answer.Eligible:
		return later(r.copied, r.answer.Asked)
	default:
		return r.copied
	}
}

// attachedAt returns the last moment that is safe for that many replicas, and for all that are connected.
func (all replicas) attachedAt(now time.Time, count int) time.Time {
	var times []time.Time
	limit := now
	for _, r := range all {
		times = append(times, r.safeAt(now))
		if r.connected {
			limit = earlier(limit, r.safeAt(now))
		}
	}
	return earlier(limit, reachedBy(count, times))
}

// lagging reports whether a member that follows this master lacks some of its writes. A member that has
// never followed it, such as the master that it replaced, has nothing to catch up with.
func (all replicas) lagging(now time.Time) bool {
	for _, r := range all {
		if r.answer.FollowsUs && now.Sub(r.safeAt(now)) > maxAnswerAge {
			return true
		}
	}
	return false
}

// hasMaster reports whether another member says that it is master.
func (all replicas) hasMaster(now time.Time) bool {
	for _, r := range all {
		if r.answer.Master && now.Sub(r.answer.Asked) <= maxAnswerAge {
			return true
		}
	}
	return false
}

// forget drops an address that has gone, unless it stands for a member that resigned.
func (all replicas) forget(address string) {
	if r, known := all[address]; known && !r.resigned {
		delete(all, address)
	}
}
