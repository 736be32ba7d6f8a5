package lifecycle

import (
	"context"
	"time"

	"github.com/flotilla/flotilla/controllers/arango-replication-controller/internal/syncmaster"
	"github.com/flotilla/flotilla/controllers/arango-replication-controller/test/double"
	replicationv1 "github.com/flotilla/flotilla/libs/apis/replication/v1"
)

// fault is something that happens to a simulation between two polls.
type fault struct {
	name   string
	inject func(*simulator)
}

// faults are all equally likely, so the one that is listed twice happens twice as often.
var faults = []fault{
	{"the destination dies or returns", (*simulator).toggleDestination},
	{"the source dies or returns", (*simulator).toggleSource},
	{"the destination lags or catches up", (*simulator).toggleLag},
	{"the destination pauses or resumes", (*simulator).togglePause},
	{"shards lose their task or fail", (*simulator).disturbShards},
	{"a call starts to fail", (*simulator).breakCall},
	{"a call starts to fail", (*simulator).breakCall},
	{"the destination recovers", (*simulator).recoverDestination},
	{"the replication fails", (*simulator).failReplication},
	{"the keyfile is rotated", (*simulator).rotateKeyfile},
	{"the user annotates the deleted resource", (*simulator).annotateDeleted},
	{"someone configures another source", (*simulator).configureOtherSource},
	{"a person aborts the replication", (*simulator).abortByPerson},
}

// runWithFaults polls up to that many times, with random faults and crashes. The faults remain afterwards.
func (s *simulator) runWithFaults(polls int) {
	s.crashing = true
	for range polls {
		if s.finalized {
			break
		}
		if s.oneIn(5) {
			s.injectFault()
		}
		s.poll()
	}
	s.crashing = false
}

func (s *simulator) injectFault() {
	chosen := oneOf(s.random, faults...)
	chosen.inject(s)
	s.logf("  %s: %+v, source dead %t, %+v", chosen.name, s.destination.Behaviour(), s.source.Behaviour().Dead, s.intent)
}

// endFaults makes both datacenters healthy. The destination stays the same kind of syncmaster.
func (s *simulator) endFaults() {
	s.source.EditBehaviour(func(b *double.Behaviour) { b.Dead = false })
	s.destination.EditBehaviour(func(b *double.Behaviour) {
		*b = double.Behaviour{Assumptions: b.Assumptions, Shards: b.Shards, Old: b.Old}
	})
	s.logf("  all faults have ended")
}

func (s *simulator) toggleDestination() {
	s.destination.EditBehaviour(func(b *double.Behaviour) { b.Dead = !b.Dead })
}

func (s *simulator) toggleSource() {
	s.source.EditBehaviour(func(b *double.Behaviour) { b.Dead = !b.Dead })
}

func (s *simulator) toggleLag() {
	s.destination.EditBehaviour(func(b *double.Behaviour) {
		if b.Lag == 0 {
			b.Lag = time.Minute
		} else {
			b.Lag = 0
		}
	})
}

func (s *simulator) togglePause() {
	s.destination.EditBehaviour(func(b *double.Behaviour) { b.Paused = !b.Paused })
}

func (s *simulator) disturbShards() {
	s.destination.EditBehaviour(func(b *double.Behaviour) {
		b.Unassigned = min(s.random.IntN(2), b.Shards)
		b.FailedShards = s.random.IntN(2)
	})
}

// breakCall makes one call answer with an error. Half of the time, the call still takes effect.
func (s *simulator) breakCall() {
	call := oneOf(s.random,
		double.EndpointsCall, double.StatusCall, double.ConfigureCall, double.StopCall,
		double.BarrierCall, double.PlaceBarrierCall, double.LiftBarrierCall)
	answer := double.Answer{Code: oneOf(s.random, 400, 408, 412, 500), Applied: s.oneIn(2)}

	s.destination.EditBehaviour(func(b *double.Behaviour) { b.Answers = map[string]double.Answer{call: answer} })
}

func (s *simulator) recoverDestination() {
	s.destination.EditBehaviour(func(b *double.Behaviour) {
		b.Answers = nil
		b.Dead = false
		b.Paused = false
	})
}

func (s *simulator) failReplication() {
	if s.destination.State().Status == double.Running {
		s.destination.Fail()
	}
}

func (s *simulator) rotateKeyfile() {
	s.certificate += "'"
}

func (s *simulator) annotateDeleted() {
	if s.intent.Deleted {
		s.intent.ForceStop = s.oneIn(2)
		s.intent.Orphan = s.oneIn(3)
	}
}

func (s *simulator) configureOtherSource() {
	// This is kept rare, because little more can happen after it.
	if !s.oneIn(3) {
		return
	}
	s.destination.EditState(func(state *double.State) {
		state.Status = double.Running
		state.Source = []string{otherURL}
		state.Barrier = false
	})
}

func (s *simulator) abortByPerson() {
	if s.intent.Deleted || s.destination.State().Status == double.Inactive {
		return
	}

	// While the controller is starting or stopping the replication itself, it cannot recognise an abort.
	knownToRun := s.saved.Step != "" && s.saved.Step != replicationv1.Configuring && !s.saved.Stop.Sent
	if knownToRun {
		s.destination.Abort()
		s.abortedByPerson = true
	}
}

// inheritDeletion leaves things as kube-arangodb does when it is replaced in the middle of a deletion.
func (s *simulator) inheritDeletion() {
	destination := syncmaster.New(s.datacenterAt(destinationURL).Config)
	// If a fault makes this fail, kube-arangodb has simply not got that far.
	_ = destination.PlaceBarrier(context.Background())

	s.saved = replicationv1.Lifecycle{Step: replicationv1.Inherited}
	s.logf("  inherited")
}
