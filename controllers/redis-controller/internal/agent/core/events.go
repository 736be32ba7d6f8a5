package core

import (
	"github.com/flotilla/flotilla/controllers/redis-controller/internal/protocol"
	"github.com/flotilla/flotilla/controllers/redis-controller/internal/replication"
)

// Event is something that happened, or the answer to an Action.
type Event interface {
	isEvent()
}

// The events in the life of the server process.
type (
	// Started means that the server has been started on a volume with that record.
	Started struct{ Record protocol.Record }
	// StartFailed means that it could not be.
	StartFailed struct{ Record protocol.Record }
	// Polled answers Poll, once everything that followed from the poll has been done.
	Polled struct{}
	// Waited answers a Wait that ran its full time.
	Waited struct{}
	// StopRequested answers an interruptible Wait when the pod is being stopped.
	StopRequested struct{}
	// Exited answers a Wait when the server has exited.
	Exited struct{}
)

// The events in the course of one Poll.
type (
	// SettingsRead gives the current settings. Observed or Unanswered follows.
	SettingsRead struct{ Settings protocol.Settings }
	// Observed gives the server's INFO.
	Observed struct{ Info replication.Info }
	// Unanswered means that the server did not answer.
	Unanswered struct{}
	// MasterReported answers FetchMasterReport. The report is zero if there was no answer.
	MasterReported struct{ Report protocol.Report }
	// RecordWritten answers a WriteRecord that succeeded.
	RecordWritten struct{ Record protocol.Record }
	// Configured answers Configure, and gives the free space on the volume.
	Configured struct{ FreeBytes int64 }
	// MasterInspected answers an InspectMaster that succeeded.
	MasterInspected struct {
		Info      replication.Info
		FreeBytes int64
	}
	// MasterFound answers FindMaster.
	MasterFound struct{ Master NamedMaster }
)

// The events of a hand-over.
type (
	// DeletionChecked answers CheckDeletion.
	DeletionChecked struct{ Deleted bool }
	// ReplicasListed answers ListReplicas.
	ReplicasListed struct{ Replicas []Replica }
	// SwitchoverEnded answers SwitchOver.
	SwitchoverEnded struct{ Succeeded bool }
)

func (Started) isEvent()         {}
func (StartFailed) isEvent()     {}
func (Polled) isEvent()          {}
func (Waited) isEvent()          {}
func (StopRequested) isEvent()   {}
func (Exited) isEvent()          {}
func (SettingsRead) isEvent()    {}
func (Observed) isEvent()        {}
func (Unanswered) isEvent()      {}
func (MasterReported) isEvent()  {}
func (RecordWritten) isEvent()   {}
func (Configured) isEvent()      {}
func (MasterInspected) isEvent() {}
func (MasterFound) isEvent()     {}
func (DeletionChecked) isEvent() {}
func (ReplicasListed) isEvent()  {}
func (SwitchoverEnded) isEvent() {}
