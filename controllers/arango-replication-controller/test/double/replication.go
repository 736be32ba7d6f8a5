package double

import (
	"errors"
	"slices"
)

// Message is what a destination sends to its source. It stands in for the private protocol of real
// syncmasters.
type Message struct {
	// Outgoing is the entry that the source should have for the destination.
	Outgoing
	// Leave removes the entry instead, and leaves the source in Mode.
	Leave bool
	Mode  string
}

// Reply is the source's answer to a Message.
type Reply struct {
	Writes   int
	ReadOnly bool
}

// Link delivers a message to the source that has those URLs.
type Link func(source []string, credentials Credentials, message Message) (Reply, error)

// Tick advances the simulation by one step.
func (d *Datacenter) Tick() {
	d.mutex.Lock()
	defer d.mutex.Unlock()
	if d.behaviour.Paused || d.behaviour.Dead {
		return
	}

	switch d.state.Status {
	case Inactive:
		// Clients write to a datacenter that is not a destination.
		if !d.state.ReadOnly {
			d.state.Writes++
		}
	case Initializing, InitialSync, Running:
		d.pullFromSource()
	case Cancelling:
		d.continueStop()
	}
}

func (d *Datacenter) pullFromSource() {
	reply, err := d.updateSource()
	if err != nil {
		return
	}
	d.lastMessage = d.Now()

	keepsUp := d.behaviour.Lag == 0 || d.behaviour.Shards == 0
	if keepsUp {
		d.state.Received = reply.Writes
	}
	d.sourceReadOnly = d.state.Barrier && reply.ReadOnly
	d.drained = d.sourceReadOnly && keepsUp

	if d.state.Status == Initializing {
		d.state.Status = InitialSync
	} else {
		d.state.Status = Running
	}
}

// continueStop tries to notify the source. A stop that is not forced keeps trying for ever.
func (d *Datacenter) continueStop() {
	message := Message{Outgoing: d.ownEntry(), Leave: true, Mode: d.currentStop.Mode}
	_, err := d.link(d.state.Source, d.state.Credentials, message)
	notified := err == nil

	d.notifyAttemptsLeft--
	givesUp := d.currentStop.Force && d.notifyAttemptsLeft <= 0
	if notified || givesUp {
		d.state.Status = Inactive
		d.state.Source = nil
		d.aborted = !notified
	}
}

// ownEntry returns the entry that the source should have for this destination.
func (d *Datacenter) ownEntry() Outgoing {
	return Outgoing{ID: d.name, Endpoint: d.endpoints, Status: Running, Barrier: d.state.Barrier}
}

// updateSource sends ownEntry to the source.
func (d *Datacenter) updateSource() (Reply, error) {
	return d.link(d.state.Source, d.state.Credentials, Message{Outgoing: d.ownEntry()})
}

// Receive handles a destination's message, as its source.
func (d *Datacenter) Receive(message Message) (Reply, error) {
	d.mutex.Lock()
	defer d.mutex.Unlock()
	if d.behaviour.Dead || d.behaviour.Hung {
		return Reply{}, errors.New("the source is down")
	}

	previous := d.removeOutgoing(message.ID)
	if !message.Leave {
		d.state.Outgoing = append(d.state.Outgoing, message.Outgoing)
	}

	switch {
	case message.Leave:
		d.state.ReadOnly = message.Mode == readOnlyMode
	case message.Barrier:
		d.state.ReadOnly = true
	case previous.Barrier:
		// The destination has lifted its barrier.
		d.state.ReadOnly = false
	}
	return Reply{Writes: d.state.Writes, ReadOnly: d.state.ReadOnly}, nil
}

// removeOutgoing returns the entry that it removed, or the zero value if there was none.
func (d *Datacenter) removeOutgoing(id string) Outgoing {
	index := slices.IndexFunc(d.state.Outgoing, func(entry Outgoing) bool { return entry.ID == id })
	if index < 0 {
		return Outgoing{}
	}

	entry := d.state.Outgoing[index]
	d.state.Outgoing = slices.Delete(d.state.Outgoing, index, index+1)
	return entry
}
