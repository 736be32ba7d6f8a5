package protocol

import "slices"

const (
	maxUndone = 16
	// maxUndoneLength bounds the name of a user that a client has made up.
	maxUndoneLength = 128
)

// Undone lists the settings and users that someone changed on the server, and that its agent changed back.
type Undone struct {
	// Count is the number of such changes since the agent started.
	Count int `json:"count,omitempty"`
	// Latest names the last few, the oldest first. It holds no values.
	Latest []string `json:"latest,omitempty"`
}

// With returns a copy that has one more change.
func (u Undone) With(name string) Undone {
	latest := append(slices.Clone(u.Latest), name[:min(len(name), maxUndoneLength)])
	excess := max(0, len(latest)-maxUndone)
	return Undone{Count: u.Count + 1, Latest: latest[excess:]}
}

// Since returns the changes that followed the first count. A count above the present one is from an earlier agent.
func (u Undone) Since(count int) []string {
	if count > u.Count {
		count = 0
	}
	added := min(u.Count-count, len(u.Latest))
	return u.Latest[len(u.Latest)-added:]
}
