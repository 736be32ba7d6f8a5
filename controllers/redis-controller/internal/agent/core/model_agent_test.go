package core

import (
	"fmt"
	"slices"
	"time"

	"github.com/flotilla/flotilla/controllers/redis-controller/internal/protocol"
	"github.com/flotilla/flotilla/controllers/redis-controller/internal/replication"
)

// This is the part of the model that performs the member's actions, as package agent does.

// run starts the server, and returns when the agent would exit. If nothing else ends it, the server
// crashes a second after the last thing that was scheduled, or long after a request to stop.
func (w *world) run() {
	w.after(time.Second, func() {
		if w.stopRequestedAt.IsZero() {
			w.crash()
		}
	})
	w.after(time.Hour, w.crash)
	w.handle(Started{Record: w.record})
}

func (w *world) handle(event Event) {
	Run(w.member, event, func() time.Time { return w.now }, w.perform)
}

func (w *world) perform(action Action) Event {
	switch action := action.(type) {
	case Poll:
		w.poll()
		return Polled{}
	case Wait:
		return w.wait(action)
	case Configure:
		w.configure()
		return Configured{FreeBytes: w.freeBytes}
	case WriteRecord:
		w.writeRecord(action.Record)
		return RecordWritten{Record: action.Record}
	case FetchMasterReport:
		return MasterReported{Report: protocol.Report{Position: w.master.Position}}
	case InspectMaster:
		info := replication.Info{
			"sync_full":           fmt.Sprint(w.master.fullSyncs),
			"used_memory_dataset": fmt.Sprint(dataBytes),
		}
		return MasterInspected{Info: info, FreeBytes: w.freeBytes}
	case FindMaster:
		return MasterFound{Master: w.namedMaster()}
	case ListReplicas:
		return ReplicasListed{Replicas: w.replicas}
	case CheckDeletion:
		return DeletionChecked{Deleted: w.deleted}
	case SwitchOver:
		return SwitchoverEnded{Succeeded: w.switchOver(action.Target)}
	default:
		w.performCommand(action)
		return nil
	}
}

// performCommand performs the actions that have no answer.
func (w *world) performCommand(action Action) {
	w.note("%T%+v", action, action)

	switch action := action.(type) {
	case Detach:
		w.follow(protocol.DetachedAddress)
	case Follow:
		if action.Address == masterAddress {
			w.requireMasterHasOurData()
		}
		if w.server.follows != "" {
			w.follow(action.Address)
		}
	case ClearVolume:
		w.requireMasterHasOurData()
		w.cleared = true
	case DisconnectClients:
		w.disconnects = append(w.disconnects, w.now)
	case Drain:
		w.server.paused = true
	case StopServer:
		acceptsWrites := w.server.follows == "" && !w.server.paused && !w.server.silent && !w.exited
		w.require(!acceptsWrites, "stopped a master that accepts writes")
		w.stoppedAt = w.now
	}
}

func (w *world) requireMasterHasOurData() {
	w.require(!w.master.unconfigured, "trusted a master that its agent has not configured")
	if !w.server.hasData {
		return
	}

	w.require(w.master.HasData, "gave up data for an empty master")
	ours := w.record.Position.History
	masterAt := slices.Index(ours, w.master.Position.ID())
	w.require(masterAt < 0 || masterAt == len(ours)-1, "gave up data for an older master")
}

func (w *world) poll() {
	w.handle(SettingsRead{Settings: w.settings})
	if w.server.silent || w.exited {
		w.handle(Unanswered{})
		return
	}
	w.handle(Observed{Info: w.info()})
}

func (w *world) wait(wait Wait) Event {
	for range wait.Duration / PollBusy {
		if w.exited {
			return Exited{}
		}
		if wait.Interruptible && !w.stopRequestedAt.IsZero() {
			return StopRequested{}
		}
		w.step()
	}
	return Waited{}
}

func (w *world) configure() {
	if w.beforeConfigure != nil {
		w.beforeConfigure()
	}

	w.server.eligible = w.member.Eligible()
	if w.server.eligible {
		w.require(w.everInSync, "is eligible although it has never been in sync")
		w.require(!w.member.Leaving(), "is eligible although it is stopping")
	}
}

func (w *world) writeRecord(record protocol.Record) {
	w.require(record.Position.ID() == w.aofID || record.Position.ID() == "", "recorded data that is not on the volume")
	w.record = record
}

func (w *world) namedMaster() NamedMaster {
	report := protocol.Report{Users: true, RunID: "run"}
	if w.master.unconfigured {
		report.RunID = ""
	}
	return NamedMaster{Address: masterAddress, Server: w.master.ServerState, Report: report}
}

func (w *world) switchOver(target string) bool {
	w.note("switching over to %s", target)
	w.require(!w.server.eligible, "handed over before giving up its priority")

	chosen := w.replicas[slices.IndexFunc(w.replicas, func(r Replica) bool { return r.Address == target })].Server
	w.require(chosen.Eligible, "chose a replica that is not eligible")
	for _, other := range w.replicas {
		ahead := other.Server.Eligible && other.Server.Position.Offset > chosen.Position.Offset
		w.require(!ahead, "chose a replica that is behind another")
	}

	if w.switchoversFail {
		return false
	}
	w.follow(target)
	return true
}
