// Package fence decides when a master must refuse writes, because another may be
// taking its place. It is pure: observations and the time go in, and a Decision comes out.
//
// A master is confirmed as of some moment in either of two ways:
//
//   - every other member that could be promoted had all its writes up to that moment, or
//   - a majority of the Sentinels named it, and had an answer from it.
//
// It takes writes for only a second beyond its last confirmation.
package fence

import "time"

const (
	// Tick is how often the server should be sampled and a decision made.
	Tick = 100 * time.Millisecond
	// Poll is how often each Sentinel and each other member should be asked.
	Poll = 200 * time.Millisecond

	// lease is for how long writes are acknowledged with no confirmation, and so how many can be lost.
	lease = time.Second
	// recent is the age up to which an answer describes the present.
	recent = 3 * Poll
	// settleTime is how long all must be well before writes resume. It is longer than Poll, so that
	// every answer is from after the trouble ended.
	settleTime = Poll + Tick
	// catchUpPatience is how long resuming waits for the replicas to be attached again. Their links
	// recover last, and each cut of a flapping network would add to the writes that they lack.
	catchUpPatience = 5 * time.Second
)

// Cluster is what the master has to know about its cluster.
type Cluster struct {
	// Members and Sentinels count the pods that there are or should be, the master included.
	Members, Sentinels int
	// DownAfter is how long a master must be silent before the Sentinels replace it.
	DownAfter time.Duration
}

// Decision is what to do now.
type Decision struct {
	// Closed is true while writes must be refused.
	Closed bool
	// Reclaim lists the Sentinels that must learn this master with a new epoch. That beats a
	// failover which a Sentinel that is out of reach may have begun. Report success with Reclaimed.
	Reclaim []string
	// Inform lists the Sentinels that missed the election of this master, which has that Epoch.
	// Left to themselves, they could make it a replica of the master that they remember.
	Inform []string
	Epoch  int64
}

// Fence follows one member from its promotion until it is no longer master.
type Fence struct {
	samples   samples
	sentinels sentinels
	replicas  replicas

	// confirmed is the moment of the last confirmation, and supported that of the last by the Sentinels.
	confirmed, supported time.Time
	// contested is true once the Sentinels have gone without this master for long enough to hold an election.
	contested bool

	closed bool
	// wellSince is when it last became safe to resume, or zero.
	wellSince time.Time
}

// New returns the fence of a member that was last seen as a replica at that time.
func New(promoted time.Time) *Fence {
	return &Fence{sentinels: sentinels{}, replicas: replicas{}, confirmed: promoted, supported: promoted}
}

// SawServer records what the master says of itself.
func (f *Fence) SawServer(sample Sample) {
	f.samples.add(sample)
	f.replicas.setConnected(sample.Replicas)
}

// SawSentinel records a Sentinel's answer.
func (f *Fence) SawSentinel(vote Vote) { f.sentinels.record(vote) }

// SawMember records another member's answer.
func (f *Fence) SawMember(member Member) { f.replicas.record(member, &f.samples) }

// Forget drops what is known of an address that has long been silent.
func (f *Fence) Forget(address string) {
	delete(f.sentinels, address)
	f.replicas.forget(address)
}

// Reclaimed records that a Decision's Sentinels have taken the new epoch.
func (f *Fence) Reclaimed(now time.Time) {
	f.contested = false
	f.supported = now
}

// Decide returns what to do now.
func (f *Fence) Decide(now time.Time, cluster Cluster) Decision {
	var decision Decision
	// Below the lease, ordinary delays would look like a failover.
	electionTime := max(cluster.DownAfter, lease)
	if now.Sub(f.supported) >= electionTime {
		f.contested = true
	}

	challenged := f.sentinels.replacing(now) || f.sentinels.outvoted(now) || f.replicas.hasMaster(now)
	supporters := f.sentinels.supporters(now)
	majority := cluster.Sentinels/2 + 1
	if f.contested && !challenged {
		if len(supporters) >= cluster.Sentinels {
			f.Reclaimed(now)
		} else if len(supporters) >= majority {
			decision.Reclaim = supporters
		}
	}
	if !f.contested && !f.sentinels.outvoted(now) {
		f.supported = later(f.supported, f.sentinels.supportedAt(majority))
		f.confirmed = later(f.confirmed, f.sentinels.supportedAt(majority))
	}
	f.confirmed = later(f.confirmed, f.replicas.attachedAt(now, cluster.Members-1))
	decision.Inform, decision.Epoch = f.sentinels.behind(now)

	if f.closed {
		f.closed = !f.mayResume(now, challenged)
	} else {
		// The first covers a partition. The second covers a server or a node that was stopped: it has
		// acknowledged nothing meanwhile, but may have been replaced.
		f.closed = f.samples.writingSince(f.confirmed) >= lease || now.Sub(f.confirmed) >= electionTime
		f.wellSince = time.Time{}
	}
	decision.Closed = f.closed
	return decision
}

func (f *Fence) mayResume(now time.Time, challenged bool) bool {
	if challenged || now.Sub(f.confirmed) > recent {
		f.wellSince = time.Time{}
		return false
	}
	if f.wellSince.IsZero() {
		f.wellSince = now
	}
	if f.replicas.lagging(now) {
		return now.Sub(f.wellSince) >= catchUpPatience
	}
	return now.Sub(f.wellSince) >= settleTime
}
