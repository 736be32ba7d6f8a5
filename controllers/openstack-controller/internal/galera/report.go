// Package galera decides how the members of a Galera cluster start. It is pure: each member's agent collects a
// [Report] from all of them, and calls [Decide]. The controller calls it too, to explain why a member waits.
//
// Package dbagent does the observing and the acting.
package galera

// State says what a member's server is doing.
type State string

const (
	// Silent is the state of a member that did not answer.
	Silent State = ""
	// Stopped means that no server runs, and the report describes the data on the volume.
	Stopped State = "Stopped"
	// Busy means that the server is recovering, starting or stopping, or is cut off from the majority.
	Busy State = "Busy"
	// Running means that the server is in the primary component, which is the part of a cluster that takes writes.
	Running State = "Running"
)

// Data says what a stopped member's volume holds.
type Data string

const (
	// Empty is a new volume.
	Empty Data = "Empty"
	// Incomplete is the volume of a member that was interrupted while it copied another's data.
	Incomplete Data = "Incomplete"
	// Standalone is the data of a server that has never been in a cluster.
	Standalone Data = "Standalone"
	// Replicated is data that has a Position.
	Replicated Data = "Replicated"
	// Unreadable is data that the server could not recover.
	Unreadable Data = "Unreadable"
)

// Position says how new a member's data is.
type Position struct {
	// History is the UUID of the cluster's state. Sequence numbers of different histories cannot be compared.
	History string `json:"history,omitempty"`
	Seqno   int64  `json:"seqno,omitempty"`
}

// Report is what a member says about itself.
type Report struct {
	Name  string `json:"name"`
	State State  `json:"state"`
	// Mark is a random word that changes each time the member stops.
	Mark string `json:"mark,omitempty"`
	// IP is the address of its pod.
	IP string `json:"ip,omitempty"`

	// Data is set while it is Stopped. Of the Position, a Running member has only the history.
	Data     Data     `json:"data,omitempty"`
	Position Position `json:"position,omitzero"`
	// Peers names the members that it has ever been in a cluster with.
	Peers []string `json:"peers,omitempty"`

	// Ready says that it serves clients, and Writer that it is the one member that executes their statements.
	Ready  bool `json:"ready,omitempty"`
	Writer bool `json:"writer,omitempty"`
	// Problem describes the last failure, until the member has got past it.
	Problem string `json:"problem,omitempty"`
}

// HasData reports whether a stopped member could start a cluster.
func (r Report) HasData() bool { return r.Data == Standalone || r.Data == Replicated }

// Consent returns the word with which a user starts the cluster from this member.
func (r Report) Consent() string { return r.Name + ":" + r.Mark }
