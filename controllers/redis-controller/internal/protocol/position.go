package protocol

import "slices"

// maxHistory is how many changes of master a volume can miss and still be recognised as older.
const maxHistory = 128

// Record is the content of RecordFile. It says about the data what Redis's own files do not.
type Record struct {
	// Position is never ahead of the data in the files, as far as they were written.
	Position Position `json:"position"`
	// AOF is true when the append-only file is complete and current. Otherwise the snapshot has the data.
	AOF bool `json:"aof"`
	// Empty tells a data set without keys from one whose files were lost.
	Empty bool `json:"empty,omitempty"`
}

// Position says how new a member's data is. Offsets can be compared only within one replication
// ID. Redis itself remembers two IDs at most, and none in its append-only file.
type Position struct {
	// History lists the replication IDs that the data has had, with the current one last.
	History []string `json:"history,omitempty"`
	Offset  int64    `json:"offset,omitempty"`
	// WasMaster is true when the member was master under the current ID. Offset is then only a lower bound.
	WasMaster bool `json:"led,omitempty"`
	// HadKeys is true once the data set has had keys. It tells one that was emptied from one that never had any.
	HadKeys bool `json:"filled,omitempty"`
}

// ID returns the current replication ID, or "".
func (p Position) ID() string {
	if len(p.History) == 0 {
		return ""
	}
	return p.History[len(p.History)-1]
}

// Extend returns the position with ids at the end of its history.
func (p Position) Extend(ids ...string) Position {
	history := slices.DeleteFunc(slices.Clone(p.History), func(id string) bool {
		return slices.Contains(ids, id)
	})
	history = append(history, ids...)

	excess := max(0, len(history)-maxHistory)
	p.History = history[excess:]
	return p
}

// Supersedes reports whether p once had the current ID of other, and has moved on from it.
func (p Position) Supersedes(other Position) bool {
	return p.ID() != other.ID() && slices.Contains(p.History, other.ID())
}
