package archive

import (
	"context"
	"errors"
	"fmt"
	"log"
	"slices"
	"sync"
	"time"

	"github.com/flotilla/flotilla/controllers/redis-controller/internal/psync"
	"github.com/flotilla/flotilla/controllers/redis-controller/internal/server"
	"github.com/flotilla/flotilla/controllers/redis-controller/internal/transfer"
)

const (
	checkInterval = 500 * time.Millisecond
	// checkTimeout outlasts a member's fork.
	checkTimeout = 5 * time.Second
)

var (
	errNoSource = errors.New("no member can be followed: none is the master, or in sync with it")

	// These two are no failures.
	errMoving    = errors.New("another member is to be followed")
	errNoBacklog = errors.New("the master has only now begun to keep a backlog")
)

// source is the member to follow.
type source struct {
	transfer.Member
	// broken is true if no member can go on from where the archive ends.
	broken bool
}

// chooseSource prefers a replica, which spares the master, and never counts for a client's WAIT.
func chooseSource(members []transfer.Member, end psync.Position) (source, bool) {
	usable := slices.DeleteFunc(slices.Clone(members), func(m transfer.Member) bool { return !m.IsInSync() })

	// With min-replicas-to-write, the master would take the archiver for a replica that it lacks.
	master, hasMaster := transfer.OnlyMaster(members)
	_, countsReplicas := master.Info["min_slaves_good_slaves"]
	if hasMaster && (!countsReplicas || len(usable) > 0) {
		usable = append(usable, master)
	}

	for _, member := range usable {
		if member.Info.CanResume(end.ID, end.Offset) {
			return source{Member: member}, true
		}
	}

	// Only the master can show that the stream is broken. A replica may just be behind.
	if !hasMaster || len(usable) == 0 {
		return source{}, false
	}
	return source{Member: usable[0], broken: true}, true
}

// follow passes the stream of one member after another to the spool, until ctx ends.
func (a *Archiver) follow(ctx context.Context) {
	for {
		err := a.followOnce(ctx)
		expected := errors.Is(err, errMoving) || errors.Is(err, errNoBacklog)
		if !expected && ctx.Err() == nil {
			a.status.setFollowProblem(err)
		}
		if !transfer.Sleep(ctx, checkInterval) {
			return
		}
	}
}

func (a *Archiver) followOnce(ctx context.Context) error {
	observedAt := time.Now()
	start := a.spool.position()
	chosen, found := chooseSource(a.Cluster.Observe(ctx), start)
	if !found {
		return errNoSource
	}
	if chosen.broken {
		start = psync.Position{ID: chosen.Info.ID(), Offset: chosen.Info.Offset()}
	}

	link, err := psync.Dial(ctx, a.Cluster.Dialer(), chosen.Address, "")
	if err != nil {
		return fmt.Errorf("connecting to a member: %w", err)
	}
	defer link.Close()

	// A master that has never had a replica refuses this once, and only then begins to keep a backlog.
	id, err := link.Resume(start)
	if errors.Is(err, psync.ErrCannotResume) && chosen.Info.Int("repl_backlog_active") == 0 {
		return errNoBacklog
	}
	if err != nil {
		return err
	}
	if chosen.broken {
		archive := newArchive(a.folder(), a.Task.Series, observedAt)
		log.Printf("Beginning archive %s", archive.Name)
		a.spool.begin(archive, start)
	}
	a.spool.connected(id)
	log.Printf("Following %s from offset %d", chosen.Address, start.Offset)

	ctx, cancel := context.WithCancelCause(ctx)
	context.AfterFunc(ctx, link.Close)
	master := chosen.Address
	if !chosen.Info.IsMaster() {
		master = chosen.Info.MasterAddress()
	}
	var watchers sync.WaitGroup
	watchers.Go(func() { cancel(a.watch(ctx, chosen.Address, id, link)) })
	watchers.Go(func() { a.readClock(ctx, master, id) })

	for ctx.Err() == nil {
		if err := a.spool.receive(link.Input); err != nil {
			cancel(fmt.Errorf("following a member: %w", err))
		}
	}
	watchers.Wait()
	return context.Cause(ctx) //nolint:wrapcheck // The causes are our own errors.
}

// watch keeps checking that the member is still the one to follow.
func (a *Archiver) watch(ctx context.Context, address, id string, link *psync.Link) error {
	dialer := a.Cluster.Dialer().WithReplyTimeout(checkTimeout)
	return server.With(ctx, dialer, address, func(client *server.Client) error {
		for {
			if err := a.check(ctx, client, id, link); err != nil {
				return err
			}
			if !transfer.Sleep(ctx, checkInterval) {
				return nil
			}
		}
	})
}

func (a *Archiver) check(ctx context.Context, client *server.Client, id string, link *psync.Link) error {
	info, err := client.InfoSections(ctx, "replication")
	if err != nil {
		return err
	}
	if info.ID() != id || (!info.IsMaster() && !(transfer.Member{Info: info}).IsInSync()) {
		return errMoving
	}
	a.status.setFollowProblem(nil)

	position := a.spool.position()
	if !info.IsMaster() || a.Cluster.Settings().Members == 1 {
		// A server that is stopping waits for this.
		return link.Acknowledge(position.Offset)
	}

	if better, found := chooseSource(a.Cluster.Observe(ctx), position); !found || better.Address != client.Address {
		return errMoving
	}
	// The archiver must not pass for the replica that a client's WAIT asks for.
	return link.Acknowledge(0)
}
