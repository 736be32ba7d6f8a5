package topology

import (
	"cmp"
	"slices"
)

// maxHistory is how many masters a volume can miss and still be known as older.
const maxHistory = 128

// Position says how new a member's data is. Offsets compare only within one
// replication ID, and Redis itself remembers two IDs at most, and none in its AOF.
type Position struct {
	// History lists the replication IDs that the data has passed through, the current one last.
	History []string `json:"history,omitempty"`
	Offset  int64    `json:"offset,omitempty"`
	// Led is true when the member was master under the current ID and the offset
	// is only a lower bound.
	Led bool `json:"led,omitempty"`
	// Filled is true once the data set has had keys. It tells one that was emptied
	// from one that never got any.
	Filled bool `json:"filled,omitempty"`
}

// Through returns the position after passing through ids.
func (p Position) Through(ids ...string) Position {
	history := slices.DeleteFunc(slices.Clone(p.History), func(id string) bool { return slices.Contains(ids, id) })
	history = append(history, ids...)
	p.History = history[max(0, len(history)-maxHistory):]
	return p
}

// ID is the current replication ID, or "".
func (p Position) ID() string {
	if len(p.History) == 0 {
		return ""
	}
	return p.History[len(p.History)-1]
}

// passed reports whether p has left the ID of other behind.
func (p Position) passed(other Position) bool {
	return p.ID() != other.ID() && slices.Contains(p.History, other.ID())
}

func (r Redis) mayHoldData() bool { return r.HasData || r.Loading }

// compare orders two members by how new their data is. certain is false when both hold
// data and nothing tells which is newer.
func compare(a, b Redis) (order int, certain bool) {
	p, q := a.Position, b.Position
	switch {
	case p.ID() != "" && p.ID() == q.ID() && (a.Live || b.Live):
		// A master has all that there is under its ID. A replica that seems ahead of it was asked later.
		return cmp.Or(prefer(a.Master, b.Master), cmp.Compare(p.Offset, q.Offset), prefer(a.Live, b.Live)), true
	case p.ID() != "" && p.ID() == q.ID():
		return cmp.Or(prefer(p.Led, q.Led), cmp.Compare(p.Offset, q.Offset)), true
	case p.passed(q) != q.passed(p):
		return prefer(p.passed(q), q.passed(p)), true
	case !a.mayHoldData() || !b.mayHoldData():
		return cmp.Or(prefer(a.mayHoldData(), b.mayHoldData()), prefer(a.Live, b.Live)), true
	}
	// Unrelated data on a volume is older than what the cluster is serving.
	return prefer(a.Live, b.Live), a.Live != b.Live
}

func prefer(a, b bool) int {
	switch {
	case a == b:
		return 0
	case a:
		return 1
	}
	return -1
}

// MayFollow reports whether member can copy master without losing data that master
// never had. An empty master passes only if it had the member's data and was emptied,
// as by FLUSHALL.
func MayFollow(member, master Redis) bool {
	if !member.mayHoldData() {
		return true
	}
	if master.HasData {
		return !member.Position.passed(master.Position)
	}
	return master.Position.Filled && slices.Contains(master.Position.History, member.Position.ID())
}
