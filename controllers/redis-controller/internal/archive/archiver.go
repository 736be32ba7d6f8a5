package archive

import (
	"context"
	"errors"
	"log"
	"sync"
	"time"

	"github.com/flotilla/flotilla/controllers/redis-controller/internal/protocol"
	"github.com/flotilla/flotilla/controllers/redis-controller/internal/transfer"
	"github.com/flotilla/flotilla/libs/kit/backup"
)

const (
	// defaultInterval decides how many seconds of writes are lost with the whole cluster, and how many files there are.
	defaultInterval = 4 * time.Second
	// heartbeat is how often a cluster without writes gets a segment. That shows that nothing is missing, and
	// keeps the end of the archive within the members' backlog.
	heartbeat = time.Minute
	// flushTimeout is within the pod's grace period.
	flushTimeout = 20 * time.Second
)

// Archiver ships one cluster's writes.
type Archiver struct {
	Cluster    transfer.Cluster
	Task       protocol.Task
	Passphrase string
	// Interval is how often writes are stored.
	Interval time.Duration

	spool  *spool
	status status

	// current is the archive whose key is in key. Only the loop in Run uses these.
	current    Archive
	key        backup.FileKey
	lastStored time.Time
}

// NewArchiver returns an archiver that is not running yet.
func NewArchiver(cluster transfer.Cluster, task protocol.Task, passphrase string) *Archiver {
	return &Archiver{Cluster: cluster, Task: task, Passphrase: passphrase, Interval: defaultInterval, spool: newSpool()}
}

func (a *Archiver) folder() backup.Folder {
	return backup.Folder(a.Task.Folder)
}

// Report returns what the controller is told.
func (a *Archiver) Report() protocol.Transfer {
	return a.status.report(time.Now())
}

// Run archives until ctx ends, and then stores what it still holds. It retries whatever fails.
func (a *Archiver) Run(ctx context.Context) {
	for {
		err := a.findEnd(ctx)
		a.status.setStoreProblem(err)
		if err == nil {
			break
		}
		if !transfer.Sleep(ctx, a.Interval) {
			return
		}
	}

	var background sync.WaitGroup
	background.Go(func() { a.follow(ctx) })
	background.Go(func() { a.maintain(ctx) })

	ticker := time.NewTicker(a.Interval)
	defer ticker.Stop()
	for ctx.Err() == nil {
		select {
		case <-ctx.Done():
		case <-ticker.C:
			evenEmpty := time.Since(a.lastStored) >= heartbeat || a.status.expectsBackup(time.Now())
			a.status.setStoreProblem(a.ship(ctx, evenEmpty))
		}
	}

	background.Wait()
	a.flush(ctx)
}

// findEnd goes on with the latest archive, unless that is encrypted in another way than is now asked for.
func (a *Archiver) findEnd(ctx context.Context) error {
	archives, err := List(ctx, a.folder(), a.Task.Series)
	if err != nil || len(archives) == 0 {
		return err
	}
	latest := archives[len(archives)-1]

	last, err := latest.lastSegment(ctx)
	if err != nil || last.To.ID == "" || last.Encrypted != (a.Passphrase != "") {
		return err
	}
	if last.Encrypted {
		a.key, err = latest.readKey(ctx, a.Passphrase)
	}
	if _, unusable := errors.AsType[*keyError](err); unusable {
		log.Print(err)
		return nil
	}
	if err != nil {
		return err
	}

	a.current = latest
	a.spool.continueAfter(latest, last)
	a.status.setStored(latest, last.Until)
	return nil
}

// ship stores the segments that are waiting, or else the writes that have arrived since the last one.
func (a *Archiver) ship(ctx context.Context, evenEmpty bool) error {
	for more := true; more; more = a.spool.stored() {
		segment, found := a.spool.next(evenEmpty)
		if !found {
			a.status.setSafeUntil(segment.Until)
			return nil
		}
		if err := a.store(ctx, segment); err != nil {
			return err
		}
	}
	return nil
}

func (a *Archiver) store(ctx context.Context, segment spooled) error {
	if segment.archive.Name != a.current.Name {
		key, err := segment.archive.createKey(ctx, a.Passphrase)
		if err != nil {
			return err
		}
		a.current = segment.archive
		a.key = key
	}

	if err := a.current.putSegment(ctx, a.key, segment.Segment, segment.records()); err != nil {
		return err
	}
	a.lastStored = time.Now()
	a.status.setStored(a.current, segment.Until)
	return nil
}

func (a *Archiver) flush(ctx context.Context) {
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), flushTimeout)
	defer cancel()

	// The first call finishes what was interrupted, and the second stores the rest.
	for range 2 {
		if err := a.ship(ctx, true); err != nil {
			log.Print(err)
			return
		}
	}
}
