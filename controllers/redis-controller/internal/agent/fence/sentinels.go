package fence

import (
	"slices"
	"time"
)

// Vote is a Sentinel's answer.
type Vote struct {
	Address string
	// Asked is when the question was sent.
	Asked time.Time
	// NamesUs and NamesOther say whose address it gives to clients, if anyone's, and Epoch dates that.
	NamesUs    bool
	NamesOther bool
	Epoch      int64
	// Silence is how long the master that it names has left its pings unanswered.
	Silence time.Duration
	// Replacing is true when it has a quorum to replace that master, or is doing so.
	Replacing bool
}

type sentinel struct {
	vote Vote
	// supported is the last moment at which it named this master, and had no ping waiting.
	supported time.Time
}

// sentinels holds the last answer from each address.
type sentinels map[string]sentinel

func (all sentinels) record(vote Vote) {
	next := sentinel{vote: vote, supported: all[vote.Address].supported}
	if vote.NamesUs {
		next.supported = later(next.supported, vote.Asked.Add(-vote.Silence))
	}
	all[vote.Address] = next
}

// supportedAt returns the last moment as of which that many Sentinels supported this master.
func (all sentinels) supportedAt(count int) time.Time {
	var times []time.Time
	for _, s := range all {
		times = append(times, s.supported)
	}
	return reachedBy(count, times)
}

// supporters returns the addresses of those that support this master now.
func (all sentinels) supporters(now time.Time) []string {
	var addresses []string
	for address, s := range all {
		if s.vote.NamesUs && now.Sub(s.supported) <= maxAnswerAge {
			addresses = append(addresses, address)
		}
	}
	slices.Sort(addresses)
	return addresses
}

// replacing reports whether a failover away from this master is under way.
func (all sentinels) replacing(now time.Time) bool {
	for _, s := range all {
		if s.vote.NamesUs && s.vote.Replacing && now.Sub(s.vote.Asked) <= maxAnswerAge {
			return true
		}
	}
	return false
}

// epoch returns the latest epoch with which a Sentinel has named this master.
func (all sentinels) epoch() int64 {
	var epoch int64
	for _, s := range all {
		if s.vote.NamesUs {
			epoch = max(epoch, s.vote.Epoch)
		}
	}
	return epoch
}

// outvoted reports whether a Sentinel names another master with a later epoch, which the rest will take too.
func (all sentinels) outvoted(now time.Time) bool {
	for _, s := range all {
		if s.vote.NamesOther && s.vote.Epoch > all.epoch() && now.Sub(s.vote.Asked) <= maxAnswerAge {
			return true
		}
	}
	return false
}

// behind returns those that name another master with an earlier epoch, and the epoch that they lack.
func (all sentinels) behind(now time.Time) (addresses []string, epoch int64) {
	epoch = all.epoch()
	for address, s := range all {
		if s.vote.NamesOther && s.vote.Epoch < epoch && now.Sub(s.vote.Asked) <= maxAnswerAge {
			addresses = append(addresses, address)
		}
	}
	slices.Sort(addresses)
	return addresses, epoch
}
