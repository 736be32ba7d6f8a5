package galera

import (
	"fmt"
	"slices"
)

// Action is what a stopped member does next.
type Action int

const (
	// Wait is for something that is expected to happen by itself.
	Wait Action = iota
	// Refuse is a wait for a person, because starting could lose data.
	Refuse
	// Join starts the server as a member of the running cluster.
	Join
	// Bootstrap starts the cluster from this member's data.
	Bootstrap
)

// Decision is the result of Decide.
type Decision struct {
	Action Action
	// Reason explains a Wait or a Refuse.
	Reason string
}

// Decide returns what the stopped member self does. all has a report for every member, in the same order for each.
//
// A Bootstrap is safe only if the reports were all true at one moment. So the caller has to collect them a second
// time, and act only if they are [Unchanged].
func Decide(self Report, all []Report) Decision {
	if running := find(all, func(r Report) bool { return r.State == Running }); running != nil {
		return decideJoin(self, *running)
	}

	if silent := find(all, func(r Report) bool { return r.State == Silent }); silent != nil {
		return wait("member %s does not answer, and may have the newest data", silent.Name)
	}
	if busy := find(all, func(r Report) bool { return r.State == Busy }); busy != nil {
		return wait("member %s is starting or stopping", busy.Name)
	}

	if reason := whyUnclear(all); reason != "" {
		return Decision{Action: Refuse, Reason: reason}
	}
	if first := Newest(all); first.Name != self.Name {
		return wait("member %s starts first", first.Name)
	}
	return Decision{Action: Bootstrap}
}

// decideJoin refuses if joining would overwrite data that the cluster has never had.
func decideJoin(self, running Report) Decision {
	otherHistory := self.Data == Replicated && self.Position.History != running.Position.History
	if otherHistory || self.Data == Standalone {
		return Decision{Action: Refuse, Reason: fmt.Sprintf(
			"member %s has other data than the running cluster, which joining would overwrite; "+
				"to give that data up, delete claim %[1]s and pod %[1]s-0", self.Name)}
	}
	return Decision{Action: Join}
}

// whyUnclear returns "" if it is certain which of the stopped members has the newest data.
func whyUnclear(all []Report) string {
	newest := Newest(all)
	for _, member := range all {
		wasInCluster := find(all, func(r Report) bool { return slices.Contains(r.Peers, member.Name) }) != nil
		switch {
		case member.Data == Unreadable:
			return fmt.Sprintf("member %s cannot read its data, which may be the newest", member.Name)
		case member.Data == Empty && wasInCluster:
			return fmt.Sprintf("member %s has lost its data, which may have been the newest", member.Name)
		case member.Data == Incomplete && !newest.HasData():
			return fmt.Sprintf("member %s was copying data that no member has any more", member.Name)
		case member.HasData() && member.Name != newest.Name && !sameHistory(member, newest):
			return fmt.Sprintf("members %s and %s have unrelated data", newest.Name, member.Name)
		}
	}
	return ""
}

func sameHistory(a, b Report) bool {
	return a.Data == Replicated && b.Data == Replicated && a.Position.History == b.Position.History
}

// Newest returns the member with the highest sequence number, or the first of those that are equal.
func Newest(all []Report) Report {
	newest := all[0]
	for _, member := range all[1:] {
		if member.HasData() && (!newest.HasData() || member.Position.Seqno > newest.Position.Seqno) {
			newest = member
		}
	}
	return newest
}

// Unchanged reports whether every member stayed stopped between two collections of reports.
func Unchanged(before, after []Report) bool {
	return slices.EqualFunc(before, after, func(a, b Report) bool {
		return a.State == Stopped && b.State == Stopped && a.Mark == b.Mark
	})
}

// MayForce reports whether self can start the cluster at a user's request: it has data, and no other that answers
// is about to have a cluster of its own.
func MayForce(self Report, all []Report) bool {
	active := find(all, func(r Report) bool { return r.State == Running || r.State == Busy })
	return self.State == Stopped && self.HasData() && active == nil
}

func find(all []Report, matches func(Report) bool) *Report {
	if i := slices.IndexFunc(all, matches); i >= 0 {
		return &all[i]
	}
	return nil
}

func wait(format, member string) Decision {
	return Decision{Action: Wait, Reason: fmt.Sprintf(format, member)}
}
