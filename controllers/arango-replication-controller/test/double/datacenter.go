// Package double stands in for the syncmasters of one ArangoDB datacenter, which only
// the Enterprise Edition has. It is written from a description of their API, and shares no
// code with the controller's client, so that a mistake there does not pass unseen here.
package double

import (
	"errors"
	"maps"
	"slices"
	"sync"
	"time"
)

// Assumptions choose among behaviours that no document settles.
type Assumptions struct {
	// RefusesNewCredentials answers 412 to them while active, instead of taking them.
	RefusesNewCredentials bool
	// RefusesConfigureWhenFailed answers 412, instead of starting afresh.
	RefusesConfigureWhenFailed bool
	// RefusesIdleStop answers 412 to a stop while inactive, instead of 200.
	RefusesIdleStop bool
	// WaitsForDeadSource takes a configure or a barrier that then never completes, instead of failing it.
	WaitsForDeadSource bool
}

// Behaviour is what a test sets.
type Behaviour struct {
	Assumptions
	// Shards are spread over Databases. Of them, Unassigned have no task, Behind stay in
	// their first synchronization, and FailedShards have failed.
	Shards, Databases, Unassigned, Behind, FailedShards int
	// Lag keeps the destination from catching up, and is reported as the shards' delay.
	Lag time.Duration
	// Paused stops time: the datacenter answers, and nothing moves on.
	Paused bool
	// Dead drops every connection, Hung never answers, and Delay answers late.
	Dead, Hung bool
	Delay      time.Duration
	// Old lacks the counts, the server modes, and the barrier's word on the source.
	Old bool
	// Empty is the JSON of an empty list: null or []. Unset, the field is left out.
	Empty string
	// Answers replace the answers to calls such as "POST /_api/sync".
	Answers map[string]Answer
}

// Answer is a wrong answer. With Applied, the call has its effect all the same.
type Answer struct {
	Code    int
	Body    string
	Applied bool
}

// State is what a test checks.
type State struct {
	// Status, Source and Credentials describe the incoming replication.
	Status      string
	Source      []string
	Credentials Credentials
	Barrier     bool
	// Writes counts the writes that this datacenter took, and Received those of its source that it has.
	Writes, Received int
	ReadOnly         bool
	Outgoing         []Outgoing
	// Calls lists the calls that can change something, and Stops the stops that were taken.
	Calls []string
	Stops []Stop
	// Authenticated is how the last call was: jwt, basic or certificate.
	Authenticated string
}

// Credentials are what a destination reaches its source with.
type Credentials struct {
	Certificate string `json:"clientCertificate"`
	Key         string `json:"clientKey"`
	CA          string `json:"caCertificate"`
}

// Outgoing is a source's entry for one destination.
type Outgoing struct {
	ID       string   `json:"id"`
	Endpoint []string `json:"endpoint"`
	Status   string   `json:"status"`
	Barrier  bool     `json:"active_barrier,omitempty"`
}

// Stop records a stop.
type Stop struct {
	Force  bool
	Mode   string
	Source []string
	// Drained is true if the barrier had completed.
	Drained bool
}

// Note is what a destination tells its source. Real syncmasters have a protocol of their own for that.
type Note struct {
	Outgoing
	// Leave removes the entry, and leaves the source in Mode.
	Leave bool
	Mode  string
}

// Receipt is the source's answer to a note.
type Receipt struct {
	Writes   int
	ReadOnly bool
}

// Link carries a note to a source.
type Link func(source []string, credentials Credentials, note Note) (Receipt, error)

// Datacenter is a source, a destination, or both.
type Datacenter struct {
	// Now is its clock, which a test may replace before the first Tick.
	Now func() time.Time

	name      string
	endpoints []string
	link      Link

	mutex     sync.Mutex
	behaviour Behaviour
	state     State
	// frozen and drained are what the source's last receipt says of the barrier.
	frozen, drained bool
	stop            Stop
	// patience is how many more ticks a forced stop tries to tell the source.
	patience int
	aborted  bool
	heard    time.Time
}

// New returns an idle datacenter of four shards, which advertises endpoints.
func New(name string, endpoints []string, link Link) *Datacenter {
	return &Datacenter{
		Now: time.Now, name: name, endpoints: endpoints, link: link,
		behaviour: Behaviour{Shards: 4, Databases: 1}, state: State{Status: "inactive"},
	}
}

// Edit changes the behaviour.
func (d *Datacenter) Edit(change func(*Behaviour)) {
	d.mutex.Lock()
	defer d.mutex.Unlock()
	// A request may be reading the map.
	d.behaviour.Answers = maps.Clone(d.behaviour.Answers)
	change(&d.behaviour)
}

// Behaviour returns the behaviour.
func (d *Datacenter) Behaviour() Behaviour {
	d.mutex.Lock()
	defer d.mutex.Unlock()
	return d.behaviour
}

// Alter changes the state, as a person with arangosync or a fault would.
func (d *Datacenter) Alter(change func(*State)) {
	d.mutex.Lock()
	defer d.mutex.Unlock()
	change(&d.state)
}

// Abort ends the incoming replication without telling the source, as `arangosync abort sync` does.
func (d *Datacenter) Abort() {
	d.mutex.Lock()
	defer d.mutex.Unlock()
	d.state.Status, d.state.Source, d.state.Barrier = "inactive", nil, false
	d.frozen, d.drained, d.aborted = false, false, true
}

// State returns the state.
func (d *Datacenter) State() State {
	d.mutex.Lock()
	defer d.mutex.Unlock()
	state := d.state
	state.Outgoing = slices.Clone(state.Outgoing)
	return state
}

// Tick lets a moment pass: clients write, and the replication takes one step.
func (d *Datacenter) Tick() {
	d.mutex.Lock()
	defer d.mutex.Unlock()
	if d.behaviour.Paused || d.behaviour.Dead {
		return
	}
	switch d.state.Status {
	case "inactive":
		if !d.state.ReadOnly {
			d.state.Writes++
		}
	case "cancelling":
		_, err := d.link(d.state.Source, d.state.Credentials, Note{Outgoing: d.entry(), Leave: true, Mode: d.stop.Mode})
		if d.patience--; err == nil || d.stop.Force && d.patience <= 0 {
			d.state.Status, d.state.Source, d.aborted = "inactive", nil, err != nil
		}
	case "initializing", "initial-sync", "running":
		d.pull()
	}
}

func (d *Datacenter) pull() {
	receipt, err := d.tell()
	if err != nil {
		return
	}
	d.heard = d.Now()
	keepsUp := d.behaviour.Lag == 0 || d.behaviour.Shards == 0
	if keepsUp {
		d.state.Received = receipt.Writes
	}
	d.frozen = d.state.Barrier && receipt.ReadOnly
	d.drained = d.frozen && keepsUp
	if d.state.Status == "initializing" {
		d.state.Status = "initial-sync"
	} else {
		d.state.Status = "running"
	}
}

func (d *Datacenter) entry() Outgoing {
	return Outgoing{ID: d.name, Endpoint: d.endpoints, Status: "running", Barrier: d.state.Barrier}
}

func (d *Datacenter) tell() (Receipt, error) {
	return d.link(d.state.Source, d.state.Credentials, Note{Outgoing: d.entry()})
}

// Hear takes a destination's note.
func (d *Datacenter) Hear(note Note) (Receipt, error) {
	d.mutex.Lock()
	defer d.mutex.Unlock()
	if d.behaviour.Dead || d.behaviour.Hung {
		return Receipt{}, errors.New("the source is down")
	}
	had := d.forget(note.ID)
	if note.Leave {
		d.state.ReadOnly = note.Mode == "readonly"
	} else {
		d.state.Outgoing = append(d.state.Outgoing, note.Outgoing)
		d.state.ReadOnly = note.Barrier || d.state.ReadOnly && !had.Barrier
	}
	return Receipt{d.state.Writes, d.state.ReadOnly}, nil
}

func (d *Datacenter) forget(id string) (entry Outgoing) {
	if at := slices.IndexFunc(d.state.Outgoing, func(entry Outgoing) bool { return entry.ID == id }); at >= 0 {
		entry = d.state.Outgoing[at]
		d.state.Outgoing = slices.Delete(d.state.Outgoing, at, at+1)
	}
	return entry
}
