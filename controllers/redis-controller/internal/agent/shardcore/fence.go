package shardcore

import (
	"slices"
	"time"

	"github.com/flotilla/flotilla/controllers/redis-controller/internal/agent/fence"
	"github.com/flotilla/flotilla/controllers/redis-controller/internal/gossip"
)

const (
	// lease is for how long writes are acknowledged with no confirmation, and so how many can be lost.
	lease = time.Second
	// doubtAfter is the age of the replicas' confirmation from which the other masters are needed.
	doubtAfter = fence.Poll + fence.Tick
	// longestTick is the most that one tick counts for. While the agent itself gets no CPU it cannot ask anyone,
	// and that is no sign of a partition.
	longestTick = 2 * fence.Tick
)

// Moment is a time on the clock of a [Fence].
type Moment time.Duration

// Fence decides when a master must refuse writes, because another may be taking its place. It accepts them for a
// second after it was confirmed by all its replicas, or by a majority of the masters. The zero value is for a server
// that has just started.
type Fence struct {
	// WantsReplicas is true if the spec has some. A master that knows none may then just not have heard of them.
	WantsReplicas bool

	now      Moment
	lastTick time.Time

	// nodes is the server's own view.
	nodes gossip.Nodes
	// confirmed holds, by node ID, when the last question was sent whose answer confirmed this master.
	confirmed map[string]Moment
	// carried is the last confirmation under an earlier view. A new witness has the rest of that lease to answer in.
	carried Moment
}

// never is long enough before the clock's start for any lease to have ended.
const never = Moment(-time.Hour)

// Tick advances the clock, and returns its time.
func (f *Fence) Tick(now time.Time) Moment {
	if !f.lastTick.IsZero() {
		f.now += Moment(min(now.Sub(f.lastTick), longestTick))
	}
	f.lastTick = now
	return f.now
}

// SawServer takes in the server's own view.
func (f *Fence) SawServer(nodes gossip.Nodes) {
	if f.nodes == nil {
		// A master that starts with slots may have been replaced while it was down.
		f.carried = never
		f.confirmed = map[string]Moment{}
	}
	if hasSlots(f.nodes.Myself()) {
		f.carried = f.lastConfirmed()
	}
	if !hasSlots(nodes.Myself()) {
		// Whatever gives it slots after this confirms it too.
		f.carried = f.now
		clear(f.confirmed)
	}
	f.nodes = nodes
}

// Witnesses returns the nodes that can confirm the master.
func (f *Fence) Witnesses() (replicas, voters gossip.Nodes) {
	me := f.nodes.Myself()
	if !hasSlots(me) {
		return nil, nil
	}
	return Followers(f.nodes, me.ID), OtherVoters(f.nodes)
}

// NeedsVoters is false while the replicas alone confirm the master.
func (f *Fence) NeedsVoters() bool {
	return time.Duration(f.now-f.confirmedByReplicas()) > doubtAfter
}

// SawWitness takes in another server's answer to a question that was sent at some moment.
func (f *Fence) SawWitness(asked Moment, witness Server) {
	if f.nodes != nil && confirms(witness, f.nodes.Myself()) {
		f.confirmed[witness.Nodes.Myself().ID] = asked
	}
}

func confirms(witness Server, master gossip.Node) bool {
	seen, known := witness.Nodes.Find(master.ID)
	if !known || !isReachable(seen) {
		return false
	}
	if witness.follows() != "" {
		return witness.follows() == master.ID && witness.InSync()
	}

	// A witness that has yet to hear of a promotion gives the slots to a node with an older epoch.
	replaced := seen.Slots.IsEmpty() && slices.ContainsFunc(witness.Nodes, func(other gossip.Node) bool {
		return other.Epoch > master.Epoch && !other.Slots.SharedWith(master.Slots).IsEmpty()
	})
	return witness.HasSlots() && !replaced
}

// Fenced reports whether writes must be refused.
func (f *Fence) Fenced() bool {
	return hasSlots(f.nodes.Myself()) && time.Duration(f.now-f.lastConfirmed()) > lease
}

func (f *Fence) lastConfirmed() Moment {
	_, voters := f.Witnesses()
	// The master is one of the majority itself.
	byVoters := f.confirmedBy((len(voters)+1)/2, voters)
	return max(f.carried, byVoters, f.confirmedByReplicas())
}

func (f *Fence) confirmedByReplicas() Moment {
	replicas, _ := f.Witnesses()
	if len(replicas) == 0 && f.WantsReplicas {
		return never
	}
	return f.confirmedBy(len(replicas), replicas)
}

// confirmedBy returns the last moment as of which count of the nodes have confirmed the master.
func (f *Fence) confirmedBy(count int, nodes gossip.Nodes) Moment {
	if count == 0 {
		return f.now
	}

	var moments []Moment
	for _, node := range nodes {
		if moment, found := f.confirmed[node.ID]; found {
			moments = append(moments, moment)
		}
	}
	if len(moments) < count {
		return never
	}
	slices.Sort(moments)
	return moments[len(moments)-count]
}
