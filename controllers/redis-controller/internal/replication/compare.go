package replication

import (
	"cmp"
	"slices"
)

// Compare returns a positive order if a has newer data than b, and a negative one if b has.
// certain is false when both hold data and nothing tells which is newer.
func Compare(a, b ServerState) (order int, certain bool) {
	sameID := a.Position.ID() != "" && a.Position.ID() == b.Position.ID()
	byOffset := cmp.Compare(a.Position.Offset, b.Position.Offset)
	byHistory := Prefer(a.Position.Supersedes(b.Position), b.Position.Supersedes(a.Position))
	byLive := Prefer(a.Live, b.Live)

	switch {
	case sameID && (a.Live || b.Live):
		// A master has everything under its own ID. A replica that seems to be ahead was only asked later.
		return cmp.Or(Prefer(a.Master, b.Master), byOffset, byLive), true
	case sameID:
		// The recorded offset of a former master lags behind its data.
		return cmp.Or(Prefer(a.Position.WasMaster, b.Position.WasMaster), byOffset), true
	case byHistory != 0:
		return byHistory, true
	case !a.MayHoldData() || !b.MayHoldData():
		return cmp.Or(Prefer(a.MayHoldData(), b.MayHoldData()), byLive), true
	default:
		// Unrelated data on a volume is older than the data that the cluster is serving.
		return byLive, byLive != 0
	}
}

// Prefer compares two booleans as cmp.Compare would, with true above false.
func Prefer(a, b bool) int {
	switch {
	case a == b:
		return 0
	case a:
		return 1
	default:
		return -1
	}
}

// MayFollow reports whether member can copy master without losing data that master never had.
func MayFollow(member, master ServerState) bool {
	if !member.MayHoldData() {
		return true
	}
	if master.HasData {
		return !member.Position.Supersedes(master.Position)
	}

	// An empty master must have had the member's data, and then been emptied, as by FLUSHALL.
	return master.Position.HadKeys && slices.Contains(master.Position.History, member.Position.ID())
}
