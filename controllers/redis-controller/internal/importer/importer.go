// Package importer connects a member to an outside master, and later makes that master refuse writes.
//
// The member follows the importer, which passes the stream on (relay.go). So the member needs neither the source's
// password nor its TLS settings, and the source's Sentinels never learn its address. If they did, they would make it
// a replica again after the cut-over, which would discard its writes. cutover.go has the steps of the cut-over.
package importer

import (
	"context"
	"sync"
	"time"

	"github.com/flotilla/flotilla/controllers/redis-controller/internal/protocol"
	"github.com/flotilla/flotilla/controllers/redis-controller/internal/psync"
	"github.com/flotilla/flotilla/controllers/redis-controller/internal/server"
	"github.com/flotilla/flotilla/controllers/redis-controller/internal/transfer"
)

const (
	// replyTimeout outlasts the source's fork.
	replyTimeout   = 3 * time.Second
	sampleInterval = time.Second
)

// Importer serves one import.
type Importer struct {
	Source Source
	// Lease is how long a freeze lasts unless it is committed.
	Lease time.Duration

	report  transfer.Report
	backOff psync.BackOff

	// mutex guards the remaining fields.
	mutex sync.Mutex
	// relayProblem and sourceProblem are those of the relay, and of the connection that watches the source.
	relayProblem  string
	sourceProblem string
	// stopRelay ends the relay that is running, if there is one. While committed is true, no other starts.
	stopRelay context.CancelFunc
	committed bool

	cutOver cutOver
}

// New returns an importer that is not running yet.
func New(source Source) *Importer {
	return &Importer{Source: source, Lease: defaultLease, stopRelay: func() {}}
}

// Report returns what the controller is told.
func (i *Importer) Report() protocol.Transfer {
	report := i.report.Get()

	i.mutex.Lock()
	defer i.mutex.Unlock()
	report.Problem = i.sourceProblem
	if report.Problem == "" {
		report.Problem = i.relayProblem
	}
	return report
}

// Run watches the source until ctx ends. It then lets the source accept writes, unless a cut-over was committed.
func (i *Importer) Run(ctx context.Context) {
	for ctx.Err() == nil {
		if !i.isCommitted() {
			i.setProblem(&i.sourceProblem, i.watch(ctx))
		}
		transfer.Sleep(ctx, sampleInterval)
	}
	i.thawUnlessCommitted(context.WithoutCancel(ctx))
}

// watch keeps reporting the position that the source had a moment ago. A member that has reached it has caught up.
func (i *Importer) watch(ctx context.Context) error {
	defer i.setPosition(psync.Position{})

	master, info, err := i.Source.dialMaster(ctx)
	if err != nil {
		return err
	}
	defer master.Close()
	i.setProblem(&i.sourceProblem, nil)

	for transfer.Sleep(ctx, sampleInterval) && !i.isCommitted() {
		i.setPosition(psync.Position{ID: info.ID(), Offset: info.Offset()})
		if info, err = master.InfoSections(ctx, "replication"); err != nil || !info.IsMaster() {
			// The next attempt finds the master again, or says what is wrong.
			break
		}
	}
	return nil
}

func (i *Importer) setPosition(position psync.Position) {
	i.report.Update(func(report *protocol.Transfer) { report.Position = position.ForReport() })
}

func (i *Importer) setProblem(problem *string, err error) {
	i.mutex.Lock()
	defer i.mutex.Unlock()
	*problem = transfer.NextProblem(*problem, err)
}

func (i *Importer) isCommitted() bool {
	i.mutex.Lock()
	defer i.mutex.Unlock()
	return i.committed
}

// setCommitted stops the relay for good, or allows it again. Once the members have every write, they must stay at the
// same offset, so that each can follow whichever is promoted without a full sync.
func (i *Importer) setCommitted(committed bool) {
	i.mutex.Lock()
	defer i.mutex.Unlock()

	i.committed = committed
	if committed {
		i.stopRelay()
	}
}

func withoutNil(clients []*server.Client) []*server.Client {
	var present []*server.Client
	for _, client := range clients {
		if client != nil {
			present = append(present, client)
		}
	}
	return present
}
