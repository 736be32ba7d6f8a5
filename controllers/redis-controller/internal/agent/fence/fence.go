// Package fence decides when a master must refuse writes, because another may be
// taking its place. It is pure: observations and the time go in, and a Decision comes out.
//
// A master is confirmed as of some moment in either of two ways:
//
//   - every other member that could be promoted had all its writes up to that moment, or
//   - a majority of the Sentinels named it, and had an answer from it.
//
// It accepts writes for only a second beyond its last confirmation. Start at [Fence.Decide].
package fence

import "time"

const (
	// Tick is how often the server should be sampled and a decision made.
	Tick = 100 * time.Millisecond
	// Poll is how often each Sentinel and each other member should be asked.
	Poll = 200 * time.Millisecond

	// lease is for how long writes are acknowledged with no confirmation, and so how many can be lost.
	lease = time.Second
	// maxAnswerAge is the age up to which an answer describes the present.
	maxAnswerAge = 3 * Poll
	// settleTime is how long resuming must be safe before writes resume. It is longer than Poll, so
	// that every answer is from after the fault ended.
	settleTime = Poll + Tick
	// catchUpTimeout is how long resuming waits for the replicas to be attached again. Their links
	// recover last, and each cut of a flapping network would add to the writes that they lack.
	catchUpTimeout = 5 * time.Second
)

// Cluster is what the master has to know about its cluster.
type Cluster struct {
	// Members and Sentinels count the pods that there are or should be, the master included.
	Members   int
	Sentinels int
	// DownAfter is how long a master must be silent before the Sentinels replace it.
	DownAfter time.Duration
}

// Decision is what to do now.
type Decision struct {
	// Fenced is true while writes must be refused.
	Fenced bool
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

	// confirmed is the moment of the last confirmation.
	confirmed time.Time
	// supported is the moment of the last confirmation by the Sentinels.
	supported time.Time
	// contested is true once the Sentinels have gone without this master for long enough to hold an election.
	contested bool

	fenced bool
	// safeSince is when it last became safe to resume, or zero.
	safeSince time.Time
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
	// With less than the lease, ordinary delays would look like a failover.
	electionTime := max(cluster.DownAfter, lease)
	if now.Sub(f.supported) >= electionTime {
		f.contested = true
	}

	// challenged is true while there is evidence of another master, or of a failover.
	challenged := f.sentinels.replacing(now) || f.sentinels.outvoted(now) || f.replicas.hasMaster(now)

	var decision Decision
	if f.contested && !challenged {
		decision.Reclaim = f.settleContest(now, cluster)
	}
	f.updateConfirmation(now, cluster)
	decision.Inform, decision.Epoch = f.sentinels.behind(now)

	if f.fenced {
		f.fenced = !f.mayResume(now, challenged)
	} else {
		f.fenced = f.mustFence(now, electionTime)
		f.safeSince = time.Time{}
	}
	decision.Fenced = f.fenced
	return decision
}

func (c Cluster) sentinelMajority() int {
	return c.Sentinels/2 + 1
}

// settleContest ends the contest if every Sentinel supports this master, since none can then be
// failing over. If only a majority does, it returns those, for them to be given a new epoch.
func (f *Fence) settleContest(now time.Time, cluster Cluster) []string {
	supporters := f.sentinels.supporters(now)
	switch {
	case len(supporters) >= cluster.Sentinels:
		f.Reclaimed(now)
		return nil
	case len(supporters) >= cluster.sentinelMajority():
		return supporters
	default:
		return nil
	}
}

func (f *Fence) updateConfirmation(now time.Time, cluster Cluster) {
	if !f.contested && !f.sentinels.outvoted(now) {
		bySentinels := f.sentinels.supportedAt(cluster.sentinelMajority())
		f.supported = later(f.supported, bySentinels)
		f.confirmed = later(f.confirmed, bySentinels)
	}

	if cluster.Members == 1 {
		// Nobody could take its place.
		f.confirmed = now
		return
	}
	byReplicas := f.replicas.attachedAt(now, cluster.Members-1)
	f.confirmed = later(f.confirmed, byReplicas)
}

func (f *Fence) mustFence(now time.Time, electionTime time.Duration) bool {
	// This covers a partition.
	leaseUsedUp := f.samples.writingSince(f.confirmed) >= lease
	// This covers a server or node that was frozen, and so has acknowledged nothing meanwhile.
	mayBeReplaced := now.Sub(f.confirmed) >= electionTime
	return leaseUsedUp || mayBeReplaced
}

func (f *Fence) mayResume(now time.Time, challenged bool) bool {
	if challenged || now.Sub(f.confirmed) > maxAnswerAge {
		f.safeSince = time.Time{}
		return false
	}
	if f.safeSince.IsZero() {
		f.safeSince = now
	}

	wait := settleTime
	if f.replicas.lagging(now) {
		wait = catchUpTimeout
	}
	return now.Sub(f.safeSince) >= wait
}
