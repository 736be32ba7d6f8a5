package core

import (
	"time"

	"github.com/flotilla/flotilla/controllers/redis-controller/internal/protocol"
)

// Action is something for the agent to do. If it fails, the later actions are still performed.
type Action interface {
	isAction()
}

// The actions on the agent and its server process.
type (
	// Poll reads the settings and the server's INFO, and runs the member with each.
	Poll struct{}
	// Wait waits, until the server exits at the latest.
	Wait struct {
		Duration time.Duration
		// Interruptible also ends the wait when the pod is being stopped, or the server has been demoted.
		Interruptible bool
	}
	// StopServer stops the server, and waits while it saves its data.
	StopServer struct{}
	// SuspendLiveness makes the liveness probe pass although no server runs.
	SuspendLiveness struct{}
	// Log writes a line to the log.
	Log struct{ Message string }
)

// The actions on the server.
type (
	// Configure gives the server its port, its users, its settings and the priority that
	// Member.Eligible calls for. It then publishes the agent's report.
	Configure struct{}
	// Detach makes the server a replica of protocol.DetachedAddress, whatever its role.
	Detach struct{}
	// Follow makes the server a replica of an address, unless it has been promoted since the poll.
	Follow struct{ Address string }
	// DisconnectClients closes the connections of all clients.
	DisconnectClients struct{}
	// DisconnectWriters closes the connections of the clients whose last command could write.
	DisconnectWriters struct{}
	// Drain pauses writes for good, and waits until the replicas have all earlier ones.
	Drain struct{ Timeout time.Duration }
	// SwitchOver moves the master's role to the replica at an address.
	SwitchOver struct{ Target string }
)

// The questions to the rest of the cluster.
type (
	// LookUpSentinels refreshes the Sentinels' addresses from DNS.
	LookUpSentinels struct{}
	// FindMaster looks the Sentinels up, and observes the master that they name.
	FindMaster struct{}
	// FetchMasterReport asks the agent of the master at an address for its report.
	FetchMasterReport struct{ Address string }
	// InspectMaster asks the master at an address for its INFO.
	InspectMaster struct{ Address string }
	// ListReplicas observes the server's replicas.
	ListReplicas struct{}
	// CheckDeletion finds out whether the RedisCluster has been deleted.
	CheckDeletion struct{}
)

// The actions on the volume.
type (
	// WriteRecord replaces the record.
	WriteRecord struct {
		Record protocol.Record
		// Sync waits for the disk. It is usually false, because the offset changes every second.
		Sync bool
	}
	// RemoveDataFiles removes the snapshot and the append-only file.
	RemoveDataFiles struct{}
	// ClearVolume removes everything that the server and the agent have written.
	ClearVolume struct{}
	// AwaitFreeSpace reports a full volume for as long as it is full, or until the pod is stopped.
	AwaitFreeSpace struct{}
)

func (Poll) isAction()              {}
func (Wait) isAction()              {}
func (StopServer) isAction()        {}
func (SuspendLiveness) isAction()   {}
func (Log) isAction()               {}
func (Configure) isAction()         {}
func (Detach) isAction()            {}
func (Follow) isAction()            {}
func (DisconnectClients) isAction() {}
func (DisconnectWriters) isAction() {}
func (Drain) isAction()             {}
func (SwitchOver) isAction()        {}
func (LookUpSentinels) isAction()   {}
func (FindMaster) isAction()        {}
func (FetchMasterReport) isAction() {}
func (InspectMaster) isAction()     {}
func (ListReplicas) isAction()      {}
func (CheckDeletion) isAction()     {}
func (WriteRecord) isAction()       {}
func (RemoveDataFiles) isAction()   {}
func (ClearVolume) isAction()       {}
func (AwaitFreeSpace) isAction()    {}
