package double

import (
	"maps"
	"slices"
	"sync"
	"time"
)

// The values of State.Status.
const (
	Inactive     = "inactive"
	Initializing = "initializing"
	InitialSync  = "initial-sync"
	Running      = "running"
	Cancelling   = "cancelling"
	Failed       = "failed"
)

// The modes that a source can be asked for.
const (
	writableMode = "default"
	readOnlyMode = "readonly"
)

// State is what a test checks.
type State struct {
	// These describe the datacenter as a destination.
	Status      string
	Source      []string
	Credentials Credentials
	Barrier     bool
	// Received counts the writes of the source that have arrived.
	Received int

	// These describe the datacenter as a source.
	ReadOnly bool
	Outgoing []Outgoing
	// Writes counts the writes that it has accepted from its own clients.
	Writes int

	// Calls lists every call that was not a GET, as method and path.
	Calls []string
	// Stops lists the stop requests that were accepted.
	Stops []Stop
	// Authenticated is how the last call logged in: jwt, basic or certificate.
	Authenticated string
}

// Credentials are what a destination connects to its source with.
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

// Stop records a stop request.
type Stop struct {
	Force  bool
	Mode   string
	Source []string
	// Drained is true if the destination had caught up with a read-only source by then.
	Drained bool
}

// Datacenter is a source, a destination, or both. It is safe for concurrent use.
type Datacenter struct {
	// Now is its clock. A test may replace it before the first Tick.
	Now func() time.Time

	name      string
	endpoints []string
	link      Link

	mutex     sync.Mutex
	behaviour Behaviour
	state     State

	// sourceReadOnly is true once the source has confirmed the barrier, and drained once the
	// destination has also caught up.
	sourceReadOnly bool
	drained        bool
	lastMessage    time.Time

	// currentStop is the request that the status Cancelling is working on.
	currentStop Stop
	// notifyAttemptsLeft is how many more times a forced stop tries to notify the source.
	notifyAttemptsLeft int
	// aborted is true if the last stop ended without notifying the source.
	aborted bool
}

// New returns an inactive datacenter with four shards. It advertises endpoints, and reaches a source
// through link.
func New(name string, endpoints []string, link Link) *Datacenter {
	return &Datacenter{
		Now:       time.Now,
		name:      name,
		endpoints: endpoints,
		link:      link,
		behaviour: Behaviour{Shards: 4, Databases: 1},
		state:     State{Status: Inactive},
	}
}

// Behaviour returns the current behaviour.
func (d *Datacenter) Behaviour() Behaviour {
	d.mutex.Lock()
	defer d.mutex.Unlock()
	return d.behaviour
}

// EditBehaviour changes the behaviour.
func (d *Datacenter) EditBehaviour(change func(*Behaviour)) {
	d.mutex.Lock()
	defer d.mutex.Unlock()

	// An earlier caller of Behaviour may still be reading the map.
	d.behaviour.Answers = maps.Clone(d.behaviour.Answers)
	change(&d.behaviour)
}

// State returns the current state.
func (d *Datacenter) State() State {
	d.mutex.Lock()
	defer d.mutex.Unlock()

	state := d.state
	state.Outgoing = slices.Clone(state.Outgoing)
	return state
}

// EditState changes the state, as a fault or a person with arangosync would.
func (d *Datacenter) EditState(change func(*State)) {
	d.mutex.Lock()
	defer d.mutex.Unlock()
	change(&d.state)
}

// Fail puts the incoming replication into the status Failed.
func (d *Datacenter) Fail() {
	d.EditState(func(state *State) { state.Status = Failed })
}

// Abort ends the incoming replication without notifying the source, as `arangosync abort sync` does.
func (d *Datacenter) Abort() {
	d.mutex.Lock()
	defer d.mutex.Unlock()

	d.clearBarrier()
	d.state.Status = Inactive
	d.state.Source = nil
	d.aborted = true
}

func (d *Datacenter) clearBarrier() {
	d.state.Barrier = false
	d.sourceReadOnly = false
	d.drained = false
}
